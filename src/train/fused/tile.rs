//! The forward and backward pass over one tile of samples.

use arrayvec::ArrayVec;

use super::activate;
use super::layout::{Block, Layout};
use super::matrix::{ROW_MULTIPLE, add_scaled, dot, multiply, transpose};
use super::rows::{Bf16Table, Exact};
use super::sparse::Inputs;
use crate::net::simd::{F32s, Isa, Kernel, Simd};
use crate::net::{Head, Placement, Weights};
use crate::train::sample::{Leaf, Sample, Triplet};
use tercet_engine::internal::support::memory::HugeSlice;

/// Positions in a tile, at most.
const ROWS: usize = 128;

pub(super) struct Net {
    pub(super) layout: Layout,
    pub(super) parameters: HugeSlice<F32s>,
    /// The weights of each dense layer of the body with a row for each output, for going back.
    transposes: Vec<Vec<F32s>>,
    /// The first layer, if training may read it in bf16.
    rounded: Option<Bf16Table>,
}

impl Net {
    pub(super) fn new(layout: Layout, weights: &Weights, with_bf16: bool, path: Isa) -> Self {
        let transposes =
            (1..layout.body()).map(|layer| vec![F32s::ZERO; layout.weight(layer).range.len()]).collect();
        let width = layout.weight(0).width;
        let rounded = with_bf16.then(|| Bf16Table::zeros(layout.first_layer().len() / width, width));
        let mut net = Self { parameters: layout.pack(weights).into(), layout, transposes, rounded };
        net.refresh(path);
        net
    }

