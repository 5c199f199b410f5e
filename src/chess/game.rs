//! A game in memory.

use shakmaty::{Chess, Move, Position};

/// A start position and legal moves from it.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Game {
    pub(crate) start: Chess,
    pub(crate) moves: Vec<Move>,
}

impl Game {
    /// The position after the last move.
    pub(crate) fn position(&self) -> Chess {
        let mut position = self.start.clone();
        self.moves.iter().for_each(|&played| position.play_unchecked(played));
        position
    }
}
