//! The question that the full search is asked.

use shakmaty::{Chess, Move};

use crate::chess::board::Node;

/// What to search.
#[derive(Clone, Copy)]
pub(in crate::search) struct Task<'a> {
    pub(in crate::search) start: &'a Chess,
    pub(in crate::search) moves: &'a [Move],
    /// The position after `moves`.
    pub(in crate::search) root: &'a Node,
    /// The moves to choose among: at least one.
    pub(in crate::search) choices: &'a [Move],
    /// Whether their order is a draw among equal moves, to be kept.
    pub(in crate::search) shuffled: bool,
    /// How many of them to report.
    pub(in crate::search) lines: usize,
}
