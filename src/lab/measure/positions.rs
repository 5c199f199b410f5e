//! Asking one player about many unrelated positions, in parallel.

use anyhow::{Context, Result};
use shakmaty::Chess;

use crate::chess::Game;
use crate::engine::search::Signals;
use crate::lab::player::{EngineHandle, Limit, Player, SearchResult, default_concurrency};
use crate::support::pool::Pool;
use crate::support::progress::Monitor;

/// `answer` for each of `items`, in their order. Each thread has an engine of its own.
pub(super) fn map_positions<T: Sync, R: Send>(
    player: &Player,
    items: &[T],
    concurrency: Option<u64>,
    monitor: &Monitor,
    answer: impl Fn(&mut EngineHandle, &T, &Signals) -> Result<R> + Sync,
) -> Result<Vec<R>> {
    let progress = monitor.begin("positions", 0, Some(items.len() as u64));
    let mut answers = Vec::new();
    let concurrency = concurrency.unwrap_or_else(|| default_concurrency(player.threads()));
    Pool::new(concurrency, monitor).run_in_order(
        items.iter(),
        || player.engine(),
        answer,
        |found| {
            progress.advance(1);
            answers.push(found);
            Ok(())
        },
    )?;
    Ok(answers)
}

/// A search of `position` as in a new game, so that it does not matter which thread asks.
pub(super) fn search_fresh(
    engine: &mut EngineHandle,
    position: &Chess,
    limit: Limit,
    seed: u64,
    signals: &Signals,
) -> Result<SearchResult> {
    let game = Game { start: position.clone(), moves: Vec::new() };
    let search =
        engine.new_game(seed, signals).and_then(|()| engine.think(&game, limit, signals, &mut |_| {}));
    search.with_context(|| format!("{} failed", engine.player().name()))
}
