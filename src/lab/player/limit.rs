//! How long a player may think, and the watch that times it.

use std::num::NonZeroU32;
use std::sync::{LazyLock, Mutex, PoisonError};
use std::time::{Duration, Instant};
use std::{fmt, thread};

use anyhow::{Context, Result, ensure};
use shakmaty::{ByColor, Color};

use crate::engine::search::{self, Limits};

/// A soft limit of nodes becomes hard at this multiple, since one iteration can explode.
const HARD_OVER_SOFT_NODES: u64 = 20;
/// A week: far above any real limit, and far below an overflow.
const MAX_SECONDS: f64 = 604_800.0;
pub(crate) const MOST_MILLISECONDS: u64 = MAX_SECONDS as u64 * 1000;
/// Of nodes, games or positions.
pub(crate) const MOST_COUNT: u64 = 1_000_000_000_000;
pub(crate) const MOST_DEPTH: u64 = 100;
pub(crate) const MOST_CONCURRENCY: u64 = 1024;

/// Limits on each move; the first one reached ends the search.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) struct Limit {
    pub(crate) nodes: Option<u64>,
    /// Whether Tercet's own searches finish the iteration that passes `nodes`.
    pub(crate) is_soft: bool,
    /// Plies.
    pub(crate) depth: Option<u32>,
    pub(crate) movetime: Option<Duration>,
    pub(crate) tc: Option<TimeControl>,
}

impl Limit {
    /// This many nodes a move.
    pub(crate) fn nodes(nodes: u64) -> Self {
        Self { nodes: Some(nodes), ..Self::default() }
    }

    /// This many milliseconds a move.
    pub(crate) fn movetime(milliseconds: u64) -> Self {
        Self { movetime: Some(Duration::from_millis(milliseconds)), ..Self::default() }
    }

    pub(crate) fn is_set(self) -> bool {
        self != Self::default()
    }

    /// This limit if it is set, or else the other one, whole.
    pub(crate) fn or(self, other: Self) -> Self {
        if self.is_set() { self } else { other }
    }

    pub(crate) fn is_timed(self) -> bool {
        self.movetime.is_some() || self.tc.is_some()
    }
}

/// As the keys of a PLAYER: `depth=3,nodes=5000`.
impl fmt::Display for Limit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parts = [
            self.depth.map(|depth| format!("depth={depth}")),
            self.nodes.map(|nodes| format!("nodes={nodes}")),
            self.movetime.map(|time| format!("movetime={}", time.as_millis())),
            self.tc.map(|tc| format!("tc={tc}")),
        ];
        if !self.is_set() {
            return f.write_str("none");
        }
        f.write_str(&parts.into_iter().flatten().collect::<Vec<_>>().join(","))
    }
}

/// A whole number from 1 to `most`.
pub(crate) fn parse_up_to(text: &str, most: u64) -> Result<u64> {
    let number = text.trim().replace('_', "").parse().ok().filter(|number| (1..=most).contains(number));
    number.with_context(|| format!("expected a whole number from 1 to {most}"))
}

/// A number of nodes, games or positions.
pub(crate) fn parse_count(text: &str) -> Result<u64> {
    parse_up_to(text, MOST_COUNT)
}

pub(crate) fn parse_depth(text: &str) -> Result<u32> {
    Ok(parse_up_to(text, MOST_DEPTH)? as u32)
}

pub(crate) fn parse_movetime(text: &str) -> Result<Duration> {
    parse_up_to(text, MOST_MILLISECONDS).map(Duration::from_millis)
}

/// `SECONDS` or `MINUTES:SECONDS`, with or without an `s` after it.
fn seconds(text: &str) -> Option<Duration> {
    let number = |text: &str| text.trim().parse::<f64>().ok().filter(|&number| number >= 0.0);
    let text = text.trim().strip_suffix('s').unwrap_or(text);
    let (minutes, seconds) = text.split_once(':').unwrap_or(("0", text));
    let total = 60.0 * number(minutes)? + number(seconds)?;
    (total <= MAX_SECONDS).then(|| Duration::from_millis((total * 1000.0).round() as u64))
}

/// A time above zero, in seconds.
pub(crate) fn parse_seconds(text: &str) -> Result<Duration> {
    seconds(text).filter(|time| !time.is_zero()).context("expected seconds, from 0.001 up to a week")
}

/// A chess clock.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct TimeControl {
    /// `base` is given again after this many moves. Without it, `base` is for the whole game.
    pub moves: Option<NonZeroU32>,
    /// The time on the clock at the start.
    pub base: Duration,
    /// What is added after each move.
    pub increment: Duration,
}

impl TimeControl {
    pub(crate) fn checked(self) -> Result<Self> {
        ensure!(
            self.base.max(self.increment).as_secs_f64() <= MAX_SECONDS,
            "the clock has over a week on it"
        );
        ensure!(!(self.base + self.increment).is_zero(), "the clock has no time on it");
        Ok(self)
    }

