//! How many games, or searches of positions, go at once.

use anyhow::{Result, ensure};

use super::batch::interleave;
use super::limit::MOST_CONCURRENCY;
use super::loaded::{Player, default_concurrency};
use crate::support::pool::Pool;
use crate::support::progress::Monitor;

/// What the searches that fill a batch may take of memory, unless the user says how many they are.
const BATCH_MEGABYTES: u64 = 4096;
/// A search's histories and its stack, beside its hash table.
const SEARCH_MEGABYTES: u64 = 3;
/// A guess.
const OUTSIDE_ENGINE_MEGABYTES: u64 = 128;

/// The workers that ask some players for moves.
pub(crate) struct Parallelism {
    pub(crate) workers: u64,
    /// Whether they take turns on one thread, and so fill a function's batches.
    pub(crate) is_batched: bool,
}

impl Parallelism {
    /// Each worker runs one or two of the `players` at a time. Unless their number is `given`, the workers
    /// fill a function's batch, or else the cores.
    pub(crate) fn new(players: &[Player], given: Option<u64>) -> Result<Self> {
        let Some(batch) = players.iter().filter_map(Player::batch).max() else {
            // A function need not be safe for threads, and Python's would only wait for one another.
            let has_function = players.iter().any(Player::is_function);
            let threads = if has_function { 1 } else { default_concurrency(most_threads(players)) };
            return Ok(Self { workers: given.unwrap_or(threads), is_batched: false });
        };
        for player in players {
            let name = player.name();
            ensure!(
                !player.limit().is_timed(),
                "with `batch` the games wait for one another, so {name} cannot play by time: give nodes or depth"
            );
            ensure!(
                !player.is_function() || player.threads() == 1,
                "with `batch` the games share one thread, so {name} cannot have `option.Threads`"
            );
        }
        let mut sizes: Vec<u64> = players.iter().map(megabytes).collect();
        sizes.sort_unstable();
        let per_worker: u64 = sizes.iter().rev().take(2).sum();
        let fitting = (BATCH_MEGABYTES / per_worker).clamp(1, MOST_CONCURRENCY);
        Ok(Self { workers: given.unwrap_or(fitting.min(batch as u64)), is_batched: true })
    }

    pub(crate) fn pool<'a>(&self, monitor: &'a Monitor) -> Pool<'a> {
        let pool = Pool::new(self.workers, monitor);
        if self.is_batched { pool.interleaved(interleave) } else { pool }
    }
}

pub(crate) fn most_threads(players: &[Player]) -> usize {
    players.iter().map(Player::threads).max().unwrap_or(1)
}

fn megabytes(player: &Player) -> u64 {
    match player.options() {
        Some(options) if options.algorithm.uses_table() => options.hash_mb as u64 + SEARCH_MEGABYTES,
        None if player.is_external() => OUTSIDE_ENGINE_MEGABYTES,
        _ => 1,
    }
}
