//! What the page shows of each position and move of the line on its board.

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};
use shakmaty::Position;

use super::game::{CheckedGame, GameEnd, GameRecord, Ply, to_uci};
use super::lens::{ByEvaluator, Lens, ScoreForWhite};
use super::players::PlayerList;
use crate::chess;

const DESCRIBE_TIMEOUT: Duration = Duration::from_secs(20);

#[derive(Deserialize)]
pub(super) struct DescribeRequest {
    #[serde(flatten)]
    record: GameRecord,
    net: Option<String>,
}

#[derive(Serialize)]
pub(super) struct GameDescription {
    positions: Vec<PositionInfo>,
    end: Option<GameEnd>,
}

/// A position of the game, and the move that led to it.
#[derive(Serialize)]
struct PositionInfo {
    r#move: Option<String>,
    /// The move with its number.
    label: Option<String>,
    fen: String,
    turn: String,
    /// The square of a king in check.
    check: Option<String>,
    legal: Vec<String>,
    /// Whether the rules end a game here.
    over: bool,
    scores: ByEvaluator<ScoreForWhite>,
    quiet_scores: ByEvaluator<ScoreForWhite>,
}

pub(super) fn describe(
    DescribeRequest { record, net }: DescribeRequest,
    players: &PlayerList,
) -> Result<GameDescription> {
    let CheckedGame { start, plies, endings, end } = record.check()?;
    let mut lens = Lens::new(net.as_deref(), players)?;
    let started = Instant::now();
    let mut positions = Vec::new();
    for (ply, ending) in [None].into_iter().chain(plies.iter().map(Some)).zip(endings) {
        ensure!(started.elapsed() < DESCRIBE_TIMEOUT, "scoring this game with this net takes too long");
        let position = ply.map_or(&start, |ply| &ply.after);
        let king = position.board().king_of(position.turn());
        positions.push(PositionInfo {
            r#move: ply.map(Ply::uci),
            label: ply.map(Ply::label),
            fen: chess::fen(position),
            turn: position.turn().to_string(),
            check: king.filter(|_| position.is_check()).map(|square| square.to_string()),
            legal: position.legal_moves().into_iter().map(to_uci).collect(),
            over: ending.is_some(),
            scores: lens.scores(position),
            quiet_scores: lens.quiet_scores(position),
        });
    }
    Ok(GameDescription { positions, end })
}
