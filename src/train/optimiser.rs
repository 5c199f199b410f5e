//! The groups of weights, the schedule and the numbers of one step, which both backends apply alike.

use std::f64::consts::PI;
use std::ops::Range;

use super::soap::basis_size;
use crate::train::config::{Config, Method, Optimiser, Schedule};

const ADAM_BETA_2: f64 = 0.999;
/// SOAP's coordinates move, so it forgets sooner.
const SOAP_BETA_2: f64 = 0.99;
const ADAM_EPSILON: f64 = 1e-8;
/// Where the exponential schedule ends, as a share of the full rate.
const EXPONENTIAL_END: f64 = 0.01;

pub(super) fn moment_count(method: Method) -> usize {
    match method {
        Method::AdamW | Method::Soap => 2,
        Method::Sgd => 1,
    }
}

/// Weights that are stepped together: a tensor, or the first layer's rows for the pieces or for the facts.
#[derive(Clone)]
pub(super) struct Group {
    pub(super) tensor: usize,
    pub(super) rows: Range<usize>,
    pub(super) is_facts: bool,
    /// Whether it is the output layer's weights or biases.
    is_output: bool,
    /// The sizes of SOAP's bases for its inputs and its outputs.
    pub(super) bases: [Option<usize>; 2],
}

/// In the order of the net's tensors and their rows.
pub(super) fn groups(config: &Config) -> Vec<Group> {
    let model = &config.model;
    let mut groups = Vec::new();
    for (tensor, (_, shape)) in model.tensors().into_iter().enumerate() {
        let is_soap =
            config.optimiser.method == Method::Soap && shape.len() == 2 && tensor / 2 < model.hidden.len();
        let split = if tensor == 0 { model.piece_rows() } else { shape[0] };
        for (rows, is_facts) in [(0..split, false), (split..shape[0], true)] {
            // The facts are too many for a basis of their own, and share the outputs' side alone.
            let bases =
                [basis_size(rows.len()).filter(|_| !is_facts), shape.get(1).copied().and_then(basis_size)];
            let bases = if is_soap { bases } else { [None; 2] };
            let is_output = tensor / 2 == model.hidden.len();
            groups.extend((!rows.is_empty()).then_some(Group { tensor, rows, is_facts, is_output, bases }));
        }
    }
    groups
}

/// With g the gradient plus the L2 term, a weight w first shrinks to `keep` w. Then
///
/// ```text
/// AdamW   m += (1 - momentum) (g - m)    v += square_rate (g^2 - v)    w -= step_size m / (sqrt v + epsilon)
/// SGD     m = momentum m + g                                           w -= step_size (g + momentum m)
/// ```
#[derive(Debug, Clone, Copy)]
pub(crate) struct Update {
    pub(crate) learning_rate: f64,
    /// Counted from 1.
    pub(super) step: u64,
    pub(super) method: Method,
    pub(super) keep: f64,
    pub(super) momentum: f64,
    pub(super) square_rate: f64,
    /// The learning rate, with Adam's corrections for starting from zero folded in.
    pub(super) step_size: f64,
    pub(super) epsilon: f64,
    /// No weight ends further from zero than this.
    pub(super) max_weight: f64,
    /// If the output layer has a bound of its own, that.
    pub(crate) max_output_weight: Option<f64>,
    pub(super) l2: f64,
    pub(super) fact_epsilon: f64,
}

impl Update {
    /// The update that follows `done` of a run's `steps`.
    pub(crate) fn new(optimiser: &Optimiser, done: u64, steps: u64) -> Self {
        let Optimiser { method, momentum, l2, .. } = *optimiser;
        let step = (done + 1) as f64;
        let progress = done as f64 / steps as f64;
        let decay = match optimiser.schedule {
            Schedule::Constant => 1.0,
            Schedule::Linear => 1.0 - progress,
            Schedule::Cosine => (1.0 + (PI * progress).cos()) / 2.0,
            Schedule::Exponential => EXPONENTIAL_END.powf(progress),
        };
        let warmup = (step / optimiser.warmup_steps.max(1) as f64).min(1.0);
        let learning_rate = optimiser.learning_rate * decay * warmup;
        let beta_2 = if method == Method::Soap { SOAP_BETA_2 } else { ADAM_BETA_2 };
        let correction = (1.0 - beta_2.powf(step)).sqrt();
        let step_size = match method {
            Method::AdamW | Method::Soap => learning_rate * correction / (1.0 - momentum.powf(step)),
            Method::Sgd => learning_rate,
        };
        Self {
            learning_rate,
            step: done + 1,
            method,
            keep: 1.0 - learning_rate * optimiser.weight_decay,
            momentum,
            square_rate: 1.0 - beta_2,
            step_size,
            epsilon: ADAM_EPSILON * correction,
            max_weight: if optimiser.max_weight > 0.0 { optimiser.max_weight } else { f64::INFINITY },
            max_output_weight: None,
            l2,
            fact_epsilon: optimiser.fact_epsilon * correction,
        }
    }

    pub(super) fn of_group(&self, group: &Group) -> Self {
        let epsilon = if group.is_facts { self.fact_epsilon } else { self.epsilon };
        let max_weight = self.max_output_weight.filter(|_| group.is_output).unwrap_or(self.max_weight);
        Self { epsilon, max_weight, ..*self }
    }

    /// The gradient of l2 mean(w^2), for each unit of w, in a tensor of `size` weights.
    pub(super) fn l2_gradient(&self, size: usize) -> f64 {
        2.0 * self.l2 / size as f64
    }
}
