//! A safetensors file with a versioned, checksummed JSON header.

use std::collections::HashMap;

use anyhow::{Context, Result, anyhow, bail, ensure};
use half::f16;
use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensors};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::weights::{Architecture, Precision, Weights};

/// The newest format. A file states it only if it needs it, so that older programs read all that they can.
pub(super) const FORMAT: u32 = 3;
/// That of a file with no buckets, no clipped ReLU and no engine's constants.
pub(super) const PLAIN_FORMAT: u32 = 2;
/// All metadata lies under one key, because safetensors writes several in no fixed order.
const KEY: &str = "tercet";
const BLANK_CHECKSUM: &str = "00000000";

#[derive(Serialize, Deserialize)]
struct Envelope<T> {
    format: u32,
    checksum: String,
    #[serde(flatten)]
    body: T,
}

/// A name, a shape and the values.
pub(super) type Named<'a> = (String, Vec<usize>, &'a [f32]);

/// Each tensor of `weights`, under a prefix.
pub(super) fn named<'a>(prefix: &str, weights: &'a Weights) -> Vec<Named<'a>> {
    let tensors = weights.architecture.tensors().into_iter().zip(&weights.tensors);
    tensors.map(|((name, shape), values)| (format!("{prefix}{name}"), shape, &values[..])).collect()
}

/// The bytes of a file that holds `body` and `tensors`.
pub(super) fn encode(
    format: u32,
    body: &impl Serialize,
    tensors: Vec<Named>,
    precision: Precision,
) -> Result<Vec<u8>> {
    let mut stored = Vec::new();
    for (name, shape, values) in tensors {
        let largest = if precision == Precision::F16 { f16::MAX.to_f32() } else { f32::MAX };
        ensure!(values.iter().all(|value| value.abs() <= largest), "{name} holds a value too large to store");
        let bytes: Vec<u8> = match precision {
            Precision::F32 => values.iter().flat_map(|value| value.to_le_bytes()).collect(),
            Precision::F16 => values.iter().flat_map(|&value| f16::from_f32(value).to_le_bytes()).collect(),
        };
        stored.push((name, shape, bytes));
    }
    let dtype = if precision == Precision::F16 { Dtype::F16 } else { Dtype::F32 };
    let views = stored
        .iter()
        .map(|(name, shape, bytes)| Ok((name.clone(), TensorView::new(dtype, shape.clone(), bytes)?)))
        .collect::<Result<Vec<_>>>()?;
    let blank = serde_json::to_string(&Envelope { format, checksum: BLANK_CHECKSUM.into(), body })?;
    let header = blank.replacen(BLANK_CHECKSUM, &checksum(&blank, views.clone()), 1);
    Ok(safetensors::serialize(views, Some(HashMap::from([(KEY.to_owned(), header)])))?)
}

/// CRC-32 of the header with a blank checksum, then of each tensor's bytes in the order of their names.
fn checksum(blank_header: &str, mut tensors: Vec<(String, TensorView)>) -> String {
    tensors.sort_by(|a, b| a.0.cmp(&b.0));
    let mut crc = flate2::Crc::new();
    crc.update(blank_header.as_bytes());
    tensors.iter().for_each(|(_, tensor)| crc.update(tensor.data()));
    format!("{:08x}", crc.sum())
}

/// A file whose version and checksum have been checked.
pub(super) struct TensorFile<'a> {
    header: String,
    tensors: SafeTensors<'a>,
}

impl<'a> TensorFile<'a> {
    pub(super) fn decode(bytes: &'a [u8]) -> Result<Self> {
        #[derive(Deserialize)]
        struct Versioned {
            format: u32,
        }
        ensure!(!bytes.is_empty(), "it is empty");
        ensure!(bytes.get(8) == Some(&b'{'), "it is not a Tercet checkpoint, nor any safetensors file");
        let damaged = |error| anyhow!("it is cut short or damaged ({error})");
        let (_, metadata) = SafeTensors::read_metadata(bytes).map_err(damaged)?;
        let header = metadata.metadata().as_ref().and_then(|keys| keys.get(KEY));
        let header = header.context("it is a safetensors file, but not a Tercet checkpoint")?.clone();
        let Versioned { format } = serde_json::from_str(&header).context("its header is damaged")?;
        ensure!(
            format <= FORMAT,
            "it has format {format}, from a newer Tercet; this one reads up to {FORMAT}"
        );
        let Envelope::<()> { checksum: stated, .. } =
            serde_json::from_str(&header).context("its header is damaged")?;
        let tensors = SafeTensors::deserialize(bytes).map_err(damaged)?;
        let actual = checksum(&header.replacen(&stated, BLANK_CHECKSUM, 1), tensors.tensors());
        ensure!(stated == actual, "it is damaged: its checksum does not match");
        Ok(Self { header, tensors })
    }

    pub(super) fn body<T: DeserializeOwned>(&self) -> serde_json::Result<T> {
        serde_json::from_str(&self.header)
    }

    pub(super) fn values(&self, name: &str, shape: &[usize]) -> Result<Vec<f32>> {
        let tensor = self.tensors.tensor(name).ok().with_context(|| format!("it has no tensor {name}"))?;
        ensure!(tensor.shape() == shape, "{name} has shape {:?}, not {shape:?}", tensor.shape());
        let bytes = tensor.data();
        let values: Vec<f32> = match tensor.dtype() {
            Dtype::F32 => bytes.as_chunks().0.iter().map(|&bits| f32::from_le_bytes(bits)).collect(),
            Dtype::F16 => bytes.as_chunks().0.iter().map(|&bits| f16::from_le_bytes(bits).to_f32()).collect(),
            other => bail!("{name} holds {other:?}, not F32 or F16"),
        };
        ensure!(values.iter().all(|value| value.is_finite()), "{name} holds a value that is not finite");
        Ok(values)
    }

    pub(super) fn weights(&self, prefix: &str, architecture: &Architecture) -> Result<Weights> {
        architecture.check()?;
        let read = |(name, shape): (String, Vec<usize>)| self.values(&format!("{prefix}{name}"), &shape);
        let tensors = architecture.tensors().into_iter().map(read).collect::<Result<_>>()?;
        Ok(Weights { architecture: architecture.clone(), tensors })
    }
}
