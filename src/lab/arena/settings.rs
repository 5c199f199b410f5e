//! The conditions under which games are played.

use crate::engine::eval::Score;
use shakmaty::{Chess, Move};
use std::fmt::Debug;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use super::adjudication::Adjudication;
use crate::lab::player::{Limit, Timeout};
use crate::support::destination::Destination;

/// What a match and a tournament have in common.
#[derive(Debug, Clone, Default)]
pub(crate) struct Settings {
    /// For the players that have no limit of their own.
    pub(crate) limit: Limit,
    /// A file, `startpos` or `chess960`; `None` is the bundled lines.
    pub(crate) openings: Option<PathBuf>,
    pub(crate) seed: u64,
    pub(crate) pgn: Option<Destination>,
    /// Keep the games that `pgn` has, which are otherwise replaced.
    pub(crate) resume: bool,
    /// Games at a time; `None` fills the cores.
    pub(crate) concurrency: Option<u64>,
    pub(crate) adjudication: Adjudication,
    /// Milliseconds that a move may be late.
    pub(crate) time_margin: Option<u32>,
    pub(crate) timeout: Timeout,
    pub(crate) spectator: Option<Arc<dyn Spectator>>,
    /// Without a PGN, save the games in the current folder when interrupted.
    pub(crate) rescue: bool,
    pub(crate) host: Option<Host>,
}

/// Runs a game, once, for a program that must prepare the thread on which its callback is called.
pub(crate) type Host = fn(&mut (dyn FnMut() + Send));

impl Settings {
    /// How late a move under `limit` may be.
    pub(super) fn margin(&self, limit: Limit) -> Duration {
        Duration::from_millis(self.time_margin.unwrap_or(if limit.tc.is_some() { 100 } else { 1000 }).into())
    }
}

/// Is shown one game at a time. The time that it takes is on neither player's clock.
pub(crate) trait Spectator: Debug + Send + Sync {
    fn begin(&self, title: &str);

    /// A move, with the mover's score from White's side.
    fn show(&self, before: &Chess, played: Move, score: Option<Score>);

    fn end(&self, verdict: &str);
}
