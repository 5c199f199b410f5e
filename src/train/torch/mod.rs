//! Training through libtorch: the reference for the fused backend, and the way to a GPU.

mod batch;
mod lists;
mod model;
mod soap;
#[cfg(test)]
mod tests;

use anyhow::{Context, Result, bail};
use rayon::prelude::*;
use tch::{Device, Tensor};

use super::loss::{Loss, Totals};
use super::optimiser::{self, Group, Update};
use super::trainer::{State, Trainer, shard_count};
use crate::net::{Architecture, SquareMatrix, Weights};
use crate::train::config::{self, Arithmetic, Config, Method};
use crate::train::sample::{Drawing, Sample};
use batch::Batch;
use model::Model;
use soap::Preconditioner;

/// Above this many weights, libtorch's own threads serve better than a gradient for each thread.
const MOST_SHARDED_PARAMETERS: usize = 3_000_000;

/// `auto` never picks `mps`, which has not been tried.
pub(super) fn device(wanted: config::Device) -> Result<Device> {
    load_gpu_kernels();
    Ok(match wanted {
        config::Device::Auto | config::Device::Cuda if tch::Cuda::is_available() => Device::Cuda(0),
        config::Device::Mps if tch::utils::has_mps() => Device::Mps,
        config::Device::Auto | config::Device::Cpu => Device::Cpu,
        config::Device::Cuda => bail!("`train.device` is `cuda`, but this libtorch finds no CUDA device"),
        config::Device::Mps => bail!("`train.device` is `mps`, but this libtorch finds no Apple GPU"),
    })
}

/// The linker drops libtorch.so, which exports nothing that is called, yet it is what loads the CUDA
/// kernels. Opening it here serves the tests too, and spares other commands the wait.
///
/// Even work on the CPU must come after this: libtorch looks for CUDA once, and keeps the answer.
fn load_gpu_kernels() {
    #[cfg(target_os = "linux")]
    // SAFETY: the name ends in a zero, and the library's initialisers only register kernels.
    unsafe {
        libc::dlopen(c"libtorch.so".as_ptr(), libc::RTLD_LAZY | libc::RTLD_GLOBAL);
    }
}

/// Without these instructions libtorch emulates bf16, far more slowly than it runs f32.
pub(super) fn has_bf16() -> bool {
    #[cfg(target_arch = "x86_64")]
    return is_x86_feature_detected!("avx512bf16");
    #[cfg(not(target_arch = "x86_64"))]
    false
}

pub(super) struct Torch {
    model: Model,
    moments: Vec<Vec<Tensor>>,
    groups: Vec<(Preconditioner, Group)>,
    loss: Loss,
    shards: usize,
    /// The threads that work on each shard.
    threads: usize,
}

impl Torch {
    pub(super) fn new(config: &Config, state: &State) -> Result<Self> {
        let device = device(config.train.device)?;
        let architecture = config.model.clone();
        // A small net's operations are too short to split, so each thread takes part of the batch.
        let sharded = device == Device::Cpu && architecture.parameters() <= MOST_SHARDED_PARAMETERS;
        let (shards, threads) =
            if sharded { (shard_count(config), 1) } else { (1, rayon::current_num_threads()) };
        rayon::broadcast(|_| tch::set_num_threads(threads as i32));

        let tensors =
            upload(&state.weights, device)?.iter().map(|tensor| tensor.set_requires_grad(true)).collect();
        let moments = state.moments.iter().map(|moment| upload(moment, device)).collect::<Result<_>>()?;
        let bf16 = device == Device::Cpu && config.train.arithmetic == Arithmetic::Auto && has_bf16();
        let mut bases = state.bases.as_chunks().0.iter();
        let preconditioned = |group: Group| (Preconditioner::new(device, group.bases, &mut bases), group);
        Ok(Self {
            groups: optimiser::groups(config).into_iter().map(preconditioned).collect(),
            model: Model { architecture, tensors, bf16 },
            moments,
            loss: Loss::new(&config.objective),
            shards,
            threads,
        })
    }

