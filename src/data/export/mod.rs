//! Writes a store for other programs: as PGN, as a line for each scored position, or in a binary format.

mod binary;
mod counts;
pub(super) mod shuffle;

use std::io::{BufWriter, Write};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use rayon::prelude::*;
use shakmaty::{Chess, Color, KnownOutcome, Position};

use self::binary::{to_bullet, to_viri};
use self::counts::Exported;
use self::shuffle::Shuffler;
use super::binary::BinaryFormat;
use super::pgn::{BOT_TAG, EXPORT_EVENT, GIVEN_MOVE, LONE_POSITION_TAG};
use super::store::{Store, StoredGame, is_store, score};
use super::table::EPD_MATE;
use crate::chess::{Game, fen, is_chess960, write_pgn_with_commands};
use crate::support::destination::Destination;
use crate::support::progress::{Interrupted, Monitor};

/// How many games are converted at a time, on all cores.
const BATCH: usize = 1024;
const SHUFFLE_MEMORY: u64 = 256 << 20;

/// From a game to its bytes, and their count.
type Conversion = fn(&StoredGame) -> Result<(Vec<u8>, Exported)>;

/// Writes PGN, EPD, bulletformat or viriformat if `output` is named so, and otherwise
/// `FEN | score | result` lines. A pipe with no extension to go by gets PGN if there are no scores.
pub(crate) fn export(store: &Path, output: &Destination, monitor: &Monitor) -> Result<Exported> {
    let name = store.display();
    ensure!(is_store(store)?, "{name} is not a game store: `tercet prepare` makes one");
    let store = Store::open(store)?;
    let extension = output.extension();
    let as_pgn = extension == "pgn" || output.file().is_none() && extension.is_empty() && !store.has_scores();
    let binary =
        BinaryFormat::EXTENSIONS.into_iter().find(|(name, _)| *name == extension).map(|(_, format)| format);
    let convert: Conversion = match binary {
        Some(BinaryFormat::Bullet) => to_bullet,
        Some(BinaryFormat::Viri) => to_viri,
        Some(BinaryFormat::Binpack) => {
            bail!("{output} would not be a .{extension} file: binpack is only read")
        }
        None if as_pgn => to_pgn,
        None if extension == "epd" => |game| to_lines(game, epd_line),
        None => |game| to_lines(game, column_line),
    };
    let pending = output.create()?;
    let unwritable = || output.cannot_write();
    // bullet trains in the order of its file, so that goes by way of a temporary one.
    let is_shuffled = binary == Some(BinaryFormat::Bullet);
    let unshuffled =
        is_shuffled.then(|| tempfile::tempfile_in(output.scratch())).transpose().with_context(unwritable)?;

    let mut out = BufWriter::new(unshuffled.as_ref().unwrap_or(pending.file()));
    let mut total = Exported::default();
    let progress = monitor.begin("exporting", 0, Some(store.len() as u64));
    for first in (0..store.len()).step_by(BATCH) {
        ensure!(!monitor.is_stopped(), Interrupted("nothing was written".to_owned()));
        let batch = first..store.len().min(first + BATCH);
        progress.advance(batch.len() as u64);
        let write = |index| convert(&store.game(index)?);
        for (bytes, part) in batch.into_par_iter().map(write).collect::<Result<Vec<_>>>()? {
            out.write_all(&bytes).with_context(unwritable)?;
            total.add(part);
        }
    }
    ensure!(
        total.positions > 0 || total.left_out == 0,
        "{name} has nothing that .{extension} takes: {total}"
    );
    ensure!(as_pgn || total.positions > 0, "{name} holds no scores: to export its games, end -o in .pgn");
    out.flush().with_context(unwritable)?;
    drop(out);

    if let Some(file) = unshuffled {
        let mut shuffler = Shuffler::new(SHUFFLE_MEMORY, output.scratch(), monitor);
        shuffler.shuffle(file, &mut pending.file()).with_context(unwritable)?;
    }
    pending.finish()?;
    Ok(total)
}

