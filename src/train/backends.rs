//! Which backend trains a config: `fused` or `torch`.

use anyhow::{Result, ensure};

use super::config::{Backend, Config, Device};
use super::fused;
#[cfg(feature = "libtorch")]
use super::torch;
use super::trainer::{State, Trainer};
use crate::net::simd;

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

/// Its matrix products win once a layer outgrows the cache. Only it has a GPU, but that is no faster than
/// the fused kernel on the usual nets, so it must be asked for.
fn prefers_libtorch(config: &Config) -> bool {
    const LARGEST_FUSED_LAYER: usize = 1 << 18;
    let device = config.train.device;
    let tensors = config.model.tensors();
    let size = |layer: usize| tensors[2 * layer].1.iter().product::<usize>();
    let is_wide = (1..config.model.hidden.len()).any(|layer| size(layer) > LARGEST_FUSED_LAYER);
    matches!(device, Device::Cuda | Device::Mps) || (is_wide && cfg!(feature = "libtorch"))
}

/// The config's backend, ready to go on from `state`.
pub(crate) fn trainer(config: &Config, state: &State) -> Result<Box<dyn Trainer>> {
    Ok(match backend(config)? {
        #[cfg(feature = "libtorch")]
        Backend::Libtorch => Box::new(torch::Torch::new(config, state)?),
        _ => Box::new(fused::Fused::new(config, state, simd::Isa::best())),
    })
}
