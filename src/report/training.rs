//! The charts of training, with every run overlaid.

use anyhow::Result;
use serde::Serialize;

use super::chart::{self, Point, Series};
use super::run::Run;
use crate::folder::Metrics;

/// A chart with its words.
#[derive(Serialize)]
pub(super) struct Panel {
    pub(super) title: String,
    pub(super) note: &'static str,
    pub(super) svg: String,
}

type Measure = fn(&Metrics) -> Option<f64>;

const THROUGHPUT: &str = "Throughput";
const MEASURES: [(&str, &str, Measure); 9] = [
    (
        "Validation accuracy",
        "Per cent of held-out triplets ranked rightly, or of moves named by a policy.",
        |line| Some(100.0 * line.validation_accuracy?),
    ),
    ("Training loss", "The weighted sum of the terms.", |line| Some(line.loss)),
    ("Validation loss", "The same sum on held-out games.", |line| line.validation_loss),
    ("Ranking term", "The move played should beat a random one.", |line| line.loss_ranking),
    ("Equality term", "The move played should keep the score. Less its floor, before kappa.", |line| {
        line.loss_equality
    }),
    ("Outcome term", "The score should foretell the result.", |line| line.loss_outcome),
    ("Policy term", "The move played should be the likeliest.", |line| line.loss_policy),
    (THROUGHPUT, "Samples a second.", |line| Some(line.samples_per_second)),
    ("Learning rate", "In thousandths.", |line| Some(1000.0 * line.learning_rate)),
];

/// A panel for each measure that any run has. The x axis counts samples, so that runs with
/// different batch sizes compare.
pub(super) fn panels(runs: &[Run]) -> Result<Vec<Panel>> {
    let mut panels = Vec::new();
    for (title, note, measure) in MEASURES {
        let point = |line: &Metrics| Some(Point { x: line.samples as f64, y: measure(line)?, error: 0.0 });
        let series = overlay(runs, |run| run.metrics.iter().filter_map(point).collect());
        if !series.is_empty() {
            let svg = chart::curves(&series, "samples", title == THROUGHPUT)?;
            panels.push(Panel { title: title.to_owned(), note, svg });
        }
    }
    Ok(panels)
}

/// A series for each run that has points, in the run's colour.
pub(super) fn overlay(runs: &[Run], points: impl Fn(&Run) -> Vec<Point>) -> Vec<Series> {
    let series = runs.iter().enumerate().map(|(colour, run)| Series { colour, points: points(run) });
    series.filter(|series| !series.points.is_empty()).collect()
}
