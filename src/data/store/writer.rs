//! Writes a store front to back, in bounded memory.

use std::fs::File;
use std::io::{self, BufWriter, Seek, Write};
use std::path::Path;

use xxhash_rust::xxh3::Xxh3;

use super::layout::{DISTINCT, HEADER_BYTES, MAGIC, OFFSET_BYTES, SCORED, VERSION};
use super::record::Record;

const BUFFER_BYTES: usize = 1 << 18;

/// Passes bytes on to a file and hashes them.
struct Hashing<'a>(&'a File, Xxh3);

impl Write for Hashing<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let written = self.0.write(bytes)?;
        self.1.update(&bytes[..written]);
        Ok(written)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

/// A store that is being written.
pub(in crate::data) struct Writer<'a> {
    out: BufWriter<Hashing<'a>>,
    /// The index comes after the records, and waits on disk until then.
    index: BufWriter<File>,
    offset: u64,
    games: u64,
    flags: u8,
}

impl<'a> Writer<'a> {
    pub(in crate::data) fn new(file: &'a File, scratch: &Path) -> io::Result<Self> {
        let mut out = BufWriter::with_capacity(BUFFER_BYTES, Hashing(file, Xxh3::new()));
        out.write_all(MAGIC)?;
        out.write_all(&VERSION.to_le_bytes())?;
        let index = BufWriter::with_capacity(BUFFER_BYTES, tempfile::tempfile_in(scratch)?);
        Ok(Self { out, index, offset: HEADER_BYTES as u64, games: 0, flags: 0 })
    }

    pub(in crate::data) fn push(&mut self, record: &Record) -> io::Result<()> {
        if self.offset >> (8 * OFFSET_BYTES) != 0 {
            return Err(io::Error::other("a store holds at most 1 TiB; prepare the inputs in parts"));
        }
        self.index.write_all(&self.offset.to_le_bytes()[..OFFSET_BYTES])?;
        self.offset += record.bytes.len() as u64;
        self.games += 1;
        self.flags |= if record.has_scores() { SCORED } else { 0 };
        self.out.write_all(record.bytes)
    }

    /// Ends the store. `distinct` promises that no game is in it twice.
    pub(in crate::data) fn finish(mut self, distinct: bool) -> io::Result<()> {
        let mut index = self.index.into_inner()?;
        index.rewind()?;
        io::copy(&mut index, &mut self.out)?;
        self.out.write_all(&self.games.to_le_bytes())?;
        self.out.write_all(&[self.flags | if distinct { DISTINCT } else { 0 }])?;
        self.out.flush()?;
        let checksum = self.out.get_ref().1.digest();
        self.out.write_all(&checksum.to_le_bytes())?;
        self.out.flush()
    }
}
