//! `tercet annotate`.

use std::path::PathBuf;

use anyhow::Result;

use super::flags::PositionFlags;
use super::output::player_files;
use super::{Output, progress};
use crate::engine::eval::Score;
use crate::lab::measure::{self, Annotated};
use crate::lab::player::PLAYER_HELP;
use crate::support::destination::Format;
use crate::support::humanize::counted;

const PGN: Format = Format { extensions: &["pgn", "txt"], is_resumable: false };

#[derive(clap::Args)]
#[command(after_help = help())]
pub(super) struct Args {
    /// The games, plain or packed, or - for standard input
    pgn: PathBuf,
    /// Who scores the moves; the first also marks the mistakes
    #[arg(value_name = "PLAYER", required = true)]
    players: Vec<String>,
    /// The PGN to write, or - for standard output
    #[arg(short, long, value_name = "FILE")]
    out: PathBuf,
    /// Replace the file if it exists
    #[arg(long)]
    overwrite: bool,
    #[command(flatten)]
    flags: PositionFlags,
}

fn help() -> String {
    format!(
        "{PLAYER_HELP}\n\nWith no limit given, a player gets a million nodes a position, and an outside\n\
         engine a second."
    )
}

pub(super) fn run(args: Args, mut output: Output) -> Result<()> {
    let inputs = [vec![args.pgn.clone()], player_files(&args.players)].concat();
    let out = output.destination(&args.out, PGN, args.overwrite, &inputs)?;
    let monitor = progress::stoppable_monitor();
    let players = args.flags.load(&args.players, &monitor)?;
    let result = measure::annotate(&args.pgn, players, &out, args.flags.concurrency, &monitor)?;
    output.print(&result, || describe(&result))
}

fn describe(result: &Annotated) -> String {
    let Annotated { pgn, players, games, positions, mistakes, skipped, disagreements } = result;
    let mut lines = vec![format!(
        "Wrote {pgn}: {}, {positions} moves scored, {}",
        counted(*games, "game"),
        counted(*mistakes, "mistake")
    )];
    if *skipped > 0 {
        lines.push(format!("{skipped} more could not be read, and went in unchanged."));
    }
    if !disagreements.is_empty() {
        lines.push(format!("\nThe widest disagreements, in pawns for White, of {}:", players.join(" | ")));
    }
    for disagreement in disagreements {
        let shown = |score: &Option<i32>| {
            format!("{:>8}", score.map_or("?".into(), |score| Score(score).to_string()))
        };
        let scores: String = disagreement.scores.iter().map(shown).collect();
        lines.push(format!("  game {:<5} {:<14}{scores}", disagreement.game, disagreement.played));
    }
    lines.join("\n")
}
