//! Losing by one's own fault.

use std::fmt;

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
#[error("{fault} ({detail})")]
pub(crate) struct Forfeit {
    pub(crate) fault: ForfeitReason,
    pub(crate) detail: String,
}
