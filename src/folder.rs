//! Where things lie in a run folder, and the records kept there. Training writes them; the arena
//! and the report read them, also while the run is going.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::files;
use crate::games::Source;
use crate::sample::ScoreScale;

/// The newest layout that this build reads, and the one that it writes.
pub(crate) const FORMAT: u32 = 1;
const RECORD_FILE_LIMIT: u64 = 1 << 30;

/// `run.json`: what the run learns from.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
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
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) loss_ranking: Option<f64>,
    /// Less its floor of 2 ln 2, and before kappa.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) loss_equality: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) loss_outcome: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) loss_score: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) loss_policy: Option<f64>,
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
}

/// The paths of one run folder.
#[derive(Debug, Clone)]
pub(crate) struct RunFolder(PathBuf);

impl RunFolder {
    pub(crate) fn new(path: impl Into<PathBuf>) -> Self {
        Self(path.into())
    }

    pub(crate) fn path(&self) -> &Path {
        &self.0
    }

    pub(crate) fn config(&self) -> PathBuf {
        self.0.join("config.toml")
    }

    pub(crate) fn manifest(&self) -> PathBuf {
        self.0.join("run.json")
    }

    pub(crate) fn metrics(&self) -> PathBuf {
        self.0.join("metrics.jsonl")
    }

    pub(crate) fn ratings(&self) -> PathBuf {
        self.0.join("ratings.jsonl")
    }

    /// The JSON of the last `tercet compare` that was given this folder.
    pub(crate) fn comparison(&self) -> PathBuf {
        self.0.join("compare.json")
    }

    /// The results of all the matches and tournaments that this folder took part in.
    pub(crate) fn comparison_folder(&self) -> PathBuf {
        self.0.join("comparisons")
    }

    pub(crate) fn report(&self) -> PathBuf {
        self.0.join("report.html")
    }

    pub(crate) fn final_checkpoint(&self) -> PathBuf {
        self.0.join("final.safetensors")
    }

    pub(crate) fn best_checkpoint(&self) -> PathBuf {
        self.0.join("best.safetensors")
    }

    pub(crate) fn checkpoint_folder(&self) -> PathBuf {
        self.0.join("checkpoints")
    }

    pub(crate) fn checkpoint(&self, step: u64) -> PathBuf {
        self.checkpoint_folder().join(format!("step-{step:08}.safetensors"))
    }

    /// The periodic checkpoints, by rising step.
    pub(crate) fn periodic_checkpoints(&self) -> Vec<(u64, PathBuf)> {
        let entries = fs::read_dir(self.checkpoint_folder()).into_iter().flatten().flatten();
        let mut found: Vec<_> = entries
            .filter_map(|entry| {
                let name = entry.file_name();
                let step = name.to_str()?.strip_prefix("step-")?.strip_suffix(".safetensors")?;
                Some((step.parse().ok()?, entry.path()))
            })
            .collect();
        found.sort();
        found
    }

    /// The periodic checkpoints, then the final one if the run is over, each with its step.
    pub(crate) fn checkpoints(&self) -> Result<Vec<(u64, PathBuf)>> {
        let mut found = self.periodic_checkpoints();
        if self.final_checkpoint().exists() {
            found.push((self.read_manifest()?.steps, self.final_checkpoint()));
        }
        Ok(found)
    }

    /// The checkpoint that the folder stands for: the final one, or the newest so far.
    pub(crate) fn latest_checkpoint(&self) -> Result<PathBuf> {
        if self.final_checkpoint().exists() {
            return Ok(self.final_checkpoint());
        }
        match self.periodic_checkpoints().pop() {
            Some((_, path)) => Ok(path),
            None => bail!("{} holds no checkpoint", self.0.display()),
        }
    }

    pub(crate) fn read_manifest(&self) -> Result<Manifest> {
        #[derive(Deserialize)]
        struct Versioned {
            format: u32,
        }
        let path = self.manifest();
        ensure!(path.exists(), "{} is not a run folder: it has no run.json", self.0.display());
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

/// The file that `path` stands for: itself, or a run folder's newest checkpoint.
pub(crate) fn checkpoint_at(path: &Path) -> Result<PathBuf> {
    if path.is_dir() { RunFolder::new(path).latest_checkpoint() } else { Ok(path.into()) }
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
