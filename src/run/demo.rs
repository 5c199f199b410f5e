//! The main job at its smallest: bundled games, a quick net, and a match against material.

use std::path::Path;

use anyhow::{Context, Result};
use serde::Serialize;

use super::{Existing, Outcome, rate, train};
use crate::arena::Settings;
use crate::config::Config;
use crate::eval::AnyEvaluator;
use crate::folder::RunFolder;
use crate::measure::{Length, MatchResult};
use crate::net::Network;
use crate::player::{Limit, Spec};
use crate::report;

const NODES: u64 = 5000;

/// Centipawns.
#[derive(Debug, Serialize)]
pub(crate) struct PieceValues {
    pub(crate) pawn: i32,
    pub(crate) knight: i32,
    pub(crate) bishop: i32,
    pub(crate) rook: i32,
    pub(crate) queen: i32,
}

#[derive(Debug, Serialize)]
pub(crate) struct Demo {
    #[serde(flatten)]
    pub(crate) run: Outcome,
    pub(crate) piece_values: PieceValues,
    #[serde(rename = "match")]
    pub(crate) result: MatchResult,
}

/// Trains `quick.toml` with `overrides` in `out`, then plays `games` games.
pub(crate) fn demo(
    out: &Path,
    existing: Existing,
    overrides: &[String],
    games: u64,
    notify: &(dyn Fn(&str) + Sync),
) -> Result<Demo> {
    let backend = (!cfg!(feature = "libtorch")).then(|| "train.backend=fused".to_owned());
    let overrides: Vec<String> = backend.into_iter().chain(overrides.iter().cloned()).collect();
    let config = Config::shipped("quick", &overrides).context("quick.toml is not built in")??;
    let run = train(&config, out, existing, notify)?;

    notify(&format!("Playing {games} games against material at {NODES} nodes a move."));
    let settings = Settings { limit: Limit::nodes(NODES), ..Settings::default() };
    let result = crate::measure::play_match(
        &Spec::checkpoint(&run.checkpoint),
        &"material".parse()?,
        Length::Games(games),
        &settings,
        &crate::monitor::Monitor::default(),
    )?;
    let folder = RunFolder::new(out);
    rate::record(&folder, run.steps, &result)?;
    report::write(std::slice::from_ref(&folder), &run.report)?;

    let mut evaluator = AnyEvaluator::learned(Network::load(&run.checkpoint)?);
    let [pawn, knight, bishop, rook, queen] = report::piece_values(&mut evaluator)?;
    Ok(Demo { run, piece_values: PieceValues { pawn, knight, bishop, rook, queen }, result })
}
