//! A pool of workers: they share out jobs, and one thread takes in the results.
//!
//! The threads are plain ones. A rayon thread that waited for a training run's own pool would take
//! up a second run meanwhile.

use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, SyncSender};
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};

use super::progress::{Interrupted, Monitor};

const POLL: Duration = Duration::from_millis(25);
/// How many results may wait to be taken in.
const QUEUED: usize = 256;
/// Enough for the deepest search.
pub(crate) const STACK_BYTES: usize = 32 << 20;

/// It takes job after job, until there are no more.
pub(crate) type Worker<'a> = Box<dyn FnOnce() + Send + 'a>;
/// Runs several workers on one thread.
pub(crate) type Interleave = fn(Vec<Worker<'_>>) -> Result<()>;

/// What tells work in progress that its result is no longer wanted.
pub(crate) trait StopSignal: Default + Sync {
    fn flag(&self) -> &AtomicBool;
}

impl StopSignal for AtomicBool {
    fn flag(&self) -> &AtomicBool {
        self
    }
}

/// Some threads, and the monitor that stops them.
#[derive(Clone, Copy)]
pub(crate) struct Pool<'a> {
    size: u64,
    monitor: &'a Monitor,
    interleave: Option<Interleave>,
}

impl<'a> Pool<'a> {
    pub(crate) fn new(size: u64, monitor: &'a Monitor) -> Self {
        Self { size, monitor, interleave: None }
    }

    /// Its workers share one thread.
    pub(crate) fn interleaved(self, interleave: Interleave) -> Self {
        Self { interleave: Some(interleave), ..self }
    }

    /// Does `work` for each job, and gives each result to `take` as it comes, until that breaks.
    /// Each thread keeps a state of its own from `start`. Work that the signal cuts short is never
    /// taken. A stop by the monitor is an [`Interrupted`] error.
    pub(crate) fn run<J, S, Stop: StopSignal, R: Send>(
        self,
        jobs: impl Iterator<Item = J> + Send,
        start: impl Fn() -> S + Sync,
        work: impl Fn(&mut S, J, &Stop) -> Result<R> + Sync,
        take: impl FnMut(R) -> Result<ControlFlow<()>>,
    ) -> Result<()> {
        let size = jobs.size_hint().1.map_or(self.size, |most| self.size.min(most as u64));
        let jobs = Mutex::new(jobs.fuse());
        let stop = Stop::default();
        let worker = |results: SyncSender<Result<R>>| {
            let results = PanicGuard(results);
            let mut state = start();
            let next = || jobs.lock().ok().filter(|_| !stop.flag().load(Ordering::Relaxed))?.next();
            while let Some(job) = next() {
                let result = work(&mut state, job, &stop);
                let has_failed = result.is_err();
                // The error is sent first, so that nothing which the stop cuts short is ahead of it.
                if results.0.send(result).is_err() || has_failed {
                    stop.flag().store(true, Ordering::Relaxed);
                }
            }
        };
        thread::scope(|scope| {
            let (sender, results) = mpsc::sync_channel(QUEUED);
            let worker = &worker;
            let hire = |sender| -> Worker { Box::new(move || worker(sender)) };
            let mut threads: Vec<Worker> =
                vec![sender.clone(); size as usize].into_iter().map(hire).collect();
            match self.interleave {
                Some(interleave) => threads = vec![on_one_thread(threads, interleave, sender)],
                None => drop(sender),
            }
            let started = threads.into_iter().try_for_each(|work| {
                thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work).map(drop)
            });
            let started = started.with_context(|| format!("cannot start {size} threads"));
            let taken = started.and_then(|()| self.collect(results, take));
            stop.flag().store(true, Ordering::Relaxed);
            taken
        })
    }

    /// As [`run`](Self::run), but `take` gets the results in the order of the jobs.
    pub(crate) fn run_in_order<J, S, Stop: StopSignal, R: Send>(
        self,
        jobs: impl Iterator<Item = J> + Send,
        start: impl Fn() -> S + Sync,
        work: impl Fn(&mut S, J, &Stop) -> Result<R> + Sync,
        mut take: impl FnMut(R) -> Result<()>,
    ) -> Result<()> {
        let mut waiting = BTreeMap::new();
        let mut next = 0;
        let numbered = |state: &mut S, (number, job), stop: &Stop| Ok((number, work(state, job, stop)));
        self.run(jobs.enumerate(), start, numbered, |(number, result)| {
            waiting.insert(number, result);
            while let Some(result) = waiting.remove(&next) {
                take(result?)?;
                next += 1;
            }
            Ok(ControlFlow::Continue(()))
        })
    }

    /// What `work` makes of each item, or the first error to occur, after which no item is begun.
    pub(crate) fn map<T: Sync, R: Send>(
        self,
        items: &[T],
        work: impl Fn(&T) -> Result<R> + Sync,
    ) -> Result<Vec<R>> {
        let mut results = BTreeMap::new();
        let numbered = |(): &mut (), (number, item), _: &AtomicBool| Ok((number, work(item)?));
        self.run(
            items.iter().enumerate(),
            || (),
            numbered,
            |(number, result)| {
                results.insert(number, result);
                Ok(ControlFlow::Continue(()))
            },
        )?;
        Ok(results.into_values().collect())
    }

    fn collect<R>(
        self,
        results: Receiver<Result<R>>,
        mut take: impl FnMut(R) -> Result<ControlFlow<()>>,
    ) -> Result<()> {
        loop {
            let received = results.recv_timeout(POLL);
            if let Err(RecvTimeoutError::Disconnected) = received {
                return Ok(());
            }
            // Checked after the wait: on Windows the same Ctrl-C ends the engines, which is no crash.
            ensure!(!self.monitor.is_stopped(), Interrupted("the work is unfinished".into()));
            if let Ok(result) = received
                && take(result?)?.is_break()
            {
                return Ok(());
            }
        }
    }
}

fn on_one_thread<'a, R: Send + 'a>(
    workers: Vec<Worker<'a>>,
    interleave: Interleave,
    results: SyncSender<Result<R>>,
) -> Worker<'a> {
    Box::new(move || {
        if let Err(error) = interleave(workers) {
            let _ = results.send(Err(error));
        }
    })
}

/// Without this the other threads would work on, and a result that never comes would be awaited.
struct PanicGuard<R>(SyncSender<Result<R>>);

impl<R> Drop for PanicGuard<R> {
    fn drop(&mut self) {
        if thread::panicking() {
            let _ = self.0.send(Err(anyhow!("a thread ended early")));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn results_keep_their_order_and_an_error_ends_the_work() {
        let monitor = Monitor::default();
        let items = Vec::from_iter(0..1000);
        assert_eq!(Pool::new(4, &monitor).map(&items, |&item| Ok(item)).unwrap(), items);
        let begun = Mutex::new(Vec::new());
        let failed = Pool::new(1, &monitor).map(&items, |&item| {
            begun.lock().unwrap().push(item);
            ensure!(item < 2, "item {item}");
            Ok(())
        });
        assert_eq!(failed.unwrap_err().to_string(), "item 2");
        assert_eq!(*begun.lock().unwrap(), [0, 1, 2]);
    }
}
