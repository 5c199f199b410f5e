//! The principal variations (PVs) in engines' comments, as short games of their own.
//!
//! A search's score is the value of every position along its PV. The PVs of one game hold about ten times
//! as many positions as the game does, each with a score and a strong move that cost nothing more.

use std::collections::HashSet;

use shakmaty::zobrist::Zobrist64;
use shakmaty::{Chess, EnPassantMode, Move, Position};

use super::comment::after;
use super::game_scores::DECIDED;
use crate::chess::Game;
use crate::chess::notation::{self, Dialect};

/// A PV's last moves were hardly searched.
const SHALLOW_PLIES: usize = 3;
/// Every position of a PV has the same score, so a very long one would count for too much.
const MOST_PLIES: usize = 40;

/// The part of a PV that is new to its game.
pub(in crate::data) struct Variation {
    /// It starts from the last position that the game or an earlier PV had.
    pub(in crate::data) game: Game,
    /// White's, for each position from the start on. Those that are not new have none.
    pub(in crate::data) scores: Vec<Option<i16>>,
}

/// The variations of a game that has these `comments`, each after so many plies, and these `scores` for White.
pub(in crate::data) fn variations(
    game: &Game,
    comments: &[(usize, &[u8])],
    scores: &[Option<i16>],
) -> Vec<Variation> {
    let positions: Vec<_> = game.positions().collect();
    let mut seen: HashSet<_> = positions.iter().map(key).collect();

    let mut variations = Vec::new();
    for &(plies, comment) in comments {
        // A comment follows the move that its search chose.
        let Some(root) = plies.checked_sub(1) else { continue };
        let Some(score) = smoothed_score(scores, root) else { continue };
        let words = pv_words(comment);
        let searched = &words[..words.len().saturating_sub(SHALLOW_PLIES).min(MOST_PLIES)];
        variations.extend(new_part(&positions[root], game.moves[root], searched, score, &mut seen));
    }
    variations
}

fn key(position: &Chess) -> Zobrist64 {
    position.zobrist_hash(EnPassantMode::Legal)
}

/// The score of the position at `ply`, unless the game is decided there. Engines differ in scale and in
/// optimism, so the opponent's scores before and after it count for half, if there are both.
fn smoothed_score(scores: &[Option<i16>], ply: usize) -> Option<i16> {
    let at = |ply: usize| scores.get(ply).copied().flatten();
    let own = at(ply).filter(|score| score.abs() <= DECIDED)?;
    let (Some(before), Some(next)) = (ply.checked_sub(1).and_then(at), at(ply + 1)) else { return Some(own) };
    let bounded = |score: i16| score.clamp(-DECIDED, DECIDED);
    Some((2 * own + bounded(before) + bounded(next)) / 4)
}

/// The moves of `pv=Nf3 Nc6,`, of `pv="g1f3 b8c6"`, or of `(g1f3 b8c6)` at the comment's start.
fn pv_words(comment: &[u8]) -> Vec<&[u8]> {
    let text = after(comment, b"pv=").or_else(|| comment.trim_ascii_start().strip_prefix(b"("));
    let text = text.unwrap_or_default();
    let text = text.strip_prefix(b"\"").unwrap_or(text);
    let line = text.split(|byte| b",\")".contains(byte)).next().unwrap_or_default();
    // This also parts a move from its number, and from its mark of check.
    let words = line.split(|byte| byte.is_ascii_whitespace() || b".+#".contains(byte));
    words.filter(|word| !word.iter().all(u8::is_ascii_digit)).collect()
}

/// Follows a PV from `root`, and keeps the stretch from where it leaves the `seen` positions to where it
/// meets them again. A PV that does not start with the move `played` may be of another position.
fn new_part(
    root: &Chess,
    played: Move,
    words: &[&[u8]],
    score: i16,
    seen: &mut HashSet<Zobrist64>,
) -> Option<Variation> {
    let mut position = root.clone();
    let mut variation: Option<Variation> = None;
    for (ply, word) in words.iter().enumerate() {
        // A PV that was read back from a hash table can go astray, and is good up to there.
        let Ok(next) = notation::resolve(&position, word, Dialect::ENGLISH) else { break };
        if ply == 0 && next != played {
            break;
        }
        let before = position.clone();
        position.play_unchecked(next);
        let is_new = seen.insert(key(&position));
        if !is_new && variation.is_none() {
            continue;
        }
        let start = || Variation { game: Game { start: before, moves: Vec::new() }, scores: vec![None] };
        let variation = variation.get_or_insert_with(start);
        variation.game.moves.push(next);
        variation.scores.push(is_new.then_some(score));
        if !is_new {
            break;
        }
    }
    variation
}
