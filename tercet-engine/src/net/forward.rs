//! The forward pass as a textbook has it: a vector of inputs, and `x W + b` for each layer, all in floats.
//!
//! This is the reference for what a net computes, and the place to start reading. It is far too slow to play or
//! train with. The fast paths are tested against it: the engine's quantised and incremental `Network`, its
//! `Policy`, and the trainer's backends.

use super::placement::Placement;
use super::weights::{Layer, Weights};

impl Weights {
    /// The net's outputs for the side to move: one logit from a value net, or one for each move from a policy.
    pub fn forward(&self, placement: &Placement) -> Vec<f32> {
        let architecture = &self.architecture;
        let [movers_active, opponents_active] = architecture.encoder().active(placement);
        let inputs = self.input_vector(&movers_active);

        // The first layer may also run on the board as the opponent sees it, with the same weights.
        let mut x = linear(self.layer(0), &inputs);
        if architecture.both_sides {
            let opponents_inputs = self.input_vector(&opponents_active);
            x.extend(linear(self.layer(0), &opponents_inputs));
        }

        // The activation comes between layers, so the last layer's outputs are left as they are.
        for index in 1..=architecture.hidden.len() {
            for value in &mut x {
                *value = architecture.activation.apply(*value);
            }
            x = linear(self.layer(index), &x);
        }

        // With output buckets, the number of pieces chooses the one output that counts.
        if architecture.output_buckets > 1 {
            x = vec![x[architecture.output_bucket(placement)]];
        }

        // The skip connection leads from the pieces, which are the first inputs, straight to the output.
        if let Some(skip) = self.skip() {
            x[0] += dot(&inputs[..skip.len()], skip);
        }
        x
    }

    /// A value for each row of the first layer: 0, unless one of the `active` inputs drives that row.
    fn input_vector(&self, active: &[usize]) -> Vec<f32> {
        let mut vector = vec![0.0; self.layer(0).rows().len()];
        for &input in active {
            let (row, value) = self.architecture.encoding.row(input);
            debug_assert_eq!(vector[row], 0.0, "no two inputs of a board drive one row");
            vector[row] = value;
        }
        vector
    }
}

/// `x W + b`, where `W` has a row for each of `x`.
fn linear(layer: Layer, x: &[f32]) -> Vec<f32> {
    debug_assert_eq!(x.len(), layer.rows().len());
    let mut y = layer.bias.to_vec();
    for (&input, row) in x.iter().zip(layer.rows()) {
        // Nearly all of the first layer's inputs are 0, and add nothing.
        if input == 0.0 {
            continue;
        }
        for (output, weight) in y.iter_mut().zip(row) {
            *output += input * weight;
        }
    }
    y
}

fn dot(a: &[f32], b: &[f32]) -> f32 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}
