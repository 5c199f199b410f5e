//! A match between two players.

use std::ops::ControlFlow;

use anyhow::{Result, ensure};
use serde::Serialize;

use super::stats::{Decision, Estimate, Sprt, Tally};
use crate::arena::journal::Conditions;
use crate::arena::schedule::Schedule;
use crate::arena::settings::Settings;
use crate::arena::standings::{Endings, Standings};
use crate::player::spec::Spec;

/// When a match ends.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Length {
    Games(u64),
    /// When the test decides, or else after this many games.
    Sprt(Sprt, Option<u64>),
}

/// One side of a match.
#[derive(Debug, Clone, Serialize)]
pub(crate) struct Side {
    pub(crate) name: String,
    pub(crate) limit: String,
    /// The games that this side forfeited.
    pub(crate) forfeits: Endings,
}

/// Where a sequential test stands.
#[derive(Debug, Clone, Copy, Serialize)]
pub(crate) struct SprtResult {
    #[serde(flatten)]
    pub(crate) test: Sprt,
    pub(crate) llr: f64,
    pub(crate) lower_bound: f64,
    pub(crate) upper_bound: f64,
    pub(crate) decision: Decision,
}

impl SprtResult {
    fn new(test: Sprt, tally: &Tally) -> Self {
        let (llr, (lower_bound, upper_bound)) = (test.llr(&tally.pentanomial), test.bounds());
        Self { test, llr, lower_bound, upper_bound, decision: test.decide(llr) }
    }
}

/// The result of a match, from the first player's side.
#[derive(Debug, Clone, Serialize)]
pub(crate) struct MatchResult {
    pub(crate) players: [Side; 2],
    pub(crate) games: u64,
    #[serde(flatten)]
    pub(crate) tally: Tally,
    #[serde(flatten)]
    pub(crate) estimate: Estimate,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) sprt: Option<SprtResult>,
    pub(crate) endings: Endings,
    pub(crate) seed: u64,
    pub(crate) warnings: Vec<String>,
}

/// Plays `first` against `second`. Once `interrupt::requested` it fails with `Interrupted`.
pub(crate) fn play_match(
    first: &Spec,
    second: &Spec,
    length: Length,
    settings: &Settings,
    _monitor: &crate::monitor::Monitor,
) -> Result<MatchResult> {
    let (games, sprt) = match length {
        Length::Games(games) => (Some(games), None),
        Length::Sprt(test, games) => (games, Some(test)),
    };
    ensure!(games != Some(0), "a match needs at least one game");
    let players = crate::arena::seats::load_all([first, second], settings)?;
    let describe =
        |test: Sprt| format!("{},{},{},{} {:?}", test.elo0, test.elo1, test.alpha, test.beta, test.model);
    let conditions = Conditions::from_iter(sprt.map(|test| ("--sprt".into(), describe(test))));
    let schedule = Schedule {
        players: &players,
        pairings: &[[0, 1]],
        games,
        shows_bar: sprt.is_none(),
        settings,
        conditions,
    };
    let standings = schedule.play(&mut |standings| referee(standings, sprt))?;
    let tally = standings.tallies[0];
    let side = |index: usize| Side {
        name: players[index].name().into(),
        limit: players[index].limit().to_string(),
        forfeits: standings.forfeits_of(index),
    };
    Ok(MatchResult {
        players: [side(0), side(1)],
        games: tally.games(),
        tally,
        estimate: tally.estimate(),
        sprt: sprt.map(|test| SprtResult::new(test, &tally)),
        endings: standings.endings,
        seed: settings.seed,
        warnings: standings.warnings,
    })
}

fn referee(standings: &Standings, sprt: Option<Sprt>) -> ControlFlow<(), String> {
    let tally = standings.tallies[0];
    let (Tally { wins, draws, losses, .. }, estimate) = (tally, tally.estimate());
    let line = format!("+{wins} ={draws} -{losses}  {:.1}%  {estimate}", 100.0 * estimate.score);
    match sprt.map(|test| SprtResult::new(test, &tally)) {
        None => ControlFlow::Continue(line),
        Some(SprtResult { decision: Decision::Undecided, llr, lower_bound, upper_bound, .. }) => {
            ControlFlow::Continue(format!("{line}  LLR {llr:.2} ({lower_bound:.2}, {upper_bound:.2})"))
        }
        Some(_) => ControlFlow::Break(()),
    }
}
