//! The quiet positions, from the bundled games, on which evaluators are examined.

use std::sync::OnceLock;

use anyhow::{Result, anyhow};
use shakmaty::{Chess, Position};

use crate::data::ScoredGame;
use crate::engine::eval::{Evaluator, Material};
use crate::engine::search::quiet_value;

const GAMES: usize = 20_000;
/// The first moves are the same in too many games.
const SKIPPED_PLIES: usize = 10;
/// Neighbouring positions say the same. It is odd, so that the sides take turns to move.
const PLIES_APART: usize = 21;
/// Enough for a scatter plot.
const FEW: usize = 2_200;

/// Positions, game after game, and each one's result for White: 1, 0.5 or 0.
#[derive(Default)]
pub(super) struct QuietPositions {
    pub(super) positions: Vec<Chess>,
    pub(super) results: Vec<f64>,
}

/// They are the same on every call.
pub(super) fn with_results() -> Result<&'static QuietPositions> {
    static POSITIONS: OnceLock<Result<QuietPositions>> = OnceLock::new();
    let gathered = POSITIONS.get_or_init(|| Ok(gather(ScoredGame::first_bundled(GAMES)?)));
    gathered.as_ref().map_err(|error| anyhow!("{error:#}"))
}

/// The first few of them.
pub(super) fn quiet() -> Result<&'static [Chess]> {
    Ok(&with_results()?.positions[..FEW])
}

fn gather(games: Vec<ScoredGame>) -> QuietPositions {
    let mut quiet = QuietPositions::default();
    for (index, ScoredGame { game, outcome, .. }) in games.into_iter().enumerate() {
        let Some(outcome) = outcome else { continue };
        let result = outcome.winner().map_or(0.5, |winner| winner.fold_wb(1.0, 0.0));
        let mut position = game.start;
        for (ply, played) in game.moves.into_iter().enumerate() {
            let is_picked = ply >= SKIPPED_PLIES && (index + ply).is_multiple_of(PLIES_APART);
            if is_picked && is_quiet(&position) {
                quiet.positions.push(position.clone());
                quiet.results.push(result);
            }
            position.play_unchecked(played);
        }
    }
    quiet
}

/// No check, and no material to win at once.
fn is_quiet(position: &Chess) -> bool {
    !position.is_check() && quiet_value(&mut Material, position) == Material.evaluate(position)
}

#[test]
fn a_game_without_a_result_gives_no_positions() {
    let games = ScoredGame::first_bundled(10).unwrap();
    assert!(!gather(games.clone()).positions.is_empty());
    let unfinished = games.into_iter().map(|game| ScoredGame { outcome: None, ..game });
    assert!(gather(unfinished.collect()).positions.is_empty());
}
