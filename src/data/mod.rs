//! Reads any PGN, filters and de-duplicates games, and keeps them in a memory-mapped store.
//!
//! `input` turns paths into streams, `pgn`, `table` and `binary` turn those into games, `scores`
//! reads what engines made of them, `spool` runs all that in parallel, `dedup` drops duplicates, and
//! `store` is the file format. [`prepare`] writes a store; [`Games`] reads any input.

mod binary;
mod books;
mod bundled;
mod collection;
mod dedup;
mod export;
mod filters;
#[cfg(any(test, fuzzing))]
pub(crate) mod fuzz;
mod ingest;
mod input;
mod labelled;
pub(crate) mod pgn;
mod positions;
mod prepare;
mod scores;
mod spool;
mod store;
mod summary;
mod table;
#[cfg(test)]
mod tests;
mod text_files;

pub(crate) use binary::BinaryFormat;
pub(crate) use books::{read_epd, read_openings};
pub(crate) use bundled::{bundled_openings, first_bundled};
pub(crate) use collection::{Games, LonePosition};
pub(crate) use export::export;
pub(crate) use filters::Filters;
pub(crate) use input::files_in;
pub(crate) use prepare::prepare;
pub(crate) use scores::Perspective;
pub(crate) use store::{ScoredGame, StoredGame, UnfinishedStore, is_store};
pub(crate) use summary::Summary;
pub(crate) use table::{ResultCoding, ScoreUnit};
pub(crate) use text_files::{read_lines, read_segments};
