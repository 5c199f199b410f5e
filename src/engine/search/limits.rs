//! When one search must end.

use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

use shakmaty::Move;

/// The search ends at the first limit that it meets. With none it runs until stopped.
#[derive(Debug, Clone, Default)]
pub(crate) struct Limits {
    /// Plies.
    pub(crate) depth: Option<u32>,
    pub(crate) nodes: Option<u64>,
    /// No iteration starts after this many nodes.
    pub(crate) soft_nodes: Option<u64>,
    pub(crate) movetime: Option<Duration>,
    pub(crate) clock: Option<Clock>,
    /// End on finding a mate in this many moves or fewer.
    pub(crate) mate: Option<u32>,
    /// Choose among these moves alone, unless there are none.
    pub(crate) search_moves: Vec<Move>,
    /// When the time began to run, if that was before the search was called.
    pub(crate) started: Option<Instant>,
}

/// The clock of the side to move.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Clock {
    pub(crate) remaining: Duration,
    pub(crate) increment: Duration,
    /// Moves until more time is added; `None` in sudden death.
    pub(crate) moves_to_go: Option<u32>,
}

/// What another thread may tell a running search.
#[derive(Debug, Default)]
pub(crate) struct Signals {
    /// Answer now.
    pub(crate) stop: AtomicBool,
    /// While this is set, time limits wait.
    pub(crate) ponder: AtomicBool,
}
