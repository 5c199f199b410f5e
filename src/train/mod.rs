//! From a `config` to weights. One step of training goes through these modules in turn:
//!
//! 1. `sample` draws a batch from the games.
//! 2. A `trainer` runs the net on it. There are two `backends`, `fused` and `torch`, and only `torch` names `tch`.
//! 3. `loss` scores the net's outputs, and gives its gradient in them.
//! 4. The trainer backpropagates that, and moves the weights as `optimiser` and `soap` say.
//!
//! The loop that repeats the step is `src/experiment/run/training_loop.rs`.

mod backends;
pub(crate) mod config;
mod fused;
mod logistic;
pub(crate) mod loss;
mod optimiser;
pub(crate) mod run_folder;
pub(crate) mod sample;
mod soap;
#[cfg(test)]
mod tests;
#[cfg(feature = "libtorch")]
mod torch;
mod trainer;

pub(crate) use backends::{backend, trainer};
pub(crate) use loss::{Loss, Totals};
pub(crate) use optimiser::Update;
pub(crate) use trainer::{State, Trainer};
