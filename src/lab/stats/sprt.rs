//! The sequential probability ratio test on pairs, in Van den Bergh's generalised form.

use std::f64::consts::{LN_10, SQRT_2};

use anyhow::{Context, Result, bail, ensure};
use serde::Serialize;

use super::elo::score_of;

/// A probability for each result of a pair.
type Distribution = [f64; 5];

const PAIR_SCORES: [f64; 5] = [0.0, 0.25, 0.5, 0.75, 1.0];
/// Stands for a count of zero, so that every hypothesis stays possible.
const UNSEEN: f64 = 0.001;
/// Past this many normalised Elo the search for the likeliest distribution does not settle.
const LARGEST_HYPOTHESIS: f64 = 200.0;

/// The unit of the two hypotheses.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum EloModel {
    /// Elo scaled by the spread of the results, so that a test's length does not depend on the draw rate
    #[default]
    Normalized,
    /// Ordinary Elo
    Logistic,
}

/// Which hypothesis the games support.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
pub enum Decision {
    /// The lead is `elo0` or less.
    H0,
    /// It is `elo1` or more.
    H1,
    /// The games do not tell yet.
    #[serde(rename = "undecided")]
    Undecided,
}

/// A sequential test of H0 (the first player leads by `elo0`) against H1 (by `elo1`).
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Sprt {
    /// The lead under H0.
    pub elo0: f64,
    /// The lead under H1.
    pub elo1: f64,
    /// The chance of accepting H1 when H0 holds.
    pub alpha: f64,
    /// The chance of accepting H0 when H1 holds.
    pub beta: f64,
    /// The unit of the two leads.
    pub model: EloModel,
}

impl Sprt {
    /// In normalised Elo, with a chance of 5% for each kind of error.
    pub fn new(elo0: f64, elo1: f64) -> Self {
        Self { elo0, elo1, alpha: 0.05, beta: 0.05, model: EloModel::default() }
    }

    /// `ELO0,ELO1` or `ELO0,ELO1,ALPHA,BETA`.
    pub(crate) fn parse(text: &str) -> Result<Self> {
        const FORM: &str = "write ELO0,ELO1 or ELO0,ELO1,ALPHA,BETA, such as 0,5";
        let numbers = text.split(',').map(|number| number.trim().parse().ok());
        match numbers.collect::<Option<Vec<f64>>>().context(FORM)?[..] {
            [elo0, elo1] => Self::new(elo0, elo1).checked(),
            [elo0, elo1, alpha, beta] => Self { alpha, beta, ..Self::new(elo0, elo1) }.checked(),
            _ => bail!(FORM),
        }
    }

    pub(crate) fn checked(self) -> Result<Self> {
        let Self { elo0, elo1, alpha, beta, .. } = self;
        ensure!(elo0 < elo1, "ELO0 must be less than ELO1");
        ensure!(
            elo0.abs().max(elo1.abs()) <= LARGEST_HYPOTHESIS,
            "keep both within {LARGEST_HYPOTHESIS} of 0"
        );
        ensure!(
            [alpha, beta].iter().all(|&p| p > 0.0 && p < 0.5),
            "ALPHA and BETA must lie between 0 and 0.5"
        );
        Ok(self)
    }
}

impl Sprt {
    /// The log-likelihood ratios at which H0 and H1 are accepted.
    pub(crate) fn bounds(&self) -> (f64, f64) {
        ((self.beta / (1.0 - self.alpha)).ln(), ((1.0 - self.beta) / self.alpha).ln())
    }

    pub(crate) fn decide(&self, llr: f64) -> Decision {
        match self.bounds() {
            (lower, _) if llr <= lower => Decision::H0,
            (_, upper) if llr >= upper => Decision::H1,
            _ => Decision::Undecided,
        }
    }

    /// The log of how much likelier these pairs are under H1 than under H0.
    pub(crate) fn llr(&self, pentanomial: &[u64; 5]) -> f64 {
        let counts = pentanomial.map(|count| (count as f64).max(UNSEEN));
        let total: f64 = counts.iter().sum();
        let observed = counts.map(|count| count / total);
        let [p0, p1] = [self.elo0, self.elo1].map(|elo| match self.model {
            EloModel::Logistic => likeliest(&observed, PAIR_SCORES.map(|x| x - score_of(elo))),
            EloModel::Normalized => likeliest_normalized(&observed, elo * LN_10 / 800.0 * SQRT_2),
        });
        (0..5).map(|i| counts[i] * (p1[i] / p0[i]).ln()).sum()
    }
}

