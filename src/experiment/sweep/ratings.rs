//! From games to differences between settings, with errors that hold both kinds of noise.
//!
//! ```text
//! a net's measured Elo = its setting's Elo + the noise of its seed + the noise of its games
//! ```
//!
//! The covariance of the last term follows from who played whom. The variance of the middle one is
//! what the seeds of a setting spread by beyond that. Any question about settings is a weighted sum
//! of them, and its interval is Student's, with Satterthwaite's degrees of freedom.

use std::ops::Range;

use anyhow::Result;
use nalgebra::DMatrix;
use serde::Serialize;
use statrs::distribution::{ContinuousCDF, FisherSnedecor, StudentsT};

use super::pairing::{Lineup, Results};

/// Settings this close to the best are the leaders.
pub(super) const LEADING_ELO: f64 = 200.0;
/// The standard deviation between seeds that stands in when no setting has two nets.
pub(super) const ASSUMED_SEED_ELO: f64 = 20.0;

/// A difference in Elo, with half its 95% interval.
#[derive(Debug, Clone, Copy, Serialize)]
pub(crate) struct Difference {
    pub(crate) elo: f64,
    pub(crate) elo_error: f64,
    pub(crate) within_noise: bool,
    /// Every game across the gap went one way, so it may be wider than the interval says.
    pub(crate) one_sided: bool,
}

/// The variance of a difference, by where it comes from.
pub(super) struct Noise {
    pub(super) of_games: f64,
    pub(super) of_seeds: f64,
    /// Half the variance of the estimate of `of_seeds`.
    uncertainty: f64,
}

impl Noise {
    /// Satterthwaite's degrees of freedom.
    pub(super) fn freedom(&self) -> f64 {
        (self.of_games + self.of_seeds).powi(2) / self.uncertainty
    }
}

/// How the nets of one setting differ.
#[derive(Clone, Copy)]
struct SampleVariance {
    setting: usize,
    variance: f64,
    /// The part of it that the games are expected to give.
    of_games: f64,
    freedom: f64,
}

/// The variance that seeds add, for the settings that share one estimate of it.
#[derive(Clone, Copy)]
struct SeedVariance {
    variance: f64,
    /// Half the variance of that estimate.
    uncertainty: f64,
}

impl SeedVariance {
    const ASSUMED: Self = Self { variance: ASSUMED_SEED_ELO * ASSUMED_SEED_ELO, uncertainty: 0.0 };

    /// Its root, unless it is assumed, or lost in the noise of the games.
    fn measured_spread(self) -> Option<f64> {
        (self.uncertainty > 0.0 && self.variance > self.uncertainty.sqrt()).then(|| self.variance.sqrt())
    }

    /// By restricted maximum likelihood, in which a setting whose games say little counts for little.
    fn of(samples: &[SampleVariance]) -> Option<Self> {
        let refine = |pool: Self, _| {
            let weight = |one: &SampleVariance| one.freedom / (pool.variance + one.of_games).powi(2);
            let uncertainty = samples.iter().map(weight).sum::<f64>().recip();
            let excess: f64 = samples.iter().map(|one| weight(one) * (one.variance - one.of_games)).sum();
            Self { variance: (excess * uncertainty).max(0.0), uncertainty }
        };
        (!samples.is_empty()).then(|| (0..20).fold(Self::ASSUMED, refine))
    }
}

/// Its entrants are the settings, and then the fixed opponents.
pub(super) struct Ratings {
    /// Of each player.
    elos: Vec<f64>,
    /// The players of each entrant.
    members: Vec<Range<usize>>,
    /// Of the entrants' means, from the games alone.
    covariance: DMatrix<f64>,
    /// For each player, the first of those that it is tied to by points won in both directions.
    components: Vec<usize>,
    /// The first is the leaders'.
    pools: Vec<SeedVariance>,
    /// For each setting, which of `pools` is its own.
    pool_of: Vec<usize>,
    /// The settings near the best, and at least two, the best first.
    pub(super) leaders: Vec<usize>,
}

