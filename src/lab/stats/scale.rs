//! Scores, Elo and the normal interval.

/// Half the width of a 95% normal interval, in standard deviations.
pub(super) const Z_95: f64 = 1.959_964;

/// The expected score of a player who is `elo` stronger.
pub(super) fn score_of(elo: f64) -> f64 {
    1.0 / (1.0 + 10_f64.powf(-elo / 400.0))
}

/// The inverse of [`score_of`].
pub(super) fn elo_of(score: f64) -> f64 {
    400.0 * (score / (1.0 - score)).log10()
}

/// The mean of independent values, and half its 95% interval.
pub(crate) fn mean_with_error(values: &[f64]) -> (f64, f64) {
    let count = values.len() as f64;
    let mean = values.iter().sum::<f64>() / count;
    let variance = values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / count;
    (mean, Z_95 * (variance / count).sqrt())
}
