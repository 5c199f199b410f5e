//! `tercet compare`.

use anyhow::Result;

use super::r#match::{list, player};
use crate::arena::Settings;
use crate::interrupt;
use crate::measure::{Comparison, Tournament};

#[derive(clap::Args)]
#[command(after_help = format!("{}\n\n{}", crate::player::PLAYER_HELP, crate::player::LIMIT_HELP))]
pub(super) struct Args {
    /// The players; a run folder stands for all its checkpoints
    #[arg(value_name = "PLAYER", required = true)]
    players: Vec<String>,
    #[command(flatten)]
    tournament: Tournament,
    #[command(flatten)]
    settings: Settings,
}

pub(super) fn run(args: Args, output: super::Output) -> Result<()> {
    let specs = args.players.iter().map(|text| player(text)).collect::<Result<Vec<_>>>()?;
    interrupt::watch();
    let comparison = args.tournament.play(&specs, &Settings { rescue: true, ..args.settings })?;
    if let Err(error) = comparison.save() {
        eprintln!("warning: {error:#}");
    }
    output.print(&comparison, || describe(&comparison))
}

/// The ratings, with a column for each opponent that holds the row's percentage against it.
fn describe(comparison: &Comparison) -> String {
    let players = &comparison.players;
    let width = players.iter().map(|player| player.name.chars().count()).fold("Player".len(), usize::max);
    let columns: String = (1..=players.len()).map(|rank| format!("{:>5}", format!("v{rank}"))).collect();
    let mut lines = vec![format!("  # {:width$}    Elo  +-95%  Games   Score {columns}", "Player")];
    for (rank, player) in (1..).zip(players) {
        let error = if player.name == comparison.anchor {
            "anchor".into()
        } else {
            format!("{:.0}", player.elo_error)
        };
        let cells: String = players.iter().map(|other| cell(comparison, &player.name, &other.name)).collect();
        let (name, elo, games, score) =
            (&player.name, player.elo.round() as i64, player.games, 100.0 * player.score);
        lines.push(format!("{rank:>3} {name:width$} {elo:>6} {error:>6} {games:>6} {score:>6.1}% {cells}"));
    }
    lines.push(format!("\nEndings: {}", list(&comparison.endings)));
    let forfeited = players.iter().filter(|player| !player.forfeits.is_empty());
    lines.extend(forfeited.map(|player| format!("Forfeits by {}: {}", player.name, list(&player.forfeits))));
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
    percent.map_or(format!("{:>5}", "."), |percent| format!("{percent:>5.0}"))
}
