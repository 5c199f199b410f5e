//! When a search must end: its limits, time management, and the count of nodes and time against them.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::time::{Duration, Instant};

use shakmaty::Move;

use super::Info;
use super::depth::MAX_DEPTH;
use super::tuning::{hard_over_soft, horizon_first, horizon_last, horizon_moves, increment_share};
use crate::engine::eval::Score;

/// The search ends at the first limit that it meets. With none it runs until stopped.
#[derive(Debug, Clone, Default)]
pub struct Limits {
    /// Plies.
    pub depth: Option<u32>,
    pub nodes: Option<u64>,
    /// No iteration starts after this many nodes.
    pub soft_nodes: Option<u64>,
    pub movetime: Option<Duration>,
    pub clock: Option<Clock>,
    /// End on finding a mate in this many moves or fewer.
    pub mate: Option<u32>,
    /// Choose among these moves alone, unless there are none.
    pub search_moves: Vec<Move>,
    /// When the time began to run, if that was before the search was called.
    pub started: Option<Instant>,
}

/// The clock of the side to move.
#[derive(Debug, Clone, Copy, Default)]
pub struct Clock {
    pub remaining: Duration,
    pub increment: Duration,
    /// Moves until more time is added; `None` in sudden death.
    pub moves_to_go: Option<u32>,
}

/// What another thread may tell a running search.
#[derive(Debug, Default)]
pub struct Signals {
    /// Answer now.
    pub stop: AtomicBool,
    /// While this is set, time limits wait.
    pub ponder: AtomicBool,
}

/// The clock is read about this often, however slow the evaluator is.
const POLL_PERIOD: Duration = Duration::from_micros(200);

/// What the threads of one search share.
#[derive(Default)]
pub(super) struct Counters {
    nodes: AtomicU64,
    pub(super) tb_hits: AtomicU64,
    /// The main thread has its answer.
    pub(super) finished: AtomicBool,
}

/// One thread's view of the limits.
#[derive(Clone)]
pub(super) struct Budget<'a> {
    limits: &'a Limits,
    signals: &'a Signals,
    pub(super) counters: &'a Counters,
    started: Instant,
    /// No iteration starts after this.
    soft: Option<Duration>,
    /// The search is cut off at this.
    hard: Option<Duration>,
    nodes: u64,
    /// The part of `nodes` that is in the counters.
    shared: u64,
    next_poll: u64,
    poll_nodes: u64,
    last_poll: Duration,
    spent: bool,
}

/// The soft and hard time limits of the move with this number.
fn allocate_time(clock: Clock, number: u32, overhead: Duration) -> (Duration, Duration) {
    let usable = clock.remaining.saturating_sub(overhead);
    let percent = |time: Duration, share: i32| time.saturating_mul(share as u32) / 100;
    // The longer a game has gone on, the fewer moves it has left.
    let played = number.min(horizon_moves() as u32) as i32;
    let horizon = (horizon_first() + (horizon_last() - horizon_first()) * played / horizon_moves()) as u32;
    // An iteration runs past the soft limit, so the moves to go count half as much again.
    let moves =
        clock.moves_to_go.filter(|&moves| moves > 0).map_or(horizon, |moves| moves.saturating_mul(3) / 2);
    // The overhead comes again on every move, and takes its share of each increment.
    let increment = percent(clock.increment.saturating_sub(overhead), increment_share());
    let soft = (usable / moves.min(horizon_first().max(horizon_last()) as u32)).saturating_add(increment);
    // Half always stays on the clock, which absorbs the pauses of a busy machine.
    let hard = percent(soft, hard_over_soft()).min(usable / 2);
    (soft.min(usable / 3).min(hard), hard)
}

impl<'a> Budget<'a> {
    pub(super) fn new(
        limits: &'a Limits,
        signals: &'a Signals,
        counters: &'a Counters,
        move_number: u32,
        overhead: Duration,
    ) -> Self {
        let allocated = limits.clock.map(|clock| allocate_time(clock, move_number, overhead));
        let poll_nodes = 64;
        Self {
            limits,
            signals,
            counters,
            started: limits.started.unwrap_or_else(Instant::now),
            soft: allocated.map(|(soft, _)| soft),
            hard: allocated.map(|(_, hard)| hard).into_iter().chain(limits.movetime).min(),
            nodes: 0,
            shared: 0,
            next_poll: limits.nodes.map_or(poll_nodes, |nodes| nodes.min(poll_nodes)),
            poll_nodes,
            last_poll: Duration::ZERO,
            spent: false,
        }
    }

