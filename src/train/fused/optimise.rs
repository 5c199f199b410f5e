//! The optimiser: one sweep over the weights that sums the threads' gradients, clears them and
//! applies the update.

use rayon::prelude::*;

use super::layout::{Block, Layout};
use super::soap::{Matrix, Preconditioner};
use crate::net::simd::{F32s, Isa, Kernel, Simd};
use crate::train::config::Method;
use crate::train::optimiser::{Group, Update};
use crate::train::soap;

/// Vectors in one job for rayon.
const JOB: usize = 2048;
/// Adding and removing this zeroes a mean that has decayed towards the denormal floats, which many
/// processors handle a hundred times slower.
const FLUSH: f32 = 1e-28;

/// One step of the optimiser.
pub(super) struct Step<'a> {
    pub(super) path: Isa,
    pub(super) update: &'a Update,
    pub(super) batch: usize,
}

fn cut<'a>(rest: &mut &'a mut [F32s], length: usize) -> &'a mut [F32s] {
    rest.split_off_mut(..length).unwrap_or_default()
}

impl Step<'_> {
    pub(super) fn apply(
        &self,
        layout: &Layout,
        weights: &mut [F32s],
        moments: &mut [Vec<F32s>],
        gradients: Vec<&mut [F32s]>,
        groups: &mut [(Group, Option<Preconditioner>)],
    ) {
        let moments = moments.iter_mut().map(Vec::as_mut_slice).collect();
        let scale = (self.batch as f32).recip();
        let mut rest = Job { update: self.update, scale, l2: 0.0, weights, moments, gradients };
        let updates: Vec<_> = groups.iter().map(|(group, _)| self.update.of_group(group)).collect();
        let mut jobs = Vec::new();
        for ((group, preconditioner), update) in groups.iter_mut().zip(&updates) {
            let block = layout.block(group);
            let whole =
                Job { update, l2: update.l2_gradient(block.size) as f32, ..rest.cut(block.range.len()) };
            match preconditioner {
                Some(preconditioner) => self.apply_in(preconditioner, &block, whole),
                None => jobs.extend(whole.parts()),
            }
        }
        jobs.into_par_iter().for_each(|job| self.path.run(job));
    }

    fn apply_in(&self, preconditioner: &mut Preconditioner, block: &Block, mut job: Job) {
        let update = job.update;
        let width = block.width;
        let l2 = |weights: &F32s| F32s(weights.0.map(|weight| job.l2 * weight));
        let mut gradient =
            Matrix { vectors: job.weights.par_iter().with_min_len(JOB).map(l2).collect(), width };
        for part in &mut job.gradients {
            each_pair(&mut gradient.vectors, part, |sum, part| *sum += job.scale * std::mem::take(part));
        }
        if soap::accumulates(update.step) {
            preconditioner.accumulate(&gradient);
        }
        if let ([mean, squares], true) = (&mut job.moments[..], soap::refreshes_bases(update.step)) {
            preconditioner.refresh_bases([mean, squares], width);
        }
        // Adam's step from weights of which nothing is kept is the change.
        let (mut gradient, mut change) = (preconditioner.project(&gradient), gradient);
        let from_zero = Update { keep: 0.0, max_weight: f64::INFINITY, ..*update };
        let weights = &mut change.vectors[..];
        let gradients = vec![&mut gradient.vectors[..]];
        let adam = Job { update: &from_zero, scale: 1.0, l2: 0.0, weights, moments: job.moments, gradients };
        adam.parts().into_par_iter().for_each(|job| self.path.run(job));
        let keep = update.keep as f32;
        let most = update.max_weight as f32;
        each_pair(job.weights, &mut preconditioner.project_back(&change).vectors, |weight, change| {
            *weight = (keep * *weight + *change).clamp(-most, most);
        });
    }
}

/// Calls `visit` with each two lanes that have the same place, on all threads.
fn each_pair(a: &mut [F32s], b: &mut [F32s], visit: impl Fn(&mut f32, &mut f32) + Sync) {
    a.par_chunks_mut(JOB).zip(b.par_chunks_mut(JOB)).for_each(|(a, b)| {
        F32s::lanes_mut(a).iter_mut().zip(F32s::lanes_mut(b)).for_each(|(a, b)| visit(a, b));
    });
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

impl<'a> Job<'a> {
    /// Takes the first `length` vectors away.
    fn cut(&mut self, length: usize) -> Self {
        Self {
            weights: cut(&mut self.weights, length),
            moments: self.moments.iter_mut().map(|rest| cut(rest, length)).collect(),
            gradients: self.gradients.iter_mut().map(|rest| cut(rest, length)).collect(),
            ..*self
        }
    }

    fn parts(mut self) -> Vec<Self> {
        (0..self.weights.len().div_ceil(JOB)).map(|_| self.cut(JOB.min(self.weights.len()))).collect()
    }
}

impl Kernel for Job<'_> {
    type Output = ();

    #[inline(always)]
    fn run<S: Simd>(mut self, simd: S) {
        let Update { method, keep, momentum, square_rate, step_size, epsilon, .. } = *self.update;
        let keep = simd.splat(keep as f32);
        let step_size = simd.splat(-step_size as f32);
        let epsilon = simd.splat(epsilon as f32);
        let mean_rate = simd.splat((1.0 - momentum) as f32);
        let square_rate = simd.splat(square_rate as f32);
        let momentum = simd.splat(momentum as f32);
        let flush = simd.splat(FLUSH);
        let least = simd.splat(-self.update.max_weight as f32);
        let most = simd.splat(self.update.max_weight as f32);
        for (index, weight) in self.weights.iter_mut().enumerate() {
            let mut sum = F32s::ZERO;
            for gradient in &mut self.gradients {
                sum = simd.add(sum, std::mem::take(&mut gradient[index]));
            }
            let gradient = simd.mul_add(*weight, simd.splat(self.l2), simd.mul(sum, simd.splat(self.scale)));
            let mut mean = self.moments[0][index];
            let direction = match method {
                Method::AdamW | Method::Soap => {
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
            *weight =
                simd.min(most, simd.max(least, simd.mul_add(direction, step_size, simd.mul(*weight, keep))));
        }
    }
}
