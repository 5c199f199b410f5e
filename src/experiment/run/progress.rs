//! What a run tells while it goes: how far it is, how long it will take, and its report.

use std::time::Instant;

use super::time_budget::Elapsed;
use crate::experiment::report;
use crate::support::humanize::{grouped, lasting};
use crate::support::progress::{Monitor, Progress};
use crate::train::config::Train;
use crate::train::run_folder::{Metrics, RunFolder};

/// The label of the progress of training itself.
pub(crate) const TRAINING: &str = "training";
/// The speed over this much training gives the forecast.
const FORECAST_AFTER_SECONDS: f64 = 3.0;
const LONG_RUN_SECONDS: f64 = 60.0;
/// A report is written only with this many times its cost behind it and ahead of it.
const REPORT_SPACING: f64 = 25.0;
/// What the first report is taken to cost.
const FIRST_REPORT_SECONDS: f64 = 0.1;

/// Writes the run's report. The run does not depend on it, so a failure is only a warning.
pub(crate) fn report(folder: &RunFolder, monitor: &Monitor) {
    if let Err(error) = report::write(std::slice::from_ref(folder), &folder.report()) {
        monitor.note(&format!("warning: the report was not written: {error:#}"));
    }
}

pub(super) struct Reporter<'a> {
    monitor: &'a Monitor,
    /// The budget as it was given.
    train: &'a Train,
    bar: Progress,
    /// After this process's first step, which is slower than the rest.
    first: Option<Elapsed>,
    now: Elapsed,
    has_forecast: bool,
    /// The training time at the last report, and what writing it took.
    reported: (f64, f64),
}

impl<'a> Reporter<'a> {
    pub(super) fn new(train: &'a Train, now: Elapsed, monitor: &'a Monitor) -> Self {
        let whole = units(train, Elapsed { step: train.steps, seconds: train.seconds });
        Self {
            monitor,
            train,
            bar: monitor.begin(TRAINING, units(train, now), Some(whole)),
            first: None,
            now,
            has_forecast: train.is_timed(),
            reported: (now.seconds, FIRST_REPORT_SECONDS),
        }
    }

    pub(super) fn advance(&mut self, now: Elapsed) {
        self.bar.advance(units(self.train, now) - units(self.train, self.now));
        self.now = now;
        let first = *self.first.get_or_insert(now);
        if !self.has_forecast && now.seconds - first.seconds >= FORECAST_AFTER_SECONDS {
            self.has_forecast = true;
            let left = self.seconds_left();
            if left >= LONG_RUN_SECONDS {
                let samples = (self.train.steps - now.step) as f64 * self.train.batch as f64;
                let speed = grouped((samples / left) as u64);
                let time = lasting(left);
                self.monitor.note(&format!("At {speed} samples a second, this will take about {time}."));
            }
        }
    }

    pub(super) fn describe(&self, line: &Metrics) {
        let accuracy = line.validation_accuracy.map(|share| format!(", accuracy {:.1}%", 100.0 * share));
        let speed = grouped(line.samples_per_second as u64);
        let accuracy = accuracy.unwrap_or_default();
        self.bar.describe(format!("{speed} samples/s, loss {:.4}{accuracy}", line.loss));
    }

    /// Rewrites the report, unless that would slow the run.
    pub(super) fn report_if_cheap(&mut self, folder: &RunFolder) {
        let (then, cost) = self.reported;
        if (self.now.seconds - then).min(self.seconds_left()) >= REPORT_SPACING * cost {
            let start = Instant::now();
            report(folder, self.monitor);
            self.reported = (self.now.seconds, start.elapsed().as_secs_f64());
        }
    }

    fn seconds_left(&self) -> f64 {
        let now = self.now;
        let first = self.first.unwrap_or(self.now);
        if self.train.is_timed() {
            return self.train.seconds - now.seconds;
        }
        let per_step = (now.seconds - first.seconds) / (now.step - first.step).max(1) as f64;
        per_step * self.train.steps.saturating_sub(now.step) as f64
    }
}

/// Progress is counted in what the budget is made of.
fn units(train: &Train, mark: Elapsed) -> u64 {
    if train.is_timed() { (1000.0 * mark.seconds.min(train.seconds)) as u64 } else { mark.step }
}

#[cfg(test)]
mod tests {
    use std::sync::{Arc, Mutex};

    use super::*;
    use crate::support::progress::{ProgressDisplay, ProgressSink};
    use crate::train::config::Config;

    #[derive(Default)]
    struct Notes(Mutex<Vec<String>>);

    impl ProgressSink for Notes {
        fn note(&self, text: &str) {
            self.0.lock().unwrap().push(text.to_owned());
        }

        fn begin(&self, _: &str, _: u64, _: Option<u64>) -> Option<Box<dyn ProgressDisplay>> {
            Some(Box::new(Self::default()))
        }
    }

    impl ProgressDisplay for Notes {
        fn advance(&self, _: u64) {}

        fn describe(&self, _: String) {}
    }

    /// The notes of a run with a checkpoint at each step, in a folder where no report can be written.
    fn notes(steps: u64, taken: u64, seconds_each: f64) -> Vec<String> {
        let notes = Arc::new(Notes::default());
        let train = Train { steps, batch: 1024, ..Config::default().train };
        let monitor = Monitor::new(notes.clone(), Arc::default());
        let mut reporter = Reporter::new(&train, Elapsed::default(), &monitor);
        for step in 1..=taken {
            reporter.advance(Elapsed { step, seconds: step as f64 * seconds_each });
            reporter.report_if_cheap(&RunFolder::new("no such run"));
        }
        notes.0.lock().unwrap().clone()
    }

    #[test]
    fn a_long_run_says_how_long_it_will_take_and_outlives_a_failed_report() {
        let notes = notes(10_000, 9, 0.5);
        assert!(notes[0].starts_with("warning: the report was not written"), "{notes:?}");
        let forecasts: Vec<_> = notes.iter().filter(|note| note.starts_with("At")).collect();
        assert_eq!(forecasts, ["At 2,048 samples a second, this will take about 1 h 23 min."]);
    }

    #[test]
    fn a_short_run_is_not_held_up() {
        assert_eq!(notes(400, 400, 0.01), [""; 0]);
    }
}
