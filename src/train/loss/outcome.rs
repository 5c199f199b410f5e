//! The outcome term: the cross-entropy of S(scale f(q)) and the game's result.

use super::{Cost, Formula, Objective, Term, Triplet, Values};

pub(super) const TERM: Term = Term {
    name: "outcome",
    title: "Error in foretelling results",
    note: "The outcome term: the score should say who goes on to win.",
    formula: Formula::Triplet { weight: "outcome", cost },
};

fn cost(objective: &Objective, triplet: &Triplet, f: &Values) -> Option<Cost> {
    let mut target = triplet.outcome?;
    let scale = objective.outcome_scale as f32;
    if let Some(later) = f.later {
        // Temporal-difference learning. The forecast is a target, so no gradient goes back into it.
        let forecast = (1.0 + (-scale * later).exp()).recip();
        target += objective.bootstrap as f32 * (forecast - target);
    }
    let ramp = 1.0 + objective.outcome_ramp as f32 * (2.0 * triplet.progress - 1.0);
    Some(Cost { emphasis: ramp, ..Cost::cross_entropy(scale * f.q, target, [0.0, scale, 0.0]) })
}
