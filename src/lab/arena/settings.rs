//! The conditions under which games are played.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use super::adjudication::Adjudication;
use super::spectator::Spectator;
use crate::lab::player::{Limit, Timeout};

/// What a match and a tournament have in common.
#[derive(Debug, Clone, Default)]
pub(crate) struct Settings {
    /// For the players that have no limit of their own.
    pub(crate) limit: Limit,
    /// A file, `startpos` or `chess960`; `None` is the bundled lines.
    pub(crate) openings: Option<PathBuf>,
    pub(crate) seed: u64,
    pub(crate) pgn: Option<PathBuf>,
    /// Keep the games that `pgn` has.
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
}

impl Settings {
    /// How late a move under `limit` may be.
    pub(super) fn margin(&self, limit: Limit) -> Duration {
        Duration::from_millis(self.time_margin.unwrap_or(if limit.tc.is_some() { 100 } else { 1000 }).into())
    }
}
