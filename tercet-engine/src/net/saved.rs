//! The nets in a run folder, which stands for its newest one wherever a net is named.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

/// The net of a run that is over.
pub fn final_checkpoint(run: &Path) -> PathBuf {
    run.join("final.safetensors")
}

pub fn checkpoint_folder(run: &Path) -> PathBuf {
    run.join("checkpoints")
}

pub fn periodic_checkpoint(run: &Path, step: u64) -> PathBuf {
    checkpoint_folder(run).join(format!("step-{step:08}.safetensors"))
}

/// Each with its step, by rising step.
pub fn periodic_checkpoints(run: &Path) -> Vec<(u64, PathBuf)> {
    let entries = fs::read_dir(checkpoint_folder(run)).into_iter().flatten().flatten();
    let mut found: Vec<_> = entries
        .filter_map(|entry| {
            let name = entry.file_name();
            let step = name.to_str()?.strip_prefix("step-")?.strip_suffix(".safetensors")?;
            Some((step.parse().ok()?, entry.path()))
        })
        .collect();
    found.sort();
    found
}

/// The final checkpoint, or the newest so far.
pub fn latest_checkpoint(run: &Path) -> Result<PathBuf> {
    if final_checkpoint(run).exists() {
        return Ok(final_checkpoint(run));
    }
    let newest = periodic_checkpoints(run).pop().map(|(_, path)| path);
    newest.with_context(|| format!("{} holds no checkpoint", run.display()))
}

/// The file that `path` stands for: itself, or a run folder's newest checkpoint.
pub fn checkpoint_at(path: &Path) -> Result<PathBuf> {
    if path.is_dir() { latest_checkpoint(path) } else { Ok(path.into()) }
}
