//! `tercet bench`.

use std::path::PathBuf;

use anyhow::Result;
use serde_json::json;

use super::Output;
use crate::engine::eval::speed;
use crate::net::saved::checkpoint_at;
use crate::net::{Checkpoint, Network};
use crate::support::humanize::grouped;

#[derive(clap::Args)]
pub(super) struct Args {
    /// The checkpoint or run folder to time [default: the shipped one]
    checkpoint: Option<PathBuf>,
}

pub(super) fn run(args: Args, output: Output) -> Result<()> {
    let checkpoint = args
        .checkpoint
        .map_or_else(Network::embedded_checkpoint, |path| Checkpoint::load(&checkpoint_at(&path)?))?;
    let shape = checkpoint.weights.architecture.to_string();
    let paths = speed::measure(&checkpoint)?;
    output.print(&json!({ "net": shape, "paths": paths }), || {
        let mut text = format!("Evaluations a second of {shape}, on one thread:\n");
        for speed in &paths {
            let rate = speed.evaluations_per_second;
            let ratio = rate / paths[0].evaluations_per_second;
            text += &format!("  {:<10}{:>12}  {ratio:.1}x\n", speed.path, grouped(rate as u64).to_string());
        }
        text
    })
}
