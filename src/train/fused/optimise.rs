//! The optimiser: one sweep over the weights that sums the threads' gradients, clears them and
//! applies the update.

use rayon::prelude::*;

use super::layout::Layout;
use super::soap::{JOB_ROWS, Preconditioner};
use crate::net::simd::{F32s, Isa, Kernel, Simd};
use crate::train::config::Method;
use crate::train::optimiser::{Group, Update};
use crate::train::soap;

/// Vectors in one job for rayon.
const JOB: usize = 256;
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
            let l2 = update.l2_gradient(block.size) as f32;
            jobs.push((Job { update, l2, ..rest.cut(block.range.len()) }, preconditioner, block.width));
        }
        jobs.into_par_iter().for_each(|(job, preconditioner, width)| match preconditioner {
            Some(preconditioner) => self.apply_soap(preconditioner, job, width),
            None => job.parts(JOB).into_par_iter().for_each(|part| self.path.run(part)),
        });
    }

    fn apply_soap(&self, preconditioner: &mut Preconditioner, mut job: Job, width: usize) {
        let step = job.update.step;
        if soap::accumulates(step) {
            preconditioner.accumulate(job.settle_gradient(self.path), width);
        }
        if let ([mean, squares], true) = (&mut job.moments[..], soap::refreshes_bases(step)) {
            preconditioner.refresh_bases([mean, squares], width);
        }
        // With no basis for the inputs the rows are independent, and a few at a time stay in cache.
        let length = if preconditioner.mixes_rows() { job.weights.len() } else { JOB_ROWS * width };
        job.parts(length).into_par_iter().for_each(|part| self.adam_in(preconditioner, part, width));
    }

    fn adam_in(&self, preconditioner: &Preconditioner, mut job: Job, width: usize) {
        let update = job.update;
        let mut projected = preconditioner.project(job.settle_gradient(self.path), width);
        let gradients = vec![&mut projected.vectors[..]];

        // Adam's step from weights of which nothing is kept is the change. It takes the spent gradient's room.
        let change = job.gradients.remove(0);
        let from_zero = Update { keep: 0.0, max_weight: f64::INFINITY, ..*update };
        let weights = &mut *change;
        let adam = Job { update: &from_zero, scale: 1.0, l2: 0.0, weights, moments: job.moments, gradients };
        adam.parts(JOB).into_par_iter().for_each(|part| self.path.run(part));

        let turned_back = preconditioner.project_back(change, width);
        let parts = (
            job.weights.par_chunks_mut(JOB),
            turned_back.vectors.par_chunks(JOB),
            change.par_chunks_mut(JOB),
        );
        parts.into_par_iter().for_each(|(weights, change, gradient)| {
            self.path.run(AddChange { update, weights, change });
            gradient.fill(F32s::ZERO);
        });
    }
}

/// The last part of SOAP's step.
struct AddChange<'a> {
    update: &'a Update,
    weights: &'a mut [F32s],
    change: &'a [F32s],
}

impl Kernel for AddChange<'_> {
    type Output = ();

    #[inline(always)]
    fn run<S: Simd>(self, simd: S) {
        let keep = simd.splat(self.update.keep as f32);
        let least = simd.splat(-self.update.max_weight as f32);
        let most = simd.splat(self.update.max_weight as f32);
        for (weight, &change) in self.weights.iter_mut().zip(self.change) {
            *weight = simd.min(most, simd.max(least, simd.mul_add(*weight, keep, change)));
        }
    }
}

/// Leaves a job's whole gradient in the first thread's place, and clears the others'.
struct Settle<'a>(Job<'a>);

impl Kernel for Settle<'_> {
    type Output = ();

    #[inline(always)]
    fn run<S: Simd>(mut self, simd: S) {
        self.0.add_up_gradients(simd);
        for index in 0..self.0.weights.len() {
            self.0.gradients[0][index] = self.0.take_gradient(simd, index);
        }
    }
}

/// A run of weights, with their moments and each thread's gradient of them.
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

    fn parts(mut self, length: usize) -> Vec<Self> {
        (0..self.weights.len().div_ceil(length)).map(|_| self.cut(length.min(self.weights.len()))).collect()
    }

    /// Moves the other threads' gradients into the first's. It takes one thread's at a time, since the
    /// same place in all of them would compete for one set of the cache.
    #[inline(always)]
    fn add_up_gradients<S: Simd>(&mut self, simd: S) {
        let Some((sums, others)) = self.gradients.split_first_mut() else { return };
        for other in others {
            for (sum, part) in sums.iter_mut().zip(other.iter_mut()) {
                *sum = simd.add(*sum, std::mem::take(part));
            }
        }
    }

    /// The gradient of the mean loss and of the L2 term, for one vector that has been added up. It is cleared.
    #[inline(always)]
    fn take_gradient<S: Simd>(&mut self, simd: S, index: usize) -> F32s {
        let sum = std::mem::take(&mut self.gradients[0][index]);
        simd.mul_add(self.weights[index], simd.splat(self.l2), simd.mul(sum, simd.splat(self.scale)))
    }

    /// Makes the whole gradient the job's only one.
    fn settle_gradient(&mut self, path: Isa) -> &[F32s] {
        let is_settled = self.gradients.len() == 1 && self.scale == 1.0 && self.l2 == 0.0;
        if is_settled {
            return self.gradients[0];
        }
        let gradients = self.gradients.iter_mut().map(|gradient| &mut **gradient).collect();
        let borrowed = Job { weights: self.weights, moments: Vec::new(), gradients, ..*self };
        borrowed.parts(JOB).into_par_iter().for_each(|part| path.run(Settle(part)));
        self.gradients.truncate(1);
        self.scale = 1.0;
        self.l2 = 0.0;
        self.gradients[0]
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
        self.add_up_gradients(simd);
        for index in 0..self.weights.len() {
            let gradient = self.take_gradient(simd, index);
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
            let weight = &mut self.weights[index];
            *weight =
                simd.min(most, simd.max(least, simd.mul_add(direction, step_size, simd.mul(*weight, keep))));
        }
    }
}
