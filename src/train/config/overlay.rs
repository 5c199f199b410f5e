//! The keys that one file or the command line sets, and the files that those extend.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use toml::Value;

use super::assignment::{Assignment, EXTENDS};
use super::document::Document;
use crate::train::run_folder::RunFolder;

/// What a stored run was trained with, if it is from before these keys. Its own keys come after them.
const NEWER_KEYS: &[(&str, &str)] = &[
    ("data.thin_plies", "0"),
    ("model.inputs", "['pieces']"),
    ("model.both_sides", "false"),
    ("objective.outcome_ramp", "0.0"),
    ("objective.bootstrap", "0.0"),
    ("objective.lifted_pairs", "0.0"),
    ("objective.score_weight", "0.0"),
];

/// Keys that were set together. They override those of the overlays under them.
#[derive(Debug, Clone, Default)]
pub(crate) struct Overlay {
    pub(crate) assignments: Vec<Assignment>,
    /// A sweep crosses it with others, so its keys cannot help meeting some that turn them off.
    pub(super) is_crossed: bool,
    pub(super) name: String,
    pub(super) file: Option<PathBuf>,
    pub(super) is_shipped: bool,
    pub(super) is_of_run: bool,
}

impl From<Vec<Assignment>> for Overlay {
    fn from(assignments: Vec<Assignment>) -> Self {
        Self { assignments, ..Self::default() }
    }
}

impl From<Document> for Overlay {
    fn from(Document { name, file, is_shipped, entries }: Document) -> Self {
        let is_of_run = file.as_deref().and_then(RunFolder::of_config).is_some();
        let implied = NEWER_KEYS
            .iter()
            .filter(|_| is_of_run)
            .map(|(key, text)| Assignment::typed(key, text, name.clone()));
        let given = entries.into_iter().map(|(_, assignment)| assignment).filter(|one| !one.value.is_table());
        Self {
            assignments: implied.chain(given).collect(),
            is_of_run,
            name,
            file,
            is_shipped,
            is_crossed: false,
        }
    }
}

impl Overlay {
    /// One of the alternatives of a sweep.
    pub(crate) fn crossed(assignments: Vec<Assignment>) -> Self {
        Self { is_crossed: true, ..assignments.into() }
    }

    /// The `KEY=VALUE` texts of `--set`.
    pub(crate) fn parse(texts: &[String]) -> Result<Self> {
        Ok(texts.iter().map(|text| Assignment::parse(text)).collect::<Result<Vec<_>>>()?.into())
    }

    pub(crate) fn get(&self, key: &str) -> Option<&Assignment> {
        self.assignments.iter().rfind(|assignment| assignment.key == key)
    }

    /// The files under `overlays`, the lowest first. The last `extends` among them names the first.
    pub(super) fn ancestors(overlays: &[Self]) -> Result<Vec<Self>> {
        let mut ancestors: Vec<Self> = Vec::new();
        let mut child = overlays.iter().rfind(|overlay| overlay.get(EXTENDS).is_some());
        while let Some(parent) = child.map(Self::parent).transpose()?.flatten() {
            let is_new = ancestors.iter().all(|other| other.identity() != parent.identity());
            ensure!(is_new, "{}: `extends` leads back to this file", parent.name);
            ancestors.insert(0, parent);
            child = ancestors.first();
        }
        Ok(ancestors)
    }

    fn parent(&self) -> Result<Option<Self>> {
        let Some(assignment @ Assignment { value, place, .. }) = self.get(EXTENDS) else { return Ok(None) };
        let name = Value::as_str(value).filter(|name| !name.is_empty());
        let name = name.with_context(|| format!("{place}: `extends` takes one name or path, not {value}"))?;
        let shipped = self.is_shipped.then(|| Document::shipped(name)).flatten();
        let document = shipped.unwrap_or_else(|| Document::find_as(name, &assignment.locate(name)));
        Ok(Some(document.with_context(|| format!("{place}: `extends`"))?.into()))
    }

    fn identity(&self) -> PathBuf {
        self.file.as_ref().and_then(|file| file.canonicalize().ok()).unwrap_or_else(|| (&self.name).into())
    }
}
