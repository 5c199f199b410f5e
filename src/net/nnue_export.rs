//! The layout that hobby engines read, as `docs/formats.md` specifies it.

use anyhow::{Result, ensure};
use serde::Serialize;

use super::InputSets;
use super::checkpoint::Checkpoint;
use super::feature_transformer::reach;
use super::weights::{Activation, Architecture, Encoding, Head};

const QA: u16 = 255;
const QB: u16 = 64;
/// Fast readers multiply an activation by an output weight in 16 bits.
const LARGEST_OUTPUT_WEIGHT: f32 = 127.0;
const PADDING: usize = 64;

/// A net in that layout, and the constants that its reader needs.
#[derive(Serialize)]
pub(crate) struct NnueExport {
    pub(crate) hidden: usize,
    pub(crate) qa: u16,
    pub(crate) qb: u16,
    pub(crate) scale: u32,
    #[serde(skip)]
    pub(crate) bytes: Vec<u8>,
}

impl NnueExport {
    /// Without a `scale` it takes the least that holds the weights, which rounds them most finely.
    pub(crate) fn new(Checkpoint { weights, metadata }: &Checkpoint, scale: Option<u32>) -> Result<Self> {
        let hidden = width(&weights.architecture)?;
        let (first, output, qa) = (weights.layer(0), weights.layer(1), f32::from(QA));
        // Rounding adds up to half a unit for each piece and for the bias.
        let furthest = qa * reach(weights).into_iter().fold(0.0, f32::max) + 17.0;
        ensure!(
            furthest <= f32::from(i16::MAX),
            "its first layer would overflow 16 bits; train with `optimiser.max_weight`, as `nnue` does"
        );

        // The output's units at a scale of 1.
        let unit = f32::from(QB) * metadata.scale.centipawns_per_logit;
        let largest = output.weight.iter().fold(0.0, |largest, weight| weight.abs().max(largest));
        let fullest = (largest / LARGEST_OUTPUT_WEIGHT).max(output.bias[0].abs() * qa / f32::from(i16::MAX));
        let least = (unit * fullest).ceil().max(1.0) as u32;
        let scale = scale.unwrap_or(least);
        ensure!(scale >= least, "its output weights need a scale of at least {least}, not {scale}");
        let unit = unit / scale as f32;

        let parts = [(first.weight, qa), (first.bias, qa), (output.weight, unit), (output.bias, qa * unit)];
        let values =
            parts.into_iter().flat_map(|(values, unit)| values.iter().map(move |value| value * unit));
        let mut bytes: Vec<u8> = values.flat_map(|value| (value.round() as i16).to_le_bytes()).collect();
        bytes.resize(bytes.len().next_multiple_of(PADDING), 0);
        Ok(Self { hidden, qa: QA, qb: QB, scale, bytes })
    }
}

/// N, if the net is (768 -> N) x 2 -> 1.
fn width(shape: &Architecture) -> Result<usize> {
    let needs = [
        (shape.head == Head::Value, "head = \"value\""),
        (shape.inputs == InputSets::PIECES, "inputs = [\"pieces\"]"),
        (shape.encoding == Encoding::Planes, "encoding = 768"),
        (shape.hidden.len() == 1, "hidden = [N]"),
        (shape.activation == Activation::Screlu, "activation = \"screlu\""),
        (shape.both_sides, "both_sides = true"),
        (!shape.mirror, "mirror = false"),
        (!shape.skip, "skip = false"),
    ];
    let unmet: Vec<_> = needs.into_iter().filter(|(is_met, _)| !is_met).map(|(_, key)| key).collect();
    ensure!(
        unmet.is_empty(),
        "it is {shape}, and the layout needs {}. `tercet train nnue` (configs/nnue.toml) trains such a net",
        unmet.join(", ")
    );
    Ok(shape.hidden[0])
}