fn to_pgn(stored: &StoredGame) -> Result<(Vec<u8>, Exported)> {
    let mut game = Game { start: stored.start(), moves: Vec::new() };
    stored.replay(|_, played| game.moves.push(played))?;
    let metadata = stored.metadata();
    let unknown = [
        ("Event", EXPORT_EVENT),
        ("Site", "?"),
        ("Date", "????.??.??"),
        ("Round", "?"),
        ("White", "?"),
        ("Black", "?"),
    ];
    let mut tags = unknown.map(|(name, value)| (name, value.to_owned())).to_vec();
    tags.push(("Result", metadata.outcome.map_or("*".to_owned(), |outcome| outcome.to_string())));
    let numbers = [
        ("WhiteElo", metadata.ratings.white.map(u32::from)),
        ("BlackElo", metadata.ratings.black.map(u32::from)),
        ("TimeControl", metadata.base_seconds),
        (BOT_TAG, metadata.has_bot.then_some(1)),
        (LONE_POSITION_TAG, game.moves.is_empty().then_some(1)),
    ];
    tags.extend(numbers.into_iter().filter_map(|(name, value)| Some((name, value?.to_string()))));

    let commands = |position: usize| {
        let is_given = position > 0 && !stored.is_choice(position - 1);
        let commands = stored.score(position).map(eval_command).into_iter();
        commands.chain(is_given.then(|| GIVEN_MOVE.to_owned())).collect::<Vec<_>>().join(" ")
    };
    let commands: Vec<String> = (0..=stored.plies()).map(commands).collect();
    let positions = (0..=stored.plies()).filter_map(|position| stored.score(position)).count() as u64;
    let written =
        Exported { games: 1, positions, chess960: is_chess960(&game.start).into(), ..Exported::default() };
    Ok((write_pgn_with_commands(&tags, &game, &commands).into(), written))
}

fn eval_command(score: i16) -> String {
    match score::moves_to_mate(score.into()) {
        Some(moves) => format!("[%eval #{}]", i64::from(moves) * i64::from(score.signum())),
        None => format!("[%eval {:.2}]", f64::from(score) / 100.0),
    }
}

/// Writes a position with its score for White and its game's result.
type Line = fn(&Chess, Option<i16>, Option<KnownOutcome>) -> String;

fn column_line(position: &Chess, score: Option<i16>, outcome: Option<KnownOutcome>) -> String {
    let result = outcome.map_or("*", |outcome| match outcome.winner() {
        Some(Color::White) => "1.0",
        Some(Color::Black) => "0.0",
        None => "0.5",
    });
    format!("{} | {} | {result}\n", fen(position), score.map_or("*".into(), |score| score.to_string()))
}

fn epd_line(position: &Chess, score: Option<i16>, outcome: Option<KnownOutcome>) -> String {
    let board = fen(position).split(' ').take(4).collect::<Vec<_>>().join(" ");
    let mut line = format!("{board} hmvc {}; fmvn {};", position.halfmoves(), position.fullmoves());
    line.extend(score.map(|score| {
        let own = i32::from(score) * position.turn().fold_wb(1, -1);
        let plies = score::moves_to_mate(own).map(|moves| (2 * moves).saturating_sub((own > 0).into()));
        format!(" ce {};", plies.map_or(own, |plies| (EPD_MATE - plies) as i32 * own.signum()))
    }));
    line.extend(outcome.map(|outcome| format!(" c9 \"{outcome}\";")));
    line + "\n"
}

fn to_lines(stored: &StoredGame, line: Line) -> Result<(Vec<u8>, Exported)> {
    let mut text = String::new();
    let mut written = Exported::default();
    // A table's row with a move is a game of one ply.
    let is_row =
        stored.plies() == 0 || stored.plies() == 1 && !stored.has_scores() && stored.outcome().is_some();
    if !stored.has_scores() && !is_row {
        return Ok((Vec::new(), written));
    }
    let result = stored.outcome();
    let mut number = 0;
    let mut write = |position: &Chess| {
        let score = stored.score(number);
        if score.is_some() || is_row && number == 0 {
            text += &line(position, score, result);
            written.positions += 1;
            written.incomplete += u64::from(score.is_none() || result.is_none());
        }
        number += 1;
    };
    let last = stored.replay_to_end(|before, _| write(before))?;
    write(&last);
    Ok((text.into(), Exported { games: 1, chess960: is_chess960(&last).into(), ..written }))
}
