//! What a search has found.

use std::time::Duration;

use shakmaty::Move;

use crate::engine::eval::Score;

/// One line of play, its score, and the work done so far.
#[derive(Debug, Clone, Default)]
pub(crate) struct Info {
    /// Plies searched in full.
    pub(crate) depth: u32,
    /// Plies in the longest line.
    pub(crate) seldepth: u32,
    /// This line's rank: 1 is the best.
    pub(crate) multi_pv: usize,
    /// For the side to move.
    pub(crate) score: Score,
    /// Whether the search ended before it could learn by how much the move beats `score`.
    pub(crate) is_lower_bound: bool,
    /// The move to play, then those expected. It is empty only when there is no legal move.
    pub(crate) pv: Vec<Move>,
    pub(crate) nodes: u64,
    pub(crate) time: Duration,
    /// Thousandths of the transposition table that this search has written.
    pub(crate) hashfull: u32,
    pub(crate) tb_hits: u64,
}
