use super::cost::{Formula, Term};
use super::{Loss, TERMS, Totals, reference};
use crate::net::Placement;
use crate::train::config::Objective;
use crate::train::sample::{Choice, Leaf, Sample, Triplet};
use crate::train::tests::{assert_near, config, samples};

fn leaf(sign: f32) -> Leaf {
    Leaf { placement: Placement::default(), sign }
}

fn triplet(signs: [f32; 3], outcome: Option<f32>) -> Sample {
    let [p, q, r] = signs.map(leaf);
    Sample::Triplet(Triplet { p: Some(p), r: Some(r), outcome, ..Triplet::of(q) })
}

fn scored(settings: &str, sample: Sample, logits: &[f32]) -> (Totals, Vec<f32>) {
    let mut totals = Totals::default();
    let gradients = Loss::new(&config(settings).objective).gradients(&[sample], logits, &mut totals);
    (totals, gradients)
}

fn term(totals: &Totals, name: &str) -> Option<f64> {
    totals.terms().find(|term| term.0 == name).map(|term| term.1)
}

#[test]
fn the_loss_has_the_values_worked_out_by_hand() {
    // f(p) = 0.5, f(q) = -1.5, f(r) = 0.5, and q's side lost.
    let (totals, _) = scored("", triplet([1.0; 3], Some(0.0)), &[0.5, -1.5, 0.5]);
    assert_near(term(&totals, "ranking"), 0.126_928); // ln(1 + e^-2)
    assert_near(term(&totals, "equality"), 0.240_229); // ln(1 + e) + ln(1 + 1/e) - 2 ln 2
    assert_near(term(&totals, "outcome"), 0.493_249); // ln(1 + e^-0.45)
    assert_near(totals.loss.get(), 0.126_928 + 0.2 * 0.240_229 + 3.0 * 0.493_249);

    let flipped = scored("", triplet([-1.0, -1.0, 1.0], Some(0.0)), &[-0.5, 1.5, 0.5]);
    assert_eq!(flipped.0, totals);

    let choice = Sample::Choice(Choice { placement: Placement::default(), moves: [0, 1, 2].into() });
    assert_near(term(&scored("", choice, &[1.0, 0.0, 0.0]).0, "policy"), 0.551_445); // ln(1 + 2/e)
}

#[test]
fn a_later_forecast_blends_into_the_target_and_learns_nothing_itself() {
    let sample =
        Triplet { outcome: Some(1.0), later: Some(leaf(-1.0)), progress: 0.75, ..Triplet::of(leaf(1.0)) };
    let (totals, gradients) =
        scored("objective.bootstrap=0.5 objective.outcome_ramp=0.8", Sample::Triplet(sample), &[0.0, 10.0]);
    // The target is (1 + S(-3)) / 2 = 0.523713, and the weight 3 x 1.4.
    assert_near(totals.loss.get(), 4.2 * std::f64::consts::LN_2);
    assert_near(Some(gradients[0].into()), 4.2 * 0.3 * (0.5 - 0.523_713));
    assert_eq!(gradients[1], 0.0);
}

#[test]
fn the_move_played_must_leave_the_opponent_worse_off_than_a_random_one() {
    let (right, _) = scored("objective.kappa=0", triplet([1.0; 3], None), &[0.0, -1.0, 1.0]);
    let (wrong, gradients) = scored("objective.kappa=0", triplet([1.0; 3], None), &[0.0, 1.0, -1.0]);
    assert!(right.loss.get().unwrap() < wrong.loss.get().unwrap());
    assert_eq!((right.accuracy.get(), wrong.accuracy.get()), (Some(1.0), Some(0.0)));
    assert!(gradients[1] > 0.0 && gradients[2] < 0.0, "descent lowers f(q) and raises f(r)");
}

#[test]
fn every_weight_in_the_config_belongs_to_a_term() {
    let key = |term: &Term| match term.formula {
        Formula::Triplet { key, .. } => Some(format!("{key}_weight")),
        Formula::Choice(_) => None,
    };
    let keys: std::collections::BTreeSet<_> = TERMS.iter().filter_map(key).collect();
    assert!(keys.iter().eq(config("").objective.weights.keys()));
}

/// The reference's derivative in one logit, by a central difference.
fn slope(objective: &Objective, sample: &Sample, logits: &[f64], index: usize) -> f64 {
    const STEP: f64 = 1e-5;
    let loss_at = |change: f64| {
        let mut logits = logits.to_vec();
        logits[index] += change;
        reference::loss(objective, sample, &logits)
    };
    (loss_at(STEP) - loss_at(-STEP)) / (2.0 * STEP)
}

#[test]
fn the_terms_have_the_values_and_the_slopes_of_the_reference() {
    let every_part =
        "objective.kappa=2 objective.bootstrap=0.6 objective.outcome_ramp=0.8 objective.lifted_pairs=0.1";
    let mut totals_of_all = Totals::default();
    for settings in [every_part, "model.head=policy model.skip=false"] {
        let mut config = config(settings);
        // Every term gets a weight of its own, so one that the reference lacks is found here.
        for (index, weight) in config.objective.weights.values_mut().enumerate() {
            *weight = 0.7 + index as f64 / 2.0;
        }
        let objective = &config.objective;
        for (number, mut sample) in samples(&config).into_iter().enumerate() {
            if let Sample::Triplet(triplet) = &mut sample {
                triplet.score = (number % 3 == 0).then_some((number % 11) as f32 / 10.0);
            }
            let count = sample.logit_count();
            let logits: Vec<f32> =
                (0..count).map(|index| 4.0 * ((7 * number + index) as f32).sin()).collect();
            let mut totals = Totals::default();
            let gradients =
                Loss::new(objective).gradients(std::slice::from_ref(&sample), &logits, &mut totals);
            totals_of_all.merge(totals);

            let logits: Vec<f64> = logits.into_iter().map(f64::from).collect();
            assert_near(totals.loss.get(), reference::loss(objective, &sample, &logits));
            let has_later = sample.triplet().is_some_and(|triplet| triplet.later.is_some());
            for (index, gradient) in gradients.into_iter().enumerate() {
                let is_target = has_later && index == count - 1;
                let expected = if is_target { 0.0 } else { slope(objective, &sample, &logits, index) };
                assert_near(Some(gradient.into()), expected);
            }
        }
    }
    assert_eq!(totals_of_all.terms().count(), TERMS.len(), "the samples must meet every term");
}
