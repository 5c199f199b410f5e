//! One run, from its config to its outcome.

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use rand::SeedableRng;
use rand_xoshiro::Xoshiro256PlusPlus;
use rayon::{ThreadPool, ThreadPoolBuilder};
use serde::Serialize;

use super::checkpoints::{Checkpoints, Counters};
use super::init::{self, Init};
use super::lock::{Existing, RunLock, files_header};
use super::same_games::{READER, Reread, check_same_files};
use super::training_loop::TrainingLoop;
use super::{progress, rating, sources};
use crate::data::{Games, Summary};
use crate::lab::player::default_concurrency;
use crate::net::{Checkpoint, Quantisation, Scale, Weights};
use crate::support::progress::Monitor;
use crate::train::config::{Config, Loaded};
use crate::train::run_folder::{self, Manifest, RunFolder};
use crate::train::sample::ScoreScale;
use crate::train::{self, State, Update};

/// More threads than this spend their time waiting for one another.
const MOST_THREADS_PER_CORE: usize = 16;
const TRIAL_SECONDS: f64 = 1.0;

/// What a finished run's folder says of it.
#[derive(Debug, Serialize)]
pub(crate) struct Trained {
    pub(crate) checkpoint: PathBuf,
    pub(crate) report: PathBuf,
    pub(crate) games: u64,
    pub(crate) steps: u64,
    pub(crate) samples: u64,
    /// Sampling, validation and checkpoints included; reading PGN, matches and reports are not.
    pub(crate) seconds: f64,
    pub(crate) samples_per_second: f64,
    pub(crate) validation_accuracy: Option<f64>,
    pub(crate) scale: Scale,
    pub(crate) quantisation: Option<Quantisation>,
}

impl Trained {
    /// Fails unless the run is over and its net is sound. Times are as far as the metrics reach.
    pub(crate) fn read(folder: &RunFolder) -> Result<Self> {
        let metadata = Checkpoint::load(&folder.final_checkpoint())?.metadata;
        let steps = metadata.training.step;
        let last = folder.read_metrics()?.pop().unwrap_or_default();
        Ok(Self {
            checkpoint: folder.final_checkpoint(),
            report: folder.report(),
            games: folder.read_manifest()?.games,
            steps,
            samples: metadata.training.samples,
            seconds: last.seconds,
            samples_per_second: last.samples as f64 / last.seconds.max(1e-9),
            validation_accuracy: last.validation_accuracy.filter(|_| last.step == steps),
            scale: metadata.scale,
            quantisation: metadata.quantisation,
        })
    }
}

/// What [`train`] did.
#[derive(Debug, Serialize)]
pub(crate) struct Outcome {
    #[serde(flatten)]
    pub(crate) trained: Trained,
    pub(crate) resumed_from: u64,
    pub(crate) data: Summary,
    pub(crate) warnings: Vec<String>,
}

/// Trains in the folder `out`, on threads of its own, so any number of runs can go at once. `games`
/// are the config's, if the caller has opened them already.
pub(crate) fn train(
    loaded: &Loaded,
    games: Option<&Games>,
    out: &Path,
    existing: Existing,
    monitor: &Monitor,
) -> Result<Outcome> {
    check_tools(&loaded.config)?;
    let folder = RunFolder::new(out);
    let mut warnings = loaded.warnings.clone();
    let mut lock = RunLock::new(&folder, existing, loaded)?;
    let threads = threads(&lock.config, &mut warnings)?;
    warnings.iter().for_each(|warning| monitor.note(&format!("warning: {warning}")));
    threads.install(|| {
        let opened;
        let games = match games {
            Some(games) => games,
            None => {
                opened = open_games(&lock.config, out, monitor)?;
                &opened
            }
        };
        if !lock.resumes {
            sources::fit_validation_fraction(&mut lock.config, games);
        }
        let resumed_from = train_locked(&lock, &folder, games, &mut warnings, monitor)?;
        progress::report(&folder, monitor);
        Ok(Outcome {
            trained: Trained::read(&folder)?,
            resumed_from,
            data: games.summary().clone(),
            warnings,
        })
    })
}

