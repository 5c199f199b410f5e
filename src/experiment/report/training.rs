//! The charts of training, with every run overlaid.

use anyhow::Result;
use serde::Serialize;

use super::chart::{self, Point, Series};
use super::run::ShownRun;
use crate::train::loss::TERMS;
use crate::train::run_folder::Metrics;

/// A chart with its words.
#[derive(Serialize)]
pub(super) struct Panel {
    pub(super) title: String,
    pub(super) note: String,
    pub(super) svg: String,
}

/// A panel for each measure that any run has. The x axis counts samples, so that runs with
/// different batch sizes compare.
pub(super) fn panels(runs: &[ShownRun]) -> Result<Vec<Panel>> {
    const SPEED: &str = "Speed";
    let panel = |title: &str, note: &str, unit: &str, measure: &dyn Fn(&Metrics) -> Option<f64>| {
        let point = |line: &Metrics| Some(Point { x: line.samples as f64, y: measure(line)? });
        let series = overlay(runs, |run| run.metrics.iter().filter_map(point).collect());
        let svg = (!series.is_empty()).then(|| chart::curves(&series, unit, title == SPEED))?;
        Some(svg.map(|svg| Panel { title: title.to_owned(), note: note.to_owned(), svg }))
    };
    let losses = [
        panel(
            "Accuracy on unseen games",
            "How often it prefers the move played to a random one. A policy net must name the move.",
            "per cent",
            &|line| Some(100.0 * line.validation_accuracy?),
        ),
        panel(
            "Error on the training games",
            "The loss: the errors of all its terms, weighted and added.",
            "loss",
            &|line| Some(line.loss),
        ),
        panel(
            "Error on unseen games",
            "The loss on games kept out of training. If it rises, the net is learning by heart.",
            "loss",
            &|line| line.validation_loss,
        ),
    ];
    let terms = TERMS.iter().map(|term| {
        let key = format!("loss_{}", term.name);
        panel(term.title, term.note, "loss", &|line| line.terms.get(&key)?.as_f64())
    });
    let rates = [
        panel(SPEED, "How fast it trained.", "examples a second", &|line| Some(line.samples_per_second)),
        panel("Learning rate", "How far each step moves the net.", "thousandths", &|line| {
            Some(1000.0 * line.learning_rate)
        }),
    ];
    losses.into_iter().chain(terms).chain(rates).flatten().collect()
}

/// A series for each run that has points, in the run's colour.
fn overlay(runs: &[ShownRun], points: impl Fn(&ShownRun) -> Vec<Point>) -> Vec<Series> {
    let series = runs.iter().enumerate().map(|(colour, run)| Series { colour, points: points(run) });
    series.filter(|series| !series.points.is_empty()).collect()
}
