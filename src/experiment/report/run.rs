//! One run as the page shows it: its records, its headline figures and its net.

use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use serde::Serialize;

use super::head_to_head::{self, HeadToHead};
use super::learned::{self, NetAnalysis};
use super::{chart, positions};
use crate::engine::eval::AnyEvaluator;
use crate::experiment::records::{Manifest, Metrics, Rating};
use crate::lab::measure::{SavedComparison, saved_results};
use crate::net::run_folder::RunFolder;
use crate::net::{Network, Policy};
use crate::support::files;
use crate::support::humanize::grouped;

const CONFIG_LIMIT: u64 = 1 << 20;
/// Positions examined times weights of the net: a very large net is shown on fewer positions.
const ANALYSIS_BUDGET: usize = 1_000_000_000;
const MIN_POSITIONS: usize = 100;
/// Training waits for the report, so an unfinished run's net is shown on this many times fewer.
const UNFINISHED_DIVISOR: usize = 5;

/// What a run folder holds so far.
#[derive(Serialize)]
pub(super) struct ShownRun {
    name: String,
    colour: String,
    manifest: Manifest,
    config: String,
    is_finished: bool,
    figures: Vec<Figure>,
    matchups: Vec<HeadToHead>,
    net: Option<AnalysedNet>,
    /// Why there is no `net`.
    why_no_net: Option<String>,
    #[serde(skip)]
    pub(super) metrics: Vec<Metrics>,
    #[serde(skip)]
    pub(super) ratings: Vec<Rating>,
    #[serde(skip)]
    pub(super) results: Vec<SavedComparison>,
}

/// A headline number.
#[derive(Serialize)]
struct Figure {
    label: &'static str,
    value: Option<String>,
    remark: String,
}

#[derive(Serialize)]
struct AnalysedNet {
    file: String,
    scale_fitted: bool,
    analysis: NetAnalysis,
}

impl AnalysedNet {
    fn analyse(network: Arc<Network>, path: &Path, series: usize, divisor: usize) -> Result<Self> {
        let positions = positions::quiet()?;
        let count = (ANALYSIS_BUDGET / network.parameters()).max(MIN_POSITIONS).min(positions.len());
        Ok(Self {
            file: path.file_name().unwrap_or_default().to_string_lossy().into_owned(),
            scale_fitted: network.scale().fitted,
            analysis: learned::analyse(
                &AnyEvaluator::learned(network),
                &positions[..count / divisor],
                series,
            )?,
        })
    }
}

impl ShownRun {
    /// Reads `folder`, which is run number `index` of the page.
    pub(super) fn read(folder: &RunFolder, name: String, index: usize) -> Result<Self> {
        let (manifest, metrics, ratings) =
            (folder.read_manifest()?, folder.read_metrics()?, folder.read_ratings()?);
        let (results, is_finished) = (saved_results(folder)?, folder.final_checkpoint().exists());
        let (matchups, divisor) =
            (head_to_head::gather(&ratings, &results), if is_finished { 1 } else { UNFINISHED_DIVISOR });
        let (net, why_no_net) = match folder.latest_checkpoint() {
            Err(_) => (None, Some("This run has no checkpoint yet.".to_owned())),
            Ok(path) => match Network::load(&path) {
                Ok(network) => (Some(AnalysedNet::analyse(network, &path, index, divisor)?), None),
                Err(_) if Policy::load(&path).is_ok() => (
                    None,
                    Some("This is a policy net: it chooses moves and gives positions no score.".to_owned()),
                ),
                Err(error) => (None, Some(format!("The checkpoint cannot be examined: {error:#}"))),
            },
        };
        Ok(Self {
            name,
            colour: chart::css_colour(index),
            config: files::read_text(&folder.config(), CONFIG_LIMIT)?,
            figures: figures(&manifest, &metrics, matchups.first(), is_finished),
            is_finished,
            matchups,
            manifest,
            net,
            why_no_net,
            metrics,
            ratings,
            results,
        })
    }
}

fn figures(
    manifest: &Manifest,
    metrics: &[Metrics],
    matchup: Option<&HeadToHead>,
    finished: bool,
) -> Vec<Figure> {
    let last = metrics.last();
    let figure = |label, value, remark: &str| Figure { label, value, remark: remark.to_owned() };
    let strength = match matchup {
        None => figure("Strength", None, "not measured yet"),
        Some(HeadToHead { opponent, percent, record, elo, .. }) => {
            let games = grouped(record.iter().sum());
            let elo = elo.as_ref().map_or("too few to tell".into(), |elo| format!("Elo {elo}"));
            figure("Strength", Some(percent.clone()), &format!("against {opponent} in {games} games: {elo}"))
        }
    };
    let progress = match manifest.steps {
        _ if finished => "finished".into(),
        0 => "unfinished".into(),
        steps => format!("of {}, unfinished", grouped(steps)),
    };
    let accuracy = metrics.iter().rev().find_map(|line| line.validation_accuracy);
    let samples = last.map(|line| chart::brief(three_digits(line.samples as f64)));
    vec![
        strength,
        figure(
            "Accuracy",
            accuracy.map(|share| format!("{:.1}%", 100.0 * share)),
            "on moves of unseen games",
        ),
        figure("Examples", samples, &format!("from {} games", grouped(manifest.games))),
        figure("Steps", Some(grouped(last.map_or(0, |line| line.step))), &progress),
        figure("Time", last.map(|line| duration(line.seconds)), "of training"),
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
