//! The game store: a header, the records, an index of their offsets, and a checksummed trailer.
//! `docs/formats.md` specifies it.

mod codec;
mod mapping;
mod reader;
mod record;
pub(super) mod score;
mod unfinished;
mod writer;

pub(super) use reader::Store;
pub(crate) use reader::{StoredGame, is_store};
pub(super) use record::{Labels, MAX_PLIES, Metadata, MoveCodes, Record};
pub(crate) use unfinished::{ScoredGame, UnfinishedStore};
pub(super) use writer::Writer;

/// The first byte is not text, so no PGN starts like this.
pub(super) const MAGIC: &[u8; 8] = b"\x89TERCETG";
const VERSION: u32 = 2;
const HEADER_BYTES: usize = 12;
const OFFSET_BYTES: usize = 5;
/// The number of games, the flags and the checksum.
const TRAILER_BYTES: usize = 17;
/// The trailer's flag that no game is in the store twice.
const DISTINCT: u8 = 1;
/// The trailer's flag that some game has scores.
const SCORED: u8 = 2;
