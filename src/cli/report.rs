//! `tercet report`.

use std::path::PathBuf;

use anyhow::Result;
use serde_json::json;

use crate::experiment::report;
use crate::support::destination::Format;
use crate::train::run_folder::RunFolder;

const PAGE: Format = Format { extensions: &["html", "htm"], is_resumable: false };

#[derive(clap::Args)]
pub(super) struct Args {
    /// Run folders, finished or not; several are overlaid
    #[arg(required = true, value_name = "RUN")]
    runs: Vec<PathBuf>,
    /// The page to write, or - for standard output [default: report.html, in the run's folder if there is only one run]
    #[arg(short, long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Replace the file if it exists
    #[arg(long)]
    overwrite: bool,
}

pub(super) fn run(args: Args, mut output: super::Output) -> Result<()> {
    let runs: Vec<_> = args.runs.into_iter().map(RunFolder::new).collect();
    let is_named = args.out.is_some();
    let out = args.out.unwrap_or_else(|| match &runs[..] {
        [only] => only.report(),
        _ => "report.html".into(),
    });
    let is_own = match &runs[..] {
        [only] => {
            out == only.report()
                || out.is_file() && same_file::is_same_file(&out, only.report()).unwrap_or(false)
        }
        _ => !is_named && report::is_overlay(&out),
    };
    let records = |run: &RunFolder| [run.config(), run.manifest(), run.metrics(), run.ratings()];
    let inputs: Vec<_> = runs.iter().flat_map(records).collect();
    let page = output.destination(&out, PAGE, args.overwrite || is_own, &inputs)?;
    page.write(report::render(&runs, &out)?.as_bytes())?;
    output.print(&json!({ "report": out.to_string_lossy() }), || format!("Wrote {page}"))
}
