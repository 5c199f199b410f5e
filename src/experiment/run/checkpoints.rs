//! A run's checkpoints: the last few, the best, and the one to resume from.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Error, Result, ensure};
use serde::{Deserialize, Serialize};

use super::init::FineTuning;
use super::time_budget::Elapsed;
use super::{rating, sources, tensorboard};
use crate::net::{Checkpoint, Moments, Precision, SquareMatrix, Weights};
use crate::support::files;
use crate::support::jsonl;
use crate::support::progress::Monitor;
use crate::train::config::Config;
use crate::train::run_folder::{Metrics, Rating, RunFolder, moments_path};
use crate::train::{State, Totals};

/// The counters that a resumed run needs to go on as an unbroken one would.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(super) struct Counters {
    pub(super) step: u64,
    pub(super) seconds: f64,
    /// The step and time of the last line of metrics, and the losses since.
    pub(super) logged_step: u64,
    pub(super) logged_seconds: f64,
    pub(super) totals: Totals,
    /// `train.plan` so far.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) plan: Vec<[u64; 2]>,
    /// Whether the rows of a game have been on one side of the validation split since the first step.
    #[serde(default)]
    pub(super) splits_rows_by_game: bool,
    /// It is kept here because the net that the run began with may be gone when it resumes.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) fine_tuning: Option<FineTuning>,
}

impl Counters {
    pub(super) fn elapsed(&self) -> Elapsed {
        Elapsed { step: self.step, seconds: self.seconds }
    }
}

pub(super) struct Checkpoints<'a> {
    folder: &'a RunFolder,
    config: &'a Config,
    /// On few games the best net comes early, so steps 1, 2, 4 and so on get checkpoints too.
    starts_early: bool,
    monitor: &'a Monitor,
}

impl<'a> Checkpoints<'a> {
    pub(super) fn new(folder: &'a RunFolder, config: &'a Config, games: u64, monitor: &'a Monitor) -> Self {
        Self { folder, config, starts_early: sources::is_small(games), monitor }
    }

    fn is_last(&self, step: u64) -> bool {
        step == self.config.train.steps
    }

    /// Whether the config asks for a checkpoint here, as opposed to Ctrl-C.
    pub(super) fn is_due(&self, step: u64) -> bool {
        let every = self.config.train.checkpoint_every;
        let is_early = self.starts_early && step < every && step.is_power_of_two();
        step > 0 && (self.is_last(step) || is_early || step.is_multiple_of(every))
    }

    pub(super) fn path(&self, step: u64) -> PathBuf {
        if self.is_last(step) { self.folder.final_checkpoint() } else { self.folder.checkpoint(step) }
    }

    /// Only the last checkpoint may be rounded, as resuming needs exact weights.
    pub(super) fn precision(&self, step: u64) -> Precision {
        if self.is_last(step) { self.config.train.final_precision } else { Precision::F32 }
    }

    /// The checkpoint is written last, so one that exists can be resumed from or repeated.
    pub(super) fn save(
        &self,
        checkpoint: &Checkpoint,
        moments: Vec<Weights>,
        bases: Vec<SquareMatrix>,
        counters: &Counters,
    ) -> Result<()> {
        let step = counters.step;
        if !self.is_last(step) {
            let moments = Moments { moments, bases, step, progress: serde_json::to_value(counters)? };
            files::write_atomically(&moments_path(&self.path(step)), &moments.encode()?)?;
        } else if !counters.plan.is_empty() {
            files::write_atomically(&self.folder.config(), self.config.to_toml()?.as_bytes())?;
        }
        files::write_atomically(&self.path(step), &checkpoint.encode(self.precision(step))?)
    }

    /// Does all that follows the saving of a checkpoint. It is safe to repeat after a crash.
    pub(super) fn after_save(&self, step: u64) -> Result<()> {
        if !self.is_due(step) {
            return Ok(());
        }
        self.keep_best(step)?;
        let periodic = self.folder.periodic_checkpoints();
        let keep = self.config.train.keep_last;
        for (_, path) in periodic.iter().rev().skip(keep).filter(|_| keep > 0) {
            files::remove(&moments_path(path))?;
            files::remove(path)?;
        }
        rating::at_checkpoint(self.config, self.folder, step, &self.path(step), self.monitor)
    }

