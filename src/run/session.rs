//! The training loop, from some step to the last.

use std::time::Instant;

use anyhow::{Context, Result, ensure};
use indicatif::{HumanCount, ProgressBar};
use serde::{Deserialize, Serialize};

use super::calibrate::Calibration;
use super::journal;
use super::shelf::Shelf;
use crate::config::Config;
use crate::folder::{Manifest, Metrics, RunFolder};
use crate::interrupt::{self, Interrupted};
use crate::net::{Checkpoint, Head, Metadata, Provenance};
use crate::progress;
use crate::sample::{Sample, Sampler};
use crate::train::{self, State, Totals, Trainer, Update};

const VALIDATION_SAMPLES: usize = 16_384;
/// Validating on more would take a wide net longer than training between two lines does.
const VALIDATION_WORK: usize = 1 << 35;

/// The counters that a resumed run needs to write the lines that an unbroken one would.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(super) struct Progress {
    pub(super) step: u64,
    seconds: f64,
    /// The step and time of the last line of metrics, and the losses since.
    logged_step: u64,
    logged_seconds: f64,
    totals: Totals,
}

pub(super) struct Session<'a> {
    config: &'a Config,
    folder: &'a RunFolder,
    manifest: &'a Manifest,
    sampler: &'a Sampler<'a>,
    shelf: Shelf<'a>,
    trainer: Box<dyn Trainer>,
    validation: Vec<Sample>,
    calibration: Calibration,
    progress: Progress,
    /// When `progress.seconds` was last brought up to date.
    clock: Instant,
    bar: ProgressBar,
    notify: &'a (dyn Fn(&str) + Sync),
}

impl<'a> Session<'a> {
    pub(super) fn new(
        config: &'a Config,
        folder: &'a RunFolder,
        manifest: &'a Manifest,
        sampler: &'a Sampler<'a>,
        state: State,
        progress: Progress,
        notify: &'a (dyn Fn(&str) + Sync),
    ) -> Result<Self> {
        let (trainer, architecture) = (train::trainer(config, &state)?, config.architecture());
        let validation =
            sampler.validation(VALIDATION_SAMPLES.min(VALIDATION_WORK / architecture.parameters()))?;
        if validation.is_empty() {
            notify("No game fell to the validation side, so there will be no validation figures.");
        }
        let resumed =
            if progress.step > 0 { format!(", from step {}", progress.step) } else { String::new() };
        let (steps, batch) = (HumanCount(config.train.steps), HumanCount(config.train.batch as u64));
        notify(&format!(
            "Training {architecture} with {}: {steps} steps of {batch}{resumed}.",
            trainer.describe()
        ));
        Ok(Self {
            config,
            folder,
            manifest,
            sampler,
            shelf: Shelf::new(folder, config),
            trainer,
            validation,
            calibration: Calibration::new(sampler)?,
            bar: progress::bar("training", config.train.steps).with_position(progress.step),
            progress,
            clock: Instant::now(),
            notify,
        })
    }

    pub(super) fn run(mut self) -> Result<()> {
        // Lines that were written after the checkpoint are about to be written again.
        let start = self.progress.step;
        let metrics = self.folder.read_metrics()?.into_iter();
        journal::rewrite(&self.folder.metrics(), metrics.filter(|line| line.step <= start))?;
        if self.folder.ratings().exists() {
            let ratings = self.folder.read_ratings()?.into_iter();
            journal::rewrite(&self.folder.ratings(), ratings.filter(|line| line.step <= start))?;
        }
        self.settle()?;
        self.bar.reset_eta();
        let result = self.sampler.feed(start..self.config.train.steps, |batch| self.step(batch));
        self.bar.finish_and_clear();
        result
    }

    fn step(&mut self, batch: &[Sample]) -> Result<()> {
        let update = Update::new(&self.config.optimiser, self.progress.step, self.config.train.steps);
        let step = self.progress.step + 1;
        let totals = self.trainer.step(batch, &update).with_context(|| format!("step {step} failed"))?;
        self.check_finite(&totals, step)?;
        self.progress.step = step;
        self.progress.totals.merge(totals);
        self.tick();
        self.bar.inc(1);

        let (due, stopping) = (self.shelf.is_due(step), interrupt::requested());
        let mut validation_loss = None;
        if due || step.is_multiple_of(self.config.train.log_every) {
            validation_loss = self.log(update.learning_rate)?;
        }
        if due || stopping {
            self.save(validation_loss)?;
            self.settle()?;
        }
        if stopping && step < self.config.train.steps {
            let folder = self.folder.path().display();
            return Err(Interrupted(format!(
                "saved step {step}; to go on, repeat the command with --out {folder} --resume"
            ))
            .into());
        }
        Ok(())
    }

