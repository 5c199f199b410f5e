//! Reading what a run has saved: its nets and its metrics.

use std::path::Path;

use anyhow::Context;
use serde_json::{Map, Value};

use super::error::{Error, ErrorKind, OrKind};
use crate::net::saved::checkpoint_at;
use crate::net::{self, Network};
use crate::train::run_folder::RunFolder;
use crate::train::sample::arrays::{Array, Values};

/// A net as it is stored, for a program that computes with its weights. [`Net`](crate::Net) evaluates with one.
///
/// ```
/// let checkpoint = tercet::Checkpoint::load("default")?;
/// assert_eq!(checkpoint.arrays()[0].name, "layers.0.weight");
/// assert_eq!(checkpoint.config()["model"]["head"], "value");
/// # Ok::<(), tercet::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct Checkpoint(net::Checkpoint);

impl Checkpoint {
    /// Reads a checkpoint, an engine's `.bin`, a run folder's newest net or, as `"default"`, the shipped one.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Error> {
        let loaded = match path.as_ref() {
            path if path == "default" => Network::embedded_checkpoint(),
            path => checkpoint_at(path).and_then(|file| net::Checkpoint::load(&file)),
        };
        loaded.map(Self).or_kind(ErrorKind::Player)
    }

    /// The weights, named and shaped as in the file.
    pub fn arrays(&self) -> Vec<Array> {
        let weights = &self.0.weights;
        let tensors = weights.architecture.tensors().into_iter().zip(&weights.tensors);
        tensors
            .map(|((name, shape), values)| Array { name, shape, values: Values::F32(values.clone()) })
            .collect()
    }

    /// The sections of the config that it was trained with. A net from another trainer has only `model`.
    pub fn config(&self) -> Map<String, Value> {
        let shape = &self.0.weights.architecture;
        let mut model = serde_json::json!(shape);
        // A config may not name an activation that no layer uses.
        if shape.hidden.is_empty()
            && let Some(keys) = model.as_object_mut()
        {
            keys.shift_remove("activation");
        }
        let mut config = self.0.metadata.training.config.as_object().cloned().unwrap_or_default();
        config.insert("model".into(), model);
        config
    }

    /// What its output is multiplied by to give the centipawns of `tercet eval`.
    pub fn centipawns_per_logit(&self) -> f32 {
        self.0.metadata.scale.centipawns_per_logit
    }

    /// How many steps it has been trained for.
    pub fn step(&self) -> u64 {
        self.0.metadata.training.step
    }
}

/// The lines of a run folder's `metrics.jsonl`, each a JSON object. The run may still be training.
pub fn metrics(run: impl AsRef<Path>) -> Result<Vec<Value>, Error> {
    let folder = RunFolder::new(run.as_ref());
    let read = || -> anyhow::Result<Vec<Value>> {
        folder.read_manifest()?;
        let lines = folder.read_metrics()?;
        lines.iter().map(|line| serde_json::to_value(line).context("cannot give the metrics")).collect()
    };
    read().or_kind(ErrorKind::Training)
}
