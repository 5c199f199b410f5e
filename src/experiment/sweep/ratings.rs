//! From games to differences between settings, with errors that hold both kinds of luck.
//!
//! ```text
//! a net's measured Elo = its setting's Elo + the luck of its seed + the luck of its games
//! ```
//!
//! The covariance of the last term follows from who played whom. The variance of the middle one is
//! what the seeds of a setting spread by beyond that. Any question about settings is a weighted sum
//! of them, and its interval is Student's, with Satterthwaite's degrees of freedom.

use std::ops::Range;

use anyhow::{Context, Result};
use nalgebra::DMatrix;
use serde::Serialize;

use super::league::{ELO_PER_LOGIT, Lineup, Results, expected_score};

const Z_95: f64 = 1.959_964;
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

/// How the nets of one setting differ.
#[derive(Clone, Copy)]
struct Scatter {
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
    doubt: f64,
}

impl SeedVariance {
    const ASSUMED: Self = Self { variance: ASSUMED_SEED_ELO * ASSUMED_SEED_ELO, doubt: 0.0 };

    /// By restricted maximum likelihood, in which a setting whose games say little counts for little.
    fn of(scatters: &[Scatter]) -> Option<Self> {
        let refine = |luck: Self, _| {
            let weight = |one: &Scatter| one.freedom / (luck.variance + one.of_games).powi(2);
            let doubt = scatters.iter().map(weight).sum::<f64>().recip();
            let excess: f64 = scatters.iter().map(|one| weight(one) * (one.variance - one.of_games)).sum();
            Self { variance: (excess * doubt).max(0.0), doubt }
        };
        (!scatters.is_empty()).then(|| (0..20).fold(Self::ASSUMED, refine))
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
    islands: Vec<usize>,
    /// The first is the leaders'.
    lucks: Vec<SeedVariance>,
    /// For each setting, which of `lucks` is its own.
    luck_of: Vec<usize>,
    /// The settings near the best, and at least two, the best first.
    pub(super) leaders: Vec<usize>,
}

impl Ratings {
    pub(super) fn new(lineup: &Lineup, results: &Results) -> Result<Self> {
        let elos = results.elos(lineup);
        let of_players = games_covariance(&elos, results)?;
        let opponents = (lineup.nets()..lineup.players()).map(|player| player..player + 1);
        let members: Vec<_> = lineup.settings.iter().cloned().chain(opponents).collect();
        let block = |a: usize, b: usize| of_players.view_range(members[a].clone(), members[b].clone());
        let covariance = DMatrix::from_fn(members.len(), members.len(), |a, b| block(a, b).mean());
        let mean = |entrant: usize| mean(&elos[members[entrant].clone()]);

        let scatter = |setting: usize| {
            let (nets, centre) = (&elos[members[setting].clone()], mean(setting));
            let (freedom, own) = (nets.len() as f64 - 1.0, block(setting, setting));
            let variance = nets.iter().map(|elo| (elo - centre).powi(2)).sum::<f64>() / freedom;
            let of_games = (own.trace() - own.sum() / nets.len() as f64) / freedom;
            (freedom > 0.0).then_some(Scatter { setting, variance, of_games, freedom })
        };
        let mut leaders: Vec<usize> = (0..lineup.settings.len()).collect();
        leaders.sort_by(|&a, &b| mean(b).total_cmp(&mean(a)));
        let near = leaders.partition_point(|&setting| mean(setting) > mean(leaders[0]) - LEADING_ELO);
        let stragglers = leaders.split_off(near.max(2).min(leaders.len()));
        let (lucks, luck_of) = pool_luck([&leaders, &stragglers], scatter);
        Ok(Self { islands: islands(elos.len(), results), elos, members, covariance, lucks, luck_of, leaders })
    }

    /// The Elo of an entrant's players, on no particular scale.
    pub(super) fn elos(&self, entrant: usize) -> &[f64] {
        &self.elos[self.members[entrant].clone()]
    }

