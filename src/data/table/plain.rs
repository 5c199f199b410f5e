//! Stockfish's `.plain`: an entry is lines of a key and a value, and then a line `e`.

use std::borrow::Cow;

use shakmaty::Position;

use super::cells::{ResultCoding, ScoreUnit};
use super::row::{Convention, Row, Rows, misfit, position};
use crate::data::labelled::Block;
use crate::data::positions::{self, has_board};
use crate::data::scores::Perspective;

pub(super) const CONVENTION: Convention = Convention {
    unit: Some(ScoreUnit::Centipawns),
    coding: Some(ResultCoding::Signed),
    score_view: Some(Perspective::Mover),
    result_view: Some(Perspective::Mover),
    counts_plies: true,
};

pub(super) fn starts(text: &[u8]) -> bool {
    let mut lines = positions::lines(text).map(|(_, line)| line);
    lines.next().is_some_and(|line| line.starts_with("fen ") && has_board(&line))
        && lines.next().is_some_and(|line| !has_board(&line))
}

pub(super) fn rows(block: &Block) -> Rows {
    let lines: Vec<_> = positions::lines(&block.bytes).collect();
    let row = |entry: &[(usize, Cow<str>)]| {
        let value = |key| entry.iter().find_map(|(_, line)| line.strip_prefix(key)).unwrap_or_default();
        if entry.iter().position(|(_, line)| line == "e") != Some(entry.len() - 1) {
            return Err(misfit("the entry does not end with one line \"e\""));
        }
        Row::new(position(value("fen "))?, value("score "), value("result "), value("move ").trim())
    };
    let entries = lines.chunk_by(|_, (_, next)| !next.starts_with("fen "));
    entries.map(|entry| (block.first + entry[0].0 as u64, row(entry))).collect()
}

/// Whether the move of `row` leads to the position of `next`.
pub(super) fn continues(row: &Row, next: &Row) -> bool {
    row.best.and_then(|played| row.position.clone().play(played).ok()).as_ref() == Some(&next.position)
}

/// Where the last game of a text starts, so that a block never ends within one.
pub(super) fn last_game_start(text: &[u8]) -> Option<usize> {
    let mut starts = memchr::memmem::rfind_iter(text, b"\nfen ").map(|line_end| line_end + 1);
    let entry = |start: usize, end: usize| {
        rows(&Block { bytes: text[start..end].to_vec(), first: 1 }).pop().and_then(|(_, row)| row.ok())
    };
    // The last entry may not be whole yet.
    let end = starts.next()?;
    let mut start = starts.next()?;
    let mut later = entry(start, end);
    for before in starts {
        let earlier = entry(before, start);
        if !earlier.as_ref().zip(later.as_ref()).is_some_and(|(row, next)| continues(row, next)) {
            return Some(start);
        }
        start = before;
        later = earlier;
    }
    None
}
