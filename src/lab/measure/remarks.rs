//! The comments that `annotate` adds to a game.

use std::cmp::Reverse;

use crate::data::Segment;
use crate::engine::eval::Score;

/// Players who both see a won game agree, however much each makes of it.
const DECIDED_CENTIPAWNS: i32 = 1_000;
const MARKS_PER_GAME: usize = 3;
/// One disagreement lasts for some moves, and is marked once.
const PLIES_BETWEEN_MARKS: usize = 6;

/// Each player's score of one position, for White.
pub(super) type Scores = Vec<Option<Score>>;

/// Centipawns between the highest score and the lowest.
pub(super) fn gap(scores: &Scores) -> i32 {
    let values =
        || scores.iter().flatten().map(|score| score.0.clamp(-DECIDED_CENTIPAWNS, DECIDED_CENTIPAWNS));
    values().max().zip(values().min()).map_or(0, |(highest, lowest)| highest - lowest)
}

/// The plies of a game at which the gap is widest, the widest first.
pub(super) fn widest_gaps(scores: &[Scores]) -> Vec<usize> {
    let mut plies: Vec<_> = (0..scores.len()).filter(|&ply| gap(&scores[ply]) > 0).collect();
    plies.sort_by_key(|&ply| Reverse(gap(&scores[ply])));
    let mut chosen: Vec<usize> = Vec::new();
    for ply in plies {
        if chosen.len() < MARKS_PER_GAME
            && chosen.iter().all(|other| other.abs_diff(ply) >= PLIES_BETWEEN_MARKS)
        {
            chosen.push(ply);
        }
    }
    chosen
}

/// The text of a game, with `{[%eval 0.35] default +0.35, material +1.00}` after each move. The
/// command is the first player's, and is left out of a game that has such commands already.
pub(super) fn insert(segment: &Segment, names: &[String], scores: &[Scores], marked: &[usize]) -> Vec<u8> {
    let (mut text, mut copied) = (Vec::new(), 0);
    let has_commands = memchr::memmem::find(&segment.text, b"[%eval").is_some();
    for (ply, (&end, scores)) in segment.move_ends.iter().zip(scores).enumerate() {
        let command = scores[0].filter(|_| !has_commands).map_or(String::new(), eval_command);
        let named = |(name, score): (&String, &Option<Score>)| {
            let name = name.replace(|c: char| c.is_control() || "{}[]%".contains(c), " ");
            format!("{name} {}", score.map_or("?".into(), |score| score.to_string()))
        };
        let mut comment = command + &names.iter().zip(scores).map(named).collect::<Vec<_>>().join(", ");
        if marked.contains(&ply) {
            comment += "; they disagree";
        }
        text.extend(&segment.text[copied..end]);
        text.extend(format!(" {{{comment}}}").bytes());
        copied = end;
        // A move a line, or lines would grow past what readers take. `%` must not start one.
        if matches!(segment.text[end..], [b' ', next, ..] if next != b'%' && next != b'\n') {
            text.push(b'\n');
            copied += 1;
        }
    }
    text.extend(&segment.text[copied..]);
    text
}

/// As Lichess writes it. A mate on the board has none.
fn eval_command(score: Score) -> String {
    match score.moves_to_mate() {
        Some(0) => String::new(),
        Some(moves) => format!("[%eval #{moves}] "),
        None => format!("[%eval {:.2}] ", f64::from(score.0) / 100.0),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_lasting_disagreement_is_marked_once_and_a_won_game_not_at_all() {
        let mut scores = vec![vec![Some(Score(0)); 2]; 40];
        for (ply, score) in [(3, 200), (4, 300), (5, 250), (12, -80), (20, 90), (30, 10)] {
            scores[ply][1] = Some(Score(score));
        }
        scores[38] = vec![Some(Score(1_200)), Some(-Score::mated_in(3))];
        scores[39][0] = None;
        assert_eq!(widest_gaps(&scores), [4, 20, 12]);
    }
}
