//! `tercet spsa`.

use std::path::PathBuf;

use anyhow::{Result, ensure};

use super::flags::{self, PlayFlags};
use super::output::player_files;
use super::{Output, progress};
use crate::lab::player::parse_count;
use crate::lab::spsa::{self, Tuning};
use crate::support::destination::Format;

const STATE: Format = Format { extensions: &["json"], is_resumable: true };

#[derive(clap::Args)]
#[command(after_help = flags::help())]
pub(super) struct Args {
    /// The PLAYER whose options are tuned
    #[arg(default_value = "default")]
    player: String,
    /// The options, as OpenBench's SPSA input [default: all of a tune build's search]
    #[arg(long, value_name = "FILE")]
    parameters: Option<PathBuf>,
    /// How many games, in pairs
    #[arg(long, value_name = "N", default_value_t = 10_000, value_parser = parse_count)]
    games: u64,
    /// Keeps the values so far
    #[arg(short, long, value_name = "FILE", default_value = "spsa.json")]
    out: PathBuf,
    /// Go on from the values in that file
    #[arg(long)]
    resume: bool,
    /// Replace the file if it exists
    #[arg(long, conflicts_with = "resume")]
    overwrite: bool,
    #[command(flatten)]
    conditions: PlayFlags,
}

pub(super) fn run(args: Args, mut output: Output) -> Result<()> {
    ensure!(args.games.is_multiple_of(2), "--games must be even, as games are played in pairs");
    let parameters = args.parameters.as_deref().map_or_else(spsa::built_in, spsa::read)?;
    let settings = args.conditions.options().settings(&[])?;
    let mut inputs = player_files([&args.player]);
    inputs.extend(args.parameters.into_iter().chain(settings.openings.clone()));
    let out = output.destination(&args.out, STATE, args.resume || args.overwrite, &inputs)?;
    let tuning = Tuning::new(&args.player, settings.limit.to_string(), args.games / 2, parameters);
    let tuning = tuning.run(out.regular_file()?, args.resume, &settings, &progress::stoppable_monitor())?;
    output.print(&tuning, || {
        let line =
            |it: &spsa::Tuned| format!("{:<32}{:>10} -> {}\n", it.given.name, it.given.start, it.setting());
        let lines: String = tuning.parameters.iter().map(line).collect();
        let forfeits = match tuning.forfeits {
            0 => String::new(),
            count => format!("Games forfeited: {count}.\n"),
        };
        format!(
            "{lines}{forfeits}After {} games. Only a match can say that these are better.",
            2 * tuning.played
        )
    })
}
