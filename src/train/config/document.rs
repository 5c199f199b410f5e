//! Finding a config by name or path, and reading its keys in the order of the file.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};
use toml::de::DeTable;
use toml::{Table, Value};

use super::assignment::Assignment;
use crate::support::files;
use crate::train::run_folder::RunFolder;

const FILE_LIMIT: u64 = 16 << 20;

/// The configs in `configs/`, so that an installed program has them too.
const SHIPPED: &[(&str, &str)] = &[
    ("quick", include_str!("../../../configs/quick.toml")),
    ("default", include_str!("../../../configs/default.toml")),
    ("strong", include_str!("../../../configs/strong.toml")),
    ("strong-more", include_str!("../../../configs/strong-more.toml")),
    ("bern", include_str!("../../../configs/bern.toml")),
    ("bern-small", include_str!("../../../configs/bern-small.toml")),
    ("deep-pink", include_str!("../../../configs/deep-pink.toml")),
    ("triplets", include_str!("../../../configs/triplets.toml")),
    ("outcome", include_str!("../../../configs/outcome.toml")),
    ("outcome-td", include_str!("../../../configs/outcome-td.toml")),
    ("scores", include_str!("../../../configs/scores.toml")),
    ("nnue", include_str!("../../../configs/nnue.toml")),
    ("nnue-positions", include_str!("../../../configs/nnue-positions.toml")),
    ("policy", include_str!("../../../configs/policy.toml")),
];

pub(crate) fn shipped_names() -> Vec<&'static str> {
    SHIPPED.iter().map(|(name, _)| *name).collect()
}

/// A TOML file, whose keys have not been checked yet.
pub(crate) struct Document {
    pub(crate) name: String,
    /// Absent when it is built in.
    pub(crate) file: Option<PathBuf>,
    /// Whether it is one of `configs/`, from the program or from the disk.
    pub(super) is_shipped: bool,
    /// Each value, with the parts of its key. An empty table counts as a value.
    pub(crate) entries: Vec<(Vec<String>, Assignment)>,
}

impl Document {
    /// The file at `path`, or else the shipped config of that name, or else a run folder's config.
    pub(crate) fn find(path: &Path) -> Result<Self> {
        Self::find_as(&path.to_string_lossy(), path)
    }

    /// As [`find`](Self::find), for a `name` that was written in another folder.
    pub(super) fn find_as(name: &str, path: &Path) -> Result<Self> {
        if path.exists() && !path.is_dir() {
            return Self::read(path);
        }
        // The manual's `configs/default.toml` also works outside a clone.
        let bare = name.trim_start_matches("./").trim_start_matches("configs/");
        if let Some(shipped) = Self::shipped(bare.strip_suffix(".toml").unwrap_or(bare)) {
            return shipped;
        }
        let others = [RunFolder::new(path).config(), path.with_added_extension("toml")];
        match others.iter().find(|other| other.is_file()) {
            Some(file) => Self::read(file),
            None if path.is_dir() => Err(no_config(path, "it is a folder with no config.toml")),
            None => Err(anyhow!(
                "{} is no config file, nor one of the shipped configs ({})",
                path.display(),
                shipped_names().join(", ")
            )),
        }
    }

    pub(crate) fn shipped(name: &str) -> Option<Result<Self>> {
        let (_, text) = SHIPPED.iter().find(|(shipped, _)| *shipped == name)?;
        Some(Self::parse(text, &format!("{name}.toml"), None))
    }

    fn read(path: &Path) -> Result<Self> {
        let text = files::read_text(path, FILE_LIMIT);
        match text.and_then(|text| Self::parse(&text, &path.to_string_lossy(), Some(path))) {
            // The error would quote a line of what may be any bytes.
            Err(error) if path.extension().is_none_or(|end| !end.eq_ignore_ascii_case("toml")) => {
                let cause = error.root_cause().to_string();
                let place = cause.lines().next().and_then(|line| line.split_once("TOML parse error "));
                Err(no_config(path, &place.map_or(cause.clone(), |(_, at)| format!("it is not TOML {at}"))))
            }
            other => other,
        }
    }

    /// Paths in `text` are relative to the folder of `file`.
    pub(super) fn parse(text: &str, name: &str, file: Option<&Path>) -> Result<Self> {
        let table: Table = text.parse().map_err(|error| anyhow!("{name}: {error}{}", syntax_hint(text)))?;
        let spans = DeTable::parse(text).with_context(|| name.to_owned())?;
        let mut found = Vec::new();
        flatten(&table, spans.get_ref(), &[], &mut found);
        found.sort_by_key(|&(start, ..)| start);
        let line_ends: Vec<usize> = text.match_indices('\n').map(|(at, _)| at).collect();
        let entry = |(start, parts, value): (usize, Vec<String>, Value)| {
            let place = format!("{name}, line {}", line_ends.partition_point(|&end| end < start) + 1);
            let folder = file.and_then(Path::parent).unwrap_or(Path::new("")).to_owned();
            let key = parts.join(".");
            (parts, Assignment { key, value, place, folder })
        };
        Ok(Self {
            name: name.to_owned(),
            file: file.map(Path::to_owned),
            is_shipped: SHIPPED.iter().any(|(_, shipped)| shipped.lines().eq(text.lines())),
            entries: found.into_iter().map(entry).collect(),
        })
    }
}

/// Adds each value to `found`, with where its key starts and the key's parts.
fn flatten(table: &Table, spans: &DeTable, above: &[String], found: &mut Vec<(usize, Vec<String>, Value)>) {
    for (name, spanned) in spans {
        let parts = [above, &[name.get_ref().to_string()]].concat();
        match (table.get(name.get_ref().as_ref()), spanned.get_ref().as_table()) {
            (Some(Value::Table(inner)), Some(spans)) if !inner.is_empty() => {
                flatten(inner, spans, &parts, found)
            }
            (value, _) => found.extend(value.map(|value| (name.span().start, parts, value.clone()))),
        }
    }
}

/// Games and nets are what people give in a config's place.
fn no_config(path: &Path, cause: &str) -> anyhow::Error {
    let name = path.display();
    match path.extension().and_then(|end| end.to_str()) {
        Some("safetensors") => {
            anyhow!(
                "{name} is a net, not a config. To train it further:\n  tercet train default --set train.init={name}"
            )
        }
        Some("pgn" | "store") => {
            anyhow!(
                "{name} holds games, not a config. To train on them:\n  tercet train default --games {name}"
            )
        }
        _ => anyhow!(
            "{name} is not a config ({cause}). If it holds games:\n  tercet train default --games {name}"
        ),
    }
}

fn syntax_hint(text: &str) -> &'static str {
    if text.contains(['“', '”', '‘', '’']) {
        "TOML needs straight quotes, and this file has curly ones"
    } else if text.contains('\\') {
        "write a Windows path in single quotes, or with forward slashes"
    } else {
        ""
    }
}
