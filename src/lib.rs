//! Tercet learns a chess evaluation function from master games, plays with it and measures it.
//!
//! The interface is the two programs, `tercet` and `tercet-uci`; this library only holds their code.

mod chess;
mod cli;
mod data;
mod engine;
mod experiment;
#[cfg(any(test, fuzzing))]
pub mod fuzz;
mod lab;
mod net;
mod support;
mod train;
mod web;

use std::process::ExitCode;

/// Runs the `tercet` program on this process's arguments.
pub fn tercet_main() -> ExitCode {
    cli::main()
}

/// Runs the `tercet-uci` program on this process's arguments and standard streams.
pub fn uci_main() -> ExitCode {
    engine::uci::main()
}
