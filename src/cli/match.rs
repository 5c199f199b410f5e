//! `tercet match`.

use anyhow::{Context, Result};

use crate::arena::{Endings, Screen, Settings};
use crate::measure::{Decision, EloModel, Length, MatchResult, Sprt};

const DEFAULT_GAMES: u64 = 100;

#[derive(clap::Args)]
#[command(after_help = format!("{}\n\n{}", crate::player::PLAYER_HELP, crate::player::LIMIT_HELP))]
pub(super) struct Args {
    /// The PLAYER from whose side the result is given
    a: String,
    /// Its opponent
    b: String,
    /// How many games [default: 100; with --sprt, until it decides; with --watch, 1]
    #[arg(long, value_name = "N", value_parser = crate::player::parse_count)]
    games: Option<u64>,
    /// Stop once A is shown to be ELO0 or ELO1 stronger; ALPHA and BETA are 0.05 unless given
    #[arg(long, value_name = "ELO0,ELO1[,ALPHA,BETA]", allow_hyphen_values = true)]
    sprt: Option<Sprt>,
    /// The unit of ELO0 and ELO1
    #[arg(long, value_name = "MODEL", value_enum, default_value_t, requires = "sprt")]
    sprt_model: EloModel,
    /// Show the board, the move number and the score after each move
    #[arg(long, conflicts_with = "concurrency")]
    watch: bool,
    #[command(flatten)]
    settings: Settings,
}

/// Reads a PLAYER argument. Clap would show only the outermost part of an error.
pub(super) fn player(text: &str) -> Result<crate::player::Spec> {
    text.parse().with_context(|| format!("player `{text}`"))
}

pub(super) fn run(args: Args, output: super::Output) -> Result<()> {
    let length = match args.sprt {
        Some(test) => Length::Sprt(Sprt { model: args.sprt_model, ..test }, args.games),
        None => Length::Games(args.games.unwrap_or(if args.watch { 1 } else { DEFAULT_GAMES })),
    };
    let watch = args.watch.then_some(if output.json { Screen::Stderr } else { Screen::Stdout });
    let settings = Settings { watch, rescue: true, ..args.settings };
    let result = crate::measure::play_match(
        &player(&args.a)?,
        &player(&args.b)?,
        length,
        &settings,
        &super::progress::stoppable_monitor(),
    )?;
    output.print(&result, || describe(&result))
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
        format!("Strength  {estimate} ({meaning}), LOS {:.1}%", 100.0 * estimate.los),
    ];
    if result.games < 2 {
        // One game says nothing about strength.
        lines.truncate(2);
    } else if estimate.elo_bound.is_none() {
        let (elo, error) = (estimate.normalized_elo, estimate.normalized_elo_error);
        lines.push(format!("          normalised Elo {elo:+.1} +- {error:.1}"));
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
