//! The checkpoint and the optimiser state beside it, as `docs/formats.md` specifies them.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use super::tensor_file::{self, TensorFile};
use super::weights::{Architecture, Precision, Weights};
use crate::support::files;

/// Room for two f32 values for each weight of the largest net allowed, and SOAP's matrices.
const FILE_LIMIT: u64 = 1_400 << 20;

/// From a net's logits to centipawns.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Scale {
    pub centipawns_per_logit: f32,
    /// False when the net gives a pawn no worth to fit the scale to.
    pub fitted: bool,
}

impl Scale {
    pub const UNFITTED: Self = Self { centipawns_per_logit: 100.0, fitted: false };
}

/// How far the engine's integer arithmetic is from the trainer's, on validation positions.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Quantisation {
    pub mean_centipawns: f32,
    pub max_centipawns: f32,
}

/// One input of a run, by file name and a hash of its games.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Source {
    pub name: String,
    /// Of everything but the scores, so a run from before scores were read still knows its games.
    pub hash: String,
    pub games: u64,
    pub plies: u64,
    /// The positions that have a score.
    #[serde(default)]
    pub scored: u64,
    /// Empty if there are none.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub score_hash: String,
}

/// What made a net.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Provenance {
    pub step: u64,
    pub samples: u64,
    /// The whole config, seed included, with paths cut to file names.
    pub config: serde_json::Value,
    pub data: Vec<Source>,
    pub validation_loss: Option<f64>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Metadata {
    pub scale: Scale,
    pub quantisation: Option<Quantisation>,
    /// A net from another trainer need not say.
    #[serde(default)]
    pub training: Provenance,
}

#[derive(Serialize, Deserialize)]
struct Header {
    architecture: Architecture,
    #[serde(default)]
    input_versions: BTreeMap<String, u32>,
    #[serde(flatten)]
    metadata: Metadata,
}

/// A net as it is stored.
#[derive(Debug, Clone, PartialEq)]
pub struct Checkpoint {
    pub weights: Weights,
    pub metadata: Metadata,
}

impl Checkpoint {
    /// Whether the file starts as safetensors do: a short header's length, then JSON.
    pub fn is_at(path: &Path) -> Result<bool> {
        Ok(files::read_head(path, 10)?.get(4..) == Some(b"\0\0\0\0{\""))
    }

    pub fn load(path: &Path) -> Result<Self> {
        Self::decode(&files::read_bounded(path, FILE_LIMIT)?).with_context(|| cannot_load(path))
    }

    pub fn decode(bytes: &[u8]) -> Result<Self> {
        let file = TensorFile::decode(bytes)?;
        ensure!(file.body::<MomentsHeader>().is_err(), "it is an optimiser's state, not a checkpoint");
        let Header { architecture, input_versions, metadata } =
            file.body().context("its header is not a checkpoint's")?;
        architecture.inputs.check_versions(&input_versions)?;
        let scale = metadata.scale.centipawns_per_logit;
        ensure!(scale.is_finite() && scale > 0.0, "its scale, {scale}, is not a positive number");
        Ok(Self { weights: file.weights("", &architecture)?, metadata })
    }

    pub fn encode(&self, precision: Precision) -> Result<Vec<u8>> {
        let architecture = self.weights.architecture.clone();
        let header = Header {
            input_versions: architecture.inputs.versions(),
            architecture,
            metadata: self.metadata.clone(),
        };
        tensor_file::encode(&header, tensor_file::named("", &self.weights), precision)
    }
}

pub(super) fn cannot_load(path: &Path) -> String {
    format!("cannot load {}", path.display())
}

#[derive(Serialize, Deserialize)]
struct MomentsHeader {
    moments: usize,
    /// The side of each of SOAP's matrices.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    bases: Vec<usize>,
    step: u64,
    progress: serde_json::Value,
}

/// A square matrix, row by row.
#[derive(Debug, Clone, PartialEq)]
pub struct SquareMatrix {
    pub side: usize,
    pub values: Vec<f32>,
}

/// What exact resume needs beside a checkpoint.
#[derive(Debug, Clone, PartialEq)]
pub struct Moments {
    /// AdamW's two running means, or SGD's one.
    pub moments: Vec<Weights>,
    /// SOAP's running means and bases.
    pub bases: Vec<SquareMatrix>,
    pub step: u64,
    /// The run's own counters.
    pub progress: serde_json::Value,
}

impl Moments {
    pub fn load(path: &Path, architecture: &Architecture) -> Result<Self> {
        let bytes = files::read_bounded(path, FILE_LIMIT)?;
        let decode = || -> Result<Self> {
            let file = TensorFile::decode(&bytes)?;
            let MomentsHeader { moments, bases, step, progress } =
                file.body().context("it is not an optimiser's state")?;
            let moments = (0..moments).map(|index| file.weights(&prefix(index), architecture));
            let basis = |(index, side)| {
                Ok(SquareMatrix { side, values: file.values(&basis_name(index), &[side; 2])? })
            };
            let bases = bases.into_iter().enumerate().map(basis).collect::<Result<_>>()?;
            Ok(Self { moments: moments.collect::<Result<_>>()?, bases, step, progress })
        };
        decode().with_context(|| cannot_load(path))
    }

    pub fn encode(&self) -> Result<Vec<u8>> {
        let header = MomentsHeader {
            moments: self.moments.len(),
            bases: self.bases.iter().map(|matrix| matrix.side).collect(),
            step: self.step,
            progress: self.progress.clone(),
        };
        let moments =
            self.moments.iter().enumerate().flat_map(|(index, set)| tensor_file::named(&prefix(index), set));
        let bases = self
            .bases
            .iter()
            .enumerate()
            .map(|(index, it)| (basis_name(index), vec![it.side; 2], &it.values[..]));
        tensor_file::encode(&header, moments.chain(bases).collect(), Precision::F32)
    }
}

fn prefix(moment: usize) -> String {
    format!("moments.{moment}.")
}

fn basis_name(index: usize) -> String {
    format!("bases.{index}")
}
