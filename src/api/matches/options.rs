//! The conditions of a match.

use std::num::NonZeroU32;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, ensure};

use crate::experiment::run::Existing;
use crate::lab::arena::{Adjudication, Rule, Settings};
use crate::lab::measure::Length;
use crate::lab::player::{self, Limit, TimeControl, Timeout};
use crate::lab::stats::Sprt;
use crate::support::destination::{Destination, Format};

const DEFAULT_GAMES: u64 = 100;
const PGN: Format = Format { extensions: &["pgn", "txt"], is_resumable: true };

/// How a match is played. Each field is the flag of that name of `tercet match`, and has its default.
///
/// With no limit, players get 5,000 nodes a move, or 100 ms if an outside engine is among them.
#[derive(Debug, Clone, Default)]
pub struct MatchOptions {
    /// How many games: 100 by default, or with an `sprt` as many as it takes.
    pub games: Option<u64>,
    /// Stop once this test decides.
    pub sprt: Option<Sprt>,
    /// Nodes a move.
    pub nodes: Option<u64>,
    /// Plies a move.
    pub depth: Option<u32>,
    /// Time a move.
    pub movetime: Option<Duration>,
    /// A clock for each side.
    pub tc: Option<TimeControl>,
    /// A PGN or EPD file, `startpos` or `chess960`. By default the bundled lines.
    pub openings: Option<PathBuf>,
    /// Decides the order of the openings and every random choice.
    pub seed: u64,
    /// Games at a time. By default they fill the cores, or a function's batch.
    pub concurrency: Option<u64>,
    /// Ends a game that both players score as won.
    pub resign: Option<Rule>,
    /// Ends a game that both players score as level.
    pub draw: Option<Rule>,
    /// Draws a game after this many moves by each player, not counting the opening.
    pub max_moves: Option<NonZeroU32>,
    /// How late a move may be.
    pub time_margin: Option<Duration>,
    /// How long an outside engine may take to get ready, or for a move that has no time limit.
    pub timeout: Option<Duration>,
    /// Where to write the games.
    pub pgn: Option<PathBuf>,
    /// What to do if the `pgn` file exists.
    pub existing: Existing,
}

impl MatchOptions {
    /// Someone who watches sees one game at a time, and one in all unless more are asked for.
    pub(crate) fn for_spectator(&mut self) -> Result<()> {
        ensure!(self.concurrency.is_none(), "--watch cannot be used with --concurrency");
        if self.sprt.is_none() {
            self.games.get_or_insert(1);
        }
        Ok(())
    }

    pub(super) fn checked_games(&self) -> Result<Option<u64>> {
        ensure_within("games", self.games, player::MOST_COUNT)?;
        Ok(self.games)
    }

    pub(super) fn length(&self) -> Result<Length> {
        let games = self.checked_games()?;
        Ok(match self.sprt {
            Some(test) => Length::Sprt(test.checked()?, games),
            None => Length::Games(games.unwrap_or(DEFAULT_GAMES)),
        })
    }

    pub(crate) fn limit(&self) -> Result<Limit> {
        let Self { nodes, depth, movetime, tc, .. } = *self;
        ensure_within("nodes", nodes, player::MOST_COUNT)?;
        ensure_within("depth", depth.map(u64::from), player::MOST_DEPTH)?;
        ensure_within("movetime in ms", movetime.map(milliseconds), player::MOST_MILLISECONDS)?;
        ensure!(movetime.is_none() || tc.is_none(), "--movetime cannot be used with --tc");
        Ok(Limit { nodes, depth, movetime, tc: tc.map(TimeControl::checked).transpose()?, is_soft: false })
    }

    /// All but the match's length. The PGN may not replace the openings, or any of the players' `files`.
    pub(crate) fn settings(&self, files: &[PathBuf]) -> Result<Settings> {
        ensure_within("concurrency", self.concurrency, player::MOST_CONCURRENCY)?;
        ensure_within("timeout in ms", self.timeout.map(milliseconds), player::MOST_MILLISECONDS)?;
        let may_exist = self.existing != Existing::Refuse;
        ensure!(self.pgn.is_some() || !may_exist, "there is no `pgn` to resume or overwrite");
        let inputs: Vec<PathBuf> = files.iter().chain(&self.openings).cloned().collect();
        let pgn = self.pgn.as_ref().map(|name| Destination::new(name, PGN, may_exist, &inputs));
        Ok(Settings {
            limit: self.limit()?,
            openings: self.openings.clone(),
            seed: self.seed,
            pgn: pgn.transpose()?,
            resume: self.existing == Existing::Resume,
            concurrency: self.concurrency,
            adjudication: Adjudication {
                resign: self.resign.unwrap_or_default(),
                draw: self.draw.unwrap_or_default(),
                max_moves: self.max_moves,
            },
            time_margin: self.time_margin.map(|margin| milliseconds(margin).try_into().unwrap_or(u32::MAX)),
            timeout: Timeout(self.timeout),
            ..Settings::default()
        })
    }
}

fn milliseconds(time: Duration) -> u64 {
    time.as_millis().try_into().unwrap_or(u64::MAX)
}

pub(in crate::api) fn ensure_within(name: &str, value: Option<u64>, most: u64) -> Result<()> {
    if let Some(value) = value {
        ensure!((1..=most).contains(&value), "{name} must be from 1 to {most}, not {value}");
    }
    Ok(())
}
