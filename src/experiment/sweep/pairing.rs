//! Who plays whom. Every net plays the same number of games, however many nets there are.
//!
//! Each net first meets each fixed opponent briefly. Then, round after round, it is drawn against
//! others with a chance in proportion to what their games would tell, going by the ratings so far.

use std::ops::Range;

use anyhow::Result;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::lab::arena::Tally;
use crate::lab::stats::{RatingFit, score_of};

const LONGEST_MATCH: u64 = 20;
const DRAWS_PER_ROUND: usize = 2;
/// Games between two seeds of one setting say nothing of how good it is.
const SIBLING_WEIGHT: f64 = 0.1;

/// The players by their numbers: the nets, setting by setting, and then the fixed opponents.
pub(super) struct Lineup {
    /// The nets of each setting. None is empty.
    pub(super) settings: Vec<Range<usize>>,
    /// How readily each fixed opponent is drawn, beside a net.
    pub(super) weights: Vec<f64>,
}

/// A short match. The first player is a net.
pub(super) struct MiniMatch {
    pub(super) players: [usize; 2],
    pub(super) games: u64,
    /// Differs each time that the same two meet.
    pub(super) serial: u64,
}

/// The matches so far.
#[derive(Default)]
pub(super) struct Results {
    pub(super) pairings: Vec<[usize; 2]>,
    pub(super) tallies: Vec<Tally>,
}

impl Results {
    /// All the games of a net against a fixed opponent.
    pub(super) fn between(&self, players: [usize; 2]) -> Tally {
        let mut sum = Tally::default();
        for (_, tally) in self.pairings.iter().zip(&self.tallies).filter(|&(&pairing, _)| pairing == players)
        {
            sum.wins += tally.wins;
            sum.draws += tally.draws;
            sum.losses += tally.losses;
            sum.pentanomial = std::array::from_fn(|index| sum.pentanomial[index] + tally.pentanomial[index]);
        }
        sum
    }

    /// The ratings, with the first net as the anchor.
    pub(super) fn fit(&self, lineup: &Lineup) -> Result<RatingFit> {
        RatingFit::new(lineup.players(), &self.pairings, &self.tallies, 0)
    }
}

/// A pair of games with each fixed opponent, and one with another net.
pub(super) fn fewest_games(opponents: usize) -> u64 {
    2 * (opponents as u64 + 1)
}

impl Lineup {
    pub(super) fn nets(&self) -> usize {
        self.settings.last().map_or(0, |nets| nets.end)
    }

    pub(super) fn players(&self) -> usize {
        self.nets() + self.weights.len()
    }

    /// Has `play` play each round. The same results always lead to the same next round.
    pub(super) fn play(
        &self,
        games_per_net: u64,
        mut play: impl FnMut(&[MiniMatch]) -> Result<Vec<Tally>>,
    ) -> Result<Results> {
        let in_pairs = |games: u64| (games / 2 * 2).max(2);
        let length = in_pairs((games_per_net / 10).min(LONGEST_MATCH));
        let opponents = self.weights.len() as u64;
        let games = in_pairs(length / opponents);
        let meet_all = |net| {
            (self.nets()..self.players()).map(move |other| MiniMatch {
                players: [net, other],
                games,
                serial: 0,
            })
        };
        let mut round: Vec<MiniMatch> = (0..self.nets()).flat_map(meet_all).collect();
        let mut results = Results::default();
        let mut left = games_per_net - games * opponents;
        let mut serial = 0;
        while !round.is_empty() {
            results.tallies.extend(play(&round)?);
            results.pairings.extend(round.drain(..).map(|mini_match| mini_match.players));
            let elos = results.fit(self)?.elos();
            for _ in 0..DRAWS_PER_ROUND {
                let games = length.min(left);
                (left, serial) = (left - games, serial + 1);
                let pairs = if games > 0 { self.draw(&elos, serial) } else { Vec::new() };
                round.extend(pairs.into_iter().map(|players| MiniMatch { players, games, serial }));
            }
        }
        Ok(results)
    }

    /// One partner for each net. A fixed opponent may meet any number of them.
    fn draw(&self, elos: &[f64], seed: u64) -> Vec<[usize; 2]> {
        let nets = self.nets();
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
        // Taking pairs in the order of exponential waiting times draws each in proportion to its rate.
        let mut waits = Vec::new();
        for (net, siblings) in self.settings.iter().flat_map(|nets| nets.clone().map(move |net| (net, nets)))
        {
            for other in net + 1..self.players() {
                let weight = match other.checked_sub(nets) {
                    Some(opponent) => self.weights[opponent],
                    None if siblings.contains(&other) => SIBLING_WEIGHT,
                    None => 1.0,
                };
                let score = score_of(elos[net] - elos[other]);
                waits.push((
                    -(1.0 - rng.random::<f64>()).ln() / (weight * score * (1.0 - score)),
                    [net, other],
                ));
            }
        }
        waits.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut is_free = vec![true; self.players()];
        let take = |&[net, other]: &[usize; 2]| {
            let are_free = is_free[net] && is_free[other];
            if are_free {
                (is_free[net], is_free[other]) = (false, other >= nets);
            }
            are_free
        };
        waits.into_iter().map(|(_, pair)| pair).filter(take).collect()
    }
}
