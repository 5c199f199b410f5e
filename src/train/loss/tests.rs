use super::*;
use crate::net::Placement;
use crate::train::sample::{Choice, Leaf};
use crate::train::tests::{assert_near, config};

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
    assert!(right.loss.get() < wrong.loss.get());
    assert_eq!((right.accuracy.get(), wrong.accuracy.get()), (Some(1.0), Some(0.0)));
    assert!(gradients[1] > 0.0 && gradients[2] < 0.0, "descent lowers f(q) and raises f(r)");
}

#[test]
fn every_weight_in_the_config_belongs_to_a_term() {
    let key = |term: &Term| match term.formula {
        Formula::Triplet { weight, .. } => Some(format!("{weight}_weight")),
        Formula::Choice(_) => None,
    };
    let keys: std::collections::BTreeSet<_> = TERMS.iter().filter_map(key).collect();
    assert!(keys.iter().eq(config("").objective.weights.keys()));
}
