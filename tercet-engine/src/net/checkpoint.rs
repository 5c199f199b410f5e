//! The checkpoint and the optimiser state beside it, as `docs/reference/formats.md` specifies them.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use super::activation::Activation;
use super::nnue_file::{self, NnueFile, NnueFormat, NnueLayout};
use super::tensor_file::{self, FORMAT, PLAIN_FORMAT, TensorFile};
use super::weights::{Architecture, Precision, Weights};
use crate::support::files;

/// Room for two f32 values for each weight of the largest net allowed, and SOAP's matrices.
const FILE_LIMIT: u64 = 1_400 << 20;

/// From a net's logits to centipawns.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Scale {
    pub centipawns_per_logit: f32,
    /// False when the scale is nominal, as the net gives a pawn no worth to fit it to.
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
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub nnue: Option<NnueOrigin>,
}

/// That a net came from an engine's file, and will go back to one like it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct NnueOrigin {
    #[serde(flatten)]
    pub format: NnueFormat,
    /// Whether the weights are still the file's own integers. Training ends that.
    pub exact: bool,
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
    pub fn is_at(path: &Path) -> Result<bool> {
        Ok(is_safetensors(&files::read_head(path, 10)?))
    }

    /// Loads a checkpoint, or an engine's file of the simple layout.
    pub fn load(path: &Path) -> Result<Self> {
        let bytes = files::read_bounded(path, FILE_LIMIT)?;
        let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
        let loaded = if (extension == "bin" || extension == "nnue") && !is_safetensors(&bytes) {
            Self::import_bytes(&bytes, &NnueLayout::default())
                .context("it is no checkpoint and no net of the simple layout; `tercet import` reads others")
        } else {
            Self::decode(&bytes)
        };
        loaded.with_context(|| cannot_load(path))
    }

    /// Reads an engine's file, unless it plainly has another layout.
    pub fn import(path: &Path, layout: &NnueLayout) -> Result<Self> {
        let bytes = files::read_bounded(path, FILE_LIMIT)?;
        Self::import_bytes(&bytes, layout).with_context(|| format!("cannot import {}", path.display()))
    }

    pub(super) fn import_bytes(bytes: &[u8], layout: &NnueLayout) -> Result<Self> {
        ensure!(!is_safetensors(bytes), "it is a safetensors file, and not an engine's file of integers");
        let file = NnueFile::read(bytes, layout)?;
        file.check_plausible()?;
        let weights = file.weights();
        let metadata = Metadata {
            scale: Scale { centipawns_per_logit: file.format.scale as f32, fitted: true },
            quantisation: None,
            training: Provenance::default(),
            nnue: Some(NnueOrigin { format: file.format, exact: true }),
        };
        Ok(Self { weights, metadata })
    }

    /// The engine's file that this net was imported from, unless it has been trained since.
    pub(super) fn original_file(&self) -> Result<Option<NnueFile>> {
        let Some(NnueOrigin { format, exact: true }) = &self.metadata.nnue else { return Ok(None) };
        NnueFile::quantise(&self.weights, self.metadata.scale.centipawns_per_logit, format.clone()).map(Some)
    }

    pub fn decode(bytes: &[u8]) -> Result<Self> {
        let file = TensorFile::decode(bytes)?;
        ensure!(file.body::<MomentsHeader>().is_err(), "it is an optimiser's state, not a checkpoint");
        let Header { architecture, input_versions, metadata } =
            file.body().context("its header is not a checkpoint's")?;
        architecture.inputs.check_versions(&input_versions)?;
        let scale = metadata.scale.centipawns_per_logit;
        ensure!(scale.is_finite() && scale > 0.0, "its scale, {scale}, is not a positive number");
        let weights = file.weights("", &architecture)?;
        if let Some(origin) = &metadata.nnue {
            origin.format.check()?;
            nnue_file::check_shape(&architecture)?;
        }
        Ok(Self { weights, metadata })
    }

    pub fn encode(&self, precision: Precision) -> Result<Vec<u8>> {
        let architecture = self.weights.architecture.clone();
        let is_plain = architecture.king_buckets.is_empty()
            && architecture.output_buckets == 1
            && architecture.activation != Activation::Crelu
            && self.metadata.nnue.is_none();
        let format = if is_plain { PLAIN_FORMAT } else { FORMAT };
        let header = Header {
            input_versions: architecture.inputs.versions(),
            architecture,
            metadata: self.metadata.clone(),
        };
        tensor_file::encode(format, &header, tensor_file::named("", &self.weights), precision)
    }
}

/// Whether the bytes start as safetensors do: a short header's length, then JSON.
fn is_safetensors(bytes: &[u8]) -> bool {
    bytes.get(4..10) == Some(b"\0\0\0\0{\"")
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
        tensor_file::encode(PLAIN_FORMAT, &header, moments.chain(bases).collect(), Precision::F32)
    }
}

fn prefix(moment: usize) -> String {
    format!("moments.{moment}.")
}

fn basis_name(index: usize) -> String {
    format!("bases.{index}")
}
