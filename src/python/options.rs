//! Python's keywords as the library's options.

use std::num::NonZeroU32;
use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyDict};

use super::keywords::Keywords;
use super::values::{raise, to_toml, whole};
use crate::api::{
    AccuracyOptions, CompareOptions, Config, CountedGames, Key, MatchOptions, Overrides, PositionOptions,
    PrepareOptions, SweepOptions,
};
use crate::lab::arena::Rule;
use crate::lab::player::{TimeControl, parse_seconds};
use crate::lab::stats::{EloModel, Sprt};

/// A config's name, and the changes to it.
#[pyclass(frozen, name = "Config", module = "tercet._native")]
pub(super) struct ConfigRequest {
    pub(super) name: PathBuf,
    overrides: Overrides,
}

#[pymethods]
impl ConfigRequest {
    #[new]
    #[pyo3(signature = (name, games, keys, steps=None, seconds=None, seed=None))]
    fn new(
        name: PathBuf,
        games: Vec<PathBuf>,
        keys: &Bound<'_, PyDict>,
        steps: Option<&Bound<'_, PyAny>>,
        seconds: Option<f64>,
        seed: Option<&Bound<'_, PyAny>>,
    ) -> PyResult<Self> {
        let read = || {
            let mut overrides = Overrides { games, seconds, ..Overrides::default() };
            overrides.steps = steps.map(whole).transpose().context("steps")?;
            overrides.seed = seed.map(whole).transpose().context("seed")?;
            for (key, value) in keys {
                let key: String = key.extract()?;
                overrides.keys.push(Key::new(&key, to_toml(&value).with_context(|| format!("`{key}`"))?));
            }
            Ok(Self { name, overrides })
        };
        read().map_err(raise)
    }

    /// It is the same for the same request, so it can be a cache's key.
    fn __repr__(&self) -> String {
        format!("Config({:?}, {:?})", self.name, self.overrides)
    }
}

impl ConfigRequest {
    pub(super) fn load(&self) -> Result<Config> {
        Ok(Config::load_with(&self.name, &self.overrides)?)
    }
}

pub(super) fn prepare(keywords: &mut Keywords) -> Result<PrepareOptions> {
    Ok(PrepareOptions {
        overwrite: keywords.is_set("overwrite")?,
        min_rating: keywords.whole("min_rating")?,
        min_plies: keywords.whole("min_plies")?,
        min_base_seconds: keywords.whole("min_base_seconds")?,
        skip_bots: keywords.is_set("skip_bots")?,
        keep_duplicates: keywords.is_set("keep_duplicates")?,
        player: keywords.text("player")?,
        chess960: keywords.is_set("chess960")?,
        pv: keywords.is_set("pv")?,
        score_view: keywords.text("score_view")?,
        score_unit: keywords.text("score_unit")?,
        result_view: keywords.text("result_view")?,
        result_coding: keywords.text("result_coding")?,
        columns: keywords.text("columns")?,
        format: keywords.text("format")?,
    })
}

pub(super) fn sweep(config: &ConfigRequest, keywords: &mut Keywords) -> Result<SweepOptions> {
    let vary = |lists: &Bound<'_, PyAny>| {
        let mut texts = Vec::new();
        for (key, values) in lists.extract::<Bound<'_, PyDict>>().map_err(PyErr::from)? {
            texts.push(format!("{key}={}", to_toml(&values)?));
        }
        Ok(texts)
    };
    let opponents = |texts: &Bound<'_, PyAny>| {
        Ok(texts.extract::<Vec<String>>()?.iter().map(|text| text.parse()).collect::<Result<_, _>>()?)
    };
    let learning_rate = keywords.get("lr", |rate| Ok(rate.extract()?))?;
    Ok(SweepOptions {
        overrides: Overrides { learning_rate, ..config.overrides.clone() },
        vary: keywords.get("vary", vary)?.unwrap_or_default(),
        seeds: keywords.whole("seeds")?,
        games_per_net: keywords.whole("games_per_net")?,
        nodes: keywords.whole("nodes")?,
        movetime: keywords.milliseconds("movetime")?,
        opponents: keywords.get("opponent", opponents)?.unwrap_or_default(),
        out: keywords.path("out")?,
        existing: keywords.existing()?,
        shard: keywords.text("shard")?,
        concurrency: keywords.whole("concurrency")?,
    })
}

