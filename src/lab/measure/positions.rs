//! Asking one player about many unrelated positions, in parallel.

use anyhow::{Context, Result};
use shakmaty::{Chess, Position};

use crate::chess::Game;
use crate::engine::eval::{Evaluator, Material};
use crate::engine::search::Signals;
use crate::lab::player::{EngineHandle, Limit, Parallelism, Player, SearchResult, default_limit};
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
    let parallelism = Parallelism::new(std::slice::from_ref(player), concurrency)?;
    parallelism.pool(monitor).run_in_order(
        items.iter(),
        || player.engine(),
        |engine, item, signals| {
            let found = answer(engine, item, signals)?;
            player.ensure_sound().with_context(|| format!("{} failed", player.name()))?;
            Ok(found)
        },
        |found| {
            progress.advance(1);
            answers.push(found);
            Ok(())
        },
    )?;
    Ok(answers)
}

/// One search, which the monitor can stop. A player without a limit gets a match's.
pub(crate) fn search_position(
    player: Player,
    position: &Chess,
    seed: u64,
    monitor: &Monitor,
) -> Result<SearchResult> {
    // An outside engine would have to forfeit.
    if position.legal_moves().is_empty() {
        return Ok(SearchResult { score: Some(Material.judge(position)), ..SearchResult::default() });
    }
    let limit = default_limit(std::slice::from_ref(&player));
    let player = player.or_limit(limit);
    let search = |engine: &mut EngineHandle, position: &&Chess, signals: &Signals| {
        search_fresh(engine, position, player.limit(), seed, signals)
    };
    map_positions(&player, &[position], Some(1), &monitor.muted(), search)?
        .pop()
        .context("it was not searched")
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
