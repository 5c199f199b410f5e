//! The loss of `objective` on tensors, for autograd.

use tch::{Kind, Tensor};

use super::batch::Targets;
use crate::train::config::Objective;

/// The summed loss of a batch.
pub(super) fn sum(objective: &Objective, targets: &Targets, logits: &Tensor) -> Tensor {
    match targets {
        Targets::Triplets { leaves, outcomes, scores, progress } => {
            let [(p, has_p), (q, _), (r, has_r), (later, has_later)] = leaves
                .each_ref()
                .map(|leaf| (logits.index_select(0, &leaf.rows) * &leaf.signs, leaf.signs.abs()));

            let ranking = -(r - &q).log_sigmoid();
            let kept = p + &q;
            let equality = -kept.log_sigmoid() - (-&kept).log_sigmoid() - 2.0 * std::f64::consts::LN_2;
            let triplet: Tensor = ranking * has_r + equality * has_p * objective.kappa;

            let win = q * objective.outcome_scale;
            let forecast = (later.detach() * objective.outcome_scale).sigmoid();
            let target = outcomes.values.lerp_tensor(&forecast, &(has_later * objective.bootstrap));
            let ramp = (progress * 2.0 - 1.0) * objective.outcome_ramp + 1.0;
            let outcome = cross_entropy(&win, &target) * &outcomes.present * ramp;

            let score = cross_entropy(&win, &scores.values) * &scores.present;

            (triplet * objective.triplet_weight
                + outcome * objective.outcome_weight
                + score * objective.score_weight)
                .sum(Kind::Float)
        }
        Targets::Choices { places, table, .. } => {
            let illegal =
                Tensor::full([table[0] * table[1]], f64::NEG_INFINITY, (Kind::Float, logits.device()));
            let legal = illegal.index_copy(0, places, logits).view(*table);
            -legal.log_softmax(1, Kind::Float).select(1, 0).sum(Kind::Float)
        }
    }
}

fn cross_entropy(x: &Tensor, y: &Tensor) -> Tensor {
    -(y * x.log_sigmoid() + (-y + 1.0) * (-x).log_sigmoid())
}
