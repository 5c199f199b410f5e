//! The charts of training, with every run overlaid.

use anyhow::Result;
use serde::Serialize;

use super::chart::{self, Point, Series};
use super::run::ShownRun;
use crate::experiment::records::Metrics;

/// A chart with its words.
#[derive(Serialize)]
pub(super) struct Panel {
    pub(super) title: String,
    pub(super) note: &'static str,
    pub(super) svg: String,
}

type Measure = fn(&Metrics) -> Option<f64>;

const SPEED: &str = "Speed";
/// Each note names its term as the manual does, after a title that needs no manual.
const MEASURES: [(&str, &str, Measure); 10] = [
    (
        "Accuracy on unseen games",
        "How often, in per cent, it prefers the move played to a random one. A policy net must name the move.",
        |line| Some(100.0 * line.validation_accuracy?),
    ),
    ("Error on the training games", "The loss: all the errors below, weighted and added.", |line| {
        Some(line.loss)
    }),
    (
        "Error on unseen games",
        "The same loss, on games kept out of training. If it rises, the net is learning by heart.",
        |line| line.validation_loss,
    ),
    (
        "Error in choosing moves",
        "The ranking term: the move played should look better than a random one.",
        |line| line.loss_ranking,
    ),
    (
        "Error in steadiness",
        "The equality term: a good move should leave the score as it was. Zero is perfect.",
        |line| line.loss_equality,
    ),
    ("Error in foretelling results", "The outcome term: the score should say who goes on to win.", |line| {
        line.loss_outcome
    }),
    (
        "Error in matching scores",
        "The score term: the net should agree with the scores in its games.",
        |line| line.loss_score,
    ),
    ("Error in naming moves", "The policy term: the move played should be the likeliest.", |line| {
        line.loss_policy
    }),
    (SPEED, "Examples a second.", |line| Some(line.samples_per_second)),
    ("Learning rate", "How far each step moves the net, in thousandths.", |line| {
        Some(1000.0 * line.learning_rate)
    }),
];

/// A panel for each measure that any run has. The x axis counts samples, so that runs with
/// different batch sizes compare.
pub(super) fn panels(runs: &[ShownRun]) -> Result<Vec<Panel>> {
    let mut panels = Vec::new();
    for (title, note, measure) in MEASURES {
        let point = |line: &Metrics| Some(Point { x: line.samples as f64, y: measure(line)?, error: 0.0 });
        let series = overlay(runs, |run| run.metrics.iter().filter_map(point).collect());
        if !series.is_empty() {
            let svg = chart::curves(&series, "examples seen", title == SPEED)?;
            panels.push(Panel { title: title.to_owned(), note, svg });
        }
    }
    Ok(panels)
}

/// A series for each run that has points, in the run's colour.
pub(super) fn overlay(runs: &[ShownRun], points: impl Fn(&ShownRun) -> Vec<Point>) -> Vec<Series> {
    let series = runs.iter().enumerate().map(|(colour, run)| Series { colour, points: points(run) });
    series.filter(|series| !series.points.is_empty()).collect()
}
