//! A run folder's life: train, checkpoint, resume, rate and report.

mod calibrate;
mod claim;
mod demo;
mod journal;
mod rate;
mod session;
mod shelf;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use rand::SeedableRng;
use rand_xoshiro::Xoshiro256PlusPlus;
use serde::Serialize;

use crate::config::Config;
use crate::folder::{self, Manifest, RunFolder};
use crate::games::{Games, Summary};
use crate::net::{Checkpoint, Quantisation, Scale, Weights};
use crate::sample::Sampler;
use crate::train::{self, State};
use crate::{interrupt, report};
use claim::Claim;
use session::{Progress, Session};
use shelf::Shelf;

pub(crate) use claim::Existing;
pub(crate) use demo::{Demo, demo};

/// What a finished run made.
#[derive(Debug, Serialize)]
pub(crate) struct Outcome {
    pub(crate) checkpoint: PathBuf,
    pub(crate) report: PathBuf,
    pub(crate) games: u64,
    pub(crate) steps: u64,
    pub(crate) samples: u64,
    /// Sampling, validation and checkpoints included; reading PGN and rating matches are not.
    pub(crate) seconds: f64,
    pub(crate) samples_per_second: f64,
    pub(crate) resumed_from: u64,
    pub(crate) validation_accuracy: Option<f64>,
    pub(crate) scale: Scale,
    pub(crate) quantisation: Option<Quantisation>,
    pub(crate) data: Summary,
}

/// Trains `config` in the folder `out`. `notify` is told what a person would want to read meanwhile.
pub(crate) fn train(
    config: &Config,
    out: &Path,
    existing: Existing,
    notify: &(dyn Fn(&str) + Sync),
) -> Result<Outcome> {
    train::check_available(config)?;
    rate::check(config)?;
    let folder = RunFolder::new(out);
    let claim = Claim::new(&folder, existing, config)?;
    let threads = rayon::ThreadPoolBuilder::new().num_threads(config.train.threads).build();
    threads.context("cannot start the training threads")?.install(|| {
        let games = match &config.data.games[..] {
            [] => Games::bundled(&config.data.filters, out, &crate::monitor::Monitor::default())?,
            paths => Games::open(paths, &config.data.filters, out, &crate::monitor::Monitor::default())?,
        };
        notify(&games.summary().to_string());
        let manifest = Manifest {
            format: folder::FORMAT,
            steps: config.train.steps,
            games: games.len() as u64,
            plies: games.plies(),
            sources: games.sources(),
        };
        claim.check_data(&manifest)?;
        let sampler = Sampler::new(&games, config.sampling())?;
        let shelf = Shelf::new(&folder, config);
        interrupt::watch();

        let resumed_from = if claim.resumes() && folder.final_checkpoint().exists() {
            shelf.settle(config.train.steps, notify)?;
            config.train.steps
        } else {
            let saved = if claim.resumes() { shelf.latest()? } else { None };
            let (state, progress) = match saved {
                Some(saved) => saved,
                None => (State::new(first_weights(config)?, config), Progress::default()),
            };
            let resumed_from = progress.step;
            // Only now that nothing else can be refused is an earlier run given up.
            claim.start(config, &manifest)?;
            Session::new(config, &folder, &manifest, &sampler, state, progress, notify)?.run()?;
            resumed_from
        };
        finish(&folder, resumed_from, games.summary().clone())
    })
}

fn first_weights(config: &Config) -> Result<Weights> {
    let (init, architecture) = (&config.train.init, config.architecture());
    if init.as_os_str().is_empty() {
        return Ok(Weights::random(&architecture, &mut Xoshiro256PlusPlus::seed_from_u64(config.train.seed)));
    }
    let path = folder::checkpoint_at(init)?;
    let weights = Checkpoint::load(&path).context("`train.init`")?.weights;
    ensure!(
        weights.architecture == architecture,
        "`train.init`: {} has another shape than the config; to start from it, [model] must be\n{}",
        path.display(),
        toml::to_string(&weights.architecture)?
    );
    Ok(weights)
}

fn finish(folder: &RunFolder, resumed_from: u64, data: Summary) -> Result<Outcome> {
    let metadata = Checkpoint::load(&folder.final_checkpoint())?.metadata;
    let last =
        folder.read_metrics()?.pop().with_context(|| format!("{} is empty", folder.metrics().display()))?;
    report::write(std::slice::from_ref(folder), &folder.report())?;
    Ok(Outcome {
        checkpoint: folder.final_checkpoint(),
        report: folder.report(),
        games: folder.read_manifest()?.games,
        steps: last.step,
        samples: last.samples,
        seconds: last.seconds,
        samples_per_second: last.samples as f64 / last.seconds,
        resumed_from,
        validation_accuracy: last.validation_accuracy,
        scale: metadata.scale,
        quantisation: metadata.quantisation,
        data,
    })
}
