//! The loss and its gradient in the net's outputs, for both backends.
//!
//! It is a weighted sum of the terms in [`TERMS`], a file each. In their formulas f is the net's value
//! for the side to move, and S is the sigmoid. Start with `triplet`.

mod outcome;
mod policy;
mod score;
#[cfg(test)]
mod tests;
mod totals;
mod triplet;

use super::config::Objective;
use super::sample::{Sample, Triplet};

pub(crate) use totals::Totals;

/// A row here gives a term its weight in the loss, its `loss_NAME` in the metrics and its chart.
pub(crate) const TERMS: &[Term] =
    &[triplet::RANKING, triplet::EQUALITY, outcome::TERM, score::TERM, policy::TERM];

pub(crate) struct Term {
    pub(crate) name: &'static str,
    /// The title of its chart in a report, and a line for a reader who has not seen the manual.
    pub(crate) title: &'static str,
    pub(crate) note: &'static str,
    formula: Formula,
}

enum Formula {
    /// It is weighted by the key `objective.WEIGHT_weight`, and gives `None` where it does not apply.
    Triplet { weight: &'static str, cost: fn(&Objective, &Triplet, &Values) -> Option<Cost> },
    /// From a policy's logits to the cost. It also sets their gradients.
    Choice(fn(&[f32], &mut [f32]) -> f32),
}

/// f of a triplet's positions.
struct Values {
    p: Option<f32>,
    q: f32,
    r: Option<f32>,
    later: Option<f32>,
}

/// What one triplet costs in one term, as a function of some x that is made of f(p), f(q) and f(r).
struct Cost {
    value: f32,
    /// Of the value in x.
    derivative: f32,
    /// The derivatives of x in f(p), f(q) and f(r).
    partials: [f32; 3],
    /// A factor on the term's weight.
    emphasis: f32,
}

impl Cost {
    /// -[y log S(x) + (1 - y) log S(-x)].
    fn cross_entropy(x: f32, y: f32, partials: [f32; 3]) -> Self {
        let small = (-x.abs()).exp();
        let sigmoid = if x >= 0.0 { 1.0 } else { small } / (1.0 + small);
        Self {
            value: (1.0 + small).ln() + x.max(0.0) - x * y,
            derivative: sigmoid - y,
            partials,
            emphasis: 1.0,
        }
    }
}

/// The terms, weighted as a config says.
#[derive(Clone)]
pub(crate) struct Loss {
    objective: Objective,
    weights: [f32; TERMS.len()],
}

impl Loss {
    pub(crate) fn new(objective: &Objective) -> Self {
        let weights = std::array::from_fn(|index| match TERMS[index].formula {
            Formula::Triplet { weight, .. } => objective.weight(weight) as f32,
            Formula::Choice(_) => 1.0,
        });
        Self { objective: objective.clone(), weights }
    }

    /// Adds the samples' losses to `totals`, and returns each loss's gradient in its `logits`.
    pub(super) fn gradients(&self, samples: &[Sample], logits: &[f32], totals: &mut Totals) -> Vec<f32> {
        let mut gradients = vec![0.0; logits.len()];
        let mut start = 0;
        for sample in samples {
            let range = start..start + sample.logit_count();
            start = range.end;
            let logits = &logits[range.clone()];
            let gradients = &mut gradients[range];
            let loss = match sample {
                Sample::Triplet(triplet) => self.of_triplet(triplet, logits, gradients, totals),
                Sample::Choice(_) => Self::of_choice(logits, gradients, totals),
            };
            totals.loss.add(loss);
        }
        gradients
    }

    fn of_triplet(
        &self,
        triplet: &Triplet,
        logits: &[f32],
        gradients: &mut [f32],
        totals: &mut Totals,
    ) -> f32 {
        let leaves = triplet.leaves();
        let mut logits = logits.iter();
        let [p, q, r, later] = leaves.map(|leaf| Some(leaf?.sign * logits.next()?));
        let f = Values { p, q: q.unwrap_or_default(), r, later };
        let mut loss = 0.0;
        let mut in_values = [0.0; 3];
        for (index, (term, weight)) in TERMS.iter().zip(self.weights).enumerate() {
            if let Formula::Triplet { cost, .. } = term.formula
                && weight > 0.0
                && let Some(cost) = cost(&self.objective, triplet, &f)
            {
                let weight = weight * cost.emphasis;
                loss += weight * cost.value;
                for (gradient, partial) in in_values.iter_mut().zip(cost.partials) {
                    *gradient += weight * cost.derivative * partial;
                }
                totals.terms[index].add(cost.value);
            }
        }
        let in_logits =
            leaves.iter().zip(in_values).filter_map(|(leaf, gradient)| Some(leaf.as_ref()?.sign * gradient));
        gradients.iter_mut().zip(in_logits).for_each(|(slot, gradient)| *slot = gradient);
        if let Some(r) = f.r {
            totals.accuracy.add(f32::from(r > f.q));
        }
        loss
    }

    fn of_choice(logits: &[f32], gradients: &mut [f32], totals: &mut Totals) -> f32 {
        totals.accuracy.add(f32::from(logits[1..].iter().all(|&other| logits[0] > other)));
        let mut loss = 0.0;
        for (term, mean) in TERMS.iter().zip(&mut totals.terms) {
            if let Formula::Choice(cost) = term.formula {
                let cost = cost(logits, gradients);
                mean.add(cost);
                loss += cost;
            }
        }
        loss
    }
}
