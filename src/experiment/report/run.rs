//! One run as the page shows it: its records, its matches and its net.

use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use serde::Serialize;

use super::head_to_head::{self, HeadToHead, MatchRow};
use super::learned::{self, NetAnalysis};
use super::sweep_place::SweepPlace;
use super::{chart, positions};
use crate::engine::eval::AnyEvaluator;
use crate::lab::measure::{SavedComparison, saved_results};
use crate::lab::player::Limit;
use crate::net::{Network, Policy};
use crate::support::files;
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
    pub(super) manifest: Manifest,
    config: String,
    pub(super) is_finished: bool,
    pub(super) is_policy: bool,
    has_accuracy: bool,
    match_rows: Vec<MatchRow>,
    net: Option<AnalysedNet>,
    /// Why there is no `net`.
    why_no_net: Option<String>,
    /// Samples a step.
    #[serde(skip)]
    pub(super) batch: u64,
    #[serde(skip)]
    pub(super) metrics: Vec<Metrics>,
    #[serde(skip)]
    pub(super) matchups: Vec<HeadToHead>,
    #[serde(skip)]
    pub(super) sweep: Option<SweepPlace>,
    #[serde(skip)]
    pub(super) results: Vec<SavedComparison>,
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
        fill_in_from_config(&mut ratings, &table);
        let results = saved_results(folder)?;
        let is_finished = folder.final_checkpoint().exists();
        let is_policy = text(&table, "model", "head") == Some("policy");
        let matchups = head_to_head::gather(&ratings, &results, is_policy);
        // A sweep leaves ratings in each run that plays none of its own. Training anew in that folder
        // removes them, and then the sweep's figure is another net's.
        let is_as_swept = is_finished && !ratings.is_empty();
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
                .or(number(&table, "train", "batch"))
                .unwrap_or(1),
            is_finished,
            is_policy,
            has_accuracy: metrics.last().is_some_and(|line| line.validation_accuracy.is_some()),
            match_rows: head_to_head::rows(&matchups),
            sweep: SweepPlace::read(folder).filter(|_| is_as_swept),
            matchups,
            manifest,
            net,
            why_no_net,
            metrics,
            results,
        })
    }
}

/// Gives older lines what the run's config knows of the matches that it asks for.
fn fill_in_from_config(ratings: &mut [Rating], config: &toml::Table) {
    for rating in ratings {
        // A line that does not name its event is the config's own match if it has that length.
        let games = rating.wins + rating.draws + rating.losses;
        if rating.event.is_none() && Some(games) == number(config, "rating", "games") {
            rating.limit = number(config, "rating", "nodes").map(|nodes| Limit::nodes(nodes).to_string());
        }
        // The line has only the opponent's name, and `name=` hides its other keys.
        if head_to_head::event_of(rating) == IN_TRAINING
            && let Some(written) = text(config, "rating", "opponent")
            && written.contains(&format!("name={}", rating.opponent))
        {
            rating.opponent = written.into();
        }
    }
}

fn number(config: &toml::Table, section: &str, key: &str) -> Option<u64> {
    config.get(section)?.get(key)?.as_integer().map(i64::unsigned_abs)
}

fn text<'a>(config: &'a toml::Table, section: &str, key: &str) -> Option<&'a str> {
    config.get(section)?.get(key)?.as_str()
}
