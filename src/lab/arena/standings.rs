//! The running count of many games' results.

use std::collections::{BTreeMap, HashSet};

use serde::{Deserialize, Serialize};
use shakmaty::zobrist::Zobrist64;
use xxhash_rust::xxh3::xxh3_64;

use super::ending::Ending;
use super::journal::GameResult;
use crate::lab::player::Player;

/// A match that may go on for long hears of players that play alike after this many pairs.
const PAIRS_TO_NOTICE: u64 = 25;
/// Players who repeat this many pairs in a row have nothing new to play.
const REPEATS_TO_STOP: usize = 10;

/// How many games ended in each way.
pub(crate) type Endings = BTreeMap<Ending, u64>;

/// `checkmate 12, stalemate 1`.
pub(crate) fn list_endings(endings: &Endings) -> String {
    endings.iter().map(|(ending, count)| format!("{ending} {count}")).collect::<Vec<_>>().join(", ")
}

/// Two games from one opening, with the colours swapped.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Pair {
    /// Of each game's start, moves and colours.
    hashes: [u64; 2],
    pub(crate) half_points: [usize; 2],
}

/// The games between two players that have been counted. A game that repeats one is no evidence.
#[derive(Clone, Default)]
pub(crate) struct SeenGames(HashSet<u64>);

impl SeenGames {
    /// Whether a pair counts. Half a pair would favour one colour, so both its games must be new.
    pub(crate) fn admit(&mut self, pair: &Pair) -> bool {
        let is_new = pair.hashes.iter().all(|hash| !self.0.contains(hash));
        if is_new {
            self.0.extend(pair.hashes);
        }
        is_new
    }
}

/// The results of the first `games` games, less the repeated ones.
#[derive(Default)]
pub(crate) struct Standings {
    /// Played, whether they count or not.
    pub(crate) games: u64,
    /// For each pairing.
    pub(crate) tallies: Vec<Tally>,
    /// Those that count, of all the pairings.
    pub(crate) pairs: Vec<Pair>,
    /// For each pairing, the pairs that were one game played twice.
    pub(crate) identical_pairs: Vec<u64>,
    pub(crate) repeated_games: u64,
    pub(crate) endings: Endings,
    pub(crate) warnings: Vec<String>,
    /// The description of the openings.
    pub(crate) book: String,
    pub(crate) has_chess960: bool,
    forfeits: BTreeMap<usize, Endings>,
    seen: Vec<SeenGames>,
    repeats_in_a_row: usize,
    /// The first game of a pair, until the second is there.
    unpaired: Option<ScheduledGame>,
}

/// A finished game, and its place in the schedule.
pub(super) struct ScheduledGame {
    pub(super) result: GameResult,
    pub(super) pairing: usize,
    pub(super) sides: [usize; 2],
    pub(super) start: Zobrist64,
}

impl ScheduledGame {
    fn hash(&self) -> u64 {
        let GameResult { index, moves_hash, pgn, .. } = &self.result;
        let of_text = || xxh3_64(pgn.split_once("\n\n").unwrap_or_default().1.as_bytes());
        let parts = [self.start.0, moves_hash.unwrap_or_else(of_text), index % 2];
        xxh3_64(parts.map(u64::to_le_bytes).as_flattened())
    }
}

impl Standings {
    pub(super) fn new(pairings: usize) -> Self {
        Self {
            tallies: vec![Tally::default(); pairings],
            identical_pairs: vec![0; pairings],
            seen: vec![SeenGames::default(); pairings],
            ..Self::default()
        }
    }

    /// Takes the next game, which is counted with its pair. Returns what there is to warn of: a
    /// player's first forfeit of each kind, for one.
    pub(super) fn add(&mut self, second: ScheduledGame, players: &[Player]) -> Vec<String> {
        self.games += 1;
        let Some(first) = self.unpaired.take() else {
            self.unpaired = Some(second);
            return Vec::new();
        };
        let games = [&first, &second];
        let pairing = first.pairing;
        let pair = Pair {
            hashes: games.map(ScheduledGame::hash),
            half_points: games.map(|it| it.result.half_points),
        };
        if !self.seen[pairing].admit(&pair) {
            self.repeated_games += 2;
            self.repeats_in_a_row += 1;
            return Vec::new();
        }
        self.repeats_in_a_row = 0;
        self.pairs.push(pair);
        let [one, other] = games.map(|game| game.result.moves_hash.filter(|_| game.result.detail.is_none()));
        self.identical_pairs[pairing] += u64::from(one.is_some() && one == other);
        games.map(|game| self.count(game, players)).concat()
    }

    /// Counts a last game that has no pair, if it is new.
    pub(super) fn close(&mut self, players: &[Player]) -> Vec<String> {
        match self.unpaired.take() {
            Some(game) if !self.seen[game.pairing].0.contains(&game.hash()) => self.count(&game, players),
            other => {
                self.repeated_games += u64::from(other.is_some());
                Vec::new()
            }
        }
    }

    /// Whether every pairing has only repeated itself for a while.
    pub(super) fn is_exhausted(&self) -> bool {
        self.repeats_in_a_row >= REPEATS_TO_STOP * self.tallies.len()
    }

    fn count(&mut self, game: &ScheduledGame, players: &[Player]) -> Vec<String> {
        let &ScheduledGame { result: ref game, pairing, sides, .. } = game;
        self.tallies[pairing].add(game.half_points);
        *self.endings.entry(game.ending).or_default() += 1;
        let mut warnings = game.warnings.clone();
        if let Some(detail) = &game.detail {
            let culprit = sides[game.culprit.unwrap_or(game.half_points / 2)];
            let count = self.forfeits.entry(culprit).or_default().entry(game.ending).or_default();
            *count += 1;
            if *count == 1 {
                let name = players[culprit].name();
                let verb = if game.half_points == 1 { "draws" } else { "forfeits" };
                warnings.push(format!("{name} {verb} game {}: {} ({detail})", game.index + 1, game.ending));
            }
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
