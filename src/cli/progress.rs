//! A command's monitor: progress on standard error (bars on a terminal, a line now and then in a log), and
//! Ctrl-C as a request to stop.

use std::io::IsTerminal;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock, Mutex, Once};
use std::time::{Duration, Instant};

use indicatif::{HumanDuration, MultiProgress, ProgressBar, ProgressState, ProgressStyle};

use super::terminal::tell;
use crate::support::progress::{Monitor, ProgressDisplay, ProgressSink};

/// The shell's exit status for a process ended by Ctrl-C.
pub(super) const INTERRUPTED_STATUS: u8 = 130;

static STOP_REQUESTED: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);

/// From now on the first Ctrl-C, SIGTERM or hang-up only sets [`STOP_REQUESTED`]; a second ends the
/// process. Under `nohup` a hang-up is still ignored.
fn watch_for_interrupt() {
    static INSTALL: Once = Once::new();
    INSTALL.call_once(|| {
        // SAFETY: ignoring a signal runs no code. It is the way to learn what `nohup` asked for.
        #[cfg(unix)]
        let outlives_terminal = unsafe { libc::signal(libc::SIGHUP, libc::SIG_IGN) } == libc::SIG_IGN;
        // Without a handler the signal ends the process, which every writer here survives.
        let _ = ctrlc::set_handler(|| {
            if STOP_REQUESTED.swap(true, Ordering::Relaxed) {
                std::process::exit(INTERRUPTED_STATUS.into());
            }
        });
        #[cfg(unix)]
        if outlives_terminal {
            // SAFETY: as above.
            unsafe { libc::signal(libc::SIGHUP, libc::SIG_IGN) };
        }
    });
}

/// Between the first lines in a log. Later ones come more seldom, so that a night's run stays short.
const FIRST_PAUSE: Duration = Duration::from_secs(10);
const LONGEST_PAUSE: Duration = Duration::from_secs(300);

/// Shows progress. Ctrl-C ends the process, so this is for work that has nothing to save.
pub(super) fn monitor() -> Monitor {
    monitor_with(STOP_REQUESTED.clone())
}

/// Shows progress, and leaves it to the caller to set `stop`.
pub(crate) fn monitor_with(stop: Arc<AtomicBool>) -> Monitor {
    Monitor::new(Arc::new(Stderr(MultiProgress::new())), stop)
}

/// Shows progress, and makes Ctrl-C the request to stop.
pub(super) fn stoppable_monitor() -> Monitor {
    watch_for_interrupt();
    monitor()
}

struct Stderr(MultiProgress);

impl ProgressSink for Stderr {
    fn note(&self, text: &str) {
        self.0.suspend(|| tell(text));
    }

    fn begin(&self, label: &str, done: u64, total: Option<u64>) -> Option<Box<dyn ProgressDisplay>> {
        Some(Box::new(Bar::new(&self.0, label, done, total)))
    }
}

/// By the mean rate since `first`, as indicatif's own estimate forgets faster than a game ends. None before
/// any work.
fn time_left(elapsed: Duration, first: u64, done: u64, total: u64) -> Option<HumanDuration> {
    let share = total.saturating_sub(done) as f64 / done.saturating_sub(first) as f64;
    Duration::try_from_secs_f64(elapsed.as_secs_f64() * share).ok().map(HumanDuration)
}

struct Bar {
    bar: ProgressBar,
    /// What was done before a resume.
    first: u64,
    /// Absent on a terminal.
    last_line: Option<Mutex<Instant>>,
}

impl Bar {
    fn new(bars: &MultiProgress, label: &str, done: u64, total: Option<u64>) -> Self {
        let template = match total {
            Some(_) => "{prefix:.bold} {bar:16} {percent:>3}% {left:>8}  {wide_msg}",
            None => "{prefix:.bold} {spinner} {wide_msg}",
        };
        let style = ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar());
        let style = style.with_key("left", move |state: &ProgressState, out: &mut dyn std::fmt::Write| {
            if let Some(left) = total.and_then(|total| time_left(state.elapsed(), done, state.pos(), total)) {
                let _ = write!(out, "{left:#} left");
            }
        });
        let bar = bars.add(total.map_or_else(ProgressBar::no_length, ProgressBar::new));
        let bar = bar.with_style(style).with_prefix(label.to_owned()).with_position(done);
        let in_log = !std::io::stderr().is_terminal();
        if !in_log {
            bar.enable_steady_tick(Duration::from_millis(200));
        }
        Self { bar, first: done, last_line: in_log.then(|| Mutex::new(Instant::now())) }
    }

    fn line(&self) -> String {
        let bar = &self.bar;
        let left = bar.length().map(|total| {
            let percent = 100 * u128::from(bar.position()) / u128::from(total.max(1));
            match time_left(bar.elapsed(), self.first, bar.position(), total) {
                Some(left) => format!("{percent}%, {left} left"),
                None => format!("{percent}%"),
            }
        });
        let parts: Vec<_> = left.into_iter().chain([bar.message()]).filter(|part| !part.is_empty()).collect();
        format!("{}: {}", bar.prefix(), parts.join("; "))
    }
}

impl ProgressDisplay for Bar {
    fn advance(&self, units: u64) {
        self.bar.inc(units);
        if let Some(Ok(mut last)) = self.last_line.as_ref().map(Mutex::try_lock)
            && last.elapsed() >= (self.bar.elapsed() / 4).clamp(FIRST_PAUSE, LONGEST_PAUSE)
        {
            *last = Instant::now();
            tell(&self.line());
        }
    }

    fn describe(&self, state: String) {
        self.bar.set_message(state);
    }
}

impl Drop for Bar {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_time_left_follows_the_mean_rate_since_a_resume() {
        let left =
            |first, done| time_left(Duration::from_secs(600), first, done, 400).map(|left| left.0.as_secs());
        assert_eq!(left(0, 100), Some(1_800));
        assert_eq!(left(200, 300), Some(600));
        assert_eq!(left(0, 401), Some(0));
        assert_eq!(left(200, 200), None);
    }

    #[test]
    fn a_resumed_line_has_no_estimate_before_new_work() {
        let resumed = Bar::new(&MultiProgress::new(), "tuning", 100, Some(200));
        assert_eq!(resumed.line(), "tuning: 50%");
        resumed.advance(2);
        assert!(
            resumed.line().starts_with("tuning: 51%, ") && resumed.line().ends_with(" left"),
            "{}",
            resumed.line()
        );
    }
}
