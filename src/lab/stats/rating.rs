//! The ratings of a tournament or a sweep: the Bradley-Terry model, fitted by Newton's method.

use std::f64::consts::LN_10;

use anyhow::{Context, Result};
use nalgebra::{Cholesky, DMatrix, DVector, Dyn};

use super::elo::Z_95;
use crate::lab::arena::Tally;

const ELO_PER_LOGIT: f64 = 400.0 / LN_10;

/// The games of two players, from the first one's side.
struct Pairing {
    players: [usize; 2],
    tally: Tally,
    /// Each player is given one made-up draw, shared among its opponents, which keeps the ratings
    /// finite after a shut-out.
    prior_draws: f64,
}

impl Pairing {
    fn played(&self) -> f64 {
        self.tally.games() as f64
    }

    fn with_prior(&self) -> f64 {
        self.played() + self.prior_draws
    }
}

/// The likeliest ratings, with the anchor's held at 0.
pub(crate) struct RatingFit {
    pairings: Vec<Pairing>,
    logits: DVector<f64>,
    anchor: usize,
}

impl RatingFit {
    /// Fails unless the pairings connect all the players.
    pub(crate) fn new(
        players: usize,
        pairings: &[[usize; 2]],
        tallies: &[Tally],
        anchor: usize,
    ) -> Result<Self> {
        let mut opponents = vec![0.0; players];
        pairings.as_flattened().iter().for_each(|&player| opponents[player] += 1.0);
        let pairing = |(&players, &tally): (&[usize; 2], &Tally)| Pairing {
            players,
            tally,
            prior_draws: players.iter().map(|&player| 0.5 / opponents[player]).sum(),
        };
        let pairings = pairings.iter().zip(tallies).map(pairing).collect();
        let mut fit = Self { pairings, logits: DVector::zeros(players), anchor };
        for _ in 0..200 {
            let step = fit.information(Pairing::with_prior)?.solve(&fit.gradient());
            let longest = step.amax();
            fit.logits += step / longest.max(1.0);
            if longest < 1e-9 {
                break;
            }
        }
        Ok(fit)
    }

    pub(crate) fn elos(&self) -> Vec<f64> {
        self.logits.iter().map(|logit| logit * ELO_PER_LOGIT).collect()
    }

    /// Half the 95% interval of each player's difference from the anchor, by the sandwich estimator.
    /// Each pairing's variance is that of its own pairs: draws and paired openings make it smaller than
    /// the model's.
    pub(crate) fn errors(&self) -> Result<Vec<f64>> {
        let inverse = self.inverse_information(Pairing::with_prior)?;
        let error = |player: usize| {
            let variance = |pairing: &Pairing| {
                let [a, b] = pairing.players.map(|other| inverse[(player, other)]);
                (a - b).powi(2) * (self.squared_residuals(pairing) + pairing.prior_draws / 4.0)
            };
            Z_95 * self.pairings.iter().map(variance).sum::<f64>().sqrt() * ELO_PER_LOGIT
        };
        Ok((0..self.logits.len()).map(error).collect())
    }

    /// The covariance of the Elos, where pairings are too short to have variances of their own: the
    /// model's, times a dispersion that is measured over all the pairs.
    pub(crate) fn pooled_covariance(&self) -> Result<DMatrix<f64>> {
        let sum = |term: &dyn Fn(&Pairing) -> f64| self.pairings.iter().map(term).sum::<f64>();
        let found = sum(&|pairing| self.squared_residuals(pairing));
        let modelled = sum(&|pairing| pairing.played() * self.game_variance(pairing));
        // The fit has used up a pair for each player. A few pairs' worth of the model's variance keep
        // a tiny sample from trusting its own.
        let unused = 1.0 - (self.logits.len() - 1) as f64 / (sum(&Pairing::played) / 2.0);
        let dispersion = (found + 2.0) / (modelled * unused + 2.0);
        Ok(self.inverse_information(Pairing::played)? * (dispersion * ELO_PER_LOGIT * ELO_PER_LOGIT))
    }

