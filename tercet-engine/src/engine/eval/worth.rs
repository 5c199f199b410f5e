//! What a piece is worth to an evaluator: the change in its score when the piece is lifted off.

use shakmaty::{
    Board, Chess, Color, EnPassantMode, FromSetup, Piece, Position, PositionError, Role, Square, attacks,
};

use crate::engine::eval::Evaluator;

/// The static value for `side`, whether or not the game is over.
pub fn score_for(evaluator: &mut impl Evaluator, position: &Chess, side: Color) -> i32 {
    let score = evaluator.evaluate(position).capped().0;
    if position.turn() == side { score } else { -score }
}

/// `position` with its board edited, unless the side that is not to move is then in check.
pub fn edited(position: &Chess, edit: impl FnOnce(&mut Board)) -> Option<Chess> {
    let mut setup = position.to_setup(EnPassantMode::Legal);
    edit(&mut setup.board);
    Chess::from_setup(setup, position.castles().mode())
        .or_else(PositionError::ignore_invalid_castling_rights)
        .or_else(PositionError::ignore_invalid_ep_square)
        .or_else(PositionError::ignore_impossible_check)
        .or_else(PositionError::ignore_too_much_material)
        .ok()
}

/// Each piece's worth to its owner in centipawns. Kings have none, nor has a piece whose removal
/// would leave its king to be taken.
pub fn piece_worths(evaluator: &mut impl Evaluator, position: &Chess) -> Vec<(Square, Piece, i32)> {
    let whole = score_for(evaluator, position, Color::White);
    let worth = |(square, piece): (Square, Piece)| {
        let lifted = edited(position, |board| board.discard_piece_at(square))?;
        let change = whole - score_for(evaluator, &lifted, Color::White);
        Some((square, piece, piece.color.fold_wb(change, -change)))
    };
    position.board().iter().filter(|(_, piece)| piece.role != Role::King).filter_map(worth).collect()
}

/// The score for its owner with the piece on `home` moved to each free square, or left there.
/// Squares where a pawn takes it or a king is then in check are left out: those are not quiet.
pub fn placements(evaluator: &mut impl Evaluator, position: &Chess, home: Square) -> Vec<(Square, i32)> {
    let board = position.board();
    let score = |square: Square| {
        let piece = board.piece_at(home)?;
        if attacks::pawn_attacks(piece.color, square).intersects(board.by_piece((!piece.color).pawn())) {
            return None;
        }
        let placed = edited(position, |board| {
            board.discard_piece_at(home);
            board.set_piece_at(square, piece);
        });
        Some((square, score_for(evaluator, &placed.filter(|placed| !placed.is_check())?, piece.color)))
    };
    (!board.occupied()).with(home).into_iter().filter_map(score).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::chess::{board, fen, parse_fen};
    use crate::engine::eval::Material;

    #[test]
    fn lifting_recovers_the_material_values_for_either_side_to_move() {
        for turn in ["w", "b"] {
            let fen = format!("rnbqkbnr/pppppppp/8/8/8/8/PPPPPPP1/RNBQKBNR {turn} KQkq - 0 1");
            let worths = piece_worths(&mut Material, &parse_fen(&fen).unwrap());
            assert_eq!(worths.len(), 29);
            assert!(worths.iter().all(|&(_, piece, worth)| worth == board::value(piece.role)));
        }
    }

    #[test]
    fn a_piece_that_shields_its_king_from_capture_has_no_worth() {
        let position = parse_fen("4k3/4n3/8/8/8/8/4R3/4K3 w - - 0 1").unwrap();
        assert_eq!(piece_worths(&mut Material, &position), [(Square::E2, Color::White.rook(), 500)]);
    }

    #[test]
    fn an_edited_chess960_position_keeps_its_castling_rights() {
        let position = parse_fen("1r4kr/pppppppp/8/8/8/8/PPPPPPPP/1R4KR w HBhb - 0 1").unwrap();
        let without = |square| edited(&position, |board| board.discard_piece_at(square)).unwrap();
        assert_eq!(without(Square::A2).castles().castling_rights(), position.board().rooks());
        assert!(fen(&without(Square::H1)).contains(" w Bhb "));
    }

    #[test]
    fn pieces_are_placed_only_where_the_position_stays_quiet() {
        let squares = |home| placements(&mut Material, &Chess::default(), home);
        // Its own square and three ranks: the sixth is covered by pawns.
        assert_eq!(squares(Square::B1).len(), 25);
        let of_rook = squares(Square::A8);
        assert!(of_rook.len() > 1 && of_rook.iter().all(|&(_, score)| score == 0), "{of_rook:?}");
        assert!(squares(Square::E1).contains(&(Square::E1, 0)));
    }
}
