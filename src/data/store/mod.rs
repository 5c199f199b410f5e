//! The game store: a header, the records, an index of their offsets, and a checksummed trailer.
//! `docs/formats.md` specifies it.

mod draft;
mod layout;
mod mapping;
mod moves;
mod reader;
mod record;
pub(super) mod score;
mod start;
mod writer;

pub(crate) use draft::{ScoredGame, UnfinishedStore};
pub(super) use layout::MAGIC;
pub(super) use reader::Store;
pub(crate) use reader::{StoredGame, is_store};
pub(super) use record::{Labels, MoveCodes, Record};
pub(super) use writer::Writer;
pub(crate) use writer::ensure_replaceable;