impl Ratings {
    pub(super) fn new(lineup: &Lineup, results: &Results) -> Result<Self> {
        let fit = results.fit(lineup)?;
        let elos = fit.elos();
        let of_players = fit.pooled_covariance()?;
        let opponents = (lineup.nets()..lineup.players()).map(|player| player..player + 1);
        let members: Vec<_> = lineup.settings.iter().cloned().chain(opponents).collect();
        let block = |a: usize, b: usize| of_players.view_range(members[a].clone(), members[b].clone());
        let covariance = DMatrix::from_fn(members.len(), members.len(), |a, b| block(a, b).mean());
        let mean = |entrant: usize| mean(&elos[members[entrant].clone()]);

        let sample = |setting: usize| {
            let nets = &elos[members[setting].clone()];
            let centre = mean(setting);
            let freedom = nets.len() as f64 - 1.0;
            let own = block(setting, setting);
            let variance = nets.iter().map(|elo| (elo - centre).powi(2)).sum::<f64>() / freedom;
            let of_games = (own.trace() - own.sum() / nets.len() as f64) / freedom;
            (freedom > 0.0).then_some(SampleVariance { setting, variance, of_games, freedom })
        };
        let mut leaders: Vec<usize> = (0..lineup.settings.len()).collect();
        leaders.sort_by(|&a, &b| mean(b).total_cmp(&mean(a)));
        let near = leaders.partition_point(|&setting| mean(setting) > mean(leaders[0]) - LEADING_ELO);
        let trailing = leaders.split_off(near.max(2).min(leaders.len()));
        let (pools, pool_of) = pool_seed_variance([&leaders, &trailing], sample);
        Ok(Self {
            components: components(elos.len(), results),
            elos,
            members,
            covariance,
            pools,
            pool_of,
            leaders,
        })
    }

    /// The Elo of an entrant's players, on no particular scale.
    pub(super) fn elos(&self, entrant: usize) -> &[f64] {
        &self.elos[self.members[entrant].clone()]
    }

    /// Whether no setting had two nets to compare.
    pub(super) fn assumes_seed_spread(&self) -> bool {
        self.pools[0].uncertainty == 0.0
    }

    /// The standard deviation that seeds give the leaders, if it could be measured.
    pub(super) fn seed_spread(&self) -> Option<f64> {
        self.pools[0].measured_spread()
    }

    /// The mean of the entrants `these` less that of `those`. If `those` were picked as the best of
    /// several `candidates`, that flatters them, and the interval is widened about as Dunnett's is.
    pub(super) fn compare(&self, these: &[usize], those: &[usize], candidates: usize) -> Difference {
        let mut elo = 0.0;
        let mut by_component = vec![0.0; self.elos.len()];
        for (entrant, weight) in self.terms(these, those) {
            let share = weight / self.members[entrant].len() as f64;
            elo += weight * mean(self.elos(entrant));
            self.members[entrant].clone().for_each(|player| by_component[self.components[player]] += share);
        }
        let noise = self.noise(these, those);
        let widening = (1.0 + 0.3 * (candidates.max(2) as f64 - 1.0).ln()).sqrt();
        let elo_error = widening * student_95(noise.freedom()) * (noise.of_games + noise.of_seeds).sqrt();
        let one_sided = by_component.iter().any(|weight| weight.abs() > 1e-9);
        Difference { elo, elo_error, within_noise: elo.abs() <= elo_error, one_sided }
    }

    /// Of the mean of the entrants `these` less that of `those`.
    pub(super) fn noise(&self, these: &[usize], those: &[usize]) -> Noise {
        let terms = self.terms(these, those);
        let mut noise = Noise { of_games: 0.0, of_seeds: 0.0, uncertainty: 0.0 };
        let mut coefficients = vec![0.0; self.pools.len()];
        for &(entrant, weight) in &terms {
            for &(other, other_weight) in &terms {
                noise.of_games += weight * other_weight * self.covariance[(entrant, other)];
            }
            if let Some(&pool) = self.pool_of.get(entrant) {
                coefficients[pool] += weight * weight / self.members[entrant].len() as f64;
            }
        }
        for (pool, coefficient) in self.pools.iter().zip(coefficients) {
            noise.of_seeds += coefficient * pool.variance;
            noise.uncertainty += coefficient * coefficient * pool.uncertainty;
        }
        noise
    }

    /// That difference as a weighted sum of entrants.
    fn terms(&self, these: &[usize], those: &[usize]) -> Vec<(usize, f64)> {
        let mut weights = vec![0.0; self.members.len()];
        these.iter().for_each(|&entrant| weights[entrant] += 1.0 / these.len() as f64);
        those.iter().for_each(|&entrant| weights[entrant] -= 1.0 / those.len() as f64);
        weights.into_iter().enumerate().filter(|&(_, weight)| weight != 0.0).collect()
    }

    /// How many settings were rated.
    pub(super) fn settings(&self) -> usize {
        self.pool_of.len()
    }
}

pub(super) fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

