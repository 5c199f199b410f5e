//! The file of integers that bullet writes and hobby engines read, as `docs/reference/formats.md` specifies it.

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};
use shakmaty::{Chess, Color, File, Position, Square};

use super::activation::Activation;
use super::buckets::{king_bucket, output_bucket};
use super::weights::{Architecture, Encoding, Head, Weights};
use super::{InputSets, PIECE_INPUTS};

/// A file is padded to a multiple of this many bytes.
pub(super) const ALIGNMENT: usize = 64;
/// Fast readers multiply an activation by an output weight in 16 bits.
pub(super) const LARGEST_OUTPUT_WEIGHT: f32 = 127.0;

/// The constants that an engine reads such a file with.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct NnueFormat {
    /// The integer that stands for 1 in the first layer.
    pub qa: u16,
    /// Likewise in the output's weights.
    pub qb: u16,
    /// Centipawns for an output of 1.
    pub scale: u32,
    /// The bytes after the last number, if they were read from a file. Otherwise zeros are written.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub padding: Option<Vec<u8>>,
}

/// What most engines have.
impl Default for NnueFormat {
    fn default() -> Self {
        Self { qa: 255, qb: 64, scale: 400, padding: None }
    }
}

impl NnueFormat {
    pub(super) fn check(&self) -> Result<()> {
        ensure!(self.qa > 0 && self.qb > 0 && self.scale > 0, "QA, QB and SCALE must be above 0");
        Ok(())
    }

    /// The largest output weight that every reader takes, in a net whose logit is this many centipawns.
    pub fn largest_output_weight(&self, centipawns_per_logit: f32) -> f32 {
        LARGEST_OUTPUT_WEIGHT / self.units(centipawns_per_logit)[2]
    }

    /// The integer that stands for 1 in each tensor of such a net.
    pub(super) fn units(&self, centipawns_per_logit: f32) -> [f32; 4] {
        let qa = f32::from(self.qa);
        let output = f32::from(self.qb) * centipawns_per_logit / self.scale as f32;
        [qa, qa, output, qa * output]
    }
}

/// All that a file does not say about itself, but for the width, which its size gives.
#[derive(Debug, Clone)]
pub struct NnueLayout {
    pub activation: Activation,
    pub mirror: bool,
    pub king_buckets: Vec<u8>,
    pub output_buckets: usize,
    pub format: NnueFormat,
}

/// The simple layout, (768 -> N) x 2 -> 1.
impl Default for NnueLayout {
    fn default() -> Self {
        Self {
            activation: Activation::Screlu,
            mirror: false,
            king_buckets: Vec::new(),
            output_buckets: 1,
            format: NnueFormat::default(),
        }
    }
}

impl NnueLayout {
    fn architecture(&self, width: usize) -> Architecture {
        Architecture {
            head: Head::Value,
            inputs: InputSets::PIECES,
            encoding: Encoding::Planes,
            mirror: self.mirror,
            hidden: vec![width],
            activation: self.activation,
            skip: false,
            both_sides: true,
            king_buckets: self.king_buckets.clone(),
            output_buckets: self.output_buckets,
        }
    }

    /// The shape whose file has this many bytes, padded or not.
    fn architecture_of_size(&self, size: usize) -> Result<Architecture> {
        let narrowest = self.architecture(1);
        narrowest.check()?;
        // Only the outputs' biases do not grow with the width.
        let numbers_per_neuron = narrowest.parameters() - self.output_buckets;
        let width = ((size / 2).saturating_sub(self.output_buckets) / numbers_per_neuron).max(1);
        let shape = self.architecture(width);
        let unpadded = 2 * shape.parameters();
        let padded = unpadded.next_multiple_of(ALIGNMENT);
        ensure!(
            size == unpadded || size == padded,
            "its {size} bytes fit no width: {shape} would have {padded}. Check the king buckets and the \
             output buckets, and that the file has 16-bit integers, one hidden layer and no header"
        );
        shape.check()?;
        Ok(shape)
    }
}

/// Fails unless such a file can hold a net of this shape.
pub(super) fn check_shape(shape: &Architecture) -> Result<()> {
    let is_clipped = matches!(shape.activation, Activation::Screlu | Activation::Crelu);
    let needs = [
        (shape.head == Head::Value, "head = \"value\""),
        (shape.inputs == InputSets::PIECES, "inputs = [\"pieces\"]"),
        (shape.encoding == Encoding::Planes, "encoding = 768"),
        (shape.hidden.len() == 1, "hidden = [N]"),
        (is_clipped, "activation = \"screlu\" or \"crelu\""),
        (shape.both_sides, "both_sides = true"),
        (!shape.skip, "skip = false"),
    ];
    let unmet: Vec<_> = needs.into_iter().filter(|(is_met, _)| !is_met).map(|(_, key)| key).collect();
    ensure!(
        unmet.is_empty(),
        "it is {shape}, and the layout needs {}. `tercet train nnue` (configs/nnue.toml) trains such a net",
        unmet.join(", ")
    );
    Ok(())
}

/// A net as an engine holds it.
pub struct NnueFile {
    pub shape: Architecture,
    pub format: NnueFormat,
    /// The first layer's weights and biases, and then the output's, each in the file's order.
    pub(super) tensors: [Vec<i16>; 4],
}

