//! From counts of results to an Elo difference and its error.

use std::f64::consts::LN_10;
use std::fmt;

use serde::Serialize;
use statrs::distribution::{ContinuousCDF, Normal};

use crate::lab::arena::Tally;

/// With fewer, even winning every game is within chance, and the pairs say little of their own spread.
pub(crate) const FEWEST_GAMES: u64 = 10;

/// Half the width of a 95% normal interval, in standard deviations.
pub(super) const Z_95: f64 = 1.959_964;

/// The expected score of a player who is `elo` stronger.
pub(crate) fn score_of(elo: f64) -> f64 {
    1.0 / (1.0 + 10_f64.powf(-elo / 400.0))
}

/// The inverse of [`score_of`].
fn elo_of(score: f64) -> f64 {
    400.0 * (score / (1.0 - score)).log10()
}

/// The mean of independent values, and half its 95% interval.
pub(crate) fn mean_with_error(values: &[f64]) -> (f64, f64) {
    let count = values.len() as f64;
    let mean = values.iter().sum::<f64>() / count;
    let variance = values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / count;
    (mean, Z_95 * (variance / count).sqrt())
}

impl Tally {
    /// What at least one game says. An odd last game counts in the score but not in the variance.
    pub(crate) fn estimate(&self) -> Estimate {
        let games = self.games() as f64;
        Estimate::new(self.points() / games, variance(&self.pentanomial), games / 2.0, 2.0)
    }
}

/// The variance of outcomes that are evenly spaced from 0 to 1.
fn variance(counts: &[u64]) -> f64 {
    let total = counts.iter().sum::<u64>().max(1) as f64;
    let step = 1.0 / (counts.len() - 1) as f64;
    let outcomes = || counts.iter().enumerate().map(|(i, &count)| (i as f64 * step, count as f64 / total));
    let mean: f64 = outcomes().map(|(x, share)| x * share).sum();
    outcomes().map(|(x, share)| (x - mean).powi(2) * share).sum()
}

/// Which end of the interval a shut-out leaves known.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
pub(crate) enum ShutOut {
    /// Every game was won: the difference is above `elo - elo_error`.
    #[serde(rename = "lower")]
    Won,
    /// Every game was lost: the difference is below `elo + elo_error`.
    #[serde(rename = "upper")]
    Lost,
}

/// A difference in strength. Every number is finite, and errors are half a 95% interval.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub(crate) struct Estimate {
    /// The share of the points, 0 to 1.
    pub(crate) score: f64,
    pub(crate) elo: f64,
    pub(crate) elo_error: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) elo_bound: Option<ShutOut>,
    pub(crate) normalized_elo: f64,
    pub(crate) normalized_elo_error: f64,
    /// The likelihood of superiority, 0 to 1.
    pub(crate) los: f64,
    /// The games are too few for the numbers above to be trusted.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(crate) too_few_games: bool,
}

impl Estimate {
    /// From `trials` independent outcomes of `games_each` games.
    fn new(score: f64, variance: f64, trials: f64, games_each: f64) -> Self {
        let margin = if variance > 0.0 {
            Z_95 * (variance / trials).sqrt()
        } else {
            // Trials that all ended alike do not prove a variance of zero: this share of other
            // outcomes would go unseen one time in twenty.
            (1.0 - 0.05_f64.powf(1.0 / trials)) * score.max(1.0 - score)
        };
        let games = trials * games_each;
        let elo_bound = (score == 1.0).then_some(ShutOut::Won).or((score == 0.0).then_some(ShutOut::Lost));
        let elo = match elo_bound {
            // As if one more game had been drawn.
            Some(_) => elo_of((score * games + 0.5) / (games + 1.0)),
            None => elo_of(score),
        };
        let elo_error = match (score - margin > 0.0, score + margin < 1.0) {
            (true, true) => (elo_of(score + margin) - elo_of(score - margin)) / 2.0,
            (true, false) => elo - elo_of(score - margin),
            (false, true) => elo_of(score + margin) - elo,
            // So few games that the interval holds every score.
            (false, false) => elo.abs() + elo_of(0.975),
        };
        let deviations = (score - 0.5) / (margin / Z_95);
        let per_deviation = 800.0 / LN_10 / games.sqrt();
        Self {
            score,
            elo,
            elo_error,
            elo_bound,
            normalized_elo: deviations * per_deviation,
            normalized_elo_error: Z_95 * per_deviation,
            los: Normal::standard().cdf(deviations),
            too_few_games: games < FEWEST_GAMES as f64,
        }
    }
}

