//! The static evaluators, behind one trait.

mod heuristic;
mod material;
mod score;

use shakmaty::{Chess, Position};

pub(crate) use heuristic::Heuristic;
pub(crate) use material::Material;
pub(crate) use score::Score;

/// Judges positions. It may keep state to make a position cheap when a similar one came just
/// before, but the value depends on the position alone.
pub(crate) trait Evaluator: Clone + Send {
    /// The static value of `position`. Mates and draws are the caller's job.
    fn evaluate(&mut self, position: &Chess) -> Score;

    /// The value of any position, ended games included.
    fn judge(&mut self, position: &Chess) -> Score {
        if position.is_checkmate() {
            return Score::mated_in(0);
        }
        if position.is_stalemate() || position.is_insufficient_material() || position.halfmoves() >= 100 {
            return Score::DRAW;
        }
        self.evaluate(position)
    }
}

/// Whichever evaluator the user chose.
#[derive(Clone)]
pub(crate) enum AnyEvaluator {
    Material,
    Heuristic,
}

impl Evaluator for AnyEvaluator {
    #[inline]
    fn evaluate(&mut self, position: &Chess) -> Score {
        match self {
            Self::Material => Material.evaluate(position),
            Self::Heuristic => Heuristic.evaluate(position),
        }
    }
}
