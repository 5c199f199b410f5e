//! The score term: the cross-entropy of S(scale f(q)) and the result that q's score forecasts.

use super::{Cost, Formula, Objective, Term, Triplet, Values};

pub(super) const TERM: Term = Term {
    name: "score",
    title: "Error in matching scores",
    note: "The score term: the net should agree with the scores in its games.",
    formula: Formula::Triplet { weight: "score", cost },
};

/// Less its floor, which is the entropy of the target.
fn cost(objective: &Objective, triplet: &Triplet, f: &Values) -> Option<Cost> {
    let target = triplet.score?;
    let scale = objective.outcome_scale as f32;
    let entropy: f32 = [target, 1.0 - target].iter().map(|&y| -y * y.max(f32::MIN_POSITIVE).ln()).sum();
    let cost = Cost::cross_entropy(scale * f.q, target, [0.0, scale, 0.0]);
    Some(Cost { value: cost.value - entropy, ..cost })
}
