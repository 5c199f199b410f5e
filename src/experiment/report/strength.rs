//! Strength over the course of training, and the cross tables of tournaments.

use std::collections::BTreeSet;

use anyhow::Result;
use serde::Serialize;

use super::chart::{self, Point, Series};
use super::head_to_head::tally_between;
use super::run::ShownRun;
use super::training::{Panel, overlay};
use crate::experiment::records::Rating;
use crate::lab::measure::{Rated, ResultKind, SavedComparison};
use crate::lab::stats::FEWEST_GAMES;

#[derive(Serialize)]
pub(super) struct Strength {
    panels: Vec<Panel>,
    tables: Vec<CrossTable>,
}

#[derive(Serialize, PartialEq)]
struct CrossTable {
    games: u64,
    is_too_small: bool,
    rows: Vec<CrossRow>,
}

#[derive(Serialize, PartialEq)]
struct CrossRow {
    name: String,
    limit: String,
    elo: String,
    error: String,
    cells: Vec<Option<CrossCell>>,
}

/// The row's player against the column's.
#[derive(Serialize, PartialEq)]
struct CrossCell {
    percent: u64,
    record: [u64; 3],
}

pub(super) fn gather(runs: &[ShownRun]) -> Result<Strength> {
    let mut panels = Vec::new();
    let mut draw = |title: String, note, series: Vec<Series>| -> Result<()> {
        // The table of matches says all that one point would.
        if series.iter().map(|one| one.points.len()).sum::<usize>() > 1 {
            panels.push(Panel { title, note, svg: chart::curves(&series, "training step", true)? });
        }
        Ok(())
    };
    // Ratings against different opponents are on different scales.
    let opponents: BTreeSet<_> =
        runs.iter().flat_map(|run| &run.ratings).map(|rating| &rating.opponent).collect();
    for opponent in opponents {
        let point = |rating: &Rating| Point { x: rating.step as f64, y: rating.elo, error: rating.elo_error };
        let against =
            |run: &ShownRun| run.ratings.iter().filter(|one| &one.opponent == opponent).map(point).collect();
        let note = "A short match each time that the net was saved, with 95% intervals.";
        draw(format!("Elo against {opponent}"), note, overlay(runs, against))?;
    }
    let all = || runs.iter().flat_map(tournaments);
    for anchor in all().map(|saved| &saved.comparison.anchor).collect::<BTreeSet<_>>() {
        let series = overlay(runs, |run| fitted_ratings(run, anchor));
        let note = "Fitted to all its games, with 95% intervals.";
        draw(format!("Elo in the tournament, measured from {anchor}"), note, series)?;
    }

    // Runs that met in one tournament each hold a copy of it.
    let mut tables = Vec::new();
    for table in all().map(cross_table) {
        if !tables.contains(&table) {
            tables.push(table);
        }
    }
    Ok(Strength { panels, tables })
}

/// The newest first.
fn tournaments(run: &ShownRun) -> impl Iterator<Item = &SavedComparison> {
    run.results.iter().rev().filter(|saved| saved.contest == ResultKind::Tournament)
}

/// The ratings of `run`'s own checkpoints, from the tournament with this `anchor` that had the most.
fn fitted_ratings(run: &ShownRun, anchor: &str) -> Vec<Point> {
    let anchored = tournaments(run).filter(|saved| saved.comparison.anchor == anchor);
    let Some(saved) = anchored.min_by_key(|saved| std::cmp::Reverse(saved.own_players.len())) else {
        return Vec::new();
    };
    let own = saved.comparison.players.iter().filter(|player| saved.own_players.contains(&player.name));
    let point =
        |player: &Rated| Some(Point { x: player.step? as f64, y: player.elo, error: player.elo_error });
    let mut points: Vec<_> = own.filter_map(point).collect();
    points.sort_by(|a, b| a.x.total_cmp(&b.x));
    points
}

fn cross_table(saved: &SavedComparison) -> CrossTable {
    let players = &saved.comparison.players;
    let cell = |player: &Rated, opponent: &Rated| {
        let tally = tally_between(saved, player, opponent)?;
        let percent = (100.0 * tally.points() / tally.games() as f64).round() as u64;
        Some(CrossCell { percent, record: [tally.wins, tally.draws, tally.losses] })
    };
    let row = |player: &Rated| CrossRow {
        name: player.name.clone(),
        limit: player.limit.clone(),
        elo: format!("{:+}", player.elo.round() as i64),
        error: if player.name == saved.comparison.anchor {
            "fixed".into()
        } else {
            format!("± {:.0}", player.elo_error)
        },
        cells: players.iter().map(|opponent| cell(player, opponent)).collect(),
    };
    CrossTable {
        games: players.iter().map(|player| player.games).sum::<u64>() / 2,
        is_too_small: players.iter().any(|player| player.games < FEWEST_GAMES),
        rows: players.iter().map(row).collect(),
    }
}
