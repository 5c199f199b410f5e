//! `tercet prepare`.

use std::path::PathBuf;

use anyhow::Result;
use serde::Serialize;

use super::Output;
use crate::games::{self, Filters, Summary};

#[derive(clap::Args)]
pub(super) struct Args {
    /// PGN files (plain, gzip, zstd, bzip2, zip or tar), stores, folders of them, or - for standard input
    #[arg(required = true, value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    /// The store to write; an older store of that name is replaced
    #[arg(short, long, value_name = "STORE")]
    out: PathBuf,
    #[command(flatten)]
    filters: Filters,
}

#[derive(Serialize)]
struct Prepared {
    store: String,
    #[serde(flatten)]
    summary: Summary,
}

pub(super) fn run(args: Args, output: Output) -> Result<()> {
    let summary = games::prepare(&args.inputs, &args.filters, &args.out)?;
    let prepared = Prepared { store: args.out.display().to_string(), summary };
    output.print(&prepared, || format!("Wrote {}: {}", prepared.store, prepared.summary))
}
