//! Texts with a position on each line.

use std::borrow::Cow;

use super::pgn;
use crate::chess::text;

/// How much of a text shows whether it is a list of positions.
pub(super) const HEAD_BYTES: usize = 4096;

/// The lines of a cleaned text that should each hold a position, with how many lines come before.
pub(super) fn lines(text: &[u8]) -> impl Iterator<Item = (usize, Cow<'_, str>)> {
    text.split(|&b| b == b'\n')
        .map(|line| line.strip_suffix(b"\x1a").unwrap_or(line).trim_ascii())
        .enumerate()
        .filter(|(_, line)| !matches!(line, [] | [b'#' | b';' | b'%', ..] | [b'/', b'/', ..]))
        .map(|(before, line)| (before, String::from_utf8_lossy(line)))
}

/// Whether a file that starts like this is a list of positions.
pub(super) fn starts_list(head: &[u8]) -> bool {
    let head = &head[..head.len().min(HEAD_BYTES)];
    let is_position =
        |line: &str| line.split_whitespace().next().is_some_and(|word| word.matches('/').count() >= 7);
    lines(&text::clean_head(head)).take(5).any(|(_, line)| is_position(&line)) && !pgn::has_tags(head)
}

/// Where the board of a FEN starts in `text`, if it has one.
pub(super) fn board_start(text: &str) -> Option<usize> {
    let mut words = text.split(|c: char| !"pnbrqkPNBRQK12345678/".contains(c));
    text.find(words.find(|word| word.matches('/').count() >= 7)?)
}

pub(super) fn has_board(text: &str) -> bool {
    board_start(text).is_some()
}
