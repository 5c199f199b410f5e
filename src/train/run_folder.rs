//! A run folder: where its files lie, and what its records hold. Training writes them, and reports read
//! them while the run is going. The engine needs the nets too, so [`saved`] names those.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use super::sample::ScoreScale;
use crate::net::{Checkpoint, Source, saved};
use crate::support::journal::JournalHeader;
use crate::support::{files, jsonl};

/// The newest layout that this build reads, and the one that it writes.
pub(crate) const FORMAT: u32 = 1;
const MANIFEST_LIMIT: u64 = 1 << 30;

/// One run's folder.
#[derive(Debug, Clone)]
pub(crate) struct RunFolder(PathBuf);

impl RunFolder {
    pub(crate) fn new(path: impl Into<PathBuf>) -> Self {
        Self(path.into())
    }

    /// The run whose own `config.toml` this is.
    pub(crate) fn of_config(file: &Path) -> Option<Self> {
        Some(Self::new(file.parent()?)).filter(|run| run.config() == file && run.manifest().exists())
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

    /// What a process locks while it trains here.
    pub(crate) fn lock_file(&self) -> PathBuf {
        self.0.join(".lock")
    }

    pub(crate) fn final_checkpoint(&self) -> PathBuf {
        saved::final_checkpoint(&self.0)
    }

    pub(crate) fn best_checkpoint(&self) -> PathBuf {
        self.0.join("best.safetensors")
    }

    pub(crate) fn checkpoint_folder(&self) -> PathBuf {
        saved::checkpoint_folder(&self.0)
    }

    pub(crate) fn checkpoint(&self, step: u64) -> PathBuf {
        saved::periodic_checkpoint(&self.0, step)
    }

    /// The periodic checkpoints, by rising step.
    pub(crate) fn periodic_checkpoints(&self) -> Vec<(u64, PathBuf)> {
        saved::periodic_checkpoints(&self.0)
    }

    /// The periodic checkpoints, then the final one if the run is over, each with its step.
    pub(crate) fn checkpoints(&self) -> Result<Vec<(u64, PathBuf)>> {
        let mut found = self.periodic_checkpoints();
        if self.final_checkpoint().exists() {
            let step = Checkpoint::load(&self.final_checkpoint())?.metadata.training.step;
            found.push((step, self.final_checkpoint()));
        }
        Ok(found)
    }

    /// The checkpoint that the folder stands for: the final one, or the newest so far.
    pub(crate) fn latest_checkpoint(&self) -> Result<PathBuf> {
        saved::latest_checkpoint(&self.0)
    }

    pub(crate) fn read_manifest(&self) -> Result<Manifest> {
        #[derive(Deserialize)]
        struct Versioned {
            format: u32,
        }
        let path = self.manifest();
        ensure!(path.exists(), "{} is not a run folder: it has no run.json", self.path().display());
        let text = files::read_text(&path, MANIFEST_LIMIT)?;
        let damaged = || format!("{} is damaged", path.display());
        let Versioned { format } = serde_json::from_str(&text).with_context(damaged)?;
        ensure!(format <= FORMAT, "{} has format {format}, from a newer Tercet", path.display());
        serde_json::from_str(&text).with_context(damaged)
    }

    pub(crate) fn write_manifest(&self, manifest: &Manifest) -> Result<()> {
        files::write_atomically(&self.manifest(), &serde_json::to_vec_pretty(manifest)?)
    }

    pub(crate) fn read_metrics(&self) -> Result<Vec<Metrics>> {
        jsonl::read(&self.metrics())?.into_iter().collect()
    }

    pub(crate) fn read_ratings(&self) -> Result<Vec<Rating>> {
        jsonl::read(&self.ratings())?.into_iter().collect()
    }
}

/// Where the optimiser's state lies, beside a periodic checkpoint.
pub(crate) fn moments_path(checkpoint: &Path) -> PathBuf {
    checkpoint.with_extension("optimiser")
}

/// `run.json`: what the run learns from.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Manifest {
    pub(crate) format: u32,
    /// Under a time budget it is the latest estimate, and 0 before the first.
    pub(crate) steps: u64,
    pub(crate) games: u64,
    pub(crate) plies: u64,
    pub(crate) sources: Vec<Source>,
    /// The version of the rules by which those were read.
    #[serde(default)]
    pub(crate) reader: u32,
    /// Whether the run has trained on other cuts of its games, so that none is surely held out.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) has_lost_split: bool,
    /// For each source, if the run learns from scores; `None` where it has none.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) score_scales: Vec<Option<ScoreScale>>,
    /// The content of the other files that its config names.
    #[serde(default)]
    pub(crate) files: Option<JournalHeader>,
    /// The [`path_hash`] of each config file that the run was started from.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) started_from: Vec<String>,
}

/// What tells a file from those of its name in other folders.
pub(crate) fn path_hash(file: &Path) -> String {
    let path = file.canonicalize().unwrap_or_else(|_| file.into());
    format!("{:016x}", xxhash_rust::xxh3::xxh3_64(path.as_os_str().as_encoded_bytes()))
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
    /// Older lines have only the opponent's name.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) opponent_setup: Option<PlayerSetup>,
}

/// All that decides how one side of a result played, whatever it was called.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct PlayerSetup {
    /// The PLAYER without its keys, or [`NET`](Self::NET).
    pub(crate) player: String,
    /// Its keys, other than its name and its limit, in a fixed order.
    pub(crate) keys: Vec<String>,
    pub(crate) limit: String,
    /// A hash of the nets and the program that it played by.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) files: Option<String>,
}

impl PlayerSetup {
    /// Any checkpoint, wherever it lay.
    pub(crate) const NET: &str = "checkpoint";
}

/// The event of the matches that a config's `[rating]` asks for.
pub(crate) const IN_TRAINING: &str = "in training";
