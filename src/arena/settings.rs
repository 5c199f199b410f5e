//! The conditions under which games are played.

use std::path::PathBuf;
use std::time::Duration;

use super::ending::Adjudication;
use super::watch::Screen;
use crate::player::Timeout;
use crate::player::limit::{self, Limit};

/// What a match and a tournament have in common; the flags of both commands.
#[derive(Debug, Clone, Default, clap::Args)]
pub(crate) struct Settings {
    // For the players that have no limit of their own.
    #[command(flatten)]
    pub(crate) limit: Limit,
    /// A PGN or EPD file of openings, or `startpos` [default: the bundled lines]
    #[arg(long, value_name = "FILE")]
    pub(crate) openings: Option<PathBuf>,
    /// Decides the order of the openings and every random choice
    #[arg(long, value_name = "N", default_value_t)]
    pub(crate) seed: u64,
    /// Write the games here, and what --resume needs to FILE.resume
    #[arg(long, value_name = "FILE")]
    pub(crate) pgn: Option<PathBuf>,
    /// Keep the games that the --pgn file has, and play the rest
    #[arg(long, requires = "pgn")]
    pub(crate) resume: bool,
    /// Games at a time [default: the cores divided by a player's threads]
    #[arg(long, value_name = "N", value_parser = |text: &str| limit::parse_up_to(text, 1024))]
    pub(crate) concurrency: Option<u64>,
    #[command(flatten)]
    pub(crate) adjudication: Adjudication,
    /// How late a move may be [default: 100 on a clock, 1000 with a movetime]
    #[arg(long, value_name = "MS", value_parser = clap::value_parser!(u32))]
    pub(crate) time_margin: Option<u32>,
    #[command(flatten)]
    pub(crate) timeout: Timeout,
    /// Show the games, one at a time.
    #[arg(skip)]
    pub(crate) watch: Option<Screen>,
    /// Draw no progress bar and print no warnings; the result still lists them.
    #[arg(skip)]
    pub(crate) quiet: bool,
    /// Without a PGN, save the games in the current folder when interrupted.
    #[arg(skip)]
    pub(crate) rescue: bool,
}

impl Settings {
    /// How late a move under `limit` may be.
    pub(crate) fn margin(&self, limit: Limit) -> Duration {
        Duration::from_millis(self.time_margin.unwrap_or(if limit.tc.is_some() { 100 } else { 1000 }).into())
    }
}
