//! The policy term: the cross-entropy of a softmax over the legal moves and the move played.

use super::{Formula, Term};

pub(super) const TERM: Term = Term {
    name: "policy",
    title: "Error in naming moves",
    note: "The policy term: the move played should be the likeliest.",
    formula: Formula::Choice(cost),
};

/// The first logit is the move played.
fn cost(logits: &[f32], gradients: &mut [f32]) -> f32 {
    let highest = logits.iter().copied().fold(f32::MIN, f32::max);
    gradients.iter_mut().zip(logits).for_each(|(gradient, logit)| *gradient = (logit - highest).exp());
    let sum: f32 = gradients.iter().sum();
    gradients.iter_mut().for_each(|gradient| *gradient /= sum);
    gradients[0] -= 1.0;
    sum.ln() + highest - logits[0]
}
