//! The objective written out under autograd: an independent check of the gradients in `loss`.

use tch::{Kind, Tensor};

use crate::train::config::Objective;
use crate::train::sample::Sample;
use crate::train::tests::{config, samples};
use crate::train::{Loss, Totals};

fn cross_entropy(x: &Tensor, y: &Tensor) -> Tensor {
    -(y * x.log_sigmoid() + (-y + 1.0) * (-x).log_sigmoid())
}

fn formula(objective: &Objective, sample: &Sample, logits: &Tensor) -> Tensor {
    let Sample::Triplet(triplet) = sample else { return -logits.log_softmax(0, Kind::Float).get(0) };
    let mut logits = logits.unbind(0).into_iter();
    let [p, q, r, later] = triplet.leaves().map(|leaf| Some(f64::from(leaf?.sign) * logits.next()?));
    let q = q.unwrap();
    let mut loss = Tensor::from(0.0_f32);
    let forecast = &q * objective.outcome_scale;
    if let Some(r) = r {
        loss -= (r - &q).log_sigmoid() * objective.weight("triplet");
    }
    if let Some(sum) = p.map(|p| p + &q) {
        let equality = -sum.log_sigmoid() - (-sum).log_sigmoid() - 4_f64.ln();
        loss += equality * objective.kappa * objective.weight("triplet");
    }
    if let Some(mut target) = triplet.outcome.map(Tensor::from) {
        if let Some(later) = later {
            target = target.lerp(&(later.detach() * objective.outcome_scale).sigmoid(), objective.bootstrap);
        }
        let ramp = 1.0 + objective.outcome_ramp * (2.0 * f64::from(triplet.progress) - 1.0);
        loss += cross_entropy(&forecast, &target) * ramp * objective.weight("outcome");
    }
    if let Some(target) = triplet.score.map(Tensor::from) {
        let floor = cross_entropy(&target.logit(None), &target);
        loss += (cross_entropy(&forecast, &target) - floor) * objective.weight("score");
    }
    loss
}

#[test]
fn the_loss_and_its_gradients_are_autograds() {
    let every_term = "objective.kappa=2 objective.triplet_weight=0.7 objective.score_weight=1.5 \
        objective.bootstrap=0.6 objective.outcome_ramp=0.8 objective.lifted_pairs=0.1";
    for settings in [every_term, "model.head=policy model.skip=false"] {
        let config = config(settings);
        for (index, mut sample) in samples(&config).into_iter().enumerate() {
            if let Sample::Triplet(triplet) = &mut sample {
                triplet.score = (index % 3 == 0).then_some(0.05 + (index % 10) as f32 / 10.0);
            }
            let logits: Vec<f32> =
                (0..sample.logit_count()).map(|at| 4.0 * ((7 * index + at) as f32).sin()).collect();
            let tensor = Tensor::from_slice(&logits).set_requires_grad(true);
            let loss = formula(&config.objective, &sample, &tensor);
            loss.backward();

            let mut totals = Totals::default();
            let gradients = Loss::new(&config.objective).gradients(&[sample], &logits, &mut totals);
            assert!((totals.loss.get().unwrap() - loss.double_value(&[])).abs() < 1e-4, "{settings}");
            assert!(tensor.grad().allclose(&Tensor::from_slice(&gradients), 0.0, 1e-5, false), "{settings}");
        }
    }
}
