//! `tercet export`.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use anyhow::{Context, Result, ensure};
use serde::Serialize;

use super::import::Layout;
use super::{Output, progress};
use crate::data::{self, BinaryFormat};
use crate::net::saved;
use crate::net::{Checkpoint, Network, Quantisation};
use crate::support::destination::Format;

static STORE_EXTENSIONS: LazyLock<Vec<&str>> = LazyLock::new(|| {
    let written = BinaryFormat::EXTENSIONS.into_iter().filter(|&(_, format)| format != BinaryFormat::Binpack);
    ["pgn", "epd", "txt"].into_iter().chain(written.map(|(extension, _)| extension)).collect()
});
const NET: Format = Format { extensions: &["bin", "nnue"], is_resumable: false };

/// The rounding error is measured on the positions of this many bundled games.
const ERROR_GAMES: usize = 20;

#[derive(clap::Args)]
pub(super) struct Args {
    /// A game store; or a checkpoint or run folder of `tercet train nnue`
    #[arg(value_name = "STORE|NET")]
    input: PathBuf,
    /// The file to write, or - for standard output. A store becomes .pgn, .epd, bulletformat (.bullet,
    /// .data), viriformat (.vf, .viri) or else `FEN | score | result` lines. A net takes the layout that hobby engines read
    #[arg(short, long, value_name = "FILE")]
    out: PathBuf,
    /// Replace the file if it exists
    #[arg(long)]
    overwrite: bool,
    /// The SCALE of the engine that will read the net [default: an imported net's own, or else 400 if the
    /// weights fit]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=10_000))]
    scale: Option<u32>,
}

pub(super) fn run(args: Args, mut output: Output) -> Result<()> {
    let is_shipped = args.input == Path::new("default") && !args.input.exists();
    if is_shipped {
        return export_net(&Network::embedded_checkpoint()?, &[], &args, output);
    }
    let file = saved::checkpoint_at(&args.input)?;
    if data::is_store(&file)? {
        ensure!(args.scale.is_none(), "--scale is for a net, and {} is a game store", file.display());
        let format = Format { extensions: &STORE_EXTENSIONS, is_resumable: false };
        let out = output.destination(&args.out, format, args.overwrite, std::slice::from_ref(&file))?;
        let exported = data::export(&file, &out, &progress::stoppable_monitor())?;
        return output.print(&exported, || format!("Wrote {out}: {exported}"));
    }
    ensure!(
        Checkpoint::is_at(&file)?,
        "{} is not a game store or a checkpoint: `tercet prepare` makes a store",
        file.display()
    );
    export_net(&Checkpoint::load(&file)?, &[file], &args, output)
}

fn export_net(checkpoint: &Checkpoint, inputs: &[PathBuf], args: &Args, mut output: Output) -> Result<()> {
    #[derive(Serialize)]
    struct Exported {
        #[serde(flatten)]
        layout: Layout,
        rounding_error: Quantisation,
    }
    let out = output.destination(&args.out, NET, args.overwrite, inputs)?;
    let net =
        checkpoint.export(args.scale).with_context(|| format!("cannot export {}", args.input.display()))?;
    let games = data::first_bundled(ERROR_GAMES)?;
    let positions: Vec<_> = games.iter().flat_map(|game| game.positions().skip(1)).collect();
    out.write(&net.bytes())?;
    let rounding_error = checkpoint.rounding_error(&net, &positions);
    output.print(&Exported { layout: Layout::of(&net), rounding_error }, || {
        let Quantisation { mean_centipawns: mean, max_centipawns: most } = rounding_error;
        let layout = Layout::of(&net);
        let mut text = format!(
            "Wrote {out}: {layout}\n\
             The rounding error is {mean:.1} centipawns on average, and at most {most:.0}."
        );
        if let flags @ [_, ..] = &layout.flags()[..] {
            text += "\nThe file does not record that, so Tercet reads it rightly only through\n`tercet import` with ";
            text += &flags.join(" ");
        }
        text
    })
}
