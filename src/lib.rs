//! Tercet learns a chess evaluation function from master games, plays with it and measures it.
//!
//! The interface is the two programs, `tercet` and `tercet-uci`, and the Python package; this library only
//! holds their code.

mod cli;
mod data;
mod experiment;
#[cfg(any(test, fuzzing))]
pub mod fuzz;
mod lab;
#[cfg(feature = "python")]
mod python;
mod support;
mod train;
mod web;

use std::ffi::OsString;

use tercet_engine::internal::{chess, engine, net};

/// Runs the `tercet` program, whose name is the first of the `arguments`, and returns its exit status.
pub fn tercet_main(arguments: Vec<OsString>) -> u8 {
    cli::main(arguments)
}
