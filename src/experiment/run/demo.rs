//! The main job at its smallest: bundled games, a quick net, and a match against material.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde::Serialize;

use super::lock::Existing;
use super::train::{Outcome, train};
use super::{progress, rating};
use crate::engine::eval::AnyEvaluator;
use crate::experiment::report;
use crate::lab::arena::Settings;
use crate::lab::measure::{Length, MatchResult, play_match};
use crate::lab::player::{Limit, Spec};
use crate::net::run_folder::RunFolder;
use crate::net::{Head, Network};
use crate::support::progress::Monitor;
use crate::train::config::{Assignment, Document, Loaded, Overlay};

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
    mut overrides: Overlay,
    games: u64,
    monitor: &Monitor,
) -> Result<Demo> {
    if cfg!(feature = "libtorch") {
        overrides.assignments.insert(0, Assignment::new("train.backend", "libtorch", "the demo"));
    }
    let quick = Document::shipped("quick").context("quick.toml is not built in")??;
    let loaded = Loaded::new(&[quick.into(), overrides])?;
    let is_value_net = loaded.config.model.head == Head::Value;
    ensure!(is_value_net, "the demo trains a value net; for a policy, run `tercet train policy`");
    let run = train(&loaded, None, out, existing, monitor)?;

    monitor.note(&format!("Playing {games} games against material at {NODES} nodes a move."));
    let (folder, checkpoint) = (RunFolder::new(out), &run.trained.checkpoint);
    let settings = Settings { limit: Limit::nodes(NODES), ..Settings::default() };
    let (net, material) = (Spec::checkpoint(checkpoint), "material".parse()?);
    let result = play_match(&net, &material, Length::Games(games), &settings, monitor)?;
    rating::record(
        &folder,
        run.trained.steps,
        &result.players[1].name,
        &result.tally,
        "demo",
        settings.limit,
    )?;
    progress::report(&folder, monitor);

    let mut evaluator = AnyEvaluator::learned(Network::load(checkpoint)?);
    let [pawn, knight, bishop, rook, queen] = report::piece_values(&mut evaluator)?;
    Ok(Demo { run, piece_values: PieceValues { pawn, knight, bishop, rook, queen }, result })
}
