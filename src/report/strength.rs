//! The matches that the runs have played: Elo by checkpoint, and the cross tables of tournaments.

use std::collections::BTreeSet;

use anyhow::Result;
use serde::Serialize;

use super::chart::{self, Point};
use super::run::Run;
use super::training::{Panel, overlay};
use crate::folder::Rating;
use crate::measure::{Comparison, Rated};

#[derive(Serialize)]
pub(super) struct Strength {
    panels: Vec<Panel>,
    tables: Vec<CrossTable>,
}

#[derive(Serialize, PartialEq)]
struct CrossTable {
    note: String,
    rows: Vec<Row>,
}

#[derive(Serialize, PartialEq)]
struct Row {
    name: String,
    limit: String,
    elo: String,
    error: String,
    cells: Vec<Option<Cell>>,
}

/// The row's player against the column's.
#[derive(Serialize, PartialEq)]
struct Cell {
    percent: u64,
    record: String,
}

pub(super) fn gather(runs: &[Run]) -> Result<Strength> {
    let mut panels = Vec::new();
    // Ratings against different opponents are on different scales.
    let opponents: BTreeSet<_> =
        runs.iter().flat_map(|run| &run.ratings).map(|rating| &rating.opponent).collect();
    for opponent in opponents {
        let point = |rating: &Rating| Point { x: rating.step as f64, y: rating.elo, error: rating.elo_error };
        let against =
            |run: &Run| run.ratings.iter().filter(|one| &one.opponent == opponent).map(point).collect();
        panels.push(Panel {
            title: format!("Elo against {opponent}"),
            note: "A short match at each checkpoint, with 95% intervals. A shut-out gives only a bound.",
            svg: chart::curves(&overlay(runs, against), "step", true)?,
        });
    }

    let comparisons = || runs.iter().filter_map(|run| Some(&run.comparison.as_ref()?.comparison));
    for anchor in comparisons().map(|comparison| &comparison.anchor).collect::<BTreeSet<_>>() {
        let series = overlay(runs, |run| fitted_ratings(run, anchor));
        if !series.is_empty() {
            panels.push(Panel {
                title: format!("Elo in the tournament, anchored on {anchor}"),
                note: "Fitted to all its games, with 95% intervals.",
                svg: chart::curves(&series, "step", true)?,
            });
        }
    }

    // Runs that met in one tournament each hold a copy of it.
    let mut tables = Vec::new();
    for table in comparisons().map(cross_table) {
        if !tables.contains(&table) {
            tables.push(table);
        }
    }
    Ok(Strength { panels, tables })
}

/// The ratings of `run`'s own checkpoints, if its tournament had this `anchor`.
fn fitted_ratings(run: &Run, anchor: &str) -> Vec<Point> {
    let Some(saved) = run.comparison.as_ref().filter(|saved| saved.comparison.anchor == anchor) else {
        return Vec::new();
    };
    let own = saved.comparison.players.iter().filter(|player| saved.own_players.contains(&player.name));
    let point =
        |player: &Rated| Some(Point { x: player.step? as f64, y: player.elo, error: player.elo_error });
    let mut points: Vec<_> = own.filter_map(point).collect();
    points.sort_by(|a, b| a.x.total_cmp(&b.x));
    points
}

fn cross_table(comparison: &Comparison) -> CrossTable {
    let cell = |player: &Rated, opponent: &Rated| {
        let [wins, draws, losses] = comparison.cross_table.iter().find_map(|met| {
            let names = [&met.player, &met.opponent];
            let direct =
                (names == [&player.name, &opponent.name]).then_some([met.wins, met.draws, met.losses]);
            direct.or((names == [&opponent.name, &player.name]).then_some([met.losses, met.draws, met.wins]))
        })?;
        let games = wins + draws + losses;
        let percent = (100 * wins + 50 * draws + games / 2).checked_div(games)?;
        Some(Cell { percent, record: format!("+{wins} ={draws} −{losses}") })
    };
    let row = |player: &Rated| Row {
        name: player.name.clone(),
        limit: player.limit.clone(),
        elo: format!("{:+}", player.elo.round() as i64),
        error: if player.name == comparison.anchor {
            "fixed".into()
        } else {
            format!("± {:.0}", player.elo_error)
        },
        cells: comparison.players.iter().map(|opponent| cell(player, opponent)).collect(),
    };
    let games = comparison.players.iter().map(|player| player.games).sum::<u64>() / 2;
    CrossTable {
        note: format!("Each row's share of the points against each column, from {games} games."),
        rows: comparison.players.iter().map(row).collect(),
    }
}
