//! The game store: a header, the records, an index of their offsets, and a checksummed trailer.
//! `docs/reference/formats.md` specifies it.

mod codec;
mod layout;
mod mapping;
mod reader;
mod record;
pub(super) mod score;
mod unfinished;
mod writer;

pub(super) use layout::MAGIC;
pub(super) use reader::Store;
pub(crate) use reader::{StoredGame, is_store};
pub(super) use record::{Labels, MAX_PLIES, Metadata, MoveCodes, Record};
pub(crate) use unfinished::{ScoredGame, UnfinishedStore};
pub(super) use writer::Writer;