    /// The best has the lowest validation loss; with no validation games it is the newest. If it
    /// has been lost, it is chosen again from the checkpoints that are left.
    fn keep_best(&self, step: u64) -> Result<()> {
        let path = self.folder.best_checkpoint();
        let loss = |checkpoint: &Checkpoint| checkpoint.metadata.training.validation_loss;
        let mut best = self.load_or_set_aside(&path)?;
        let earlier = if best.is_none() { self.folder.periodic_checkpoints() } else { Vec::new() };
        let earlier = earlier.iter().filter(|&&(other, _)| other < step && self.is_due(other));
        let earlier = earlier.filter_map(|(_, path)| Checkpoint::load(path).ok());
        for new in earlier.chain([Checkpoint::load(&self.path(step))?]) {
            if best.as_ref().and_then(loss).is_none_or(|lowest| loss(&new) < Some(lowest)) {
                files::write_atomically(&path, &new.encode(self.precision(new.metadata.training.step))?)?;
                best = Some(new);
            }
        }
        Ok(())
    }

    /// The step of the final checkpoint, if that is there and sound.
    pub(super) fn finished_at(&self) -> Result<Option<u64>> {
        Ok(self.load_or_set_aside(&self.folder.final_checkpoint())?.map(|net| net.metadata.training.step))
    }

    /// The newest sound checkpoint, with all that is needed to go on from it. A run that has only
    /// damaged ones is not started again unasked.
    pub(super) fn latest(&self) -> Result<Option<(State, Counters)>> {
        let mut damaged = Vec::new();
        for (step, path) in self.folder.periodic_checkpoints().into_iter().rev() {
            match self.load_state(step, &path) {
                Ok(saved) => {
                    damaged
                        .into_iter()
                        .try_for_each(|(path, error): (PathBuf, _)| self.set_aside(&path, &error))?;
                    return Ok(Some(saved));
                }
                Err(error) => damaged.push((path, error)),
            }
        }
        let Some((_, error)) = damaged.into_iter().next() else { return Ok(None) };
        let folder = self.folder.checkpoint_folder();
        Err(error
            .context(format!("no checkpoint to resume from (remove {} to start again)", folder.display())))
    }

    fn load_state(&self, step: u64, path: &Path) -> Result<(State, Counters)> {
        let Checkpoint { weights, metadata } = Checkpoint::load(path)?;
        let saved = Moments::load(&moments_path(path), &weights.architecture)?;
        let counters: Counters = serde_json::from_value(saved.progress)?;
        let mut state = State::new(weights, self.config);
        let train = &self.config.train;
        ensure!(
            state.weights.architecture == self.config.model
                && state.moments.len() == saved.moments.len()
                && state.bases.iter().map(|it| it.side).eq(saved.bases.iter().map(|it| it.side))
                && [metadata.training.step, saved.step, counters.step] == [step; 3]
                && (train.is_timed() || (step < train.steps && train.plan.starts_with(&counters.plan))),
            "{} belongs to another run",
            path.display()
        );
        (state.moments, state.bases) = (saved.moments, saved.bases);
        Ok((state, counters))
    }

    /// Drops the records that are damaged, and those after `step`, which will be written again.
    pub(super) fn rewind(&self, step: u64) -> Result<()> {
        jsonl::salvage(&self.folder.metrics(), |line: &Metrics| line.step <= step, self.monitor)?;
        jsonl::salvage(&self.folder.ratings(), |line: &Rating| line.step <= step, self.monitor)?;
        tensorboard::restart(self.folder)
    }

    fn load_or_set_aside(&self, path: &Path) -> Result<Option<Checkpoint>> {
        match path.exists().then(|| Checkpoint::load(path)).transpose() {
            Err(error) => self.set_aside(path, &error).map(|()| None),
            loaded => loaded,
        }
    }

    /// The fault may lie with the disk and pass, so nothing is deleted.
    fn set_aside(&self, path: &Path, error: &Error) -> Result<()> {
        let aside = path.with_added_extension("damaged");
        fs::rename(path, &aside).with_context(|| format!("{error:#}; and it cannot be renamed"))?;
        self.monitor
            .note(&format!("warning: {error:#}; going on without it, and keeping {}", aside.display()));
        Ok(())
    }
}
