//! Counting material, the baseline of every other evaluation.

use shakmaty::{Chess, Position, Role};

use super::evaluator::Evaluator;
use super::score::Score;
use crate::chess::board;

/// Pawn 1, knight 3, bishop 3, rook 5, queen 9.
#[derive(Debug, Clone, Copy)]
pub struct Material;

impl Material {
    /// The side to move's lead in centipawns.
    pub fn balance(position: &Chess) -> i32 {
        let lead = |role| position.our(role).count() as i32 - position.their(role).count() as i32;
        Role::ALL[..5].iter().map(|&role| board::value(role) * lead(role)).sum()
    }
}

impl Evaluator for Material {
    fn evaluate(&mut self, position: &Chess) -> Score {
        Score(Self::balance(position))
    }
}
