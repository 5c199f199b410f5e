//! Seeded simulations which show that the errors mean what they say. `--nocapture` prints the rates.

use std::f64::consts::LN_10;

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::*;
use crate::lab::arena::Tally;

/// Plays a pair with an expected `score`. The opening favours one colour, which ties the two games
/// together as real openings do.
fn play_pair(tally: &mut Tally, score: f64, rng: &mut Xoshiro256PlusPlus) {
    for bias in [BIAS, -BIAS] {
        let win = score + bias - DRAW_RATE / 2.0;
        let roll: f64 = rng.random();
        tally.add(usize::from(roll < win) + usize::from(roll < win + DRAW_RATE));
    }
}

const BIAS: f64 = 0.12;
const DRAW_RATE: f64 = 0.3;

fn play(pairs: usize, elo: f64, rng: &mut Xoshiro256PlusPlus) -> Tally {
    let mut tally = Tally::default();
    (0..pairs).for_each(|_| play_pair(&mut tally, score_of(elo), rng));
    tally
}

/// The score at which [`play_pair`] shows this much normalised Elo.
fn score_of_normalized(elo: f64) -> f64 {
    (0..50).fold(0.5, |score: f64, _| {
        let variance = score * (1.0 - score) - BIAS * BIAS - DRAW_RATE / 4.0;
        0.5 + elo * LN_10 / 800.0 * variance.sqrt()
    })
}

fn rate(trials: usize, mut happens: impl FnMut() -> bool) -> f64 {
    (0..trials).filter(|_| happens()).count() as f64 / trials as f64
}

#[test]
fn the_interval_of_a_match_covers_95_percent() {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
    for (pairs, elo) in [(50, 0.0), (50, 150.0), (500, 30.0)] {
        let covered = rate(10_000, || {
            let found = play(pairs, elo, &mut rng).estimate();
            (found.elo - elo).abs() <= found.elo_error
        });
        println!("{pairs} pairs at {elo} Elo: {:.1}% covered", 100.0 * covered);
        assert!((0.935..0.96).contains(&covered), "{covered}");
    }
}

#[test]
fn the_interval_of_a_rating_covers_95_percent() {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(2);
    let truth = [0.0, 40.0, 90.0, 160.0];
    let pairings = [[0, 1], [0, 2], [0, 3], [1, 2], [1, 3], [2, 3]];
    let covered = rate(4_000, || {
        let tallies = pairings.map(|[a, b]| play(25, truth[a] - truth[b], &mut rng));
        let fit = RatingFit::new(4, &pairings, &tallies, 0).unwrap();
        (fit.elos()[3] - truth[3]).abs() <= fit.errors().unwrap()[3]
    });
    println!("round robin of 4, 25 pairs each: {:.1}% covered", 100.0 * covered);
    assert!((0.93..0.965).contains(&covered), "{covered}");
}

#[test]
fn the_sprt_errs_at_its_stated_rates() {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(3);
    for model in [EloModel::Normalized, EloModel::Logistic] {
        let test = Sprt { model, ..Sprt::parse("0,40,0.05,0.1").unwrap() };
        for (elo, wrong, stated) in
            [(test.elo0, Decision::H1, test.alpha), (test.elo1, Decision::H0, test.beta)]
        {
            let score = if model == EloModel::Logistic { score_of(elo) } else { score_of_normalized(elo) };
            let erred = rate(1_500, || {
                let mut tally = Tally::default();
                loop {
                    play_pair(&mut tally, score, &mut rng);
                    match test.decide(test.llr(&tally.pentanomial)) {
                        Decision::Undecided => {}
                        decision => return decision == wrong,
                    }
                }
            });
            println!("{model:?} at {elo} Elo: {:.1}% wrong, {:.0}% stated", 100.0 * erred, 100.0 * stated);
            assert!((0.6..1.3).contains(&(erred / stated)), "{erred}");
        }
    }
}
