//! Files of JSON lines, which grow as a job goes on.
//!
//! A crash leaves at worst a last line cut short. Readers pass over it, and the next line replaces it.

use std::fs::File;
use std::io::{self, BufRead, Read, Seek, SeekFrom, Write};
use std::path::Path;

use anyhow::{Context, Result};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::files;
use super::progress::Monitor;

const FILE_LIMIT: u64 = 1 << 30;

/// Goes through the lines of a file.
pub(super) struct Reader<'a, R> {
    source: R,
    path: &'a Path,
    number: u64,
    line: Vec<u8>,
}

impl<'a, R: BufRead> Reader<'a, R> {
    pub(super) fn new(source: R, path: &'a Path) -> Self {
        Self { source, path, number: 0, line: Vec::new() }
    }

    /// Moves to the next whole line that is not blank, and says whether there is one.
    pub(super) fn advance(&mut self) -> Result<bool> {
        loop {
            self.number += 1;
            self.line.clear();
            let read = self.source.read_until(b'\n', &mut self.line);
            read.with_context(|| format!("cannot read {}", self.path.display()))?;
            if !self.line.ends_with(b"\n") {
                return Ok(false);
            }
            if !self.line.trim_ascii().is_empty() {
                return Ok(true);
            }
        }
    }

    /// The present line or, at the end, what follows the last whole one.
    pub(super) fn line(&self) -> &[u8] {
        &self.line
    }

    pub(super) fn parse<T: DeserializeOwned>(&self) -> Result<T> {
        serde_json::from_slice(&self.line).with_context(|| self.damaged())
    }

    pub(super) fn damaged(&self) -> String {
        format!("{}, line {}, is damaged", self.path.display(), self.number)
    }
}

/// A file's records, each of which may be damaged. A missing file has none.
pub(crate) fn read<T: DeserializeOwned>(path: &Path) -> Result<Vec<Result<T>>> {
    if !path.exists() {
        return Ok(Vec::new());
    }
    let text = files::read_text(path, FILE_LIMIT)?;
    let mut reader = Reader::new(text.as_bytes(), path);
    let mut records = Vec::new();
    while reader.advance()? {
        records.push(reader.parse());
    }
    Ok(records)
}

fn to_line(record: &impl Serialize) -> io::Result<String> {
    Ok(serde_json::to_string(record)? + "\n")
}

/// Adds a line after the last whole one of an open file.
pub(super) fn append_to(mut file: &File, record: &impl Serialize) -> io::Result<()> {
    let length = file.metadata()?.len();
    let end = end_of_whole_lines(file, length)?;
    if end < length {
        file.set_len(end)?;
    }
    file.seek(SeekFrom::Start(end))?;
    file.write_all(to_line(record)?.as_bytes())
}

/// The place after the last line end, which is nearly always the file's `length`.
fn end_of_whole_lines(mut file: &File, length: u64) -> io::Result<u64> {
    for place in (0..length).rev() {
        let mut byte = [0];
        file.seek(SeekFrom::Start(place))?;
        file.read_exact(&mut byte)?;
        if byte == *b"\n" {
            return Ok(place + 1);
        }
    }
    Ok(0)
}

/// Adds a line and waits for the disk, so that no checkpoint is ever ahead of its records.
pub(crate) fn append(path: &Path, record: &impl Serialize) -> Result<()> {
    let file = files::open_to_extend(path)?;
    let written = append_to(&file, record).and_then(|()| file.sync_data());
    written.with_context(|| format!("cannot write {}", path.display()))
}

/// Replaces the file with these records.
pub(crate) fn rewrite<T: Serialize>(path: &Path, records: impl IntoIterator<Item = T>) -> Result<()> {
    let mut text = String::new();
    for record in records {
        text += &to_line(&record)?;
    }
    files::write_atomically(path, text.as_bytes())
}

/// Leaves the file, if there is one, with the sound records that `keep` wants, and returns them.
pub(crate) fn salvage<T: Serialize + DeserializeOwned>(
    path: &Path,
    keep: impl Fn(&T) -> bool,
    monitor: &Monitor,
) -> Result<Vec<T>> {
    let mut kept = Vec::new();
    for record in read(path)? {
        match record {
            Ok(record) if keep(&record) => kept.push(record),
            Ok(_) => {}
            Err(error) => monitor.note(&format!("warning: {error}, and is left out")),
        }
    }
    if path.exists() {
        rewrite(path, &kept)?;
    }
    Ok(kept)
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn a_line_cut_short_is_passed_over_and_then_replaced() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("numbers.jsonl");
        for (before, count, after) in
            [("1\n2\n34567", 2, "1\n2\n8\n"), ("1\n", 1, "1\n8\n"), ("345", 0, "8\n")]
        {
            fs::write(&path, before).unwrap();
            assert_eq!(read::<u32>(&path).unwrap().len(), count);
            append(&path, &8).unwrap();
            assert_eq!(fs::read_to_string(&path).unwrap(), after);
        }
    }

    #[test]
    fn a_damaged_line_is_named_and_the_others_are_salvaged() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("numbers.jsonl");
        fs::write(&path, "1\r\n\nx\n2\n9\n").unwrap();
        let error = read::<u32>(&path).unwrap().remove(1).unwrap_err();
        assert!(error.to_string().ends_with("numbers.jsonl, line 3, is damaged"), "{error}");
        assert_eq!(salvage(&path, |&number: &u32| number < 9, &Monitor::default()).unwrap(), [1, 2]);
        assert_eq!(fs::read_to_string(&path).unwrap(), "1\n2\n");
    }
}
