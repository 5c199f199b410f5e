//! Matches that a run plays with its own checkpoints.

use std::path::Path;

use anyhow::{Context, Result};

use super::tensorboard;
use crate::lab::arena::{Settings, Tally};
use crate::lab::measure::{Length, play_match};
use crate::lab::player::{Limit, Spec, default_concurrency};
use crate::lab::stats::Estimate;
use crate::net::Head;
use crate::support::jsonl;
use crate::support::progress::Monitor;
use crate::train::config::Config;
use crate::train::run_folder::{IN_TRAINING, PlayerSetup, Rating, RunFolder};

/// Fails now, rather than at the first checkpoint, if the opponent cannot play.
pub(super) fn check(config: &Config) -> Result<()> {
    if config.rating.games > 0 {
        config.rating.opponent.parse::<Spec>().and_then(|spec| spec.load()).context("`rating.opponent`")?;
    }
    Ok(())
}

/// How a checkpoint of `config` plays.
pub(crate) fn player(config: &Config, checkpoint: &Path) -> Result<Spec> {
    match config.model.head {
        Head::Value => Ok(Spec::checkpoint(checkpoint)),
        Head::Policy => format!("default,search=policy,policy={}", checkpoint.display()).parse(),
    }
}

/// Plays the config's match for the checkpoint of `step`, unless it has none or it has been played.
pub(super) fn at_checkpoint(
    config: &Config,
    folder: &RunFolder,
    step: u64,
    checkpoint: &Path,
    monitor: &Monitor,
) -> Result<()> {
    let rating = &config.rating;
    let threads = config.train.threads as u64;
    if rating.games == 0 || folder.read_ratings()?.iter().any(|rating| rating.step == step) {
        return Ok(());
    }
    let settings = Settings {
        limit: Limit::nodes(rating.nodes),
        concurrency: (threads > 0).then(|| threads.min(default_concurrency(1))),
        ..Settings::default()
    };
    let net = player(config, checkpoint)?;
    let opponent = rating.opponent.parse()?;
    let result = play_match(&net, &opponent, Length::Games(rating.games.into()), &settings, monitor)?;
    let opponent = &result.players[1];
    monitor.note(&format!("step {step}: {} against {}", result.estimate, opponent.name));
    record(folder, step, &opponent.name, &opponent.setup, &result.tally, IN_TRAINING, settings.limit)
}

/// Keeps the games of the checkpoint of `step`, in place of any earlier ones of this `event` against `opponent`.
pub(crate) fn record(
    folder: &RunFolder,
    step: u64,
    opponent: &str,
    opponent_setup: &PlayerSetup,
    tally: &Tally,
    event: &str,
    limit: Limit,
) -> Result<()> {
    let &Tally { wins, draws, losses, .. } = tally;
    let Estimate { elo, elo_error, .. } = tally.estimate();
    let rating = Rating {
        step,
        opponent: opponent.to_owned(),
        wins,
        draws,
        losses,
        elo,
        elo_error,
        event: Some(event.to_owned()),
        limit: Some(limit.to_string()),
        opponent_setup: Some(opponent_setup.clone()),
    };
    let mut ratings = folder.read_ratings()?;
    ratings.retain(|old| {
        (old.step, &old.opponent) != (step, &rating.opponent)
            || old.event.is_some() && old.event != rating.event
    });
    ratings.push(rating.clone());
    // Ratings are few, and rewriting them leaves no half line after a crash.
    jsonl::rewrite(&folder.ratings(), ratings)?;
    tensorboard::add_rating(folder, &rating)
}
