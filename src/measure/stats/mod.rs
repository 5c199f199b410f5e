//! Match statistics: Elo with its error, the sequential test, and tournament ratings.

mod elo;
mod rating;
#[cfg(test)]
mod simulation;
mod sprt;

pub(crate) use elo::{Estimate, Tally};
pub(crate) use rating::fit_ratings;
pub(crate) use sprt::{Decision, EloModel, Sprt};

/// Half the width of a 95% normal interval, in standard deviations.
const Z_95: f64 = 1.959_964;

/// The expected score of a player who is `elo` stronger.
fn score_of(elo: f64) -> f64 {
    1.0 / (1.0 + 10_f64.powf(-elo / 400.0))
}

/// The inverse of [`score_of`].
fn elo_of(score: f64) -> f64 {
    400.0 * (score / (1.0 - score)).log10()
}

/// The mean of independent values, and half its 95% interval.
pub(super) fn mean_with_error(values: &[f64]) -> (f64, f64) {
    let count = values.len() as f64;
    let mean = values.iter().sum::<f64>() / count;
    let variance = values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / count;
    (mean, Z_95 * (variance / count).sqrt())
}
