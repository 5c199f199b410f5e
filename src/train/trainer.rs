//! What a backend must do to train a net, and the state that it takes up and hands back.

use anyhow::Result;

use super::config::Config;
use super::loss::{Loss, Totals};
use super::optimiser::{self, Update};
use super::sample::{Drawing, Sample};
use super::soap;
use crate::net::{SquareMatrix, Weights};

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
        let basis_sizes = optimiser::groups(config).into_iter().flat_map(|group| group.bases).flatten();
        Self { weights, moments, bases: soap::start(basis_sizes) }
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

    /// When its batches are best drawn.
    fn drawing(&self) -> Drawing;

    /// The loss on `samples`, with no learning.
    fn validate(&mut self, samples: &[Sample], loss: &Loss) -> Result<Totals> {
        let mut totals = Totals::default();
        for chunk in samples.chunks(1024) {
            loss.measure(chunk, &self.logits(chunk)?, &mut totals);
        }
        Ok(totals)
    }
}

/// How many parts a batch is cut into, each with a thread and a gradient of its own.
pub(super) fn shard_count(config: &Config) -> usize {
    const LEAST_SAMPLES: usize = 128;
    const MOST_GRADIENT_BYTES: usize = 256 << 20;
    let affordable = MOST_GRADIENT_BYTES / (size_of::<f32>() * config.model.parameters());
    rayon::current_num_threads().min(config.train.batch / LEAST_SAMPLES).min(affordable).max(1)
}