/// `Elo +35.2 +- 20.1`, or after a shut-out `Elo > +480`.
impl fmt::Display for Estimate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.elo_bound {
            _ if self.too_few_games => f.write_str("too few games for an Elo"),
            Some(ShutOut::Won) => write!(f, "Elo > {:+.0}", self.elo - self.elo_error),
            Some(ShutOut::Lost) => write!(f, "Elo < {:+.0}", self.elo + self.elo_error),
            None => write!(f, "Elo {:+.1} +- {:.1}", self.elo, self.elo_error),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn of_pairs(pentanomial: [u64; 5]) -> Estimate {
        let mut tally = Tally::default();
        for (half_points, &count) in pentanomial.iter().enumerate() {
            for _ in 0..count {
                tally.add(half_points / 2);
                tally.add(half_points - half_points / 2);
            }
        }
        assert_eq!(tally.pentanomial, pentanomial);
        tally.estimate()
    }

    fn assert_agrees(found: Estimate, expected: [f64; 4]) {
        let found = [found.elo, found.elo_error, found.normalized_elo, found.normalized_elo_error];
        assert!(found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 0.01), "{found:?}");
    }

    #[test]
    fn agrees_with_fastchess() {
        let single_games = Estimate::new(191.5 / 343.0, variance(&[96, 111, 136]), 343.0, 1.0);
        assert_agrees(single_games, [40.70, 30.43, 49.77, 36.77]);
        assert!((single_games.los - 0.9960).abs() < 1e-4);
        assert_agrees(of_pairs([34, 54, 63, 64, 75]), [55.58, 27.65, 57.94, 28.28]);
        let behind = of_pairs([332, 433, 498, 333, 334]);
        assert_agrees(behind, [-8.64, 10.33, -9.17, 10.96]);
        assert!((behind.los - 0.0505).abs() < 1e-4);
    }

    #[test]
    fn a_shut_out_is_a_bound() {
        // 0.05^(1/50) is a score of 94.2%.
        assert_eq!(of_pairs([0, 0, 0, 0, 50]).to_string(), "Elo > +484");
        assert_eq!(of_pairs([50, 0, 0, 0, 0]).to_string(), "Elo < -484");
        assert!(of_pairs([0, 0, 0, 0, 50]).elo > of_pairs([0, 0, 0, 1, 49]).elo);
    }

    #[test]
    fn few_games_are_called_few() {
        for pairs in [[0, 0, 0, 0, 1], [4, 0, 0, 0, 0], [0, 0, 0, 1, 1]] {
            assert_eq!(of_pairs(pairs).to_string(), "too few games for an Elo");
        }
        assert_eq!(of_pairs([0, 0, 0, 0, 5]).to_string(), "Elo > +34");
    }

    #[test]
    fn every_short_match_gives_finite_numbers_and_a_real_error() {
        for games in 1..=8 {
            for results in 0..3_usize.pow(games) {
                let mut tally = Tally::default();
                (0..games).for_each(|game| tally.add(results / 3_usize.pow(game) % 3));
                let found = tally.estimate();
                let numbers = [found.elo, found.elo_error, found.normalized_elo, found.los];
                assert!(numbers.iter().all(|x| x.is_finite()), "{tally:?}: {found:?}");
                assert!(found.elo_error > 10.0, "{tally:?}: {found:?}");
            }
        }
    }
}
