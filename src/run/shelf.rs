//! A run's checkpoints: the last few, the best, and the one to resume from.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::rate;
use super::session::Progress;
use crate::config::Config;
use crate::files;
use crate::folder::RunFolder;
use crate::net::{Checkpoint, Moments, Precision, Weights};
use crate::train::State;

pub(super) fn moments_path(checkpoint: &Path) -> PathBuf {
    checkpoint.with_extension("optimiser")
}

/// Removes a file if it is there.
pub(super) fn remove(path: &Path) -> Result<()> {
    match fs::remove_file(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        other => other.with_context(|| format!("cannot remove {}", path.display())),
    }
}

pub(super) struct Shelf<'a> {
    folder: &'a RunFolder,
    config: &'a Config,
}

impl<'a> Shelf<'a> {
    pub(super) fn new(folder: &'a RunFolder, config: &'a Config) -> Self {
        Self { folder, config }
    }

    /// Whether the config asks for a checkpoint here, as opposed to Ctrl-C.
    pub(super) fn is_due(&self, step: u64) -> bool {
        step == self.config.train.steps
            || (step > 0 && step.is_multiple_of(self.config.train.checkpoint_every))
    }

    pub(super) fn path(&self, step: u64) -> PathBuf {
        if step == self.config.train.steps {
            self.folder.final_checkpoint()
        } else {
            self.folder.checkpoint(step)
        }
    }

    /// Only the last checkpoint may be rounded, as resuming needs exact weights.
    pub(super) fn precision(&self, step: u64) -> Precision {
        if step == self.config.train.steps { self.config.train.final_precision } else { Precision::F32 }
    }

    /// The checkpoint is written last, so one that exists can be resumed from.
    pub(super) fn save(
        &self,
        checkpoint: &Checkpoint,
        moments: Vec<Weights>,
        progress: &Progress,
    ) -> Result<()> {
        let step = progress.step;
        if step < self.config.train.steps {
            let moments = Moments { moments, step, progress: serde_json::to_value(progress)? };
            files::write_atomically(&moments_path(&self.path(step)), &moments.encode()?)?;
        }
        files::write_atomically(&self.path(step), &checkpoint.encode(self.precision(step))?)
    }

    /// Does all that follows the saving of a checkpoint. It is safe to repeat after a crash.
    pub(super) fn settle(&self, step: u64, notify: &dyn Fn(&str)) -> Result<()> {
        if !self.is_due(step) {
            return Ok(());
        }
        self.keep_if_best(step)?;
        let (periodic, keep) = (self.folder.periodic_checkpoints(), self.config.train.keep_last);
        for (_, path) in periodic.iter().rev().skip(keep).filter(|_| keep > 0) {
            remove(&moments_path(path))?;
            remove(path)?;
        }
        if let Some(result) = rate::at_checkpoint(self.config, self.folder, step, &self.path(step))? {
            notify(&format!("step {step}: {} against {}", result.estimate, result.players[1].name));
        }
        Ok(())
    }

    /// The best has the lowest validation loss; with no validation games it is the newest.
    fn keep_if_best(&self, step: u64) -> Result<()> {
        let (new, best) = (Checkpoint::load(&self.path(step))?, self.folder.best_checkpoint());
        let loss = |checkpoint: &Checkpoint| checkpoint.metadata.training.validation_loss;
        let best_loss = if best.exists() { loss(&Checkpoint::load(&best)?) } else { None };
        if best_loss.is_none() || loss(&new) < best_loss {
            files::write_atomically(&best, &new.encode(self.precision(step))?)?;
        }
        Ok(())
    }

    /// The newest checkpoint, if there is one, with all that is needed to go on from it.
    pub(super) fn latest(&self) -> Result<Option<(State, Progress)>> {
        let Some((step, path)) = self.folder.periodic_checkpoints().pop() else { return Ok(None) };
        let load = || {
            let Checkpoint { weights, metadata } = Checkpoint::load(&path)?;
            let saved = Moments::load(&moments_path(&path), &weights.architecture)?;
            let progress: Progress = serde_json::from_value(saved.progress)?;
            let mut state = State::new(weights, self.config);
            ensure!(
                state.weights.architecture == self.config.architecture()
                    && state.moments.len() == saved.moments.len()
                    && [metadata.training.step, saved.step, progress.step] == [step; 3]
                    && step < self.config.train.steps,
                "it belongs to another run"
            );
            state.moments = saved.moments;
            Ok(Some((state, progress)))
        };
        load().with_context(|| {
            format!("cannot resume from {} (remove it to go back to the one before)", path.display())
        })
    }
}
