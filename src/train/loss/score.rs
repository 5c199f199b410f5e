//! The score term: S(scale f(q)) should be the result that a search's score of q forecasts.
//!
//! ```text
//! loss = cross_entropy(scale f(q), target) - entropy(target)
//! ```

use super::cost::{Cost, Formula, Term, Values};
use crate::train::config::Objective;
use crate::train::logistic::{cross_entropy, sigmoid};
use crate::train::sample::Triplet;

fn cost(f: &Values, weight: f32, triplet: &Triplet, objective: &Objective) -> Option<Cost> {
    let scale = objective.outcome_scale as f32;
    let target = triplet.score?;
    let logit = scale * f.q;
    let value = cross_entropy(logit, target) - entropy(target);

    let d_logit = weight * (sigmoid(logit) - target);
    Some(Cost { value, weight, d_p: 0.0, d_q: d_logit * scale, d_r: 0.0 })
}

/// The cross-entropy of a perfect forecast. With that taken off, zero is perfect.
fn entropy(target: f32) -> f32 {
    -y_log_y(target) - y_log_y(1.0 - target)
}

/// y log y, which is 0 at 0.
fn y_log_y(y: f32) -> f32 {
    y * y.max(f32::MIN_POSITIVE).ln()
}

pub(super) const TERM: Term = Term {
    name: "score",
    title: "Error in matching scores",
    note: "The score term: the net should agree with the scores in its games.",
    formula: Formula::Triplet { key: "score", cost },
};
