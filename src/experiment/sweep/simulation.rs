//! Made-up sweeps of known strengths, which show that the errors mean what they say. `--nocapture`
//! prints the rates.

use std::f64::consts::TAU;

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus as Generator;

use super::narrowing::Narrowing;
use super::pairing::{Lineup, MiniMatch, Results};
use super::ratings::{Ratings, mean};
use crate::lab::arena::Tally;
use crate::lab::stats::score_of;

/// `heuristic` and `material`.
const OPPONENTS: [f64; 2] = [-100.0, -450.0];
const SWEEPS: usize = 400;

/// Each setting's true Elo, and the standard deviation that a seed adds to it.
struct World<'a> {
    settings: &'a [(f64, f64)],
    seeds: usize,
    games_per_net: u64,
}

impl World<'_> {
    fn play(&self, rng: &mut Generator) -> (Lineup, Results) {
        let settings = (0..self.settings.len()).map(|index| index * self.seeds..(index + 1) * self.seeds);
        let lineup = Lineup { settings: settings.collect(), weights: vec![0.25; 2] };
        let mut normal =
            || (-2.0 * (1.0 - rng.random::<f64>()).ln()).sqrt() * (TAU * rng.random::<f64>()).cos();
        let nets = self.settings.iter().flat_map(|setting| vec![setting; self.seeds]);
        let elos: Vec<f64> = nets.map(|(elo, spread)| elo + spread * normal()).chain(OPPONENTS).collect();
        let mut mini_match = |&MiniMatch { players: [a, b], games, .. }: &MiniMatch| {
            let score = score_of(elos[a] - elos[b]);
            let mut tally = Tally::default();
            // Level players draw a quarter of their games, and an opening favours one colour.
            let closeness = score * (1.0 - score);
            for bias in [0.4, -0.4].repeat(games as usize / 2) {
                let win = score + (bias - 0.5) * closeness;
                let roll = rng.random::<f64>();
                tally.add(usize::from(roll < win) + usize::from(roll < win + closeness));
            }
            tally
        };
        let results =
            lineup.play(self.games_per_net, |round| Ok(round.iter().map(&mut mini_match).collect()));
        (lineup, results.unwrap())
    }

    fn sweeps(&self) -> Vec<Ratings> {
        let mut rng = Generator::seed_from_u64(1);
        let rate = |(lineup, results)| Ratings::new(&lineup, &results).unwrap();
        (0..SWEEPS).map(|_| rate(self.play(&mut rng))).collect()
    }

    /// How often the interval of `these` less `those` holds the truth, and its mean half-width.
    /// With no `those` it is against the leaders, as in the ranking.
    fn coverage(&self, sweeps: &[Ratings], these: &[usize], those: &[usize]) -> (f64, f64) {
        let truths: Vec<f64> = self.settings.iter().map(|setting| setting.0).chain(OPPONENTS).collect();
        let truth = |entrants: &[usize]| mean(&entrants.iter().map(|&one| truths[one]).collect::<Vec<_>>());
        let judge = |ratings: &Ratings| {
            let those = if those.is_empty() { &ratings.leaders } else { those };
            let found = ratings.compare(these, those, 1);
            (f64::from((found.elo - (truth(these) - truth(those))).abs() <= found.elo_error), found.elo_error)
        };
        let (hits, errors): (Vec<_>, Vec<_>) = sweeps.iter().map(judge).unzip();
        (mean(&hits), mean(&errors))
    }
}

#[test]
fn the_forecast_of_narrower_errors_comes_true() {
    for (spread, games_per_net, advice) in [(0.0, 40, "games"), (80.0, 400, "seeds")] {
        let sweeps =
            |seeds, games_per_net| World { settings: &[(0.0, spread); 2], seeds, games_per_net }.sweeps();
        let narrowing = |ratings: &Ratings| Narrowing::of(ratings, 3, games_per_net);
        let forecasts: Vec<_> = sweeps(3, games_per_net).iter().filter_map(narrowing).collect();
        let forecast = |error: fn(&Narrowing) -> f64| mean(&forecasts.iter().map(error).collect::<Vec<_>>());
        let found = |sweeps: Vec<Ratings>| {
            mean(&sweeps.iter().map(|ratings| ratings.compare(&[1], &[0], 2).elo_error).collect::<Vec<_>>())
        };
        let of_games = forecast(|it| it.with_twice_the_games) / found(sweeps(3, 2 * games_per_net));
        let of_seeds = forecast(|it| it.with_twice_the_seeds) / found(sweeps(6, games_per_net));
        let advised =
            forecasts.iter().filter(|it| it.advice == advice).count() as f64 / forecasts.len() as f64;
        println!(
            "forecast over found: {of_games:.2} with games, {of_seeds:.2} with seeds; {advice} in {advised:.2}"
        );
        assert!((0.85..1.2).contains(&of_games) && (0.85..1.2).contains(&of_seeds) && advised > 0.6);
    }
}

