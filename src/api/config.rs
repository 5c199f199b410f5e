//! What to train, on which games, and for how long.

use std::path::{Path, PathBuf};
use std::str::FromStr;

use anyhow::{Context, ensure};

use super::error::{Error, ErrorKind, OrKind};
use crate::experiment::sweep::is_sweep_file;
use crate::train::config::{Assignment, Document, Loaded, Overlay};

/// A checked config: the games, the net's shape, the objective and the optimiser.
///
/// ```
/// use tercet::{Config, ErrorKind, Key, Overrides};
///
/// let keys = vec![Key::new("model.hidden", vec![32, 8]), "objective.kappa=0.5".parse()?];
/// let config = Config::load_with("quick", &Overrides { steps: Some(100), keys, ..Overrides::default() })?;
/// assert_eq!(config.get("train.steps"), Some(100.into()));
///
/// assert_eq!(Config::load("quik").unwrap_err().kind(), ErrorKind::Config);
/// # Ok::<(), tercet::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct Config {
    /// As it was asked for.
    pub(super) name: PathBuf,
    /// The file that this led to, unless it is shipped.
    pub(super) file: Option<PathBuf>,
    pub(crate) loaded: Loaded,
}

impl Config {
    /// Reads a TOML file, a run folder's config, or a shipped one such as `"default"` or `"quick"`.
    pub fn load(name: impl AsRef<Path>) -> Result<Self, Error> {
        Self::load_with(name, &Overrides::default())
    }

    /// The same, with some keys changed.
    pub fn load_with(name: impl AsRef<Path>, overrides: &Overrides) -> Result<Self, Error> {
        let name = name.as_ref();
        let load = || {
            let document = Document::find(name)?;
            ensure!(
                !is_sweep_file(&document),
                "{0} describes a sweep. To run it:\n  tercet sweep {0}",
                name.display()
            );
            let file = document.file.clone();
            let loaded = Loaded::new(&[document.into(), overrides.overlay()?])?;
            Ok(Self { name: name.to_owned(), file, loaded })
        };
        load().or_kind(ErrorKind::Config)
    }

    /// The value of a dotted key, if there is such a key.
    pub fn get(&self, key: &str) -> Option<toml::Value> {
        self.loaded.config.values().into_iter().find(|(name, _)| name == key).map(|(_, value)| value)
    }
}

/// Changes to a [`Config`]. The default changes nothing.
#[derive(Debug, Clone, Default)]
pub struct Overrides {
    /// Files, folders or stores, in place of the config's games.
    pub games: Vec<PathBuf>,
    /// How many steps to train for.
    pub steps: Option<u64>,
    /// How long to train for, in place of a number of steps.
    pub seconds: Option<f64>,
    /// Decides the first weights and every sample.
    pub seed: Option<u64>,
    /// The optimiser's highest rate.
    pub learning_rate: Option<f64>,
    /// Any other keys. The fields above overrule them.
    pub keys: Vec<Key>,
}

impl Overrides {
    pub(crate) fn overlay(&self) -> anyhow::Result<Overlay> {
        ensure!(self.steps.is_none() || self.seconds.is_none(), "give steps or seconds, not both");
        ensure!(self.seconds.is_none_or(|seconds| seconds > 0.0), "seconds must be above 0");
        let mut assignments: Vec<Assignment> = self.keys.iter().map(|key| key.0.clone()).collect();
        if !self.games.is_empty() {
            let games =
                toml::Value::try_from(&self.games).context("--games: a config can hold only UTF-8 paths")?;
            assignments.push(Assignment::new("data.games", games, "--games"));
        }
        for (key, value, flag) in
            [("train.steps", self.steps, "--steps"), ("train.seed", self.seed, "--seed")]
        {
            if let Some(value) = value {
                let value = i64::try_from(value).with_context(|| format!("{flag} is too large"))?;
                assignments.push(Assignment::new(key, value, flag));
            }
        }
        assignments
            .extend(self.seconds.map(|seconds| Assignment::new("train.seconds", seconds, "--seconds")));
        assignments
            .extend(self.learning_rate.map(|rate| Assignment::new("optimiser.learning_rate", rate, "--lr")));
        Ok(assignments.into())
    }
}

/// A value for one of a config's dotted keys. It can also be parsed from `"KEY=VALUE"`.
#[derive(Debug, Clone)]
pub struct Key(Assignment);

impl Key {
    /// The key and the value are checked when a config is loaded with them.
    pub fn new(key: &str, value: impl Into<toml::Value>) -> Self {
        let value = value.into();
        let place = format!("--set {key}={value}");
        Self(Assignment::new(key, value, place))
    }
}

impl FromStr for Key {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        Assignment::parse(text).map(Self).or_kind(ErrorKind::Config)
    }
}
