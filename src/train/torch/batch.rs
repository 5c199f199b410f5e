//! A batch's inputs as tensors.
//!
//! Few inputs are on, so the first layer and the skip sum rows with `embedding_bag`, on every device. Their
//! gradient is the same sum with boards and inputs swapped, and on a CPU taking it that way is several
//! times as fast as libtorch's own backward pass. A GPU trains nearly twice as fast with libtorch's.

use anyhow::{Result, ensure};
use rayon::prelude::*;
use tch::{Device, Tensor};

use super::lists::Lists;
use crate::net::{Architecture, Encoding, Head, MOVES, PIECE_INPUTS};
use crate::train::sample::Sample;

pub(super) struct Batch {
    /// For each board and each side that sees it, the inputs that are on.
    pub(super) by_board: Bags,
    /// For each input, the boards that have it. Only a CPU needs them.
    pub(super) by_input: Option<Bags>,
    /// If a position has several outputs, the place of each wanted one among those of the whole batch.
    pub(super) wanted: Option<Tensor>,
}

impl Batch {
    /// It is encoded in so many `parts`, each on a thread.
    pub(super) fn new(
        samples: &[Sample],
        shape: &Architecture,
        parts: usize,
        device: Device,
    ) -> Result<Self> {
        let by_board = Lists::by_board(samples, shape, parts);
        let items: usize = by_board.iter().map(|part| part.items.len()).sum();
        ensure!(
            i32::try_from(items).is_ok(),
            "a batch has more inputs than 32 bits count: lower `train.batch`"
        );
        let by_input = (device == Device::Cpu).then(|| Lists::by_input(&by_board, shape.encoder().inputs()));
        Ok(Self {
            by_board: Bags::upload(&by_board, device)?,
            by_input: by_input.map(|lists| Bags::upload(&lists, device)).transpose()?,
            wanted: wanted_outputs(samples, shape).map(|wanted| upload(&wanted, device)).transpose()?,
        })
    }
}

fn wanted_outputs(samples: &[Sample], shape: &Architecture) -> Option<Vec<i64>> {
    let outputs = if shape.head == Head::Policy { MOVES } else { shape.output_buckets };
    if outputs == 1 {
        return None;
    }
    let mut wanted = Vec::new();
    for ((placement, moves), first) in samples.iter().flat_map(Sample::queries).zip((0..).step_by(outputs)) {
        match shape.head {
            Head::Policy => wanted.extend(moves.iter().map(|&m| first + i64::from(m))),
            Head::Value => wanted.push(first + shape.output_bucket(placement) as i64),
        }
    }
    Some(wanted)
}

fn upload<T: tch::kind::Element>(values: &[T], device: Device) -> Result<Tensor> {
    Ok(Tensor::f_from_slice(values)?.f_to_device(device)?)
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

/// [`Lists`] of row numbers, on the device.
pub(super) struct Bags {
    rows: Tensor,
    starts: Tensor,
}

impl Bags {
    /// One part's lists after another's.
    fn upload(parts: &[Lists], device: Device) -> Result<Self> {
        let mut starts = vec![0];
        for part in parts {
            let offset = starts[starts.len() - 1];
            starts.extend(part.starts[1..].iter().map(|start| offset + start));
        }
        let rows = parts.par_iter().map(|part| upload(&part.items, device)).collect::<Result<Vec<_>>>()?;
        Ok(Self { rows: Tensor::f_cat(&rows, 0)?, starts: upload(&starts, device)? })
    }

    /// For each list, the sum of its rows of `table`.
    pub(super) fn sum(&self, table: &Tensor) -> Result<Tensor> {
        const SUM: i64 = 0;
        let table = table.f_contiguous()?;
        let (sums, ..) = Tensor::f_embedding_bag(
            &table,
            &self.rows,
            &self.starts,
            false,
            SUM,
            false,
            None::<Tensor>,
            true,
        )?;
        Ok(sums)
    }
}
