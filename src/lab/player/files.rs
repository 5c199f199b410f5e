//! The files that a player plays by, which a resumed job must find unchanged.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::Result;

use crate::net::saved::checkpoint_at;
use crate::support::journal::content_hash;

/// ` (file hash 0123456789abcdef)`.
pub(super) fn file_hash(path: &Path) -> Result<String> {
    Ok(format!(" (file hash {})", content_hash(path)?))
}

/// A file that an outside engine is told of.
#[derive(Clone)]
pub(super) struct NamedFile {
    /// As the engine is told.
    pub(super) name: String,
    pub(super) path: PathBuf,
    modified: Option<SystemTime>,
}

impl NamedFile {
    /// The file that `value` names, here or beside the engine's `program`, as the value of the option
    /// or flag `key`. A run folder names its newest net.
    pub(super) fn find(key: &str, value: &str, program: &Path) -> Option<Self> {
        // An engine writes to its log.
        if value.is_empty() || key.to_lowercase().contains("log") {
            return None;
        }
        let places = [value.into(), program.with_file_name(value)];
        let path = places.iter().filter_map(|path| checkpoint_at(path).ok()).find(|path| path.is_file())?;
        Some(Self { name: value.into(), modified: modified(&path), path })
    }

    /// Whether it has been written since it was found, which shows it to be the engine's output.
    pub(super) fn has_changed(&self) -> bool {
        modified(&self.path) != self.modified
    }
}

fn modified(path: &Path) -> Option<SystemTime> {
    path.metadata().and_then(|file| file.modified()).ok()
}
