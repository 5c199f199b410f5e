//! The chances of a win, a draw and a loss that `UCI_ShowWDL` shows. `scripts/fit-wdl` fits the curve.

use shakmaty::{Bitboard, Board, Chess, Color, Move, Position, Role};

use crate::chess::board::value;
use crate::engine::eval::{Score, is_drawn_by_material};

/// The lead, in centipawns, that wins half of the shipped net's games, as the terms of [`by_material`].
const CENTRE: [f64; 3] = [204.6, -339.7, 194.6];
/// Centipawns that multiply the odds of a win by e, likewise.
const WIDTH: [f64; 3] = [43.5, -42.5, 46.5];
/// Of both sides at the start, in centipawns.
const FULL_MATERIAL: i32 = 7_800;

/// A parabola in the share of the material that is left on the board.
fn by_material([constant, linear, square]: [f64; 3], board: &Board) -> f64 {
    let worth = |role: Role| value(role) * board.by_role(role).count() as i32;
    let material: i32 = Role::ALL.into_iter().map(worth).sum();
    let share = f64::from(material.min(FULL_MATERIAL)) / f64::from(FULL_MATERIAL);
    constant + linear * share + square * share * share
}

/// Thousandths of wins, draws and losses for the side to move at `root`, whose `line` has this `score`.
pub(super) fn wdl(root: &Chess, line: &[Move], score: Score) -> [u32; 3] {
    if score > Score::MAX_EVAL {
        return [1000, 0, 0];
    }
    if score < -Score::MAX_EVAL {
        return [0, 0, 1000];
    }
    let mut end = root.clone();
    let mut reaches_draw = is_drawn(&end);
    for &played in line {
        end.play_unchecked(played);
        reaches_draw |= is_drawn(&end);
    }
    let centre = by_material(CENTRE, root.board());
    let width = by_material(WIDTH, root.board());
    // A large score says that the search has found a tactic in an ending that is usually drawn.
    if reaches_draw && f64::from(score.0.abs()) < centre {
        return [0, 1000, 0];
    }
    let wins = |side: Color, lead: Score| {
        if !can_mate(end.board(), side) {
            return 0;
        }
        let logit = (f64::from(lead.0) - centre) / width;
        (1000.0 / (1.0 + (-logit).exp())).round() as u32
    };
    let won = wins(root.turn(), score);
    let lost = wins(!root.turn(), -score);
    [won, 1000 - won - lost, lost]
}

fn is_drawn(position: &Chess) -> bool {
    is_drawn_by_material(position) || position.is_stalemate() || position.halfmoves() >= 100
}

/// Whether `side` has more than a lone knight, or bishops of one colour. Those mate only a king that its
/// own men shut in, which the search has to prove.
fn can_mate(board: &Board, side: Color) -> bool {
    let men = board.by_color(side) & !board.kings();
    let is_lone_knight = men.count() == 1 && men.is_subset(board.knights());
    let are_bishops_on = |squares: Bitboard| men.is_subset(board.bishops() & squares);
    !(is_lone_knight || are_bishops_on(Bitboard::DARK_SQUARES) || are_bishops_on(Bitboard::LIGHT_SQUARES))
}

#[cfg(test)]
mod tests {
    use shakmaty::uci::UciMove;

    use super::*;
    use crate::chess::parse_fen;

    fn position(board_and_turn: &str) -> Chess {
        parse_fen(&format!("{board_and_turn} - - 0 1")).unwrap()
    }

    #[test]
    fn the_chances_are_symmetric_and_sum_to_a_thousand_at_any_material() {
        let many_queens = position("rqqqkqqr/2pppp2/8/8/8/8/2PPPP2/RQQQKQQR w");
        for root in [Chess::new(), position("4k3/4p3/8/8/8/8/4P3/4K3 w"), many_queens] {
            for lead in -3_000..3_000 {
                let [won, drawn, lost] = wdl(&root, &[], Score(lead));
                assert_eq!(won + drawn + lost, 1000);
                assert_eq!(wdl(&root, &[], Score(-lead)), [lost, drawn, won]);
            }
        }
    }

    #[test]
    fn a_pawn_wins_more_games_on_a_full_board_than_in_an_ending() {
        let wins = |root: &Chess| wdl(root, &[], Score(100))[0];
        assert!(wins(&Chess::new()) > wins(&position("r3k3/4pp2/8/8/8/8/4PPP1/R3K3 w")) + 200);
    }

    #[test]
    fn a_side_that_cannot_mate_never_wins() {
        for rank in ["4k3", "1n2k3", "2b1k3", "3bkb2"] {
            let black_is_weak = format!("{rank}/8/8/4P3/4K3/8/8/8");
            let white_is_weak = format!("8/8/8/4k3/4p3/8/8/{}", rank.to_uppercase());
            for (board, weak, strong) in [(black_is_weak, 'b', 'w'), (white_is_weak, 'w', 'b')] {
                for lead in [-50, 0, 500] {
                    assert_eq!(wdl(&position(&format!("{board} {weak}")), &[], Score(lead))[0], 0, "{board}");
                    let [won, _, lost] = wdl(&position(&format!("{board} {strong}")), &[], Score(lead));
                    assert!(lost == 0 && (won > 0 || lead <= 0), "{board}");
                }
            }
        }
    }

    #[test]
    fn nor_does_one_that_loses_its_last_pawn_in_the_line() {
        let root = position("4k3/8/8/3p4/4K3/4P3/8/8 w");
        let capture = "e4d5".parse::<UciMove>().unwrap().to_move(&root).unwrap();
        assert!(wdl(&root, &[], Score(-50))[2] > 0);
        assert_eq!(wdl(&root, &[capture], Score(-50))[2], 0);
    }

    #[test]
    fn what_is_proven_is_certain() {
        let knight_mates = "8/8/8/8/3N4/p7/8/k1K5 b";
        assert_eq!(wdl(&position(knight_mates), &[], Score::mated_in(6)), [0, 0, 1000]);
        assert_eq!(wdl(&position("8/8/8/8/3N4/8/p7/k1K5 w"), &[], -Score::mated_in(1)), [1000, 0, 0]);
        let stalemate = position("4k3/4P3/4K3/8/8/8/8/8 b");
        assert_eq!(wdl(&stalemate, &[], Score::DRAW), [0, 1000, 0]);
    }
}
