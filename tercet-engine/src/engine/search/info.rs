//! What a search reports.

use std::time::Duration;

use shakmaty::Move;

use crate::engine::eval::Score;

/// One line of play, its score, and the work done so far.
#[derive(Debug, Clone, Default)]
pub struct Info {
    /// Plies searched in full.
    pub depth: u32,
    /// Plies in the longest line.
    pub seldepth: u32,
    /// This line's rank: 1 is the best.
    pub multi_pv: usize,
    /// For the side to move.
    pub score: Score,
    /// Whether the search ended before it could learn by how much the move beats `score`.
    pub is_lower_bound: bool,
    /// The move to play, then those expected. It is empty only when there is no legal move.
    pub pv: Vec<Move>,
    pub nodes: u64,
    pub time: Duration,
    /// Thousandths of the transposition table that this search has written.
    pub hashfull: u32,
    pub tb_hits: u64,
}
