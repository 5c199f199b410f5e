//! The running count of a schedule's results.

use std::collections::BTreeMap;

use super::ending::Ending;
use super::journal::Entry;
use crate::measure::stats::Tally;
use crate::player::load::Player;

/// How many games ended in each way.
pub(crate) type Endings = BTreeMap<Ending, u64>;

/// The results of a schedule's first `games` games.
#[derive(Default)]
pub(crate) struct Standings {
    pub(crate) games: u64,
    /// For each pairing.
    pub(crate) tallies: Vec<Tally>,
    pub(crate) endings: Endings,
    forfeits: BTreeMap<usize, Endings>,
    pub(crate) warnings: Vec<String>,
}

impl Standings {
    pub(crate) fn new(pairings: usize) -> Self {
        Self { tallies: vec![Tally::default(); pairings], ..Self::default() }
    }

    /// Counts the next game, and returns the warnings that are new: a player's first forfeit of each
    /// kind is one.
    pub(crate) fn add(
        &mut self,
        pairing: usize,
        sides: [usize; 2],
        game: &Entry,
        players: &[Player],
    ) -> Vec<String> {
        self.games += 1;
        self.tallies[pairing].add(game.half_points);
        *self.endings.entry(game.ending).or_default() += 1;
        let mut warnings = game.warnings.clone();
        warnings.retain(|warning| !self.warnings.contains(warning));
        if let Some(detail) = &game.detail {
            let loser = sides[game.half_points / 2];
            let count = self.forfeits.entry(loser).or_default().entry(game.ending).or_default();
            *count += 1;
            if *count == 1 {
                let name = players[loser].name();
                warnings.push(format!("{name} forfeits game {}: {} ({detail})", self.games, game.ending));
            }
        }
        warnings
    }

    pub(crate) fn forfeits_of(&self, player: usize) -> Endings {
        self.forfeits.get(&player).cloned().unwrap_or_default()
    }
}
