//! Writes a store as text for other programs: PGN, or a line for each scored position.

use std::fmt;
use std::io::{BufWriter, Write};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use rayon::prelude::*;
use serde::Serialize;
use shakmaty::{Chess, Color};

use super::input;
use super::pgn::{self, BOT_TAG, EXPORT_EVENT, GIVEN_MOVE, LONE_POSITION_TAG};
use super::store::{Store, StoredGame, is_store, score};
use crate::chess::{Game, fen, is_chess960, write_pgn_with_commands};
use crate::support::files;
use crate::support::humanize::{counted, grouped};
use crate::support::progress::{Interrupted, Monitor};

/// How many games are turned into text at a time, on all cores.
const BATCH: usize = 1024;

/// What was written.
#[derive(Debug, Clone, Copy, Default, Serialize)]
pub(crate) struct Exported {
    /// Games and lone positions.
    games: u64,
    /// In PGN the positions with a score, and otherwise the lines.
    positions: u64,
    /// Lines with `*` for a result or a score that is not known.
    incomplete: u64,
    /// Games that `prepare` takes back only with `--chess960`.
    chess960: u64,
}

impl fmt::Display for Exported {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}, {}", counted(self.games, "game"), counted(self.positions, "labelled position"))?;
        if self.incomplete > 0 {
            write!(f, "\n  {} with * for a result or a score that is not known", grouped(self.incomplete))?;
        }
        if self.chess960 > 0 {
            write!(
                f,
                "\n  {} of Chess960, which prepare reads with --chess960",
                counted(self.chess960, "game")
            )?;
        }
        Ok(())
    }
}

/// Writes PGN if `output` ends in `.pgn`, and otherwise `FEN | score | result` lines.
pub(crate) fn export(store: &Path, output: &Path, monitor: &Monitor) -> Result<Exported> {
    let name = store.display();
    ensure!(is_store(store)?, "{name} is not a game store: `tercet prepare` makes one");
    ensure_overwritable(output)?;
    let as_pgn = output.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("pgn"));
    let store = Store::open(store)?;
    let partial = files::partial_beside(output)?;
    let unwritable = || format!("cannot write {}", output.display());
    let (mut out, mut total) = (BufWriter::new(partial.as_file()), Exported::default());
    let progress = monitor.begin("exporting", 0, Some(store.len() as u64));
    for first in (0..store.len()).step_by(BATCH) {
        ensure!(!monitor.is_stopped(), Interrupted("nothing was written".to_owned()));
        let batch = first..store.len().min(first + BATCH);
        progress.advance(batch.len() as u64);
        let write =
            |index| store.game(index).and_then(|game| if as_pgn { to_pgn(&game) } else { to_lines(&game) });
        for (text, part) in batch.into_par_iter().map(write).collect::<Result<Vec<_>>>()? {
            out.write_all(text.as_bytes()).with_context(unwritable)?;
            total.games += part.games;
            total.positions += part.positions;
            total.incomplete += part.incomplete;
            total.chess960 += part.chess960;
        }
    }
    ensure!(as_pgn || total.positions > 0, "{name} holds no scores: to export its games, end -o in .pgn");
    out.flush().with_context(unwritable)?;
    drop(out);
    files::commit(partial, output)?;
    Ok(total)
}

/// A store holds no names or comments, so it could not give back the PGN that it was made from.
fn ensure_overwritable(output: &Path) -> Result<()> {
    let name = output.display();
    files::ensure_file_name(output)?;
    ensure!(
        !input::has_packed_name(&name.to_string()),
        "{name} would not be packed: write plain text, then pack it"
    );
    if output.exists() {
        let head = if output.is_file() { files::read_head(output, 512)? } else { Vec::new() };
        ensure!(
            output.is_file() && !is_store(output)? && !head.contains(&0),
            "{name} is not a text file, so it will not be overwritten"
        );
        let is_games =
            output.extension().is_some_and(|end| end.eq_ignore_ascii_case("pgn")) || pgn::has_tags(&head);
        let is_ours = head.is_empty() || head.starts_with(format!("[Event \"{EXPORT_EVENT}\"]").as_bytes());
        ensure!(
            is_ours || !is_games,
            "{name} holds games that were not exported, so it will not be overwritten"
        );
    }
    Ok(())
}

fn to_pgn(stored: &StoredGame) -> Result<(String, Exported)> {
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
    let written = Exported { games: 1, positions, incomplete: 0, chess960: is_chess960(&game.start).into() };
    Ok((write_pgn_with_commands(&tags, &game, &commands), written))
}

fn eval_command(score: i16) -> String {
    match score::moves_to_mate(score.into()) {
        Some(moves) => format!("[%eval #{}]", i64::from(moves) * i64::from(score.signum())),
        None => format!("[%eval {:.2}]", f64::from(score) / 100.0),
    }
}

fn to_lines(stored: &StoredGame) -> Result<(String, Exported)> {
    let (mut text, mut written) = (String::new(), Exported::default());
    if !stored.has_scores() && stored.plies() > 0 {
        return Ok((text, written));
    }
    let result = stored.outcome().map(|outcome| match outcome.winner() {
        Some(Color::White) => "1.0",
        Some(Color::Black) => "0.0",
        None => "0.5",
    });
    let mut number = 0;
    let mut write = |position: &Chess| {
        let score = stored.score(number).map(|score| score.to_string());
        if score.is_some() || stored.plies() == 0 {
            text += &format!(
                "{} | {} | {}\n",
                fen(position),
                score.as_deref().unwrap_or("*"),
                result.unwrap_or("*")
            );
            written.positions += 1;
            written.incomplete += u64::from(score.is_none() || result.is_none());
        }
        number += 1;
    };
    let last = stored.replay_to_end(|before, _| write(before))?;
    write(&last);
    Ok((text, Exported { games: 1, chess960: is_chess960(&last).into(), ..written }))
}
