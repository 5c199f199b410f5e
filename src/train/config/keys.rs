//! The keys. Their defaults are the recipe, `configs/default.toml`.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::LazyLock;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use toml::{Table, Value};

use crate::data::Filters;
use crate::net::{Architecture, Head, Precision};
use crate::train::sample;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Config {
    pub(crate) data: Data,
    pub(crate) model: Architecture,
    pub(crate) objective: Objective,
    pub(crate) optimiser: Optimiser,
    pub(crate) train: Train,
    pub(crate) rating: RatingMatch,
}

impl Default for Config {
    fn default() -> Self {
        Self::with([]).expect("default.toml gives every key")
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Data {
    /// None means the bundled games.
    pub(crate) games: Vec<PathBuf>,
    /// One for each of `games`, or none.
    pub(crate) shares: Vec<f64>,
    pub(crate) validation_fraction: f64,
    pub(crate) skip_plies: usize,
    pub(crate) thin_plies: usize,
    #[serde(flatten)]
    pub(crate) filters: Filters,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Objective {
    pub(crate) quiet_leaves: bool,
    pub(crate) kappa: f64,
    pub(crate) outcome_scale: f64,
    pub(crate) outcome_ramp: f64,
    pub(crate) bootstrap: f64,
    pub(crate) lifted_pairs: f64,
    /// `NAME_weight` for each term of the loss.
    #[serde(flatten)]
    pub(crate) weights: BTreeMap<String, f64>,
}

impl Objective {
    pub(crate) fn weight(&self, name: &str) -> f64 {
        self.weights[&format!("{name}_weight")]
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Method {
    AdamW,
    /// With Nesterov momentum.
    Sgd,
    Soap,
}

impl Method {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::AdamW => "AdamW",
            Self::Sgd => "SGD",
            Self::Soap => "SOAP",
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Schedule {
    Constant,
    Linear,
    Cosine,
    Exponential,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) struct Optimiser {
    pub(crate) method: Method,
    pub(crate) learning_rate: f64,
    pub(crate) schedule: Schedule,
    pub(crate) warmup_steps: u64,
    pub(crate) momentum: f64,
    pub(crate) weight_decay: f64,
    pub(crate) l2: f64,
    /// Zero is no bound.
    pub(crate) max_weight: f64,
    /// Adam's epsilon for the inputs beyond the pieces, many of which are rare.
    pub(crate) fact_epsilon: f64,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Backend {
    /// The faster for the net, the device and the build.
    Auto,
    Libtorch,
    Fused,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Device {
    Auto,
    Cpu,
    Cuda,
    Mps,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Arithmetic {
    /// bf16 for the products and the sums of rows that it speeds up.
    Auto,
    F32,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Train {
    /// Zero until a time budget has been turned into steps.
    pub(crate) steps: u64,
    /// Zero is no time budget.
    pub(crate) seconds: f64,
    /// How a time budget was spent: after the first number of steps, the run aimed at the second.
    pub(crate) plan: Vec<[u64; 2]>,
    pub(crate) batch: usize,
    pub(crate) seed: u64,
    pub(crate) backend: Backend,
    pub(crate) device: Device,
    pub(crate) arithmetic: Arithmetic,
    pub(crate) threads: usize,
    /// Empty means random weights.
    pub(crate) init: PathBuf,
    pub(crate) log_every: u64,
    pub(crate) checkpoint_every: u64,
    pub(crate) keep_last: usize,
    pub(crate) final_precision: Precision,
}

impl Train {
    /// Whether the clock is still to decide the number of steps.
    pub(crate) fn is_timed(&self) -> bool {
        self.seconds > 0.0 && self.plan.is_empty()
    }
}

/// The short match at each checkpoint.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct RatingMatch {
    /// Zero plays no match.
    pub(crate) games: u32,
    pub(crate) opponent: String,
    pub(crate) nodes: u64,
}

impl Config {
    pub(crate) fn sampling(&self) -> sample::Options {
        let kind = match self.model.head {
            Head::Policy => sample::SampleKind::Choices,
            Head::Value if self.objective.weight("triplet") == 0.0 => sample::SampleKind::Positions,
            Head::Value => sample::SampleKind::Triplets,
        };
        sample::Options {
            kind,
            quiet_leaves: self.objective.quiet_leaves,
            mirror: self.model.mirror,
            with_p: self.objective.kappa > 0.0,
            with_outcome: self.objective.weight("outcome") > 0.0,
            with_later: self.objective.bootstrap > 0.0,
            lifted_pairs: self.objective.lifted_pairs,
            skip_plies: self.data.skip_plies,
            thin_plies: self.data.thin_plies,
            validation_fraction: self.data.validation_fraction,
            batch: self.train.batch,
            seed: self.train.seed,
        }
    }

    /// This config as a checkpoint records it, with nothing of the machine's folders.
    pub(crate) fn without_folders(&self) -> Self {
        let mut config = self.clone();
        for path in config.data.games.iter_mut().chain([&mut config.train.init]) {
            *path = path.file_name().unwrap_or_default().into();
        }
        let opponent = &mut config.rating.opponent;
        *opponent = opponent.rsplit(['/', '\\']).find(|part| !part.is_empty()).unwrap_or_default().to_owned();
        config
    }

    pub(crate) fn to_toml(&self) -> Result<String> {
        toml::to_string(self).context("cannot write the config as TOML")
    }

    /// Every value by its dotted key.
    pub(crate) fn values(&self) -> Vec<(String, Value)> {
        let flat = |(section, keys): (String, Value)| {
            let keys = keys.as_table().cloned().unwrap_or_default();
            keys.into_iter().map(move |(name, value)| (format!("{section}.{name}"), value))
        };
        // A net without buckets is written without their keys, so those come from the recipe.
        let mut values: BTreeMap<_, _> = RECIPE.clone().into_iter().flat_map(flat).collect();
        values.extend(Table::try_from(self).unwrap_or_default().into_iter().flat_map(flat));
        values.into_iter().collect()
    }

    /// The defaults, with these values by dotted key.
    pub(super) fn with<'a>(
        values: impl IntoIterator<Item = (&'a str, &'a Value)>,
    ) -> Result<Self, toml::de::Error> {
        let mut sections = RECIPE.clone();
        for (key, value) in values {
            let (section, name) = key.split_once('.').unwrap_or_default();
            if let Some(Value::Table(keys)) = sections.get_mut(section) {
                keys.insert(name.to_owned(), value.clone());
            }
        }
        sections.try_into()
    }
}

static RECIPE: LazyLock<Table> =
    LazyLock::new(|| include_str!("../../../configs/default.toml").parse().expect("default.toml is TOML"));

/// Every key, with its default.
pub(super) static DEFAULTS: LazyLock<BTreeMap<String, Value>> =
    LazyLock::new(|| Config::default().values().into_iter().collect());
