//! The records in a run folder. Training writes them, and reports read them while the run is going.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::net::Source;
use crate::support::files;
use crate::support::journal::JournalHeader;
use crate::train::run_folder::RunFolder;
use crate::train::sample::ScoreScale;

/// The newest layout that this build reads, and the one that it writes.
pub(crate) const FORMAT: u32 = 1;
const RECORD_FILE_LIMIT: u64 = 1 << 30;

/// `run.json`: what the run learns from.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Manifest {
    pub(crate) format: u32,
    /// Under a time budget it is the latest estimate, and 0 before the first.
    pub(crate) steps: u64,
    pub(crate) games: u64,
    pub(crate) plies: u64,
    pub(crate) sources: Vec<Source>,
    /// For each source, if the run learns from scores; `None` where it has none.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) score_scales: Vec<Option<ScoreScale>>,
    /// The content of the other files that its config names.
    #[serde(default)]
    pub(crate) files: Option<JournalHeader>,
}

/// A line of `metrics.jsonl`. Losses are means since the line before, and a term that the
/// objective lacks is absent.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Metrics {
    pub(crate) step: u64,
    pub(crate) samples: u64,
    pub(crate) seconds: f64,
    pub(crate) samples_per_second: f64,
    pub(crate) learning_rate: f64,
    /// The weighted sum of the terms.
    pub(crate) loss: f64,
    /// `loss_NAME` for each term, unweighted.
    #[serde(flatten)]
    pub(crate) terms: serde_json::Map<String, serde_json::Value>,
    /// Absent when no game fell to the validation side.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) validation_loss: Option<f64>,
    /// The share of triplets ranked rightly or, for a policy, of moves named.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) validation_accuracy: Option<f64>,
}

/// A line of `ratings.jsonl`: the short match of one checkpoint, from its side.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Rating {
    pub(crate) step: u64,
    pub(crate) opponent: String,
    pub(crate) wins: u64,
    pub(crate) draws: u64,
    pub(crate) losses: u64,
    pub(crate) elo: f64,
    pub(crate) elo_error: f64,
    /// What played it: [`IN_TRAINING`], `demo` or `sweep`. Older lines have neither this nor a limit.
    pub(crate) event: Option<String>,
    pub(crate) limit: Option<String>,
}

/// The event of the matches that a config's `[rating]` asks for.
pub(crate) const IN_TRAINING: &str = "in training";

impl RunFolder {
    pub(crate) fn read_manifest(&self) -> Result<Manifest> {
        #[derive(Deserialize)]
        struct Versioned {
            format: u32,
        }
        let path = self.manifest();
        ensure!(path.exists(), "{} is not a run folder: it has no run.json", self.path().display());
        let text = files::read_text(&path, RECORD_FILE_LIMIT)?;
        let damaged = || format!("{} is damaged", path.display());
        let Versioned { format } = serde_json::from_str(&text).with_context(damaged)?;
        ensure!(format <= FORMAT, "{} has format {format}, from a newer Tercet", path.display());
        serde_json::from_str(&text).with_context(damaged)
    }

    pub(crate) fn write_manifest(&self, manifest: &Manifest) -> Result<()> {
        files::write_atomically(&self.manifest(), &serde_json::to_vec_pretty(manifest)?)
    }

    pub(crate) fn read_metrics(&self) -> Result<Vec<Metrics>> {
        read_lines(&self.metrics())?.into_iter().collect()
    }

    pub(crate) fn read_ratings(&self) -> Result<Vec<Rating>> {
        read_lines(&self.ratings())?.into_iter().collect()
    }
}

/// A file of JSON lines, each of which may be damaged. A missing file has none, and a last line with
/// no line end is still being written.
pub(crate) fn read_lines<T: DeserializeOwned>(path: &Path) -> Result<Vec<Result<T>>> {
    if !path.exists() {
        return Ok(Vec::new());
    }
    let text = files::read_text(path, RECORD_FILE_LIMIT)?;
    let parse = |(line, number): (&str, u64)| {
        serde_json::from_str(line).with_context(|| format!("{}, line {number}, is damaged", path.display()))
    };
    let lines = text.split_inclusive('\n').zip(1..);
    Ok(lines.filter(|(line, _)| line.ends_with('\n') && !line.trim().is_empty()).map(parse).collect())
}
