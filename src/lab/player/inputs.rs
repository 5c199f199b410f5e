//! The files that decide how a player plays, by which a resumed match knows that it is the same.

use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Result};
use xxhash_rust::xxh3::Xxh3;

use crate::net::run_folder::checkpoint_at;

/// ` (file hash 0123456789abcdef)`.
pub(super) fn file_hash(path: &Path) -> Result<String> {
    let read = || -> io::Result<u64> {
        let (mut reader, mut hash) = (BufReader::with_capacity(1 << 18, File::open(path)?), Xxh3::new());
        while let bytes @ [_, ..] = reader.fill_buf()? {
            hash.update(bytes);
            let count = bytes.len();
            reader.consume(count);
        }
        Ok(hash.digest())
    };
    Ok(format!(" (file hash {:016x})", read().with_context(|| format!("cannot read {}", path.display()))?))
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
