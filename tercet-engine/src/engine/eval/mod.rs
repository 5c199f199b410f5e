//! The static evaluators, behind one trait.

mod drawn;
mod heuristic;
mod score;
pub mod speed;
pub mod worth;

use crate::chess::board;
use std::fmt;
use std::sync::Arc;

use shakmaty::{Chess, Position, Role};

use crate::net::{Accumulators, Network};

pub use drawn::is_drawn_by_material;
pub use heuristic::Heuristic;
pub use score::Score;

/// Judges positions. It may keep state to make a position cheap when a similar one came just
/// before, but the value depends on the position alone.
pub trait Evaluator: Clone + Send {
    /// The static value of `position`. Mates and draws are the caller's job.
    fn evaluate(&mut self, position: &Chess) -> Score;

    /// The score to show for any position, ended games included.
    fn judge(&mut self, position: &Chess) -> Score {
        if position.is_checkmate() {
            return Score::mated_in(0);
        }
        if position.is_stalemate() || position.is_insufficient_material() || position.halfmoves() >= 100 {
            return Score::DRAW;
        }
        self.evaluate(position).capped()
    }
}

/// Whichever evaluator the user chose.
#[derive(Clone)]
pub enum AnyEvaluator {
    Material,
    Heuristic,
    Learned(Learned),
    Callback(Callback),
}

impl AnyEvaluator {
    pub fn learned(network: Arc<Network>) -> Self {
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
            Self::Callback(callback) => callback.evaluate(position),
        }
    }
}

/// f(position), scaled to centipawns.
#[derive(Clone)]
pub struct Learned {
    network: Arc<Network>,
    accumulators: Box<Accumulators>,
}

impl Learned {
    pub fn new(network: Arc<Network>) -> Self {
        Self { accumulators: Box::new(network.accumulators()), network }
    }
}

impl Evaluator for Learned {
    #[inline]
    fn evaluate(&mut self, position: &Chess) -> Score {
        let logit = self.network.logit(position, &mut self.accumulators);
        let centipawns = logit * self.network.scale().centipawns_per_logit;
        // `round` is a library call on processors without SSE4.
        let rounded = (centipawns + 0.5_f32.copysign(centipawns)) as i32;
        Score(drawn::damped(position, rounded.clamp(-Score::MAX_EVAL.0, Score::MAX_EVAL.0)))
    }
}

/// Another program's function, which gives centipawns for White.
#[derive(Clone)]
pub struct Callback(pub Arc<dyn Fn(&Chess) -> f64 + Send + Sync>);

impl Evaluator for Callback {
    #[cold]
    #[inline(never)]
    fn evaluate(&mut self, position: &Chess) -> Score {
        let white = ((self.0)(position).round() as i32).clamp(-Score::MAX_EVAL.0, Score::MAX_EVAL.0);
        Score(position.turn().fold_wb(white, -white))
    }
}

impl PartialEq for Callback {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl fmt::Debug for Callback {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Callback")
    }
}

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
