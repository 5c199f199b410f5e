//! The training loop, from some step to the last.

use std::ops::Range;
use std::time::Instant;

use anyhow::{Context, Result, ensure};

use super::calibrate::Calibration;
use super::checkpoints::{Checkpoints, Counters};
use super::progress::Reporter;
use super::sources::too_many_passes;
use super::time_budget::{TimeBudget, horizon};
use super::{jsonl, tensorboard};
use crate::experiment::records::{Manifest, Metrics};
use crate::net::{Checkpoint, Head, Metadata, Provenance};
use crate::support::humanize::grouped;
use crate::support::progress::{Interrupted, Monitor};
use crate::train::config::Config;
use crate::train::run_folder::RunFolder;
use crate::train::sample::{Sample, Sampler};
use crate::train::{self, Loss, State, Totals, Trainer, Update};

const VALIDATION_SAMPLES: usize = 16_384;
/// Validating on more would take a wide net longer than training between two lines does.
const VALIDATION_WORK: usize = 1 << 35;

/// The error of a run whose numbers got out of hand, which it would do again.
#[derive(Debug, thiserror::Error)]
#[error("{cause}; try a lower optimiser.learning_rate{kept}")]
pub(crate) struct Diverged {
    pub(crate) cause: String,
    kept: String,
}

/// Hands `consume` the batches of `steps`, until it says that it has had enough.
pub(super) fn feed_until(
    sampler: &Sampler,
    steps: Range<u64>,
    mut consume: impl FnMut(&[Sample]) -> Result<bool> + Send,
) -> Result<()> {
    #[derive(Debug, thiserror::Error)]
    #[error("enough")]
    struct Enough;
    match sampler.feed(steps, |batch| if consume(batch)? { Err(Enough.into()) } else { Ok(()) }) {
        Err(error) if error.is::<Enough>() => Ok(()),
        other => other,
    }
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

pub(super) struct TrainingLoop<'a> {
    given: &'a Config,
    /// The given config, with the plan as far as it has come.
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
    warning: Option<String>,
    monitor: &'a Monitor,
}

