//! The order in which games are visited. It follows from a visit's number and the seed alone.
//!
//! A whole game gives a visit about ten samples, which pays for fetching it from anywhere. A lone
//! position gives one. So short games are visited eight at a time, and shuffled in two stages that keep
//! the reads together: *chunks* of neighbouring games are shuffled, and then the visits within each
//! *window* of those chunks. Only one window need be in memory, and a disk is read a chunk at a time.

use super::plies::STRIDE;
use super::shuffle::{mix, permute};

/// Games are short if they have fewer plies than this on average.
const SHORT_PLIES: u64 = STRIDE;
/// Short games in one visit. They are `STRIDE` apart, since a table's neighbouring rows are often of one game.
const GAMES_PER_VISIT: u64 = 8;
/// The neighbouring games that `STRIDE` visits share among them.
const SPAN: u64 = STRIDE * GAMES_PER_VISIT;
/// A chunk of lone positions is then about 80 kB, and a window 20 MB.
const VISITS_PER_CHUNK: u64 = 256;
const CHUNKS_PER_WINDOW: u64 = 256;

#[derive(Clone, Copy)]
pub(super) struct Order {
    games: u64,
    /// A visit takes every position of a short game, and every eighth of any other.
    pub(super) are_short: bool,
}

impl Order {
    pub(super) fn new(games: u64, plies: u64) -> Self {
        Self { games, are_short: plies < SHORT_PLIES * games }
    }

    pub(super) fn games_per_visit(self) -> u64 {
        if self.are_short { GAMES_PER_VISIT } else { 1 }
    }

    /// The visits that it takes to come to each game once.
    fn visits_per_lap(self) -> u64 {
        if self.are_short { self.games.div_ceil(SPAN) * STRIDE } else { self.games }
    }

    /// The visits that it takes to see each position once.
    pub(super) fn visits_per_pass(self) -> u64 {
        if self.are_short { self.visits_per_lap() } else { self.games * STRIDE }
    }

    pub(super) fn lap(self, visit: u64) -> u64 {
        visit / self.visits_per_lap()
    }

    /// The numbers of a visit's games, from 0.
    pub(super) fn games(self, visit: u64, seed: u64) -> impl Iterator<Item = u64> {
        let visits = self.visits_per_lap();
        let place = visit % visits;
        let key = mix(self.lap(visit), seed);
        let first = if self.are_short {
            let shuffled = permute_by_windows(place, visits, key);
            shuffled / STRIDE * SPAN + shuffled % STRIDE
        } else {
            permute(place, visits, key)
        };
        (first..self.games).step_by(STRIDE as usize).take(self.games_per_visit() as usize)
    }
}

/// Where `place` goes in a shuffle of `0..length` that stays within one window of chunks at a time.
fn permute_by_windows(place: u64, length: u64, key: u64) -> u64 {
    // The windows are of one size, so that the last is as well mixed as the others.
    let windows = length.div_ceil(VISITS_PER_CHUNK * CHUNKS_PER_WINDOW);
    let size = length.div_ceil(windows);
    let window = place / size;
    let start = window * size;
    let within = start + permute(place - start, size.min(length - start), mix(window, key));

    // What is left over after the whole chunks stays at the end.
    let chunks = length / VISITS_PER_CHUNK;
    let chunk = within / VISITS_PER_CHUNK;
    if chunk < chunks {
        permute(chunk, chunks, key) * VISITS_PER_CHUNK + within % VISITS_PER_CHUNK
    } else {
        within
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;
    use std::ops::Range;

    use super::*;

    fn visited(order: Order, visits: Range<u64>) -> Vec<u64> {
        visits.flat_map(|visit| order.games(visit, 7)).collect()
    }

    #[test]
    fn a_lap_comes_to_each_game_once_and_the_next_in_another_order() {
        for (games, plies) in [(1, 0), (9, 9), (2_049, 0), (1_234_567, 0), (1_000, 80_000)] {
            let order = Order::new(games, plies);
            let visits = order.visits_per_lap();
            let laps = [visited(order, 0..visits), visited(order, visits..2 * visits)];
            assert!(games < 1_000 || laps[0] != laps[1]);
            for mut lap in laps {
                lap.sort_unstable();
                assert!(lap.into_iter().eq(0..games), "{games} games");
            }
        }
    }

    #[test]
    fn lone_positions_are_read_a_few_chunks_at_a_time_from_all_over_the_store() {
        let games = 100_000_000;
        let first = visited(Order::new(games, 0), 0..20_000);
        let chunk_of = |game: &u64| game / (VISITS_PER_CHUNK * GAMES_PER_VISIT);
        let chunks: BTreeSet<u64> = first.iter().map(chunk_of).collect();
        assert!((200..=CHUNKS_PER_WINDOW as usize).contains(&chunks.len()), "{}", chunks.len());
        let tenths: BTreeSet<u64> = first[..4_096].iter().map(|game| 10 * game / games).collect();
        assert_eq!(tenths.len(), 10, "one batch has some of each part of a sorted store");
    }
}
