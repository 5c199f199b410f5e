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
    ("objective.odds_weight", "0.0"),
];

/// Who wrote an overlay.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub(super) enum Author {
    /// In a file, or on the command line.
    #[default]
    User,
    /// The user too, but as one of the alternatives that a sweep crosses with others.
    Sweep,
    /// Training, as the record of a run or of a net.
    Run,
    /// It is one of `configs/`.
    Shipped,
}

/// Keys that were set together. They override those of the overlays under them.
#[derive(Debug, Clone, Default)]
pub(crate) struct Overlay {
    pub(crate) assignments: Vec<Assignment>,
    pub(super) author: Author,
    pub(super) name: String,
    pub(super) file: Option<PathBuf>,
}

impl From<Vec<Assignment>> for Overlay {
    fn from(assignments: Vec<Assignment>) -> Self {
        Self { assignments, ..Self::default() }
    }
}

impl From<Document> for Overlay {
    fn from(Document { name, file, is_shipped, entries }: Document) -> Self {
        let mut author = if is_shipped { Author::Shipped } else { Author::User };
        let mut assignments = Vec::new();
        if file.as_deref().and_then(RunFolder::of_config).is_some() {
            author = Author::Run;
            for (key, text) in NEWER_KEYS {
                assignments.push(Assignment::typed(key, text, name.clone()));
            }
        }
        for (_, assignment) in entries {
            if !assignment.value.is_table() {
                assignments.push(assignment);
            }
        }
        Self { assignments, author, name, file }
    }
}

impl Overlay {
    /// One of the alternatives of a sweep.
    pub(crate) fn crossed(assignments: Vec<Assignment>) -> Self {
        Self { author: Author::Sweep, ..assignments.into() }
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
        let shipped = (self.author == Author::Shipped).then(|| Document::shipped(name)).flatten();
        let document = shipped.unwrap_or_else(|| Document::find_as(name, &assignment.locate(name)));
        Ok(Some(document.with_context(|| format!("{place}: `extends`"))?.into()))
    }

    fn identity(&self) -> PathBuf {
        self.file.as_ref().and_then(|file| file.canonicalize().ok()).unwrap_or_else(|| (&self.name).into())
    }
}