    fn tick(&mut self) {
        self.progress.seconds += std::mem::replace(&mut self.clock, Instant::now()).elapsed().as_secs_f64();
    }

    fn say(&self, text: &str) {
        self.bar.suspend(|| (self.notify)(text));
    }

    fn check_finite(&self, totals: &Totals, step: u64) -> Result<()> {
        ensure!(
            totals.loss.get().is_none_or(f64::is_finite),
            "the loss is not finite at step {step}{}",
            self.advice()
        );
        Ok(())
    }

    fn advice(&self) -> String {
        let kept = self
            .folder
            .latest_checkpoint()
            .map(|path| format!("; the last good checkpoint is {}", path.display()));
        format!("; try a lower optimiser.learning_rate{}", kept.unwrap_or_default())
    }

    /// Writes a line of metrics, and returns its validation loss.
    fn log(&mut self, learning_rate: f64) -> Result<Option<f64>> {
        let validation = self.trainer.validate(&self.validation, &self.config.objective)?;
        self.check_finite(&validation, self.progress.step)?;
        self.tick();
        let Progress { step, seconds, logged_step, logged_seconds, totals } = self.progress;
        let batch = self.config.train.batch as u64;
        let line = Metrics {
            step,
            samples: step * batch,
            seconds,
            samples_per_second: ((step - logged_step) * batch) as f64 / (seconds - logged_seconds).max(1e-9),
            learning_rate,
            loss: totals.loss.get().unwrap_or_default(),
            loss_ranking: totals.ranking.get(),
            loss_equality: totals.equality.get(),
            loss_outcome: totals.outcome.get(),
            loss_score: None,
            loss_policy: totals.policy.get(),
            validation_loss: validation.loss.get(),
            validation_accuracy: validation.accuracy.get(),
        };
        journal::append(&self.folder.metrics(), &line)?;
        self.progress =
            Progress { step, seconds, logged_step: step, logged_seconds: seconds, totals: Totals::default() };

        let accuracy = line.validation_accuracy.map(|share| format!(", accuracy {:.1}%", 100.0 * share));
        let rate = HumanCount(line.samples_per_second as u64);
        self.bar.set_message(format!(
            "{rate} samples/s, loss {:.4}{}",
            line.loss,
            accuracy.unwrap_or_default()
        ));
        Ok(line.validation_loss)
    }

    fn save(&mut self, validation_loss: Option<f64>) -> Result<()> {
        let step = self.progress.step;
        let State { mut weights, moments } = self.trainer.state()?;
        weights.round_to(self.shelf.precision(step));
        let finite = weights.is_finite() && moments.iter().all(|moment| moment.is_finite());
        ensure!(finite, "the weights are not finite at step {step}{}", self.advice());
        let (scale, quantisation) = match self.calibration.measure(&weights, &mut *self.trainer) {
            Ok(measured) => measured,
            Err(cause) => anyhow::bail!("the net has diverged at step {step}: {cause:#}{}", self.advice()),
        };
        let training = Provenance {
            step,
            samples: step * self.config.train.batch as u64,
            config: serde_json::to_value(self.config.without_folders())?,
            data: self.manifest.sources.clone(),
            validation_loss,
        };
        let checkpoint = Checkpoint { weights, metadata: Metadata { scale, quantisation, training } };
        self.shelf.save(&checkpoint, moments, &self.progress)?;

        let mut text = format!("step {step}: saved {}", self.shelf.path(step).display());
        if let Some(error) = quantisation {
            text += &format!(
                " (quantisation error {:.2} cp, at most {:.2})",
                error.mean_centipawns, error.max_centipawns
            );
        }
        if !scale.fitted && self.config.model.head == Head::Value {
            text += "; it gives a pawn no worth, so its scale is a nominal 100 cp a logit";
        }
        self.say(&text);
        Ok(())
    }

    /// A rating match is not training, so its time is not counted.
    fn settle(&mut self) -> Result<()> {
        self.tick();
        self.shelf.settle(self.progress.step, &|text| self.say(text))?;
        self.clock = Instant::now();
        Ok(())
    }
}
