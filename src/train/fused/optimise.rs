//! One sweep over the weights that sums the threads' gradients, clears them and applies the update.

use rayon::prelude::*;

use super::layout::Layout;
use crate::config::Method;
use crate::net::simd::{F32s, Isa, Kernel, Simd};
use crate::train::Update;

/// Vectors in one job for rayon.
const JOB: usize = 2048;
/// Adding and removing this zeroes a mean that has decayed towards the denormal floats, which many
/// processors handle a hundred times slower.
const FLUSH: f32 = 1e-28;

pub(super) fn apply(
    path: Isa,
    layout: &Layout,
    update: &Update,
    batch: usize,
    mut weights: &mut [F32s],
    moments: &mut [Vec<F32s>],
    mut gradients: Vec<&mut [F32s]>,
) {
    fn cut<'a>(rest: &mut &'a mut [F32s], length: usize) -> &'a mut [F32s] {
        rest.split_off_mut(..length).unwrap_or_default()
    }
    let mut moments: Vec<_> = moments.iter_mut().map(Vec::as_mut_slice).collect();
    let mut jobs = Vec::new();
    for block in &layout.blocks {
        for start in block.range.clone().step_by(JOB) {
            let length = JOB.min(block.range.end - start);
            jobs.push(Job {
                update,
                scale: (batch as f32).recip(),
                l2: update.l2_slope(block.size) as f32,
                weights: cut(&mut weights, length),
                moments: moments.iter_mut().map(|rest| cut(rest, length)).collect(),
                gradients: gradients.iter_mut().map(|rest| cut(rest, length)).collect(),
            });
        }
    }
    jobs.into_par_iter().for_each(|job| path.run(job));
}

struct Job<'a> {
    update: &'a Update,
    /// Turns the batch's sum into its mean.
    scale: f32,
    l2: f32,
    weights: &'a mut [F32s],
    moments: Vec<&'a mut [F32s]>,
    gradients: Vec<&'a mut [F32s]>,
}

impl Kernel for Job<'_> {
    type Output = ();

    #[inline(always)]
    fn run<S: Simd>(mut self, simd: S) {
        let Update { method, keep, momentum, square_rate, stride, epsilon, .. } = *self.update;
        let (keep, stride, epsilon) =
            (simd.splat(keep as f32), simd.splat(-stride as f32), simd.splat(epsilon as f32));
        let (mean_rate, square_rate) = (simd.splat((1.0 - momentum) as f32), simd.splat(square_rate as f32));
        let (momentum, flush) = (simd.splat(momentum as f32), simd.splat(FLUSH));
        for (index, weight) in self.weights.iter_mut().enumerate() {
            let mut sum = F32s::ZERO;
            for gradient in &mut self.gradients {
                sum = simd.add(sum, std::mem::take(&mut gradient[index]));
            }
            let gradient = simd.mul_add(*weight, simd.splat(self.l2), simd.mul(sum, simd.splat(self.scale)));
            let mut mean = self.moments[0][index];
            let direction = match method {
                Method::AdamW => {
                    let squares = &mut self.moments[1][index];
                    mean = simd.mul_add(simd.sub(gradient, mean), mean_rate, mean);
                    *squares = simd.mul_add(
                        simd.sub(simd.mul_add(gradient, gradient, flush), *squares),
                        square_rate,
                        *squares,
                    );
                    simd.div(mean, simd.add(simd.sqrt(*squares), epsilon))
                }
                Method::Sgd => {
                    mean = simd.mul_add(mean, momentum, gradient);
                    simd.mul_add(mean, momentum, gradient)
                }
            };
            self.moments[0][index] = simd.sub(simd.add(mean, flush), flush);
            *weight = simd.mul_add(direction, stride, simd.mul(*weight, keep));
        }
    }
}