#[test]
fn intervals_cover_with_few_seeds_and_any_seed_variance() {
    for (seeds, spread, games_per_net) in
        [(3, 0.0, 200), (3, 15.0, 200), (3, 50.0, 200), (2, 30.0, 200), (3, 15.0, 20), (1, 20.0, 200)]
    {
        let settings = [0.0, 10.0, -20.0, -60.0, -50.0, -80.0].map(|elo| (elo, spread));
        let world = World { settings: &settings, seeds, games_per_net };
        let sweeps = world.sweeps();
        let each: Vec<f64> = (0..6).map(|setting| world.coverage(&sweeps, &[setting], &[]).0).collect();
        let effect = world.coverage(&sweeps, &[0, 1, 2], &[3, 4, 5]).0;
        let opponent = world.coverage(&sweeps, &[6], &[]).0;
        println!(
            "{seeds} seeds that differ by {spread}, {games_per_net} games a net: settings {:.3}, a key's effect \
             {effect:.3}, an opponent {opponent:.3}",
            mean(&each)
        );
        assert!((0.93..0.985).contains(&mean(&each)) && effect > 0.91 && opponent > 0.91);
    }
}

#[test]
fn a_hopeless_or_erratic_setting_does_not_blur_the_others() {
    let steady = [(0.0, 15.0), (10.0, 15.0), (-20.0, 15.0), (-40.0, 15.0)];
    let error_beside = |others: &[(f64, f64)], least_coverage: f64| {
        let world = World { settings: &[&steady[..], others].concat(), seeds: 3, games_per_net: 200 };
        let sweeps = world.sweeps();
        let (covered, error) = world.coverage(&sweeps, &[0], &[1]);
        let (other, _) = world.coverage(&sweeps, &[4], &[]);
        println!("beside {others:?}: {covered:.3} covered, within {error:.0}; the first of those {other:.3}");
        assert!(covered > 0.92 && other > least_coverage);
        error
    };
    let usual = error_beside(&[(-30.0, 15.0), (-10.0, 15.0)], 0.92);
    assert!(error_beside(&[(-700.0, 100.0), (-850.0, 100.0)], 0.9) < 1.2 * usual);
    assert!(error_beside(&[(-60.0, 120.0), (-10.0, 15.0)], 0.8) < 1.3 * usual);
}

#[test]
fn intervals_cover_when_two_settings_are_far_ahead() {
    for spread in [30.0, 90.0] {
        let settings = [(0.0, 30.0), (-20.0, 30.0), (-300.0, spread), (-320.0, spread), (-400.0, spread)];
        let world = World { settings: &settings, seeds: 2, games_per_net: 200 };
        let sweeps = world.sweeps();
        let near = world.coverage(&sweeps, &[0], &[1]).0;
        let far = world.coverage(&sweeps, &[2], &[]).0;
        println!("two far ahead of three whose seeds differ by {spread}: {near:.3} and {far:.3}");
        assert!(near > 0.92 && far > 0.9);
    }
}

#[test]
fn the_winner_among_equals_is_seldom_called_better() {
    let sweeps = World { settings: &[(0.0, 15.0); 10], seeds: 2, games_per_net: 100 }.sweeps();
    let is_level =
        |ratings: &&Ratings| ratings.compare(&[0], &ratings.leaders[..1], ratings.leaders.len()).within_noise;
    let share = sweeps.iter().filter(is_level).count() as f64 / SWEEPS as f64;
    println!("one of ten equals is within the noise of the best: {share:.3}");
    assert!(share > 0.93);
}

#[test]
fn a_shut_out_is_marked() {
    let world = World { settings: &[(0.0, 0.0), (20.0, 0.0), (-5000.0, 0.0)], seeds: 2, games_per_net: 100 };
    let (lineup, results) = world.play(&mut Generator::seed_from_u64(1));
    let ratings = Ratings::new(&lineup, &results).unwrap();
    let close = ratings.compare(&[0], &[1], 1);
    let hopeless = ratings.compare(&[2], &[1], 1);
    assert!(!close.one_sided && hopeless.one_sided && hopeless.elo < -600.0, "{close:?} {hopeless:?}");
}

#[test]
fn every_net_plays_its_games_and_no_more_however_many_there_are() {
    for (settings, seeds, games_per_net) in [(1, 1, 6), (3, 3, 58), (40, 3, 200)] {
        let world = World { settings: &vec![(0.0, 30.0); settings], seeds, games_per_net };
        let (lineup, results) = world.play(&mut Generator::seed_from_u64(1));
        let mut games = vec![0; lineup.players()];
        for (pairing, tally) in results.pairings.iter().zip(&results.tallies) {
            pairing.iter().for_each(|&player| games[player] += tally.games());
        }
        assert_eq!(games[..lineup.nets()], vec![games_per_net; settings * seeds]);
        let of_opponents = &games[lineup.nets()..];
        assert!(!of_opponents.is_empty());
        assert!(of_opponents.iter().all(|&games| games >= 2 * lineup.nets() as u64));
    }
}
