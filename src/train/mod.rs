//! From a `config` to weights: `sample` draws batches, `loss` scores the net's outputs, and a backend,
//! `fused` or `torch`, backpropagates and applies the optimiser. Only `torch` names `tch`.

pub(crate) mod config;
mod fused;
pub(crate) mod loss;
mod optimiser;
pub(crate) mod run_folder;
pub(crate) mod sample;
mod soap;
#[cfg(test)]
mod tests;
#[cfg(feature = "libtorch")]
mod torch;

use anyhow::{Result, ensure};

use crate::net::{SquareMatrix, Weights, simd};
use crate::train::config::{Backend, Config, Device};
use crate::train::sample::Sample;

pub(crate) use loss::{Loss, Totals};
pub(crate) use optimiser::Update;

/// Everything that changes in training, in a form that any backend can take up.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct State {
    pub(crate) weights: Weights,
    /// The optimiser's running means.
    pub(crate) moments: Vec<Weights>,
    /// SOAP's running means and bases.
    pub(crate) bases: Vec<SquareMatrix>,
}

impl State {
    /// The start of training from `weights`.
    pub(crate) fn new(weights: Weights, config: &Config) -> Self {
        let moments =
            vec![Weights::zeros(&weights.architecture); optimiser::moment_count(config.optimiser.method)];
        Self { weights, moments, bases: soap::start(&optimiser::groups(config)) }
    }
}

/// A net in training. It works on the rayon pool that it was made in.
pub(crate) trait Trainer: Send {
    /// One step down the gradient of the batch's mean loss. Returns the loss before the step.
    fn step(&mut self, batch: &[Sample], update: &Update) -> Result<Totals>;

    /// The net's outputs, in the order of [`Sample::queries`].
    fn logits(&mut self, samples: &[Sample]) -> Result<Vec<f32>>;

    fn state(&self) -> Result<State>;

    /// The backend and what it runs on, in words.
    fn describe(&self) -> String;

    /// The loss on `samples`, with no learning.
    fn validate(&mut self, samples: &[Sample], loss: &Loss) -> Result<Totals> {
        let mut totals = Totals::default();
        for chunk in samples.chunks(1024) {
            loss.gradients(chunk, &self.logits(chunk)?, &mut totals);
        }
        Ok(totals)
    }
}

/// The backend that trains `config`, which is never `auto`. Fails if this build or machine lacks it.
pub(crate) fn backend(config: &Config) -> Result<Backend> {
    let backend = match config.train.backend {
        Backend::Auto if prefers_libtorch(config) => Backend::Libtorch,
        Backend::Auto => Backend::Fused,
        named => named,
    };
    if backend == Backend::Libtorch {
        #[cfg(feature = "libtorch")]
        torch::device(config.train.device)?;
        let remedy = "add --set train.backend=fused, which runs on the CPU";
        ensure!(cfg!(feature = "libtorch"), "this build has no libtorch; {remedy}");
    }
    Ok(backend)
}

/// Only libtorch has a GPU, and its matrix products win once a layer outgrows the cache.
fn prefers_libtorch(config: &Config) -> bool {
    const LARGEST_FUSED_LAYER: usize = 1 << 18;
    let device = config.train.device;
    #[cfg(feature = "libtorch")]
    if device == Device::Auto && torch::has_cuda() {
        return true;
    }
    let tensors = config.model.tensors();
    let size = |layer: usize| tensors[2 * layer].1.iter().product::<usize>();
    let is_wide = (1..config.model.hidden.len()).any(|layer| size(layer) > LARGEST_FUSED_LAYER);
    matches!(device, Device::Cuda | Device::Mps) || (is_wide && cfg!(feature = "libtorch"))
}

pub(crate) fn trainer(config: &Config, state: &State) -> Result<Box<dyn Trainer>> {
    Ok(match backend(config)? {
        #[cfg(feature = "libtorch")]
        Backend::Libtorch => Box::new(torch::Torch::new(config, state)?),
        _ => Box::new(fused::Fused::new(config, state, simd::Isa::best())),
    })
}

/// How many parts a batch is cut into, each with a thread and a gradient of its own.
fn shard_count(config: &Config) -> usize {
    const LEAST_SAMPLES: usize = 128;
    const MOST_GRADIENT_BYTES: usize = 256 << 20;
    let affordable = MOST_GRADIENT_BYTES / (size_of::<f32>() * config.model.parameters());
    rayon::current_num_threads().min(config.train.batch / LEAST_SAMPLES).min(affordable).max(1)
}
