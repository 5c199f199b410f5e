//! The net that a run starts from, and what fine-tuning keeps of a net that came from an engine.
//!
//! An engine's net speaks in centipawns of its own, whereas the objective takes `outcome_scale` times the output
//! for a logit of the result. Left to itself, training would spend its first steps stretching the net, and lose
//! what it knew. So the output layer is stretched beforehand, and the scale in centipawns shrinks to match.

use anyhow::Result;
use serde::{Deserialize, Serialize};
use shakmaty::Chess;

use crate::data::Games;
use crate::net::{Checkpoint, Network, NnueFormat, NnueOrigin, Scale, Weights};
use crate::train::config::Config;
use crate::train::sample;

pub(super) struct Init {
    pub(super) weights: Weights,
    pub(super) fine_tuning: Option<FineTuning>,
}

/// What stays fixed in a run that began with an engine's net, so that the engine can read the result.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct FineTuning {
    format: NnueFormat,
    /// It is not fitted to a pawn, since the engine's search was tuned to the scores that the net had.
    centipawns_per_logit: f32,
    /// A larger one would not fit the engine's integers.
    pub(super) max_output_weight: f32,
}

impl FineTuning {
    pub(super) fn scale(&self) -> Scale {
        Scale { centipawns_per_logit: self.centipawns_per_logit, fitted: true }
    }

    pub(super) fn origin(&self) -> NnueOrigin {
        NnueOrigin { format: self.format.clone(), exact: false }
    }
}

/// The net of `train.init`, if that is set, with its output in the objective's logits.
pub(super) fn load(config: &Config, games: &Games) -> Result<Option<Init>> {
    let Some(net) = config.init()? else { return Ok(None) };
    let Some(NnueOrigin { format, .. }) = net.metadata.nnue.clone() else {
        return Ok(Some(Init { weights: net.weights, fine_tuning: None }));
    };
    // SCALE is what the net's trainer took for a logit of the result. Its scores were seldom on that scale.
    let centipawns_per_result_logit = fit_to_results(&net, config, games)?.unwrap_or(format.scale as f32);
    let centipawns_per_logit = centipawns_per_result_logit * config.objective.outcome_scale as f32;
    let stretch = net.metadata.scale.centipawns_per_logit / centipawns_per_logit;

    let mut weights = net.weights;
    let mut max_output_weight = format.largest_output_weight(centipawns_per_logit);
    // Such a net has two layers, each a tensor of weights and one of biases.
    for weight in weights.tensors[2..].iter_mut().flatten() {
        *weight *= stretch;
        max_output_weight = max_output_weight.max(weight.abs());
    }
    let fine_tuning = FineTuning { format, centipawns_per_logit, max_output_weight };
    Ok(Some(Init { weights, fine_tuning: Some(fine_tuning) }))
}

fn fit_to_results(net: &Checkpoint, config: &Config, games: &Games) -> Result<Option<f32>> {
    let network = Network::from_checkpoint(net)?;
    let mut accumulators = network.accumulators();
    let centipawns =
        |position: &Chess| network.logit(position, &mut accumulators) * network.scale().centipawns_per_logit;
    sample::fit_to_results(games, config.sampling(), centipawns)
}
