//! The network on tensors.
//!
//! At most 32 of the inputs are on, so the first layer and the skip sum rows with `embedding_bag`.
//! Their gradient is the same sum with boards and features swapped, and taking it that way is
//! several times as fast as libtorch's own backward pass. Autograd does all the rest.

use anyhow::Result;
use tch::{Device, Kind, Tensor};

use crate::net::{Activation, Architecture, Encoding, FEATURES, Head, MOVES};
use crate::sample::Sample;

/// In a layer with fewer inputs or outputs, converting to bf16 costs more than it saves.
const LEAST_BF16_WIDTH: i64 = 128;

pub(super) struct Model {
    pub(super) architecture: Architecture,
    /// In the order of [`Architecture::tensors`].
    pub(super) tensors: Vec<Tensor>,
    /// Whether wide layers may multiply in bf16.
    pub(super) bf16: bool,
}

/// A forward pass, with what its backward pass needs.
pub(super) struct Pass {
    /// In the order of [`Sample::queries`].
    pub(super) logits: Tensor,
    boards: Bags,
    /// For each sparse tensor, its place in the model and its summed rows, where autograd stops.
    sums: Vec<(usize, Tensor)>,
}

impl Model {
    /// Another handle on the same weights, for another thread.
    pub(super) fn share(&self) -> Self {
        Self {
            architecture: self.architecture.clone(),
            tensors: self.tensors.iter().map(Tensor::shallow_clone).collect(),
            bf16: self.bf16,
        }
    }

    pub(super) fn device(&self) -> Device {
        self.tensors[0].device()
    }

    pub(super) fn is_bf16(&self, layer: usize) -> bool {
        self.bf16 && self.tensors[2 * layer].size().iter().all(|&width| width >= LEAST_BF16_WIDTH)
    }

    fn dense(&self, layer: usize, inputs: &Tensor) -> Result<Tensor> {
        let (weight, bias) = (&self.tensors[2 * layer], &self.tensors[2 * layer + 1]);
        if !self.is_bf16(layer) {
            return Ok(bias.f_addmm(inputs, weight)?);
        }
        let product = inputs.f_to_kind(Kind::BFloat16)?.f_mm(&weight.f_to_kind(Kind::BFloat16)?)?;
        Ok(bias.f_add(&product)?)
    }

    pub(super) fn forward(&self, samples: &[Sample]) -> Result<Pass> {
        let Architecture { head, encoding, activation, skip, ref hidden, .. } = self.architecture;
        let (boards, sides) =
            (Bags::of_boards(samples, &self.architecture), self.architecture.sides() as i64);
        let mut sums = Vec::new();
        for index in [0].into_iter().chain(skip.then_some(self.tensors.len() - 1)) {
            let mut table = self.tensors[index].detach();
            if encoding == Encoding::Signed {
                table = Tensor::f_cat(&[&table, &table.f_neg()?], 0)?;
            }
            sums.push((index, boards.sum(&table)?.set_requires_grad(true)));
        }

        // A position's sides are neighbouring rows, which become one.
        let mut x = sums[0].1.f_add(&self.tensors[1])?.f_view([-1, sides * self.tensors[1].size1()?])?;
        for layer in 1..=hidden.len() {
            let activated = match activation {
                Activation::Elu => x.f_elu()?,
                Activation::Relu => x.f_relu()?,
            };
            x = self.dense(layer, &activated)?;
        }
        if let Some((_, skip)) = sums.get(1) {
            x = x.f_add(&skip.f_view([-1, sides])?.f_narrow(1, 0, 1)?)?;
        }

        let mut logits = x.f_view([-1])?;
        if head == Head::Policy {
            let queries = samples.iter().flat_map(Sample::queries).enumerate();
            let legal = queries.flat_map(|(row, (_, moves))| {
                moves.iter().map(move |&m| (row * MOVES) as i64 + i64::from(m))
            });
            logits = logits
                .f_index_select(0, &Tensor::f_from_slice(&legal.collect::<Vec<_>>())?.to(self.device()))?;
        }
        Ok(Pass { logits, boards, sums })
    }

    /// The gradient of `loss` in each tensor.
    pub(super) fn backward(&self, pass: &Pass, loss: &Tensor) -> Result<Vec<Tensor>> {
        let mut sources: Vec<&Tensor> = self.tensors.iter().collect();
        pass.sums.iter().for_each(|(index, sums)| sources[*index] = sums);
        let mut gradients = Tensor::f_run_backward(&[loss], &sources, false, false)?;
        let features = pass.boards.transposed();
        for &(index, _) in &pass.sums {
            let by_feature = features.sum(&gradients[index])?;
            gradients[index] = match self.architecture.encoding {
                Encoding::Planes => by_feature,
                Encoding::Signed => {
                    let halves = by_feature.f_chunk(2, 0)?;
                    halves[0].f_sub(&halves[1])?
                }
            };
        }
        Ok(gradients)
    }
}

/// Lists of row numbers, end to end.
struct Bags {
    rows: Vec<i64>,
    /// Where each list starts, and where the last one ends.
    starts: Vec<i64>,
}

impl Bags {
    /// For each board, its features, once for each side that sees it.
    fn of_boards(samples: &[Sample], architecture: &Architecture) -> Self {
        let mut bags = Self { rows: Vec::with_capacity(samples.len() * 96), starts: vec![0] };
        for (features, _) in samples.iter().flat_map(Sample::queries) {
            let opposite = architecture.both_sides.then(|| features.opposite(architecture.mirror));
            for features in [*features].into_iter().chain(opposite) {
                bags.rows.extend(features.active().map(|feature| feature as i64));
                bags.starts.push(bags.rows.len() as i64);
            }
        }
        bags
    }

    /// For each feature, the boards that have it.
    fn transposed(&self) -> Self {
        let mut starts = vec![0; FEATURES + 1];
        self.rows.iter().for_each(|&feature| starts[feature as usize + 1] += 1);
        (0..FEATURES).for_each(|feature| starts[feature + 1] += starts[feature]);
        let (mut rows, mut next) = (vec![0; self.rows.len()], starts.clone());
        for (board, bounds) in self.starts.windows(2).enumerate() {
            for &feature in &self.rows[bounds[0] as usize..bounds[1] as usize] {
                rows[next[feature as usize] as usize] = board as i64;
                next[feature as usize] += 1;
            }
        }
        Self { rows, starts }
    }

    /// For each list, the sum of its rows of `table`.
    fn sum(&self, table: &Tensor) -> Result<Tensor> {
        const SUM: i64 = 0;
        let rows = Tensor::f_from_slice(&self.rows)?.f_to_device(table.device())?;
        let starts = Tensor::f_from_slice(&self.starts)?.f_to_device(table.device())?;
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
