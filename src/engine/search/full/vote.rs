//! Which thread's move to play.

use crate::engine::search::Info;
use crate::engine::search::value::is_proven;

/// Centipawns by which the lowest score counts as above nothing.
const FLOOR: i32 = 10;

/// Each thread votes for its move, the more the deeper it went and the better it scores. A proven
/// result needs no vote. The first line is the main thread's, and wins ties.
pub(super) fn winner(lines: &[Info]) -> usize {
    let lowest = lines.iter().map(|line| line.score.0).min().unwrap_or(0);
    let weight = |line: &Info| i64::from(line.score.0 - lowest + FLOOR) * i64::from(line.depth);
    let merit = |line: &Info| {
        let proof = if is_proven(line.score.0) { line.score.0 } else { 0 };
        // A thread that has proven a move lost outweighs those that have not seen it yet.
        let agreeing = || lines.iter().filter(|other| other.pv[0] == line.pv[0]);
        let refuted = agreeing().any(|other| other.score.0 < 0 && is_proven(other.score.0));
        (!refuted, proof, agreeing().map(weight).sum::<i64>(), line.depth)
    };
    (0..lines.len()).rev().max_by_key(|&index| merit(&lines[index])).unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use shakmaty::{Chess, Position};

    use super::*;
    use crate::engine::eval::Score;

    #[test]
    fn two_threads_outvote_one_unless_it_has_a_proof() {
        let moves = Chess::new().legal_moves();
        let line = |choice: usize, score, depth| Info {
            pv: vec![moves[choice]],
            score: Score(score),
            depth,
            ..Info::default()
        };
        assert_eq!(winner(&[line(0, 20, 9), line(0, 20, 9)]), 0);
        assert_eq!(winner(&[line(0, 22, 9), line(1, 20, 9), line(1, 20, 10)]), 2);
        assert_eq!(winner(&[line(0, 900, 9), line(0, 900, 9), line(1, 31_990, 5)]), 2);
        assert_eq!(winner(&[line(0, 50, 9), line(1, -300, 9), line(0, -31_990, 11)]), 1);
    }
}
