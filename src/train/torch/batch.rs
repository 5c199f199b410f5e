//! A batch's inputs as tensors.
//!
//! Few inputs are on, so on a CPU the first layer and the skip sum rows with `embedding_bag`. Their
//! gradient is the same sum with boards and inputs swapped, and taking it that way is several
//! times as fast as libtorch's own backward pass.

use anyhow::Result;
use tch::{Device, Kind, Tensor};

use crate::net::{Architecture, Encoding, Head, MOVES, PIECE_INPUTS, Placement};
use crate::train::sample::Sample;

/// How the first layer is computed.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(in crate::train) enum FirstLayer {
    /// As sums of rows, which suits a CPU.
    Sparse,
    /// As a product with a matrix of zeros and ones, which suits a GPU.
    Dense,
}

/// A row for each board and each side that sees it.
pub(super) enum Boards {
    Sparse(Bags),
    Dense(Tensor),
}

pub(super) struct Batch {
    pub(super) boards: Boards,
    /// If a position has several outputs, the place of each wanted one among those of the whole batch.
    pub(super) wanted: Option<Tensor>,
}

impl Batch {
    pub(super) fn new(
        samples: &[Sample],
        shape: &Architecture,
        first: FirstLayer,
        device: Device,
    ) -> Result<Self> {
        let queries = || samples.iter().flat_map(Sample::queries);
        let upload = |indices: Vec<i64>| Tensor::f_from_slice(&indices)?.f_to_device(device);
        let bags = Bags::of_boards(queries().map(|(placement, _)| placement), shape);
        let boards = match first {
            FirstLayer::Sparse => Boards::Sparse(bags),
            FirstLayer::Dense => {
                let boards = bags.lists().len() as i64;
                let width = shape.input_count() as i64;
                let places = bags
                    .lists()
                    .zip(0..)
                    .flat_map(|(inputs, board)| inputs.iter().map(move |input| board * width + input));
                let mut inputs = Tensor::f_zeros([boards * width], (Kind::Float, device))?;
                let inputs =
                    inputs.f_index_fill_(0, &upload(places.collect())?, 1.0)?.f_view([boards, width])?;
                Boards::Dense(fold(&inputs, 1, shape.encoding)?)
            }
        };
        let outputs = if shape.head == Head::Policy { MOVES } else { shape.output_buckets };
        if outputs == 1 {
            return Ok(Self { boards, wanted: None });
        }
        let mut wanted = Vec::new();
        for ((placement, moves), first) in queries().zip((0..).step_by(outputs)) {
            match shape.head {
                Head::Policy => wanted.extend(moves.iter().map(|&m| first + i64::from(m))),
                Head::Value => wanted.push(first + shape.output_bucket(placement) as i64),
            }
        }
        Ok(Self { boards, wanted: Some(upload(wanted)?) })
    }
}

/// From a number for each input, along `axis`, to one for each row of the first layer.
pub(super) fn fold(inputs: &Tensor, axis: i64, encoding: Encoding) -> Result<Tensor> {
    if encoding == Encoding::Planes {
        return Ok(inputs.shallow_clone());
    }
    let parts = inputs.f_tensor_split_indices([PIECE_INPUTS as i64 / 2, PIECE_INPUTS as i64], axis)?;
    Ok(Tensor::f_cat(&[&parts[0].f_sub(&parts[1])?, &parts[2]], axis)?)
}

/// From a table with the first layer's rows to one with a row for each input.
pub(super) fn unfold(rows: Tensor, encoding: Encoding) -> Result<Tensor> {
    if encoding == Encoding::Planes {
        return Ok(rows);
    }
    let parts = rows.f_tensor_split_indices([PIECE_INPUTS as i64 / 2], 0)?;
    Ok(Tensor::f_cat(&[&parts[0], &parts[0].f_neg()?, &parts[1]], 0)?)
}

/// Lists of row numbers, end to end.
pub(super) struct Bags {
    rows: Vec<i64>,
    /// Where each list starts, and where the last one ends.
    starts: Vec<i64>,
}

impl Bags {
    /// For each board and each side that sees it, the inputs that are on.
    fn of_boards<'a>(placements: impl Iterator<Item = &'a Placement>, shape: &Architecture) -> Self {
        let encoder = shape.encoder();
        let mut bags = Self { rows: Vec::new(), starts: vec![0] };
        for active in
            placements.flat_map(|placement| encoder.active(placement).into_iter().take(shape.sides()))
        {
            bags.rows.extend(active.into_iter().map(|input| input as i64));
            bags.starts.push(bags.rows.len() as i64);
        }
        bags
    }

    fn lists(&self) -> impl ExactSizeIterator<Item = &[i64]> {
        self.starts.windows(2).map(|bounds| &self.rows[bounds[0] as usize..bounds[1] as usize])
    }

    /// For each of the `inputs`, the boards that have it.
    pub(super) fn transposed(&self, inputs: usize) -> Self {
        let mut starts = vec![0; inputs + 1];
        self.rows.iter().for_each(|&input| starts[input as usize + 1] += 1);
        (0..inputs).for_each(|input| starts[input + 1] += starts[input]);
        let mut rows = vec![0; self.rows.len()];
        let mut next = starts.clone();
        for (list, board) in self.lists().zip(0..) {
            for &input in list {
                rows[next[input as usize] as usize] = board;
                next[input as usize] += 1;
            }
        }
        Self { rows, starts }
    }

    /// For each list, the sum of its rows of `table`.
    pub(super) fn sum(&self, table: &Tensor) -> Result<Tensor> {
        const SUM: i64 = 0;
        let rows = Tensor::f_from_slice(&self.rows)?;
        let starts = Tensor::f_from_slice(&self.starts)?;
        Ok(Tensor::f_embedding_bag(
            &table.f_contiguous()?,
            &rows,
            &starts,
            false,
            SUM,
            false,
            None::<Tensor>,
            true,
        )?
        .0)
    }
}