/// Of the distributions under which `phi` has mean zero, the one that makes `observed` likeliest.
fn likeliest(observed: &Distribution, phi: [f64; 5]) -> Distribution {
    // The mean of phi falls from +inf to -inf between these poles: Newton's method, kept inside them.
    let mut low = -1.0 / phi.into_iter().fold(f64::MIN_POSITIVE, f64::max);
    let mut high = -1.0 / phi.into_iter().fold(-f64::MIN_POSITIVE, f64::min);
    let mut theta = 0.0;
    for _ in 0..100 {
        let ratios = phi.map(|phi| phi / (1.0 + theta * phi));
        let mean: f64 = (0..5).map(|i| observed[i] * ratios[i]).sum();
        if mean.abs() < 1e-12 {
            break;
        }
        *(if mean > 0.0 { &mut low } else { &mut high }) = theta;
        theta += mean / (0..5).map(|i| observed[i] * ratios[i] * ratios[i]).sum::<f64>();
        if theta <= low || theta >= high {
            theta = (low + high) / 2.0;
        }
    }
    std::array::from_fn(|i| observed[i] / (1.0 + theta * phi[i]))
}

/// The likeliest distribution whose mean lies `t` of its own standard deviations above 1/2.
fn likeliest_normalized(observed: &Distribution, t: f64) -> Distribution {
    let mut p = [0.2; 5];
    for _ in 0..20 {
        let mean: f64 = (0..5).map(|i| p[i] * PAIR_SCORES[i]).sum();
        let sigma = (0..5).map(|i| p[i] * (PAIR_SCORES[i] - mean).powi(2)).sum::<f64>().sqrt();
        let phi = PAIR_SCORES.map(|x| x - 0.5 - t * sigma * (1.0 + ((x - mean) / sigma).powi(2)) / 2.0);
        let before = std::mem::replace(&mut p, likeliest(observed, phi));
        if (0..5).all(|i| (p[i] - before[i]).abs() < 1e-9) {
            break;
        }
    }
    p
}

#[cfg(test)]
mod tests {
    use super::*;

    fn test(bounds: &str, model: EloModel) -> Sprt {
        Sprt { model, ..Sprt::parse(bounds).unwrap() }
    }

    #[test]
    fn agrees_with_fastchess() {
        for (pairs, bounds, model, expected) in [
            ([365, 16618, 36229, 16974, 390], "0,2", EloModel::Normalized, 2.25),
            ([127, 4883, 10712, 5150, 104], "-1.75,0.25", EloModel::Normalized, 3.01),
            ([0, 0, 0, 0, 5550], "0,5", EloModel::Normalized, 111.82),
            ([223, 9863, 21279, 10037, 246], "0.5,2.5", EloModel::Logistic, -3.07),
        ] {
            let found = test(bounds, model).llr(&pairs);
            assert!((found / expected - 1.0).abs() < 0.005, "{pairs:?}: {found}");
        }
        let (lower, upper) = test("0,5,0.05,0.1", EloModel::Logistic).bounds();
        assert!((lower + 2.251).abs() < 0.001 && (upper - 2.890).abs() < 0.001);
    }

    #[test]
    fn lopsided_counts_give_a_finite_ratio_of_the_right_sign() {
        for bounds in ["0,0.1", "0,5", "0,200", "-200,200", "199,200"] {
            for model in [EloModel::Normalized, EloModel::Logistic] {
                for (seen, count) in (0..32).flat_map(|seen| [1, 30, 100_000].map(|count| (seen, count))) {
                    let pairs = std::array::from_fn(|i| (seen >> i & 1) * count);
                    let llr = test(bounds, model).llr(&pairs);
                    assert!(llr.is_finite(), "{bounds} {model:?} {pairs:?}");
                    assert!(!matches!(seen, 1..=3) || llr < 0.0, "{bounds} {model:?} {pairs:?}: {llr}");
                    assert!(!matches!(seen, 16 | 24) || llr > 0.0, "{bounds} {model:?} {pairs:?}: {llr}");
                }
            }
        }
    }

    #[test]
    fn bad_hypotheses_are_refused() {
        for (text, cause) in [
            ("", "write ELO0,ELO1"),
            ("5", "write ELO0,ELO1"),
            ("a,b", "write ELO0,ELO1"),
            ("0,5,0.05", "write ELO0,ELO1"),
            ("5,0", "less than ELO1"),
            ("0,0", "less than ELO1"),
            ("0,nan", "less than ELO1"),
            ("0,inf", "keep both within"),
            ("0,5,0,0.05", "between 0 and 0.5"),
        ] {
            let message = Sprt::parse(text).unwrap_err().to_string();
            assert!(message.contains(cause), "{text}: {message}");
        }
    }
}
