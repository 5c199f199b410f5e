//! The odds term: a side that could not win with all its pieces would have lost without one of them.
//!
//! ```text
//! loss = cross_entropy(scale f(q), 0)
//! ```
//!
//! Here q is a game's board with a knight, bishop, rook or queen lifted off, as in a game at odds. A master who
//! is a piece down nearly always has something for it, so the games alone make a piece look cheap.

use super::cost::{Cost, Formula, Term, Values};
use crate::train::config::Objective;
use crate::train::logistic::{cross_entropy, sigmoid};
use crate::train::sample::Triplet;

fn cost(f: &Values, weight: f32, triplet: &Triplet, objective: &Objective) -> Option<Cost> {
    if !triplet.gives_odds {
        return None;
    }
    let scale = objective.outcome_scale as f32;
    let logit = scale * f.q;
    let value = cross_entropy(logit, 0.0);

    let d_logit = weight * sigmoid(logit);
    Some(Cost { value, weight, d_p: 0.0, d_q: d_logit * scale, d_r: 0.0 })
}

pub(super) const TERM: Term = Term {
    name: "odds",
    title: "Error in valuing a missing piece",
    note: "The odds term: a side that is a clean piece down should be lost.",
    formula: Formula::Triplet { key: "odds", cost },
};
