//! Files of JSON lines that grow as a run goes.

use std::fs::OpenOptions;
use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::experiment::records;
use crate::support::files;
use crate::support::progress::Monitor;

fn line(record: &impl Serialize) -> Result<String> {
    Ok(serde_json::to_string(record)? + "\n")
}

/// Adds a line and waits for the disk, so that no checkpoint is ever ahead of its records.
pub(crate) fn append(path: &Path, record: &impl Serialize) -> Result<()> {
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

/// Leaves the file, if there is one, with the sound records that `keep` wants, and returns them.
pub(crate) fn salvage<T: Serialize + DeserializeOwned>(
    path: &Path,
    keep: impl Fn(&T) -> bool,
    monitor: &Monitor,
) -> Result<Vec<T>> {
    let warn = |error: &anyhow::Error| monitor.note(&format!("warning: {error}, and is left out"));
    let sound = records::read_lines(path)?.into_iter().filter_map(|line| line.inspect_err(warn).ok());
    let records: Vec<T> = sound.filter(keep).collect();
    if path.exists() {
        rewrite(path, &records)?;
    }
    Ok(records)
}
