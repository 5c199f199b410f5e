//! The game store: a header, the records, an index of their offsets, and a checksummed trailer.
//! `docs/formats.md` specifies it.

mod moves;
mod record;
mod writer;

use std::fs::File;
use std::io::{Read, Seek};
use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
use memmap2::Mmap;
use shakmaty::{Chess, KnownOutcome, Move, Position};
use xxhash_rust::xxh3::Xxh3;

pub(super) use record::{Line, Record};
pub(super) use writer::Writer;

/// The first byte is not text, so no PGN starts like this.
pub(super) const MAGIC: &[u8; 8] = b"\x89TERCETG";
const VERSION: u32 = 1;
const HEADER_BYTES: usize = 12;
const OFFSET_BYTES: usize = 5;
/// The number of games, the flags and the checksum.
const TRAILER_BYTES: usize = 17;

/// A store whose checksum holds. Its records are checked as they are read.
pub(super) struct Store {
    name: String,
    map: Mmap,
    index_start: usize,
    len: usize,
    distinct: bool,
}

impl Store {
    /// Opens a file that starts with [`MAGIC`].
    pub(super) fn open(path: &Path) -> Result<Self> {
        let name = path.display().to_string();
        let file = File::open(path).with_context(|| format!("cannot read {name}"))?;
        Self::from_file(&file, name)
    }

    pub(super) fn from_file(file: &File, name: String) -> Result<Self> {
        // SAFETY: a store is never changed in place; `prepare` renames a new file over the old one.
        let map = unsafe { Mmap::map(file) }.with_context(|| format!("cannot read {name}"))?;

        let damaged = || format!("{name} is cut short or damaged: prepare it again");
        let version = little_endian(map.get(MAGIC.len()..HEADER_BYTES).with_context(damaged)?);
        ensure!(version <= VERSION.into(), "{name} has store format {version}, from a newer Tercet");
        ensure!(
            map.starts_with(MAGIC) && version > 0 && map.len() >= HEADER_BYTES + TRAILER_BYTES,
            damaged()
        );
        let (content, trailer) = map.split_at(map.len() - TRAILER_BYTES);
        let actual = checksum(file, map.len() - 8).with_context(|| format!("cannot read {name}"))?;
        ensure!(actual == little_endian(&trailer[9..]) && trailer[8] <= 1, damaged());
        let games = little_endian(&trailer[..8]);
        ensure!(games <= ((content.len() - HEADER_BYTES) / OFFSET_BYTES) as u64, damaged());
        let (len, distinct) = (games as usize, trailer[8] == 1);
        Ok(Self { name, index_start: content.len() - len * OFFSET_BYTES, map, len, distinct })
    }

    pub(super) fn len(&self) -> usize {
        self.len
    }

    /// Whether duplicates were dropped when it was written.
    pub(super) fn is_distinct(&self) -> bool {
        self.distinct
    }

    pub(super) fn record(&self, index: usize) -> Result<Record<'_>> {
        let offset = |index: usize| {
            if index >= self.len {
                return self.index_start;
            }
            little_endian(&self.map[self.index_start + index * OFFSET_BYTES..][..OFFSET_BYTES]) as usize
        };
        let bytes = self.map[..self.index_start].get(offset(index)..offset(index + 1));
        bytes.and_then(Record::parse).ok_or_else(|| self.damaged(index))
    }

    pub(super) fn game(&self, index: usize) -> Result<StoredGame<'_>> {
        let record = self.record(index)?;
        let (start, moves) = record.start_and_moves().ok_or_else(|| self.damaged(index))?;
        Ok(StoredGame { store: self, index, record, start, moves })
    }

    #[cold]
    fn damaged(&self, index: usize) -> anyhow::Error {
        anyhow!("{} is damaged at game {}: prepare it again", self.name, index + 1)
    }
}

fn little_endian(bytes: &[u8]) -> u64 {
    bytes.iter().rev().fold(0, |value, &byte| value << 8 | u64::from(byte))
}

/// Reads the file, not the map, so that a failing disk gives an error and no signal.
fn checksum(mut file: &File, mut length: usize) -> std::io::Result<u64> {
    file.rewind()?;
    let (mut hasher, mut buffer) = (Xxh3::new(), vec![0; length.min(1 << 18)]);
    while length > 0 {
        buffer.truncate(length);
        file.read_exact(&mut buffer)?;
        hasher.update(&buffer);
        length -= buffer.len();
    }
    Ok(hasher.digest())
}

/// One game of a store.
pub(crate) struct StoredGame<'a> {
    store: &'a Store,
    index: usize,
    record: Record<'a>,
    start: Chess,
    moves: &'a [u8],
}

impl StoredGame<'_> {
    /// The position before the first move.
    pub(crate) fn start(&self) -> Chess {
        self.start.clone()
    }

    /// `None` for a game that is unfinished or was lost on time.
    pub(crate) fn outcome(&self) -> Option<KnownOutcome> {
        self.record.facts.outcome
    }

    /// A hash of the start position and the moves, whatever the tags and the file.
    pub(crate) fn hash(&self) -> u64 {
        self.record.hash()
    }

    /// The number of half-moves, at least one.
    pub(crate) fn plies(&self) -> usize {
        self.record.plies
    }

    /// Calls `visit` with each move, always a legal one, and the position before it.
    pub(crate) fn replay(&self, mut visit: impl FnMut(&Chess, Move)) -> Result<()> {
        let (mut position, mut rest) = (self.start(), self.moves);
        for _ in 0..self.plies() {
            let played = moves::decode(&position, &mut rest).ok_or_else(|| self.store.damaged(self.index))?;
            visit(&position, played);
            position.play_unchecked(played);
        }
        if rest.is_empty() { Ok(()) } else { Err(self.store.damaged(self.index)) }
    }
}
