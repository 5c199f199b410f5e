//! The policy term: a softmax over the legal moves should give the move played a probability of 1.
//!
//! ```text
//! probability(move) = e^logit(move) / (the sum of e^logit over the legal moves)
//! loss              = -log probability(played)
//! ```

use super::cost::{Formula, Term};
use crate::train::sample::Choice;

fn cost(logits: &[f32], d_logits: &mut [f32]) -> f32 {
    // Taking the highest logit off all of them changes no probability, and keeps e^logit from overflowing.
    let highest = logits.iter().copied().fold(f32::MIN, f32::max);
    let mut sum = 0.0;
    for (d_logit, logit) in d_logits.iter_mut().zip(logits) {
        *d_logit = (logit - highest).exp();
        sum += *d_logit;
    }
    let value = f32::ln(sum) + highest - logits[Choice::PLAYED];

    // The derivative in a move's logit is its probability, less 1 if it was played.
    for d_logit in d_logits.iter_mut() {
        *d_logit /= sum;
    }
    d_logits[Choice::PLAYED] -= 1.0;
    value
}

pub(super) const TERM: Term = Term {
    name: "policy",
    title: "Error in naming moves",
    note: "The policy term: the move played should be the likeliest.",
    formula: Formula::Choice(cost),
};