    fn apply(&mut self, group: usize, gradients: &[Tensor], update: &Update) -> Result<()> {
        let (preconditioner, group) = &mut self.groups[group];
        let rows = |tensors: &[Tensor]| {
            tensors[group.tensor].detach().f_narrow(0, group.rows.start as i64, group.rows.len() as i64)
        };
        let update = update.of_group(group);
        let mut weight = rows(&self.model.tensors)?;
        let mut gradient = rows(gradients)?;
        let l2 = update.l2_gradient(gradients[group.tensor].numel());
        if l2 > 0.0 {
            gradient = gradient.f_add(&weight.f_mul_scalar(l2)?)?;
        }
        let mut mean = rows(&self.moments[0])?;
        if super::soap::accumulates(update.step) {
            preconditioner.accumulate(&gradient)?;
        }
        if super::soap::refreshes_bases(update.step) && update.method == Method::Soap {
            preconditioner.refresh_bases(&mut mean, &mut rows(&self.moments[1])?)?;
        }
        let gradient = preconditioner.project(&gradient)?;
        let direction = match update.method {
            Method::AdamW | Method::Soap => {
                let mut squares = rows(&self.moments[1])?;
                let mean = mean.f_lerp_(&gradient, 1.0 - update.momentum)?;
                let squares = squares.f_lerp_(&gradient.f_square()?, update.square_rate)?;
                mean.f_div(&squares.f_sqrt()?.f_add_scalar_(update.epsilon)?)?
            }
            Method::Sgd => {
                let mean = mean.f_mul_scalar_(update.momentum)?.f_add_(&gradient)?;
                mean.f_mul_scalar(update.momentum)?.f_add_(&gradient)?
            }
        };
        let mut direction = preconditioner.project_back(&direction)?;
        let _ = weight.f_mul_scalar_(update.keep)?.f_sub_(&direction.f_mul_scalar_(update.step_size)?)?;
        if update.max_weight.is_finite() {
            let _ = weight.f_clamp_(-update.max_weight, update.max_weight)?;
        }
        Ok(())
    }
}

impl Trainer for Torch {
    fn step(&mut self, batch: &[Sample], update: &Update) -> Result<Totals> {
        let loss = &self.loss;
        let threads = self.threads;
        let shards = batch.chunks(batch.len().div_ceil(self.shards));
        let shards: Vec<_> = shards.map(|samples| (self.model.share(), samples)).collect();
        let learn = |(model, samples): (Model, &[Sample])| -> Result<(Vec<Tensor>, Totals)> {
            let part = Batch::new(samples, &model.architecture, threads, model.device())?;
            let pass = model.forward(&part)?;
            let mut totals = Totals::default();
            let in_logits = loss.gradients(samples, &download(&pass.logits)?, &mut totals);
            let in_logits =
                Tensor::f_from_slice(&in_logits)?.f_to_device(model.device())? / batch.len() as f64;
            Ok((model.backward(&part, &pass, &in_logits)?, totals))
        };
        let mut results = shards.into_par_iter().map(learn).collect::<Result<Vec<_>>>()?.into_iter();
        let (mut gradients, mut totals) = results.next().context("the batch is empty")?;
        for (more, more_totals) in results {
            gradients.iter_mut().zip(more).for_each(|(sum, more)| *sum += more);
            totals.merge(more_totals);
        }
        for group in 0..self.groups.len() {
            self.apply(group, &gradients, update)?;
        }
        Ok(totals)
    }

    fn logits(&mut self, samples: &[Sample]) -> Result<Vec<f32>> {
        // Validation, and the engine's quantisation error, are measured in f32.
        let exact = Model { bf16: false, ..self.model.share() };
        let batch = Batch::new(samples, &exact.architecture, rayon::current_num_threads(), exact.device())?;
        download(&tch::no_grad(|| exact.forward(&batch))?.logits)
    }

    fn state(&self) -> Result<State> {
        let weights = |tensors: &Vec<Tensor>| download_all(tensors, &self.model.architecture);
        let square =
            |tensor: &Tensor| Ok(SquareMatrix { side: tensor.size()[0] as usize, values: download(tensor)? });
        Ok(State {
            bases: self
                .groups
                .iter()
                .flat_map(|group| group.0.tensors())
                .map(square)
                .collect::<Result<_>>()?,
            weights: weights(&self.model.tensors)?,
            moments: self.moments.iter().map(weights).collect::<Result<_>>()?,
        })
    }

    fn drawing(&self) -> Drawing {
        Drawing::Meanwhile
    }

    fn describe(&self) -> String {
        let in_bf16 = (1..=self.model.architecture.hidden.len()).any(|layer| self.model.is_bf16(layer));
        match self.model.device() {
            Device::Cpu if in_bf16 => "libtorch on the CPU, with its wide layers in bf16".to_owned(),
            Device::Cpu => "libtorch on the CPU".to_owned(),
            device => format!("libtorch on {device:?}"),
        }
    }
}

fn upload(weights: &Weights, device: Device) -> Result<Vec<Tensor>> {
    let shapes = weights.architecture.tensors().into_iter();
    let tensor = |((_, shape), values): ((String, Vec<usize>), &Vec<f32>)| {
        let shape: Vec<i64> = shape.iter().map(|&size| size as i64).collect();
        Ok(Tensor::f_from_slice(values)?.f_view(&shape[..])?.f_to_device(device)?.detach())
    };
    shapes.zip(&weights.tensors).map(tensor).collect()
}

fn download(tensor: &Tensor) -> Result<Vec<f32>> {
    Ok(tensor.detach().f_to_device(Device::Cpu)?.f_reshape([-1])?.try_into()?)
}

fn download_all(tensors: &[Tensor], architecture: &Architecture) -> Result<Weights> {
    Ok(Weights {
        architecture: architecture.clone(),
        tensors: tensors.iter().map(download).collect::<Result<_>>()?,
    })
}
