//! The question that the full search is asked.

use shakmaty::{Chess, Move};

use crate::chess::board::Node;

/// What to search.
#[derive(Clone, Copy)]
pub(in crate::engine::search) struct Task<'a> {
    pub(in crate::engine::search) start: &'a Chess,
    pub(in crate::engine::search) moves: &'a [Move],
    /// The position after `moves`.
    pub(in crate::engine::search) root: &'a Node,
    /// The moves to choose among: at least one.
    pub(in crate::engine::search) choices: &'a [Move],
    /// Whether their order is a draw among equal moves, to be kept.
    pub(in crate::engine::search) shuffled: bool,
    /// How many of them to report.
    pub(in crate::engine::search) lines: usize,
}