    /// The standard deviation that seeds give the leaders, unless it had to be assumed.
    pub(super) fn seed_spread(&self) -> Option<f64> {
        (self.lucks[0].doubt > 0.0).then(|| self.lucks[0].variance.sqrt())
    }

    /// The mean of the entrants `these` less that of `those`. If `those` were picked as the best of
    /// several `candidates`, that flatters them, and the interval is widened about as Dunnett's is.
    pub(super) fn compare(&self, these: &[usize], those: &[usize], candidates: usize) -> Difference {
        let mut weights = vec![0.0; self.members.len()];
        these.iter().for_each(|&entrant| weights[entrant] += 1.0 / these.len() as f64);
        those.iter().for_each(|&entrant| weights[entrant] -= 1.0 / those.len() as f64);
        let terms: Vec<(usize, f64)> =
            weights.into_iter().enumerate().filter(|&(_, weight)| weight != 0.0).collect();

        let (mut elo, mut variance) = (0.0, 0.0);
        let (mut exposures, mut by_island) = (vec![0.0; self.lucks.len()], vec![0.0; self.elos.len()]);
        for &(entrant, weight) in &terms {
            let share = weight / self.members[entrant].len() as f64;
            elo += weight * mean(self.elos(entrant));
            variance += terms
                .iter()
                .map(|&(other, its)| weight * its * self.covariance[(entrant, other)])
                .sum::<f64>();
            self.members[entrant].clone().for_each(|player| by_island[self.islands[player]] += share);
            if let Some(&luck) = self.luck_of.get(entrant) {
                exposures[luck] += weight * share;
            }
        }
        let lucks = || self.lucks.iter().zip(&exposures);
        variance += lucks().map(|(luck, exposure)| exposure * luck.variance).sum::<f64>();
        let doubt: f64 = lucks().map(|(luck, exposure)| exposure * exposure * luck.doubt).sum();
        let widening = (1.0 + 0.3 * (candidates.max(2) as f64 - 1.0).ln()).sqrt();
        let elo_error = widening * student_95(variance * variance / doubt) * variance.sqrt();
        let one_sided = by_island.iter().any(|weight| weight.abs() > 1e-9);
        Difference { elo, elo_error, within_noise: elo.abs() <= elo_error, one_sided }
    }
}

pub(super) fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

/// The covariance of the players' Elo, valid for differences. Draws and paired openings make games
/// vary less than coin tosses would; by how much is measured once, over all the pairs.
fn games_covariance(elos: &[f64], results: &Results) -> Result<DMatrix<f64>> {
    let mut curvature = DMatrix::<f64>::zeros(elos.len(), elos.len());
    // Fixes the scale, which differences do not depend on.
    curvature[(0, 0)] = 1.0;
    let (mut found, mut of_coins, mut pairs) = (0.0, 0.0, 0.0);
    for (&[a, b], tally) in results.pairings.iter().zip(&results.tallies) {
        let (score, games) = (expected_score(elos[a] - elos[b]), tally.games() as f64);
        let information = games * score * (1.0 - score);
        for (row, column, sign) in [(a, a, 1.0), (b, b, 1.0), (a, b, -1.0), (b, a, -1.0)] {
            curvature[(row, column)] += sign * information;
        }
        let squares = (0_u8..)
            .zip(tally.pentanomial)
            .map(|(half_points, count)| count as f64 * (f64::from(half_points) / 2.0 - 2.0 * score).powi(2));
        (found, of_coins, pairs) =
            (found + squares.sum::<f64>(), of_coins + information, pairs + games / 2.0);
    }
    // The fit has used up a pair for each player. A few pairs' worth of coin tosses keep a tiny
    // sweep from trusting its own variance.
    let dispersion = (found + 2.0) / (of_coins * (1.0 - (elos.len() - 1) as f64 / pairs) + 2.0);
    let inverse = curvature.cholesky().context("the games do not tie the players together")?.inverse();
    Ok(inverse * (dispersion * ELO_PER_LOGIT * ELO_PER_LOGIT))
}

/// The estimates of the seeds' luck, the leaders' first, and which of them is each setting's.
fn pool_luck(
    [leaders, stragglers]: [&[usize]; 2],
    scatter: impl Fn(usize) -> Option<Scatter>,
) -> (Vec<SeedVariance>, Vec<usize>) {
    let scatters =
        |settings: &[usize]| settings.iter().filter_map(|&setting| scatter(setting)).collect::<Vec<_>>();
    let variance = |settings| SeedVariance::of(&scatters(settings)).map(|luck| luck.variance);
    // Weak settings are often erratic too, which should not widen the leaders' errors.
    let are_apart = variance(leaders).zip(variance(stragglers)).is_some_and(|(near, far)| far > 2.0 * near);
    let all = [leaders, stragglers].concat();
    let (mut lucks, mut luck_of) = (Vec::new(), vec![0; all.len()]);
    for settings in if are_apart { vec![leaders, stragglers] } else { vec![&all[..]] } {
        let mut scatters = scatters(settings);
        let erratic: Vec<_> = std::iter::from_fn(|| remove_erratic(&mut scatters)).collect();
        settings.iter().for_each(|&setting| luck_of[setting] = lucks.len());
        lucks.push(SeedVariance::of(&scatters).unwrap_or(SeedVariance::ASSUMED));
        for one in erratic {
            luck_of[one.setting] = lucks.len();
            lucks.extend(SeedVariance::of(&[one]));
        }
    }
    (lucks, luck_of)
}

/// Takes out the setting whose seeds differ most, if that is more than the others' luck would give
/// one time in a hundred (the F test, by Paulson's approximation).
fn remove_erratic(scatters: &mut Vec<Scatter>) -> Option<Scatter> {
    let ratio = |one: &Scatter, luck: SeedVariance| one.variance / (luck.variance + one.of_games);
    let all = SeedVariance::of(scatters)?;
    scatters.sort_by(|a, b| ratio(a, all).total_cmp(&ratio(b, all)));
    let (suspect, others) = scatters.split_last()?;
    let root = ratio(suspect, SeedVariance::of(others)?).cbrt();
    let [own, theirs] =
        [suspect.freedom, others.iter().map(|one| one.freedom).sum()].map(|freedom| 2.0 / (9.0 * freedom));
    let deviations = ((1.0 - theirs) * root - (1.0 - own)) / (own + root * root * theirs).sqrt();
    scatters.pop_if(|_| deviations > 2.326)
}

/// The strongly connected parts of the graph of who took points from whom.
fn islands(players: usize, results: &Results) -> Vec<usize> {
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
        let (mut is_reached, mut open) = (vec![false; players], vec![start]);
        while let Some(player) = open.pop() {
            if !std::mem::replace(&mut is_reached[player], true) {
                open.extend(&edges[player]);
            }
        }
        is_reached
    };
    let mut islands = vec![usize::MAX; players];
    while let Some(first) = islands.iter().position(|&island| island == usize::MAX) {
        let [forward, back] = edges.each_ref().map(|edges| reach(edges, first));
        (0..players)
            .filter(|&player| forward[player] && back[player])
            .for_each(|player| islands[player] = first);
    }
    islands
}

/// The 97.5% point of Student's t, as a series in 1 / `freedom` whose last term makes it right at 1.
fn student_95(freedom: f64) -> f64 {
    [1.406, 1.590, 2.556, 2.823, 2.372, Z_95].into_iter().fold(0.0, |sum, term| sum / freedom.max(1.0) + term)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn students_t_is_that_of_the_tables() {
        for (freedom, t) in [(1.0, 12.706), (2.0, 4.303), (3.0, 3.182), (12.0, 2.179), (f64::INFINITY, 1.960)]
        {
            assert!((student_95(freedom) / t - 1.0).abs() < 0.004, "{freedom}: {}", student_95(freedom));
        }
    }
}
