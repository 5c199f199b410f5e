//! The `tercet` command line: argument parsing and printing, a file a command.

mod annotate;
mod bench;
mod compare;
mod demo;
mod eval;
mod export;
mod flags;
mod import;
mod label;
mod r#match;
mod output;
mod play;
mod prepare;
mod progress;
#[cfg(test)]
mod reference;
mod report;
mod sample;
mod selfplay;
mod spsa;
mod sweep;
mod terminal;
mod train;
mod watch;

use std::ffi::OsString;
use std::io::{self, ErrorKind};

use clap::{Parser, Subcommand};

use crate::support::progress::Interrupted;
use output::Output;
use terminal::{COLUMNS, tell};
#[cfg(feature = "python")]
pub(crate) use {progress::monitor_with, watch::Watcher};

/// The shell's exit status for a process ended by SIGPIPE.
const BROKEN_PIPE_STATUS: u8 = 141;

/// Learns a chess evaluation function from master games, and measures how well it plays.
#[derive(Parser)]
#[command(name = "tercet", version, max_term_width = COLUMNS)]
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
    /// Let a player play itself, into a store with scores
    Selfplay(selfplay::Args),
    /// Score the quiet positions of games with a player, into a store
    Label(label::Args),
    /// Train each combination of settings, and rank them by Elo
    Sweep(sweep::Args),
    /// Show or save the triplets that a config trains on
    Sample(sample::Args),
    /// Add players' scores to a PGN, and mark its mistakes
    Annotate(annotate::Args),
    /// Write a store or a net for other programs
    Export(export::Args),
    /// Read an engine's net, as bullet writes it, into a checkpoint
    Import(import::Args),
    /// Tune the search's parameters by self-play
    Spsa(spsa::Args),
    /// Time a net on each vector path of this processor
    Bench(bench::Args),
}

fn is_broken_pipe(error: &io::Error) -> bool {
    error.kind() == ErrorKind::BrokenPipe
}

/// Returns the exit status.
pub(crate) fn main(arguments: Vec<OsString>) -> u8 {
    let Cli { json, command } = Cli::parse_from(&arguments);
    let output = Output::new(json);
    let result = match command {
        Command::Demo(args) => demo::run(args, &arguments[0], output),
        Command::Train(args) => train::run(args, output),
        Command::Bench(args) => bench::run(args, output),
        Command::Prepare(args) => prepare::run(args, output),
        Command::Eval(args) => eval::run(args, output),
        Command::Match(args) => r#match::run(args, output),
        Command::Compare(args) => compare::run(args, output),
        Command::Report(args) => report::run(args, output),
        Command::Selfplay(args) => selfplay::run(args, output),
        Command::Label(args) => label::run(args, output),
        Command::Sweep(args) => sweep::run(args, output),
        Command::Sample(args) => sample::run(args, output),
        Command::Annotate(args) => annotate::run(args, output),
        Command::Export(args) => export::run(args, output),
        Command::Import(args) => import::run(args, output),
        Command::Spsa(args) => spsa::run(args, output),
        Command::Play(args) => play::run(args, output),
    };
    match result.map_err(crate::api::original) {
        Ok(()) => 0,
        Err(error) if error.is::<Interrupted>() => {
            tell(&format!("{error:#}"));
            progress::INTERRUPTED_STATUS
        }
        // A reader such as `head` has seen all that it wants.
        Err(error) if error.chain().filter_map(|cause| cause.downcast_ref()).any(is_broken_pipe) => {
            BROKEN_PIPE_STATUS
        }
        Err(error) => {
            tell(&format!("error: {error:#}"));
            1
        }
    }
}
