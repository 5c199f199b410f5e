//! The kinds of table, each cut into the same rows: columns, EPD, Stockfish's `.plain` and Lichess's JSON.

use std::fmt;

use anyhow::Result;
use serde::Deserialize;
use shakmaty::{Chess, Move};

use super::cells::{ResultCell, ResultCoding, ScoreCell, ScoreUnit, bare};
use super::columns::Columns;
use super::layout::Convention;
use crate::chess::text::excerpt;
use crate::chess::{parse_epd_line, parse_fen, read_move};
use crate::data::labelled::{Block, Fault};
use crate::data::positions::{self, has_board};
use crate::data::scores::Perspective;
use crate::data::summary::Reason;

/// A position with its labels as they are written.
pub(super) struct Row {
    pub(super) position: Chess,
    pub(super) score: Option<ScoreCell>,
    pub(super) result: Option<ResultCell>,
    pub(super) best: Option<Move>,
}

pub(super) fn misfit(detail: impl Into<String>) -> Fault {
    (Reason::BadLabel, detail.into())
}

fn bad_position(error: anyhow::Error) -> Fault {
    (Reason::BadFen, format!("{error:#}"))
}

/// A position whose side to move is stated, since every label depends on that.
pub(super) fn position(fen: &str) -> Result<Chess, Fault> {
    if !has_board(fen) || !fen.trim().contains([' ', '_']) {
        return Err(misfit(format!("\"{}\" is not a FEN with a side to move", excerpt(fen))));
    }
    parse_fen(fen).map_err(bad_position)
}

/// The move that starts a line of play, if there is one.
pub(super) fn first_move(position: &Chess, line: &str) -> Result<Option<Move>, Fault> {
    match line.split([' ', ',']).map(bare).find(|word| !word.ends_with('.')) {
        None | Some("" | "0000" | "(none)" | "a1a1") => Ok(None),
        Some(word) => read_move(position, word)
            .map(Some)
            .map_err(|cause| (cause.into(), format!("\"{}\" is not a legal move there", excerpt(word)))),
    }
}

impl Row {
    /// Any cell but the position may be empty.
    pub(super) fn new(position: Chess, score: &str, result: &str, line: &str) -> Result<Self, Fault> {
        fn cell<T>(text: &str, parse: fn(&str) -> Option<T>, what: &str) -> Result<Option<T>, Fault> {
            let read =
                |text| parse(text).ok_or_else(|| misfit(format!("\"{}\" is not {what}", excerpt(text))));
            Some(bare(text)).filter(|text| !text.is_empty()).map(read).transpose()
        }
        Ok(Self {
            score: cell(score, ScoreCell::parse, "a score")?,
            result: cell(result, ResultCell::parse, "a result")?,
            best: first_move(&position, line)?,
            position,
        })
    }
}

pub(super) enum Syntax {
    Columns(Columns),
    Epd,
    Plain,
    Lichess,
}

pub(super) fn is_plain(text: &[u8]) -> bool {
    let mut lines = positions::lines(text).map(|(_, line)| line);
    lines.next().is_some_and(|line| line.starts_with("fen ") && has_board(&line))
        && lines.next().is_some_and(|line| !has_board(&line))
}

impl Syntax {
    /// `columns` is what the user has said of them, if anything.
    pub(super) fn detect(sample: &Block, columns: &str) -> Result<Self> {
        let first = || positions::lines(&sample.bytes).take(100).map(|(_, line)| line);
        let is_epd = |line: &str| {
            parse_epd_line(line, 0).is_ok_and(|record| {
                ["ce", "c9", "bm", "pv"].iter().any(|code| !record.operands(code).is_empty())
            })
        };
        Ok(if is_plain(&sample.bytes) {
            Self::Plain
        } else if first().next().is_some_and(|line| line.starts_with('{')) {
            Self::Lichess
        } else if first().any(|line| is_epd(&line)) {
            Self::Epd
        } else {
            Self::Columns(Columns::settle(sample, columns)?)
        })
    }

