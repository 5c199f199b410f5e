//! Opens a store, and hands out its games.

use std::fs::File;
use std::io::{Read, Seek};
use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
use shakmaty::{Chess, KnownOutcome, Move, Position};
use tercet_engine::internal::support::memory::prefetch;
use xxhash_rust::xxh3::Xxh3;

use super::codec;
use super::layout::{DISTINCT, HEADER_BYTES, MAGIC, OFFSET_BYTES, SCORED, TRAILER_BYTES, VERSION};
use super::mapping::Mapping;
use super::record::{Metadata, Record};
use crate::chess::board::BitInstructions;
use crate::support::files;

/// Whether a file starts as a store does, however soon it ends.
pub(crate) fn is_store(path: &Path) -> Result<bool> {
    let head = files::read_head(path, MAGIC.len())?;
    Ok(head.len() > 1 && MAGIC.starts_with(&head))
}

/// A store whose checksum holds. Its records are checked as they are read.
pub(in crate::data) struct Store {
    name: String,
    map: Mapping,
    index_start: usize,
    len: usize,
    flags: u8,
}

impl Store {
    /// Opens a file that starts with [`MAGIC`].
    pub(in crate::data) fn open(path: &Path) -> Result<Self> {
        let name = path.display().to_string();
        let file = File::open(path).with_context(|| format!("cannot read {name}"))?;
        Self::from_file(&file, name)
    }

    pub(in crate::data) fn from_file(file: &File, name: String) -> Result<Self> {
        let map = Mapping::new(file, &name).with_context(|| format!("cannot read {name}"))?;
        let damaged = || format!("{name} is cut short or damaged: prepare it again");
        let version = little_endian(map.get(MAGIC.len()..HEADER_BYTES).with_context(damaged)?);
        ensure!(version <= VERSION.into(), "{name} has store format {version}, from a newer Tercet");
        ensure!(
            map.starts_with(MAGIC) && version > 0 && map.len() >= HEADER_BYTES + TRAILER_BYTES,
            damaged()
        );
        let (content, trailer) = map.split_at(map.len() - TRAILER_BYTES);
        let actual = checksum(file, map.len() - 8).with_context(|| format!("cannot read {name}"))?;
        let games = little_endian(&trailer[..8]);
        let flags = trailer[8];
        ensure!(actual == little_endian(&trailer[9..]) && flags <= DISTINCT | SCORED, damaged());
        ensure!(games <= ((content.len() - HEADER_BYTES) / OFFSET_BYTES) as u64, damaged());
        let len = games as usize;
        Ok(Self { name, index_start: content.len() - len * OFFSET_BYTES, map, len, flags })
    }

    pub(in crate::data) fn len(&self) -> usize {
        self.len
    }

    /// Whether duplicates were dropped when it was written.
    pub(in crate::data) fn is_distinct(&self) -> bool {
        self.flags & DISTINCT != 0
    }

    pub(in crate::data) fn has_scores(&self) -> bool {
        self.flags & SCORED != 0
    }

    /// Where a record starts, as the index has it.
    #[inline(always)]
    fn offset(&self, index: usize) -> usize {
        if index >= self.len {
            return self.index_start;
        }
        little_endian(&self.map[self.index_start + index * OFFSET_BYTES..][..OFFSET_BYTES]) as usize
    }

    /// Starts to bring a record's entry in the index into the processor's cache.
    pub(in crate::data) fn prefetch_offset(&self, index: usize) {
        prefetch(self.map.as_ptr().wrapping_add(self.index_start + index * OFFSET_BYTES));
    }

    /// Starts to bring the two ends of a record into the processor's cache.
    pub(in crate::data) fn prefetch(&self, index: usize) {
        for offset in [self.offset(index), self.offset(index + 1)] {
            prefetch(self.map.as_ptr().wrapping_add(offset));
        }
    }

