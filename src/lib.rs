//! Tercet learns a chess evaluation function from master games, plays with it and measures it.
//!
//! The interface is the two programs, `tercet` and `tercet-uci`; this library only holds their code.

mod arena;
mod chess;
mod cli;
mod config;
mod eval;
mod files;
mod folder;
#[cfg(any(test, fuzzing))]
pub mod fuzz;
mod games;
mod measure;
mod monitor;
mod net;
mod page;
mod player;
mod report;
mod run;
mod sample;
mod search;
mod selfplay;
mod spsa;
mod sweep;
mod train;
mod uci;
mod web;
mod words;

use std::process::ExitCode;

/// Runs the `tercet` program on this process's arguments.
pub fn tercet_main() -> ExitCode {
    cli::main()
}

/// Runs the `tercet-uci` program on this process's arguments and standard streams.
pub fn uci_main() -> ExitCode {
    uci::main()
}
