//! A net's shape and its float weights. `forward` says what they compute.

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

use super::activation::Activation;
use super::buckets::{self, MOST_PIECES};
use super::{Encoder, InputSets, MOVES, PIECE_INPUTS, Placement};

const MAX_DEPTH: usize = 32;
const MAX_WIDTH: usize = 16_384;
const MAX_PARAMETERS: usize = 100_000_000;

/// What a net outputs.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Head {
    /// One logit: how good the position is for the side to move.
    Value,
    /// One logit for each from-to move.
    Policy,
}

/// How the pieces are given to the first layer. It is written as the number of their rows.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "usize", into = "usize")]
pub enum Encoding {
    /// A row for each input.
    Planes,
    /// Six planes, with +1 for the mover's pieces and -1 for the opponent's.
    Signed,
}

impl Encoding {
    /// The row that an input drives, and its value there.
    #[inline(always)]
    pub fn row(self, input: usize) -> (usize, f32) {
        match input.checked_sub(PIECE_INPUTS / 2) {
            Some(row) if self == Self::Signed => (row, if input < PIECE_INPUTS { -1.0 } else { 1.0 }),
            _ => (input, 1.0),
        }
    }
}

impl From<Encoding> for usize {
    fn from(encoding: Encoding) -> Self {
        match encoding {
            Encoding::Planes => PIECE_INPUTS,
            Encoding::Signed => PIECE_INPUTS / 2,
        }
    }
}

impl TryFrom<usize> for Encoding {
    type Error = String;

    fn try_from(inputs: usize) -> Result<Self, String> {
        [Self::Planes, Self::Signed]
            .into_iter()
            .find(|&encoding| usize::from(encoding) == inputs)
            .ok_or_else(|| format!("the encoding is 768 or 384, not {inputs}"))
    }
}

/// How weights are stored.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Precision {
    F32,
    F16,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Architecture {
    pub head: Head,
    #[serde(default)]
    pub inputs: InputSets,
    pub encoding: Encoding,
    pub mirror: bool,
    pub hidden: Vec<usize>,
    pub activation: Activation,
    /// Whether each piece also has a weight straight to the output.
    pub skip: bool,
    /// Whether the first layer also sees the board as the opponent does, and passes both results on.
    #[serde(default)]
    pub both_sides: bool,
    /// For each square of a side's king, the copy of the first layer that the side uses. Empty for one copy.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub king_buckets: Vec<u8>,
    /// How many outputs a value net has, of which the number of pieces chooses one.
    #[serde(default = "one", skip_serializing_if = "is_one")]
    pub output_buckets: usize,
}

fn one() -> usize {
    1
}

fn is_one(count: &usize) -> bool {
    *count == 1
}

impl Architecture {
    /// What finds this net's inputs.
    pub fn encoder(&self) -> Encoder {
        Encoder::new(self.inputs, self.mirror, &self.king_buckets)
    }

    /// How many inputs the encoder numbers, in all king buckets.
    pub fn input_count(&self) -> usize {
        buckets::king_bucket_count(&self.king_buckets) * self.inputs.count()
    }

    /// The output that is a value net's logit for this board.
    #[inline(always)]
    pub fn output_bucket(&self, placement: &Placement) -> usize {
        buckets::output_bucket(self.output_buckets, placement.occupied().count())
    }

    /// How many times the first layer runs for a position.
    pub fn sides(&self) -> usize {
        1 + usize::from(self.both_sides)
    }

    /// The first layer's leading rows, which are those of the pieces.
    pub fn piece_rows(&self) -> usize {
        let rows = if self.inputs.has_pieces() { self.encoding.into() } else { 0 };
        buckets::king_bucket_count(&self.king_buckets) * rows
    }

    /// Its other rows, for the facts that the other sets state about the pieces.
    pub fn fact_rows(&self) -> usize {
        self.inputs.count() - if self.inputs.has_pieces() { PIECE_INPUTS } else { 0 }
    }

    /// The number of inputs, the hidden widths, and the number of outputs.
    pub fn widths(&self) -> Vec<usize> {
        let outputs = if self.head == Head::Value { self.output_buckets } else { MOVES };
        [&[self.piece_rows() + self.fact_rows()], &self.hidden[..], &[outputs]].concat()
    }

    pub fn parameters(&self) -> usize {
        self.tensors().iter().map(|(_, shape)| shape.iter().product::<usize>()).sum()
    }

    /// The name and shape of each tensor, in the order that [`Weights`] keeps them.
    pub fn tensors(&self) -> Vec<(String, Vec<usize>)> {
        let mut tensors = Vec::new();
        for (index, shape) in self.widths().windows(2).enumerate() {
            let inputs = if index == 1 { self.sides() * shape[0] } else { shape[0] };
            tensors.push((format!("layers.{index}.weight"), vec![inputs, shape[1]]));
            tensors.push((format!("layers.{index}.bias"), vec![shape[1]]));
        }
        if self.skip {
            tensors.push(("skip.weight".to_owned(), vec![self.encoding.into(), 1]));
        }
        tensors
    }

