//! Endings that material alone draws. Masters agree a draw before them, so a net hardly sees any.

use shakmaty::{Bitboard, Board, Chess, Color, File, Position, Rank, Role, Square};

use crate::chess::board::value;

/// What is left of a lead that wins only by a blunder or a tactic, which the search should still look for.
const DRAWISH_DIVISOR: i32 = 32;
/// With more pieces than this, pawns aside, no rule below applies.
const MOST_PIECES: usize = 5;

/// What `side`'s material can do against the best defence.
#[derive(PartialEq)]
enum Chances {
    None,
    Slight,
    Real,
}

/// A value for the side to move, less what the side ahead cannot turn into a win.
#[inline(always)]
pub(super) fn damped(position: &Chess, value: i32) -> i32 {
    if has_many_pieces(position.board()) {
        return value;
    }
    match chances(position.board(), if value > 0 { position.turn() } else { !position.turn() }) {
        Chances::None => 0,
        Chances::Slight => value / DRAWISH_DIVISOR,
        Chances::Real => value,
    }
}

/// Whether neither side has the material to win.
pub fn is_drawn_by_material(position: &Chess) -> bool {
    let board = position.board();
    !has_many_pieces(board) && Color::ALL.into_iter().all(|side| chances(board, side) != Chances::Real)
}

#[inline(always)]
fn has_many_pieces(board: &Board) -> bool {
    (board.occupied() & !board.pawns()).count() > MOST_PIECES
}

fn chances(board: &Board, side: Color) -> Chances {
    let pieces = |side| board.by_color(side) & !board.pawns() & !board.kings();
    let ours = pieces(side);
    let theirs = pieces(!side);
    let pawns = board.by_piece(side.pawn());
    let bishops = ours & board.bishops();
    if pawns.any() {
        let is_wrong_corner = |file: File| {
            let corner = Square::from_coords(file, side.relative_rank(Rank::Eighth));
            let colour = if corner.is_dark() { Bitboard::DARK_SQUARES } else { Bitboard::LIGHT_SQUARES };
            pawns.is_subset(file)
                && bishops.is_disjoint(colour)
                && board.king_of(!side).is_some_and(|king| king.distance(corner) <= 1)
        };
        let is_fortress = ours == bishops && [File::A, File::H].into_iter().any(is_wrong_corner);
        // A pawn of theirs can be forced to give ours a way off the edge.
        return match (is_fortress, board.by_piece((!side).pawn()).is_empty()) {
            (true, true) => Chances::None,
            (true, false) => Chances::Slight,
            _ => Chances::Real,
        };
    }
    let worth = |pieces: Bitboard| {
        Role::ALL[1..5]
            .iter()
            .map(|&role| value(role) * (pieces & board.by_role(role)).count() as i32)
            .sum::<i32>()
    };
    let on_both_colours =
        bishops.intersects(Bitboard::DARK_SQUARES) && bishops.intersects(Bitboard::LIGHT_SQUARES);
    if worth(ours) <= value(Role::Bishop) || (ours == bishops && !on_both_colours) {
        Chances::None
    } else if ours.is_subset(board.knights()) && ours.count() == 2 {
        if board.by_color(!side).count() == 1 { Chances::None } else { Chances::Slight }
    } else if on_both_colours && theirs.is_subset(board.knights()) && theirs.count() <= 1 {
        Chances::Real
    } else if worth(ours) - worth(theirs) <= value(Role::Bishop)
        && (theirs.count() == 1 || worth(ours) < value(Role::Queen))
    {
        Chances::Slight
    } else {
        Chances::Real
    }
}

#[test]
fn the_textbook_draws_are_known_and_the_textbook_wins_are_not_taken_for_them() {
    let is_drawn =
        |board: &str| is_drawn_by_material(&crate::chess::parse_fen(&format!("{board} w - - 0 1")).unwrap());
    let against = |(white, black): (&str, &str)| {
        is_drawn(&format!("1k6/{black}{}/8/8/8/8/7K/{}{white}", 8 - black.len(), 8 - white.len()))
    };
    for ending in [
        ("NN", ""),
        ("B", "n"),
        ("R", "b"),
        ("R", "n"),
        ("R", "r"),
        ("RB", "r"),
        ("RN", "r"),
        ("Q", "q"),
        ("BN", "b"),
    ] {
        assert!(against(ending), "{ending:?}");
    }
    for ending in
        [("R", ""), ("BN", ""), ("BB", ""), ("BB", "n"), ("Q", "r"), ("Q", "bn"), ("RR", "r"), ("N", "p")]
    {
        assert!(!against(ending), "{ending:?}");
    }
    assert!(is_drawn("7k/8/6KP/8/8/8/4B3/8") && is_drawn("k7/8/8/P7/P7/8/8/K7"));
    assert!(!is_drawn("7k/8/6KP/8/8/8/8/2B5") && !is_drawn("k7/8/6KP/8/8/8/4B3/8"));
}
