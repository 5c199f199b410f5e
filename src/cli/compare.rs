//! `tercet compare`.

use anyhow::Result;

use super::flags::{self, GameFlags};
use super::progress;
use super::terminal::COLUMNS;
use crate::api::{self, CompareOptions, Hosting, MatchOptions, Player};
use crate::lab::arena::list_endings;
use crate::lab::measure::{Comparison, Rated};
use crate::lab::player::{brief, parse_count};
use crate::lab::stats::FEWEST_GAMES;

/// What a row of the ratings takes besides the name, and what a cell of the cross table takes.
const NUMBERS_WIDTH: usize = 34;
const CELL_WIDTH: usize = 5;

#[derive(clap::Args)]
#[command(after_help = flags::help())]
pub(super) struct Args {
    /// The players; a run folder is its final net, or by itself all its checkpoints
    #[arg(value_name = "PLAYER", required = true)]
    players: Vec<String>,
    /// Games for each pairing: an even number
    #[arg(long, value_name = "N", default_value_t = 40, value_parser = parse_count)]
    games: u64,
    /// Enter every checkpoint of each run folder
    #[arg(long)]
    all_checkpoints: bool,
    /// The first PLAYER meets each of the others, and they do not meet
    #[arg(long)]
    gauntlet: bool,
    /// The player whose rating is fixed, by its name or as it was given [default: the first]
    #[arg(long, value_name = "PLAYER")]
    anchor: Option<String>,
    /// The anchor's rating
    #[arg(long, value_name = "ELO", default_value_t, allow_negative_numbers = true)]
    anchor_elo: i32,
    #[command(flatten)]
    flags: GameFlags,
}

pub(super) fn run(args: Args, mut output: super::Output) -> Result<()> {
    let Args { players, games, all_checkpoints, gauntlet, anchor, anchor_elo, flags } = args;
    let players = players.iter().map(|text| text.parse()).collect::<Result<Vec<Player>, _>>()?;
    let pairing = MatchOptions { games: Some(games), ..flags.options(&mut output)? };
    let options = CompareOptions { pairing, all_checkpoints, gauntlet, anchor, anchor_elo };
    let hosting = Hosting { rescue: true, ..Hosting::default() };
    let comparison = api::hosted_compare(&players, &options, &progress::stoppable_monitor(), hosting)?;
    output.print(&comparison, || describe(&comparison.0))
}

/// The ratings, and each row's percentage against each opponent: beside them if it fits, or else below.
fn describe(comparison: &Comparison) -> String {
    let players = &comparison.players;
    let ranked: Vec<_> = (1..).zip(players).collect();
    let longest = players.iter().map(|player| player.name.chars().count()).fold("Player".len(), usize::max);
    let width = longest.min(COLUMNS - NUMBERS_WIDTH);
    let is_beside = width + NUMBERS_WIDTH + CELL_WIDTH * players.len() <= COLUMNS;
    let heads = |columns: &[(usize, &Rated)]| -> String {
        columns.iter().map(|(rank, _)| format!("{:>CELL_WIDTH$}", format!("v{rank}"))).collect()
    };
    let cells = |player: &Rated, columns: &[(usize, &Rated)]| -> String {
        columns.iter().map(|(_, other)| cell(comparison, &player.name, &other.name)).collect()
    };
    let (beside, below) = ranked.split_at(if is_beside { ranked.len() } else { 0 });

    let mut lines = vec![format!("  # {:width$}    Elo  +-95%  Games   Score {}", "Player", heads(beside))];
    for &(rank, player) in &ranked {
        let is_anchor = player.name == comparison.anchor;
        let error = if is_anchor { "anchor".into() } else { format!("{:.0}", player.elo_error) };
        let name = match player.name.chars().count() > width {
            true => format!("{}\n    {:width$}", player.name, ""),
            false => format!("{:width$}", player.name),
        };
        let elo = player.elo.round() as i64;
        let games = player.games;
        let score = 100.0 * player.score;
        lines.push(format!(
            "{rank:>3} {name} {elo:>6} {error:>6} {games:>6} {score:>6.1}% {}",
            cells(player, beside)
        ));
    }
    for columns in below.chunks(COLUMNS / CELL_WIDTH - 1) {
        lines.push(format!("\n  #{}", heads(columns)));
        lines.extend(ranked.iter().map(|(rank, player)| format!("{rank:>3}{}", cells(player, columns))));
    }
    lines.push(format!("\nEndings: {}", list_endings(&comparison.endings)));
    if comparison.repeated_games > 0 {
        lines.push(format!(
            "Repeats: {} more games were played, and do not count.",
            comparison.repeated_games
        ));
    }
    for player in players {
        lines.extend(player.scale.map(|scale| format!("Scale of {}: {}", player.name, brief(scale))));
    }
    let forfeited = players.iter().filter(|player| !player.forfeits.is_empty());
    lines.extend(
        forfeited.map(|player| format!("Forfeits by {}: {}", player.name, list_endings(&player.forfeits))),
    );
    if players.iter().any(|player| player.games < FEWEST_GAMES) {
        lines.push(format!("Too few games to trust these ratings: a player needs at least {FEWEST_GAMES}."));
    }
    lines.join("\n")
}

fn cell(comparison: &Comparison, player: &str, opponent: &str) -> String {
    let percent = comparison.cross_table.iter().find_map(|games| {
        let percent =
            (100 * games.wins + 50 * games.draws) as f64 / (games.wins + games.draws + games.losses) as f64;
        let sides = (games.player.as_str(), games.opponent.as_str());
        (sides == (player, opponent))
            .then_some(percent)
            .or((sides == (opponent, player)).then_some(100.0 - percent))
    });
    percent.map_or(format!("{:>CELL_WIDTH$}", "."), |percent| format!("{percent:>CELL_WIDTH$.0}"))
}
