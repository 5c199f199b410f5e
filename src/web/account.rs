//! All that the page needs to show any position of a game.

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};
use shakmaty::Position;
use shakmaty::san::SanPlus;

use super::lens::{ByEvaluator, Lens, ShownScore};
use super::moves::{coordinates, numbered};
use super::roster::Roster;
use super::sheet::{CheckedGame, GameEnd, ScoreSheet};
use crate::chess;

const LONGEST_DESCRIBING: Duration = Duration::from_secs(20);

#[derive(Deserialize)]
pub(super) struct AccountRequest {
    #[serde(flatten)]
    sheet: ScoreSheet,
    net: Option<String>,
}

#[derive(Serialize)]
pub(super) struct Account {
    positions: Vec<Reached>,
    end: Option<GameEnd>,
}

/// A position of the game, and the move that led to it.
#[derive(Serialize)]
struct Reached {
    r#move: Option<String>,
    san: Option<String>,
    /// The move with its number.
    label: Option<String>,
    fen: String,
    turn: String,
    /// The square of a king in check.
    check: Option<String>,
    legal: Vec<String>,
    /// Whether the rules end a game here.
    over: bool,
    scores: ByEvaluator<ShownScore>,
    quiet_scores: ByEvaluator<ShownScore>,
}

pub(super) fn describe(AccountRequest { sheet, net }: AccountRequest, roster: &Roster) -> Result<Account> {
    let CheckedGame { game, endings, end } = sheet.check()?;
    let (mut lens, started) = (Lens::new(net.as_deref(), roster)?, Instant::now());
    let (mut position, mut positions) = (game.start, Vec::new());
    for (played, ending) in [None].into_iter().chain(game.moves.into_iter().map(Some)).zip(endings) {
        ensure!(started.elapsed() < LONGEST_DESCRIBING, "scoring this game with this net takes too long");
        let label = played.map(|played| numbered(&position, &[played]));
        let san =
            played.map(|played| SanPlus::from_move_and_play_unchecked(&mut position, played).to_string());
        let king = position.board().king_of(position.turn());
        positions.push(Reached {
            r#move: played.map(coordinates),
            san,
            label,
            fen: chess::fen(&position),
            turn: position.turn().to_string(),
            check: king.filter(|_| position.is_check()).map(|square| square.to_string()),
            legal: position.legal_moves().into_iter().map(coordinates).collect(),
            over: ending.is_some(),
            scores: lens.scores(&position),
            quiet_scores: lens.quiet_scores(&position),
        });
    }
    Ok(Account { positions, end })
}
