//! The training loop, from some step to the last.
//!
//! [`TrainingLoop::step`] is the loop's body: learn from a batch, keep to the time budget, and now and
//! then write a line of metrics or a checkpoint. What "learn" does is in `src/train`.

use std::ops::ControlFlow;
use std::time::Instant;

use anyhow::{Context, Result, bail, ensure};

use super::calibrate::Calibration;
use super::checkpoints::{Checkpoints, Counters};
use super::init::FineTuning;
use super::progress::Reporter;
use super::sources::too_many_passes;
use super::tensorboard;
use super::time_budget::{TimeBudget, horizon};
use crate::net::{Checkpoint, Head, Metadata, Provenance, Quantisation, Scale};
use crate::support::humanize::grouped;
use crate::support::jsonl;
use crate::support::progress::{Interrupted, Monitor};
use crate::train::config::Config;
use crate::train::run_folder::{Manifest, Metrics, RunFolder};
use crate::train::sample::{Sample, Sampler};
use crate::train::{self, Loss, State, Totals, Trainer, Update};

const VALIDATION_SAMPLES: usize = 16_384;
/// The most samples times weights. Validating on more would take a wide net longer than training
/// between two lines of metrics does.
const VALIDATION_WORK: usize = 1 << 35;

pub(super) struct TrainingLoop<'a> {
    /// The config as the user gave it.
    given: &'a Config,
    /// The same, but under a time budget its steps and its plan follow the clock.
    config: Config,
    time_budget: TimeBudget,
    folder: &'a RunFolder,
    manifest: Manifest,
    sampler: &'a Sampler<'a>,
    trainer: Box<dyn Trainer>,
    validation: Vec<Sample>,
    calibration: Calibration,
    counters: Counters,
    /// When `counters.seconds` was last brought up to date.
    clock: Instant,
    /// That the run passes over its games too often. It is given once.
    warning: Option<String>,
    monitor: &'a Monitor,
}

impl<'a> TrainingLoop<'a> {
    /// A loop that goes on from `state` and `counters`, which are a new run's or a checkpoint's.
    pub(super) fn new(
        given: &'a Config,
        folder: &'a RunFolder,
        manifest: Manifest,
        sampler: &'a Sampler<'a>,
        state: State,
        mut counters: Counters,
        monitor: &'a Monitor,
    ) -> Result<Self> {
        if counters.step == 0 {
            counters.splits_rows_by_game = true;
        }
        let validation = match manifest.has_lost_split {
            true => Vec::new(),
            false => validation_samples(given, sampler, &counters, monitor)?,
        };
        let mut config = given.clone();
        let time_budget = TimeBudget::new(&mut config.train, &counters.plan, counters.elapsed());
        Ok(Self {
            given,
            config,
            time_budget,
            folder,
            manifest,
            sampler,
            trainer: train::trainer(given, &state)?,
            validation,
            calibration: Calibration::new(sampler)?,
            counters,
            clock: Instant::now(),
            warning: None,
            monitor,
        })
    }

    /// Trains to the last step. Returns the warning that it gave, if any.
    pub(super) fn run(mut self) -> Result<Option<String>> {
        let start = self.counters.step;
        self.announce();
        self.record_steps()?;
        // A run that was stopped may have written past its last checkpoint, or not yet have rated it.
        self.checkpoints().rewind(start)?;
        self.checkpoints().after_save(start)?;

        let mut reporter = Reporter::new(&self.given.train, self.counters.elapsed(), self.monitor);
        let steps = start..horizon(&self.given.train);
        self.clock = Instant::now();
        self.sampler.feed(steps, self.trainer.drawing(), |batch| self.step(batch, &mut reporter))?;
        Ok(self.warning)
    }

