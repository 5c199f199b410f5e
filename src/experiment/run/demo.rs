//! The main job at its smallest: bundled games, a quick net, and a match against material.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde::Serialize;

use super::lock::Existing;
use super::train::{Outcome, train};
use super::{progress, rating};
use crate::engine::eval::AnyEvaluator;
use crate::experiment::report::piece_values::{PieceValues, Worths};
use crate::lab::arena::Settings;
use crate::lab::measure::{Length, MatchResult, play_match};
use crate::lab::player::{Limit, Spec};
use crate::net::{Head, Network};
use crate::support::progress::Monitor;
use crate::train::config::{Assignment, Document, Loaded, Overlay};
use crate::train::run_folder::RunFolder;

const NODES: u64 = 5000;

/// Hundredths of a pawn.
#[derive(Debug, Serialize)]
struct ByPiece {
    pawn: i32,
    knight: i32,
    bishop: i32,
    rook: i32,
    queen: i32,
}

impl ByPiece {
    fn of(worths: Worths) -> Option<Self> {
        let [pawn, knight, bishop, rook, queen] = worths?.map(|worth| (100.0 * worth.pawns).round() as i32);
        Some(Self { pawn, knight, bishop, rook, queen })
    }
}

#[derive(Debug, Serialize)]
pub(crate) struct Demo {
    #[serde(flatten)]
    pub(crate) run: Outcome,
    piece_values: Option<ByPiece>,
    piece_values_by_results: Option<ByPiece>,
    /// What those two are rounded from.
    #[serde(skip)]
    pub(crate) values: PieceValues,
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
    let folder = RunFolder::new(out);
    let checkpoint = &run.trained.checkpoint;
    let settings = Settings { limit: Limit::nodes(NODES), ..Settings::default() };
    let net = Spec::checkpoint(checkpoint);
    let material = "material".parse()?;
    let result = play_match(&net, &material, Length::Games(games), &settings, monitor)?;
    rating::record(
        &folder,
        run.trained.steps,
        &result.players[1].name,
        &result.players[1].setup,
        &result.tally,
        "demo",
        settings.limit,
    )?;
    progress::report(&folder, monitor);

    let values = PieceValues::fit(&AnyEvaluator::learned(Network::load(checkpoint)?), usize::MAX)?;
    Ok(Demo {
        run,
        piece_values: ByPiece::of(values.by_net),
        piece_values_by_results: ByPiece::of(values.by_results),
        values,
        result,
    })
}
