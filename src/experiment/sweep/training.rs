//! A sweep's runs: where each stands, the games that they share, and training them side by side.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use anyhow::{Context, Result, ensure};

use super::grid::{Grid, PlannedRun};
use crate::data::Games;
use crate::experiment::run::{self, Diverged, Existing, Trained};
use crate::support::files;
use crate::support::humanize::grouped;
use crate::support::pool::Pool;
use crate::support::progress::{Interrupted, Monitor, Progress, ProgressDisplay, ProgressSink};
use crate::train::config::Config;
use crate::train::run_folder::RunFolder;

/// A run's share of the sweep's progress.
const UNITS_PER_RUN: u64 = 1000;

/// How a run ended.
pub(super) enum RunOutcome {
    Trained(Trained),
    /// With the cause.
    Diverged(String),
}

pub(super) fn divergence_note(folder: &RunFolder) -> PathBuf {
    folder.path().join("diverged.txt")
}

impl PlannedRun {
    /// Absent while there is something to train or to mend.
    pub(super) fn outcome(&self) -> Option<RunOutcome> {
        let cause = || files::read_text(&divergence_note(&self.folder), 1 << 20).ok();
        let trained = Trained::read(&self.folder).ok().map(RunOutcome::Trained);
        trained.or_else(|| cause().map(|cause| RunOutcome::Diverged(cause.trim().into())))
    }

    /// A run that was killed just after its last checkpoint still lacks its report.
    pub(super) fn is_done(&self) -> bool {
        self.outcome().is_some_and(|outcome| {
            matches!(outcome, RunOutcome::Diverged(_)) || self.folder.report().exists()
        })
    }
}

/// The games of every combination. Those that several have in common are read once.
pub(super) struct Datasets<'a>(Vec<(&'a Config, Games)>);

impl<'a> Datasets<'a> {
    /// Also checks that every combination can start.
    pub(super) fn open(grid: &'a Grid, scratch: &Path, workers: usize, monitor: &Monitor) -> Result<Self> {
        let mut datasets = Self(Vec::new());
        for combination in &grid.combinations {
            let config = &combination.loaded.config;
            if datasets.games(config).is_err() {
                datasets.0.push((config, run::open_games(config, scratch, monitor)?));
            }
        }
        Pool::new(workers as u64, monitor).map(&grid.combinations, |combination| {
            let config = &combination.loaded.config;
            run::check(config, datasets.games(config)?)
                .with_context(|| format!("setting `{}`", combination.name))
        })?;
        Ok(datasets)
    }

    pub(super) fn games(&self, Config { data, .. }: &Config) -> Result<&Games> {
        let is_same = |other: &Config| other.data.games == data.games && other.data.filters == data.filters;
        self.0
            .iter()
            .find(|(other, _)| is_same(other))
            .map(|(_, games)| games)
            .context("its games are not open")
    }
}

/// Trains or resumes `tasks`. One that diverges is noted in its folder; any other fault stops them all.
pub(super) fn train(
    tasks: &[&PlannedRun],
    datasets: &Datasets,
    workers: usize,
    monitor: &Monitor,
) -> Result<()> {
    let progress = Arc::new(monitor.begin("training", 0, Some(UNITS_PER_RUN * tasks.len() as u64)));
    let stop = Arc::new(AtomicBool::new(false));
    let done = AtomicU64::new(0);
    let train_one = |task: &&PlannedRun| {
        ensure!(!monitor.is_stopped(), Interrupted("no run was begun".into()));
        let name = task.name.clone();
        let sweep = monitor.clone();
        let relay = ProgressRelay {
            name,
            sweep,
            stop: stop.clone(),
            progress: progress.clone(),
            total: 0,
            done: Arc::default(),
        };
        let games = datasets.games(&task.loaded.config)?;
        let own = Monitor::new(Arc::new(relay), stop.clone());
        let message = match run::train(&task.loaded, Some(games), task.folder.path(), Existing::Resume, &own)
        {
            Ok(run) => format!("{} samples in {:.0} s", grouped(run.trained.samples), run.trained.seconds),
            Err(error) => {
                let Diverged { cause, .. } = error.downcast().with_context(|| task.name.clone())?;
                files::write_atomically(&divergence_note(&task.folder), format!("{cause}\n").as_bytes())?;
                format!("diverged: {cause}")
            }
        };
        monitor.note(&format!(
            "[{}/{}] {}: {message}",
            done.fetch_add(1, Relaxed) + 1,
            tasks.len(),
            task.name
        ));
        Ok(())
    };
    Pool::new(workers as u64, monitor)
        .map(tasks, |task| train_one(task).inspect_err(|_| stop.store(true, Relaxed)))
        .map(drop)
}

/// Passes one run's progress and warnings up to the sweep, and the request to stop down to the run.
#[derive(Clone)]
struct ProgressRelay {
    name: String,
    sweep: Monitor,
    stop: Arc<AtomicBool>,
    progress: Arc<Progress>,
    /// Of the run's own units; 0 for work that is not its training.
    total: u64,
    done: Arc<AtomicU64>,
}

impl ProgressSink for ProgressRelay {
    fn note(&self, text: &str) {
        if let Some(warning) = text.strip_prefix("warning: ") {
            self.sweep.note(&format!("warning: {}: {warning}", self.name));
        }
    }

    fn begin(&self, label: &str, done: u64, total: Option<u64>) -> Option<Box<dyn ProgressDisplay>> {
        let total = total.filter(|_| label == run::TRAINING).unwrap_or(0);
        let display = Self { total, done: Arc::default(), ..self.clone() };
        display.advance(done);
        Some(Box::new(display))
    }
}

impl ProgressDisplay for ProgressRelay {
    fn advance(&self, units: u64) {
        self.stop.fetch_or(self.sweep.is_stopped(), Relaxed);
        let share = |done: u64| (UNITS_PER_RUN * done).checked_div(self.total).unwrap_or(0);
        let before = self.done.fetch_add(units, Relaxed);
        self.progress.advance(share(before + units) - share(before));
    }

    fn describe(&self, _: String) {}
}
