//! Progress in a notebook: one line that is written over, below any notes.
//!
//! The work only leaves word here. The calling thread writes it to `sys.stderr`, so that it lands in its cell.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::time::{Duration, Instant};

use pyo3::prelude::*;

use crate::support::humanize::lasting;
use crate::support::progress::{ProgressDisplay, ProgressSink};

/// Each update is a message to the browser.
const PAUSE: Duration = Duration::from_millis(500);

pub(super) struct Notebook(Mutex<State>);

struct State {
    notes: Vec<String>,
    /// The first that has not ended is shown.
    tasks: Vec<Weak<Task>>,
    line: String,
    shown_at: Instant,
}

impl Notebook {
    /// `None` outside Jupyter and its kin.
    pub(super) fn find(py: Python<'_>) -> PyResult<Option<Arc<Self>>> {
        let sys = py.import("sys")?;
        let is_notebook = sys.getattr("modules")?.contains("ipykernel")?
            && !sys.getattr("stderr")?.is(sys.getattr("__stderr__")?);
        let state =
            State { notes: Vec::new(), tasks: Vec::new(), line: String::new(), shown_at: Instant::now() };
        Ok(is_notebook.then(|| Arc::new(Self(state.into()))))
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Writes what is new. Once the work has ended, that wipes the line.
    pub(super) fn show(&self, py: Python<'_>) -> PyResult<()> {
        let text = self.state().take_news();
        if !text.is_empty() {
            let stderr = py.import("sys")?.getattr("stderr")?;
            stderr.call_method1("write", (text,))?;
            stderr.call_method0("flush")?;
        }
        Ok(())
    }
}

impl State {
    fn take_news(&mut self) -> String {
        self.tasks.retain(|task| task.strong_count() > 0);
        let line = self.tasks.iter().find_map(Weak::upgrade).map_or(String::new(), |task| task.line());
        let is_due = line != self.line && (line.is_empty() || self.shown_at.elapsed() >= PAUSE);
        if !is_due && self.notes.is_empty() {
            return String::new();
        }
        let mut text = String::new();
        if !self.line.is_empty() {
            text = format!("\r{}\r", " ".repeat(self.line.chars().count()));
        }
        for note in self.notes.drain(..) {
            text += &format!("{note}\n");
        }
        text += &line;
        self.line = line;
        self.shown_at = Instant::now();
        text
    }
}

impl ProgressSink for Notebook {
    fn note(&self, text: &str) {
        self.state().notes.push(text.into());
    }

    fn begin(&self, label: &str, done: u64, total: Option<u64>) -> Option<Box<dyn ProgressDisplay>> {
        let task = Arc::new(Task {
            label: label.into(),
            began: Instant::now(),
            first: done,
            done: done.into(),
            total,
            state: Mutex::default(),
        });
        self.state().tasks.push(Arc::downgrade(&task));
        Some(Box::new(task))
    }
}

struct Task {
    label: String,
    began: Instant,
    /// What was done before a resume.
    first: u64,
    done: AtomicU64,
    total: Option<u64>,
    state: Mutex<String>,
}

impl Task {
    /// `games: 40%, 25 s left  +20 =8 -12`.
    fn line(&self) -> String {
        let mut line = format!("{}:", self.label);
        let done = self.done.load(Relaxed);
        if let Some(total) = self.total {
            line += &format!(" {:.0}%", 100.0 * done as f64 / total.max(1) as f64);
            if done > self.first {
                let share_left = total.saturating_sub(done) as f64 / (done - self.first) as f64;
                line += &format!(", {} left", lasting(share_left * self.began.elapsed().as_secs_f64()));
            }
        }
        format!("{line}  {}", self.state.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

impl ProgressDisplay for Arc<Task> {
    fn advance(&self, units: u64) {
        self.done.fetch_add(units, Relaxed);
    }

    fn describe(&self, state: String) {
        *self.state.lock().unwrap_or_else(PoisonError::into_inner) = state;
    }
}
