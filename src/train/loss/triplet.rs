//! Bernhardsson's objective, on three positions from a game:
//!
//! ```text
//! p   the position before a move
//! q   the position after the move that was played
//! r   the position after a random other move
//!
//! loss = -log S(f(r) - f(q))  -  kappa [ log S(f(p) + f(q)) + log S(-f(p) - f(q)) ]
//!        ranking                 equality
//! ```
//!
//! f is the value for the side to move, and S is the sigmoid. `d_x` is the loss's derivative in x.

use std::f32::consts::LN_2;

use super::cost::{Cost, Formula, Term, Values};
use crate::train::config::Objective;
use crate::train::logistic::{log_sigmoid, sigmoid};
use crate::train::sample::Triplet;

/// The move played should leave the opponent, who moves in q and r, worse off: f(r) > f(q).
fn ranking(f: &Values, weight: f32, _: &Triplet, _: &Objective) -> Option<Cost> {
    let margin = f.r? - f.q;
    let value = -log_sigmoid(margin);

    let d_margin = weight * (sigmoid(margin) - 1.0);
    Some(Cost { value, weight, d_p: 0.0, d_q: -d_margin, d_r: d_margin })
}

/// A good move keeps the value, and only the side to move changes: f(p) = -f(q).
fn equality(f: &Values, weight: f32, _: &Triplet, objective: &Objective) -> Option<Cost> {
    /// What a gap of zero would cost. Left in, it would make the term's curve look flat.
    const FLOOR: f32 = 2.0 * LN_2;

    let gap = f.p? + f.q;
    let value = -log_sigmoid(gap) - log_sigmoid(-gap) - FLOOR;
    let weight = weight * objective.kappa as f32;

    let d_gap = weight * (2.0 * sigmoid(gap) - 1.0);
    Some(Cost { value, weight, d_p: d_gap, d_q: d_gap, d_r: 0.0 })
}

pub(super) const RANKING: Term = Term {
    name: "ranking",
    title: "Error in choosing moves",
    note: "The ranking term: the move played should look better than a random one.",
    formula: Formula::Triplet { key: "triplet", cost: ranking },
};

pub(super) const EQUALITY: Term = Term {
    name: "equality",
    title: "Error in steadiness",
    note: "The equality term: a good move should leave the score as it was. Zero is perfect.",
    formula: Formula::Triplet { key: "triplet", cost: equality },
};
