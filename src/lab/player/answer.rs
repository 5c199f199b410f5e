//! What comes of asking a player for a move: a search's result, or a forfeit.

use std::fmt;
use std::time::Duration;

use shakmaty::Move;

use crate::engine::eval::Score;

/// A player's answer for a position.
#[derive(Debug, Clone, Default)]
pub(crate) struct SearchResult {
    /// The expected moves, all legal.
    pub(crate) pv: Vec<Move>,
    /// For the side to move, if the player gives one. A bound is no score.
    pub(crate) score: Option<Score>,
    pub(crate) depth: u32,
    pub(crate) nodes: u64,
    pub(crate) time: Duration,
}

impl SearchResult {
    /// The move to play, if there is a legal one.
    pub(crate) fn best(&self) -> Option<Move> {
        self.pv.first().copied()
    }
}

/// What a player can do that ends its game.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum ForfeitReason {
    Crash,
    Hang,
    IllegalMove,
    Time,
}

impl fmt::Display for ForfeitReason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Crash => "crash",
            Self::Hang => "hang",
            Self::IllegalMove => "illegal move",
            Self::Time => "out of time",
        })
    }
}

/// A fault, and what happened.
#[derive(Debug, Clone, thiserror::Error)]
#[error("{reason} ({detail})")]
pub(crate) struct Forfeit {
    pub(crate) reason: ForfeitReason,
    pub(crate) detail: String,
}
