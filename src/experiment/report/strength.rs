//! Strength over the course of training, and the cross tables of tournaments.

use std::collections::BTreeMap;

use anyhow::Result;
use serde::Serialize;

use super::chart::{self, RatingSeries};
use super::elo::Elo;
use super::head_to_head::{HeadToHead, tally_between};
use super::run::ShownRun;
use super::terms::{KnownRules, Side, Terms};
use super::training::Panel;
use crate::lab::measure::{Rated, ResultKind, SavedComparison};
use crate::lab::stats::FEWEST_GAMES;

const OF_MATCHES: &str = "The longest match of each saved net, with its 95% interval.";
const OF_TOURNAMENT: &str = "Fitted to all its games, with 95% intervals.";

#[derive(Serialize)]
pub(super) struct Strength {
    panels: Vec<Panel>,
    tables: Vec<CrossTable>,
}

#[derive(Serialize, PartialEq)]
struct CrossTable {
    games: u64,
    rules: Vec<String>,
    rows: Vec<CrossRow>,
}

#[derive(Serialize, PartialEq)]
struct CrossRow {
    name: String,
    particulars: Vec<String>,
    limit: String,
    elo: Option<Elo>,
    elo_text: String,
    cells: Vec<Option<CrossCell>>,
}

/// The row's player against the column's.
#[derive(Serialize, PartialEq)]
struct CrossCell {
    percent: f64,
    record: [u64; 3],
}

/// What ratings are measured from. Those on different scales do not compare.
#[derive(PartialEq)]
enum Scale {
    Match(Terms),
    Tournament { against_anchor: Terms, anchor_elo: f64 },
}

/// A run's ratings on one scale, by step.
type Curve = BTreeMap<u64, Elo>;

pub(super) fn gather(runs: &[ShownRun]) -> Result<Strength> {
    let mut charts: Vec<(Scale, Vec<RatingSeries>)> = Vec::new();
    for (colour, run) in runs.iter().enumerate() {
        for (scale, curve) in match_curves(run).into_iter().chain(tournament_curves(run)) {
            // It goes by samples, so that runs with different batches compare.
            let ratings = curve.into_iter().map(|(step, elo)| (step as f64 * run.batch as f64, elo));
            entry(&mut charts, scale).push(RatingSeries { colour, ratings: ratings.collect() });
        }
    }
    let mut panels = Vec::new();
    for (scale, series) in charts {
        // A table says all that one point would.
        if series.iter().map(|one| one.ratings.len()).sum::<usize>() > 1 {
            panels.push(panel(&scale, &series)?);
        }
    }

    // Runs that met in one tournament each hold a copy of it.
    let mut tables = Vec::new();
    for table in runs.iter().flat_map(tournaments).map(cross_table) {
        if !tables.contains(&table) {
            tables.push(table);
        }
    }
    Ok(Strength { panels, tables })
}

/// What `list` holds for `scale`, which is added if it is new.
fn entry<T: Default>(list: &mut Vec<(Scale, T)>, scale: Scale) -> &mut T {
    let found = list.iter().position(|(known, _)| *known == scale);
    let index = found.unwrap_or_else(|| {
        list.push((scale, T::default()));
        list.len() - 1
    });
    &mut list[index].1
}

fn panel(scale: &Scale, series: &[RatingSeries]) -> Result<Panel> {
    let (title, note) = match scale {
        Scale::Match(terms) => (format!("Elo against {}", terms.words()), OF_MATCHES),
        Scale::Tournament { against_anchor, anchor_elo } => {
            let anchor = against_anchor.words();
            (format!("Elo in the tournament, where {anchor_elo:.0} is {anchor}"), OF_TOURNAMENT)
        }
    };
    let mut note = note.to_owned();
    let mut ratings = series.iter().flat_map(|one| &one.ratings);
    if ratings.any(|(_, elo)| !matches!(elo, Elo::Estimate { .. })) {
        note += " An arrow is a bound: every game went one way, and the rating lies beyond its bar.";
    }
    if series.len() > 1 {
        note += " Runs are drawn a little apart.";
    }
    Ok(Panel { title, note, svg: chart::ratings(series)? })
}

