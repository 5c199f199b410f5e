//! The weighted sum of the terms, over a batch.

use super::cost::{Formula, Values};
use super::reference;
use super::terms::TERMS;
use super::totals::Totals;
use crate::train::config::Objective;
use crate::train::sample::{Choice, Sample, Triplet};

/// The terms, weighted as a config says.
#[derive(Clone)]
pub(crate) struct Loss {
    objective: Objective,
    /// One for each of [`TERMS`].
    weights: [f32; TERMS.len()],
}

impl Loss {
    pub(crate) fn new(objective: &Objective) -> Self {
        let weights = std::array::from_fn(|index| match TERMS[index].formula {
            Formula::Triplet { key, .. } => objective.weight(key) as f32,
            Formula::Choice(_) => 1.0,
        });
        Self { objective: objective.clone(), weights }
    }

    /// Adds the samples' losses to `totals`, and returns the derivative of their sum in each logit.
    /// `logits` has one sample's after another's, in the order of [`Sample::queries`].
    pub(in crate::train) fn gradients(
        &self,
        samples: &[Sample],
        logits: &[f32],
        totals: &mut Totals,
    ) -> Vec<f32> {
        let mut d_logits = vec![0.0; logits.len()];
        let mut start = 0;
        for sample in samples {
            let end = start + sample.logit_count();
            self.of_sample(sample, &logits[start..end], &mut d_logits[start..end], totals);
            start = end;
        }
        debug_assert_eq!(start, logits.len(), "every logit belongs to a sample");
        d_logits
    }

    /// Adds the samples' losses to `totals`, for validation.
    pub(in crate::train) fn measure(&self, samples: &[Sample], logits: &[f32], totals: &mut Totals) {
        let mut unused = vec![0.0; logits.len()];
        let mut start = 0;
        for sample in samples {
            let end = start + sample.logit_count();
            let logits = &logits[start..end];
            let loss = self.of_sample(sample, logits, &mut unused[start..end], totals);
            debug_assert!(self.is_reference(loss, sample, logits), "the terms differ from reference.rs");
            start = end;
        }
    }

    /// Returns the sample's loss, adds it to `totals`, and sets its derivative in each logit.
    #[inline]
    fn of_sample(&self, sample: &Sample, logits: &[f32], d_logits: &mut [f32], totals: &mut Totals) -> f32 {
        let loss = match sample {
            Sample::Triplet(triplet) => self.of_triplet(triplet, logits, d_logits, totals),
            Sample::Choice(_) => Self::of_choice(logits, d_logits, totals),
        };
        totals.loss.add(loss);
        loss
    }

    #[inline]
    fn of_triplet(
        &self,
        triplet: &Triplet,
        logits: &[f32],
        d_logits: &mut [f32],
        totals: &mut Totals,
    ) -> f32 {
        let f = values(triplet, logits);
        if let Some(f_r) = f.r {
            totals.accuracy.add(f32::from(f_r > f.q));
        }

        let mut loss = 0.0;
        let mut d_p = 0.0;
        let mut d_q = 0.0;
        let mut d_r = 0.0;
        for (index, (term, weight)) in TERMS.iter().zip(self.weights).enumerate() {
            if let Formula::Triplet { cost, .. } = term.formula
                && weight > 0.0
                && let Some(cost) = cost(&f, weight, triplet, &self.objective)
            {
                debug_assert!(f.p.is_some() || cost.d_p == 0.0, "{} has a derivative in no p", term.name);
                debug_assert!(f.r.is_some() || cost.d_r == 0.0, "{} has a derivative in no r", term.name);
                loss += cost.weight * cost.value;
                d_p += cost.d_p;
                d_q += cost.d_q;
                d_r += cost.d_r;
                totals.terms[index].add(cost.value);
            }
        }

        // f(x) = sign * logit, so a derivative takes the same sign. The later position is only a
        // target, and its derivative stays zero.
        let mut next = 0;
        for (leaf, d_value) in triplet.leaves().into_iter().zip([d_p, d_q, d_r]) {
            if let Some(leaf) = leaf {
                d_logits[next] = leaf.sign * d_value;
                next += 1;
            }
        }
        loss
    }

    fn of_choice(logits: &[f32], d_logits: &mut [f32], totals: &mut Totals) -> f32 {
        let played = logits[Choice::PLAYED];
        let others = &logits[Choice::PLAYED + 1..];
        totals.accuracy.add(f32::from(others.iter().all(|&other| played > other)));

        let mut loss = 0.0;
        for (index, term) in TERMS.iter().enumerate() {
            if let Formula::Choice(cost) = term.formula {
                let cost = cost(logits, d_logits);
                loss += cost;
                totals.terms[index].add(cost);
            }
        }
        loss
    }

    /// Whether `loss` is what the reference gives, but for rounding.
    fn is_reference(&self, loss: f32, sample: &Sample, logits: &[f32]) -> bool {
        let logits: Vec<f64> = logits.iter().copied().map(f64::from).collect();
        let error = f64::from(loss) - reference::loss(&self.objective, sample, &logits);

        // Rounding grows with the logits, and with all that multiplies them.
        let size = 1.0 + logits.iter().map(|logit| logit.abs()).fold(0.0, f64::max);
        let weights = f64::from(self.weights.iter().sum::<f32>());
        let factor = weights * (1.0 + self.objective.kappa + self.objective.outcome_scale);
        // A net that has diverged overflows, which is for the training loop to report.
        !error.is_finite() || error.abs() <= 1e-5 * size * factor
    }
}

/// The net gives a logit for each leaf that is present, and f(x) is that times the leaf's sign.
#[inline]
fn values(triplet: &Triplet, logits: &[f32]) -> Values {
    let mut logits = logits.iter();
    let [p, q, r, later] = triplet.leaves().map(|leaf| Some(leaf?.sign * logits.next()?));
    Values { p, q: q.expect("every triplet has a q"), r, later }
}
