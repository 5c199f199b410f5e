//! `tercet eval`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::Serialize;
use shakmaty::Position;

use super::flags::PositionFlags;
use super::{Output, progress};
use crate::api::{self, AccuracyOptions, CountedGames};
use crate::chess::parse_fen;
use crate::lab::measure::{self, SuiteResult};
use crate::lab::player::{PLAYER_HELP, Player, parse_count};
use crate::support::progress::Monitor;

const SEARCH_FLAGS: [&str; 7] = ["nodes", "depth", "movetime", "tc", "seed", "concurrency", "timeout"];

#[derive(clap::Args)]
#[command(after_help = PLAYER_HELP)]
#[command(override_usage = "tercet eval <PLAYER> <--fen|--fens|--games|--epd> <INPUT> [OPTIONS]")]
#[command(group = clap::ArgGroup::new("task").required(true).args(["fen", "fens", "games", "epd"]))]
pub(super) struct Args {
    /// Who judges
    player: String,
    /// Print this position's static value, in centipawns for White
    #[arg(long, conflicts_with_all = SEARCH_FLAGS)]
    fen: Option<String>,
    /// Likewise for each line of this file, or of - for standard input; a bad line gives nan
    #[arg(long, value_name = "FILE", conflicts_with_all = SEARCH_FLAGS)]
    fens: Option<PathBuf>,
    /// Measure agreement with the moves of these games: PGN files or stores, one or more
    #[arg(long, value_name = "PATH")]
    games: Vec<PathBuf>,
    // Were --games to take them all, it would take a PLAYER that comes after it.
    #[arg(hide = true, value_name = "PATH", conflicts_with_all = ["fen", "fens", "epd"])]
    more_games: Vec<PathBuf>,
    /// Run a test suite with bm, am, dm or the Strategic Test Suite's points
    #[arg(long, value_name = "FILE")]
    epd: Option<PathBuf>,
    /// With --games: how many positions to draw from all the games
    #[arg(long, value_name = "N", default_value_t = 20_000, value_parser = parse_count)]
    #[arg(conflicts_with_all = ["fen", "fens", "epd"])]
    positions: u64,
    /// With --games: keep only the games that a run with this validation fraction holds out
    /// [default: the net's own]
    #[arg(long, value_name = "FRACTION", require_equals = true, value_parser = parse_fraction)]
    #[arg(conflicts_with_all = ["fen", "fens", "epd"])]
    held_out: Option<Option<f64>>,
    /// With --games: keep the games that the net trained on too
    #[arg(long, conflicts_with_all = ["fen", "fens", "epd", "held_out"])]
    all_games: bool,
    /// Decides the positions drawn and every random choice
    #[arg(long, value_name = "N", default_value_t)]
    seed: u64,
    #[command(flatten)]
    flags: PositionFlags,
}

fn parse_fraction(text: &str) -> Result<f64> {
    text.parse().ok().filter(|&share| share > 0.0 && share < 1.0).context("expected a number between 0 and 1")
}

pub(super) fn run(args: Args, output: Output) -> Result<()> {
    let monitor = progress::monitor();
    let load = || args.flags.load(std::slice::from_ref(&args.player), &monitor).map(|mut all| all.remove(0));
    match (&args.fen, &args.fens, &args.epd) {
        (Some(fen), ..) => position(&load()?, fen, output),
        (_, Some(path), _) => positions(&load()?, path, &monitor, output),
        (.., Some(path)) => suite(load()?, path, &args, &monitor, output),
        _ => accuracy(&args, &monitor, output),
    }
}

fn position(player: &Player, fen: &str, output: Output) -> Result<()> {
    #[derive(Serialize)]
    struct Value {
        score: i32,
    }
    let mut evaluator = measure::static_evaluator(player)?;
    let position = parse_fen(fen)?;
    let score = measure::static_value(&mut evaluator, &position).0;
    let note = if position.is_checkmate() { " (checkmate)" } else { "" };
    output.print(&Value { score }, || format!("{score} centipawns for White{note}"))
}

fn positions(player: &Player, path: &Path, monitor: &Monitor, output: Output) -> Result<()> {
    let found = measure::score_fens(player, path, monitor)?;
    let line = |score: &Option<i32>| score.map_or("nan\n".into(), |score| format!("{score}\n"));
    output.print(&found, || found.scores.iter().map(line).collect())
}

fn accuracy(args: &Args, monitor: &Monitor, output: Output) -> Result<()> {
    let counted = match args.held_out {
        Some(fraction) => CountedGames::HeldOut(fraction),
        None if args.all_games => CountedGames::All,
        None => CountedGames::Unseen,
    };
    let options =
        AccuracyOptions { positions: Some(args.positions), counted, asking: args.flags.options(args.seed) };
    let games = args.games.iter().chain(&args.more_games);
    let accuracy = api::accuracy(&args.player.parse()?, games, &options, monitor)?;
    output.print(&accuracy, || accuracy.to_string())
}

fn suite(player: Player, path: &Path, args: &Args, monitor: &Monitor, output: Output) -> Result<()> {
    let result = measure::run_suite(player, path, args.seed, args.flags.concurrency, monitor)?;
    let SuiteResult { player, limit, positions, solved, .. } = &result;
    output.print(&result, || {
        let percent = |part: u64, whole: u64| {
            format!("{part} of {whole} ({:.1}%)", 100.0 * part as f64 / whole.max(1) as f64)
        };
        let mut text = format!("{player} ({limit})\nSolved  {}", percent(*solved, *positions));
        if let Some((points, most)) = result.points.zip(result.max_points) {
            text += &format!("\nPoints  {}", percent(points, most));
        }
        text
    })
}
