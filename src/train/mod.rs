//! Turns batches into weights. Only `torch` below names `tch`.

pub(crate) mod config;
mod fused;
mod objective;
pub(crate) mod sample;
mod soap;
#[cfg(test)]
mod tests;
#[cfg(feature = "libtorch")]
mod torch;
mod update;

use anyhow::Result;

use crate::net::{SquareMatrix, Weights, simd};
use crate::train::config::{Backend, Config, Method, Objective};
use crate::train::sample::Sample;

pub(crate) use objective::Totals;
pub(crate) use update::Update;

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
            vec![Weights::zeros(&weights.architecture); update::moment_count(config.optimiser.method)];
        let is_soap = config.optimiser.method == Method::Soap;
        Self {
            bases: if is_soap { soap::start(&weights.architecture) } else { Vec::new() },
            weights,
            moments,
        }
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
    fn validate(&mut self, samples: &[Sample], objective: &Objective) -> Result<Totals> {
        let mut totals = Totals::default();
        for chunk in samples.chunks(1024) {
            let logits = self.logits(chunk)?;
            objective::score(objective, chunk, &logits, &mut vec![0.0; logits.len()], &mut totals);
        }
        Ok(totals)
    }
}

/// Fails if this build or machine lacks the config's backend or device.
pub(crate) fn check_available(config: &Config) -> Result<()> {
    match config.train.backend {
        Backend::Fused => Ok(()),
        #[cfg(feature = "libtorch")]
        Backend::Libtorch => torch::device(config.train.device).map(drop),
        #[cfg(not(feature = "libtorch"))]
        Backend::Libtorch => anyhow::bail!("this build has no libtorch; add --set train.backend=fused"),
    }
}

pub(crate) fn trainer(config: &Config, state: &State) -> Result<Box<dyn Trainer>> {
    check_available(config)?;
    #[cfg(feature = "libtorch")]
    if config.train.backend == Backend::Libtorch {
        return Ok(Box::new(torch::Torch::new(config, state)?));
    }
    Ok(Box::new(fused::Fused::new(config, state, simd::Isa::best())))
}

/// How many parts a batch is cut into, each with a thread and a gradient of its own.
fn shard_count(config: &Config) -> usize {
    const LEAST_SAMPLES: usize = 128;
    const MOST_GRADIENT_BYTES: usize = 256 << 20;
    let affordable = MOST_GRADIENT_BYTES / (size_of::<f32>() * config.model.parameters());
    rayon::current_num_threads().min(config.train.batch / LEAST_SAMPLES).min(affordable).max(1)
}
