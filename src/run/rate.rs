//! Matches that a run plays with its own checkpoints.

use std::path::Path;

use anyhow::{Context, Result};

use super::journal;
use crate::arena::Settings;
use crate::config::Config;
use crate::folder::{Rating, RunFolder};
use crate::measure::{Length, MatchResult};
use crate::net::Head;
use crate::player::{Limit, Spec};

/// Fails now, rather than at the first checkpoint, if the opponent cannot play.
pub(super) fn check(config: &Config) -> Result<()> {
    if config.rating.games > 0 {
        config.rating.opponent.parse::<Spec>().and_then(|spec| spec.load()).context("`rating.opponent`")?;
    }
    Ok(())
}

/// Plays the config's match for the checkpoint of `step`, unless it has none or it has been played.
pub(super) fn at_checkpoint(
    config: &Config,
    folder: &RunFolder,
    step: u64,
    checkpoint: &Path,
) -> Result<Option<MatchResult>> {
    if config.rating.games == 0 || folder.read_ratings()?.iter().any(|rating| rating.step == step) {
        return Ok(None);
    }
    let player = match config.model.head {
        Head::Value => Spec::checkpoint(checkpoint),
        Head::Policy => format!("default,search=policy,policy={}", checkpoint.display()).parse()?,
    };
    let settings = Settings { limit: Limit::nodes(config.rating.nodes), ..Settings::default() };
    let result = crate::measure::play_match(
        &player,
        &config.rating.opponent.parse()?,
        Length::Games(config.rating.games.into()),
        &settings,
        &crate::monitor::Monitor::default(),
    )?;
    record(folder, step, &result)?;
    Ok(Some(result))
}

pub(super) fn record(folder: &RunFolder, step: u64, result: &MatchResult) -> Result<()> {
    let rating = Rating {
        step,
        opponent: result.players[1].name.clone(),
        wins: result.tally.wins,
        draws: result.tally.draws,
        losses: result.tally.losses,
        elo: result.estimate.elo,
        elo_error: result.estimate.elo_error,
    };
    let mut ratings = folder.read_ratings()?;
    ratings.retain(|old| (old.step, &old.opponent) != (step, &rating.opponent));
    ratings.push(rating);
    // Ratings are few, and rewriting them leaves no half line after a crash.
    journal::rewrite(&folder.ratings(), ratings)
}
