//! Where each tensor lies in one flat run of vectors. Weights, gradients and moments share it.
//!
//! Rows are padded with zeros to whole vectors. Padding gets no gradient, so it stays zero.

use std::ops::Range;

use crate::net::simd::F32s;
use crate::net::{Architecture, Weights};
use crate::train::optimiser::Group;

/// One tensor's place.
#[derive(Clone)]
pub(super) struct Block {
    pub(super) range: Range<usize>,
    /// Vectors in a row.
    pub(super) width: usize,
    /// The tensor's own columns and number of values.
    columns: usize,
    pub(super) size: usize,
    transposed: bool,
    /// The tensor's rows for one side's inputs. Each side's are padded on their own.
    side_rows: usize,
}

impl Block {
    pub(super) fn padded_row(&self, row: usize) -> usize {
        row / self.side_rows * self.side_rows.next_multiple_of(F32s::LANES) + row % self.side_rows
    }

    /// The lane that holds each of the tensor's values.
    fn lanes(&self) -> impl Iterator<Item = usize> {
        let lane = move |row: usize, column: usize| {
            let (row, column) = if self.transposed { (column, row) } else { (row, column) };
            (self.range.start + row * self.width) * F32s::LANES + column
        };
        let rows = (0..self.size / self.columns).map(|row| self.padded_row(row));
        rows.flat_map(move |row| (0..self.columns).map(move |column| lane(row, column)))
    }
}

pub(super) struct Layout {
    pub(super) architecture: Architecture,
    /// In the order of [`Architecture::tensors`].
    pub(super) blocks: Vec<Block>,
}

impl Layout {
    pub(super) fn new(architecture: Architecture) -> Self {
        let depth = architecture.hidden.len();
        let mut blocks = Vec::new();
        let mut end = 0;
        for (index, (_, shape)) in architecture.tensors().into_iter().enumerate() {
            let (rows, columns) =
                if let [rows, columns] = shape[..] { (rows, columns) } else { (1, shape[0]) };
            // The output layer has a row for each output, as a policy needs few of them at a time,
            // and the skip is a single row.
            let transposed = index >= 2 * depth.max(1) && shape.len() == 2;
            let sides = if index == 2 && depth > 0 { architecture.sides() } else { 1 };
            let side_rows = rows / sides;
            let padded_rows = sides * side_rows.next_multiple_of(F32s::LANES);
            let (stored_rows, stored_columns) = match transposed {
                true => (columns, padded_rows),
                false if shape.len() == 2 => (padded_rows, columns),
                false => (rows, columns),
            };
            let width = stored_columns.div_ceil(F32s::LANES);
            let range = end..end + stored_rows * width;
            end = range.end;
            blocks.push(Block { range, width, columns, size: rows * columns, transposed, side_rows });
        }
        Self { architecture, blocks }
    }

    pub(super) fn len(&self) -> usize {
        self.blocks.last().map_or(0, |block| block.range.end)
    }

    /// The layers that are computed whole: all but the output, unless that is the only one.
    pub(super) fn body(&self) -> usize {
        self.architecture.hidden.len().max(1)
    }

    pub(super) fn weight(&self, layer: usize) -> &Block {
        &self.blocks[2 * layer]
    }

    pub(super) fn bias(&self, layer: usize) -> &Block {
        &self.blocks[2 * layer + 1]
    }

    /// Only the first layer has more than one group, and its rows need no padding.
    pub(super) fn block(&self, group: &Group) -> Block {
        let whole = self.blocks[group.tensor].clone();
        if group.tensor > 0 {
            return whole;
        }
        Block { range: group.rows.start * whole.width..group.rows.end * whole.width, ..whole }
    }

    /// The first layer's weights, and its bias as one more row.
    pub(super) fn first_layer(&self) -> Range<usize> {
        0..self.bias(0).range.end
    }

    /// Vectors in one position's activations after a layer of the body.
    pub(super) fn width(&self, layer: usize) -> usize {
        self.bias(layer).width * if layer == 0 { self.architecture.sides() } else { 1 }
    }

    pub(super) fn skip(&self) -> Option<&Block> {
        self.blocks.last().filter(|_| self.architecture.skip)
    }

    pub(super) fn pack(&self, weights: &Weights) -> Vec<F32s> {
        let mut flat = vec![F32s::ZERO; self.len()];
        let lanes = F32s::lanes_mut(&mut flat);
        for (block, values) in self.blocks.iter().zip(&weights.tensors) {
            block.lanes().zip(values).for_each(|(lane, &value)| lanes[lane] = value);
        }
        flat
    }

    pub(super) fn unpack(&self, flat: &[F32s]) -> Weights {
        let lanes = F32s::lanes(flat);
        let tensor = |block: &Block| {
            let mut values = Vec::with_capacity(block.size);
            block.lanes().for_each(|lane| values.push(lanes[lane]));
            values
        };
        let tensors = self.blocks.iter().map(tensor).collect();
        Weights { architecture: self.architecture.clone(), tensors }
    }
}
