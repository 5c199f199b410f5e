//! What lets a match, a sweep, a tuning or self-play be resumed, and only as the job that it was.
//!
//! A [`JournalHeader`] names every setting, and the content of every file, that the result depends
//! on. A [`lock`] keeps a second process out. A [`Journal`] is a locked file of JSON lines, of which
//! the first is the header.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{File, TryLockError};
use std::io::{BufRead, BufReader, Seek};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::de::{DeserializeOwned, IgnoredAny};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::Xxh3;

use super::files::open_to_extend;
use super::jsonl;

const FORMAT: u32 = 3;
/// Earlier headers are silent on this setting, which is not to say that it was unset.
const NEW_IN_FORMAT_3: &str = "--timeout";
const DIFFERENCES_SHOWN: usize = 8;

/// All that decides a job's result, by name.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct JournalHeader {
    format: u32,
    #[serde(default)]
    conditions: BTreeMap<String, String>,
    /// A file that was not there at the beginning is an engine's own output, and is not compared.
    #[serde(default)]
    files: BTreeMap<String, String>,
}

impl JournalHeader {
    pub(crate) fn new() -> Self {
        Self { format: FORMAT, conditions: BTreeMap::new(), files: BTreeMap::new() }
    }

    pub(crate) fn set(&mut self, name: impl Into<String>, value: impl ToString) {
        self.conditions.insert(name.into(), value.to_string());
    }

    pub(crate) fn set_if_given(&mut self, name: &str, value: Option<impl ToString>) {
        self.conditions.extend(value.map(|value| (name.into(), value.to_string())));
    }

    pub(crate) fn set_file(&mut self, name: String, hash: String) {
        self.files.insert(name, hash);
    }

    /// Fails, and says why, unless this is the job that began with the header `before`.
    pub(crate) fn ensure_continues(&self, before: &Self) -> Result<()> {
        let names = self.conditions.keys().chain(before.conditions.keys()).chain(before.files.keys());
        self.ensure_same(before, names.filter(|&name| before.format >= 3 || name != NEW_IN_FORMAT_3))
    }

    /// For a job that may gain and lose parts: what both headers name must be the same.
    pub(crate) fn ensure_agrees(&self, before: &Self) -> Result<()> {
        self.ensure_same(before, self.conditions.keys().filter(|&name| before.get(name).is_some()))
    }

    /// Whether it names a setting that `before` does not.
    pub(crate) fn adds_to(&self, before: &Self) -> bool {
        self.conditions.keys().any(|name| before.get(name).is_none())
    }

    pub(crate) fn get(&self, name: &str) -> Option<&str> {
        self.conditions.get(name).or(self.files.get(name)).map(String::as_str)
    }

    fn ensure_same<'a>(&self, before: &Self, names: impl Iterator<Item = &'a String>) -> Result<()> {
        ensure!(before.format <= FORMAT, "it has format {}, from a newer Tercet", before.format);
        let differ = |name: &String| {
            let [was, is] = [before, self].map(|header| header.get(name).unwrap_or("none"));
            (was != is).then(|| format!("\n  {name} was `{was}` and is now `{is}`"))
        };
        let mut lines: Vec<_> = BTreeSet::from_iter(names).into_iter().filter_map(differ).collect();
        if lines.len() > DIFFERENCES_SHOWN {
            let more = lines.drain(DIFFERENCES_SHOWN..).count();
            lines.push(format!("\n  and {more} more"));
        }
        ensure!(lines.is_empty(), "the settings differ:{}", lines.concat());
        Ok(())
    }
}

/// The hash of a file's bytes, in hexadecimal.
pub(crate) fn content_hash(path: &Path) -> Result<String> {
    let mut hash = Xxh3::new();
    let read = File::open(path).and_then(|file| {
        let mut reader = BufReader::with_capacity(1 << 18, file);
        while let bytes @ [_, ..] = reader.fill_buf()? {
            hash.update(bytes);
            let count = bytes.len();
            reader.consume(count);
        }
        Ok(())
    });
    read.with_context(|| format!("cannot read {}", path.display()))?;
    Ok(format!("{:016x}", hash.digest()))
}

/// Locks the file at `path` until the result is dropped or the process ends; `None` if another
/// process has it.
pub(crate) fn lock(path: &Path) -> Result<Option<File>> {
    let file = open_to_extend(path)?;
    // A file system without locks is no reason to refuse.
    Ok((!matches!(file.try_lock(), Err(TryLockError::WouldBlock))).then_some(file))
}

