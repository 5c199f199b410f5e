//! `tercet demo`.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use super::train::KeysAsFlags;
use super::{Output, progress};
use crate::experiment::report::piece_values::Worths;
use crate::experiment::run::{self, Demo, Existing};
use crate::lab::player::parse_count;
use crate::support::humanize::grouped;
use crate::train::config::Overlay;

#[derive(clap::Args)]
pub(super) struct Args {
    /// The run folder [default: runs/demo, or the first free runs/demo-N]
    #[arg(short, long, value_name = "DIR", value_parser = super::output::folder())]
    out: Option<PathBuf>,
    /// Games in the match against material
    #[arg(long, value_name = "N", default_value_t = 200, value_parser = match_length)]
    games: u64,
    /// Override a key of quick.toml, as in --set objective.quiet_leaves=false
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<String>,
    /// Continue the demo in the folder
    #[arg(long, requires = "out")]
    resume: bool,
    /// Replace the run in the folder
    #[arg(long, requires = "out", conflicts_with = "resume")]
    overwrite: bool,
    #[command(flatten)]
    _others: KeysAsFlags,
}

/// Everywhere else `--games` names the games to learn from.
fn match_length(text: &str) -> Result<u64> {
    let is_path = text.parse::<f64>().is_err() && (text.contains('.') || Path::new(text).exists());
    ensure!(
        !is_path,
        "this is the length of the match.\nTo train on your own games:\n  tercet train quick --games {text}"
    );
    parse_count(text)
}

pub(super) fn run(args: Args, program: &OsStr, output: Output) -> Result<()> {
    let out = args.out.unwrap_or_else(free_folder);
    let existing = Existing::from_flags(args.resume, args.overwrite);
    let demo =
        run::demo(&out, existing, Overlay::parse(&args.set)?, args.games, &progress::stoppable_monitor())?;
    output.print(&demo, || describe(&demo, &out, program))
}

fn free_folder() -> PathBuf {
    let mut folder = PathBuf::from("runs/demo");
    let mut number = 1;
    while folder.exists() {
        number += 1;
        folder.set_file_name(format!("demo-{number}"));
    }
    folder
}

/// `program` is as the user started it, since it may not be on the PATH.
fn describe(demo: &Demo, out: &Path, program: &OsStr) -> String {
    let run = &demo.run.trained;
    let result = &demo.result;
    let tercet = program.display();
    let out = out.display();
    format!(
        "\nThe net studied {samples} moves from {games} master games in {seconds:.0} seconds.
No position came with a score, only with the move played and the result.
Fitting its score, and the results of master games, to the material gives:

                 pawn  knight  bishop    rook   queen
    the net  {by_net}
    results  {by_results}

{verdict}

Against the same search counting material it won {wins}, drew {draws} and lost {losses}:
a score of {score:.1}%, {estimate}.

What to try next:
  see what it learned     open {report}
  play against it         {tercet} play {out}
  give it a harder match  {tercet} match {out} heuristic
  train on your games     {tercet} train default --games FILE.pgn",
        samples = grouped(run.samples),
        games = grouped(run.games),
        seconds = run.seconds,
        by_net = row(demo.values.by_net),
        by_results = row(demo.values.by_results),
        verdict = textwrap::fill(&demo.values.verdict, 80),
        wins = result.tally.wins,
        draws = result.tally.draws,
        losses = result.tally.losses,
        score = 100.0 * result.estimate.score,
        estimate = result.estimate,
        report = run.report.display(),
    )
}

fn row(worths: Worths) -> String {
    match worths {
        Some(worths) => worths.map(|worth| format!("{:8.1}", worth.pawns)).concat(),
        None => format!("{:>8}", "-").repeat(5),
    }
}
