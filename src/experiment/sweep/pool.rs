//! Long pieces of work, a few at a time.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};
use std::thread;

use anyhow::{Context, Result};

/// What `work` makes of each item, or the first error, after which no item is begun. The threads
/// are plain ones: a rayon thread that waits for a run's own pool would take up a second run.
pub(super) fn in_parallel<T: Sync, R: Send>(
    items: &[T],
    workers: usize,
    work: impl Fn(&T) -> Result<R> + Sync,
) -> Result<Vec<R>> {
    let (next, results) = (AtomicUsize::new(0), Mutex::new(Vec::new()));
    let take_part = || {
        loop {
            let index = next.fetch_add(1, Relaxed);
            let Some(result) = items.get(index).map(&work) else { return };
            if result.is_err() {
                next.store(items.len(), Relaxed);
            }
            results.lock().unwrap_or_else(PoisonError::into_inner).push(result.map(|result| (index, result)));
        }
    };
    thread::scope(|scope| {
        let start = |_| thread::Builder::new().spawn_scoped(scope, take_part).map(drop);
        (0..workers.min(items.len())).try_for_each(start).context("cannot start the sweep's threads")
    })?;
    let results = results.into_inner().unwrap_or_else(PoisonError::into_inner);
    let mut results = results.into_iter().collect::<Result<Vec<_>>>()?;
    results.sort_by_key(|&(index, _)| index);
    Ok(results.into_iter().map(|(_, result)| result).collect())
}
