//! `tercet selfplay`.

use std::num::NonZeroU32;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result};

use super::flags::{TimeoutFlag, parse_concurrency};
use super::output::{RESUMABLE_STORE, player_files};
use super::{Output, progress};
use crate::data;
use crate::lab::player::{Limit, PLAYER_HELP, parse_count, parse_depth, parse_seconds};
use crate::lab::selfplay::{Amount, GameOptions, SelfPlay, SelfPlaySummary, StartFrom};
use crate::support::humanize::{counted, grouped};

#[derive(clap::Args)]
#[command(after_help = PLAYER_HELP)]
pub(super) struct Args {
    /// Who plays both sides
    player: String,
    /// The store to write; until it is whole, its games are in STORE.resume
    #[arg(short, long, value_name = "STORE")]
    out: PathBuf,
    /// How many games
    #[arg(long, value_name = "N", default_value_t = 1000, value_parser = parse_count)]
    games: u64,
    /// Start games for this long instead
    #[arg(long, value_name = "S", value_parser = parse_seconds, conflicts_with = "games")]
    seconds: Option<Duration>,
    /// Nodes a move, after which no deeper search starts [default: 5000]
    #[arg(long, value_name = "N", value_parser = parse_count)]
    nodes: Option<u64>,
    /// Plies a move
    #[arg(long, value_name = "N", value_parser = parse_depth)]
    depth: Option<u32>,
    /// A PGN or EPD book, `startpos` or `chess960`; whole games count as --from-games [default: the
    /// bundled lines]
    #[arg(long, value_name = "PATH")]
    openings: Option<PathBuf>,
    /// Start from random positions of these games: stores, PGN or folders; with none, the bundled games
    #[arg(long, value_name = "PATH", num_args = 0.., conflicts_with = "openings")]
    from_games: Option<Vec<PathBuf>>,
    /// Random moves at the start of each game
    #[arg(long, value_name = "N", default_value_t = 4, value_parser = clap::value_parser!(u32).range(..=1000))]
    random_plies: u32,
    /// The share of the later moves that are random; a game with one has no result
    #[arg(long, value_name = "SHARE", default_value_t = 0.0, value_parser = parse_share)]
    random_share: f64,
    /// End a game, with no result, after this many moves by each side
    #[arg(long, value_name = "N")]
    max_moves: Option<NonZeroU32>,
    /// End a game, with no result, at a score past this many centipawns
    #[arg(long, value_name = "CP")]
    stop_at: Option<u32>,
    /// Decides the starts and every random choice
    #[arg(long, value_name = "N", default_value_t)]
    seed: u64,
    /// Keep the games that are there, and play the rest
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

fn parse_share(text: &str) -> Result<f64> {
    text.parse().ok().filter(|share| (0.0..=1.0).contains(share)).context("expected a number from 0 to 1")
}

pub(super) fn run(args: Args, mut output: Output) -> Result<()> {
    let Args {
        nodes, depth, random_plies, random_share, max_moves, stop_at, seed, resume, concurrency, ..
    } = args;
    let mut games = args.from_games.clone().unwrap_or_default();
    games.extend(args.openings.clone().filter(|path| path.exists()));
    let inputs = [data::files_in(&games)?, player_files([&args.player])].concat();
    output.destination(&args.out, RESUMABLE_STORE, resume || args.overwrite, &inputs)?.regular_file()?;
    let monitor = progress::stoppable_monitor();
    let player =
        args.timeout.load(&[args.player], Limit { nodes, depth, ..Limit::default() }, &monitor)?.remove(0);
    let job = SelfPlay {
        store: args.out,
        amount: args.seconds.map_or(Amount::Games(args.games), Amount::Time),
        from: args.from_games.map_or(StartFrom::Openings(args.openings), StartFrom::Games),
        options: GameOptions { random_plies, random_share, max_moves, stop_at },
        seed,
        resume,
        overwrite: args.overwrite,
        concurrency,
        timeout: args.timeout.into(),
    };
    let summary = job.run(player, &monitor)?;
    output.print(&summary, || describe(&summary))
}

fn describe(summary: &SelfPlaySummary) -> String {
    let SelfPlaySummary { store, player, limit, seconds, .. } = summary;
    let played = summary.games - summary.resumed_from;
    let [games, new_games] = [summary.games, played].map(|count| counted(count, "game"));
    let [plies, scored, open] = [summary.plies, summary.scored, summary.without_outcome].map(grouped);
    let [rate, quiet_rate] =
        [summary.scored_per_second, summary.quiet_per_second].map(|rate| grouped(rate as u64));
    let mut text = format!("Wrote {store}: {games}, {plies} plies, {scored} scored positions");
    if played > 0 {
        text += &format!(
            "\n{player} ({limit}) played {new_games} in {seconds:.1} s, {open} without a result.\n\
             {rate} scored positions a second, of which {quiet_rate} are quiet."
        );
    }
    if summary.failures > 0 {
        text += &format!("\nThe engine's faults cut {} short.", counted(summary.failures, "game"));
    }
    text
}