    #[inline(always)]
    pub(in crate::data) fn record(&self, index: usize) -> Result<Record<'_>> {
        let start = self.offset(index);
        let end = self.offset(index + 1);
        let bytes = self.map[..self.index_start].get(start..end).filter(|_| start >= HEADER_BYTES);
        bytes.and_then(Record::parse).ok_or_else(|| self.damaged(index))
    }

    pub(in crate::data) fn game(&self, index: usize) -> Result<StoredGame<'_>> {
        let record = self.record(index)?;
        let (start, moves) = record.start_and_moves().ok_or_else(|| self.damaged(index))?;
        Ok(StoredGame { store: self, index, record, start, moves })
    }

    /// The checksum held when it was opened, so the likely cause is a change since then.
    #[cold]
    fn damaged(&self, index: usize) -> anyhow::Error {
        anyhow!(
            "{} was cut short or overwritten while in use, or is damaged: game {} cannot be read",
            self.name,
            index + 1
        )
    }
}

/// A number of up to eight bytes.
#[inline(always)]
fn little_endian(bytes: &[u8]) -> u64 {
    let mut padded = [0; 8];
    padded[..bytes.len()].copy_from_slice(bytes);
    u64::from_le_bytes(padded)
}

/// Reads the file, not the map, so that a failing disk gives its own error.
fn checksum(mut file: &File, mut length: usize) -> std::io::Result<u64> {
    file.rewind()?;
    let mut hasher = Xxh3::new();
    let mut buffer = vec![0; length.min(1 << 18)];
    while length > 0 {
        buffer.truncate(length);
        file.read_exact(&mut buffer)?;
        hasher.update(&buffer);
        length -= buffer.len();
    }
    Ok(hasher.digest())
}

/// One game of a store, or a lone position.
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

    /// `None` for a game that is unfinished, or whose result was not earned on the board.
    pub(crate) fn outcome(&self) -> Option<KnownOutcome> {
        self.record.metadata.outcome
    }

    pub(in crate::data) fn metadata(&self) -> &Metadata {
        &self.record.metadata
    }

    pub(in crate::data) fn record(&self) -> &Record<'_> {
        &self.record
    }

    /// A hash of the start position and the moves, whatever the tags, the scores and the file.
    pub(crate) fn hash(&self) -> u64 {
        self.record.hash()
    }

    /// The number of half-moves: none for a lone position.
    pub(crate) fn plies(&self) -> usize {
        self.record.plies
    }

    /// Whether it is a table's row: a position of its own, with one move or none.
    pub(crate) fn is_row(&self) -> bool {
        self.record.is_row()
    }

    pub(crate) fn has_scores(&self) -> bool {
        self.record.has_scores()
    }

    /// White's score in the position after this many plies, from 0 to [`plies`](Self::plies). Up to
    /// [`MAX_CENTIPAWNS`](super::score::MAX_CENTIPAWNS) either way it is centipawns; beyond, a won
    /// or lost position.
    #[inline]
    pub(crate) fn score(&self, position: usize) -> Option<i16> {
        self.record.score(position)
    }

    /// Whether the move of this ply, from 0, is to be learned from. A random move of self-play is
    /// not, nor a move of the other side under the `player` filter.
    #[inline]
    pub(crate) fn is_choice(&self, ply: usize) -> bool {
        self.record.is_choice(ply)
    }

    /// Calls `visit` with each move, always a legal one, and the position before it.
    #[inline(always)]
    pub(crate) fn replay(&self, visit: impl FnMut(&Chess, Move)) -> Result<()> {
        self.replay_to_end(visit).map(drop)
    }

    /// [`replay`](Self::replay), which also returns the last position: it may have a score too.
    #[inline(always)]
    pub(crate) fn replay_to_end(&self, mut visit: impl FnMut(&Chess, Move)) -> Result<Chess> {
        let mut position = self.start();
        let mut rest = self.moves;
        let bits = BitInstructions::detect();
        for _ in 0..self.plies() {
            let played = codec::decode_move(&position, &mut rest, bits)
                .ok_or_else(|| self.store.damaged(self.index))?;
            visit(&position, played);
            position.play_unchecked(played);
        }
        if rest.is_empty() { Ok(position) } else { Err(self.store.damaged(self.index)) }
    }
}
