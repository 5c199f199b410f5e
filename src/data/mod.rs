//! Reads any PGN, filters and de-duplicates games, and keeps them in a memory-mapped store.
//!
//! `input` turns paths into streams of text, `pgn` and `positions` turn text into games, `scores`
//! reads what engines made of them, `spool` runs all that in parallel, and `store` is the file
//! format. [`prepare`] writes a store; [`Games`] reads any input.

mod bundled;
mod collection;
mod dedup;
mod epd;
mod export;
mod facts;
mod filters;
#[cfg(any(test, fuzzing))]
pub(crate) mod fuzz;
mod input;
mod intake;
mod names;
mod openings;
mod pgn;
mod positions;
mod prepare;
mod scores;
mod selection;
mod source;
mod spool;
mod store;
mod summary;
#[cfg(test)]
mod tests;
mod texts;
mod warnings;

pub(crate) use bundled::{bundled_openings, first_bundled};
pub(crate) use collection::Games;
pub(crate) use epd::read_epd;
pub(crate) use export::export;
pub(crate) use filters::Filters;
pub(crate) use openings::read_openings;
pub(crate) use pgn::parse_pgn;
pub(crate) use prepare::prepare;
pub(crate) use scores::Perspective;
pub(crate) use store::{ScoredGame, StoredGame, UnfinishedStore, ensure_replaceable, is_store};
pub(crate) use summary::Summary;
pub(crate) use texts::{Passage, read_lines, read_passages};
