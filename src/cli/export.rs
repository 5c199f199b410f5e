//! `tercet export`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::{Output, progress};
use crate::data;
use crate::net::run_folder;
use crate::net::{Checkpoint, Network, NnueExport};
use crate::support::files;

#[derive(clap::Args)]
pub(super) struct Args {
    /// A game store; or a checkpoint or run folder of `tercet train nnue`
    #[arg(value_name = "STORE|NET")]
    input: PathBuf,
    /// The file to write. A store becomes PGN if this ends in .pgn, and otherwise
    /// `FEN | score | result` lines. A net takes the layout that hobby engines read
    #[arg(short, long, value_name = "FILE")]
    out: PathBuf,
    /// The SCALE of the engine that will read the net, often 400 [default: the one that rounds least]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=10_000))]
    scale: Option<u32>,
}

pub(super) fn run(args: Args, output: Output) -> Result<()> {
    let is_shipped = args.input == Path::new("default") && !args.input.exists();
    if is_shipped {
        return export_net(&Network::embedded_checkpoint()?, &args, output);
    }
    let file = run_folder::checkpoint_at(&args.input)?;
    if data::is_store(&file)? {
        ensure!(args.scale.is_none(), "--scale is for a net, and {} is a game store", file.display());
        let exported = data::export(&file, &args.out, &progress::stoppable_monitor())?;
        return output.print(&exported, || format!("Wrote {}: {exported}", args.out.display()));
    }
    ensure!(
        Checkpoint::is_at(&file)?,
        "{} is not a game store or a checkpoint: `tercet prepare` makes a store",
        file.display()
    );
    export_net(&Checkpoint::load(&file)?, &args, output)
}

fn export_net(checkpoint: &Checkpoint, Args { input, out, scale }: &Args, output: Output) -> Result<()> {
    let net =
        NnueExport::new(checkpoint, *scale).with_context(|| format!("cannot export {}", input.display()))?;
    ensure!(
        !out.is_file() || !(data::is_store(out)? || Checkpoint::is_at(out)?),
        "{} is a store or a checkpoint, so it will not be overwritten",
        out.display()
    );
    files::write_atomically(out, &net.bytes)?;
    output.print(&net, || {
        let NnueExport { hidden, qa, qb, scale, .. } = net;
        let path = out.display();
        format!("Wrote {path}: (768 -> {hidden}) x 2 -> 1\nIts reader needs QA = {qa}, QB = {qb} and SCALE = {scale}.")
    })
}
