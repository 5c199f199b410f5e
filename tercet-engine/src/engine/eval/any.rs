//! One type for every evaluator, so that the searches are compiled once.

use std::any::Any;
use std::sync::Arc;

use shakmaty::Chess;

use super::evaluator::Evaluator;
use super::heuristic::Heuristic;
use super::learned::Net;
use super::material::Material;
use super::score::Score;
use crate::net::Network;

/// Whichever evaluator the user chose.
#[derive(Clone)]
pub enum AnyEvaluator {
    Material,
    Heuristic,
    Learned(Net),
    Custom(Custom),
}

impl AnyEvaluator {
    /// Tercet's own evaluators are called directly, and any other through a pointer.
    pub fn of(evaluator: impl Evaluator + Sync + 'static) -> Self {
        let any: &dyn Any = &evaluator;
        if let Some(net) = any.downcast_ref::<Net>() {
            Self::Learned(net.clone())
        } else if any.is::<Material>() {
            Self::Material
        } else if any.is::<Heuristic>() {
            Self::Heuristic
        } else {
            Self::Custom(Custom(Box::new(evaluator)))
        }
    }

    pub fn learned(network: Arc<Network>) -> Self {
        Self::Learned(Net::new(network))
    }
}

impl Evaluator for AnyEvaluator {
    #[inline]
    fn evaluate(&mut self, position: &Chess) -> Score {
        match self {
            Self::Material => Material.evaluate(position),
            Self::Heuristic => Heuristic.evaluate(position),
            Self::Learned(net) => net.evaluate(position),
            Self::Custom(custom) => custom.evaluate(position),
        }
    }

    fn static_value(&mut self, position: &Chess) -> Score {
        match self {
            Self::Learned(net) => net.static_value(position),
            _ => self.judge(position),
        }
    }
}

/// Another program's evaluator.
pub struct Custom(Box<dyn BoxedEvaluator>);

/// [`Evaluator`] in a form that can be boxed, which `Clone` rules out.
trait BoxedEvaluator: Send + Sync {
    fn evaluate_boxed(&mut self, position: &Chess) -> Score;

    fn clone_boxed(&self) -> Box<dyn BoxedEvaluator>;
}

impl<E: Evaluator + Sync + 'static> BoxedEvaluator for E {
    fn evaluate_boxed(&mut self, position: &Chess) -> Score {
        self.evaluate(position)
    }

    fn clone_boxed(&self) -> Box<dyn BoxedEvaluator> {
        Box::new(self.clone())
    }
}

impl Clone for Custom {
    fn clone(&self) -> Self {
        Self(self.0.clone_boxed())
    }
}

impl Custom {
    /// The search would take a larger value for a mate.
    #[cold]
    #[inline(never)]
    fn evaluate(&mut self, position: &Chess) -> Score {
        self.0.evaluate_boxed(position).clamp(-Score::MAX_EVAL, Score::MAX_EVAL)
    }
}