    pub(super) fn convention(&self) -> Convention {
        let defined = |score_view, result_view, coding| Convention {
            unit: Some(ScoreUnit::Centipawns),
            coding,
            score_view: Some(score_view),
            result_view,
            is_named: true,
            counts_plies: matches!(self, Self::Plain),
        };
        match self {
            Self::Columns(columns) => columns.convention(),
            Self::Epd => defined(Perspective::Mover, Some(Perspective::White), Some(ResultCoding::Points)),
            Self::Plain => defined(Perspective::Mover, Some(Perspective::Mover), Some(ResultCoding::Signed)),
            Self::Lichess => defined(Perspective::White, None, None),
        }
    }

    /// Each with the number of its line.
    pub(super) fn rows(&self, block: &Block) -> Vec<(u64, Result<Row, Fault>)> {
        let by_line = |read: fn(&str) -> Result<Row, Fault>| {
            positions::lines(&block.bytes)
                .map(|(before, line)| (block.first + before as u64, read(&line)))
                .collect()
        };
        match self {
            Self::Columns(columns) => columns.rows(block),
            Self::Epd => by_line(epd_row),
            Self::Plain => plain_rows(block),
            Self::Lichess => by_line(lichess_row),
        }
    }
}

impl fmt::Display for Syntax {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Columns(columns) => columns.fmt(f),
            Self::Epd => f.write_str("EPD"),
            Self::Plain => f.write_str("Stockfish's plain format"),
            Self::Lichess => f.write_str("Lichess's evaluations"),
        }
    }
}

fn epd_row(line: &str) -> Result<Row, Fault> {
    let record = parse_epd_line(line, 0).map_err(bad_position)?;
    if record.operations.first().is_some_and(|(code, _)| !code.starts_with(char::is_alphabetic)) {
        return Err(misfit("the line is not EPD"));
    }
    // `c9` is a comment, and suites put other things in it.
    let result = Some(record.operands("c9").concat()).filter(|text| ResultCell::parse(text).is_some());
    let line = record.operands("bm").first().cloned().unwrap_or_else(|| record.operands("pv").join(" "));
    // A comma parts operands, but in a score it was a decimal comma.
    Row::new(record.position.clone(), &record.operands("ce").join(","), &result.unwrap_or_default(), &line)
}

/// An entry is lines of a key and a value, and then a line `e`.
fn plain_rows(block: &Block) -> Vec<(u64, Result<Row, Fault>)> {
    let lines: Vec<_> = positions::lines(&block.bytes).collect();
    let row = |entry: &[(usize, std::borrow::Cow<str>)]| {
        let value = |key| entry.iter().find_map(|(_, line)| line.strip_prefix(key)).unwrap_or_default();
        if entry.iter().position(|(_, line)| line == "e") != Some(entry.len() - 1) {
            return Err(misfit("the entry does not end with one line \"e\""));
        }
        Row::new(position(value("fen "))?, value("score "), value("result "), value("move ").trim())
    };
    let entries = lines.chunk_by(|_, (_, next)| !next.starts_with("fen "));
    entries.map(|entry| (block.first + entry[0].0 as u64, row(entry))).collect()
}

fn lichess_row(line: &str) -> Result<Row, Fault> {
    #[derive(Deserialize)]
    struct Entry {
        fen: String,
        evals: Vec<Evaluation>,
    }
    #[derive(Deserialize)]
    struct Evaluation {
        depth: u32,
        pvs: Vec<Variation>,
    }
    #[derive(Deserialize)]
    struct Variation {
        cp: Option<i32>,
        mate: Option<i32>,
        #[serde(default)]
        line: String,
    }
    let entry: Entry = serde_json::from_str(line).map_err(|error| misfit(excerpt(error.to_string())))?;
    let deepest = entry.evals.iter().rev().max_by_key(|evaluation| evaluation.depth);
    let best = deepest.and_then(|evaluation| evaluation.pvs.first());
    let best = best.ok_or_else(|| (Reason::NoLabel, "the position has no evaluation".to_owned()))?;
    let score = best.mate.map(ScoreCell::MateIn).or(best.cp.map(|cp| ScoreCell::Number(cp.into(), 0)));
    Ok(Row { score, ..Row::new(position(&entry.fen)?, "", "", &best.line)? })
}
