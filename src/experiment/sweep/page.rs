//! The ranking as one self-contained HTML page.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::Result;
use minijinja::context;
use minijinja::value::Serde;
use serde::Serialize;

use super::ranking::{Ranking, Standing};
use crate::experiment::page::{self, DOWNLOADS, SPRITE, THEME};

/// The stretch of Elo that a chart shows, and where its lines are.
#[derive(Serialize)]
struct ChartAxis {
    low: f64,
    span: f64,
    ticks: Vec<f64>,
}

impl ChartAxis {
    /// Holds zero and each `(elo, error)`.
    fn new(bars: impl Iterator<Item = (f64, f64)>) -> Self {
        let (low, high) = bars.fold((-5.0_f64, 5.0_f64), |(low, high), (elo, error)| {
            (low.min(elo - error), high.max(elo + error))
        });
        let room = 0.04 * (high - low);
        let least = (high - low) / 6.0;
        let power = 10_f64.powf(least.log10().floor());
        let step = [1.0, 2.0, 5.0]
            .map(|digit| digit * power)
            .into_iter()
            .find(|&step| step >= least)
            .unwrap_or(10.0 * power);
        let ticks =
            ((low / step).ceil() as i64..=(high / step).floor() as i64).map(|tick| tick as f64 * step);
        Self { low: low - room, span: high - low + 2.0 * room, ticks: ticks.collect() }
    }
}

/// A line of the ranked chart.
#[derive(Serialize)]
struct ChartRow<'a> {
    /// A fixed opponent has none, nor has a setting without a net.
    rank: Option<usize>,
    is_opponent: bool,
    #[serde(flatten)]
    standing: &'a Standing,
    nets: Vec<f64>,
}

pub(super) fn render(ranking: &Ranking, folder: &Path) -> Result<String> {
    let settings = ranking.settings.iter().zip(1..).map(|(setting, rank)| ChartRow {
        rank: setting.standing.elo.map(|_| rank),
        is_opponent: false,
        standing: &setting.standing,
        nets: setting.runs.iter().filter_map(|run| run.elo).collect(),
    });
    let opponents = ranking.opponents.iter().map(|standing| ChartRow {
        rank: None,
        is_opponent: true,
        standing,
        nets: Vec::new(),
    });
    let mut rows: Vec<_> = settings.chain(opponents).collect();
    let elo = |entry: &ChartRow| entry.standing.elo.unwrap_or(f64::MIN);
    rows.sort_by(|a, b| elo(b).total_cmp(&elo(a)));
    let bars = rows.iter().flat_map(|entry| {
        entry
            .standing
            .elo
            .zip(entry.standing.elo_error)
            .into_iter()
            .chain(entry.nets.iter().map(|&elo| (elo, 0.0)))
    });
    let effects = ranking.effects.chunk_by(|a, b| a.key == b.key).map(|effects| {
        let extent =
            ChartAxis::new(effects.iter().map(|effect| (effect.difference.elo, effect.difference.elo_error)));
        context! { effects => Serde(effects), extent => Serde(extent) }
    });

    // A variant may begin at a seed of its own.
    let runs = ranking.settings.iter().flat_map(|setting| &setting.runs);
    let seeds: BTreeSet<u64> = runs.map(|run| run.seed).collect();
    let mut words = ranking.limit.clone();
    for opponent in &ranking.opponents {
        words += &format!(" {}", opponent.name);
    }

    let mut templates = page::templates()?;
    templates.add_template("sweep.html", include_str!("page.html"))?;
    let whole = folder.canonicalize().unwrap_or_else(|_| folder.into());
    Ok(templates.get_template("sweep.html")?.render(context! {
        title => whole.file_name().unwrap_or_default().to_string_lossy().into_owned(),
        sweep => Serde(ranking),
        seeds => Serde(seeds),
        glossary => Serde(page::glossary(&words)),
        rows => Serde(&rows),
        extent => Serde(ChartAxis::new(bars)),
        axes => effects.collect::<Vec<_>>(),
        style => [THEME, include_str!("page.css")].concat(),
        downloads => DOWNLOADS,
        sprite => SPRITE,
        version => env!("CARGO_PKG_VERSION"),
    })?)
}
