//! Whether a move solves a mate problem.

use shakmaty::{Chess, Move, Position};

use crate::engine::eval::Score;

/// Mates of up to this many moves are proved here. For longer ones the player's word is taken.
const LONGEST_PROOF: i32 = 3;

/// Whether `played`, which its player scores as `score`, mates within `moves` moves. A negative
/// number is a position that is lost in so many, and the player must see just that.
pub(super) fn solves(position: &Chess, played: Move, score: Option<Score>, moves: i32) -> bool {
    let claimed = score.and_then(Score::moves_to_mate);
    if moves < 0 {
        return claimed == Some(moves);
    }
    (moves > LONGEST_PROOF && claimed.is_some_and(|claimed| (1..=moves).contains(&claimed)))
        || mates(position, played, moves.min(LONGEST_PROOF))
}

fn mates(position: &Chess, played: Move, moves: i32) -> bool {
    let mut after = position.clone();
    after.play_unchecked(played);
    let loses = |&reply: &Move| {
        let mut next = after.clone();
        next.play_unchecked(reply);
        next.legal_moves().iter().any(|&played| mates(&next, played, moves - 1))
    };
    after.is_checkmate() || (moves > 1 && !after.is_stalemate() && after.legal_moves().iter().all(loses))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::chess::{parse_fen, parse_move};

    #[test]
    fn short_mates_are_proved_and_long_ones_believed() {
        let position = parse_fen("7k/8/5K2/8/8/8/8/R7 w - - 0 1").unwrap();
        let judge = |text, claim: Option<i32>, moves| {
            let score = claim.map(|claim| -Score::mated_in(2 * claim - 1));
            solves(&position, parse_move(&position, text).unwrap(), score, moves)
        };
        assert!(judge("Kf7", None, 2) && judge("Kg6", None, 2) && judge("Kf7", None, 9));
        assert!(!judge("Kf7", Some(1), 1) && !judge("Ra8+", Some(2), 2));
        assert!(judge("Ke5", Some(6), 6) && !judge("Ke5", Some(7), 6) && !judge("Ke5", None, 6));
    }
}
