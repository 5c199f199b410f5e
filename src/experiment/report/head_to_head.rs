//! What a run's nets scored against each opponent, from all that its folder records.

use serde::Serialize;

use crate::lab::arena::Tally;
use crate::lab::measure::{Rated, ResultKind, SavedComparison};
use crate::lab::stats::FEWEST_GAMES;
use crate::train::run_folder::Rating;

/// The games of one of the run's checkpoints against one opponent, from its side.
#[derive(Serialize)]
pub(super) struct HeadToHead {
    step: Option<u64>,
    /// The PLAYER's keys, such as another search, are in its name.
    player: Option<String>,
    opponent: String,
    /// Whether the opponent comes from this run too.
    pub(super) is_same_run: bool,
    event: String,
    limit: Option<String>,
    /// Wins, draws and losses.
    pub(super) record: [u64; 3],
    pub(super) percent: String,
    /// Unless the games are too few.
    pub(super) elo: Option<String>,
}

/// Every match, and of a tournament or of the matches during training the furthest checkpoint's
/// games. The furthest checkpoint's longest match against an outsider comes first.
pub(super) fn gather(ratings: &[Rating], results: &[SavedComparison]) -> Vec<HeadToHead> {
    let is_last = |one: &&Rating| {
        ratings.iter().all(|other| {
            (&other.opponent, &other.event) != (&one.opponent, &one.event) || other.step <= one.step
        })
    };
    let mut matchups: Vec<_> = ratings.iter().filter(is_last).map(HeadToHead::of_rating).collect();
    for matchup in results.iter().flat_map(of_result) {
        // A match that training played may be among the saved ones too.
        matchups.retain(|old| {
            old.player.is_some()
                || (old.step, &old.opponent, old.record) != (matchup.step, &matchup.opponent, matchup.record)
        });
        matchups.push(matchup);
    }
    matchups.sort_by_key(|matchup| (!matchup.is_same_run, matchup.step, matchup.record.iter().sum::<u64>()));
    // Among equals, that puts the newest first.
    matchups.reverse();
    matchups
}

fn of_result(saved: &SavedComparison) -> Vec<HeadToHead> {
    let comparison = &saved.comparison;
    let is_own = |player: &Rated| saved.own_players.contains(&player.name);
    let own = comparison.players.iter().filter(|player| is_own(player));
    let furthest = own.clone().map(|player| player.step).max().flatten();
    let head_to_head = |player: &Rated, opponent: &Rated| {
        let tally = tally_between(saved, player, opponent)?;
        let estimate = tally.estimate();
        Some(HeadToHead {
            step: player.step,
            player: Some(player.name.clone()),
            is_same_run: is_own(opponent),
            event: if saved.contest == ResultKind::Match { "match" } else { "tournament" }.into(),
            limit: Some(player.limit.clone()),
            ..HeadToHead::new(
                &opponent.name,
                [tally.wins, tally.draws, tally.losses],
                estimate.elo,
                estimate.elo_error,
            )
        })
    };
    // The cross table has the games among the run's own checkpoints: one of those is enough here.
    let first = own.clone().min_by_key(|player| (player.step, player.name != comparison.anchor));
    let opponents = comparison.players.iter().filter(|player| !is_own(player)).chain(first);
    let players = own.filter(|player| player.step == furthest);
    players
        .flat_map(|player| opponents.clone().filter_map(move |opponent| head_to_head(player, opponent)))
        .collect()
}

/// The games of `player` against `opponent`, if there were any.
pub(super) fn tally_between(saved: &SavedComparison, player: &Rated, opponent: &Rated) -> Option<Tally> {
    let found = saved.comparison.cross_table.iter().find_map(|met| {
        let mut record = [met.wins, met.draws, met.losses];
        let mut pentanomial = met.pentanomial;
        if [&met.opponent, &met.player] == [&player.name, &opponent.name] {
            record.reverse();
            pentanomial.reverse();
        } else if [&met.player, &met.opponent] != [&player.name, &opponent.name] {
            return None;
        }
        let mut tally = Tally::default();
        ([tally.wins, tally.draws, tally.losses], tally.pentanomial) = (record, pentanomial);
        Some(tally)
    });
    found.filter(|tally| tally.games() > 0)
}

/// `material at nodes=5000`. Results compare only if this is the same.
pub(super) fn conditions(opponent: &str, limit: Option<&str>) -> String {
    limit.map_or(opponent.into(), |limit| format!("{opponent} at {limit}"))
}

impl HeadToHead {
    pub(super) fn conditions(&self) -> String {
        conditions(&self.opponent, self.limit.as_deref())
    }

    fn new(opponent: &str, record: [u64; 3], elo: f64, error: f64) -> Self {
        let [wins, draws, _] = record;
        let games = record.iter().sum::<u64>();
        let elo = match record {
            _ if games < FEWEST_GAMES => None,
            [_, 0, 0] => Some(format!("above {:+.0}", elo - error)),
            [0, 0, _] => Some(format!("below {:+.0}", elo + error)),
            _ => Some(format!("{:+} ± {error:.0}", elo.round() as i64)),
        };
        let percent = format!("{:.1}%", (100 * wins + 50 * draws) as f64 / games.max(1) as f64);
        let opponent = opponent.to_owned();
        let event = "match".into();
        Self {
            step: None,
            player: None,
            opponent,
            is_same_run: false,
            event,
            limit: None,
            record,
            percent,
            elo,
        }
    }

    fn of_rating(rating: &Rating) -> Self {
        let record = [rating.wins, rating.draws, rating.losses];
        let new = Self::new(&rating.opponent, record, rating.elo, rating.elo_error);
        Self {
            step: Some(rating.step),
            event: rating.event.clone().unwrap_or(new.event),
            limit: rating.limit.clone(),
            ..new
        }
    }
}