impl<'a> TrainingLoop<'a> {
    pub(super) fn new(
        given: &'a Config,
        folder: &'a RunFolder,
        manifest: Manifest,
        sampler: &'a Sampler<'a>,
        state: State,
        mut counters: Counters,
        monitor: &'a Monitor,
    ) -> Result<Self> {
        counters.splits_rows_by_game |= counters.step == 0;
        let validation = validation_samples(given, sampler, &counters, monitor)?;
        let mut config = given.clone();
        Ok(Self {
            given,
            time_budget: TimeBudget::new(&mut config.train, &counters.plan, counters.elapsed()),
            config,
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

    /// Returns the warning that it gave, if any.
    pub(super) fn run(mut self) -> Result<Option<String>> {
        let start = self.counters.step;
        self.announce();
        self.record_steps()?;
        self.checkpoints().rewind(start)?;
        self.checkpoints().after_save(start)?;
        let mut reporter = Reporter::new(&self.given.train, self.counters.elapsed(), self.monitor);
        let steps = start..horizon(&self.given.train);
        self.clock = Instant::now();
        feed_until(self.sampler, steps, |batch| self.step(batch, &mut reporter))?;
        Ok(self.warning)
    }

    fn announce(&self) {
        let train = &self.given.train;
        let step = self.counters.step;
        let batch = grouped(train.batch as u64);
        let mut budget = match train.is_timed() {
            true => format!("{} s in steps of {batch}", train.seconds),
            false => format!("{} steps of {batch}", grouped(train.steps)),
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

    fn checkpoints(&self) -> Checkpoints<'_> {
        Checkpoints::new(self.folder, &self.config, self.sampler.games().separable(), self.monitor)
    }

    /// Takes a step, and says whether it was the last.
    fn step(&mut self, batch: &[Sample], reporter: &mut Reporter) -> Result<bool> {
        let update = Update::new(&self.config.optimiser, self.counters.step, horizon(&self.config.train));
        let step = self.counters.step + 1;
        let totals = self.trainer.step(batch, &update).with_context(|| format!("step {step} failed"))?;
        self.counters.step = step;
        self.check_finite(&totals)?;
        self.counters.totals.merge(totals);
        self.tick();
        if self.time_budget.revise(&mut self.config.train, self.counters.elapsed()) {
            self.counters.plan.clone_from(&self.config.train.plan);
            self.record_steps()?;
        }
        reporter.advance(self.counters.elapsed());

        let is_due = self.checkpoints().is_due(step);
        let is_last = step == self.config.train.steps;
        let is_stopped = self.monitor.is_stopped() && !is_last;
        let mut validation_loss = None;
        if is_due || step.is_multiple_of(self.config.train.log_every) {
            let line = self.log(update.learning_rate)?;
            reporter.describe(&line);
            validation_loss = line.validation_loss;
        }
        if is_due || is_stopped {
            self.save(validation_loss)?;
        }
        if is_due && !is_stopped {
            // Matches and reports are not training, so their time is not counted.
            self.tick();
            self.checkpoints().after_save(step)?;
            if !is_last {
                reporter.report_if_cheap(self.folder);
            }
            self.clock = Instant::now();
        }
        let folder = self.folder.path().display();
        ensure!(
            !is_stopped,
            Interrupted(format!(
                "saved step {step}; to go on, repeat the command with --out {folder} --resume"
            ))
        );
        Ok(is_last)
    }

    fn tick(&mut self) {
        self.counters.seconds += std::mem::replace(&mut self.clock, Instant::now()).elapsed().as_secs_f64();
    }

    /// Keeps the manifest's number of steps in line with the plan, and warns once if they are too many.
    fn record_steps(&mut self) -> Result<()> {
        if self.warning.is_none() {
            self.warning =
                too_many_passes(self.sampler, self.config.train.steps, !self.validation.is_empty());
            self.warning.iter().for_each(|warning| self.monitor.note(&format!("warning: {warning}")));
        }
        if self.manifest.steps == self.config.train.steps {
            return Ok(());
        }
        self.manifest.steps = self.config.train.steps;
        self.folder.write_manifest(&self.manifest)
    }

    fn check_finite(&self, totals: &Totals) -> Result<()> {
        ensure!(totals.loss.get().is_none_or(f64::is_finite), self.diverged("the loss is not finite", ""));
        Ok(())
    }

    fn diverged(&self, what: &str, detail: &str) -> Diverged {
        let kept = self.folder.latest_checkpoint();
        Diverged {
            cause: format!("{what} at step {}{detail}", self.counters.step),
            kept: kept
                .map_or(String::new(), |path| format!("; the last good checkpoint is {}", path.display())),
        }
    }

    /// Validates, and writes a line of metrics.
    fn log(&mut self, learning_rate: f64) -> Result<Metrics> {
        let validation = self.trainer.validate(&self.validation, &Loss::new(&self.config.objective))?;
        self.check_finite(&validation)?;
        self.tick();
        let Counters { step, seconds, logged_step, logged_seconds, totals, .. } = self.counters;
        let batch = self.config.train.batch as u64;
        let line = Metrics {
            step,
            samples: step * batch,
            seconds,
            samples_per_second: ((step - logged_step) * batch) as f64 / (seconds - logged_seconds).max(1e-9),
            learning_rate,
            loss: totals.loss.get().unwrap_or_default(),
            terms: totals.terms().map(|(name, mean)| (format!("loss_{name}"), mean.into())).collect(),
            validation_loss: validation.loss.get(),
            validation_accuracy: validation.accuracy.get(),
        };
        jsonl::append(&self.folder.metrics(), &line)?;
        tensorboard::add_metrics(self.folder, &line)?;
        let counters = &mut self.counters;
        (counters.logged_step, counters.logged_seconds, counters.totals) = (step, seconds, Totals::default());
        Ok(line)
    }

    fn save(&mut self, validation_loss: Option<f64>) -> Result<()> {
        let step = self.counters.step;
        let State { mut weights, moments, bases } = self.trainer.state()?;
        weights.round_to(self.checkpoints().precision(step));
        let finite = weights.is_finite() && moments.iter().all(|moment| moment.is_finite());
        ensure!(finite, self.diverged("the weights are not finite", ""));
        let measured = self.calibration.measure(&weights, &mut *self.trainer);
        let (scale, quantisation) =
            measured.map_err(|cause| self.diverged("the net has diverged", &format!(": {cause:#}")))?;
        let training = Provenance {
            step,
            samples: step * self.config.train.batch as u64,
            config: serde_json::to_value(self.config.without_folders())?,
            data: self.manifest.sources.clone(),
            validation_loss,
        };
        let checkpoint = Checkpoint { weights, metadata: Metadata { scale, quantisation, training } };
        self.checkpoints().save(&checkpoint, moments, bases, &self.counters)?;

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
        Ok(())
    }
}
