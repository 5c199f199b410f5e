//! Which of a game's scored positions go into bulletformat and viriformat.

use anyhow::Result;
use shakmaty::{Chess, Color, Move, Position};

use super::counts::{Exported, LeftOut};
use crate::chess::board::{PackedMove, see_ge};
use crate::chess::is_chess960;
use crate::data::binary::{bullet, viri};
use crate::data::store::StoredGame;

/// Engines give such a score only to a win that they have proved, by search or by tablebase.
const DECIDED_CENTIPAWNS: i16 = 10_000;

/// Each position of a game, with the move that was played there. A game without scores gives none.
fn positions(stored: &StoredGame) -> Result<Vec<(Chess, Option<Move>)>> {
    let mut positions = Vec::new();
    if stored.has_scores() {
        let last = stored.replay_to_end(|before, played| positions.push((before.clone(), Some(played))))?;
        positions.push((last, None));
    }
    Ok(positions)
}

/// bulletformat keeps no move, so nobody could filter it later.
pub(super) fn to_bullet(stored: &StoredGame) -> Result<(Vec<u8>, Exported)> {
    let mut bytes = Vec::new();
    let mut written = Exported::default();
    for (ply, (position, played)) in positions(stored)?.into_iter().enumerate() {
        let Some(score) = stored.score(ply) else { continue };
        match (stored.outcome(), unfit_for_bullet(&position, score, played, stored.is_choice(ply))) {
            (None, _) => written.leave_out(LeftOut::NoResult, 1),
            (_, Some(reason)) => written.leave_out(reason, 1),
            (Some(outcome), None) => {
                bullet::write(&position, score, outcome, &mut bytes)?;
                written.positions += 1;
                written.games = 1;
            }
        }
    }
    Ok((bytes, written))
}

fn unfit_for_bullet(position: &Chess, score: i16, played: Option<Move>, is_choice: bool) -> Option<LeftOut> {
    let is_bare = |side: Color| position.board().by_color(side).count() == 1;
    // A random move says nothing of what the search found, so then too the board decides.
    let has_choice = played.is_some() && is_choice;
    if score.abs() >= DECIDED_CENTIPAWNS {
        Some(LeftOut::Decided)
    } else if Color::ALL.into_iter().any(is_bare) {
        Some(LeftOut::BareKing)
    } else if position.is_check() {
        Some(LeftOut::InCheck)
    } else if played.is_some_and(changes_material) || !has_choice && can_win_material(position) {
        Some(LeftOut::Capture)
    } else {
        None
    }
}

fn changes_material(played: Move) -> bool {
    played.is_capture() || played.is_promotion()
}

fn can_win_material(position: &Chess) -> bool {
    let wins = |played: Move| changes_material(played) && see_ge(position, PackedMove::from(played), 1);
    position.legal_moves().into_iter().any(wins)
}

/// Every move there has a score, so each run of scored plies becomes a game.
pub(super) fn to_viri(stored: &StoredGame) -> Result<(Vec<u8>, Exported)> {
    let mut bytes = Vec::new();
    let mut written = Exported::default();
    let mut run = Vec::new();
    for (ply, (position, played)) in positions(stored)?.into_iter().enumerate() {
        match (stored.score(ply), played, stored.outcome()) {
            (Some(score), Some(played), Some(_)) => {
                run.push((position, played, score));
                written.positions += 1;
                continue;
            }
            (Some(_), _, None) => written.leave_out(LeftOut::NoResult, 1),
            (Some(_), None, _) => written.leave_out(LeftOut::NoMove, 1),
            (None, ..) => {}
        }
        if let Some(outcome) = stored.outcome() {
            viri::write(&run, outcome, &mut bytes)?;
            run.clear();
        }
    }
    if written.positions > 0 {
        written.games = 1;
        written.chess960 = is_chess960(&stored.start()).into();
    }
    Ok((bytes, written))
}