    /// Must follow every change to the parameters.
    pub(super) fn refresh(&mut self, path: Isa) {
        if let Some(rounded) = &mut self.rounded {
            rounded.copy(&self.parameters[self.layout.first_layer()], path);
        }
        for (index, transposed) in self.transposes.iter_mut().enumerate() {
            let block = self.layout.weight(index + 1);
            transpose(&self.parameters[block.range.clone()], block.width, transposed);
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

/// One tile's inputs, activations and deltas.
pub(super) struct Tile {
    inputs: Inputs,
    positions: usize,
    /// For each layer of the body, a row for each position. Going back, they become their deltas.
    activations: Vec<Vec<F32s>>,
    /// Likewise each layer's sums, then the activation's derivatives at them, then the loss's gradients in them: the deltas.
    sums: Vec<Vec<F32s>>,
    /// The position and the output of each logit.
    wanted: Vec<(u16, u16)>,
    logits: Vec<f32>,
    /// What the skip adds to each position, and then its delta.
    skips: Vec<f32>,
}

impl Tile {
    pub(super) fn new(layout: &Layout) -> Self {
        let rows = || (0..layout.body()).map(|layer| vec![F32s::ZERO; ROWS * layout.width(layer)]).collect();
        Self {
            inputs: Inputs::new(&layout.architecture),
            positions: 0,
            activations: rows(),
            sums: rows(),
            wanted: Vec::new(),
            logits: Vec::new(),
            skips: Vec::new(),
        }
    }

    pub(super) fn logits(&self) -> &[f32] {
        &self.logits
    }

    /// The positions, and the spare rows that round them up. Spare rows have no delta, so they teach nothing.
    fn rows(&self) -> usize {
        self.positions.next_multiple_of(ROW_MULTIPLE)
    }

    /// Adds a position, and returns its row.
    #[inline(always)]
    fn push<S: Simd>(&mut self, simd: S, net: &Net, placement: &Placement, is_branch: bool) -> u16 {
        self.inputs.push(simd, &net.layout.architecture, placement, is_branch);
        self.positions += 1;
        self.positions as u16 - 1
    }

    #[inline(always)]
    fn load<S: Simd>(&mut self, simd: S, net: &Net, samples: &[Sample]) {
        self.inputs.clear();
        self.wanted.clear();
        self.positions = 0;
        let output = |placement: &Placement| net.layout.architecture.output_bucket(placement) as u16;
        // A triplet's later leaf is nearly always the q of one just after it, and then costs nothing.
        let mut awaited = ArrayVec::<(usize, &Placement), ROWS>::new();
        for sample in samples {
            let triplet = match sample {
                Sample::Triplet(triplet) => triplet,
                Sample::Choice(choice) => {
                    let row = self.push(simd, net, &choice.placement, false);
                    self.wanted.extend(choice.moves.iter().map(|&output| (row, output)));
                    continue;
                }
            };
            for (leaf, is_q, is_branch) in
                [(&triplet.p, false, false), (&Some(triplet.q), true, false), (&triplet.r, false, true)]
            {
                let Some(Leaf { placement, .. }) = leaf else { continue };
                let row = self.push(simd, net, placement, is_branch);
                self.wanted.push((row, output(placement)));
                if is_q && let Some(found) = awaited.iter().position(|&(_, later)| later == placement) {
                    self.wanted[awaited.swap_remove(found).0].0 = row;
                }
            }
            if let Some(later) = &triplet.later {
                awaited.push((self.wanted.len(), &later.placement));
                self.wanted.push((0, output(&later.placement)));
            }
        }
        for (logit, placement) in awaited {
            self.wanted[logit].0 = self.push(simd, net, placement, false);
        }
    }

    #[inline(always)]
    fn forward_body<S: Simd>(&mut self, simd: S, net: &Net, is_exact: bool) {
        let layout = &net.layout;
        let rows = self.rows();
        for layer in 0..layout.body() {
            let weights = net.get(layout.weight(layer));
            let bias = net.get(layout.bias(layer));
            let sums = &mut self.sums[layer][..rows * layout.width(layer)];
            if layer > 0 {
                sums.chunks_exact_mut(bias.len()).for_each(|row| row.copy_from_slice(bias));
                let inputs = F32s::lanes(&self.activations[layer - 1][..rows * layout.width(layer - 1)]);
                multiply::<S, false, true>(simd, inputs, weights, sums, bias.len());
            } else {
                sums[self.inputs.len() * bias.len()..].fill(F32s::ZERO);
                let width = bias.len();
                let exact = Exact { vectors: &net.parameters[layout.first_layer()], width };
                match &net.rounded {
                    Some(rounded) if !is_exact => self.inputs.forward(simd, rounded.rows(), sums, width),
                    _ => self.inputs.forward(simd, exact, sums, width),
                }
            }
            if !net.is_linear() {
                activate::each(simd, layout.architecture.activation, sums, &mut self.activations[layer]);
            }
        }
    }

    #[inline(always)]
    fn forward_head<S: Simd>(&mut self, simd: S, net: &Net) {
        let layout = &net.layout;
        let body = net.layout.body();
        let hidden = &self.activations[body - 1];
        let width = layout.width(body - 1);
        self.skips.clear();
        self.skips.resize(self.positions, 0.0);
        if let Some(skip) = layout.skip() {
            self.inputs.skip_forward(
                F32s::lanes(net.get(skip)),
                &mut self.skips,
                layout.architecture.sides(),
            );
        }
        self.logits.clear();
        for &(row, output) in &self.wanted {
            let row = usize::from(row);
            let output = usize::from(output);
            let logit = if net.is_linear() {
                self.sums[0][row].0[0]
            } else {
                let weights = &net.get(layout.weight(body))[output * width..];
                dot(simd, &hidden[row * width..][..width], weights)
                    + F32s::lanes(net.get(layout.bias(body)))[output]
            };
            self.logits.push(logit + self.skips[row]);
        }
    }

    #[inline(always)]
    fn backward_head<S: Simd>(&mut self, simd: S, net: &Net, in_logits: &[f32], gradient: &mut [F32s]) {
        let layout = &net.layout;
        let body = net.layout.body();
        let rows = self.rows();
        let nonzero = self.wanted.iter().zip(in_logits).filter(|&(_, &delta)| delta != 0.0);
        let nonzero = nonzero.map(|(&(row, output), &delta)| (usize::from(row), usize::from(output), delta));
        self.skips.fill(0.0);
        nonzero.clone().for_each(|(row, _, delta)| self.skips[row] += delta);
        if let Some(skip) = layout.skip() {
            let gradient = F32s::lanes_mut(&mut gradient[skip.range.clone()]);
            self.inputs.skip_backward(&self.skips, gradient, layout.architecture.sides());
        }
        if net.is_linear() {
            return self.sums[0].iter_mut().zip(&self.skips).for_each(|(row, &delta)| row.0[0] = delta);
        }
        let width = layout.width(body - 1);
        let hidden = &mut self.activations[body - 1][..rows * width];
        let weights = layout.weight(body).range.start;
        let bias = layout.bias(body).range.start * F32s::LANES;
        for (row, output, delta) in nonzero.clone() {
            add_scaled(
                simd,
                &mut gradient[weights + output * width..][..width],
                delta,
                &hidden[row * width..],
            );
            F32s::lanes_mut(gradient)[bias + output] += delta;
        }
        hidden.fill(F32s::ZERO);
        for (row, output, delta) in nonzero {
            add_scaled(
                simd,
                &mut hidden[row * width..][..width],
                delta,
                &net.parameters[weights + output * width..],
            );
        }
    }

    #[inline(always)]
    fn backward_body<S: Simd>(&mut self, simd: S, net: &Net, gradient: &mut [F32s]) {
        let layout = &net.layout;
        let rows = self.rows();
        for layer in (0..layout.body()).rev() {
            let width = layout.bias(layer).width;
            let deltas = &mut self.sums[layer][..rows * layout.width(layer)];
            if !net.is_linear() {
                for (delta, &above) in deltas.iter_mut().zip(&self.activations[layer]) {
                    *delta = simd.mul(*delta, above);
                }
            }
            if layer == 0 {
                return self.inputs.backward(simd, deltas, &mut gradient[layout.first_layer()], width);
            }
            for row in deltas.chunks_exact(width) {
                add_scaled(simd, &mut gradient[layout.bias(layer).range.clone()], 1.0, row);
            }
            let input_width = layout.width(layer - 1);
            let inputs = &mut self.activations[layer - 1][..rows * input_width];
            let weights = layout.weight(layer);
            multiply::<S, true, true>(
                simd,
                F32s::lanes(inputs),
                deltas,
                &mut gradient[weights.range.clone()],
                width,
            );
            multiply::<S, false, false>(
                simd,
                F32s::lanes(deltas),
                &net.transposes[layer - 1],
                inputs,
                input_width,
            );
        }
    }
}

pub(super) enum Pass<'a> {
    /// Leaves the logits in the tile.
    Forward { net: &'a Net, tile: &'a mut Tile, samples: &'a [Sample], is_exact: bool },
    /// Adds the gradient of the tile's summed loss, from its gradient in the logits.
    Backward { net: &'a Net, tile: &'a mut Tile, in_logits: &'a [f32], gradient: &'a mut [F32s] },
}

impl Kernel for Pass<'_> {
    type Output = ();

    #[inline(always)]
    fn run<S: Simd>(self, simd: S) {
        match self {
            Self::Forward { net, tile, samples, is_exact } => {
                tile.load(simd, net, samples);
                tile.forward_body(simd, net, is_exact);
                tile.forward_head(simd, net);
            }
            Self::Backward { net, tile, in_logits, gradient } => {
                tile.backward_head(simd, net, in_logits, gradient);
                tile.backward_body(simd, net, gradient);
            }
        }
    }
}
