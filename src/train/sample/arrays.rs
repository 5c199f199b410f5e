//! Batches and positions as named arrays in memory, for people who train models of their own.

use anyhow::{Result, ensure};
use rayon::prelude::*;

use super::types::{Sample, Triplet};
use crate::net::{Architecture, Encoder, Encoding, Placement};

pub(super) const LEAVES: [&str; 3] = ["p", "q", "r"];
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
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Layout {
    /// A column for each input.
    Dense,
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

    /// The arrays of [`LEAVES`] and [`SCALARS`], made on the current pool.
    pub(crate) fn batch(&self, samples: &[Sample]) -> Vec<Array> {
        let triplets = || samples.iter().filter_map(Sample::triplet);
        let leaves = |triplet: &Triplet| [triplet.p, Some(triplet.q), triplet.r];
        let inputs = LEAVES.into_par_iter().enumerate().flat_map_iter(|(index, name)| {
            self.positions(name, triplets().map(|triplet| Some(leaves(triplet)[index]?.placement)))
        });
        let signs = |triplet| leaves(triplet).map(|leaf| leaf.map_or(0.0, |leaf| leaf.sign));
        let rows: Vec<_> = triplets().map(|triplet| scalars(signs(triplet), triplet)).collect();
        let columns = SCALARS.into_iter().enumerate().map(|(index, name)| Array {
            name: name.into(),
            shape: vec![rows.len()],
            values: Values::F32(rows.iter().map(|row| row[index]).collect()),
        });
        inputs.collect::<Vec<_>>().into_iter().chain(columns).collect()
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
        if self.layout == Layout::Dense {
            let values = fill(rows, inputs, 0, |_, input| {
                let (column, value) = encoding.row(input);
                (column, value as i8)
            });
            return vec![Array { name, shape: vec![rows.len(), inputs], values: Values::I8(values) }];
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