/// The estimates of the seed variance, the leaders' first, and which of them is each setting's.
fn pool_seed_variance(
    [leaders, trailing]: [&[usize]; 2],
    sample: impl Fn(usize) -> Option<SampleVariance>,
) -> (Vec<SeedVariance>, Vec<usize>) {
    let samples =
        |settings: &[usize]| settings.iter().filter_map(|&setting| sample(setting)).collect::<Vec<_>>();
    let variance = |settings| SeedVariance::of(&samples(settings)).map(|pool| pool.variance);
    // Weak settings are often erratic too, which should not widen the leaders' errors.
    let are_apart = variance(leaders).zip(variance(trailing)).is_some_and(|(near, far)| far > 2.0 * near);
    let all = [leaders, trailing].concat();
    let mut pools = Vec::new();
    let mut pool_of = vec![0; all.len()];
    for settings in if are_apart { vec![leaders, trailing] } else { vec![&all[..]] } {
        let mut samples = samples(settings);
        let outliers: Vec<_> = std::iter::from_fn(|| remove_outlier(&mut samples)).collect();
        settings.iter().for_each(|&setting| pool_of[setting] = pools.len());
        pools.push(SeedVariance::of(&samples).unwrap_or(SeedVariance::ASSUMED));
        for one in outliers {
            pool_of[one.setting] = pools.len();
            pools.extend(SeedVariance::of(&[one]));
        }
    }
    (pools, pool_of)
}

/// Takes out the setting whose seeds differ most, if that is more than the others' variance would give
/// one time in a hundred (an F test).
fn remove_outlier(samples: &mut Vec<SampleVariance>) -> Option<SampleVariance> {
    let ratio = |one: &SampleVariance, pool: SeedVariance| one.variance / (pool.variance + one.of_games);
    let all = SeedVariance::of(samples)?;
    samples.sort_by(|a, b| ratio(a, all).total_cmp(&ratio(b, all)));
    let (suspect, others) = samples.split_last()?;
    let freedom = others.iter().map(|one| one.freedom).sum();
    let found = ratio(suspect, SeedVariance::of(others)?);
    let chance = FisherSnedecor::new(suspect.freedom, freedom).ok()?.sf(found);
    samples.pop_if(|_| chance < 0.01)
}

/// The strongly connected parts of the graph of who took points from whom.
fn components(players: usize, results: &Results) -> Vec<usize> {
    let mut edges = [vec![Vec::new(); players], vec![Vec::new(); players]];
    for (&[a, b], tally) in results.pairings.iter().zip(&results.tallies) {
        for (from, to, lost) in [(a, b, tally.losses), (b, a, tally.wins)] {
            if lost < tally.games() {
                edges[0][from].push(to);
                edges[1][to].push(from);
            }
        }
    }
    let reach = |edges: &Vec<Vec<usize>>, start: usize| {
        let mut is_reached = vec![false; players];
        let mut open = vec![start];
        while let Some(player) = open.pop() {
            if !std::mem::replace(&mut is_reached[player], true) {
                open.extend(&edges[player]);
            }
        }
        is_reached
    };
    let mut components = vec![usize::MAX; players];
    while let Some(first) = components.iter().position(|&component| component == usize::MAX) {
        let [forward, back] = edges.each_ref().map(|edges| reach(edges, first));
        (0..players)
            .filter(|&player| forward[player] && back[player])
            .for_each(|player| components[player] = first);
    }
    components
}

/// The 97.5% quantile of Student's t. A known variance has infinite `freedom`, or 0 / 0 if it is zero.
pub(super) fn student_95(freedom: f64) -> f64 {
    const AS_GOOD_AS_INFINITE: f64 = 1e4;
    let freedom = if freedom < AS_GOOD_AS_INFINITE { freedom.max(1.0) } else { AS_GOOD_AS_INFINITE };
    StudentsT::new(0.0, 1.0, freedom).expect("the freedom is positive").inverse_cdf(0.975)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn seeds_that_differ_no_more_than_their_games_have_no_measured_spread() {
        let spread = |variance| {
            let sample = SampleVariance { setting: 0, variance, of_games: 900.0, freedom: 4.0 };
            SeedVariance::of(&[sample]).unwrap().measured_spread().map(f64::round)
        };
        assert_eq!([400.0, 901.0, 3400.0].map(spread), [None, None, Some(50.0)]);
    }

    #[test]
    fn students_t_is_that_of_the_tables() {
        for (freedom, t) in [(1.0, 12.706), (2.0, 4.303), (3.0, 3.182), (12.0, 2.179), (f64::INFINITY, 1.960)]
        {
            assert!((student_95(freedom) / t - 1.0).abs() < 0.0003, "{freedom}: {}", student_95(freedom));
        }
    }
}