    /// The loop's body. It breaks after the last step, and fails with [`Interrupted`] after Ctrl-C.
    fn step(&mut self, batch: &[Sample], reporter: &mut Reporter) -> Result<ControlFlow<()>> {
        let mut update = Update::new(&self.config.optimiser, self.counters.step, horizon(&self.config.train));
        update.max_output_weight =
            self.counters.fine_tuning.as_ref().map(|kept| kept.max_output_weight.into());
        self.learn(batch, &update)?;
        self.keep_to_time_budget()?;
        reporter.advance(self.counters.elapsed());

        let step = self.counters.step;
        let is_last = step == self.config.train.steps;
        let is_stopped = self.monitor.is_stopped() && !is_last;
        let checkpoint_is_due = self.checkpoints().is_due(step);
        let metrics_are_due = checkpoint_is_due || step.is_multiple_of(self.config.train.log_every);

        let mut validation_loss = None;
        if metrics_are_due {
            let metrics = self.write_metrics(update.learning_rate)?;
            reporter.describe(&metrics);
            validation_loss = metrics.validation_loss;
        }
        if is_stopped {
            self.save_checkpoint(validation_loss)?;
            let folder = self.folder.path().display();
            let advice =
                format!("saved step {step}; to go on, repeat the command with --out {folder} --resume");
            bail!(Interrupted(advice));
        }
        if checkpoint_is_due {
            self.save_checkpoint(validation_loss)?;
            self.rate_and_report(reporter, is_last)?;
        }
        Ok(if is_last { ControlFlow::Break(()) } else { ControlFlow::Continue(()) })
    }

    /// Moves the weights one step down the gradient of the batch's loss.
    fn learn(&mut self, batch: &[Sample], update: &Update) -> Result<()> {
        debug_assert_eq!(batch.len(), self.config.train.batch);
        let step = self.counters.step + 1;
        let totals = self.trainer.step(batch, update).with_context(|| format!("step {step} failed"))?;
        self.counters.step = step;
        self.check_finite(&totals)?;
        self.counters.totals.merge(totals);
        Ok(())
    }

    /// Under a time budget, the number of steps is revised as the run learns how fast it is.
    fn keep_to_time_budget(&mut self) -> Result<()> {
        self.count_time();
        let is_revised = self.time_budget.revise(&mut self.config.train, self.counters.elapsed());
        if is_revised {
            self.counters.plan.clone_from(&self.config.train.plan);
            self.record_steps()?;
        }
        Ok(())
    }

    /// Validates, and writes a line of metrics for the steps since the last line.
    fn write_metrics(&mut self, learning_rate: f64) -> Result<Metrics> {
        let validation = self.trainer.validate(&self.validation, &Loss::new(&self.config.objective))?;
        self.check_finite(&validation)?;
        self.count_time();

        let Counters { step, seconds, logged_step, logged_seconds, totals, .. } = self.counters;
        let batch = self.config.train.batch as u64;
        let recent_samples = (step - logged_step) * batch;
        let recent_seconds = (seconds - logged_seconds).max(1e-9);
        let metrics = Metrics {
            step,
            samples: step * batch,
            seconds,
            samples_per_second: recent_samples as f64 / recent_seconds,
            learning_rate,
            loss: totals.loss.get().unwrap_or_default(),
            terms: totals.terms().map(|(name, mean)| (format!("loss_{name}"), mean.into())).collect(),
            validation_loss: validation.loss.get(),
            validation_accuracy: validation.accuracy.get(),
        };
        jsonl::append(&self.folder.metrics(), &metrics)?;
        tensorboard::add_metrics(self.folder, &metrics)?;

        self.counters.logged_step = step;
        self.counters.logged_seconds = seconds;
        self.counters.totals = Totals::default();
        Ok(metrics)
    }

    /// Saves the weights, with their scale in centipawns and all that resuming needs.
    fn save_checkpoint(&mut self, validation_loss: Option<f64>) -> Result<()> {
        let step = self.counters.step;
        let State { mut weights, moments, bases } = self.trainer.state()?;
        weights.round_to(self.checkpoints().precision(step));
        let is_finite = weights.is_finite() && moments.iter().all(|moment| moment.is_finite());
        ensure!(is_finite, self.diverged("the weights are not finite", ""));

        let fixed_scale = self.counters.fine_tuning.as_ref().map(FineTuning::scale);
        let (scale, quantisation) = match self.calibration.measure(&weights, fixed_scale, &mut *self.trainer)
        {
            Ok(measured) => measured,
            Err(cause) => bail!(self.diverged("the net has diverged", &format!(": {cause:#}"))),
        };
        let training = Provenance {
            step,
            samples: step * self.config.train.batch as u64,
            config: serde_json::to_value(self.config.without_folders())?,
            data: self.manifest.sources.clone(),
            validation_loss,
        };
        let nnue = self.counters.fine_tuning.as_ref().map(FineTuning::origin);
        let checkpoint = Checkpoint { weights, metadata: Metadata { scale, quantisation, training, nnue } };
        self.checkpoints().save(&checkpoint, moments, bases, &self.counters)?;
        self.announce_checkpoint(scale, quantisation);
        Ok(())
    }