    /// Refuses shapes that cannot work, or that would exhaust memory.
    pub fn check(&self) -> Result<()> {
        let depth = self.hidden.len();
        ensure!(depth <= MAX_DEPTH, "{depth} hidden layers are more than the limit of {MAX_DEPTH}");
        for width in &self.hidden {
            ensure!((1..=MAX_WIDTH).contains(width), "a width is from 1 to {MAX_WIDTH}, not {width}");
        }
        if self.head == Head::Policy {
            ensure!(depth > 0, "a policy needs a hidden layer");
            ensure!(!self.skip, "a policy has no skip connection");
        }
        let needs_pieces = self.skip || self.encoding == Encoding::Signed;
        ensure!(
            self.inputs.has_pieces() || !needs_pieces,
            "a skip or an encoding of 384 needs the inputs `pieces`"
        );
        if self.both_sides {
            ensure!(self.head == Head::Value, "a policy sees the board from one side");
            ensure!(depth > 0, "seeing both sides needs a hidden layer");
        }
        self.check_king_buckets()?;
        self.check_output_buckets()?;
        let count = self.parameters();
        ensure!(count <= MAX_PARAMETERS, "{count} weights are more than the limit of {MAX_PARAMETERS}");
        Ok(())
    }

    pub fn check_king_buckets(&self) -> Result<()> {
        if self.king_buckets.is_empty() {
            return Ok(());
        }
        ensure!(
            self.inputs == InputSets::PIECES && self.encoding == Encoding::Planes && !self.skip,
            "king buckets need inputs = [\"pieces\"], encoding = 768 and skip = false, as `nnue` has"
        );
        buckets::check_king_table(&self.king_buckets, self.mirror)
    }

    pub fn check_output_buckets(&self) -> Result<()> {
        let count = self.output_buckets;
        ensure!(
            (1..=MOST_PIECES).contains(&count),
            "a net has 1 to {MOST_PIECES} output buckets, not {count}"
        );
        if count > 1 {
            ensure!(self.head == Head::Value, "a policy has no output buckets");
            ensure!(!self.hidden.is_empty(), "output buckets need a hidden layer");
        }
        Ok(())
    }
}

/// `768-256-32-32-1`, or `768-256x2-32-32-1` from both sides.
impl std::fmt::Display for Architecture {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let mut widths: Vec<_> = self.widths().iter().map(usize::to_string).collect();
        if self.both_sides {
            widths[1] += "x2";
        }
        f.write_str(&widths.join("-"))
    }
}

/// One layer, `x W + b`.
#[derive(Clone, Copy)]
pub struct Layer<'a> {
    /// A row for each input.
    pub weight: &'a [f32],
    pub bias: &'a [f32],
}

impl<'a> Layer<'a> {
    pub fn rows(&self) -> std::slice::ChunksExact<'a, f32> {
        self.weight.chunks_exact(self.bias.len())
    }

    pub fn row(&self, input: usize) -> &'a [f32] {
        &self.weight[input * self.bias.len()..][..self.bias.len()]
    }
}

/// A value for each parameter of a net: its weights, or an optimiser's memory of them.
#[derive(Debug, Clone, PartialEq)]
pub struct Weights {
    pub architecture: Architecture,
    /// Row-major, as [`Architecture::tensors`] lists them.
    pub tensors: Vec<Vec<f32>>,
}

impl Weights {
    pub fn zeros(architecture: &Architecture) -> Self {
        let shapes = architecture.tensors().into_iter();
        let tensors = shapes.map(|(_, shape)| vec![0.0; shape.iter().product()]).collect();
        Self { architecture: architecture.clone(), tensors }
    }

    /// Where training starts: uniform weights that keep activations near unit size, and no bias or skip.
    pub fn random(architecture: &Architecture, rng: &mut impl rand::Rng) -> Self {
        use rand::RngExt;
        let mut weights = Self::zeros(architecture);
        for index in 0..=architecture.hidden.len() {
            let inputs = weights.layer(index).rows().len();
            // Few inputs are on at once, however many there are.
            let bound = if index == 0 { 0.1 } else { (inputs as f32).sqrt().recip() };
            weights.tensors[2 * index].fill_with(|| rng.random_range(-bound..bound));
        }
        // King buckets start alike, so that a neuron means the same in all of them.
        let bucket_size = weights.tensors[0].len() / buckets::king_bucket_count(&architecture.king_buckets);
        for start in (bucket_size..weights.tensors[0].len()).step_by(bucket_size) {
            weights.tensors[0].copy_within(..bucket_size, start);
        }
        // Many facts are rare, and would keep their noise.
        if architecture.inputs.has_pieces() {
            weights.tensors[0][architecture.piece_rows() * architecture.widths()[1]..].fill(0.0);
        }
        weights
    }

    pub fn layer(&self, index: usize) -> Layer<'_> {
        Layer { weight: &self.tensors[2 * index], bias: &self.tensors[2 * index + 1] }
    }

    pub fn skip(&self) -> Option<&[f32]> {
        self.tensors.last().filter(|_| self.architecture.skip).map(Vec::as_slice)
    }

    /// Makes the values what they will be once stored.
    pub fn round_to(&mut self, precision: Precision) {
        if precision == Precision::F16 {
            self.tensors.iter_mut().flatten().for_each(|value| *value = half::f16::from_f32(*value).to_f32());
        }
    }

    pub fn is_finite(&self) -> bool {
        self.tensors.iter().flatten().all(|weight| weight.is_finite())
    }
}
