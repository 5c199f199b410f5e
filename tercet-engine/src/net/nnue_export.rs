//! The layout that hobby engines read, as `docs/formats.md` specifies it.

use anyhow::{Result, ensure};
use serde::Serialize;
use shakmaty::{Chess, Position};

use super::activation::Activation;
use super::checkpoint::{Checkpoint, Quantisation};
use super::feature_transformer::reach;
use super::weights::{Architecture, Encoding, Head};
use super::{InputSets, PIECE_INPUTS};

const QA: u16 = 255;
const QB: u16 = 64;
/// Fast readers multiply an activation by an output weight in 16 bits.
const LARGEST_OUTPUT_WEIGHT: f32 = 127.0;
/// What most engines have.
const USUAL_SCALE: u32 = 400;
const PADDING: usize = 64;

/// A net in that layout, and the constants that its reader needs.
#[derive(Serialize)]
pub struct NnueExport {
    pub hidden: usize,
    pub qa: u16,
    pub qb: u16,
    pub scale: u32,
    #[serde(skip)]
    pub bytes: Vec<u8>,
    /// The numbers of `bytes`, before rounding.
    #[serde(skip)]
    exact: Vec<f32>,
}

impl NnueExport {
    /// Without a `scale` it takes the usual one or, if the weights need more, the least that holds them.
    pub fn new(Checkpoint { weights, metadata }: &Checkpoint, scale: Option<u32>) -> Result<Self> {
        let hidden = width(&weights.architecture)?;
        let first = weights.layer(0);
        let output = weights.layer(1);
        let qa = f32::from(QA);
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
        let scale = scale.unwrap_or(least.max(USUAL_SCALE));
        ensure!(scale >= least, "its output weights need a scale of at least {least}, not {scale}");
        let unit = unit / scale as f32;

        let parts = [(first.weight, qa), (first.bias, qa), (output.weight, unit), (output.bias, qa * unit)];
        let exact: Vec<_> = parts
            .into_iter()
            .flat_map(|(values, unit)| values.iter().map(move |value| value * unit))
            .collect();
        let mut bytes: Vec<u8> =
            exact.iter().flat_map(|value| (value.round() as i16).to_le_bytes()).collect();
        bytes.resize(bytes.len().next_multiple_of(PADDING), 0);
        Ok(Self { hidden, qa: QA, qb: QB, scale, bytes, exact })
    }

    /// How far rounding moves the scores of these positions.
    pub fn rounding_error(&self, positions: &[Chess]) -> Quantisation {
        let rounded: Vec<_> = self.exact.iter().map(|value| value.round()).collect();
        let error = |position| (self.score(&rounded, position) - self.score(&self.exact, position)).abs();
        let errors: Vec<_> = positions.iter().map(error).collect();
        Quantisation {
            mean_centipawns: errors.iter().sum::<f32>() / errors.len() as f32,
            max_centipawns: errors.into_iter().fold(0.0, f32::max),
        }
    }

    /// What an engine makes of a file with these `numbers`.
    fn score(&self, numbers: &[f32], position: &Chess) -> f32 {
        let width = self.hidden;
        let qa = f32::from(QA);
        let (rows, rest) = numbers.split_at(PIECE_INPUTS * width);
        let mut total = 0.0;
        for (side, weights) in
            [position.turn(), !position.turn()].into_iter().zip(rest[width..].chunks(width))
        {
            let mut sums = rest[..width].to_vec();
            for (square, piece) in position.board().iter() {
                let plane = 6 * usize::from(piece.color != side) + piece.role as usize - 1;
                let row = &rows[(64 * plane + (square as usize ^ side.fold_wb(0, 56))) * width..];
                sums.iter_mut().zip(row).for_each(|(sum, weight)| *sum += weight);
            }
            total += sums
                .iter()
                .zip(weights)
                .map(|(sum, weight)| sum.clamp(0.0, qa).powi(2) * weight)
                .sum::<f32>();
        }
        (total / qa + rest[3 * width]) * self.scale as f32 / (qa * f32::from(QB))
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