    /// Counts one node, unless the search is only unwinding.
    #[inline]
    pub(super) fn count(&mut self) {
        self.nodes += u64::from(!self.spent);
        if self.nodes >= self.next_poll {
            self.poll();
        }
    }

    /// Whether the search must end at once.
    #[inline]
    pub(super) fn is_spent(&self) -> bool {
        self.spent
    }

    #[cold]
    fn poll(&mut self) {
        let fresh = self.nodes - self.shared;
        self.shared = self.nodes;
        let total = self.counters.nodes.fetch_add(fresh, Relaxed) + fresh;
        let nodes_left = self.limits.nodes.map_or(u64::MAX, |limit| limit.saturating_sub(total));

        let now = self.started.elapsed();
        let early = now.saturating_sub(self.last_poll) < POLL_PERIOD;
        self.poll_nodes = if early { self.poll_nodes * 2 } else { self.poll_nodes / 2 }.clamp(2, 1024);
        self.last_poll = now;
        self.next_poll = self.nodes + self.poll_nodes.min(nodes_left);

        let late = self.hard.is_some_and(|hard| now >= hard) && !self.signals.ponder.load(Relaxed);
        self.spent |= late
            || nodes_left == 0
            || self.signals.stop.load(Relaxed)
            || self.counters.finished.load(Relaxed);
    }

    /// The last iteration to search.
    pub(super) fn max_depth(&self) -> u32 {
        self.limits.depth.unwrap_or(MAX_DEPTH).clamp(1, MAX_DEPTH)
    }

    /// Whether a depth is the only limit.
    pub(super) fn is_fixed_depth(&self) -> bool {
        let Limits { depth, nodes, soft_nodes, mate, .. } = self.limits;
        depth.is_some() && nodes.or(*soft_nodes).is_none() && mate.is_none() && self.hard.is_none()
    }

    /// Whether another iteration is worth starting, given the last one's score. The soft limit is
    /// first multiplied by `time_scale`.
    pub(super) fn allows_more(&mut self, score: Score, time_scale: f64) -> bool {
        let mate = score.moves_to_mate().and_then(|moves| u32::try_from(moves).ok());
        let enough = self.limits.soft_nodes.is_some_and(|nodes| self.nodes >= nodes);
        if self.spent || enough || mate.zip(self.limits.mate).is_some_and(|(found, wanted)| found <= wanted) {
            return false;
        }
        if self.soft.is_none_or(|soft| self.started.elapsed().as_secs_f64() < soft.as_secs_f64() * time_scale)
        {
            return true;
        }
        // Pondering goes on, but has thought enough to answer the moment that it ends.
        self.hard = Some(Duration::ZERO);
        self.signals.ponder.load(Relaxed)
    }

    /// The nodes of this thread alone.
    pub(super) fn own_nodes(&self) -> u64 {
        self.nodes
    }

    /// An [`Info`] that holds the work of all threads so far.
    pub(super) fn work(&self) -> Info {
        Info {
            multi_pv: 1,
            nodes: self.counters.nodes.load(Relaxed) + self.nodes - self.shared,
            time: self.started.elapsed(),
            tb_hits: self.counters.tb_hits.load(Relaxed),
            ..Info::default()
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_move_never_gets_more_than_half_of_the_usable_time() {
        let ms = Duration::from_millis;
        for remaining in [0, 1, 25, 1_000, 3_600_000, u64::MAX].map(ms) {
            for increment in [0, 10, 60_000, u64::MAX].map(ms) {
                for moves_to_go in [None, Some(0), Some(1), Some(40), Some(u32::MAX)] {
                    let (soft, hard) = allocate_time(Clock { remaining, increment, moves_to_go }, 30, ms(20));
                    assert!(soft <= hard && hard <= remaining.saturating_sub(ms(20)) / 2);
                    assert_eq!(soft.is_zero(), remaining <= ms(20));
                }
            }
        }
    }
}
