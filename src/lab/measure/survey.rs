//! Asking one player about many unrelated positions, in parallel.

use anyhow::{Context, Result};
use shakmaty::Chess;

use crate::chess::Game;
use crate::engine::search::Signals;
use crate::lab::arena::Pool;
use crate::lab::player::{EngineHandle, Limit, Player, SearchResult};
use crate::support::progress::Monitor;

/// `answer` for each of `items`, in their order. Each thread has a thinker of its own.
pub(super) fn survey<T: Sync, R: Send>(
    player: &Player,
    items: &[T],
    concurrency: Option<u64>,
    monitor: &Monitor,
    answer: impl Fn(&mut EngineHandle, &T, &Signals) -> Result<R> + Sync,
) -> Result<Vec<R>> {
    let (meter, mut answers) = (monitor.begin("positions", 0, Some(items.len() as u64)), Vec::new());
    let crew = Pool::new(concurrency, player.threads(), monitor);
    crew.run_in_order(
        items.iter(),
        || player.thinker(),
        answer,
        |found| {
            meter.advance(1);
            answers.push(found);
            Ok(())
        },
    )?;
    Ok(answers)
}

/// What a player thinks of `position` with nothing else in mind, whichever thread asks.
pub(super) fn think_afresh(
    thinker: &mut EngineHandle,
    position: &Chess,
    limit: Limit,
    seed: u64,
    signals: &Signals,
) -> Result<SearchResult> {
    let game = Game { start: position.clone(), moves: Vec::new() };
    let thought =
        thinker.new_game(seed, signals).and_then(|()| thinker.think(&game, limit, signals, &mut |_| {}));
    thought.with_context(|| format!("{} failed", thinker.player().name()))
}
