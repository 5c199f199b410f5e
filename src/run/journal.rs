//! Files of JSON lines that grow as a run goes.

use std::fs::OpenOptions;
use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result};
use serde::Serialize;

use crate::files;

fn line(record: &impl Serialize) -> Result<String> {
    Ok(serde_json::to_string(record)? + "\n")
}

/// Adds a line and waits for the disk, so that no checkpoint is ever ahead of its records.
pub(super) fn append(path: &Path, record: &impl Serialize) -> Result<()> {
    let line = line(record)?;
    let write = || {
        let mut file = OpenOptions::new().create(true).append(true).open(path)?;
        file.write_all(line.as_bytes())?;
        file.sync_data()
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}

/// Replaces the file with these records.
pub(super) fn rewrite<T: Serialize>(path: &Path, records: impl IntoIterator<Item = T>) -> Result<()> {
    let text = records.into_iter().map(|record| line(&record)).collect::<Result<String>>()?;
    files::write_atomically(path, text.as_bytes())
}
