//! One position as the learned, heuristic and material evaluators see it.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use anyhow::Result;
use serde::{Deserialize, Serialize};
use shakmaty::san::SanPlus;
use shakmaty::{Chess, Color, Position};

use super::moves::coordinates;
use super::roster::Roster;
use crate::chess::parse_fen;
use crate::engine::eval::{AnyEvaluator, Evaluator, Score, worth};
use crate::engine::search;

/// For one position's captures. A board full of queens would take millions.
const MOST_EVALUATIONS: u32 = 2_000;
/// For all the captures of one request, which only a very wide net needs.
const LONGEST_FOR_THE_NET: Duration = Duration::from_secs(2);

/// Something from each of the three evaluators.
#[derive(Serialize)]
pub(super) struct ByEvaluator<T> {
    learned: T,
    heuristic: T,
    material: T,
}

/// A score from White's side.
#[derive(Serialize)]
pub(super) struct ShownScore {
    centipawns: i32,
    text: String,
}

impl ShownScore {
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
    pub(super) fn new(net: Option<&str>, roster: &Roster) -> Result<Self> {
        let learned = roster.net(net.unwrap_or("default"))?;
        Ok(Self { learned, deadline: Instant::now() + LONGEST_FOR_THE_NET })
    }

    fn each<T>(&mut self, mut look: impl FnMut(&mut AnyEvaluator) -> T) -> ByEvaluator<T> {
        ByEvaluator {
            learned: look(&mut self.learned),
            heuristic: look(&mut AnyEvaluator::Heuristic),
            material: look(&mut AnyEvaluator::Material),
        }
    }

    /// The static scores, which `tercet eval` also gives.
    pub(super) fn scores(&mut self, position: &Chess) -> ByEvaluator<ShownScore> {
        self.each(|evaluator| ShownScore::new(evaluator.judge(position), position.turn()))
    }

    /// The scores once the captures in the air have been played out.
    pub(super) fn quiet_scores(&mut self, position: &Chess) -> ByEvaluator<ShownScore> {
        let deadline = self.deadline;
        self.each(|evaluator| settled(evaluator, position, deadline))
    }
}

/// Ends a quiescence search that goes on too long: once it is spent, every side stands pat.
#[derive(Clone)]
struct Rationed {
    evaluator: AnyEvaluator,
    left: u32,
    deadline: Instant,
}

impl Evaluator for Rationed {
    fn evaluate(&mut self, position: &Chess) -> Score {
        let is_late = matches!(self.evaluator, AnyEvaluator::Learned(_)) && Instant::now() > self.deadline;
        self.left = if is_late { 0 } else { self.left.saturating_sub(1) };
        if self.left == 0 { Score::MAX_EVAL } else { self.evaluator.evaluate(position) }
    }
}

/// The score after captures or, where they are too many to follow, the static one marked as rough.
fn settled(evaluator: &mut AnyEvaluator, position: &Chess, deadline: Instant) -> ShownScore {
    if position.is_game_over() || position.halfmoves() >= 100 {
        return ShownScore::new(evaluator.judge(position), position.turn());
    }
    let mut rationed = Rationed { evaluator: evaluator.clone(), left: MOST_EVALUATIONS, deadline };
    let score = search::quiet_value(&mut rationed, position);
    if rationed.left > 0 {
        return ShownScore::new(score, position.turn());
    }
    let shown = ShownScore::new(evaluator.judge(position), position.turn());
    ShownScore { text: format!("≈{}", shown.text), ..shown }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct LensRequest {
    fen: String,
    net: Option<String>,
}

#[derive(Serialize)]
pub(super) struct Insight {
    ranking: ByEvaluator<Vec<RankedMove>>,
    /// Centipawns to the piece's owner, by square.
    worth: BTreeMap<String, i32>,
}

#[derive(Serialize)]
struct RankedMove {
    r#move: String,
    san: String,
    score: ShownScore,
}

/// The legal moves, best first, by each evaluator, and each piece's worth to the net.
pub(super) fn inspect(request: LensRequest, roster: &Roster) -> Result<Insight> {
    let position = parse_fen(&request.fen)?;
    let mut lens = Lens::new(request.net.as_deref(), roster)?;
    let worths = worth::piece_worths(&mut lens.learned, &position);
    let deadline = lens.deadline;
    Ok(Insight {
        ranking: lens.each(|evaluator| rank(evaluator, &position, deadline)),
        worth: worths.into_iter().map(|(square, _, worth)| (square.to_string(), worth)).collect(),
    })
}

fn rank(evaluator: &mut AnyEvaluator, position: &Chess, deadline: Instant) -> Vec<RankedMove> {
    let ranked = position.legal_moves().into_iter().map(|played| {
        let mut after = position.clone();
        let san = SanPlus::from_move_and_play_unchecked(&mut after, played).to_string();
        RankedMove { r#move: coordinates(played), san, score: settled(evaluator, &after, deadline) }
    });
    let mut ranked: Vec<_> = ranked.collect();
    ranked.sort_by_key(|entry| entry.score.centipawns * position.turn().fold_wb(-1, 1));
    ranked
}
