//! The loss of `objective` on tensors, for autograd.

use tch::{Kind, Tensor};

use crate::config::Objective;
use crate::sample::{Leaf, Sample};

/// The summed loss of `samples`, which are all of one kind.
pub(super) fn sum(objective: &Objective, samples: &[Sample], logits: &Tensor) -> Tensor {
    match samples.first() {
        Some(Sample::Choice(_)) => choices(samples, logits),
        _ => triplets(objective, samples, logits),
    }
}

fn triplets(objective: &Objective, samples: &[Sample], logits: &Tensor) -> Tensor {
    let Columns { p, q, r, has_p, has_r, has_result, result } = Columns::new(samples, logits);

    let ranking = -(r - &q).log_sigmoid();
    let kept = p + &q;
    let equality = -kept.log_sigmoid() - (-&kept).log_sigmoid() - 2.0 * std::f64::consts::LN_2;
    let win = q * objective.outcome_scale;
    let outcome = -(&result * win.log_sigmoid() + (-&result + 1.0) * (-&win).log_sigmoid());

    let triplet: Tensor = ranking * has_r + equality * has_p * objective.kappa;
    (triplet * objective.triplet_weight + outcome * has_result * objective.outcome_weight).sum(Kind::Float)
}

/// f(p), f(q) and f(r) for each triplet, with a 0 or 1 for what may be absent.
struct Columns {
    p: Tensor,
    q: Tensor,
    r: Tensor,
    has_p: Tensor,
    has_r: Tensor,
    has_result: Tensor,
    result: Tensor,
}

impl Columns {
    fn new(samples: &[Sample], logits: &Tensor) -> Self {
        let mut rows: [Vec<i64>; 3] = Default::default();
        let mut signs: [Vec<f32>; 3] = Default::default();
        let (mut results, mut has_results, mut next) = (Vec::new(), Vec::new(), 0);
        for sample in samples {
            let Sample::Triplet(triplet) = sample else { continue };
            for (column, leaf) in [triplet.p, Some(triplet.q), triplet.r].into_iter().enumerate() {
                rows[column].push(if leaf.is_some() { next } else { 0 });
                signs[column].push(leaf.map_or(0.0, |Leaf { sign, .. }| sign));
                next += i64::from(leaf.is_some());
            }
            results.push(triplet.outcome.unwrap_or(0.0));
            has_results.push(f32::from(triplet.outcome.is_some()));
        }
        let floats = |values: &[f32]| Tensor::from_slice(values).to(logits.device());
        let signs = signs.map(|signs| floats(&signs));
        let [p, q, r] = [0, 1, 2].map(|column| {
            logits.index_select(0, &Tensor::from_slice(&rows[column]).to(logits.device())) * &signs[column]
        });
        let (has_p, has_r) = (signs[0].abs(), signs[2].abs());
        Self { p, q, r, has_p, has_r, has_result: floats(&has_results), result: floats(&results) }
    }
}

fn choices(samples: &[Sample], logits: &Tensor) -> Tensor {
    let widest = samples.iter().map(Sample::logit_count).max().unwrap_or(1);
    let mut places = Vec::new();
    for (row, sample) in samples.iter().enumerate() {
        places.extend((0..sample.logit_count()).map(|column| (row * widest + column) as i64));
    }
    let illegal =
        Tensor::full([(samples.len() * widest) as i64], f64::NEG_INFINITY, (Kind::Float, logits.device()));
    let table = illegal.index_copy(0, &Tensor::from_slice(&places).to(logits.device()), logits);
    -table.view([-1, widest as i64]).log_softmax(1, Kind::Float).select(1, 0).sum(Kind::Float)
}