fn match_curves(run: &ShownRun) -> Vec<(Scale, Curve)> {
    let mut curves: Vec<(Scale, Curve)> = Vec::new();
    for matchup in run.matchups.iter().filter(|matchup| !matchup.is_from_tournament()) {
        let HeadToHead { step, terms, elo: Some(elo), .. } = matchup else { continue };
        // Two matches may share games, so they are not added up. The longest comes first.
        entry(&mut curves, Scale::Match(terms.clone())).entry(*step).or_insert(*elo);
    }
    curves
}

/// On each scale, the tournament that rates the most of the run's checkpoints.
fn tournament_curves(run: &ShownRun) -> Vec<(Scale, Curve)> {
    let mut longest: Vec<(Scale, Curve)> = Vec::new();
    for saved in tournaments(run) {
        for (scale, curve) in fitted_curves(saved, run.is_policy) {
            let kept = entry(&mut longest, scale);
            if curve.len() > kept.len() {
                *kept = curve;
            }
        }
    }
    longest
}

fn fitted_curves(saved: &SavedComparison, is_policy: bool) -> Vec<(Scale, Curve)> {
    let comparison = &saved.comparison;
    let mut curves: Vec<(Scale, Curve)> = Vec::new();
    let Some(anchor) = anchor(saved) else { return curves };
    for player in comparison.players.iter().filter(|player| saved.own_players.contains(&player.name)) {
        if let Some(step) = player.step
            && let Some(elo) = Elo::in_tournament(comparison, player, anchor)
        {
            let against_anchor = Terms::between(comparison, player, anchor, is_policy);
            entry(&mut curves, Scale::Tournament { against_anchor, anchor_elo: anchor.elo })
                .insert(step, elo);
        }
    }
    curves
}

/// The newest first.
fn tournaments(run: &ShownRun) -> impl Iterator<Item = &SavedComparison> {
    run.results.iter().rev().filter(|saved| saved.contest == ResultKind::Tournament)
}

fn anchor(saved: &SavedComparison) -> Option<&Rated> {
    saved.comparison.players.iter().find(|player| player.name == saved.comparison.anchor)
}

fn cross_table(saved: &SavedComparison) -> CrossTable {
    let players = &saved.comparison.players;
    CrossTable {
        games: players.iter().map(|player| player.games).sum::<u64>() / 2,
        rules: KnownRules::of(&saved.comparison).phrases(),
        rows: players.iter().map(|player| cross_row(saved, player)).collect(),
    }
}

fn cross_row(saved: &SavedComparison, player: &Rated) -> CrossRow {
    let comparison = &saved.comparison;
    let mut elo = anchor(saved).and_then(|anchor| Elo::in_tournament(comparison, player, anchor));
    let fewest = anchor(saved).map_or(0, |anchor| anchor.games.min(player.games));
    let elo_text = if player.name == comparison.anchor {
        elo = Some(Elo::Estimate { elo: player.elo, error: 0.0 });
        format!("{:+} fixed", player.elo.round() as i64)
    } else if let Some(elo) = elo {
        elo.to_string()
    } else if fewest < FEWEST_GAMES {
        "too few games".to_owned()
    } else {
        "no bound either way".to_owned()
    };
    let cell = |opponent: &Rated| {
        let tally = tally_between(saved, player, opponent)?;
        let percent = 100.0 * tally.points() / tally.games() as f64;
        Some(CrossCell { percent, record: [tally.wins, tally.draws, tally.losses] })
    };
    let mut particulars = Side::of(comparison, player).particulars();
    particulars.retain(|it| player.name.split(',').all(|part| part != it));
    CrossRow {
        name: player.name.clone(),
        particulars,
        limit: player.limit.clone(),
        elo,
        elo_text,
        cells: comparison.players.iter().map(cell).collect(),
    }
}
