//! Ratings for a tournament: the Bradley-Terry model, fitted by Newton's method.

use std::f64::consts::LN_10;

use super::scale::Z_95;
use crate::lab::arena::Tally;

const ELO_PER_LOGIT: f64 = 400.0 / LN_10;

type Matrix = Vec<Vec<f64>>;

/// The games of two players, from the first one's side.
struct Link<'a> {
    players: [usize; 2],
    tally: &'a Tally,
    /// Each player is given one made-up draw, shared among its opponents, which keeps the ratings
    /// finite after a shut-out.
    prior_draws: f64,
}

impl Link<'_> {
    fn expected(&self, logits: &[f64]) -> f64 {
        1.0 / (1.0 + (logits[self.players[1]] - logits[self.players[0]]).exp())
    }

    fn games(&self) -> f64 {
        self.tally.games() as f64 + self.prior_draws
    }

    /// The variance of the points, taken from the pairs: draws and shared openings make it smaller
    /// than the model's own.
    fn variance(&self, expected: f64) -> f64 {
        let pairs = self.tally.pentanomial.iter().enumerate();
        let squares = pairs.map(|(i, &count)| count as f64 * (i as f64 / 2.0 - 2.0 * expected).powi(2));
        squares.sum::<f64>() + self.prior_draws / 4.0
    }
}

/// Each player's Elo above the `anchor`, with its 95% error. The pairings connect all the players.
pub(crate) fn fit_ratings(
    players: usize,
    pairings: &[[usize; 2]],
    tallies: &[Tally],
    anchor: usize,
) -> Vec<(f64, f64)> {
    let opponents = |player| pairings.iter().filter(|pairing| pairing.contains(&player)).count() as f64;
    let link = |(&players, tally): (&[usize; 2], _)| Link {
        players,
        tally,
        prior_draws: players.iter().map(|&player| 0.5 / opponents(player)).sum(),
    };
    let links: Vec<_> = pairings.iter().zip(tallies).map(link).collect();
    let mut logits = vec![0.0; players];
    for _ in 0..200 {
        let mut gradient = vec![0.0; players];
        for link in &links {
            let surplus =
                link.tally.points() + link.prior_draws / 2.0 - link.games() * link.expected(&logits);
            gradient[link.players[0]] += surplus;
            gradient[link.players[1]] -= surplus;
        }
        let dot = |row: &Vec<f64>| row.iter().zip(&gradient).map(|(a, b)| a * b).sum();
        let step: Vec<f64> = inverse_curvature(&links, &logits, anchor).iter().map(dot).collect();
        let longest = step.iter().fold(0.0, |longest, x| x.abs().max(longest));
        logits.iter_mut().zip(step).for_each(|(logit, step)| *logit += step / longest.max(1.0));
        if longest < 1e-9 {
            break;
        }
    }
    let rate = |(row, logit): (&Vec<f64>, &f64)| {
        let share = |link: &Link| {
            (row[link.players[0]] - row[link.players[1]]).powi(2) * link.variance(link.expected(&logits))
        };
        (logit * ELO_PER_LOGIT, Z_95 * links.iter().map(share).sum::<f64>().sqrt() * ELO_PER_LOGIT)
    };
    inverse_curvature(&links, &logits, anchor).iter().zip(&logits).map(rate).collect()
}

/// How far each rating moves for a point more to each player, with the anchor held still.
fn inverse_curvature(links: &[Link], logits: &[f64], anchor: usize) -> Matrix {
    let mut matrix = vec![vec![0.0; logits.len()]; logits.len()];
    for link in links {
        let expected = link.expected(logits);
        let weight = link.games() * expected * (1.0 - expected);
        let [a, b] = link.players;
        for (row, column, sign) in [(a, a, 1.0), (b, b, 1.0), (a, b, -1.0), (b, a, -1.0)] {
            if row != anchor && column != anchor {
                matrix[row][column] += sign * weight;
            }
        }
    }
    matrix[anchor][anchor] = 1.0;
    invert(&mut matrix);
    matrix[anchor][anchor] = 0.0;
    matrix
}

/// Gauss-Jordan elimination in place; a positive definite matrix needs no pivoting.
fn invert(matrix: &mut Matrix) {
    for k in 0..matrix.len() {
        let pivot = std::mem::replace(&mut matrix[k][k], 1.0);
        matrix[k].iter_mut().for_each(|x| *x /= pivot);
        let pivot_row = matrix[k].clone();
        for (_, row) in matrix.iter_mut().enumerate().filter(|&(i, _)| i != k) {
            let factor = std::mem::take(&mut row[k]);
            row.iter_mut().zip(&pivot_row).for_each(|(x, p)| *x -= factor * p);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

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
