//! One run as the page shows it: its records, its headline figures and its net.

use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use serde::Serialize;

use super::head_to_head::{self, HeadToHead};
use super::learned::{self, NetAnalysis};
use super::{chart, positions};
use crate::engine::eval::AnyEvaluator;
use crate::lab::measure::{SavedComparison, saved_results};
use crate::lab::player::Limit;
use crate::net::{Network, Policy};
use crate::support::files;
use crate::support::humanize::grouped;
use crate::train::run_folder::{IN_TRAINING, Manifest, Metrics, Rating, RunFolder};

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
    /// Samples a step.
    #[serde(skip)]
    pub(super) batch: u64,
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
        let manifest = folder.read_manifest()?;
        let mut metrics = folder.read_metrics()?;
        let mut ratings = folder.read_ratings()?;
        // A run that gave up validating on being resumed had trained on the games of its earlier figures.
        if metrics.last().is_some_and(|line| line.validation_loss.is_none()) {
            for line in &mut metrics {
                line.validation_loss = None;
                line.validation_accuracy = None;
            }
        }
        let config = files::read_text(&folder.config(), CONFIG_LIMIT)?;
        let table: toml::Table = config.parse().unwrap_or_default();
        let number =
            |section: &str, key: &str| table.get(section)?.get(key)?.as_integer().map(i64::unsigned_abs);
        // A line that does not name its event is the config's own match if it has that length.
        for rating in ratings.iter_mut().filter(|rating| rating.event.is_none()) {
            if Some(rating.wins + rating.draws + rating.losses) == number("rating", "games") {
                rating.event = Some(IN_TRAINING.into());
                rating.limit = number("rating", "nodes").map(|nodes| Limit::nodes(nodes).to_string());
            }
        }
        let results = saved_results(folder)?;
        let is_finished = folder.final_checkpoint().exists();
        let matchups = head_to_head::gather(&ratings, &results);
        let divisor = if is_finished { 1 } else { UNFINISHED_DIVISOR };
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
            config,
            batch: metrics
                .last()
                .and_then(|line| line.samples.checked_div(line.step))
                .or(number("train", "batch"))
                .unwrap_or(1),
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

/// Makes every run's headline its result under the same conditions: those that most of them have.
pub(super) fn align_headlines(runs: &mut [ShownRun]) {
    let under =
        |run: &ShownRun, conditions: &str| run.matchups.iter().position(|it| it.conditions() == conditions);
    let all =
        runs.iter().flat_map(|run| &run.matchups).filter(|it| !it.is_same_run).map(HeadToHead::conditions);
    let commonest =
        all.min_by_key(|conditions| runs.iter().filter(|run| under(run, conditions).is_none()).count());
    let missing = commonest
        .as_ref()
        .map_or("no outside opponent yet".into(), |it| format!("not measured against {it}"));
    for run in runs {
        let at = commonest.as_ref().and_then(|conditions| under(run, conditions));
        run.figures[0] = strength(at.map(|at| &run.matchups[at]), &missing);
    }
}

fn strength(matchup: Option<&HeadToHead>, missing: &str) -> Figure {
    let remark = matchup.map_or(missing.into(), |matchup| {
        let elo = matchup.elo.as_ref().map_or("too few to tell".into(), |elo| format!("Elo {elo}"));
        format!("against {} in {} games: {elo}", matchup.conditions(), grouped(matchup.record.iter().sum()))
    });
    Figure { label: "Strength", value: matchup.map(|matchup| matchup.percent.clone()), remark }
}

/// The strength comes first.
fn figures(
    manifest: &Manifest,
    metrics: &[Metrics],
    matchup: Option<&HeadToHead>,
    finished: bool,
) -> Vec<Figure> {
    let last = metrics.last();
    let figure = |label, value, remark: &str| Figure { label, value, remark: remark.to_owned() };
    let progress = match manifest.steps {
        _ if finished => "finished".into(),
        0 => "unfinished".into(),
        steps => format!("of {}, unfinished", grouped(steps)),
    };
    let accuracy = last.and_then(|line| line.validation_accuracy);
    let validated_on = match last {
        Some(Metrics { validation_loss: None, .. }) => {
            "no game is held out, so learning by heart would not show"
        }
        _ => "on moves of unseen games",
    };
    let samples = last.map(|line| chart::brief(three_digits(line.samples as f64)));
    vec![
        strength(matchup, "not measured yet"),
        figure("Accuracy", accuracy.map(|share| format!("{:.1}%", 100.0 * share)), validated_on),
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
