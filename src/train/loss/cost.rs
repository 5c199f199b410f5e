//! What a term of the loss is: a name, and a function from the net's values to a cost.

use crate::train::config::Objective;
use crate::train::sample::Triplet;

pub(crate) struct Term {
    pub(crate) name: &'static str,
    /// The title of its chart in a report.
    pub(crate) title: &'static str,
    /// A line under that title, for a reader who has not seen the manual.
    pub(crate) note: &'static str,
    pub(super) formula: Formula,
}

pub(super) enum Formula {
    /// A term for a net that gives values.
    Triplet {
        /// The config's key `objective.KEY_weight` has the term's weight.
        key: &'static str,
        /// Gives `None` if the triplet lacks what the term needs.
        cost: fn(f: &Values, weight: f32, &Triplet, &Objective) -> Option<Cost>,
    },
    /// A term for a policy. It returns the cost, and sets the derivative in each logit.
    Choice(fn(logits: &[f32], d_logits: &mut [f32]) -> f32),
}

/// f of a triplet's positions, so that `f.q` reads as f(q).
pub(super) struct Values {
    pub(super) p: Option<f32>,
    pub(super) q: f32,
    pub(super) r: Option<f32>,
    pub(super) later: Option<f32>,
}

/// What one triplet costs in one term. It adds `weight * value` to the loss.
pub(super) struct Cost {
    pub(super) value: f32,
    /// The weight that the term was given, times any factor of its own.
    pub(super) weight: f32,
    /// The derivative of `weight * value` in f(p).
    pub(super) d_p: f32,
    /// Likewise in f(q).
    pub(super) d_q: f32,
    /// Likewise in f(r).
    pub(super) d_r: f32,
}
