//! Strength over the course of training, and the cross tables of tournaments.

use std::collections::BTreeSet;

use anyhow::Result;
use serde::Serialize;

use super::chart::{self, Point, Series};
use super::head_to_head::{conditions, tally_between};
use super::run::ShownRun;
use super::training::{Panel, overlay};
use crate::lab::measure::{Comparison, Rated, ResultKind, SavedComparison};
use crate::lab::stats::FEWEST_GAMES;
use crate::train::run_folder::Rating;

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
            panels.push(Panel { title, note, svg: chart::curves(&series, "examples seen", true)? });
        }
        Ok(())
    };
    // Ratings against different opponents, or at different limits, are on different scales.
    let of_rating = |rating: &Rating| conditions(&rating.opponent, rating.limit.as_deref());
    for shared in runs.iter().flat_map(|run| &run.ratings).map(of_rating).collect::<BTreeSet<_>>() {
        let against = |run: &ShownRun| {
            let alike = run.ratings.iter().filter(|rating| of_rating(rating) == shared);
            curve(run, alike.map(|rating| (rating.step, rating.elo, rating.elo_error)))
        };
        let note = "Matches of the saved nets, with 95% intervals.";
        draw(format!("Elo against {shared}"), note, overlay(runs, against))?;
    }
    let all = || runs.iter().flat_map(tournaments);
    let scales = all().flat_map(|saved| own_players(saved).map(|player| scale(saved, player)));
    for shared in scales.collect::<BTreeSet<_>>() {
        let series = overlay(runs, |run| fitted_ratings(run, &shared));
        let note = "Fitted to all its games, with 95% intervals.";
        draw(format!("Elo in the tournament, measured from {shared}"), note, series)?;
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

fn own_players(saved: &SavedComparison) -> impl Iterator<Item = &Rated> {
    saved.comparison.players.iter().filter(|player| saved.own_players.contains(&player.name))
}

/// What a player's rating in a tournament is measured from, in words.
fn scale(saved: &SavedComparison, player: &Rated) -> String {
    let Comparison { anchor, players, .. } = &saved.comparison;
    let (elo, limit) =
        players.iter().find(|it| it.name == *anchor).map_or((0.0, ""), |it| (it.elo, &it.limit));
    let elo = if elo == 0.0 { String::new() } else { format!(" as {elo:.0}") };
    let own = if player.limit == limit { String::new() } else { format!(", playing at {}", player.limit) };
    format!("{}{elo}{own}", conditions(anchor, Some(limit).filter(|&limit| limit != "none")))
}

/// The ratings of `run`'s own checkpoints, from the tournament that has the most on the `shared` scale.
fn fitted_ratings(run: &ShownRun, shared: &str) -> Vec<Point> {
    let of = |saved| {
        let alike = own_players(saved).filter(|player| scale(saved, player) == shared);
        curve(run, alike.filter_map(|player| Some((player.step?, player.elo, player.elo_error))))
    };
    tournaments(run).map(of).min_by_key(|points| std::cmp::Reverse(points.len())).unwrap_or_default()
}

/// From steps with their Elo and its error. It goes by samples, so that runs with different batches compare.
fn curve(run: &ShownRun, ratings: impl Iterator<Item = (u64, f64, f64)>) -> Vec<Point> {
    let mut points: Vec<_> =
        ratings.map(|(step, y, error)| Point { x: step as f64 * run.batch as f64, y, error }).collect();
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
