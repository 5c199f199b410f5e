//! A game as its start and its moves.

use shakmaty::{Chess, Move, Position};

/// A start position and legal moves from it.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Game {
    pub start: Chess,
    pub moves: Vec<Move>,
}

impl Game {
    /// The position after the last move.
    pub fn position(&self) -> Chess {
        let mut position = self.start.clone();
        self.moves.iter().for_each(|&played| position.play_unchecked(played));
        position
    }
}
