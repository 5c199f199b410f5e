//! The `tercet` command line: argument parsing and printing, a file a command.

mod bench;
mod compare;
mod demo;
mod eval;
mod r#match;
mod play;
mod prepare;
mod report;
mod train;

use std::io::Write;
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::{Parser, Subcommand};
use serde::Serialize;

use crate::interrupt::{self, Interrupted};

/// Learns a chess evaluation function from master games, and measures how well it plays.
#[derive(Parser)]
#[command(name = "tercet", version)]
struct Cli {
    /// Print one JSON object on standard output, and nothing else there
    #[arg(long, global = true)]
    json: bool,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Train a net on the bundled games, and play it against material
    Demo(demo::Args),
    /// Turn PGN files into a compact game store
    Prepare(prepare::Args),
    /// Train a net as a config file describes
    Train(train::Args),
    /// Score a position, or measure a player on games or a test suite
    Eval(eval::Args),
    /// Play a match between two players
    Match(r#match::Args),
    /// Play a tournament and fit ratings
    Compare(compare::Args),
    /// Write an HTML page about one or more runs
    Report(report::Args),
    /// Play or watch on a board in the browser
    Play(play::Args),
    /// Time a net on each vector path of this processor
    Bench(bench::Args),
}

/// Where a command's result goes.
#[derive(Clone, Copy)]
struct Output {
    json: bool,
}

impl Output {
    /// Prints `result` as JSON or else `text`, and flushes it.
    fn print(self, result: &impl Serialize, text: impl FnOnce() -> String) -> Result<()> {
        let printed = if self.json { serde_json::to_string(result)? } else { text() };
        let mut out = std::io::stdout().lock();
        match writeln!(out, "{}", printed.trim_end()).and_then(|()| out.flush()) {
            // A reader such as `head` has seen all that it wants.
            Err(error) if error.kind() == std::io::ErrorKind::BrokenPipe => Ok(()),
            other => other.context("cannot write to standard output"),
        }
    }
}

pub(crate) fn main() -> ExitCode {
    let Cli { json, command } = Cli::parse();
    let output = Output { json };
    let result = match command {
        Command::Demo(args) => demo::run(args, output),
        Command::Train(args) => train::run(args, output),
        Command::Bench(args) => bench::run(args, output),
        Command::Prepare(args) => prepare::run(args, output),
        Command::Eval(args) => eval::run(args, output),
        Command::Match(args) => r#match::run(args, output),
        Command::Compare(args) => compare::run(args, output),
        Command::Report(args) => report::run(args, output),
        Command::Play(args) => play::run(args, output),
    };
    match result {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) if error.is::<Interrupted>() => {
            eprintln!("{error:#}");
            ExitCode::from(interrupt::EXIT_STATUS)
        }
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}
