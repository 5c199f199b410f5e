//! The static evaluators, behind one trait.

mod heuristic;
mod learned;
mod material;
mod score;
pub(crate) mod speed;
pub(crate) mod worth;

use std::sync::Arc;

use shakmaty::{Chess, Position};

use crate::net::Network;

pub(crate) use heuristic::Heuristic;
pub(crate) use learned::Learned;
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
    Learned(Learned),
}

impl AnyEvaluator {
    pub(crate) fn learned(network: Arc<Network>) -> Self {
        Self::Learned(Learned::new(network))
    }
}

impl Evaluator for AnyEvaluator {
    #[inline]
    fn evaluate(&mut self, position: &Chess) -> Score {
        match self {
            Self::Material => Material.evaluate(position),
            Self::Heuristic => Heuristic.evaluate(position),
            Self::Learned(learned) => learned.evaluate(position),
        }
    }
}
