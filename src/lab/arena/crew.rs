//! Threads that search: they share out jobs, and one thread takes in the results.

use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::sync::Mutex;
use std::sync::atomic::Ordering;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, SyncSender};
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};

use crate::engine::search::{self, Signals};
use crate::lab::player::copies_that_fit;
use crate::support::progress::{Interrupted, Monitor};

const POLL: Duration = Duration::from_millis(25);
/// How many results may wait to be taken in.
const QUEUED: usize = 256;

/// Some threads, and the signal that stops them.
#[derive(Clone, Copy)]
pub(crate) struct Pool<'a> {
    pub(super) size: u64,
    monitor: &'a Monitor,
}

impl<'a> Pool<'a> {
    /// As many as are `wanted`, or else as many players of `threads` threads as the machine can run.
    pub(crate) fn new(wanted: Option<u64>, threads: usize, monitor: &'a Monitor) -> Self {
        Self { size: wanted.unwrap_or_else(|| copies_that_fit(threads)), monitor }
    }

    /// Does `work` for each job, and gives each result to `take` as it comes, until that breaks.
    /// Each thread keeps a state of its own from `start`. Work that the signals cut short is never
    /// taken. A stop by the monitor is an [`Interrupted`] error.
    pub(crate) fn run<J, S, R: Send>(
        self,
        jobs: impl Iterator<Item = J> + Send,
        start: impl Fn() -> S + Sync,
        work: impl Fn(&mut S, J, &Signals) -> Result<R> + Sync,
        take: impl FnMut(R) -> Result<ControlFlow<()>>,
    ) -> Result<()> {
        let size = jobs.size_hint().1.map_or(self.size, |most| self.size.min(most as u64));
        let (jobs, signals) = (Mutex::new(jobs.fuse()), Signals::default());
        let take_part = |results: SyncSender<Result<R>>| {
            let (results, mut state) = (TellOfPanic(results), start());
            let next = || jobs.lock().ok().filter(|_| !signals.stop.load(Ordering::Relaxed))?.next();
            while let Some(job) = next()
                && results.0.send(work(&mut state, job, &signals)).is_ok()
            {}
        };
        thread::scope(|scope| {
            let (sender, results) = mpsc::sync_channel(QUEUED);
            let started = vec![sender; size as usize].into_iter().try_for_each(|sender| {
                search::searching_thread().spawn_scoped(scope, || take_part(sender)).map(drop)
            });
            let started = started.with_context(|| format!("cannot start {size} threads"));
            let taken = started.and_then(|()| self.take_in(results, take));
            signals.stop.store(true, Ordering::Relaxed);
            taken
        })
    }

    /// As [`run`](Self::run), but `take` gets the results in the order of the jobs.
    pub(crate) fn run_in_order<J, S, R: Send>(
        self,
        jobs: impl Iterator<Item = J> + Send,
        start: impl Fn() -> S + Sync,
        work: impl Fn(&mut S, J, &Signals) -> Result<R> + Sync,
        mut take: impl FnMut(R) -> Result<()>,
    ) -> Result<()> {
        let (mut waiting, mut next) = (BTreeMap::new(), 0);
        let numbered =
            |state: &mut S, (number, job), signals: &Signals| Ok((number, work(state, job, signals)));
        self.run(jobs.enumerate(), start, numbered, |(number, result)| {
            waiting.insert(number, result);
            while let Some(result) = waiting.remove(&next) {
                take(result?)?;
                next += 1;
            }
            Ok(ControlFlow::Continue(()))
        })
    }

    fn take_in<R>(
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

/// Without this the other threads would work on, and a result that never comes would be awaited.
struct TellOfPanic<R>(SyncSender<Result<R>>);

impl<R> Drop for TellOfPanic<R> {
    fn drop(&mut self) {
        if thread::panicking() {
            let _ = self.0.send(Err(anyhow!("a thread ended early")));
        }
    }
}
