//! Tournaments of several players.

use anyhow::ensure;
use serde::Serialize;

use super::hosting::{Hosting, save_result};
use super::options::MatchOptions;
use crate::api::error::{Error, ErrorKind, OrKind};
use crate::api::player::Player;
use crate::lab::measure::{self, ResultKind, Tournament};
use crate::support::progress::Monitor;

const DEFAULT_GAMES: u64 = 40;

/// The shape of a tournament. Each field is the flag of that name of `tercet compare`, and has its default.
#[derive(Debug, Clone, Default)]
pub struct CompareOptions {
    /// How each pairing plays. Its `games` are an even number, 40 by default, and it has no `sprt`.
    pub pairing: MatchOptions,
    /// Enter every checkpoint of each run folder.
    pub all_checkpoints: bool,
    /// The first player meets each of the others, and they do not meet.
    pub gauntlet: bool,
    /// The name of the player whose rating is fixed. By default it is the first.
    pub anchor: Option<String>,
    /// That rating.
    pub anchor_elo: i32,
}

impl CompareOptions {
    fn tournament(&self) -> anyhow::Result<Tournament> {
        ensure!(self.pairing.sprt.is_none(), "a tournament has no `sprt`");
        Ok(Tournament {
            games: self.pairing.checked_games()?.unwrap_or(DEFAULT_GAMES),
            all_checkpoints: self.all_checkpoints,
            gauntlet: self.gauntlet,
            anchor: self.anchor.clone(),
            anchor_elo: self.anchor_elo,
        })
    }
}

/// Plays a tournament and fits ratings, as `tercet compare` does. Run folders keep the result.
///
/// ```
/// use tercet::{CompareOptions, MatchOptions, Monitor};
///
/// let pairing = MatchOptions { games: Some(2), nodes: Some(200), ..MatchOptions::default() };
/// let options = CompareOptions { pairing, ..CompareOptions::default() };
/// let players = ["random".parse()?, "material".parse()?, "heuristic".parse()?];
/// let ratings = tercet::compare(&players, &options, &Monitor::default())?.ratings();
/// assert_eq!((ratings[2].name.as_str(), ratings[2].elo), ("random", 0.0));
/// # Ok::<(), tercet::Error>(())
/// ```
pub fn compare(players: &[Player], options: &CompareOptions, monitor: &Monitor) -> Result<Comparison, Error> {
    hosted_compare(players, options, monitor, Hosting::default())
}

pub(crate) fn hosted_compare(
    players: &[Player],
    options: &CompareOptions,
    monitor: &Monitor,
    hosting: Hosting,
) -> Result<Comparison, Error> {
    let tournament = options.tournament().or_kind(ErrorKind::Options)?;
    let specs: Vec<_> = players.iter().map(|player| player.0.clone()).collect();
    let settings = hosting.settings(&options.pairing, &specs).or_kind(ErrorKind::Options)?;
    let comparison = tournament.play(&specs, &settings, monitor).or_kind(ErrorKind::Match)?;
    save_result(&comparison, ResultKind::Tournament, monitor);
    Ok(Comparison(comparison))
}

/// The result of a tournament. It serialises as the JSON of `tercet compare`.
#[derive(Debug, Clone, Serialize)]
#[serde(transparent)]
pub struct Comparison(pub(crate) measure::Comparison);

/// The strength of a player, or of a sweep's setting.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Rating {
    /// Whose it is.
    pub name: String,
    /// Only differences mean anything.
    pub elo: f64,
    /// Half its 95% interval.
    pub elo_error: f64,
}

impl Comparison {
    /// The strongest first. Errors are for the difference from the anchor.
    pub fn ratings(&self) -> Vec<Rating> {
        let players = self.0.players.iter();
        players.map(|it| Rating { name: it.name.clone(), elo: it.elo, elo_error: it.elo_error }).collect()
    }

    /// What a person should know of the games.
    pub fn warnings(&self) -> &[String] {
        &self.0.warnings
    }
}
