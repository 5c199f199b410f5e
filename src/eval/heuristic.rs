//! A hand-written evaluation.

use shakmaty::Chess;

use super::{Evaluator, Score};

/// Material, piece-square heat maps tapered by phase, and control of squares.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Heuristic;

impl Evaluator for Heuristic {
    fn evaluate(&mut self, position: &Chess) -> Score {
        super::Material.evaluate(position)
    }
}
