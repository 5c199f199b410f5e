//! `tercet match`.

use std::sync::Arc;

use anyhow::Result;

use super::flags::{self, GameFlags, spec};
use super::watch::Watcher;
use super::{Output, progress};
use crate::experiment::run;
use crate::lab::arena::{Endings, Settings};
use crate::lab::measure::{self, Comparison, Length, MatchResult, ResultKind};
use crate::lab::player::{Spec, parse_count};
use crate::lab::stats::{Decision, EloModel, FEWEST_GAMES, Sprt};
use crate::support::progress::Monitor;
use crate::train::run_folder::RunFolder;

const DEFAULT_GAMES: u64 = 100;

#[derive(clap::Args)]
#[command(after_help = flags::help())]
pub(super) struct Args {
    /// The PLAYER from whose side the result is given
    pub(super) a: String,
    /// Its opponent
    pub(super) b: String,
    /// How many games [default: 100; with --sprt, until it decides; with --watch, 1]
    #[arg(long, value_name = "N", value_parser = parse_count)]
    games: Option<u64>,
    /// Stop once A is shown to be ELO0 or ELO1 stronger; ALPHA and BETA are 0.05 unless given
    #[arg(long, value_name = "ELO0,ELO1[,ALPHA,BETA]", allow_hyphen_values = true)]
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
    let players = [spec(&args.a)?, spec(&args.b)?];
    let (length, settings) = conditions(args, &mut output)?;
    let result = play(&players, length, &settings, &progress::stoppable_monitor())?;
    output.print(&result, || describe(&result))
}

pub(super) fn conditions(args: Args, output: &mut Output) -> Result<(Length, Settings)> {
    let model = match args.sprt_model {
        EloUnit::Normalized => EloModel::Normalized,
        EloUnit::Logistic => EloModel::Logistic,
    };
    let length = match args.sprt {
        Some(test) => Length::Sprt(Sprt { model, ..test }, args.games),
        None => Length::Games(args.games.unwrap_or(if args.watch { 1 } else { DEFAULT_GAMES })),
    };
    let mut settings = args.flags.settings(&[args.a, args.b], output)?;
    if args.watch {
        settings.spectator = Some(Arc::new(Watcher::new(!output.is_free())));
    }
    Ok((length, settings))
}

pub(super) fn play(
    [a, b]: &[Spec; 2],
    length: Length,
    settings: &Settings,
    monitor: &Monitor,
) -> Result<MatchResult> {
    let result = measure::play_match(a, b, length, settings, monitor)?;
    save(&result.comparison, ResultKind::Match);
    Ok(result)
}

/// Keeps a result with its runs, and in their reports. A folder that cannot be written must not cost
/// the user the result.
pub(super) fn save(result: &Comparison, kind: ResultKind) {
    if let Err(error) = result.save(kind) {
        progress::tell(&format!("warning: {error:#}"));
    }
    for folder in result.folders() {
        run::report(&RunFolder::new(folder), &progress::monitor());
    }
}

/// `checkmate 12, stalemate 1`.
pub(super) fn list(endings: &Endings) -> String {
    endings.iter().map(|(ending, count)| format!("{ending} {count}")).collect::<Vec<_>>().join(", ")
}

fn describe(result: &MatchResult) -> String {
    let MatchResult { players: [a, b], tally, estimate, .. } = result;
    let limits = if a.limit == b.limit { a.limit.clone() } else { format!("{} v {}", a.limit, b.limit) };
    let meaning = if estimate.elo_bound.is_some() { "a shut-out gives only a 95% bound" } else { "95%" };
    let mut lines = vec![
        format!("{} v {} ({limits})", a.name, b.name),
        format!(
            "Games     {}: {} won, {} drawn, {} lost",
            result.games, tally.wins, tally.draws, tally.losses
        ),
        format!("Score     {:.1}%, pairs {:?}", 100.0 * estimate.score, tally.pentanomial),
    ];
    if result.repeated_games > 0 {
        lines.push(format!("Repeats   {} more games were played, and do not count", result.repeated_games));
    }
    let pairs = result.games / 2;
    if pairs > 0 && result.identical_pairs == pairs {
        lines.push("Strength  not measured: each pair was the same game, played twice".into());
    } else if estimate.too_few_games {
        lines.push(format!(
            "Strength  too few games to tell: play at least {FEWEST_GAMES}, and better hundreds"
        ));
    } else {
        lines.push(format!("Strength  {estimate} ({meaning}), LOS {:.1}%", 100.0 * estimate.los));
        if estimate.elo_bound.is_none() {
            let (elo, error) = (estimate.normalized_elo, estimate.normalized_elo_error);
            lines.push(format!("          normalised Elo {elo:+.1} +- {error:.1}"));
        }
    }
    if let Some(sprt) = result.sprt {
        let unit = if sprt.test.model == EloModel::Logistic { "Elo" } else { "normalised Elo" };
        let decision = match sprt.decision {
            Decision::H0 => "H0 accepted",
            Decision::H1 => "H1 accepted",
            Decision::Undecided => "undecided",
        };
        lines.push(format!(
            "SPRT      {decision}: LLR {:.2} ({:.2}, {:.2}) for [{}, {}] {unit}",
            sprt.llr, sprt.lower_bound, sprt.upper_bound, sprt.test.elo0, sprt.test.elo1
        ));
    }
    lines.push(format!("Endings   {}", list(&result.endings)));
    let forfeited = result.players.iter().filter(|side| !side.forfeits.is_empty());
    lines.extend(forfeited.map(|side| format!("Forfeits  by {}: {}", side.name, list(&side.forfeits))));
    lines.join("\n")
}
