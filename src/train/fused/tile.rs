//! The forward and backward pass over one tile of samples.

use arrayvec::ArrayVec;

use super::activate;
use super::layout::{Block, Layout};
use super::matrix::{ROW_MULTIPLE, add_scaled, dot, multiply, transpose};
use super::sparse::Inputs;
use crate::net::simd::{F32s, Kernel, Simd};
use crate::net::{Architecture, Features, Head, Weights};
use crate::train::config::Objective;
use crate::train::sample::{Leaf, Sample, Triplet};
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

/// One tile's inputs, activations and slopes.
pub(super) struct Tile {
    inputs: Inputs,
    positions: usize,
    /// For each layer of the body, a row for each position. Going back, they become their slopes.
    activations: Vec<Vec<F32s>>,
    /// Likewise each layer's sums, then the activation's slopes at them, then the loss's slopes.
    sums: Vec<Vec<F32s>>,
    /// The position and the output of each logit.
    wanted: Vec<(u16, u16)>,
    logits: Vec<f32>,
    logit_slopes: Vec<f32>,
    /// What the skip adds to each position, and then its slope.
    skips: Vec<f32>,
}

impl Tile {
    pub(super) fn new(layout: &Layout) -> Self {
        let rows = || (0..layout.body()).map(|layer| vec![F32s::ZERO; ROWS * layout.width(layer)]).collect();
        Self {
            inputs: Inputs::default(),
            positions: 0,
            activations: rows(),
            sums: rows(),
            wanted: Vec::new(),
            logits: Vec::new(),
            logit_slopes: Vec::new(),
            skips: Vec::new(),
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

    /// Adds a position, and returns its row.
    #[inline(always)]
    fn push(&mut self, net: &Net, features: &Features, is_twig: bool) -> u16 {
        let Architecture { encoding, mirror, both_sides, .. } = net.layout.architecture;
        self.inputs.push(features, encoding, is_twig);
        if both_sides {
            self.inputs.push(&features.opposite(mirror), encoding, is_twig);
        }
        self.positions += 1;
        self.positions as u16 - 1
    }

    #[inline(always)]
    fn load(&mut self, net: &Net, samples: &[Sample]) {
        self.inputs.clear();
        self.wanted.clear();
        self.positions = 0;
        // A triplet's later leaf is nearly always the q of one just after it, and then costs nothing.
        let mut awaited = ArrayVec::<(usize, &Features), ROWS>::new();
        for sample in samples {
            let triplet = match sample {
                Sample::Triplet(triplet) => triplet,
                Sample::Choice(choice) => {
                    let row = self.push(net, &choice.features, false);
                    self.wanted.extend(choice.moves.iter().map(|&output| (row, output)));
                    continue;
                }
            };
            for (leaf, is_q, is_twig) in
                [(&triplet.p, false, false), (&Some(triplet.q), true, false), (&triplet.r, false, true)]
            {
                let Some(Leaf { features, .. }) = leaf else { continue };
                let row = self.push(net, features, is_twig);
                self.wanted.push((row, 0));
                if is_q && let Some(found) = awaited.iter().position(|&(_, later)| later == features) {
                    self.wanted[awaited.swap_remove(found).0].0 = row;
                }
            }
            if let Some(later) = &triplet.later {
                awaited.push((self.wanted.len(), &later.features));
                self.wanted.push((0, 0));
            }
        }
        for (logit, features) in awaited {
            self.wanted[logit].0 = self.push(net, features, false);
        }
    }

    #[inline(always)]
    fn forward_body<S: Simd>(&mut self, simd: S, net: &Net) {
        let (layout, rows) = (&net.layout, self.rows());
        for layer in 0..layout.body() {
            let (weights, bias) = (net.get(layout.weight(layer)), net.get(layout.bias(layer)));
            let sums = &mut self.sums[layer][..rows * layout.width(layer)];
            if layer > 0 {
                sums.chunks_exact_mut(bias.len()).for_each(|row| row.copy_from_slice(bias));
                let inputs = F32s::lanes(&self.activations[layer - 1][..rows * layout.width(layer - 1)]);
                multiply::<S, false, true>(simd, inputs, weights, sums, bias.len());
            } else {
                sums[self.inputs.len() * bias.len()..].fill(F32s::ZERO);
                self.inputs.forward(simd, &net.parameters[layout.first_layer()], sums, bias.len());
            }
            if !net.is_linear() {
                activate::each(simd, layout.architecture.activation, sums, &mut self.activations[layer]);
            }
        }
    }

    #[inline(always)]
    fn forward_head<S: Simd>(&mut self, simd: S, net: &Net) {
        let (layout, body) = (&net.layout, net.layout.body());
        let (hidden, width) = (&self.activations[body - 1], layout.width(body - 1));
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
            let (row, output) = (usize::from(row), usize::from(output));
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
    fn backward_head<S: Simd>(&mut self, simd: S, net: &Net, gradient: &mut [F32s]) {
        let (layout, body, rows) = (&net.layout, net.layout.body(), self.rows());
        let sloped = self.wanted.iter().zip(&self.logit_slopes).filter(|&(_, &slope)| slope != 0.0);
        let sloped = sloped.map(|(&(row, output), &slope)| (usize::from(row), usize::from(output), slope));
        self.skips.fill(0.0);
        sloped.clone().for_each(|(row, _, slope)| self.skips[row] += slope);
        if let Some(skip) = layout.skip() {
            let gradient = F32s::lanes_mut(&mut gradient[skip.range.clone()]);
            self.inputs.skip_backward(&self.skips, gradient, layout.architecture.sides());
        }
        if net.is_linear() {
            return self.sums[0].iter_mut().zip(&self.skips).for_each(|(row, &slope)| row.0[0] = slope);
        }
        let width = layout.width(body - 1);
        let hidden = &mut self.activations[body - 1][..rows * width];
        let (weights, bias) = (layout.weight(body).range.start, layout.bias(body).range.start * F32s::LANES);
        for (row, output, slope) in sloped.clone() {
            add_scaled(
                simd,
                &mut gradient[weights + output * width..][..width],
                slope,
                &hidden[row * width..],
            );
            F32s::lanes_mut(gradient)[bias + output] += slope;
        }
        hidden.fill(F32s::ZERO);
        for (row, output, slope) in sloped {
            add_scaled(
                simd,
                &mut hidden[row * width..][..width],
                slope,
                &net.parameters[weights + output * width..],
            );
        }
    }

    #[inline(always)]
    fn backward_body<S: Simd>(&mut self, simd: S, net: &Net, gradient: &mut [F32s]) {
        let (layout, rows) = (&net.layout, self.rows());
        for layer in (0..layout.body()).rev() {
            let width = layout.bias(layer).width;
            let slopes = &mut self.sums[layer][..rows * layout.width(layer)];
            if !net.is_linear() {
                for (slope, &above) in slopes.iter_mut().zip(&self.activations[layer]) {
                    *slope = simd.mul(*slope, above);
                }
            }
            if layer == 0 {
                return self.inputs.backward(simd, slopes, &mut gradient[layout.first_layer()], width);
            }
            for row in slopes.chunks_exact(width) {
                add_scaled(simd, &mut gradient[layout.bias(layer).range.clone()], 1.0, row);
            }
            let input_width = layout.width(layer - 1);
            let (inputs, weights) =
                (&mut self.activations[layer - 1][..rows * input_width], layout.weight(layer));
            multiply::<S, true, true>(
                simd,
                F32s::lanes(inputs),
                slopes,
                &mut gradient[weights.range.clone()],
                width,
            );
            multiply::<S, false, false>(
                simd,
                F32s::lanes(slopes),
                &net.transposes[layer - 1],
                inputs,
                input_width,
            );
        }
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
