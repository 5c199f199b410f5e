//! A match between two players.

use std::ops::ControlFlow;

use anyhow::{Result, ensure};
use serde::Serialize;

use super::conditions::{self, Conditions, Rules};
use super::tournament::Comparison;
use crate::lab::arena::{self, Endings, Pair, Schedule, Settings, Standings, Tally};
use crate::lab::player::Spec;
use crate::lab::stats::{Decision, Estimate, Sprt};
use crate::support::journal::JournalHeader;
use crate::support::progress::Monitor;
use crate::train::run_folder::PlayerSetup;

/// When a match ends.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Length {
    Games(u64),
    /// When the test decides, or else after this many games.
    Sprt(Sprt, Option<u64>),
}

/// One side of a match.
#[derive(Debug, Clone, Serialize)]
pub(crate) struct Contestant {
    pub(crate) name: String,
    pub(crate) limit: String,
    /// What its values were multiplied by, unless they are centipawns as they are.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) scale: Option<f64>,
    /// The games that this side forfeited.
    pub(crate) forfeits: Endings,
    #[serde(skip)]
    pub(crate) setup: PlayerSetup,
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
        let llr = test.llr(&tally.pentanomial);
        let (lower_bound, upper_bound) = test.bounds();
        Self { test, llr, lower_bound, upper_bound, decision: test.decide(llr) }
    }
}

/// The result of a match, from the first player's side.
#[derive(Debug, Clone, Serialize)]
pub(crate) struct MatchResult {
    pub(crate) players: [Contestant; 2],
    pub(crate) games: u64,
    #[serde(flatten)]
    pub(crate) tally: Tally,
    #[serde(flatten)]
    pub(crate) estimate: Estimate,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) sprt: Option<SprtResult>,
    /// The pairs that were one game played twice.
    pub(crate) identical_pairs: u64,
    /// Played beside `games`, and left out of every figure.
    pub(crate) repeated_games: u64,
    #[serde(skip)]
    pub(crate) pairs: Vec<Pair>,
    pub(crate) endings: Endings,
    pub(crate) seed: u64,
    pub(crate) warnings: Vec<String>,
    /// The same result, in the form that a run folder keeps.
    #[serde(skip)]
    pub(crate) comparison: Comparison,
}

/// Plays `first` against `second`. Once the monitor is stopped it fails with `Interrupted`.
pub(crate) fn play_match(
    first: &Spec,
    second: &Spec,
    length: Length,
    settings: &Settings,
    monitor: &Monitor,
) -> Result<MatchResult> {
    let (games, sprt) = match length {
        Length::Games(games) => (Some(games), None),
        Length::Sprt(test, games) => (games, Some(test)),
    };
    ensure!(games != Some(0), "a match needs at least one game");
    let players = arena::load_all([first, second], settings, monitor)?;
    let setups = conditions::setups(&players)?;
    let describe =
        |test: Sprt| format!("{},{},{},{} {:?}", test.elo0, test.elo1, test.alpha, test.beta, test.model);
    let mut header = JournalHeader::new();
    header.set_if_given("--sprt", sprt.map(describe));
    let schedule = Schedule { players: &players, pairings: &[[0, 1]], games, settings, header };
    let standings = schedule.play(&|standings| referee(standings, sprt), monitor)?;
    let tally = standings.tallies[0];
    let estimate = standings.tallies[0].estimate();
    let ratings = vec![(estimate.elo, estimate.elo_error), (0.0, 0.0)];
    let side = |index: usize| Contestant {
        name: players[index].name().into(),
        limit: players[index].limit().to_string(),
        scale: players[index].scale(),
        forfeits: standings.forfeits_of(index),
        setup: setups[players[index].name()].clone(),
    };
    let sides = [side(0), side(1)];
    let conditions = Conditions { players: setups, rules: Rules::new(settings, &standings) };
    Ok(MatchResult {
        players: sides,
        games: tally.games(),
        tally,
        estimate,
        sprt: sprt.map(|test| SprtResult::new(test, &tally)),
        identical_pairs: standings.identical_pairs[0],
        repeated_games: standings.repeated_games,
        pairs: standings.pairs.clone(),
        endings: standings.endings.clone(),
        seed: settings.seed,
        warnings: standings.warnings.clone(),
        comparison: Comparison::new(&players, &[[0, 1]], standings, ratings, 1, settings.seed, conditions),
    })
}

fn referee(standings: &Standings, sprt: Option<Sprt>) -> ControlFlow<(), String> {
    let tally = standings.tallies[0];
    let Tally { wins, draws, losses, .. } = tally;
    let estimate = tally.estimate();
    let line = format!("+{wins} ={draws} -{losses}  {:.1}%  {estimate}", 100.0 * estimate.score);
    match sprt.map(|test| SprtResult::new(test, &tally)) {
        None => ControlFlow::Continue(line),
        Some(SprtResult { decision: Decision::Undecided, llr, lower_bound, upper_bound, .. }) => {
            ControlFlow::Continue(format!("{line}  LLR {llr:.2} ({lower_bound:.2}, {upper_bound:.2})"))
        }
        Some(_) => ControlFlow::Break(()),
    }
}
