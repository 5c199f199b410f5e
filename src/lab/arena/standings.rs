//! The running count of many games' results.

use serde::Serialize;
use std::collections::BTreeMap;

use super::ending::Ending;
use super::journal::GameResult;
use crate::lab::player::Player;

/// A match that may go on for long hears of players that play alike after this many pairs.
const PAIRS_TO_NOTICE: u64 = 25;

/// How many games ended in each way.
pub(crate) type Endings = BTreeMap<Ending, u64>;

/// The results of the first `games` games.
#[derive(Default)]
pub(crate) struct Standings {
    pub(crate) games: u64,
    /// For each pairing.
    pub(crate) tallies: Vec<Tally>,
    /// For each pairing, the pairs that were one game played twice.
    pub(crate) identical_pairs: Vec<u64>,
    pub(crate) endings: Endings,
    pub(crate) warnings: Vec<String>,
    forfeits: BTreeMap<usize, Endings>,
    last_moves: Option<u64>,
}

impl Standings {
    pub(super) fn new(pairings: usize) -> Self {
        Self {
            tallies: vec![Tally::default(); pairings],
            identical_pairs: vec![0; pairings],
            ..Self::default()
        }
    }

    /// Counts the next game, and returns what there is to warn of: a player's first forfeit of each
    /// kind, for one.
    pub(super) fn add(
        &mut self,
        pairing: usize,
        sides: [usize; 2],
        game: &GameResult,
        players: &[Player],
    ) -> Vec<String> {
        self.games += 1;
        self.tallies[pairing].add(game.half_points);
        *self.endings.entry(game.ending).or_default() += 1;
        let mut warnings = game.warnings.clone();
        if let Some(detail) = &game.detail {
            let culprit = sides[game.culprit.unwrap_or(game.half_points / 2)];
            let count = self.forfeits.entry(culprit).or_default().entry(game.ending).or_default();
            *count += 1;
            if *count == 1 {
                let (name, verb) =
                    (players[culprit].name(), if game.half_points == 1 { "draws" } else { "forfeits" });
                warnings.push(format!("{name} {verb} game {}: {} ({detail})", self.games, game.ending));
            }
        }
        let before = std::mem::replace(&mut self.last_moves, game.moves_hash);
        if self.games.is_multiple_of(2) && before.is_some() && before == game.moves_hash {
            self.identical_pairs[pairing] += 1;
        }
        if self.tallies[pairing].games() == 2 * PAIRS_TO_NOTICE {
            warnings.extend(self.same_moves_warning(pairing, sides, players));
        }
        warnings
    }

    /// A warning if most pairs of a pairing were one game played twice.
    pub(super) fn same_moves_warning(
        &self,
        pairing: usize,
        sides: [usize; 2],
        players: &[Player],
    ) -> Option<String> {
        let [first, second] = sides.map(|side| players[side].name());
        (4 * self.identical_pairs[pairing] > self.tallies[pairing].games()).then(|| {
            format!(
                "{first} and {second} choose the same moves, so their pairs are the same game played twice: \
                 such a pair is level whatever their strength, and measures nothing"
            )
        })
    }

    pub(crate) fn forfeits_of(&self, player: usize) -> Endings {
        self.forfeits.get(&player).cloned().unwrap_or_default()
    }
}

/// The games between two players, from the first one's side. They are added in playing order, so
/// that each two make a colour-swapped pair.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize)]
pub(crate) struct Tally {
    pub(crate) wins: u64,
    pub(crate) draws: u64,
    pub(crate) losses: u64,
    /// How many pairs gave 0, 1/2, 1, 3/2 and 2 points.
    pub(crate) pentanomial: [u64; 5],
    #[serde(skip)]
    unpaired: Option<usize>,
}

impl Tally {
    /// Adds a game: 0 for a loss, 1 for a draw, 2 for a win.
    pub(crate) fn add(&mut self, half_points: usize) {
        *[&mut self.losses, &mut self.draws, &mut self.wins][half_points] += 1;
        match self.unpaired.take() {
            Some(first) => self.pentanomial[first + half_points] += 1,
            None => self.unpaired = Some(half_points),
        }
    }

    pub(crate) fn games(&self) -> u64 {
        self.wins + self.draws + self.losses
    }

    pub(crate) fn points(&self) -> f64 {
        self.wins as f64 + self.draws as f64 / 2.0
    }
}
