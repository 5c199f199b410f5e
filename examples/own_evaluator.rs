//! Plays an evaluator of your own against counting material, with the same search on both sides.
//!
//!     cargo run --release --no-default-features --example own_evaluator [GAMES]

use tercet::shakmaty::{Chess, Color, Position};
use tercet::{Evaluator, MatchOptions, Material, Monitor, Player, Score};

/// Material, and a few centipawns for each square that a piece attacks.
#[derive(Clone)]
struct Active;

impl Evaluator for Active {
    /// Centipawns for the side to move.
    fn evaluate(&mut self, position: &Chess) -> Score {
        let board = position.board();
        let activity = |side: Color| -> i32 {
            let pieces = board.by_color(side) & !board.pawns() & !board.kings();
            pieces.into_iter().map(|square| board.attacks_from(square).count() as i32).sum()
        };
        let lead = activity(position.turn()) - activity(!position.turn());
        Score(Material::balance(position) + 4 * lead)
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let games = std::env::args().nth(1).map_or(Ok(100), |games| games.parse())?;
    let options = MatchOptions { games: Some(games), nodes: Some(2_000), ..MatchOptions::default() };
    let mine = Player::new("active", Active)?;
    let result = tercet::play_match(&mine, &"material".parse()?, &options, &Monitor::default())?;
    println!("{result}");
    Ok(())
}
