//! The figures at the top of the page: a card for one run, and a table for several.

use std::cmp::Reverse;
use std::path::Path;

use serde::Serialize;

use super::chart;
use super::elo::Elo;
use super::head_to_head::HeadToHead;
use super::run::ShownRun;
use super::terms::Terms;
use crate::experiment::page::signed;
use crate::lab::stats::FEWEST_GAMES;
use crate::support::humanize::grouped;
use crate::train::run_folder::Metrics;

/// A headline number.
#[derive(Serialize, Default)]
pub(super) struct Figure {
    label: &'static str,
    value: Option<String>,
    pub(super) remark: String,
    /// Whether it is a result of games, and so stands out.
    is_result: bool,
    link: Option<Link>,
    /// The same in numbers, under the names of a CSV's columns.
    fields: Vec<(&'static str, serde_json::Value)>,
    elo: Option<Elo>,
}

#[derive(Serialize)]
struct Link {
    address: String,
    text: String,
}

/// The same figures for each run, for a page that is written to `page`.
pub(super) fn figures(runs: &[ShownRun], page: &Path) -> Vec<Vec<Figure>> {
    let terms = common_terms(runs);
    let has_sweep = runs.iter().any(|run| run.sweep.is_some());
    let of_run = |run| {
        let mut figures = Vec::new();
        if has_sweep {
            figures.push(in_sweep(run, page));
        }
        figures.push(strength(run, terms));
        figures.extend(of_training(run));
        figures
    };
    runs.iter().map(of_run).collect()
}

/// The matches that may stand for the run, the fittest first: those on equal terms against an
/// outsider, and of the final net if there is one.
fn candidates(run: &ShownRun) -> Vec<&HeadToHead> {
    let last_step = run.metrics.last().map_or(run.manifest.steps, |line| line.step);
    let may_stand = |matchup: &&HeadToHead| {
        let is_early = run.is_finished && matchup.step < last_step;
        matchup.terms.are_equal() && !matchup.is_same_run && !is_early
    };
    let mut candidates: Vec<_> = run.matchups.iter().filter(may_stand).collect();
    candidates.sort_by_key(|it| Reverse((it.elo.is_some(), it.step, it.terms.rules.usualness())));
    candidates
}

fn best_under<'a>(run: &'a ShownRun, terms: &Terms) -> Option<&'a HeadToHead> {
    candidates(run).into_iter().find(|matchup| matchup.terms == *terms)
}

/// The terms on which the most runs have a rating or, failing that, have played.
fn common_terms(runs: &[ShownRun]) -> Option<&Terms> {
    let coverage = |terms: &&Terms| {
        let played: Vec<_> = runs.iter().filter_map(|run| best_under(run, terms)).collect();
        let rated = played.iter().filter(|matchup| matchup.elo.is_some()).count();
        Reverse((rated, played.len()))
    };
    let mut distinct = Vec::new();
    for matchup in runs.iter().flat_map(candidates) {
        if !distinct.contains(&&matchup.terms) {
            distinct.push(&matchup.terms);
        }
    }
    distinct.into_iter().min_by_key(coverage)
}

fn strength(run: &ShownRun, terms: Option<&Terms>) -> Figure {
    let matchup = terms.and_then(|terms| best_under(run, terms));
    let elo = matchup.and_then(|matchup| matchup.elo);
    // A share of a few games would be taken for a measurement.
    let percent = matchup.filter(|_| elo.is_some()).map(HeadToHead::percent);
    let net = if run.is_finished { "the final net" } else { "its net" };
    let remark = match (matchup, terms) {
        (Some(matchup), _) => {
            let verdict = elo.map_or("too few to tell".into(), |elo| format!("Elo {elo}"));
            let games = grouped(matchup.games());
            let mut remark = format!("against {} in {games} games: {verdict}", matchup.terms.words());
            if !run.is_finished {
                remark += &format!(", at step {}", grouped(matchup.step));
            }
            remark
        }
        (None, Some(terms)) => format!("{net} has not played {}", terms.words()),
        (None, None) if run.matchups.is_empty() => "not measured yet".into(),
        (None, None) => format!("{net} has played no outside opponent on equal terms"),
    };
    Figure {
        label: "Strength",
        value: percent.map(|percent| format!("{percent:.1}%")),
        remark,
        is_result: true,
        link: None,
        fields: vec![
            ("Against", matchup.map(|matchup| matchup.terms.words()).into()),
            ("At step", matchup.map(|matchup| matchup.step).into()),
            ("Games", matchup.map(HeadToHead::games).into()),
            ("Points (%)", percent.into()),
        ],
        elo,
    }
}

