//! The whole loss of one sample, written as `docs/method.md` gives it: in f64, with no derivatives
//! and no care for speed.
//!
//! It shares no arithmetic with the terms that training uses. The tests hold their values to it,
//! and their derivatives to its slopes. A debug build also checks each validation sample against it.

use std::f64::consts::LN_2;

use crate::train::config::Objective;
use crate::train::sample::{Choice, Sample, Triplet};

/// `logits` are the net's outputs, in the order of [`Sample::queries`].
pub(in crate::train) fn loss(objective: &Objective, sample: &Sample, logits: &[f64]) -> f64 {
    match sample {
        Sample::Triplet(triplet) => triplet_loss(objective, triplet, logits),
        Sample::Choice(_) => policy_loss(logits),
    }
}

/// Each term counts only if the triplet has what it needs.
fn triplet_loss(objective: &Objective, triplet: &Triplet, logits: &[f64]) -> f64 {
    let [f_p, f_q, f_r, f_later] = values(triplet, logits);
    let f_q = f_q.expect("every triplet has a q");
    let scale = objective.outcome_scale;
    let mut loss = 0.0;

    // The move played leaves the opponent worse off than a random one.
    if let Some(f_r) = f_r {
        let ranking = -log_sigmoid(f_r - f_q);
        loss += objective.weight("triplet") * ranking;
    }

    // A good move keeps the value.
    if let Some(f_p) = f_p {
        let equality = -log_sigmoid(f_p + f_q) - log_sigmoid(-f_p - f_q) - 2.0 * LN_2;
        loss += objective.weight("triplet") * objective.kappa * equality;
    }

    // The value forecasts the result. Training holds `target` still: it has no derivative in `f_later`.
    if let Some(result) = triplet.outcome {
        let mut target = f64::from(result);
        if let Some(f_later) = f_later {
            target = (1.0 - objective.bootstrap) * target + objective.bootstrap * sigmoid(scale * f_later);
        }
        let ramp = 1.0 + objective.outcome_ramp * (2.0 * f64::from(triplet.progress) - 1.0);
        loss += objective.weight("outcome") * ramp * cross_entropy(scale * f_q, target);
    }

    // A side that gives the odds of a piece loses.
    if triplet.gives_odds {
        loss += objective.weight("odds") * cross_entropy(scale * f_q, 0.0);
    }

    // The value agrees with a search's score.
    if let Some(score) = triplet.score {
        let target = f64::from(score);
        loss += objective.weight("score") * (cross_entropy(scale * f_q, target) - entropy(target));
    }
    loss
}

/// -log of the probability that a softmax gives to the move played.
fn policy_loss(logits: &[f64]) -> f64 {
    let sum: f64 = logits.iter().map(|logit| (logit - logits[Choice::PLAYED]).exp()).sum();
    sum.ln()
}

/// f of p, q, r and the later position. Each that is present has a logit, which is its leaf's value.
fn values(triplet: &Triplet, logits: &[f64]) -> [Option<f64>; Triplet::LEAVES] {
    let mut logits = logits.iter();
    triplet.leaves().map(|leaf| Some(f64::from(leaf?.sign) * logits.next()?))
}

fn sigmoid(x: f64) -> f64 {
    1.0 / (1.0 + (-x).exp())
}

fn log_sigmoid(x: f64) -> f64 {
    -(-x).exp().ln_1p()
}

fn cross_entropy(x: f64, y: f64) -> f64 {
    -y * log_sigmoid(x) - (1.0 - y) * log_sigmoid(-x)
}

fn entropy(y: f64) -> f64 {
    if y == 0.0 || y == 1.0 { 0.0 } else { -y * y.ln() - (1.0 - y) * (1.0 - y).ln() }
}
