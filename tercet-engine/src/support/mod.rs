//! Plumbing: reading files, and memory that is cheap to read at random.

pub mod files;
pub mod memory;
