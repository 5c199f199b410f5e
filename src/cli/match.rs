//! `tercet match`.

use std::sync::Arc;

use anyhow::Result;

use super::flags::{self, GameFlags};
use super::watch::Watcher;
use super::{Output, progress};
use crate::api::{self, Hosting, MatchOptions, Player};
use crate::lab::player::parse_count;
use crate::lab::stats::{EloModel, Sprt};

#[derive(clap::Args)]
#[command(after_help = flags::help())]
pub(super) struct Args {
    /// The PLAYER from whose side the result is given
    a: String,
    /// Its opponent
    b: String,
    /// How many games [default: 100; with --sprt, until it decides; with --watch, 1]
    #[arg(long, value_name = "N", value_parser = parse_count)]
    games: Option<u64>,
    /// Stop once A is shown to be ELO0 or ELO1 stronger; ALPHA and BETA are 0.05 unless given
    #[arg(long, value_name = "ELO0,ELO1[,ALPHA,BETA]", allow_hyphen_values = true, value_parser = Sprt::parse)]
    sprt: Option<Sprt>,
    /// The unit of ELO0 and ELO1
    #[arg(long, value_name = "MODEL", value_enum, default_value_t, requires = "sprt")]
    sprt_model: EloUnit,
    /// Show the board, the move number and the score after each move
    #[arg(long, conflicts_with = "concurrency")]
    watch: bool,
    #[command(flatten)]
    flags: GameFlags,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum EloUnit {
    /// Elo scaled by the spread of the results, so that a test's length does not depend on the draw rate
    #[default]
    Normalized,
    /// Ordinary Elo
    Logistic,
}

pub(super) fn run(args: Args, mut output: Output) -> Result<()> {
    let a: Player = args.a.parse()?;
    let b: Player = args.b.parse()?;
    let model = match args.sprt_model {
        EloUnit::Normalized => EloModel::Normalized,
        EloUnit::Logistic => EloModel::Logistic,
    };
    let sprt = args.sprt.map(|test| Sprt { model, ..test });
    let mut options = MatchOptions { games: args.games, sprt, ..args.flags.options(&mut output)? };
    let mut hosting = Hosting { rescue: true, ..Hosting::default() };
    if args.watch {
        options.for_spectator()?;
        hosting.spectator = Some(Arc::new(Watcher::new(!output.is_free())));
    }
    let result = api::play_hosted_match(&a, &b, &options, &progress::stoppable_monitor(), hosting)?;
    output.print(&result, || result.to_string())
}
