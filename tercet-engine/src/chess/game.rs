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

    /// The start, and then the position after each move.
    pub fn positions(&self) -> impl Iterator<Item = Chess> {
        let after = self.moves.iter().scan(self.start.clone(), |position, &played| {
            position.play_unchecked(played);
            Some(position.clone())
        });
        std::iter::once(self.start.clone()).chain(after)
    }
}
