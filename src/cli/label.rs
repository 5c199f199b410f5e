//! `tercet label`.

use std::path::PathBuf;

use anyhow::Result;

use super::flags::{TimeoutFlag, parse_concurrency};
use super::output::{RESUMABLE_STORE, player_files};
use super::{Output, progress};
use crate::data;
use crate::lab::label::{Labelling, LabellingSummary};
use crate::lab::player::{Limit, PLAYER_HELP, parse_count, parse_depth};
use crate::lab::store_output::Earlier;
use crate::support::humanize::{counted, grouped};
use crate::support::shard::Shard;

#[derive(clap::Args)]
#[command(after_help = PLAYER_HELP)]
pub(super) struct Args {
    /// Stores, PGN files, files of positions or folders
    #[arg(required = true)]
    games: Vec<PathBuf>,
    /// Whose scores they get, in place of any that they have
    player: String,
    /// The store to write; until it is whole, its games are in STORE.resume
    #[arg(short, long, value_name = "STORE")]
    out: PathBuf,
    /// Nodes a position, after which no deeper search starts [default: 5000]
    #[arg(long, value_name = "N", value_parser = parse_count)]
    nodes: Option<u64>,
    /// Plies a position
    #[arg(long, value_name = "N", value_parser = parse_depth)]
    depth: Option<u32>,
    /// Take every Nth game from the Ith on: one machine's part of the work, or a sample
    #[arg(long, value_name = "I/N", default_value = "1/1")]
    shard: Shard,
    /// Keep the games that are there, and label the rest
    #[arg(long)]
    resume: bool,
    /// Replace the file if it exists
    #[arg(long, conflicts_with = "resume")]
    overwrite: bool,
    /// Games at a time [default: the cores divided by the player's threads]
    #[arg(long, value_name = "N", value_parser = parse_concurrency)]
    concurrency: Option<u64>,
    #[command(flatten)]
    timeout: TimeoutFlag,
}

pub(super) fn run(args: Args, mut output: Output) -> Result<()> {
    let inputs = [data::files_in(&args.games)?, player_files([&args.player])].concat();
    output.destination(&args.out, RESUMABLE_STORE, args.resume || args.overwrite, &inputs)?.regular_file()?;
    let monitor = progress::stoppable_monitor();
    let limit = Limit { nodes: args.nodes, depth: args.depth, ..Limit::default() };
    let player = args.timeout.load(&[args.player], limit, &monitor)?.remove(0);
    let job = Labelling {
        games: args.games,
        shard: args.shard,
        store: args.out,
        earlier: Earlier { resume: args.resume, overwrite: args.overwrite },
        concurrency: args.concurrency,
        timeout: args.timeout.into(),
    };
    let summary = job.run(player, &monitor)?;
    output.print(&summary, || describe(&summary))
}

fn describe(summary: &LabellingSummary) -> String {
    let LabellingSummary { store, player, limit, seconds, .. } = summary;
    let games = counted(summary.games, "game");
    let mut text = format!("Wrote {store}: {games}, {} scored positions", grouped(summary.scored));
    if summary.games > summary.resumed_from {
        let new_games = counted(summary.games - summary.resumed_from, "game");
        let rate = grouped(summary.scored_per_second as u64);
        text += &format!(
            "\n{player} ({limit}) labelled {new_games} in {seconds:.1} s, at {rate} positions a second."
        );
    }
    if summary.failures > 0 {
        text += &format!("\nThe engine's faults left {} partly unscored.", counted(summary.failures, "game"));
    }
    text
}
