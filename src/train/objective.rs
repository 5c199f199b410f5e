//! The loss, and its slope in each of the net's outputs.
//!
//! With f for the side to move and S the sigmoid, a triplet costs
//!
//! ```text
//! ranking   -log S(f(r) - f(q))                          the move played leaves the opponent worse off
//! equality  -log S(f(p) + f(q)) - log S(-f(p) - f(q))    a good move keeps the value: f(p) = -f(q)
//! outcome   cross-entropy of S(scale f(q)) and the result, or its blend with a later forecast
//! score     cross-entropy of S(scale f(q)) and the result that q's score forecasts
//! ```
//!
//! and a policy's choice costs the cross-entropy of its softmax and the move played.

use std::f32::consts::LN_2;

use serde::{Deserialize, Serialize};

use crate::train::config::Objective;
use crate::train::sample::{Sample, Triplet};

/// A sum and the number of values in it.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Mean {
    sum: f64,
    count: u64,
}

impl Mean {
    fn add(&mut self, value: f32) {
        self.sum += f64::from(value);
        self.count += 1;
    }

    pub(crate) fn get(self) -> Option<f64> {
        (self.count > 0).then(|| self.sum / self.count as f64)
    }
}

/// The weighted loss, each of its terms unweighted, and how often the net chose as the player did.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Totals {
    pub(crate) loss: Mean,
    pub(crate) ranking: Mean,
    pub(crate) equality: Mean,
    pub(crate) outcome: Mean,
    #[serde(default)]
    pub(crate) score: Mean,
    pub(crate) policy: Mean,
    pub(crate) accuracy: Mean,
}

impl Totals {
    pub(crate) fn merge(&mut self, mut other: Self) {
        for (mine, theirs) in self.means().into_iter().zip(other.means()) {
            mine.sum += theirs.sum;
            mine.count += theirs.count;
        }
    }

    fn means(&mut self) -> [&mut Mean; 7] {
        let Self { loss, ranking, equality, outcome, score, policy, accuracy } = self;
        [loss, ranking, equality, outcome, score, policy, accuracy]
    }
}

/// Adds the samples' losses to `totals`, and sets `slopes` to each loss's derivative in `logits`.
pub(super) fn score(
    objective: &Objective,
    samples: &[Sample],
    logits: &[f32],
    slopes: &mut [f32],
    totals: &mut Totals,
) {
    slopes.fill(0.0);
    let mut start = 0;
    for sample in samples {
        let range = start..start + sample.logit_count();
        start = range.end;
        let (logits, slopes) = (&logits[range.clone()], &mut slopes[range]);
        let loss = match sample {
            Sample::Triplet(triplet) => triplet_loss(objective, triplet, logits, slopes, totals),
            Sample::Choice(_) => choice_loss(logits, slopes, totals),
        };
        totals.loss.add(loss);
    }
}

/// -[y log S(x) + (1 - y) log S(-x)], and its derivative in x.
fn cross_entropy(x: f32, y: f32) -> (f32, f32) {
    let small = (-x.abs()).exp();
    let sigmoid = if x >= 0.0 { 1.0 } else { small } / (1.0 + small);
    ((1.0 + small).ln() + x.max(0.0) - x * y, sigmoid - y)
}

fn entropy(y: f32) -> f32 {
    [y, 1.0 - y].iter().map(|&share| -share * share.max(f32::MIN_POSITIVE).ln()).sum()
}

fn triplet_loss(
    objective: &Objective,
    triplet: &Triplet,
    logits: &[f32],
    slopes: &mut [f32],
    totals: &mut Totals,
) -> f32 {
    let at_q = usize::from(triplet.p.is_some());
    let f_q = triplet.q.sign * logits[at_q];
    let (mut loss, mut slope_q) = (0.0, 0.0);

    if let Some(r) = triplet.r {
        let (weight, f_r) = (objective.triplet_weight as f32, r.sign * logits[at_q + 1]);
        let (ranking, slope) = cross_entropy(f_r - f_q, 1.0);
        loss += weight * ranking;
        slopes[at_q + 1] = weight * slope * r.sign;
        slope_q -= weight * slope;
        totals.ranking.add(ranking);
        totals.accuracy.add(f32::from(f_r > f_q));
    }
    if let Some(p) = triplet.p {
        let (weight, f_p) = ((objective.triplet_weight * objective.kappa) as f32, p.sign * logits[0]);
        let (half, slope) = cross_entropy(f_p + f_q, 0.5);
        // Without its floor, which would flatten the curve.
        let equality = 2.0 * (half - LN_2);
        loss += weight * equality;
        slopes[0] = weight * 2.0 * slope * p.sign;
        slope_q += weight * 2.0 * slope;
        totals.equality.add(equality);
    }
    if let Some(mut target) = triplet.outcome.filter(|_| objective.outcome_weight > 0.0) {
        let ramp = 1.0 + objective.outcome_ramp as f32 * (2.0 * triplet.progress - 1.0);
        let (weight, scale) = (ramp * objective.outcome_weight as f32, objective.outcome_scale as f32);
        if let Some(later) = triplet.later {
            // The forecast is a target, so no slope goes back into it.
            let forecast = (1.0 + (-scale * later.sign * logits[logits.len() - 1]).exp()).recip();
            target += objective.bootstrap as f32 * (forecast - target);
        }
        let (outcome, slope) = cross_entropy(scale * f_q, target);
        loss += weight * outcome;
        slope_q += weight * slope * scale;
        totals.outcome.add(outcome);
    }
    if let Some(target) = triplet.score {
        let (weight, scale) = (objective.score_weight as f32, objective.outcome_scale as f32);
        let (score, slope) = cross_entropy(scale * f_q, target);
        // Without its floor, which is the doubt in the target itself.
        let score = score - entropy(target);
        loss += weight * score;
        slope_q += weight * slope * scale;
        totals.score.add(score);
    }
    slopes[at_q] = slope_q * triplet.q.sign;
    loss
}

/// The first logit is the move played.
fn choice_loss(logits: &[f32], slopes: &mut [f32], totals: &mut Totals) -> f32 {
    let best_other = logits[1..].iter().copied().fold(f32::MIN, f32::max);
    let highest = best_other.max(logits[0]);
    slopes.iter_mut().zip(logits).for_each(|(slope, logit)| *slope = (logit - highest).exp());
    let sum: f32 = slopes.iter().sum();
    slopes.iter_mut().for_each(|slope| *slope /= sum);
    slopes[0] -= 1.0;
    let loss = sum.ln() + highest - logits[0];
    totals.policy.add(loss);
    totals.accuracy.add(f32::from(logits[0] > best_other));
    loss
}
