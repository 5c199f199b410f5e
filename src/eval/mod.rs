//! The static evaluators, behind one trait.

mod heuristic;
mod material;
mod score;

use shakmaty::{Chess, Move, Position};

pub(crate) use heuristic::Heuristic;
pub(crate) use material::Material;
pub(crate) use score::Score;

/// Judges positions along a line of play.
///
/// The search calls [`reset`](Self::reset) at its root, then brackets each move in
/// [`push`](Self::push) and [`pop`](Self::pop). A null move needs neither.
pub(crate) trait Evaluator: Clone + Send {
    /// Starts a new line at `root`.
    fn reset(&mut self, _root: &Chess) {}

    /// `played` is about to be made in `before`.
    fn push(&mut self, _before: &Chess, _played: Move) {}

    /// The last move pushed is taken back.
    fn pop(&mut self) {}

    /// The value of `position`, which ends the current line. Mates and draws are the caller's job.
    fn evaluate(&mut self, position: &Chess) -> Score;

    /// The value of any one position, ended games included. It starts a new line.
    fn judge(&mut self, position: &Chess) -> Score {
        if position.is_checkmate() {
            return Score::mated_in(0);
        }
        if position.is_stalemate() || position.is_insufficient_material() || position.halfmoves() >= 100 {
            return Score::DRAW;
        }
        self.reset(position);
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
