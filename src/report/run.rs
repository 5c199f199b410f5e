//! One run as the page shows it: its records, its headline figures and its net.

use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use serde::Serialize;

use super::learned::{self, Findings};
use super::{chart, positions};
use crate::eval::AnyEvaluator;
use crate::files;
use crate::folder::{Manifest, Metrics, Rating, RunFolder};
use crate::measure::SavedComparison;
use crate::net::{Network, Policy};

const CONFIG_LIMIT: u64 = 1 << 20;
/// Positions examined times weights of the net: a very large net is shown on fewer positions.
const EXAMINATION_BUDGET: usize = 1_000_000_000;
const FEWEST_POSITIONS: usize = 100;

/// What a run folder holds so far.
#[derive(Serialize)]
pub(super) struct Run {
    name: String,
    colour: String,
    manifest: Manifest,
    config: String,
    figures: Vec<Figure>,
    net: Option<Net>,
    /// Why there is no `net`.
    absence: Option<String>,
    #[serde(skip)]
    pub(super) metrics: Vec<Metrics>,
    #[serde(skip)]
    pub(super) ratings: Vec<Rating>,
    #[serde(skip)]
    pub(super) comparison: Option<SavedComparison>,
}

/// A headline number.
#[derive(Serialize)]
struct Figure {
    label: &'static str,
    value: Option<String>,
    remark: String,
}

#[derive(Serialize)]
struct Net {
    file: String,
    scale_fitted: bool,
    findings: Findings,
}

impl Net {
    fn examine(network: Arc<Network>, path: &Path, series: usize) -> Result<Self> {
        let positions = positions::quiet()?;
        let count = (EXAMINATION_BUDGET / network.parameters()).max(FEWEST_POSITIONS).min(positions.len());
        Ok(Self {
            file: path.file_name().unwrap_or_default().to_string_lossy().into_owned(),
            scale_fitted: network.scale().fitted,
            findings: learned::examine(&AnyEvaluator::learned(network), &positions[..count], series)?,
        })
    }
}

impl Run {
    /// Reads `folder`, which is run number `index` of the page.
    pub(super) fn read(folder: &RunFolder, name: String, index: usize) -> Result<Self> {
        let (manifest, metrics, ratings) =
            (folder.read_manifest()?, folder.read_metrics()?, folder.read_ratings()?);
        let (net, absence) = match folder.latest_checkpoint() {
            Err(_) => (None, Some("This run has no checkpoint yet.".to_owned())),
            Ok(path) => match Network::load(&path) {
                Ok(network) => (Some(Net::examine(network, &path, index)?), None),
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
            figures: figures(&manifest, &metrics, &ratings, folder.final_checkpoint().exists()),
            manifest,
            net,
            absence,
            metrics,
            ratings,
            comparison: SavedComparison::read(folder)?,
        })
    }
}

fn figures(manifest: &Manifest, metrics: &[Metrics], ratings: &[Rating], finished: bool) -> Vec<Figure> {
    let last = metrics.last();
    let figure = |label, value, remark: &str| Figure { label, value, remark: remark.to_owned() };
    let progress =
        if finished { "finished".into() } else { format!("of {}, unfinished", grouped(manifest.steps)) };
    let accuracy = metrics.iter().rev().find_map(|line| line.validation_accuracy);
    let rating = ratings.last();
    let opposition = rating.map(|rating| {
        let Rating { opponent, wins, draws, losses, .. } = rating;
        format!("against {opponent}: +{wins} ={draws} −{losses}")
    });
    let elo = rating.map(|rating| match (rating.wins, rating.draws, rating.losses) {
        (_, 0, 0) => format!("≥ {:+.0}", rating.elo),
        (0, 0, _) => format!("≤ {:+.0}", rating.elo),
        _ => format!("{:+.0} ± {:.0}", rating.elo, rating.elo_error),
    });
    let samples = last.map(|line| chart::brief(three_digits(line.samples as f64)));
    vec![
        figure("Steps", Some(grouped(last.map_or(0, |line| line.step))), &progress),
        figure("Samples", samples, &format!("from {} games", grouped(manifest.games))),
        figure("Time", last.map(|line| duration(line.seconds)), "of training"),
        figure("Accuracy", accuracy.map(|share| format!("{:.1}%", 100.0 * share)), "on held-out games"),
        figure("Elo", elo, opposition.as_deref().unwrap_or("no match played")),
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

/// `1,234,567`.
pub(super) fn grouped(number: u64) -> String {
    if number < 1000 {
        number.to_string()
    } else {
        format!("{},{:03}", grouped(number / 1000), number % 1000)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_read_well() {
        assert_eq!([7, 1_002_030].map(grouped), ["7", "1,002,030"]);
        assert_eq!([59.6, 125.0, 7500.0].map(duration), ["60 s", "2 min 5 s", "2 h 5 min"]);
    }
}