    /// Reads `[MOVES/]SECONDS[+INCREMENT]`, as Cute Chess and fastchess do. `inf` is no clock.
    pub(crate) fn parse(text: &str) -> Result<Option<Self>> {
        const FORM: &str = "write [MOVES/]SECONDS[+INCREMENT], such as 10+0.1 or 40/60, or inf";
        let is_endless = |text: &str| ["inf", "infinite", "-"].contains(&text.trim().to_lowercase().as_str());
        if is_endless(text) {
            return Ok(None);
        }
        let (moves, rest) = text.split_once('/').map_or((None, text), |(moves, rest)| (Some(moves), rest));
        let moves = moves.filter(|moves| !is_endless(moves));
        let moves = moves.map(|moves| parse_up_to(moves, 1000).context(FORM)).transpose()?;
        let (base, increment) = rest.split_once('+').unwrap_or((rest, "0"));
        let (base, increment) = seconds(base).zip(seconds(increment)).context(FORM)?;
        let moves = moves.and_then(|moves| NonZeroU32::new(moves as u32));
        Self { moves, base, increment }.checked().map(Some)
    }
}

/// As PGN's `TimeControl` tag has it.
impl fmt::Display for TimeControl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let seconds = |time: Duration| time.as_millis() as f64 / 1000.0;
        if let Some(moves) = self.moves {
            write!(f, "{moves}/")?;
        }
        write!(f, "{}", seconds(self.base))?;
        if self.increment.is_zero() { Ok(()) } else { write!(f, "+{}", seconds(self.increment)) }
    }
}

/// One side's clock during a game.
#[derive(Debug, Clone, Copy)]
pub(crate) struct GameClock {
    control: TimeControl,
    pub(super) left: Duration,
    pub(super) moves_to_go: Option<u32>,
}

impl GameClock {
    pub(crate) fn new(control: TimeControl) -> Self {
        let left = if control.base.is_zero() { control.increment } else { control.base };
        Self { control, left, moves_to_go: control.moves.map(NonZeroU32::get) }
    }

    pub(super) fn increment(&self) -> Duration {
        self.control.increment
    }

    /// Books a move that took `time`.
    pub(crate) fn press(&mut self, time: Duration) {
        self.left = self.left.saturating_sub(time) + self.control.increment;
        self.moves_to_go = self.moves_to_go.map(|moves| moves - 1);
        if self.moves_to_go == Some(0) {
            self.left += self.control.base;
            self.moves_to_go = self.control.moves.map(NonZeroU32::get);
        }
    }
}

/// The limits on one move.
pub(crate) struct MoveLimits {
    pub(crate) limit: Limit,
    pub(crate) clocks: ByColor<Option<GameClock>>,
    /// The time after which the move is late, under a time limit.
    pub(crate) allowed: Option<Duration>,
}

impl MoveLimits {
    pub(crate) fn new(
        limit: Limit,
        clocks: ByColor<Option<GameClock>>,
        mover: Color,
        margin: Duration,
    ) -> Self {
        let time = clocks[mover].map(|clock| clock.left).into_iter().chain(limit.movetime).min();
        Self { limit, clocks, allowed: time.map(|time| time + margin) }
    }

    pub(super) fn limits(&self, mover: Color) -> Limits {
        let Limit { depth, nodes, movetime, is_soft, .. } = self.limit;
        let clock = self.clocks[mover].map(|clock| search::Clock {
            remaining: clock.left,
            increment: clock.increment(),
            moves_to_go: clock.moves_to_go,
        });
        let soft_nodes = nodes.filter(|_| is_soft);
        let nodes = soft_nodes.map(|soft| soft * HARD_OVER_SOFT_NODES).or(nodes);
        Limits { depth, nodes, soft_nodes, movetime, clock, ..Limits::default() }
    }
}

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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn time_controls_read_and_print() {
        for (text, printed) in [
            ("10+0.1", "10+0.1"),
            ("40/1:30", "40/90"),
            ("0+1", "0+1"),
            ("1.14+0", "1.14"),
            ("inf/2+0.02", "2+0.02"),
            ("0.2+0.002s", "0.2+0.002"),
            ("Infinite/10s", "10"),
        ] {
            assert_eq!(TimeControl::parse(text).unwrap().unwrap().to_string(), printed);
        }
        for text in ["inf", "infinite", "INF", "-"] {
            assert_eq!(TimeControl::parse(text).unwrap(), None);
        }
        for text in ["", "-1+1", "1+-1", "nan", "inf+1", "40/inf", "1e30", "0/10", "10+", "10ms"] {
            let message = format!("{:#}", TimeControl::parse(text).unwrap_err());
            assert!(message.contains("write [MOVES/]SECONDS"), "{text}: {message}");
        }
        assert!(TimeControl::parse("0").unwrap_err().to_string().contains("no time on it"));
    }

    #[test]
    fn a_clock_gains_its_increment_and_its_next_period() {
        let mut clock = GameClock::new(TimeControl::parse("2/10+1").unwrap().unwrap());
        clock.press(Duration::from_secs(4));
        assert_eq!((clock.left.as_secs(), clock.moves_to_go), (7, Some(1)));
        clock.press(Duration::from_secs(5));
        assert_eq!((clock.left.as_secs(), clock.moves_to_go), (13, Some(2)));
    }
}
