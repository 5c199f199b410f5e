//! The kinds of table, each cut into the same rows: columns, EPD, Stockfish's `.plain` and Lichess's JSON.

use std::fmt;

use anyhow::{Result, ensure};
use serde::Deserialize;

use super::cells::{ResultCell, ScoreCell};
use super::columns::Columns;
use super::plain;
use super::row::{Convention, Row, Rows, bad_position, misfit, position};
use crate::chess::text::excerpt;
use crate::chess::{EpdRecord, parse_epd_line};
use crate::data::labelled::{Block, Fault};
use crate::data::positions;
use crate::data::scores::Perspective;
use crate::data::summary::Reason;

pub(super) enum Syntax {
    Columns(Columns),
    Epd,
    Plain,
    Lichess,
}

impl Syntax {
    /// `columns` is what the user has said of them, if anything.
    pub(super) fn detect(sample: &Block, columns: &str) -> Result<Self> {
        if plain::starts(&sample.bytes) {
            ensure!(columns.is_empty(), "it is Stockfish's plain format, which has no --columns");
            return Ok(Self::Plain);
        }
        let first = || positions::lines(&sample.bytes).take(100).map(|(_, line)| line);
        let is_epd = |line: &str| {
            parse_epd_line(line, 0).is_ok_and(|record| {
                let has = |code: &&str| !record.operands(code).is_empty();
                ["ce", "c9", "bm", "pv"].iter().any(has) || epd_result(&record).is_some()
            })
        };
        let is_lichess = |line: &str| line.starts_with('{') && line.contains("\"evals\"");
        Ok(if columns.is_empty() && first().next().is_some_and(|line| is_lichess(&line)) {
            Self::Lichess
        } else if columns.is_empty() && first().any(|line| is_epd(&line)) {
            Self::Epd
        } else {
            Self::Columns(Columns::settle(sample, columns)?)
        })
    }

    pub(super) fn convention(&self) -> Convention {
        match self {
            Self::Columns(columns) => columns.convention(),
            Self::Epd => Convention { score_view: Some(Perspective::Mover), ..Convention::FOR_WHITE },
            Self::Plain => plain::CONVENTION,
            Self::Lichess => Convention { coding: None, result_view: None, ..Convention::FOR_WHITE },
        }
    }

    pub(super) fn rows(&self, block: &Block) -> Rows {
        let by_line = |read: fn(&str) -> Result<Row, Fault>| {
            positions::lines(&block.bytes)
                .map(|(before, line)| (block.first + before as u64, read(&line)))
                .collect()
        };
        match self {
            Self::Columns(columns) => columns.rows(block),
            Self::Epd => by_line(epd_row),
            Self::Plain => plain::rows(block),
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

/// `c0` to `c9` are comments. Tuning sets keep a result of any form in `c9`, and pgn-extract has PGN's in `c1`.
fn epd_result(record: &EpdRecord) -> Option<String> {
    let is_result = |code: &str, text: &str| match code.as_bytes() {
        b"c9" => ResultCell::parse(text).is_some(),
        [b'c', b'0'..=b'8'] => matches!(text, "1-0" | "0-1" | "1/2-1/2"),
        _ => false,
    };
    let mut comments = record.operations.iter().rev().map(|(code, operands)| (code, operands.concat()));
    comments.find(|(code, text)| is_result(code, text)).map(|(_, text)| text)
}

fn epd_row(line: &str) -> Result<Row, Fault> {
    let record = parse_epd_line(line, 0).map_err(bad_position)?;
    if record.operations.first().is_some_and(|(code, _)| !code.starts_with(char::is_alphabetic)) {
        return Err(misfit("the line is not EPD"));
    }
    let result = epd_result(&record).unwrap_or_default();
    let line = record.operands("bm").first().cloned().unwrap_or_else(|| record.operands("pv").join(" "));
    // A comma parts operands, but in a score it was a decimal comma.
    Row::new(record.position.clone(), &record.operands("ce").join(","), &result, &line)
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
