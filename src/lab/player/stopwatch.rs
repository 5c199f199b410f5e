//! Time that stands still while this process does, as between Ctrl-Z and `fg`.
//!
//! A thread reads the time many times a second. A long gap between two readings is a pause, for
//! which no player is to blame.

use std::sync::{LazyLock, Mutex, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

const TICK: Duration = Duration::from_millis(10);
/// Under the margin that a move on a clock has by default.
const MIN_PAUSE: Duration = Duration::from_millis(80);

/// When the time was last read, and how long the process had been running then.
static LAST_READING: LazyLock<Mutex<(Instant, Duration)>> = LazyLock::new(|| {
    thread::spawn(|| {
        loop {
            thread::sleep(TICK);
            running_time();
        }
    });
    Mutex::new((Instant::now(), Duration::ZERO))
});

fn running_time() -> Duration {
    let (read_at, running) = &mut *LAST_READING.lock().unwrap_or_else(PoisonError::into_inner);
    let now = Instant::now();
    let gap = now - std::mem::replace(read_at, now);
    *running += if gap < MIN_PAUSE { gap } else { TICK };
    *running
}

/// Measures the time since it was started, less any pauses.
#[derive(Clone, Copy)]
pub(super) struct Stopwatch(Duration);

impl Stopwatch {
    pub(super) fn start() -> Self {
        Self(running_time())
    }

    pub(super) fn elapsed(self) -> Duration {
        running_time() - self.0
    }

    /// The moment when it will show `time`.
    pub(super) fn at(self, time: Duration) -> Deadline {
        Deadline(self.0 + time)
    }
}

/// A moment that a pause puts off.
#[derive(Clone, Copy)]
pub(super) struct Deadline(Duration);

impl Deadline {
    pub(super) fn after(time: Duration) -> Self {
        Stopwatch::start().at(time)
    }

    /// `None` once it has passed.
    pub(super) fn left(self) -> Option<Duration> {
        self.0.checked_sub(running_time())
    }
}
