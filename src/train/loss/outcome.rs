//! The outcome term: S(scale f(q)) should be the game's result for the side to move in q.
//!
//! ```text
//! loss = cross_entropy(scale f(q), target)
//! ```
//!
//! Moves say little about who is winning, so this is what ties f to the chances of a win.

use super::cost::{Cost, Formula, Term, Values};
use crate::train::config::Objective;
use crate::train::logistic::{cross_entropy, expected_result, sigmoid};
use crate::train::sample::Triplet;

fn cost(f: &Values, weight: f32, triplet: &Triplet, objective: &Objective) -> Option<Cost> {
    let scale = objective.outcome_scale as f32;
    let target = target(triplet.outcome?, f.later, objective);
    let logit = scale * f.q;
    let value = cross_entropy(logit, target);
    let weight = weight * ramp(triplet.progress, objective);

    let d_logit = weight * (sigmoid(logit) - target);
    Some(Cost { value, weight, d_p: 0.0, d_q: d_logit * scale, d_r: 0.0 })
}

/// The result, moved towards the net's own forecast later in the game, which is less noisy. This is
/// temporal-difference learning. The forecast is a target, so no gradient goes back into it.
fn target(result: f32, f_later: Option<f32>, objective: &Objective) -> f32 {
    let Some(f_later) = f_later else { return result };
    let forecast = expected_result(objective.outcome_scale as f32 * f_later);
    result + objective.bootstrap as f32 * (forecast - result)
}

/// The result says more about a late position than an early one. This factor on the weight rises from
/// 1 - `outcome_ramp` at the start of a game to 1 + `outcome_ramp` at its end.
fn ramp(progress: f32, objective: &Objective) -> f32 {
    1.0 + objective.outcome_ramp as f32 * (2.0 * progress - 1.0)
}

pub(super) const TERM: Term = Term {
    name: "outcome",
    title: "Error in foretelling results",
    note: "The outcome term: the score should say who goes on to win.",
    formula: Formula::Triplet { key: "outcome", cost },
};
