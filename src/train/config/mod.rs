//! A run's TOML file as checked types. `docs/reference/config.md` documents every key.
//!
//! `document` finds and parses a file, an `overlay` is the keys of one file or of the command line,
//! and `load` lays those over the defaults in `keys`.

mod assignment;
mod check;
mod document;
mod inactive;
mod keys;
mod load;
mod overlay;
#[cfg(test)]
mod tests;

pub(crate) use assignment::{Assignment, EXTENDS, nearest_key};
pub(crate) use document::{Document, shipped_names};
pub(crate) use keys::Arithmetic;
pub(crate) use keys::{Backend, Config, Device, Method, Objective, Optimiser, Schedule, Train};
pub(crate) use load::Loaded;
pub(crate) use overlay::Overlay;
