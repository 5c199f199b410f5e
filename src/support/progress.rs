//! What long work tells of its progress, and how it is asked to stop.
//!
//! The core never prints and never looks at signals. It is handed a [`Monitor`], and the command
//! line decides what that draws and what stops it.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// The error of work that stopped on request; it holds what to tell the user.
#[derive(Debug, thiserror::Error)]
#[error("interrupted: {0}")]
pub(crate) struct Interrupted(pub(crate) String);

/// Where progress is shown.
pub(crate) trait ProgressSink: Send + Sync {
    /// Something that a person would want to read meanwhile.
    fn note(&self, text: &str);

    /// Starts to show a piece of work, of `total` units if that is known, of which `done` are done.
    fn begin(&self, label: &str, done: u64, total: Option<u64>) -> Option<Box<dyn ProgressDisplay>>;
}

struct NotesOnly<F>(F);

impl<F: Fn(&str) + Send + Sync> ProgressSink for NotesOnly<F> {
    fn note(&self, text: &str) {
        (self.0)(text);
    }

    fn begin(&self, _: &str, _: u64, _: Option<u64>) -> Option<Box<dyn ProgressDisplay>> {
        None
    }
}

/// Shows one piece of work, until it is dropped.
pub(crate) trait ProgressDisplay: Send + Sync {
    fn advance(&self, units: u64);

    fn describe(&self, state: String);
}

/// Hears what long work has to say, and can stop it from another thread. Its clones share that signal.
/// The default says nothing.
///
/// ```
/// use tercet::{ErrorKind, MatchOptions, Monitor};
///
/// let monitor = Monitor::with_notes(|note| eprintln!("{note}"));
/// monitor.stop();
/// let played = tercet::play_match(&"random".parse()?, &"random".parse()?, &MatchOptions::default(), &monitor);
/// assert_eq!(played.unwrap_err().kind(), ErrorKind::Interrupted);
/// # Ok::<(), tercet::Error>(())
/// ```
#[derive(Clone, Default)]
pub struct Monitor {
    sink: Option<Arc<dyn ProgressSink>>,
    stop: Arc<AtomicBool>,
}

impl Monitor {
    /// Hands warnings and other notes for people to a function.
    pub fn with_notes(hear: impl Fn(&str) + Send + Sync + 'static) -> Self {
        Self::new(Arc::new(NotesOnly(hear)), Arc::default())
    }

    /// Asks the work to save what it can, and to fail as interrupted.
    pub fn stop(&self) {
        self.stop.store(true, Relaxed);
    }

    pub(crate) fn new(sink: Arc<dyn ProgressSink>, stop: Arc<AtomicBool>) -> Self {
        Self { sink: Some(sink), stop }
    }

    /// The same stop signal, for a part of the work that should show nothing of its own.
    pub(crate) fn muted(&self) -> Self {
        Self { sink: None, stop: self.stop.clone() }
    }

    /// Whether the work should save what it can and fail with [`Interrupted`].
    pub(crate) fn is_stopped(&self) -> bool {
        self.stop.load(Relaxed)
    }

    pub(crate) fn note(&self, text: &str) {
        self.sink.iter().for_each(|sink| sink.note(text));
    }

    /// See [`ProgressSink::begin`].
    pub(crate) fn begin(&self, label: &str, done: u64, total: Option<u64>) -> Progress {
        Progress(self.sink.as_ref().and_then(|sink| sink.begin(label, done, total)))
    }
}

/// One piece of work in progress. The default shows nothing.
#[derive(Default)]
pub(crate) struct Progress(Option<Box<dyn ProgressDisplay>>);

impl Progress {
    pub(crate) fn advance(&self, units: u64) {
        self.0.iter().for_each(|gauge| gauge.advance(units));
    }

    /// Says how things stand, in a few words.
    pub(crate) fn describe(&self, state: String) {
        if let Some(gauge) = &self.0 {
            gauge.describe(state);
        }
    }
}
