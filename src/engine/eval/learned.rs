//! A trained net as an evaluator.

use std::sync::Arc;

use shakmaty::Chess;

use super::{Evaluator, Score};
use crate::net::{Accumulators, Network};

/// f(position), scaled to centipawns.
#[derive(Clone)]
pub(crate) struct Learned {
    network: Arc<Network>,
    accumulators: Box<Accumulators>,
}

impl Learned {
    pub(crate) fn new(network: Arc<Network>) -> Self {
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
        Score(rounded.clamp(-Score::MAX_EVAL.0, Score::MAX_EVAL.0))
    }
}