    fn expected_score(&self, &Pairing { players: [a, b], .. }: &Pairing) -> f64 {
        1.0 / (1.0 + (self.logits[b] - self.logits[a]).exp())
    }

    /// In the model, which knows no draws.
    fn game_variance(&self, pairing: &Pairing) -> f64 {
        let score = self.expected_score(pairing);
        score * (1.0 - score)
    }

    /// Of the points of its pairs.
    fn squared_residuals(&self, pairing: &Pairing) -> f64 {
        let expected = 2.0 * self.expected_score(pairing);
        let pairs = pairing.tally.pentanomial;
        (0..5)
            .map(|half_points| pairs[half_points] as f64 * (half_points as f64 / 2.0 - expected).powi(2))
            .sum()
    }

    /// Of the log-likelihood: each player's points, less those expected.
    fn gradient(&self) -> DVector<f64> {
        let mut gradient = DVector::zeros(self.logits.len());
        for pairing in &self.pairings {
            let points = pairing.tally.points() + pairing.prior_draws / 2.0;
            let surplus = points - pairing.with_prior() * self.expected_score(pairing);
            gradient[pairing.players[0]] += surplus;
            gradient[pairing.players[1]] -= surplus;
        }
        gradient[self.anchor] = 0.0;
        gradient
    }

    /// The Fisher information of so many `games`, with the identity's row and column for the anchor.
    fn information(&self, games: fn(&Pairing) -> f64) -> Result<Cholesky<f64, Dyn>> {
        let mut matrix = DMatrix::zeros(self.logits.len(), self.logits.len());
        for pairing in &self.pairings {
            let [a, b] = pairing.players;
            let weight = games(pairing) * self.game_variance(pairing);
            for (row, column, sign) in [(a, a, 1.0), (b, b, 1.0), (a, b, -1.0), (b, a, -1.0)] {
                if row != self.anchor && column != self.anchor {
                    matrix[(row, column)] += sign * weight;
                }
            }
        }
        matrix[(self.anchor, self.anchor)] = 1.0;
        matrix.cholesky().context("the games do not connect all the players")
    }

    fn inverse_information(&self, games: fn(&Pairing) -> f64) -> Result<DMatrix<f64>> {
        let mut inverse = self.information(games)?.inverse();
        inverse[(self.anchor, self.anchor)] = 0.0;
        Ok(inverse)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn fit_ratings(
        players: usize,
        pairings: &[[usize; 2]],
        tallies: &[Tally],
        anchor: usize,
    ) -> Vec<(f64, f64)> {
        let fit = RatingFit::new(players, pairings, tallies, anchor).unwrap();
        fit.elos().into_iter().zip(fit.errors().unwrap()).collect()
    }

    fn repeated(results: &[usize], times: usize) -> Tally {
        let mut tally = Tally::default();
        results.repeat(times).into_iter().for_each(|half_points| tally.add(half_points));
        tally
    }

    #[test]
    fn two_players_are_rated_as_in_a_match() {
        let tally = repeated(&[2, 2, 1, 0, 2, 1, 0, 2], 200);
        let ratings = fit_ratings(2, &[[0, 1]], &[tally], 1);
        let expected = tally.estimate();
        assert_eq!(ratings[1], (0.0, 0.0));
        assert!((ratings[0].0 - expected.elo).abs() < 0.1, "{ratings:?}");
        assert!((ratings[0].1 - expected.elo_error).abs() < 0.1, "{ratings:?}");
    }

    #[test]
    fn shut_outs_stay_finite_and_in_order() {
        let pairings: Vec<_> = (0..12).flat_map(|a| (a + 1..12).map(move |b| [a, b])).collect();
        for games in [2, 1000] {
            let ratings = fit_ratings(12, &pairings, &vec![repeated(&[2], games); pairings.len()], 0);
            assert!(ratings.windows(2).all(|two| two[0].0 > two[1].0), "{ratings:?}");
            assert!(ratings[1..].iter().all(|&(elo, error)| elo > -2e4 && error > 100.0 && error < 1e4));
        }
    }
}
