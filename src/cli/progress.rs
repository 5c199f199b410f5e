//! Progress on standard error: bars on a terminal, and a line now and then in a log.

use std::io::{IsTerminal, Write};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use indicatif::{HumanDuration, MultiProgress, ProgressBar, ProgressStyle};

use super::interrupt;
use crate::monitor::{Gauge, Monitor, Sink};

/// Between the first lines in a log. Later ones come more seldom, so that a night's run stays short.
const FIRST_PAUSE: Duration = Duration::from_secs(10);
const LONGEST_PAUSE: Duration = Duration::from_secs(300);

/// Shows progress. Ctrl-C ends the process, so this is for work that has nothing to save.
pub(super) fn monitor() -> Monitor {
    Monitor::new(Arc::new(Stderr(MultiProgress::new())), interrupt::REQUESTED.clone())
}

/// Shows progress, and makes Ctrl-C the request to stop.
pub(super) fn stoppable_monitor() -> Monitor {
    interrupt::watch();
    monitor()
}

/// A closed terminal or a full disk must not end an overnight run, as `eprintln!` would.
pub(super) fn tell(text: &str) {
    let _ = writeln!(std::io::stderr(), "{}", super::fit(text));
}

struct Stderr(MultiProgress);

impl Sink for Stderr {
    fn note(&self, text: &str) {
        self.0.suspend(|| tell(text));
    }

    fn begin(&self, label: &str, done: u64, total: Option<u64>) -> Box<dyn Gauge> {
        Box::new(Bar::new(&self.0, label, done, total))
    }
}

struct Bar {
    bar: ProgressBar,
    /// Absent on a terminal.
    last_line: Option<Mutex<Instant>>,
}

impl Bar {
    fn new(bars: &MultiProgress, label: &str, done: u64, total: Option<u64>) -> Self {
        let template = match total {
            Some(_) => "{prefix:.bold} {bar:16} {percent:>3}% {eta:>3} left  {wide_msg}",
            None => "{prefix:.bold} {spinner} {wide_msg}",
        };
        let style = ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar());
        let bar = bars.add(total.map_or_else(ProgressBar::no_length, ProgressBar::new));
        let bar = bar.with_style(style).with_prefix(label.to_owned()).with_position(done);
        // The estimate must see what was done before a resume, and then forget how fast that came.
        bar.tick();
        bar.reset_eta();
        let in_log = !std::io::stderr().is_terminal();
        if !in_log {
            bar.enable_steady_tick(Duration::from_millis(200));
        }
        Self { bar, last_line: in_log.then(|| Mutex::new(Instant::now())) }
    }

    fn line(&self) -> String {
        let bar = &self.bar;
        let left = bar.length().map(|total| {
            format!(
                "{}%, {} left",
                100 * u128::from(bar.position()) / u128::from(total.max(1)),
                HumanDuration(bar.eta())
            )
        });
        let parts: Vec<_> = left.into_iter().chain([bar.message()]).filter(|part| !part.is_empty()).collect();
        format!("{}: {}", bar.prefix(), parts.join("; "))
    }
}

impl Gauge for Bar {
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
    fn work_done_before_a_resume_does_not_count_as_speed() {
        let resumed = Bar::new(&MultiProgress::new(), "tuning", 100_000, Some(200_000));
        std::thread::sleep(Duration::from_millis(20));
        resumed.advance(1);
        // At 20 ms or more a unit, the rest takes over half an hour.
        assert!(resumed.bar.eta() > Duration::from_secs(1_000), "{}", resumed.line());
    }
}
