//! The flags of commands that play games or ask players.

use std::num::NonZeroU32;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result};

use super::output::Output;
use crate::api::{MatchOptions, PositionOptions};
use crate::experiment::run::Existing;
use crate::lab::arena::{self, Rule};
use crate::lab::player::{self, Limit, PLAYER_HELP, Player, Spec, TimeControl, Timeout};
use crate::support::progress::Monitor;

/// What `--help` says about players, and about the limit that holds when none is given.
pub(super) fn help() -> String {
    format!(
        "{PLAYER_HELP}\n\nWith no limit given, players get 5000 nodes a move, or 100 ms if an outside\n\
         engine is among them."
    )
}

/// Reads a PLAYER argument. Clap would show only the outermost part of an error.
pub(super) fn spec(text: &str) -> Result<Spec> {
    text.parse().with_context(|| format!("player `{text}`"))
}

pub(super) fn parse_concurrency(text: &str) -> Result<u64> {
    player::parse_up_to(text, player::MOST_CONCURRENCY)
}

#[derive(clap::Args)]
struct LimitFlags {
    /// Nodes a move
    #[arg(long, value_name = "N", value_parser = player::parse_count)]
    nodes: Option<u64>,
    /// Plies a move
    #[arg(long, value_name = "N", value_parser = player::parse_depth)]
    depth: Option<u32>,
    /// Milliseconds a move
    #[arg(long, value_name = "MS", value_parser = player::parse_movetime)]
    movetime: Option<Duration>,
    /// A clock, as [MOVES/]SECONDS[+INCREMENT]: 10+0.1, 40/60; inf is none
    #[arg(long, value_parser = TimeControl::parse)]
    tc: Option<ClockOrNone>,
}

/// Under a name, or clap would take the flag's value to be optional.
type ClockOrNone = Option<TimeControl>;

impl LimitFlags {
    fn options(&self) -> MatchOptions {
        let Self { nodes, depth, movetime, tc } = *self;
        MatchOptions { nodes, depth, movetime, tc: tc.flatten(), ..MatchOptions::default() }
    }
}

#[derive(Clone, Copy, clap::Args)]
pub(super) struct TimeoutFlag {
    /// How long an outside engine may take to get ready, or for a move that has no time limit
    /// [default: 20 and 60]
    #[arg(long, value_name = "SECONDS", value_parser = player::parse_seconds)]
    timeout: Option<Duration>,
}

impl From<TimeoutFlag> for Timeout {
    fn from(flag: TimeoutFlag) -> Self {
        Self(flag.timeout)
    }
}

impl TimeoutFlag {
    /// Loads players outside a match. Those that search and have no limit get `limit`, and one must.
    pub(super) fn load(self, texts: &[String], limit: Limit, monitor: &Monitor) -> Result<Vec<Player>> {
        let specs = texts.iter().map(|text| spec(text)).collect::<Result<Vec<_>>>()?;
        arena::load_outside_match(&specs, limit, self.into(), monitor)
    }
}

/// What commands that ask about many positions share.
#[derive(clap::Args)]
pub(super) struct PositionFlags {
    #[command(flatten)]
    limit: LimitFlags,
    /// Positions at a time [default: the cores divided by a player's threads]
    #[arg(long, value_name = "N", value_parser = parse_concurrency)]
    pub(super) concurrency: Option<u64>,
    #[command(flatten)]
    timeout: TimeoutFlag,
}

impl PositionFlags {
    pub(super) fn load(&self, texts: &[String], monitor: &Monitor) -> Result<Vec<Player>> {
        self.timeout.load(texts, self.limit.options().limit()?, monitor)
    }

    pub(super) fn options(&self, seed: u64) -> PositionOptions {
        let LimitFlags { nodes, depth, movetime, tc } = self.limit;
        let concurrency = self.concurrency;
        PositionOptions {
            nodes,
            depth,
            movetime,
            tc: tc.flatten(),
            seed,
            concurrency,
            timeout: self.timeout.timeout,
        }
    }
}

/// What `match` and `compare` share.
#[derive(clap::Args)]
pub(super) struct GameFlags {
    #[command(flatten)]
    play: PlayFlags,
    /// Write the games here, or with - to standard output; what --resume needs goes to FILE.resume
    #[arg(long, value_name = "FILE")]
    pgn: Option<PathBuf>,
    /// Keep the games that the --pgn file has, and play the rest
    #[arg(long, requires = "pgn")]
    resume: bool,
    /// Replace the --pgn file if it exists
    #[arg(long, requires = "pgn", conflicts_with = "resume")]
    overwrite: bool,
}

impl GameFlags {
    pub(super) fn options(self, output: &mut Output) -> Result<MatchOptions> {
        if let Some(file) = &self.pgn {
            output.give_way_to(file)?;
        }
        let existing = Existing::from_flags(self.resume, self.overwrite);
        Ok(MatchOptions { pgn: self.pgn, existing, ..self.play.options() })
    }
}

/// How games are played.
#[derive(clap::Args)]
pub(super) struct PlayFlags {
    #[command(flatten)]
    limit: LimitFlags,
    /// A PGN or EPD file of openings, `startpos`, or `chess960` [default: the bundled lines]
    #[arg(long, value_name = "FILE")]
    openings: Option<PathBuf>,
    /// Decides the order of the openings and every random choice
    #[arg(long, value_name = "N", default_value_t)]
    seed: u64,
    /// Games at a time [default: the cores divided by a player's threads]
    #[arg(long, value_name = "N", value_parser = parse_concurrency)]
    concurrency: Option<u64>,
    /// End a game that both players have scored as won by CP for MOVES moves, as in 600,3 [default: off]
    #[arg(long, value_name = "CP,MOVES", value_parser = Rule::parse)]
    resign: Option<Rule>,
    /// From move FROM, draw a game that both have scored within CP for MOVES moves, as in 20,8,34
    /// [default: off]
    #[arg(long, value_name = "CP,MOVES,FROM", value_parser = Rule::parse)]
    draw: Option<Rule>,
    /// Draw a game after this many moves by each player, not counting the opening
    #[arg(long, value_name = "N")]
    max_moves: Option<NonZeroU32>,
    /// How late a move may be [default: 100 on a clock, 1000 with a movetime]
    #[arg(long, value_name = "MS")]
    time_margin: Option<u32>,
    #[command(flatten)]
    timeout: TimeoutFlag,
}

impl PlayFlags {
    pub(super) fn options(self) -> MatchOptions {
        MatchOptions {
            openings: self.openings,
            seed: self.seed,
            concurrency: self.concurrency,
            resign: self.resign,
            draw: self.draw,
            max_moves: self.max_moves,
            time_margin: self.time_margin.map(|margin| Duration::from_millis(margin.into())),
            timeout: self.timeout.timeout,
            ..self.limit.options()
        }
    }
}
