//! From a checkpoint to the file that hobby engines read: the choice of its constants, and what rounding costs.

use anyhow::{Result, ensure};
use shakmaty::Chess;

use super::checkpoint::{Checkpoint, Quantisation};
use super::feature_transformer::reach;
use super::nnue_file::{LARGEST_OUTPUT_WEIGHT, NnueFile, NnueFormat, check_shape};
use super::placement::Placement;

impl Checkpoint {
    /// A net that came from an engine goes back with that engine's constants. Without a `scale`, any other takes
    /// the usual one or, if its weights need more, the least that holds them.
    pub fn export(&self, scale: Option<u32>) -> Result<NnueFile> {
        check_shape(&self.weights.architecture)?;
        let format = match &self.metadata.nnue {
            Some(origin) if scale.is_none_or(|scale| scale == origin.format.scale) => origin.format.clone(),
            Some(origin) => self.with_scale(origin.format.clone(), scale)?,
            None => {
                self.check_first_layer()?;
                self.with_scale(NnueFormat::default(), scale)?
            }
        };
        NnueFile::quantise(&self.weights, self.metadata.scale.centipawns_per_logit, format)
    }

    fn check_first_layer(&self) -> Result<()> {
        // Rounding adds up to half a unit for each piece and for the bias.
        const ROUNDING: f32 = 17.0;
        let furthest = reach(&self.weights).into_iter().fold(0.0, f32::max);
        ensure!(
            f32::from(NnueFormat::default().qa) * furthest + ROUNDING <= f32::from(i16::MAX),
            "its first layer would overflow 16 bits; train with `optimiser.max_weight`, as `nnue` does"
        );
        Ok(())
    }

    /// `format` with the scale that is asked for, or else with one that holds the output layer.
    fn with_scale(&self, format: NnueFormat, asked: Option<u32>) -> Result<NnueFormat> {
        let largest = |values: &[f32]| values.iter().fold(0.0, |largest, value| value.abs().max(largest));
        let output = self.weights.layer(1);
        let for_weights = largest(output.weight) / LARGEST_OUTPUT_WEIGHT;
        let for_biases = largest(output.bias) * f32::from(format.qa) / f32::from(i16::MAX);
        let unit_at_scale_1 = f32::from(format.qb) * self.metadata.scale.centipawns_per_logit;
        let least = (unit_at_scale_1 * for_weights.max(for_biases)).ceil().max(1.0) as u32;
        let scale = asked.unwrap_or(least.max(format.scale));
        ensure!(scale >= least, "its output weights need a scale of at least {least}, not {scale}");
        Ok(NnueFormat { scale, ..format })
    }

    /// How far the rounding of the weights in `file` moves the scores of these positions.
    pub fn rounding_error(&self, file: &NnueFile, positions: &[Chess]) -> Quantisation {
        let rounded = file.weights();
        let mut total = 0.0;
        let mut worst = 0.0_f32;
        for placement in positions.iter().map(Placement::of) {
            let before = self.weights.forward(&placement)[0] * self.metadata.scale.centipawns_per_logit;
            let after = rounded.forward(&placement)[0] * file.format.scale as f32;
            total += (after - before).abs();
            worst = worst.max((after - before).abs());
        }
        Quantisation { mean_centipawns: total / positions.len() as f32, max_centipawns: worst }
    }
}
