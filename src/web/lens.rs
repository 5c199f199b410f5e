//! One position as the learned, heuristic and material evaluators see it.

use std::collections::BTreeMap;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use shakmaty::san::SanPlus;
use shakmaty::{Chess, Color, Position};

use super::Roster;
use super::game::uci;
use crate::eval::{AnyEvaluator, Evaluator, Score};
use crate::{games, report, search};

/// Something from each of the three evaluators.
#[derive(Serialize)]
pub(super) struct Three<T> {
    learned: T,
    heuristic: T,
    material: T,
}

/// A score from White's side.
#[derive(Serialize)]
pub(super) struct Shown {
    centipawns: i32,
    text: String,
}

impl Shown {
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
}

impl Lens {
    /// With the net of the player called `net`, or the shipped one.
    pub(super) fn new(net: Option<&str>, roster: &Roster) -> Result<Self> {
        Ok(Self { learned: roster.net(net.unwrap_or("default"))? })
    }

    fn each<T>(&mut self, mut look: impl FnMut(&mut AnyEvaluator) -> T) -> Three<T> {
        Three {
            learned: look(&mut self.learned),
            heuristic: look(&mut AnyEvaluator::Heuristic),
            material: look(&mut AnyEvaluator::Material),
        }
    }

    /// The static scores, which `tercet eval` also gives.
    pub(super) fn scores(&mut self, position: &Chess) -> Three<Shown> {
        self.each(|evaluator| Shown::new(evaluator.judge(position), position.turn()))
    }

    /// The scores once the captures in the air have been played out.
    pub(super) fn quiet_scores(&mut self, position: &Chess) -> Three<Shown> {
        self.each(|evaluator| Shown::new(settled(evaluator, position), position.turn()))
    }
}

fn settled(evaluator: &mut AnyEvaluator, position: &Chess) -> Score {
    let over = position.is_game_over() || position.halfmoves() >= 100;
    if over { evaluator.judge(position) } else { search::quiet_value(evaluator, position) }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Question {
    fen: String,
    net: Option<String>,
}

#[derive(Serialize)]
pub(super) struct Insight {
    ranking: Three<Vec<Ranked>>,
    /// Centipawns to the piece's owner, by square.
    worth: BTreeMap<String, i32>,
}

#[derive(Serialize)]
struct Ranked {
    r#move: String,
    san: String,
    score: Shown,
}

/// The legal moves, best first, by each evaluator, and each piece's worth to the net.
pub(super) fn inspect(question: Question, roster: &Roster) -> Result<Insight> {
    let position = games::parse_fen(&question.fen)?;
    let mut lens = Lens::new(question.net.as_deref(), roster)?;
    let worths = report::piece_worths(&mut lens.learned, &position);
    Ok(Insight {
        ranking: lens.each(|evaluator| rank(evaluator, &position)),
        worth: worths.into_iter().map(|(square, _, worth)| (square.to_string(), worth)).collect(),
    })
}

fn rank(evaluator: &mut AnyEvaluator, position: &Chess) -> Vec<Ranked> {
    let ranked = position.legal_moves().into_iter().map(|played| {
        let mut after = position.clone();
        let san = SanPlus::from_move_and_play_unchecked(&mut after, played).to_string();
        Ranked { r#move: uci(played), san, score: Shown::new(settled(evaluator, &after), after.turn()) }
    });
    let mut ranked: Vec<_> = ranked.collect();
    ranked.sort_by_key(|entry| entry.score.centipawns * position.turn().fold_wb(-1, 1));
    ranked
}
