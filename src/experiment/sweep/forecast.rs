//! How long a sweep will take, from a moment of training and a few games.

use std::time::Instant;

use anyhow::Result;

use super::grid::PlannedRun;
use super::request::Request;
use super::training::Datasets;
use crate::experiment::run;
use crate::lab::arena::Settings;
use crate::lab::measure::{Length, play_match};
use crate::lab::player::Limit;
use crate::support::pool::Pool;
use crate::support::progress::Monitor;

/// Settings whose speed each worker tries. The others are taken to be as fast as their mean.
const TRIALS_PER_WORKER: usize = 3;
const TRIAL_NODES: u64 = 1000;
const PLIES_PER_GAME: f64 = 130.0;
/// A game of two nets counts for both, and most games are such.
const GAMES_PLAYED_PER_NET_GAME: f64 = 0.6;

/// Seconds until `tasks` are trained, were they all to start afresh.
pub(super) fn training(
    tasks: &[&PlannedRun],
    datasets: &Datasets,
    workers: usize,
    monitor: &Monitor,
) -> Result<f64> {
    let mut tried: Vec<&PlannedRun> =
        tasks.iter().copied().filter(|task| !task.loaded.config.train.is_timed()).collect();
    tried.sort_by_key(|task| task.combination);
    tried.dedup_by_key(|task| task.combination);
    let stride = tried.len().div_ceil(TRIALS_PER_WORKER * workers).max(1);
    let tried: Vec<&PlannedRun> = tried.into_iter().step_by(stride).collect();
    let per_sample = Pool::new(workers as u64, monitor).map(&tried, |task| {
        let config = &task.loaded.config;
        Ok(run::seconds_per_step(config, datasets.games(config)?)? / config.train.batch as f64)
    })?;
    let mean = per_sample.iter().sum::<f64>() / per_sample.len().max(1) as f64;

    let mut ends = vec![0.0_f64; workers];
    for task in tasks {
        let train = &task.loaded.config.train;
        let own = tried.iter().position(|other| other.combination == task.combination);
        let by_steps = train.steps as f64 * train.batch as f64 * own.map_or(mean, |index| per_sample[index]);
        ends.sort_by(f64::total_cmp);
        ends[0] += if train.is_timed() { train.seconds } else { by_steps };
    }
    Ok(ends.into_iter().fold(0.0, f64::max))
}

/// Seconds for the games of `nets` nets that are about as fast as the shipped one.
pub(super) fn matches(request: &Request, nets: usize, workers: usize, monitor: &Monitor) -> Result<f64> {
    let per_game = match (request.limit.movetime, request.limit.nodes.unwrap_or(TRIAL_NODES)) {
        (Some(time), _) => PLIES_PER_GAME * time.as_secs_f64(),
        (None, nodes) => {
            let tried = nodes.min(TRIAL_NODES);
            let games = 4;
            let start = Instant::now();
            let settings =
                Settings { limit: Limit::nodes(tried), concurrency: Some(1), ..Settings::default() };
            play_match(
                &"default".parse()?,
                &"heuristic".parse()?,
                Length::Games(games),
                &settings,
                &monitor.muted(),
            )?;
            start.elapsed().as_secs_f64() / games as f64 * nodes as f64 / tried as f64
        }
    };
    Ok(GAMES_PLAYED_PER_NET_GAME * nets as f64 * request.games_per_net as f64 * per_game / workers as f64)
}
