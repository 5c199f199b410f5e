//! `tercet prepare`.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::builder::{NonEmptyStringValueParser, PossibleValuesParser, TypedValueParser};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Output, progress};
use crate::data::{self, BinaryFormat, Filters, Perspective, ResultCoding, ScoreUnit, Summary};
use crate::support::destination::Format;

const STORE: Format = Format { extensions: &["store", "bin", "db"], is_resumable: false };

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
    /// For whom a positive score in text is good, if not as its format has it
    #[arg(long, value_name = "SIDE", value_parser = one_of::<Perspective>(&Perspective::NAMES))]
    score_view: Option<Perspective>,
    /// The unit of the scores in a table or a binary file; stockfish is 208 to the pawn
    #[arg(long, value_name = "UNIT", value_parser = one_of::<ScoreUnit>(&ScoreUnit::NAMES))]
    score_unit: Option<ScoreUnit>,
    /// Whose results a table holds, if not as its format has it
    #[arg(long, value_name = "SIDE", value_parser = one_of::<Perspective>(&Perspective::NAMES))]
    result_view: Option<Perspective>,
    /// A table's numbers for a win, a draw and a loss
    #[arg(long, value_name = "CODES", value_parser = one_of::<ResultCoding>(&ResultCoding::NAMES))]
    result_coding: Option<ResultCoding>,
    /// A table's columns in order, of fen, score, mate, result, move, and - for any other: -,fen,score
    #[arg(long, value_name = "NAMES", allow_hyphen_values = true)]
    columns: Option<String>,
    /// The format of binary files whose name and first bytes do not tell
    #[arg(long, value_parser = one_of::<BinaryFormat>(&BinaryFormat::NAMES))]
    format: Option<BinaryFormat>,
}

/// A value by the name that it has in a config.
fn one_of<T: DeserializeOwned + Clone + Send + Sync + 'static>(
    names: &'static [&'static str],
) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(names).try_map(|name| serde_json::from_value(name.into()))
}

#[derive(Serialize)]
struct Prepared {
    store: String,
    #[serde(flatten)]
    summary: Summary,
}

pub(super) fn run(args: Args, mut output: Output) -> Result<()> {
    let out = output.destination(&args.out, STORE, args.overwrite, &data::files_in(&args.inputs)?)?;
    ensure!(!out.is_standard_output(), "a store is read from a file, so give -o a file's name");
    let filters = Filters {
        min_rating: args.min_rating.unwrap_or(0),
        min_plies: args.min_plies.unwrap_or(0),
        min_base_seconds: args.min_base_seconds.unwrap_or(0),
        skip_bots: args.skip_bots,
        keep_duplicates: args.keep_duplicates,
        player: args.player.unwrap_or_default(),
        chess960: args.chess960,
        score_view: args.score_view,
        score_unit: args.score_unit,
        result_view: args.result_view,
        result_coding: args.result_coding,
        columns: args.columns.unwrap_or_default(),
        format: args.format,
    };
    let summary = data::prepare(&args.inputs, &filters, &out, &progress::stoppable_monitor())?;
    let prepared = Prepared { store: args.out.display().to_string(), summary };
    output.print(&prepared, || format!("Wrote {}: {}", prepared.store, prepared.summary))
}
