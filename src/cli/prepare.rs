//! `tercet prepare`.

use std::path::PathBuf;

use anyhow::Result;
use clap::builder::NonEmptyStringValueParser;

use super::{Output, progress};
use crate::api::{self, PrepareOptions};
use crate::data::{BinaryFormat, Perspective, ResultCoding, ScoreUnit};

#[derive(clap::Args)]
pub(super) struct Args {
    /// PGN, tables of positions, bulletformat, viriformat or binpack, plain or packed; stores; folders of them; or - for standard input
    #[arg(required = true, value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    /// The store to write
    #[arg(short, long, value_name = "STORE")]
    out: PathBuf,
    /// Replace the file if it exists
    #[arg(long)]
    overwrite: bool,
    /// Keep games in which both players are rated at least this; unrated games go
    #[arg(long, value_name = "ELO")]
    min_rating: Option<u16>,
    /// Keep games of at least this many half-moves
    #[arg(long, value_name = "N")]
    min_plies: Option<u32>,
    /// Keep games with at least this base time (180 drops bullet); games that state none stay
    #[arg(long, value_name = "SECONDS")]
    min_base_seconds: Option<u32>,
    /// Drop games in which a player is tagged as a bot or a computer
    #[arg(long)]
    skip_bots: bool,
    /// Keep games that repeat an earlier game's start and moves
    #[arg(long)]
    keep_duplicates: bool,
    /// Keep this player's games, and learn from this player's moves alone: Tal, or "Tal, Mihail"
    #[arg(long, value_name = "NAME", value_parser = NonEmptyStringValueParser::new())]
    player: Option<String>,
    /// Keep Chess960 games and positions too
    #[arg(long)]
    chess960: bool,
    /// Keep the principal variations in engines' comments, in place of the games
    #[arg(long)]
    pv: bool,
    /// For whom a positive score in text is good, if not as its format has it
    #[arg(long, value_name = "SIDE", value_parser = Perspective::NAMES)]
    score_view: Option<String>,
    /// The unit of the scores in a table or a binary file; stockfish is 208 to the pawn
    #[arg(long, value_name = "UNIT", value_parser = ScoreUnit::NAMES)]
    score_unit: Option<String>,
    /// Whose results a table holds, if not as its format has it
    #[arg(long, value_name = "SIDE", value_parser = Perspective::NAMES)]
    result_view: Option<String>,
    /// A table's numbers for a win, a draw and a loss
    #[arg(long, value_name = "CODES", value_parser = ResultCoding::NAMES)]
    result_coding: Option<String>,
    /// A table's columns in order, of fen, score, mate, result, move, and - for any other: -,fen,score
    #[arg(long, value_name = "NAMES", allow_hyphen_values = true)]
    columns: Option<String>,
    /// The format of binary files whose name and first bytes do not tell
    #[arg(long, value_parser = BinaryFormat::NAMES)]
    format: Option<String>,
}

pub(super) fn run(args: Args, output: Output) -> Result<()> {
    let options = PrepareOptions {
        overwrite: args.overwrite,
        min_rating: args.min_rating,
        min_plies: args.min_plies,
        min_base_seconds: args.min_base_seconds,
        skip_bots: args.skip_bots,
        keep_duplicates: args.keep_duplicates,
        player: args.player,
        chess960: args.chess960,
        pv: args.pv,
        score_view: args.score_view,
        score_unit: args.score_unit,
        result_view: args.result_view,
        result_coding: args.result_coding,
        columns: args.columns,
        format: args.format,
    };
    let prepared = api::prepare(&args.inputs, &args.out, &options, &progress::stoppable_monitor())?;
    output.print(&prepared, || prepared.to_string())
}