fn in_sweep(run: &ShownRun, page: &Path) -> Figure {
    let place = run.sweep.as_ref();
    let mut figure = Figure {
        label: "Elo in its sweep",
        remark: "rated in no sweep".into(),
        is_result: true,
        fields: vec![
            ("Sweep", place.map(|place| place.name()).into()),
            ("Elo in its sweep", place.map(|place| place.elo).into()),
        ],
        ..Figure::default()
    };
    let Some(place) = place else { return figure };
    let caveat = if place.games < FEWEST_GAMES { ", too few to trust" } else { "" };
    figure.value = Some(signed(place.elo));
    figure.remark = format!(
        "from {} games at {}{caveat}, where 0 is {}. Its setting, {}, has {} ± {:.0}.",
        grouped(place.games),
        place.limit,
        place.zero.replace('`', ""),
        place.setting,
        signed(place.setting_elo),
        place.setting_error,
    );
    let text = format!("Back to the sweep {}", place.name());
    figure.link = place.link_from(page).map(|address| Link { address, text });
    figure
}

fn of_training(run: &ShownRun) -> [Figure; 4] {
    let last = run.metrics.last();
    let accuracy = last.and_then(|line| line.validation_accuracy).map(|share| 100.0 * share);
    let validated_on = match last {
        Some(Metrics { validation_loss: None, .. }) => {
            "no game is held out, so learning by heart would not show"
        }
        _ if run.is_policy => "at naming the move, in a sample of unseen games",
        _ => "on a sample of unseen games",
    };
    let samples = last.map(|line| line.samples);
    let steps = last.map_or(0, |line| line.step);
    let progress = match run.manifest.steps {
        _ if run.is_finished => "finished".into(),
        0 => "unfinished".into(),
        steps => format!("of {}, unfinished", grouped(steps)),
    };
    let seconds = last.map(|line| line.seconds);
    [
        Figure {
            label: "Accuracy",
            value: accuracy.map(|percent| format!("{percent:.1}%")),
            remark: validated_on.into(),
            fields: vec![("Accuracy (%)", accuracy.into())],
            ..Figure::default()
        },
        Figure {
            label: "Examples",
            value: samples.map(|samples| chart::brief(three_digits(samples as f64))),
            remark: format!("from {} games", grouped(run.manifest.games)),
            fields: vec![("Examples", samples.into()), ("Training games", run.manifest.games.into())],
            ..Figure::default()
        },
        Figure {
            label: "Steps",
            value: Some(grouped(steps)),
            remark: progress,
            fields: vec![("Steps", steps.into()), ("Finished", run.is_finished.into())],
            ..Figure::default()
        },
        Figure {
            label: "Time",
            value: seconds.map(duration),
            remark: "of training".into(),
            fields: vec![("Seconds", seconds.into())],
            ..Figure::default()
        },
    ]
}

fn three_digits(value: f64) -> f64 {
    format!("{value:.2e}").parse().unwrap_or(value)
}

fn duration(seconds: f64) -> String {
    match seconds.round() as u64 {
        seconds @ ..120 => format!("{seconds} s"),
        seconds @ ..3600 => format!("{} min {} s", seconds / 60, seconds % 60),
        seconds => format!("{} h {} min", seconds / 3600, seconds / 60 % 60),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_read_well() {
        assert_eq!([59.6, 125.0, 7500.0].map(duration), ["60 s", "2 min 5 s", "2 h 5 min"]);
    }
}
