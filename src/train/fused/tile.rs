//! The forward and backward pass over one tile of samples.

use super::layout::{Block, Layout};
use super::matrix::{ROW_MULTIPLE, add_scaled, multiply_add};
use super::sparse::Inputs;
use crate::config::Objective;
use crate::net::simd::{F32s, Kernel, Simd};
use crate::net::{Activation, Architecture, Head, Weights};
use crate::sample::{Sample, Triplet};
use crate::train::{Totals, objective};

/// Positions in a tile, at most.
const ROWS: usize = 128;

pub(super) struct Net {
    pub(super) layout: Layout,
    pub(super) parameters: Vec<F32s>,
    /// The weights of each dense layer of the body with a row for each output, for going back.
    transposes: Vec<Vec<F32s>>,
}

impl Net {
    pub(super) fn new(layout: Layout, weights: &Weights) -> Self {
        let transposes =
            (1..layout.body()).map(|layer| vec![F32s::ZERO; layout.weight(layer).range.len()]).collect();
        let mut net = Self { parameters: layout.pack(weights), layout, transposes };
        net.refresh();
        net
    }

    /// Must follow every change to the parameters.
    pub(super) fn refresh(&mut self) {
        for (index, transpose) in self.transposes.iter_mut().enumerate() {
            let block = self.layout.weight(index + 1);
            let (weights, height) = (&self.parameters[block.range.clone()], self.layout.width(index));
            for (group, rows) in weights.chunks_exact(block.width * F32s::LANES).enumerate() {
                let rows = F32s::lanes(rows);
                for (output, vector) in transpose[group..].iter_mut().step_by(height).enumerate() {
                    vector.0 = std::array::from_fn(|lane| rows[lane * block.width * F32s::LANES + output]);
                }
            }
        }
    }

    pub(super) fn samples_per_tile(&self) -> usize {
        if self.layout.architecture.head == Head::Value { ROWS / Triplet::LEAVES } else { ROWS }
    }

    fn get(&self, block: &Block) -> &[F32s] {
        &self.parameters[block.range.clone()]
    }

    fn is_linear(&self) -> bool {
        self.layout.architecture.hidden.is_empty()
    }
}

/// One tile's inputs, activations and slopes.
pub(super) struct Tile {
    inputs: Inputs,
    positions: usize,
    /// For each layer of the body, a row for each position.
    activations: Vec<Vec<F32s>>,
    slopes: Vec<Vec<F32s>>,
    /// The board and the output of each logit.
    wanted: Vec<(u16, u16)>,
    logits: Vec<f32>,
    logit_slopes: Vec<f32>,
}

impl Tile {
    pub(super) fn new(layout: &Layout) -> Self {
        let rows: Vec<_> =
            (0..layout.body()).map(|layer| vec![F32s::ZERO; ROWS * layout.width(layer)]).collect();
        Self {
            inputs: Inputs::default(),
            positions: 0,
            activations: rows.clone(),
            slopes: rows,
            wanted: Vec::new(),
            logits: Vec::new(),
            logit_slopes: Vec::new(),
        }
    }

    pub(super) fn logits(&self) -> &[f32] {
        &self.logits
    }

    /// Comes between the forward pass and the backward one.
    pub(super) fn score(&mut self, objective: &Objective, samples: &[Sample], totals: &mut Totals) {
        self.logit_slopes.resize(self.logits.len(), 0.0);
        objective::score(objective, samples, &self.logits, &mut self.logit_slopes, totals);
    }

    /// The positions, and the spare rows that round them up. Spare rows have no slope, so they teach nothing.
    fn rows(&self) -> usize {
        self.positions.next_multiple_of(ROW_MULTIPLE)
    }

    #[inline(always)]
    fn load(&mut self, net: &Net, samples: &[Sample]) {
        self.inputs.clear();
        self.wanted.clear();
        self.positions = 0;
        let Architecture { encoding, mirror, both_sides, .. } = net.layout.architecture;
        for (features, outputs) in samples.iter().flat_map(Sample::queries) {
            self.wanted.extend(outputs.iter().map(|&output| (self.positions as u16, output)));
            self.inputs.push(features, encoding);
            if both_sides {
                self.inputs.push(&features.opposite(mirror), encoding);
            }
            self.positions += 1;
        }
    }

    #[inline(always)]
    fn forward_body<S: Simd>(&mut self, simd: S, net: &Net) {
        let (layout, rows) = (&net.layout, self.rows());
        for layer in 0..layout.body() {
            let (weights, bias) = (net.get(layout.weight(layer)), net.get(layout.bias(layer)));
            let (below, above) = self.activations.split_at_mut(layer);
            let outputs = &mut above[0][..rows * layout.width(layer)];
            if let Some(inputs) = below.last() {
                outputs.chunks_exact_mut(bias.len()).for_each(|row| row.copy_from_slice(bias));
                let inputs = F32s::lanes(&inputs[..rows * layout.width(layer - 1)]);
                multiply_add::<S, false>(simd, inputs, weights, outputs, bias.len());
            } else {
                outputs[self.inputs.len() * bias.len()..].fill(F32s::ZERO);
                self.inputs.forward(simd, weights, bias, outputs);
            }
            if !net.is_linear() {
                for output in outputs {
                    *output = simd.activate(layout.architecture.activation, *output);
                }
            }
        }
    }

