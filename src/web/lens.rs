//! One position as the learned, heuristic and material evaluators see it.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use anyhow::Result;
use serde::{Deserialize, Serialize};
use shakmaty::san::SanPlus;
use shakmaty::{Chess, Color, Position};

use super::game::to_uci;
use super::players::PlayerList;
use crate::chess::parse_fen;
use crate::engine::eval::{AnyEvaluator, Evaluator, Score, worth};
use crate::engine::search;

/// For one position's captures. A board full of queens would take millions.
const MAX_EVALUATIONS: u32 = 2_000;
/// For all the captures of one request, which only a very wide net needs.
const NET_TIMEOUT: Duration = Duration::from_secs(2);

/// Something from each of the three evaluators.
#[derive(Serialize)]
pub(super) struct ByEvaluator<T> {
    learned: T,
    heuristic: T,
    material: T,
}

/// A score from White's side.
#[derive(Serialize)]
pub(super) struct ScoreForWhite {
    centipawns: i32,
    text: String,
}

impl ScoreForWhite {
    /// `score` is `turn`'s.
    pub(super) fn new(score: Score, turn: Color) -> Self {
        let score = score.for_white(turn);
        let text = if score.moves_to_mate() == Some(0) { "mate".to_owned() } else { score.to_string() };
        Self { centipawns: score.0, text }
    }
}

/// The three evaluators.
pub(super) struct Lens {
    learned: AnyEvaluator,
    deadline: Instant,
}

impl Lens {
    /// With the net of the player called `net`, or the shipped one.
    pub(super) fn new(net: Option<&str>, players: &PlayerList) -> Result<Self> {
        let learned = players.net(net.unwrap_or("default"))?;
        Ok(Self { learned, deadline: Instant::now() + NET_TIMEOUT })
    }

    fn each<T>(&mut self, mut look: impl FnMut(&mut AnyEvaluator) -> T) -> ByEvaluator<T> {
        ByEvaluator {
            learned: look(&mut self.learned),
            heuristic: look(&mut AnyEvaluator::Heuristic),
            material: look(&mut AnyEvaluator::Material),
        }
    }

    /// The static scores, which `tercet eval` also gives.
    pub(super) fn scores(&mut self, position: &Chess) -> ByEvaluator<ScoreForWhite> {
        self.each(|evaluator| ScoreForWhite::new(evaluator.judge(position), position.turn()))
    }

    /// The scores once a quiescence search has played out the captures.
    pub(super) fn quiet_scores(&mut self, position: &Chess) -> ByEvaluator<ScoreForWhite> {
        let deadline = self.deadline;
        self.each(|evaluator| quiet_score(evaluator, position, deadline))
    }
}

/// Ends a quiescence search that goes on too long: once it is spent, every side stands pat.
#[derive(Clone)]
struct LimitedEvaluator {
    evaluator: AnyEvaluator,
    left: u32,
    deadline: Instant,
}

impl Evaluator for LimitedEvaluator {
    fn evaluate(&mut self, position: &Chess) -> Score {
        let is_late = matches!(self.evaluator, AnyEvaluator::Learned(_)) && Instant::now() > self.deadline;
        self.left = if is_late { 0 } else { self.left.saturating_sub(1) };
        if self.left == 0 { Score::MAX_EVAL } else { self.evaluator.evaluate(position) }
    }
}

/// The score after captures or, where they are too many to follow, the static one marked as rough.
fn quiet_score(evaluator: &mut AnyEvaluator, position: &Chess, deadline: Instant) -> ScoreForWhite {
    if position.is_game_over() || position.halfmoves() >= 100 {
        return ScoreForWhite::new(evaluator.judge(position), position.turn());
    }
    let mut limited = LimitedEvaluator { evaluator: evaluator.clone(), left: MAX_EVALUATIONS, deadline };
    let score = search::quiet_value(&mut limited, position);
    if limited.left > 0 {
        return ScoreForWhite::new(score.capped(), position.turn());
    }
    let shown = ScoreForWhite::new(evaluator.judge(position), position.turn());
    ScoreForWhite { text: format!("≈{}", shown.text), ..shown }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct LensRequest {
    fen: String,
    net: Option<String>,
}

#[derive(Serialize)]
pub(super) struct LensResponse {
    ranking: ByEvaluator<Vec<RankedMove>>,
    /// Centipawns to the piece's owner, by square.
    worth: BTreeMap<String, i32>,
}

#[derive(Serialize)]
struct RankedMove {
    r#move: String,
    san: String,
    score: ScoreForWhite,
}

/// The legal moves, best first, by each evaluator, and each piece's worth to the net.
pub(super) fn inspect(request: LensRequest, players: &PlayerList) -> Result<LensResponse> {
    let position = parse_fen(&request.fen)?;
    let mut lens = Lens::new(request.net.as_deref(), players)?;
    let worths = worth::piece_worths(&mut lens.learned, &position);
    let deadline = lens.deadline;
    Ok(LensResponse {
        ranking: lens.each(|evaluator| rank(evaluator, &position, deadline)),
        worth: worths.into_iter().map(|(square, _, worth)| (square.to_string(), worth)).collect(),
    })
}

fn rank(evaluator: &mut AnyEvaluator, position: &Chess, deadline: Instant) -> Vec<RankedMove> {
    let ranked = position.legal_moves().into_iter().map(|played| {
        let mut after = position.clone();
        let san = SanPlus::from_move_and_play_unchecked(&mut after, played).to_string();
        RankedMove { r#move: to_uci(played), san, score: quiet_score(evaluator, &after, deadline) }
    });
    let mut ranked: Vec<_> = ranked.collect();
    ranked.sort_by_key(|entry| entry.score.centipawns * position.turn().fold_wb(-1, 1));
    ranked
}
