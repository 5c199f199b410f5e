//! `tercet export`.

use std::path::PathBuf;

use anyhow::Result;

use super::{Output, progress};
use crate::games;

#[derive(clap::Args)]
pub(super) struct Args {
    /// A game store
    #[arg(value_name = "STORE")]
    input: PathBuf,
    /// The file to write: PGN if it ends in .pgn, and otherwise `FEN | score | result` lines
    #[arg(short, long, value_name = "FILE")]
    out: PathBuf,
}

pub(super) fn run(args: Args, output: Output) -> Result<()> {
    export_store(&args, output)
}

fn export_store(args: &Args, output: Output) -> Result<()> {
    let exported = games::export(&args.input, &args.out, &progress::stoppable_monitor())?;
    output.print(&exported, || format!("Wrote {}: {exported}", args.out.display()))
}
