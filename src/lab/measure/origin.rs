//! Which run a player's net comes from.

use std::path::{Path, PathBuf};

use crate::lab::player::Player;
use crate::net::Checkpoint;
use crate::net::run_folder::RunFolder;

/// A checkpoint's run and step.
#[derive(Debug, Clone)]
pub(super) struct RunRef {
    pub(super) folder: PathBuf,
    pub(super) step: u64,
}

impl RunRef {
    /// Of the first file that `player` plays by and that is a checkpoint in a run folder.
    pub(super) fn of(player: &Player) -> Option<Self> {
        player.files().into_iter().find_map(Self::of_file)
    }

    fn of_file(path: &Path) -> Option<Self> {
        // Links are not followed: the file, or its folder of checkpoints, may lead out of the run.
        let path = std::path::absolute(path).ok()?;
        path.ancestors().skip(1).take(2).map(RunFolder::new).find_map(|run| {
            let step = match run.checkpoints().ok()?.into_iter().find(|(_, file)| *file == path) {
                Some((step, _)) => step,
                None if path == run.best_checkpoint() && run.manifest().exists() => {
                    Checkpoint::load(&path).ok()?.metadata.training.step
                }
                None => return None,
            };
            Some(Self { folder: run.path().canonicalize().ok()?, step })
        })
    }
}

/// What a run is called.
pub(super) fn folder_name(path: &Path) -> String {
    let whole = path.canonicalize().unwrap_or_else(|_| path.into());
    whole.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into()
}
