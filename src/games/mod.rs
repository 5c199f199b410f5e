//! Reads any PGN, filters and de-duplicates games, and keeps them in a memory-mapped store.
//!
//! `input` turns paths into streams of text, `pgn` turns text into games, `spool` runs the two in
//! parallel, and `store` is the file format. [`prepare`] writes a store; [`Games`] reads any input.

mod bundled;
mod collection;
mod epd;
mod facts;
mod filters;
mod input;
mod openings;
mod pgn;
mod prepare;
mod seen;
mod selection;
mod spool;
mod store;
mod summary;
#[cfg(test)]
mod tests;

pub(crate) use bundled::{bundled_openings, first_bundled};
pub(crate) use collection::{Games, Source};
pub(crate) use epd::read_epd;
pub(crate) use filters::Filters;
pub(crate) use openings::read_openings;
pub(crate) use pgn::parse_pgn;
pub(crate) use prepare::prepare;

pub(crate) use summary::Summary;