/// A locked [`jsonl`] file: a header and then entries, a line each.
pub(crate) struct Journal {
    file: File,
    path: PathBuf,
}

impl Journal {
    /// Fails if another process has it open.
    pub(crate) fn open(path: &Path) -> Result<Self> {
        let file = lock(path)?.with_context(|| format!("another process is writing {}", path.display()))?;
        Ok(Self { file, path: path.into() })
    }

    /// Waits until no other process has it open.
    pub(crate) fn open_in_turn(path: &Path) -> Result<Self> {
        let file = open_to_extend(path)?;
        file.lock().with_context(|| format!("cannot lock {}", path.display()))?;
        Ok(Self { file, path: path.into() })
    }

    /// One that vanishes with the process.
    pub(crate) fn temporary() -> Result<Self> {
        Ok(Self { file: tempfile::tempfile()?, path: "a temporary file".into() })
    }

    /// The header and the entries, unless it is empty.
    pub(crate) fn read<T: DeserializeOwned>(&mut self) -> Result<Option<(JournalHeader, Vec<T>)>> {
        self.file.rewind().with_context(|| format!("cannot read {}", self.path.display()))?;
        let mut reader = jsonl::Reader::new(BufReader::new(&self.file), &self.path);
        if !reader.advance()? {
            // A header that a crash cut short counts as none. Other text is someone else's.
            let may_be_header = reader.line().iter().zip(b"{\"format\"").all(|(a, b)| a == b);
            ensure!(may_be_header, reader.damaged());
            return Ok(None);
        }
        let header = reader.parse()?;
        let mut entries = Vec::new();
        while reader.advance()? {
            entries.push(reader.parse()?);
        }
        Ok(Some((header, entries)))
    }

    /// The entries so far, if they are those of the job that has this `header`.
    pub(crate) fn resume<T: DeserializeOwned>(&mut self, header: &JournalHeader) -> Result<Vec<T>> {
        let Some((before, entries)) = self.read()? else { return self.start(header).map(|()| Vec::new()) };
        let cannot = || format!("cannot resume from {}", self.path.display());
        header.ensure_continues(&before).with_context(cannot)?;
        Ok(entries)
    }

    /// Begins a new job, in place of any earlier one.
    pub(crate) fn start(&mut self, header: &JournalHeader) -> Result<()> {
        // A file that is no journal is not ours to replace.
        self.read::<IgnoredAny>()?;
        self.file.set_len(0).with_context(|| format!("cannot write {}", self.path.display()))?;
        self.append(header)
    }

    pub(crate) fn append(&mut self, entry: &impl Serialize) -> Result<()> {
        jsonl::append_to(&self.file, entry).with_context(|| format!("cannot write {}", self.path.display()))
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    fn header(settings: &[(&str, u32)]) -> JournalHeader {
        let mut header = JournalHeader::new();
        settings.iter().for_each(|&(name, value)| header.set(name, value));
        header
    }

    #[test]
    fn a_setting_that_changes_comes_or_goes_is_named() {
        let before = header(&[("a", 1), ("b", 2), ("c", 3)]);
        let now = header(&[("b", 2), ("c", 4), ("d", 5)]);
        assert_eq!(
            now.ensure_continues(&before).unwrap_err().to_string(),
            "the settings differ:\n  a was `1` and is now `none`\n  c was `3` and is now `4`\n  \
             d was `none` and is now `5`"
        );
        assert!(
            now.ensure_agrees(&before).unwrap_err().to_string().ends_with(":\n  c was `3` and is now `4`")
        );
    }

    #[test]
    fn only_a_format_that_records_the_timeout_is_held_to_it() {
        let goes_on = |format| {
            header(&[("--timeout", 5)]).ensure_continues(&JournalHeader { format, ..header(&[]) }).is_ok()
        };
        assert_eq!([2, 3, 4].map(goes_on), [true, false, false]);
    }

    #[test]
    fn an_open_journal_and_a_foreign_file_are_left_alone() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("notes.resume");
        fs::write(&path, "my notes\n").unwrap();
        let mut journal = Journal::open(&path).unwrap();
        assert!(Journal::open(&path).err().unwrap().to_string().contains("another process"));
        assert!(journal.start(&header(&[])).unwrap_err().to_string().contains("notes.resume, line 1"));
        drop(journal);
        assert_eq!(fs::read_to_string(&path).unwrap(), "my notes\n");
    }
}
