//! Batches and positions as named arrays in memory, for people who train models of their own.

use anyhow::{Result, ensure};
use rayon::prelude::*;

use super::types::{Sample, Triplet};
use crate::net::{Architecture, Encoder, Encoding, Placement};

pub(super) const LEAVES: [&str; 3] = ["p", "q", "r"];
/// A stream has one more.
pub(super) const STREAM_LEAVES: [&str; Triplet::LEAVES] = ["p", "q", "r", "later"];
/// What ends the name of each side's inputs.
pub(super) const SIDES: [&str; 2] = ["", "_opponent"];
pub(super) const SCALARS: [&str; 5] = ["p_sign", "q_sign", "r_sign", "outcome", "score"];
/// For the dense inputs of one call or batch.
const MOST_BYTES: usize = 4 << 30;

/// The values of [`SCALARS`].
pub(super) fn scalars([p, q, r]: [f32; 3], triplet: &Triplet) -> [f32; 5] {
    [p, q, r, triplet.outcome.unwrap_or(f32::NAN), triplet.score.unwrap_or(f32::NAN)]
}

/// The items of an [`Array`], row by row.
#[derive(Debug, Clone, PartialEq)]
pub enum Values {
    /// Dense inputs.
    I8(Vec<i8>),
    /// Indices and counts.
    I32(Vec<i32>),
    /// Weights, signs and targets.
    F32(Vec<f32>),
    /// FENs.
    Text(Vec<String>),
}

/// A named array, laid out as NumPy's are.
#[derive(Debug, Clone, PartialEq)]
pub struct Array {
    /// What it holds.
    pub name: String,
    /// Its size along each axis.
    pub shape: Vec<usize>,
    /// Its items.
    pub values: Values,
}

/// How a position's inputs fill its row.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Layout {
    /// A column for each input.
    #[default]
    Dense,
    /// The same as planes of 8 ranks by 8 files, each from the viewer's a1.
    Planes,
    /// The inputs that are on, padded with the number of inputs. If some count as -1, `NAME_weights` says which.
    Indices,
}

/// Makes the inputs of one net.
pub(crate) struct ArrayEncoder {
    shape: Architecture,
    encoder: Encoder,
    layout: Layout,
}

impl ArrayEncoder {
    pub(crate) fn new(shape: &Architecture, layout: Layout) -> Self {
        Self { shape: shape.clone(), encoder: shape.encoder(), layout }
    }

    pub(crate) fn inputs(&self) -> usize {
        self.shape.widths()[0]
    }

    /// Refuses more positions at once than memory is likely to hold.
    pub(crate) fn check_room(&self, positions: usize) -> Result<()> {
        let bytes = positions.saturating_mul(self.shape.sides() * self.inputs());
        ensure!(
            self.layout == Layout::Indices || bytes <= MOST_BYTES,
            "the dense inputs of {positions} positions are over the limit of {} GB: take fewer at once, or indices",
            MOST_BYTES >> 30
        );
        Ok(())
    }

    /// The arrays of a stream's batch, made on the current pool.
    pub(crate) fn batch(&self, samples: &[Sample]) -> Vec<Array> {
        let triplets: Vec<&Triplet> = samples.iter().filter_map(Sample::triplet).collect();
        let inputs = STREAM_LEAVES.into_par_iter().enumerate().flat_map_iter(|(index, name)| {
            self.positions(name, triplets.iter().map(|triplet| Some(triplet.leaves()[index]?.placement)))
        });
        let mut arrays: Vec<Array> = inputs.collect();
        let mut add = |name: &str, values| {
            arrays.push(Array { name: name.into(), shape: vec![triplets.len()], values })
        };

        let signs = |triplet: &Triplet| triplet.leaves().map(|leaf| leaf.map_or(0.0, |leaf| leaf.sign));
        let row = |triplet: &&Triplet| {
            let [p, q, r, _] = signs(triplet);
            scalars([p, q, r], triplet)
        };
        let rows: Vec<_> = triplets.iter().map(row).collect();
        for (index, name) in SCALARS.into_iter().enumerate() {
            add(name, Values::F32(rows.iter().map(|row| row[index]).collect()));
        }
        add(
            "later_sign",
            Values::F32(triplets.iter().map(|it| it.later.map_or(0.0, |leaf| leaf.sign)).collect()),
        );
        add("odds", Values::F32(triplets.iter().map(|it| f32::from(it.gives_odds)).collect()));
        add("progress", Values::F32(triplets.iter().map(|it| it.progress).collect()));
        add("game", Values::I32(triplets.iter().map(|it| it.origin.game as i32).collect()));
        add("ply", Values::I32(triplets.iter().map(|it| it.origin.ply as i32).collect()));
        arrays
    }

    /// An array for each side that the net sees. An absent position has no input on.
    pub(crate) fn positions(
        &self,
        name: &str,
        boards: impl Iterator<Item = Option<Placement>>,
    ) -> Vec<Array> {
        let active = |board: Placement| self.encoder.active(&board);
        let (movers, opponents): (Vec<_>, Vec<_>) =
            boards.map(|board| board.map(active).unwrap_or_default().into()).unzip();
        let sides = SIDES.iter().zip([movers, opponents]).take(self.shape.sides());
        sides.flat_map(|(end, rows)| self.side(format!("{name}{end}"), &rows)).collect()
    }

    fn side(&self, name: String, rows: &[Vec<usize>]) -> Vec<Array> {
        let inputs = self.inputs();
        let encoding = self.shape.encoding;
        if self.layout != Layout::Indices {
            let values = fill(rows, inputs, 0, |_, input| {
                let (column, value) = encoding.row(input);
                (column, value as i8)
            });
            let shape = match self.layout {
                Layout::Planes => vec![rows.len(), inputs / 64, 8, 8],
                _ => vec![rows.len(), inputs],
            };
            return vec![Array { name, shape, values: Values::I8(values) }];
        }
        let width = rows.iter().map(Vec::len).fold(1, usize::max);
        let array = |name, values| Array { name, shape: vec![rows.len(), width], values };
        let weights = (encoding == Encoding::Signed).then(|| {
            let weights = fill(rows, width, 0.0, |place, input| (place, encoding.row(input).1));
            array(format!("{name}_weights"), Values::F32(weights))
        });
        let indices = fill(rows, width, inputs as i32, |place, input| (place, encoding.row(input).0 as i32));
        [array(name, Values::I32(indices))].into_iter().chain(weights).collect()
    }
}

/// A matrix of `blank`, but for the column and value that `cell` gives for each input and its place in its row.
fn fill<T: Copy>(
    rows: &[Vec<usize>],
    width: usize,
    blank: T,
    cell: impl Fn(usize, usize) -> (usize, T),
) -> Vec<T> {
    let mut matrix = vec![blank; rows.len() * width];
    for (row, inputs) in matrix.chunks_mut(width).zip(rows) {
        for (place, &input) in inputs.iter().enumerate() {
            let (column, value) = cell(place, input);
            row[column] = value;
        }
    }
    matrix
}