/// Does what is left of the run, and returns the step that it went on from.
fn train_locked(
    lock: &RunLock,
    folder: &RunFolder,
    games: &Games,
    warnings: &mut Vec<String>,
    monitor: &Monitor,
) -> Result<u64> {
    let config = &lock.config;
    let checkpoints = Checkpoints::new(folder, &lock.config, games.separable(), monitor);
    let mut saved = None;
    let mut reread = Reread::Nothing;
    if lock.resumes {
        reread = check_same_files(folder, config, games)?;
        if let Some(step) = checkpoints.finished_at()? {
            checkpoints.rewind(step)?;
            checkpoints.after_save(step)?;
            return Ok(step);
        }
        saved = checkpoints.latest()?;
    }
    if reread != Reread::Nothing {
        let warning = "the release that began this run read its games otherwise; it goes on with them as they are \
                       read now, so make sure that the files have not changed";
        monitor.note(&format!("warning: {warning}"));
        warnings.push(warning.into());
    }
    // A resumed run keeps the scales that it began with: the net that they were fitted to may be gone.
    let earlier = saved.as_ref().map(|_| folder.read_manifest()).transpose()?;
    let score_scales = match &earlier {
        Some(earlier) if reread == Reread::Nothing => earlier.score_scales.clone(),
        _ => sources::score_scales(config, games, monitor)?,
    };
    let sampler = sources::sampler_with(config, games, &score_scales)?;
    let (state, counters) = match saved {
        Some(saved) => saved,
        None => first_state(config, games)?,
    };
    let mut manifest = new_manifest(config, games, score_scales);
    manifest.started_from = match &earlier {
        Some(earlier) => earlier.started_from.clone(),
        None => lock.config_files.iter().map(|file| run_folder::path_hash(file)).collect(),
    };
    manifest.has_lost_split =
        earlier.as_ref().is_some_and(|earlier| earlier.has_lost_split || reread == Reread::Games);
    manifest.files = earlier.and_then(|earlier| earlier.files).or(manifest.files);
    let resumed_from = counters.step;
    let training_loop =
        TrainingLoop::new(config, folder, manifest.clone(), &sampler, state, counters, monitor)?;
    // Only now that nothing else can be refused is an earlier run given up.
    lock.start(&manifest)?;
    let too_little = sources::too_little_data(config, games);
    too_little.iter().for_each(|warning| monitor.note(&format!("warning: {warning}")));
    warnings.extend(training_loop.run()?);
    warnings.extend(too_little);
    Ok(resumed_from)
}

fn new_manifest(config: &Config, games: &Games, score_scales: Vec<Option<ScoreScale>>) -> Manifest {
    Manifest {
        format: run_folder::FORMAT,
        steps: config.train.steps,
        games: games.len() as u64,
        plies: games.plies(),
        sources: games.sources(),
        reader: READER,
        has_lost_split: false,
        score_scales,
        files: Some(files_header(config)),
        started_from: Vec::new(),
    }
}

/// The config's games, whose summary is noted. PGN is unpacked in `scratch`.
pub(crate) fn open_games(config: &Config, scratch: &Path, monitor: &Monitor) -> Result<Games> {
    let games = match &config.data.games[..] {
        [] => Games::bundled(&config.data.filters, scratch, monitor)?,
        paths => Games::open(paths, &config.data.filters, scratch, monitor)?,
    };
    monitor.note(&games.summary().to_string());
    Ok(games)
}

/// Fails on whatever would keep `config` from starting on `games`: it does all that comes before a run's
/// first file is written.
pub(crate) fn check(config: &Config, games: &Games) -> Result<()> {
    check_tools(config)?;
    let mut config = config.clone();
    sources::fit_validation_fraction(&mut config, games);
    let quiet = Monitor::default();
    let score_scales = sources::score_scales(&config, games, &quiet)?;
    let sampler = sources::sampler_with(&config, games, &score_scales)?;
    let manifest = new_manifest(&config, games, score_scales);
    let (state, counters) = first_state(&config, games)?;
    let nowhere = RunFolder::new("");
    TrainingLoop::new(&config, &nowhere, manifest, &sampler, state, counters, &quiet).map(drop)
}

fn check_tools(config: &Config) -> Result<()> {
    train::backend(config)?;
    rating::check(config)
}

/// Trains for a moment, keeps nothing, and says how long a step took.
pub(crate) fn seconds_per_step(config: &Config, games: &Games) -> Result<f64> {
    threads(config, &mut Vec::new())?.install(|| {
        let sampler = sources::sampler(config, games)?;
        let (state, _) = first_state(config, games)?;
        let mut trainer = train::trainer(config, &state)?;
        let start = Instant::now();
        let steps = config.train.steps;
        let mut done = 0;
        sampler.feed(0..steps, trainer.drawing(), |batch| {
            trainer.step(batch, &Update::new(&config.optimiser, done, steps))?;
            done += 1;
            let is_enough = start.elapsed().as_secs_f64() >= TRIAL_SECONDS;
            Ok(if is_enough { ControlFlow::Break(()) } else { ControlFlow::Continue(()) })
        })?;
        Ok(start.elapsed().as_secs_f64() / done as f64)
    })
}

pub(super) fn threads(config: &Config, warnings: &mut Vec<String>) -> Result<ThreadPool> {
    let mut threads = config.train.threads;
    let cores = default_concurrency(1) as usize;
    if threads > MOST_THREADS_PER_CORE * cores {
        warnings.push(format!("`train.threads` is {threads}, which would stall; using {cores}, one a core"));
        threads = cores;
    }
    ThreadPoolBuilder::new().num_threads(threads).build().context("cannot start the training threads")
}

fn first_state(config: &Config, games: &Games) -> Result<(State, Counters)> {
    let random = || Weights::random(&config.model, &mut Xoshiro256PlusPlus::seed_from_u64(config.train.seed));
    let Init { weights, fine_tuning } =
        init::load(config, games)?.unwrap_or_else(|| Init { weights: random(), fine_tuning: None });
    ensure!(
        weights.architecture == config.model,
        "`train.init`: {} has another shape than the config gives; to start from it, leave out \
         [model], or make it\n{}",
        config.train.init.display(),
        toml::to_string(&weights.architecture)?
    );
    Ok((State::new(weights, config), Counters { fine_tuning, ..Counters::default() }))
}
