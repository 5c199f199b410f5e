//! Python's keywords as the library's options.

use std::num::NonZeroU32;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyDict};

use super::values::{notation, raise, to_toml, whole};
use crate::api::{Config, Key, MatchOptions, Overrides};
use crate::experiment::run::Existing;
use crate::lab::arena::Rule;
use crate::lab::player::{TimeControl, did_you_mean, parse_seconds};
use crate::lab::stats::{EloModel, Sprt};

/// A config's name, and the changes to it.
#[pyclass(frozen, name = "Config", module = "tercet._native")]
pub(super) struct ConfigRequest {
    name: PathBuf,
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

pub(super) fn existing(resume: bool, overwrite: bool) -> Result<Existing> {
    ensure!(!(resume && overwrite), "`resume` cannot be used with `overwrite`");
    Ok(Existing::from_flags(resume, overwrite))
}

const MATCH_KEYWORDS: [&str; 19] = [
    "games",
    "sprt",
    "sprt_model",
    "watch",
    "nodes",
    "depth",
    "movetime",
    "tc",
    "openings",
    "seed",
    "concurrency",
    "resign",
    "draw",
    "max_moves",
    "time_margin",
    "timeout",
    "pgn",
    "resume",
    "overwrite",
];

pub(super) struct MatchRequest {
    pub(super) options: MatchOptions,
    pub(super) watch: bool,
}

impl MatchRequest {
    /// The keywords are the flags of `tercet match`.
    pub(super) fn read(keywords: &Bound<'_, PyDict>) -> Result<Self> {
        for name in keywords.keys() {
            let name: String = name.extract()?;
            let hint = || did_you_mean(&name, MATCH_KEYWORDS);
            ensure!(MATCH_KEYWORDS.contains(&name.as_str()), "a match has no `{name}`{}", hint());
        }
        let keywords = Keywords(keywords);
        let is_set =
            |name| Ok::<_, anyhow::Error>(keywords.get(name, |value| Ok(value.is_truthy()?))? == Some(true));
        let milliseconds = |value: &Bound<'_, PyAny>| whole(value).map(Duration::from_millis);
        let path = |value: &Bound<'_, PyAny>| Ok(value.extract::<PathBuf>()?);
        let rule = |value: &Bound<'_, PyAny>| Rule::parse(&notation(value)?);

        let mut sprt = keywords.get("sprt", |value| Sprt::parse(&notation(value)?))?;
        if let Some(model) = keywords.get("sprt_model", elo_model)? {
            sprt.as_mut().context("`sprt_model` needs `sprt`")?.model = model;
        }
        let mut options = MatchOptions {
            games: keywords.get("games", whole)?,
            sprt,
            nodes: keywords.get("nodes", whole)?,
            depth: keywords.get("depth", whole)?,
            movetime: keywords.get("movetime", milliseconds)?,
            tc: keywords.get("tc", |value| TimeControl::parse(&notation(value)?))?.flatten(),
            openings: keywords.get("openings", path)?,
            seed: keywords.get("seed", whole)?.unwrap_or_default(),
            concurrency: keywords.get("concurrency", whole)?,
            resign: keywords.get("resign", rule)?,
            draw: keywords.get("draw", rule)?,
            max_moves: keywords
                .get("max_moves", |value| NonZeroU32::new(whole(value)?).context("it cannot be 0"))?,
            time_margin: keywords.get("time_margin", milliseconds)?,
            timeout: keywords.get("timeout", |value| parse_seconds(&notation(value)?))?,
            pgn: keywords.get("pgn", path)?,
            existing: existing(is_set("resume")?, is_set("overwrite")?)?,
        };
        let watch = is_set("watch")?;
        if watch {
            options.for_spectator()?;
        }
        Ok(Self { options, watch })
    }
}

struct Keywords<'a, 'py>(&'a Bound<'py, PyDict>);

impl<'py> Keywords<'_, 'py> {
    /// `None` and `False` count as not given.
    fn get<T>(&self, name: &str, read: impl Fn(&Bound<'py, PyAny>) -> Result<T>) -> Result<Option<T>> {
        debug_assert!(MATCH_KEYWORDS.contains(&name));
        let is_given =
            |value: &Bound<'_, PyAny>| !value.is_none() && !value.is(PyBool::new(value.py(), false));
        let value = self.0.get_item(name)?.filter(is_given);
        value.map(|value| read(&value).with_context(|| format!("`{name}`"))).transpose()
    }
}

fn elo_model(value: &Bound<'_, PyAny>) -> Result<EloModel> {
    match notation(value)?.as_str() {
        "normalized" => Ok(EloModel::Normalized),
        "logistic" => Ok(EloModel::Logistic),
        other => bail!("expected normalized or logistic, not {other}"),
    }
}
