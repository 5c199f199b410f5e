//! Long work that Ctrl-C, or an exception in a function that it calls, brings to a clean end.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use pyo3::prelude::*;
use shakmaty::{Chess, Position};

use super::values::raise;
use crate::api;
use crate::chess::fen;
use crate::cli;
use crate::engine::eval::{Evaluator, Score};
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
    fn fail(&self, error: PyErr) {
        let _ = self.failure.set(error);
        self.stop.store(true, Relaxed);
    }

    /// Does `work` on another thread, as Python runs its signal handlers only on its main one.
    pub(super) fn run<T: Send>(
        self,
        py: Python<'_>,
        work: impl FnOnce(&Monitor) -> Result<T> + Send,
    ) -> PyResult<T> {
        let monitor = cli::monitor_with(self.stop.clone());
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
                    Python::attach(|py| py.check_signals()).unwrap_or_else(|error| self.fail(error));
                }
                worker.join().map_err(|_| anyhow!("a thread ended early"))?
            })
        });
        let Some(failure) = self.failure.get() else { return result.map_err(raise) };
        // It says what was saved.
        if let Some(error) = result.err().filter(anyhow::Error::is::<Interrupted>) {
            monitor.note(&format!("{error:#}"));
        }
        Err(failure.clone_ref(py))
    }

    pub(super) fn evaluator(&self, function: Py<PyAny>) -> FunctionEvaluator {
        FunctionEvaluator { function: Arc::new(function), job: self.clone() }
    }
}

/// A Python function from a FEN to centipawns for White.
#[derive(Clone)]
pub(super) struct FunctionEvaluator {
    function: Arc<Py<PyAny>>,
    job: Job,
}

impl Evaluator for FunctionEvaluator {
    fn evaluate(&mut self, position: &Chess) -> Score {
        // Once the job is stopped no game counts, so any value will do.
        if self.job.stop.load(Relaxed) {
            return Score::DRAW;
        }
        let fen = fen(position);
        match Python::attach(|py| ask(self.function.bind(py), &fen)) {
            Ok(for_white) => Score(position.turn().fold_wb(for_white, -for_white).round() as i32),
            Err(error) => {
                self.job.fail(error);
                Score::DRAW
            }
        }
    }
}

/// Without a state that lasts, Python would make one for this thread at every call, which takes longer than a
/// simple function does.
pub(super) fn with_thread_state(game: &mut (dyn FnMut() + Send)) {
    Python::attach(|py| py.detach(game));
}

fn ask(function: &Bound<'_, PyAny>, fen: &str) -> PyResult<f64> {
    let answer = function.call1((fen,))?;
    match answer.extract::<f64>() {
        Ok(centipawns) if !centipawns.is_nan() => Ok(centipawns),
        _ => {
            Err(raise(anyhow!("a player's function gave {answer:?}, not a number of centipawns, for {fen}")))
        }
    }
}