    /// Plays the checkpoint's match and refreshes the report. That is not training, so its time is not counted.
    fn rate_and_report(&mut self, reporter: &mut Reporter, is_last: bool) -> Result<()> {
        self.count_time();
        self.checkpoints().after_save(self.counters.step)?;
        if !is_last {
            reporter.report_if_cheap(self.folder);
        }
        self.clock = Instant::now();
        Ok(())
    }

    /// Adds the time since the last call to the run's seconds.
    fn count_time(&mut self) {
        let now = Instant::now();
        self.counters.seconds += now.duration_since(self.clock).as_secs_f64();
        self.clock = now;
    }

    /// Keeps the manifest's number of steps in line with the plan, and warns once if they are too many.
    fn record_steps(&mut self) -> Result<()> {
        let steps = self.config.train.steps;
        if self.warning.is_none()
            && let Some(warning) = too_many_passes(self.sampler, steps, !self.validation.is_empty())
        {
            self.monitor.note(&format!("warning: {warning}"));
            self.warning = Some(warning);
        }
        if self.manifest.steps != steps {
            self.manifest.steps = steps;
            self.folder.write_manifest(&self.manifest)?;
        }
        Ok(())
    }

    fn checkpoints(&self) -> Checkpoints<'_> {
        Checkpoints::new(self.folder, &self.config, self.sampler.games().separable(), self.monitor)
    }

    fn announce(&self) {
        let train = &self.given.train;
        let step = self.counters.step;
        let batch = grouped(train.batch as u64);
        let mut budget = if train.is_timed() {
            format!("{} s in steps of {batch}", train.seconds)
        } else {
            format!("{} steps of {batch}", grouped(train.steps))
        };
        if !train.plan.is_empty() {
            budget += ", by the recorded `train.plan` and not by the clock";
        }
        if step > 0 {
            budget += &format!(", from step {step}");
        }
        self.monitor.note(&format!(
            "Training {} with {}, by {} at a rate of {}: {budget}.",
            self.config.model,
            self.trainer.describe(),
            self.config.optimiser.method.name(),
            self.config.optimiser.learning_rate
        ));
    }

    fn announce_checkpoint(&self, scale: Scale, quantisation: Option<Quantisation>) {
        let step = self.counters.step;
        let mut text = format!("step {step}: saved {}", self.checkpoints().path(step).display());
        if let Some(error) = quantisation {
            text += &format!(
                " (quantisation error {:.2} cp, at most {:.2})",
                error.mean_centipawns, error.max_centipawns
            );
        }
        if !scale.fitted && self.config.model.head == Head::Value {
            text += "; it gives a pawn no worth, so its scale is a nominal 100 cp a logit";
        }
        self.monitor.note(&text);
    }

    fn check_finite(&self, totals: &Totals) -> Result<()> {
        ensure!(totals.loss.get().is_none_or(f64::is_finite), self.diverged("the loss is not finite", ""));
        Ok(())
    }

    fn diverged(&self, what: &str, detail: &str) -> Diverged {
        let kept = match self.folder.latest_checkpoint() {
            Ok(path) => format!("; the last good checkpoint is {}", path.display()),
            Err(_) => String::new(),
        };
        Diverged { cause: format!("{what} at step {}{detail}", self.counters.step), kept }
    }
}

/// The error of a run whose numbers got out of hand, which it would do again.
#[derive(Debug, thiserror::Error)]
#[error("{cause}; try a lower optimiser.learning_rate{kept}")]
pub(crate) struct Diverged {
    pub(crate) cause: String,
    kept: String,
}

/// Samples of games that the run has never trained on. It notes why there are none.
fn validation_samples(
    config: &Config,
    sampler: &Sampler,
    counters: &Counters,
    monitor: &Monitor,
) -> Result<Vec<Sample>> {
    for name in sampler.games().unordered_tables() {
        monitor.note(&format!(
            "{name}: the order of its positions does not show their games, as in a shuffled or sorted file. \
             None is held out for validation, since the net would train on others of the same game."
        ));
    }
    let mut samples = Vec::new();
    if sampler.games().has_tables() && !counters.splits_rows_by_game {
        monitor.note("This run began by holding out single positions, so it has trained on all their games.");
    } else {
        samples = sampler.validation(VALIDATION_SAMPLES.min(VALIDATION_WORK / config.model.parameters()))?;
    }
    if samples.is_empty() {
        monitor.note(
            "No game is held out, so there will be no validation figures, and best.safetensors is only the \
             newest checkpoint.",
        );
    }
    Ok(samples)
}
