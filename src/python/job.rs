//! Long work that Ctrl-C, or an exception in a function that it calls, brings to a clean end.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use pyo3::prelude::*;

use super::notebook::Notebook;
use super::values::raise;
use crate::api;
use crate::cli;
use crate::engine::search::search_thread;
use crate::support::progress::{Interrupted, Monitor};

const POLL: Duration = Duration::from_millis(25);

#[derive(Clone, Default)]
pub(super) struct Job {
    stop: Arc<AtomicBool>,
    /// The first exception, which is the one raised.
    failure: Arc<OnceLock<PyErr>>,
}

impl Job {
    pub(super) fn is_stopped(&self) -> bool {
        self.stop.load(Relaxed)
    }

    pub(super) fn fail(&self, error: PyErr) {
        let _ = self.failure.set(error);
        self.stop.store(true, Relaxed);
    }

    /// Does `work` on another thread, as Python runs its signal handlers only on its main one.
    pub(super) fn run<T: Send>(
        self,
        py: Python<'_>,
        work: impl FnOnce(&Monitor) -> Result<T> + Send,
    ) -> PyResult<T> {
        let notebook = Notebook::find(py)?;
        let monitor = match &notebook {
            Some(notebook) => Monitor::new(notebook.clone(), self.stop.clone()),
            None => cli::monitor_with(self.stop.clone()),
        };
        let show = |py: Python<'_>| notebook.as_ref().map_or(Ok(()), |notebook| notebook.show(py));
        let caller = thread::current();
        let is_done = AtomicBool::new(false);
        let work = || {
            let result = work(&monitor).map_err(api::original);
            is_done.store(true, Relaxed);
            caller.unpark();
            result
        };
        let result = py.detach(|| {
            thread::scope(|scope| {
                let worker = search_thread().spawn_scoped(scope, work).context("cannot start a thread")?;
                while !is_done.load(Relaxed) && !worker.is_finished() {
                    thread::park_timeout(POLL);
                    Python::attach(|py| py.check_signals().and_then(|()| show(py)))
                        .unwrap_or_else(|error| self.fail(error));
                }
                worker.join().map_err(|_| anyhow!("a thread ended early"))?
            })
        });
        let failure = self.failure.get();
        // It says what was saved.
        if let (Some(_), Err(error)) = (failure, &result)
            && error.is::<Interrupted>()
        {
            monitor.note(&format!("{error:#}"));
        }
        show(py)?;
        failure.map_or_else(|| result.map_err(raise), |failure| Err(failure.clone_ref(py)))
    }
}

/// Rayon's global pool has no threads in a process that was forked after its first use, so it is never used.
pub(super) fn on_own_pool<T: Send>(work: impl FnOnce() -> Result<T, api::Error> + Send) -> Result<T> {
    let pool = rayon::ThreadPoolBuilder::new().build().context("cannot start the threads")?;
    Ok(pool.install(work)?)
}
