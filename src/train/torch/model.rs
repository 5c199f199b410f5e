//! The network on tensors.

use anyhow::Result;
use tch::{Device, Kind, Tensor};

use super::batch::{Batch, fold, unfold};
use crate::net::{Activation, Architecture};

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
    /// In the order of `Sample::queries`.
    pub(super) logits: Tensor,
    /// On a CPU, for each sparse tensor, its place in the model and its summed rows, where autograd stops.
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
        let weight = &self.tensors[2 * layer];
        let bias = &self.tensors[2 * layer + 1];
        if !self.is_bf16(layer) {
            return Ok(bias.f_addmm(inputs, weight)?);
        }
        let product = inputs.f_to_kind(Kind::BFloat16)?.f_mm(&weight.f_to_kind(Kind::BFloat16)?)?;
        Ok(bias.f_add(&product)?)
    }

    /// Each board's sum of the rows of the first layer or of the skip, which has those of the pieces alone.
    fn first(&self, index: usize, batch: &Batch, sums: &mut Vec<(usize, Tensor)>) -> Result<Tensor> {
        let missing = self.tensors[0].size()[0] - self.tensors[index].size()[0];
        let mut table = self.tensors[index].shallow_clone();
        if missing > 0 {
            table = table.f_constant_pad_nd([0, 0, 0, missing])?;
        }
        let table = unfold(table, self.architecture.encoding)?;
        if batch.by_input.is_none() {
            return batch.by_board.sum(&table);
        }
        let sum = batch.by_board.sum(&table.detach())?.set_requires_grad(true);
        sums.push((index, sum.shallow_clone()));
        Ok(sum)
    }

    pub(super) fn forward(&self, batch: &Batch) -> Result<Pass> {
        let Architecture { activation, skip, ref hidden, .. } = self.architecture;
        let sides = self.architecture.sides() as i64;
        let mut sums = Vec::new();
        // A position's sides are neighbouring rows, which become one.
        let mut x = self
            .first(0, batch, &mut sums)?
            .f_add(&self.tensors[1])?
            .f_view([-1, sides * self.tensors[1].size1()?])?;
        for layer in 1..=hidden.len() {
            let activated = match activation {
                Activation::Crelu => x.f_clamp(0.0, 1.0)?,
                Activation::Screlu => x.f_clamp(0.0, 1.0)?.f_square()?,
                Activation::Elu => x.f_elu()?,
                Activation::Relu => x.f_relu()?,
            };
            x = self.dense(layer, &activated)?;
        }
        if skip {
            let skip = self.first(self.tensors.len() - 1, batch, &mut sums)?;
            x = x.f_add(&skip.f_view([-1, sides])?.f_narrow(1, 0, 1)?)?;
        }

        let mut logits = x.f_view([-1])?;
        if let Some(wanted) = &batch.wanted {
            logits = logits.f_index_select(0, wanted)?;
        }
        Ok(Pass { logits, sums })
    }

    /// The loss's gradient in each tensor, from its gradient `in_logits`.
    pub(super) fn backward(&self, batch: &Batch, pass: &Pass, in_logits: &Tensor) -> Result<Vec<Tensor>> {
        let loss = pass.logits.f_dot(in_logits)?;
        let mut sources: Vec<&Tensor> = self.tensors.iter().collect();
        pass.sums.iter().for_each(|(index, sums)| sources[*index] = sums);
        let mut gradients = Tensor::f_run_backward(&[loss], &sources, false, false)?;
        let Some(by_input) = &batch.by_input else { return Ok(gradients) };
        for &(index, _) in &pass.sums {
            let by_row = fold(&by_input.sum(&gradients[index])?, 0, self.architecture.encoding)?;
            gradients[index] = by_row.f_narrow(0, 0, self.tensors[index].size()[0])?;
        }
        Ok(gradients)
    }
}