    #[inline(always)]
    fn forward_head<S: Simd>(&mut self, simd: S, net: &Net) {
        let (layout, body) = (&net.layout, net.layout.body());
        let (hidden, width) = (&self.activations[body - 1], layout.width(body - 1));
        self.logits.clear();
        if net.is_linear() {
            self.logits.extend(hidden[..self.wanted.len()].iter().map(|row| row.0[0]));
        } else {
            let (weights, bias) = (net.get(layout.weight(body)), F32s::lanes(net.get(layout.bias(body))));
            for &(board, output) in &self.wanted {
                let (board, output) = (usize::from(board), usize::from(output));
                let mut sum = F32s::ZERO;
                for (&x, &weight) in hidden[board * width..][..width].iter().zip(&weights[output * width..]) {
                    sum = simd.mul_add(x, weight, sum);
                }
                self.logits.push(sum.sum() + bias[output]);
            }
        }
        if let Some(skip) = layout.skip() {
            self.inputs.skip_forward(
                F32s::lanes(net.get(skip)),
                &mut self.logits,
                layout.architecture.sides(),
            );
        }
    }

    #[inline(always)]
    fn backward_head<S: Simd>(&mut self, simd: S, net: &Net, gradient: &mut [F32s]) {
        let (layout, body, rows) = (&net.layout, net.layout.body(), self.rows());
        if let Some(skip) = layout.skip() {
            let gradient = F32s::lanes_mut(&mut gradient[skip.range.clone()]);
            self.inputs.skip_backward(&self.logit_slopes, gradient, layout.architecture.sides());
        }
        let (hidden, width) = (&self.activations[body - 1], layout.width(body - 1));
        let slopes = &mut self.slopes[body - 1][..rows * width];
        slopes.fill(F32s::ZERO);
        if net.is_linear() {
            slopes.iter_mut().zip(&self.logit_slopes).for_each(|(row, &slope)| row.0[0] = slope);
            return;
        }
        let (block, bias) = (layout.weight(body), layout.bias(body).range.start * F32s::LANES);
        for (&(board, output), &slope) in self.wanted.iter().zip(&self.logit_slopes) {
            let (board, row) = (usize::from(board) * width, block.range.start + usize::from(output) * width);
            add_scaled(simd, &mut slopes[board..][..width], slope, &net.parameters[row..]);
            add_scaled(simd, &mut gradient[row..][..width], slope, &hidden[board..]);
            F32s::lanes_mut(gradient)[bias + usize::from(output)] += slope;
        }
    }

    #[inline(always)]
    fn backward_body<S: Simd>(&mut self, simd: S, net: &Net, gradient: &mut [F32s]) {
        let (layout, rows) = (&net.layout, self.rows());
        for layer in (0..layout.body()).rev() {
            let width = layout.bias(layer).width;
            let (below, above) = self.slopes.split_at_mut(layer);
            let slopes = &mut above[0][..rows * layout.width(layer)];
            if !net.is_linear() {
                for (slope, &output) in slopes.iter_mut().zip(&self.activations[layer]) {
                    *slope = simd.mul(*slope, derivative(simd, layout.architecture.activation, output));
                }
            }
            for row in slopes.chunks_exact(width) {
                add_scaled(simd, &mut gradient[layout.bias(layer).range.clone()], 1.0, row);
            }
            let weights = &mut gradient[layout.weight(layer).range.clone()];
            let Some(input_slopes) = below.last_mut() else {
                return self.inputs.backward(simd, slopes, weights, width);
            };
            let input_width = layout.width(layer - 1);
            let inputs = F32s::lanes(&self.activations[layer - 1][..rows * input_width]);
            multiply_add::<S, true>(simd, inputs, slopes, weights, width);
            let input_slopes = &mut input_slopes[..rows * input_width];
            input_slopes.fill(F32s::ZERO);
            multiply_add::<S, false>(
                simd,
                F32s::lanes(slopes),
                &net.transposes[layer - 1],
                input_slopes,
                input_width,
            );
        }
    }
}

/// An activation's slope, from its output.
#[inline(always)]
fn derivative<S: Simd>(simd: S, activation: Activation, output: F32s) -> F32s {
    let one = simd.splat(1.0);
    match activation {
        Activation::Elu => simd.min(one, simd.add(output, one)),
        Activation::Relu => simd.min(one, simd.mul(output, simd.splat(f32::MAX))),
    }
}

pub(super) enum Pass<'a> {
    /// Leaves the logits in the tile.
    Forward { net: &'a Net, tile: &'a mut Tile, samples: &'a [Sample] },
    /// Adds the gradient of the tile's summed loss.
    Backward { net: &'a Net, tile: &'a mut Tile, gradient: &'a mut [F32s] },
}

impl Kernel for Pass<'_> {
    type Output = ();

    #[inline(always)]
    fn run<S: Simd>(self, simd: S) {
        match self {
            Self::Forward { net, tile, samples } => {
                tile.load(net, samples);
                tile.forward_body(simd, net);
                tile.forward_head(simd, net);
            }
            Self::Backward { net, tile, gradient } => {
                tile.backward_head(simd, net, gradient);
                tile.backward_body(simd, net, gradient);
            }
        }
    }
}
