//! Evaluators in other units than centipawns, put on the search's scale.

use std::sync::Arc;

use anyhow::Result;
use shakmaty::Chess;

use super::batch;
use super::function::{Model, Output};
use super::probes::Readings;
use crate::engine::eval::{AnyEvaluator, Evaluator, Score};
use crate::net::{Checkpoint, Network, Scale, simd};

/// A larger worth for the move than this, in centipawns, is no tempo but a bias that training left free.
const LARGEST_TEMPO: f64 = 150.0;
/// Just over a half. A whole number times a scale often ends in exactly .5, where the last bit of a float
/// would decide the rounding, and two multiples of a function would part ways.
const ROUNDING: f64 = 0.500_123_456_789;

/// An evaluator as the search gets it.
#[derive(Clone)]
pub(super) struct Scaled {
    pub(super) evaluator: AnyEvaluator,
    /// What its own values are multiplied by.
    pub(super) scale: f64,
    /// Of a function's values, unless it was asked for none.
    pub(super) hash: Option<u64>,
    /// What a person should know of it, as the rest of a sentence about the player.
    pub(super) doubt: Option<String>,
}

impl Scaled {
    /// Fails if the function contradicts its `output`. The scale is fitted unless it is `given`.
    pub(super) fn function(model: &Arc<Model>, output: Output, given: Option<f64>) -> Result<Self> {
        let mut doubt = None;
        let mut hash = None;
        let scale = match given {
            Some(scale) if output == Output::Unchecked => scale,
            _ => {
                let readings = Readings::take(output, |positions| model.values(positions))?;
                model.ensure_sound()?;
                readings.ensure_as_declared()?;
                let fit = readings.fit()?;
                let scale = given.unwrap_or(fit.scale);
                hash = Some(readings.hash(scale));
                let tempo = scale * readings.tempo();
                if given.is_none() && !fit.is_by_pawn {
                    doubt = Some(
                        "gives a pawn no worth, so its values were scaled to spread as material's do".into(),
                    );
                } else if fit.is_by_pawn && tempo.abs() > LARGEST_TEMPO {
                    doubt = Some(format!(
                        "gives the side to move {tempo:+.0} centipawns in level positions, which misleads the \
                         search; the ranking term alone does not remove such an offset, but the outcome term does"
                    ));
                }
                scale
            }
        };
        let evaluator = AnyEvaluator::of(FunctionEvaluator { model: model.clone(), output, scale });
        Ok(Self { evaluator, scale, hash, doubt })
    }

    /// `None` for a net that plays as it is stored, since training has fitted its scale to a pawn. A net
    /// that came from an engine is stored with that engine's scale.
    pub(super) fn net(net: &Checkpoint, given: Option<f64>) -> Result<Option<Self>> {
        let stored = net.metadata.scale;
        if given.is_none() && stored.fitted && net.metadata.nnue.is_none() {
            return Ok(None);
        }
        let stored_centipawns = f64::from(stored.centipawns_per_logit);
        let scale = match given {
            Some(scale) => scale,
            None => {
                let network = Network::new(&net.weights, stored, simd::Isa::best())?;
                let mut accumulators = network.accumulators();
                let centipawns = |position: &Chess| {
                    f64::from(network.logit(position, &mut accumulators)) * stored_centipawns
                };
                Readings::take(Output::MoverScore, |positions| positions.iter().map(centipawns).collect())?
                    .fit()?
                    .scale
            }
        };
        let played = Scale { centipawns_per_logit: (scale * stored_centipawns) as f32, fitted: true };
        let network = Network::new(&net.weights, played, simd::Isa::best())?;
        Ok(Some(Self { evaluator: AnyEvaluator::learned(network.into()), scale, hash: None, doubt: None }))
    }
}

#[derive(Clone)]
struct FunctionEvaluator {
    model: Arc<Model>,
    output: Output,
    scale: f64,
}

impl Evaluator for FunctionEvaluator {
    fn evaluate(&mut self, position: &Chess) -> Score {
        let centipawns = self.scale * self.output.lead(batch::value(&self.model, position), position);
        Score((centipawns + ROUNDING.copysign(centipawns)) as i32)
    }
}
