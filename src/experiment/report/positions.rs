//! The quiet positions, from the bundled games, on which evaluators are examined.

use std::sync::OnceLock;

use anyhow::{Result, anyhow};
use shakmaty::{Chess, Position};

use crate::data;
use crate::engine::eval::{Evaluator, Material};
use crate::engine::search::quiet_value;

const GAMES: usize = 900;
/// The first moves are the same in too many games.
const SKIPPED_PLIES: usize = 10;

/// How far the game has gone, by the number of knights, bishops, rooks and queens left.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Phase {
    Opening,
    Middlegame,
    Endgame,
}

impl Phase {
    pub(super) const ALL: [Self; 3] = [Self::Opening, Self::Middlegame, Self::Endgame];

    pub(super) fn of(position: &Chess) -> Self {
        let board = position.board();
        match (board.occupied() ^ board.pawns() ^ board.kings()).count() {
            12.. => Self::Opening,
            7.. => Self::Middlegame,
            _ => Self::Endgame,
        }
    }
}

/// One position for each phase that a game reached, game after game. It is the same on every call.
pub(super) fn quiet() -> Result<&'static [Chess]> {
    static POSITIONS: OnceLock<Result<Vec<Chess>>> = OnceLock::new();
    POSITIONS.get_or_init(gather).as_deref().map_err(|error| anyhow!("{error:#}"))
}

fn gather() -> Result<Vec<Chess>> {
    let mut positions = Vec::new();
    for (index, game) in data::first_bundled(GAMES)?.into_iter().enumerate() {
        let (mut position, mut reached) = (game.start, Vec::new());
        for played in game.moves {
            reached.push(position.clone());
            position.play_unchecked(played);
        }
        for phase in Phase::ALL {
            let of_phase: Vec<_> =
                reached.iter().skip(SKIPPED_PLIES).filter(|at| Phase::of(at) == phase).collect();
            let drawn = index % of_phase.len().max(1);
            positions.extend(of_phase[drawn..].iter().copied().find(|at| is_quiet(at)).cloned());
        }
    }
    Ok(positions)
}

/// No check, and no material to win at once.
fn is_quiet(position: &Chess) -> bool {
    !position.is_check() && quiet_value(&mut Material, position) == Material.evaluate(position)
}
