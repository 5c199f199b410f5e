//! Asking one player about many unrelated positions, in parallel.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use anyhow::{Result, anyhow};
use shakmaty::Chess;

use crate::chess::Game;
use crate::player::limit::Limit;
use crate::player::load::Player;
use crate::player::thinker::{Thinker, Thought};
use crate::progress;
use crate::search::Signals;

/// `answer` for each of `items`, in their order. Each thread has a thinker of its own.
pub(crate) fn survey<T: Sync, R: Send>(
    player: &Player,
    items: &[T],
    concurrency: Option<u64>,
    answer: impl Fn(&mut Thinker, &T) -> Result<R> + Sync,
) -> Result<Vec<R>> {
    let (next, bar) = (AtomicUsize::new(0), progress::bar("positions", items.len() as u64));
    let work = || -> Result<Vec<(usize, R)>> {
        let (mut thinker, mut answers) = (player.thinker(), Vec::new());
        loop {
            let index = next.fetch_add(1, Ordering::Relaxed);
            let Some(item) = items.get(index) else { return Ok(answers) };
            let found =
                answer(&mut thinker, item).inspect_err(|_| next.store(items.len(), Ordering::Relaxed))?;
            answers.push((index, found));
            bar.inc(1);
        }
    };
    let threads = concurrency.unwrap_or_else(|| crate::player::copies_that_fit(player.threads()));
    let shares = thread::scope(|scope| {
        let start = |_| crate::search::searching_thread().spawn_scoped(scope, work);
        let workers: Vec<_> = (0..threads.min(items.len() as u64)).map(start).collect::<Result<_, _>>()?;
        let join = |worker: thread::ScopedJoinHandle<_>| {
            worker.join().map_err(|_| anyhow!("a thread ended early"))?
        };
        workers.into_iter().map(join).collect::<Result<Vec<Vec<_>>>>()
    });
    bar.finish_and_clear();
    let mut answers: Vec<_> = shares?.into_iter().flatten().collect();
    answers.sort_by_key(|&(index, _)| index);
    Ok(answers.into_iter().map(|(_, answer)| answer).collect())
}

/// What a player thinks of `position` with nothing else in mind, whichever thread asks.
pub(crate) fn think_afresh(
    thinker: &mut Thinker,
    position: &Chess,
    limit: Limit,
    seed: u64,
) -> Result<Thought> {
    let (signals, game) = (Signals::default(), Game { start: position.clone(), moves: Vec::new() });
    let thought =
        thinker.new_game(seed, &signals).and_then(|()| thinker.think(&game, limit, &signals, &mut |_| {}));
    thought.map_err(|failure| failure.context(format!("{} failed", thinker.player().name())))
}
