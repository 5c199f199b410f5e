//! A row of any table, and what its format says of the numbers in it.

use shakmaty::{Chess, Move};

use super::cells::{ResultCell, ResultCoding, ScoreCell, ScoreUnit, bare};
use crate::chess::text::excerpt;
use crate::chess::{parse_fen, read_move};
use crate::data::labelled::Fault;
use crate::data::positions::has_board;
use crate::data::scores::Perspective;
use crate::data::summary::Reason;

/// A position with its labels as they are written.
pub(super) struct Row {
    pub(super) position: Chess,
    pub(super) score: Option<ScoreCell>,
    pub(super) result: Option<ResultCell>,
    pub(super) best: Option<Move>,
}

/// Rows or their faults, each with the number of its line.
pub(super) type Rows = Vec<(u64, Result<Row, Fault>)>;

/// What a format or a header defines. The rest must come from the user, or be put beyond doubt.
#[derive(Clone, Copy, Default)]
pub(super) struct Convention {
    pub(super) unit: Option<ScoreUnit>,
    pub(super) coding: Option<ResultCoding>,
    pub(super) score_view: Option<Perspective>,
    pub(super) result_view: Option<Perspective>,
    /// Whether a score near 32,000 counts the plies to mate, and not the moves.
    pub(super) counts_plies: bool,
}

impl Convention {
    /// Centipawns and points, both White's, as bullet and Tercet write them.
    pub(super) const FOR_WHITE: Self = Self {
        unit: Some(ScoreUnit::Centipawns),
        coding: Some(ResultCoding::Points),
        score_view: Some(Perspective::White),
        result_view: Some(Perspective::White),
        counts_plies: false,
    };
}

pub(super) fn misfit(detail: impl Into<String>) -> Fault {
    (Reason::BadLabel, detail.into())
}

pub(super) fn bad_position(error: anyhow::Error) -> Fault {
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