/// What a match and a tournament share.
pub(super) fn games(keywords: &mut Keywords) -> Result<MatchOptions> {
    let PositionOptions { nodes, depth, movetime, tc, seed, timeout, .. } = search(keywords)?;
    Ok(MatchOptions {
        games: keywords.whole("games")?,
        sprt: None,
        nodes,
        depth,
        movetime,
        tc,
        openings: keywords.path("openings")?,
        seed,
        concurrency: keywords.whole("concurrency")?,
        resign: keywords.parsed("resign", Rule::parse)?,
        draw: keywords.parsed("draw", Rule::parse)?,
        max_moves: keywords
            .get("max_moves", |value| NonZeroU32::new(whole(value)?).context("it cannot be 0"))?,
        time_margin: keywords.milliseconds("time_margin")?,
        timeout,
        pgn: keywords.path("pgn")?,
        existing: keywords.existing()?,
    })
}

pub(super) fn sprt(keywords: &mut Keywords) -> Result<Option<Sprt>> {
    let mut sprt = keywords.parsed("sprt", Sprt::parse)?;
    if let Some(model) = keywords.parsed("sprt_model", elo_model)? {
        sprt.as_mut().context("`sprt_model` needs `sprt`")?.model = model;
    }
    Ok(sprt)
}

fn elo_model(name: &str) -> Result<EloModel> {
    match name {
        "normalized" => Ok(EloModel::Normalized),
        "logistic" => Ok(EloModel::Logistic),
        other => bail!("expected normalized or logistic, not {other}"),
    }
}

pub(super) fn compare(keywords: &mut Keywords) -> Result<CompareOptions> {
    let elo = |text: &str| text.parse().context("expected a whole number");
    Ok(CompareOptions {
        pairing: games(keywords)?,
        all_checkpoints: keywords.is_set("all_checkpoints")?,
        gauntlet: keywords.is_set("gauntlet")?,
        anchor: keywords.text("anchor")?,
        anchor_elo: keywords.parsed("anchor_elo", elo)?.unwrap_or_default(),
    })
}

pub(super) fn search(keywords: &mut Keywords) -> Result<PositionOptions> {
    Ok(PositionOptions {
        nodes: keywords.whole("nodes")?,
        depth: keywords.whole("depth")?,
        movetime: keywords.milliseconds("movetime")?,
        tc: keywords.parsed("tc", TimeControl::parse)?.flatten(),
        seed: keywords.whole("seed")?.unwrap_or_default(),
        concurrency: None,
        timeout: keywords.parsed("timeout", parse_seconds)?,
    })
}

pub(super) fn accuracy(keywords: &mut Keywords) -> Result<AccuracyOptions> {
    let fraction = |value: &Bound<'_, PyAny>| {
        Ok(if value.is_instance_of::<PyBool>() { None } else { Some(value.extract()?) })
    };
    let held_out = keywords.get("held_out", fraction)?;
    let all_games = keywords.is_set("all_games")?;
    ensure!(held_out.is_none() || !all_games, "`held_out` cannot be used with `all_games`");
    let unless_held_out = if all_games { CountedGames::All } else { CountedGames::Unseen };
    Ok(AccuracyOptions {
        positions: keywords.whole("positions")?,
        counted: held_out.map_or(unless_held_out, CountedGames::HeldOut),
        asking: PositionOptions { concurrency: keywords.whole("concurrency")?, ..search(keywords)? },
    })
}
