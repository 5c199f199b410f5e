//! The engine alone, speaking UCI.
//!
//! It takes the lower folders as modules of its own, since through the library it would link libtorch.
#![allow(dead_code, unused_imports, reason = "the rest of these modules serves `tercet`")]

#[path = "../chess/mod.rs"]
mod chess;
#[path = "../data/mod.rs"]
mod data;
#[path = "../engine/mod.rs"]
mod engine;
#[path = "../net/mod.rs"]
mod net;
#[path = "../support/mod.rs"]
mod support;

fn main() -> std::process::ExitCode {
    engine::uci::main(std::env::args_os().collect()).into()
}