impl NnueFile {
    pub(super) fn read(bytes: &[u8], layout: &NnueLayout) -> Result<Self> {
        layout.format.check()?;
        let shape = layout.architecture_of_size(bytes.len())?;
        check_shape(&shape)?;
        let mut rest = bytes;
        let mut tensors: [Vec<i16>; 4] = Default::default();
        for (tensor, (_, sides)) in tensors.iter_mut().zip(shape.tensors()) {
            let own;
            (own, rest) = rest.split_at(2 * sides.iter().product::<usize>());
            tensor.extend(own.as_chunks().0.iter().map(|&pair| i16::from_le_bytes(pair)));
        }
        let format = NnueFormat { padding: Some(rest.to_vec()), ..layout.format.clone() };
        Ok(Self { shape, format, tensors })
    }

    pub fn bytes(&self) -> Vec<u8> {
        let mut bytes: Vec<u8> =
            self.tensors.iter().flatten().flat_map(|number| number.to_le_bytes()).collect();
        match &self.format.padding {
            Some(padding) => bytes.extend(padding),
            None => bytes.resize(bytes.len().next_multiple_of(ALIGNMENT), 0),
        }
        bytes
    }

    /// The file that gives the centipawns of `weights`, but for rounding.
    pub(super) fn quantise(weights: &Weights, centipawns_per_logit: f32, format: NnueFormat) -> Result<Self> {
        let shape = weights.architecture.clone();
        check_shape(&shape)?;
        let mut tensors: [Vec<i16>; 4] = Default::default();
        for (tensor, unit) in format.units(centipawns_per_logit).into_iter().enumerate() {
            let values = &weights.tensors[tensor];
            tensors[tensor].resize(values.len(), 0);
            for (place, value) in values.iter().enumerate() {
                let number = (value * unit).round();
                let fits = (f32::from(i16::MIN)..=f32::from(i16::MAX)).contains(&number);
                ensure!(fits, "one of its weights would be {number}, which overflows 16 bits");
                tensors[tensor][place_in_file(&shape, tensor, place)] = number as i16;
            }
        }
        Ok(Self { shape, format, tensors })
    }

    /// The same net in floats. Its logit is SCALE centipawns.
    pub(super) fn weights(&self) -> Weights {
        let mut weights = Weights::zeros(&self.shape);
        for (tensor, unit) in self.format.units(self.format.scale as f32).into_iter().enumerate() {
            for (place, value) in weights.tensors[tensor].iter_mut().enumerate() {
                *value = f32::from(self.tensors[tensor][place_in_file(&self.shape, tensor, place)]) / unit;
            }
        }
        weights
    }

    /// What an engine makes of the file, in centipawns for the side to move. Each division rounds towards zero.
    pub fn score(&self, position: &Chess) -> i32 {
        let [_, _, output_weights, output_biases] = &self.tensors;
        let qa = i128::from(self.format.qa);
        let qb = i128::from(self.format.qb);
        let is_squared = self.shape.activation == Activation::Screlu;

        let mut sums = self.sums(position, position.turn());
        sums.extend(self.sums(position, !position.turn()));
        let bucket = output_bucket(self.shape.output_buckets, position.board().occupied().count());
        let mut total = 0;
        for (&sum, &weight) in sums.iter().zip(&output_weights[bucket * sums.len()..]) {
            let clipped = i128::from(sum).clamp(0, qa);
            let activation = if is_squared { clipped * clipped } else { clipped };
            total += activation * i128::from(weight);
        }
        if is_squared {
            total /= qa;
        }
        total += i128::from(output_biases[bucket]);
        let score = total * i128::from(self.format.scale) / (qa * qb);
        score.clamp((-i32::MAX).into(), i32::MAX.into()) as i32
    }

    /// The first layer's sums as `side` sees the board.
    fn sums(&self, position: &Chess, side: Color) -> Vec<i32> {
        let [rows, biases, ..] = &self.tensors;
        let Architecture { mirror, ref king_buckets, .. } = self.shape;
        let board = position.board();
        let upright = |square: Square| side.fold_wb(square, square.flip_vertical());
        let king = upright(board.king_of(side).expect("a position has both kings"));
        let is_mirrored = mirror && king.file() >= File::E;
        let first_row = PIECE_INPUTS * king_bucket(king_buckets, mirror, king);

        let mut sums: Vec<i32> = biases.iter().map(|&bias| bias.into()).collect();
        for (square, piece) in board.iter() {
            let square = if is_mirrored { upright(square).flip_horizontal() } else { upright(square) };
            let plane = 6 * usize::from(piece.color != side) + piece.role as usize - 1;
            let row = &rows[(first_row + 64 * plane + square as usize) * biases.len()..];
            for (sum, &weight) in sums.iter_mut().zip(row) {
                *sum += i32::from(weight);
            }
        }
        sums
    }
}

/// Where the value at `place` in one of a checkpoint's tensors lies in the file's.
fn place_in_file(shape: &Architecture, tensor: usize, place: usize) -> usize {
    let width = shape.hidden[0];
    match tensor {
        // Tercet mirrors a king to files e-h and the file to a-d, so a square's row is that of its mirror image.
        0 if shape.mirror => {
            let row = place / width;
            let mirrored_row = row ^ File::H as usize;
            mirrored_row * width + place % width
        }
        // A checkpoint has a row for each neuron, and the file one for each output.
        2 => {
            let neuron = place / shape.output_buckets;
            let output = place % shape.output_buckets;
            output * 2 * width + neuron
        }
        _ => place,
    }
}
