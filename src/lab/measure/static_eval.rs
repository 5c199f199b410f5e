//! Static values of positions, one at a time or a file of them.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use serde::Serialize;
use shakmaty::{Chess, Position};

use crate::chess::{parse_epd_line, parse_fen};
use crate::data;
use crate::engine::eval::{AnyEvaluator, Evaluator, Score};
use crate::lab::player::Player;
use crate::support::progress::Monitor;

/// The JSON names every bad line, and standard error this many.
const BAD_LINES_SHOWN: usize = 20;

/// The values of a file's positions.
#[derive(Debug, Default, Serialize)]
pub(crate) struct FenScores {
    /// Centipawns for White, in the file's order; `None` for a bad line.
    pub(crate) scores: Vec<Option<i32>>,
    bad_lines: Vec<BadLine>,
}

#[derive(Debug, Serialize)]
struct BadLine {
    line: u64,
    error: String,
}

/// The evaluator of a player that is nothing more.
pub(crate) fn static_evaluator(player: &Player) -> Result<AnyEvaluator> {
    let evaluator =
        player.evaluator().with_context(|| format!("{} has no static evaluation", player.name()))?;
    ensure!(
        player.is_bare_evaluator(),
        "this gives the static value, so the player takes no search, limit or option"
    );
    Ok(evaluator)
}

/// For White.
pub(crate) fn static_value(evaluator: &mut AnyEvaluator, position: &Chess) -> Score {
    evaluator.static_value(position).for_white(position.turn())
}

/// Values each line of a file or of `-`. Blank lines and comments are passed over.
pub(crate) fn score_fens(player: &Player, path: &Path, monitor: &Monitor) -> Result<FenScores> {
    let mut evaluator = static_evaluator(player)?;
    let mut found = FenScores::default();
    data::read_lines(path, |name, line, text| {
        if text.is_empty() || ["#", ";", "%", "//"].iter().any(|start| text.starts_with(start)) {
            return Ok(());
        }
        let position = position_of(text).map_err(|error| {
            let error = format!("{error:#}");
            if found.bad_lines.len() < BAD_LINES_SHOWN {
                monitor.note(&format!("warning: {name}, line {line}: {error}"));
            }
            found.bad_lines.push(BadLine { line, error });
        });
        found.scores.push(position.ok().map(|position| static_value(&mut evaluator, &position).0));
        Ok(())
    })?;
    if found.bad_lines.len() > BAD_LINES_SHOWN {
        monitor.note(&format!("warning: {} lines are bad in all; --json lists them", found.bad_lines.len()));
    }
    if found.scores.len() == found.bad_lines.len() {
        bail!(
            "{} holds no positions",
            if path == "-" { Path::new("standard input") } else { path }.display()
        );
    }
    Ok(found)
}

/// A FEN, with any EPD operations or further columns after it. Moves after it would change the position.
fn position_of(line: &str) -> Result<Chess> {
    let first = line.split('|').next().unwrap_or(line);
    // A spreadsheet may quote the first column alone.
    let first =
        first.strip_prefix('"').and_then(|rest| rest.split_once('"')).map_or(first, |(quoted, _)| quoted);
    match parse_epd_line(first, 0) {
        Ok(record) if record.operands("moves").is_empty() => Ok(record.position),
        _ => parse_fen(first),
    }
}
