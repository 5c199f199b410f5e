//! `tercet report`.

use std::path::PathBuf;

use anyhow::Result;
use serde_json::json;

use crate::experiment::report;
use crate::net::run_folder::RunFolder;

#[derive(clap::Args)]
pub(super) struct Args {
    /// Run folders, finished or not; several are overlaid
    #[arg(required = true, value_name = "RUN")]
    runs: Vec<PathBuf>,
    /// The page to write [default: report.html, in the run's folder if there is only one run]
    #[arg(short, long, value_name = "FILE")]
    out: Option<PathBuf>,
}

pub(super) fn run(args: Args, output: super::Output) -> Result<()> {
    let runs: Vec<_> = args.runs.into_iter().map(RunFolder::new).collect();
    let out = args.out.unwrap_or_else(|| match &runs[..] {
        [only] => only.report(),
        _ => "report.html".into(),
    });
    report::write(&runs, &out)?;
    output.print(&json!({ "report": out.to_string_lossy() }), || format!("Wrote {}", out.display()))
}
