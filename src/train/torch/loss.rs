//! The loss of `objective` on tensors, for autograd.

use tch::{Kind, Tensor};

use crate::config::Objective;
use crate::sample::{Sample, Triplet};

/// The summed loss of `samples`, which are all of one kind.
pub(super) fn sum(objective: &Objective, samples: &[Sample], logits: &Tensor) -> Tensor {
    match samples.first() {
        Some(Sample::Choice(_)) => choices(samples, logits),
        _ => triplets(objective, samples, logits),
    }
}

fn triplets(objective: &Objective, samples: &[Sample], logits: &Tensor) -> Tensor {
    let triplets: Vec<&Triplet> = samples.iter().filter_map(Sample::triplet).collect();
    let column = |value: fn(&Triplet) -> f32| {
        Tensor::from_slice(&triplets.iter().map(|triplet| value(triplet)).collect::<Vec<_>>())
            .to(logits.device())
    };
    let [(p, has_p), (q, _), (r, has_r), (later, has_later)] = values(&triplets, logits);

    let ranking = -(r - &q).log_sigmoid();
    let kept = p + &q;
    let equality = -kept.log_sigmoid() - (-&kept).log_sigmoid() - 2.0 * std::f64::consts::LN_2;

    let (win, forecast) = (q * objective.outcome_scale, (later.detach() * objective.outcome_scale).sigmoid());
    let result = column(|triplet| triplet.outcome.unwrap_or(0.0));
    let target = result.lerp_tensor(&forecast, &(has_later * objective.bootstrap));
    let outcome = -(&target * win.log_sigmoid() + (-&target + 1.0) * (-&win).log_sigmoid());
    let ramp = column(|triplet| 2.0 * triplet.progress - 1.0) * objective.outcome_ramp + 1.0;
    let outcome_weight =
        column(|triplet| f32::from(triplet.outcome.is_some())) * ramp * objective.outcome_weight;

    let triplet: Tensor = ranking * has_r + equality * has_p * objective.kappa;
    (triplet * objective.triplet_weight + outcome * outcome_weight).sum(Kind::Float)
}

/// For each of [`Triplet::leaves`], a column of f and one of 0 or 1 for whether the leaf is there.
fn values(triplets: &[&Triplet], logits: &Tensor) -> [(Tensor, Tensor); 4] {
    let mut columns: [(Vec<i64>, Vec<f32>); 4] = Default::default();
    let mut next = 0;
    for triplet in triplets {
        for ((rows, signs), leaf) in columns.iter_mut().zip(triplet.leaves()) {
            rows.push(if leaf.is_some() { next } else { 0 });
            signs.push(leaf.map_or(0.0, |leaf| leaf.sign));
            next += i64::from(leaf.is_some());
        }
    }
    columns.map(|(rows, signs)| {
        let signs = Tensor::from_slice(&signs).to(logits.device());
        (logits.index_select(0, &Tensor::from_slice(&rows).to(logits.device())) * &signs, signs.abs())
    })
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
