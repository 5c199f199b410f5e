//! The net that a run starts from.

use std::path::Path;

use anyhow::{Context, Result};

use super::assignment::SHIPPED_NET;
use super::keys::Config;
use crate::net::run_folder;
use crate::net::{Checkpoint, Head, Network, Policy, Weights};

impl Config {
    /// The weights that `train.init` names, if it is set.
    pub(crate) fn init(&self) -> Result<Option<Weights>> {
        let checkpoint = match (&self.train.init, self.model.head) {
            (path, _) if path.as_os_str().is_empty() => return Ok(None),
            (path, Head::Value) if path == Path::new(SHIPPED_NET) => Network::embedded_checkpoint(),
            (path, Head::Policy) if path == Path::new(SHIPPED_NET) => Policy::embedded_checkpoint(),
            (path, _) => run_folder::checkpoint_at(path).and_then(|file| Checkpoint::load(&file)),
        };
        Ok(Some(checkpoint.context("`train.init`")?.weights))
    }
}
