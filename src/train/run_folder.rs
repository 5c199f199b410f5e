//! Where things lie in a run folder.

use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::net::{Checkpoint, saved};

/// The paths of one run folder.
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
}
