//! Bernhardsson's objective, on a position p, q after the move played, and r after a random move.
//!
//! ```text
//! ranking   -log S(f(r) - f(q))                          the move played leaves the opponent worse off
//! equality  -log S(f(p) + f(q)) - log S(-f(p) - f(q))    a good move keeps the value: f(p) = -f(q)
//! ```

use std::f32::consts::LN_2;

use super::{Cost, Formula, Objective, Term, Triplet, Values};

pub(super) const RANKING: Term = Term {
    name: "ranking",
    title: "Error in choosing moves",
    note: "The ranking term: the move played should look better than a random one.",
    formula: Formula::Triplet { weight: "triplet", cost: ranking },
};

pub(super) const EQUALITY: Term = Term {
    name: "equality",
    title: "Error in steadiness",
    note: "The equality term: a good move should leave the score as it was. Zero is perfect.",
    formula: Formula::Triplet { weight: "triplet", cost: equality },
};

fn ranking(_: &Objective, _: &Triplet, f: &Values) -> Option<Cost> {
    Some(Cost::cross_entropy(f.r? - f.q, 1.0, [0.0, -1.0, 1.0]))
}

/// Less its floor of 2 ln 2, which would flatten the curve.
fn equality(objective: &Objective, _: &Triplet, f: &Values) -> Option<Cost> {
    let half = Cost::cross_entropy(f.p? + f.q, 0.5, [1.0, 1.0, 0.0]);
    let value = 2.0 * (half.value - LN_2);
    let derivative = 2.0 * half.derivative;
    Some(Cost { value, derivative, emphasis: objective.kappa as f32, ..half })
}
