//! One input: where its bytes are, and how they are opened.

use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::archive::{Indexed, is_volume};
use super::sniff::{FileFilter, HEAD_BYTES};
use super::unpack::{BinaryInput, ReadText, Unpacker};
use crate::data::store::is_store;
use crate::data::summary::Warnings;
use crate::support::files;
use crate::support::progress::Progress;

/// One file to read.
pub(in crate::data) struct Input {
    pub(in crate::data) name: String,
    origin: Origin,
    /// Which of the user's paths it came from.
    pub(in crate::data) argument: usize,
    /// Its size, unless it is a pipe.
    pub(in crate::data) bytes: Option<u64>,
}

/// Where an input's bytes are.
enum Origin {
    Store(PathBuf),
    File(PathBuf),
    StandardInput,
    Embedded(&'static [u8]),
}

impl Input {
    pub(in crate::data) fn embedded(name: &str, bytes: &'static [u8]) -> Self {
        Self {
            name: name.to_owned(),
            origin: Origin::Embedded(bytes),
            argument: 0,
            bytes: Some(bytes.len() as u64),
        }
    }

    pub(in crate::data) fn file(path: &Path, argument: usize) -> Result<Self> {
        let name = path.display().to_string();
        if name == "-" {
            return Ok(Self {
                name: "standard input".to_owned(),
                origin: Origin::StandardInput,
                argument,
                bytes: None,
            });
        }
        let metadata = fs::metadata(path).with_context(|| format!("cannot read {name}"))?;
        // A pipe cannot be looked into and then read again.
        let origin = if metadata.is_file() && is_store(path)? { Origin::Store } else { Origin::File };
        Ok(Self {
            name,
            origin: origin(path.to_owned()),
            argument,
            bytes: metadata.is_file().then_some(metadata.len()),
        })
    }

    /// Its path, or `-` if it has none.
    pub(super) fn into_path(self) -> PathBuf {
        match self.origin {
            Origin::Store(path) | Origin::File(path) => path,
            _ => "-".into(),
        }
    }

    /// Its path, if it is a store.
    pub(in crate::data) fn store(&self) -> Option<&Path> {
        if let Origin::Store(path) = &self.origin { Some(path) } else { None }
    }

    /// Hands each text in the input to `read`, any binary format to `binary`, and counts the input's own bytes on `progress`.
    pub(in crate::data) fn unpack(
        &self,
        filter: FileFilter,
        scratch: &Path,
        progress: &Progress,
        read: ReadText,
        binary: Option<BinaryInput>,
    ) -> Result<Warnings> {
        let name = &*self.name;
        let warnings = Warnings::default();
        let mut unpacker =
            Unpacker { filter, read: &mut |name, stream| read(name, stream), binary, scratch, warnings };
        match &self.origin {
            Origin::File(path) | Origin::Store(path) => {
                ensure!(!is_volume(path), "{name} is one volume of a split archive: unpack it first");
                let mut file = ProgressReader(
                    File::open(path).with_context(|| format!("cannot read {name}"))?,
                    progress,
                );
                let head = self.bytes.map(|_| files::read_head(path, HEAD_BYTES)).transpose()?;
                match head.as_deref().and_then(Indexed::of) {
                    Some(kind) => unpacker.unpack_archive(name, 0, |visit| kind.read(name, file, visit))?,
                    None => unpacker.unpack(name, &mut file, 0)?,
                }
            }
            Origin::StandardInput => unpacker.unpack(name, &mut ProgressReader(io::stdin(), progress), 0)?,
            Origin::Embedded(bytes) => unpacker.unpack(name, &mut ProgressReader(*bytes, progress), 0)?,
        }
        Ok(unpacker.warnings)
    }
}

struct ProgressReader<'a, R>(R, &'a Progress);

impl<R: Read> Read for ProgressReader<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer).inspect(|&length| self.1.advance(length as u64))
    }
}

impl<R: Seek> Seek for ProgressReader<'_, R> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.0.seek(to)
    }
}
