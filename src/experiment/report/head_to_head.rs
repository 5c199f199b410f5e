//! What a run's nets scored against each opponent, from all that its folder records.

use serde::Serialize;

use super::elo::Elo;
use super::terms::{Terms, is_renamed};
use crate::lab::arena::{Tally, list_endings};
use crate::lab::measure::{Rated, ResultKind, SavedComparison};
use crate::train::run_folder::{IN_TRAINING, Rating};

const MATCH: &str = "match";
const TOURNAMENT: &str = "tournament";

/// The games of one of the run's checkpoints against one opponent, from its side.
pub(super) struct HeadToHead {
    pub(super) step: u64,
    pub(super) terms: Terms,
    /// Whether the opponent comes from this run too.
    pub(super) is_same_run: bool,
    event: String,
    /// Wins, draws and losses.
    record: [u64; 3],
    pub(super) elo: Option<Elo>,
    /// What is worth knowing and is none of its terms.
    notes: Vec<String>,
}

/// A line of the table of matches.
#[derive(Serialize)]
pub(super) struct MatchRow {
    step: u64,
    opponent: String,
    event: String,
    limit: Option<String>,
    remarks: Vec<String>,
    record: [u64; 3],
    percent: f64,
    elo: Option<Elo>,
    elo_text: Option<String>,
}

/// Every match, and of a tournament the furthest checkpoint's games. Outsiders come first, then the
/// furthest checkpoint, the most usual terms, the longest match and the newest.
pub(super) fn gather(ratings: &[Rating], results: &[SavedComparison], is_policy: bool) -> Vec<HeadToHead> {
    let mut matchups: Vec<_> =
        ratings.iter().map(|rating| HeadToHead::of_rating(rating, is_policy)).collect();
    for saved in results {
        matchups.extend(of_result(saved, is_policy));
    }
    matchups.sort_by_key(|it| {
        (!it.is_same_run, it.step, it.terms.are_equal(), it.terms.rules.usualness(), it.games())
    });
    matchups.reverse();
    matchups
}

/// Of the matches during training, the table has only the last: the chart has them all.
pub(super) fn rows(matchups: &[HeadToHead]) -> Vec<MatchRow> {
    let mut shown: Vec<&HeadToHead> = Vec::new();
    for matchup in matchups {
        let mut alike = shown.iter().filter(|other| other.terms == matchup.terms);
        let adds_nothing = alike.any(|other| {
            let is_superseded = matchup.event == IN_TRAINING && other.event == IN_TRAINING;
            // The same command plays the same games as the demo or training did.
            let is_repeat = (other.step, other.record) == (matchup.step, matchup.record)
                && ![MATCH, TOURNAMENT].contains(&matchup.event.as_str());
            is_superseded || is_repeat
        });
        if !adds_nothing {
            shown.push(matchup);
        }
    }
    shown.into_iter().map(HeadToHead::row).collect()
}

/// A line without an event has a limit only from the run's config, whose match it then is.
pub(super) fn event_of(rating: &Rating) -> &str {
    rating.event.as_deref().unwrap_or(if rating.limit.is_some() { IN_TRAINING } else { MATCH })
}

fn of_result(saved: &SavedComparison, is_policy: bool) -> Vec<HeadToHead> {
    let comparison = &saved.comparison;
    let is_match = saved.contest == ResultKind::Match;
    let (own, mut opponents): (Vec<&Rated>, Vec<&Rated>) =
        comparison.players.iter().partition(|player| saved.own_players.contains(&player.name));
    let furthest = own.iter().filter_map(|player| player.step).max();
    // The cross table has the games among the run's own checkpoints: one of those is enough here.
    opponents.extend(own.iter().min_by_key(|player| (player.step, player.name != comparison.anchor)));

    let mut matchups = Vec::new();
    for player in own.iter().filter(|player| player.step == furthest) {
        for opponent in &opponents {
            let Some(tally) = tally_between(saved, player, opponent) else { continue };
            let record = [tally.wins, tally.draws, tally.losses];
            let estimate = tally.estimate();
            let mut notes = Vec::new();
            if comparison.conditions.is_some() && is_renamed(player) {
                notes.push(format!("the net named {}", player.name));
            }
            // A tournament counts forfeits by player, and not by pairing.
            if is_match {
                notes.extend(forfeits(player, opponent));
            }
            matchups.push(HeadToHead {
                step: furthest.unwrap_or_default(),
                terms: Terms::between(comparison, player, opponent, is_policy),
                is_same_run: saved.own_players.contains(&opponent.name),
                event: if is_match { MATCH } else { TOURNAMENT }.into(),
                record,
                elo: Elo::of_match(record, estimate.elo, estimate.elo_error),
                notes,
            });
        }
    }
    matchups
}

fn forfeits(player: &Rated, opponent: &Rated) -> Vec<String> {
    let mut phrases = Vec::new();
    for (who, side) in [("the net", player), ("the opponent", opponent)] {
        if !side.forfeits.is_empty() {
            phrases.push(format!("forfeits by {who}: {}", list_endings(&side.forfeits)));
        }
    }
    phrases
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
        [tally.wins, tally.draws, tally.losses] = record;
        tally.pentanomial = pentanomial;
        Some(tally)
    });
    found.filter(|tally| tally.games() > 0)
}

impl HeadToHead {
    fn of_rating(rating: &Rating, is_policy: bool) -> Self {
        let record = [rating.wins, rating.draws, rating.losses];
        Self {
            step: rating.step,
            terms: Terms::of_rating(rating, is_policy),
            is_same_run: false,
            event: event_of(rating).into(),
            record,
            elo: Elo::of_match(record, rating.elo, rating.elo_error),
            notes: Vec::new(),
        }
    }

    pub(super) fn games(&self) -> u64 {
        self.record.iter().sum()
    }

    /// Its share of the points.
    pub(super) fn percent(&self) -> f64 {
        let [wins, draws, _] = self.record;
        (100 * wins + 50 * draws) as f64 / self.games().max(1) as f64
    }

    pub(super) fn is_from_tournament(&self) -> bool {
        self.event == TOURNAMENT
    }

    fn row(&self) -> MatchRow {
        MatchRow {
            step: self.step,
            opponent: self.terms.opponent.label(),
            event: self.event.clone(),
            limit: self.terms.limit().map(str::to_owned),
            remarks: [self.terms.differences(), self.notes.clone()].concat(),
            record: self.record,
            percent: self.percent(),
            elo: self.elo,
            elo_text: self.elo.map(|elo| elo.to_string()),
        }
    }
}
