//! Where things lie in a run folder, which stands for its newest checkpoint wherever a net is named.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use super::Checkpoint;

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
            let step = Checkpoint::load(&self.final_checkpoint())?.metadata.training.step;
            found.push((step, self.final_checkpoint()));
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
}

/// The file that `path` stands for: itself, or a run folder's newest checkpoint.
pub(crate) fn checkpoint_at(path: &Path) -> Result<PathBuf> {
    if path.is_dir() { RunFolder::new(path).latest_checkpoint() } else { Ok(path.into()) }
}
