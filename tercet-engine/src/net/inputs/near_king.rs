//! The pieces around a king, by their offset from it.

use shakmaty::{Bitboard, File, Rank, Square};

use super::set::{Bits, InputSet};
use super::side::{ROLES, ROLES_BUT_KING, Side};
use crate::net::placement::QUEENSIDE;

pub(super) const SET: InputSet = InputSet {
    name: "near_king",
    version: 1,
    planes: ROLES_BUT_KING + ROLES,
    bits: Bits::Squares,
    // Five squares by five, less the king's own.
    most_active: 24,
};

const FIRST_OF_THEIRS: usize = ROLES_BUT_KING;

/// For each square, those up to two steps of a king from it.
static NEAR: [Bitboard; 64] = {
    let mut near = [Bitboard::EMPTY; 64];
    let mut square = 0;
    while square < 64 {
        near[square] = within_two_steps(square);
        square += 1;
    }
    near
};

/// Planes 0 to 4 hold our pawns, knights, bishops, rooks and queens within two steps of our king, and planes 5
/// to 10 hold their pieces there, from pawns to king.
///
/// The squares are all shifted, as if our king stood on its [`anchor`]. So "our pawn is just in front of our
/// king" is one input, wherever the king is on its wing.
#[inline(always)]
pub(super) fn planes(us: &Side, them: &Side) -> [Bitboard; SET.planes] {
    let near = NEAR[us.king as usize];
    let anchor = anchor(us);

    let mut planes = [Bitboard::EMPTY; SET.planes];
    planes[..FIRST_OF_THEIRS].copy_from_slice(&us.pieces[..ROLES_BUT_KING]);
    planes[FIRST_OF_THEIRS..].copy_from_slice(&them.pieces);
    for plane in &mut planes {
        *plane = shifted(*plane & near, us.king, anchor);
    }
    planes
}

/// The square of the side's third rank on the d-file or the e-file, whichever is on its king's wing. Those two
/// are mirror images, and each has room for two steps in every direction.
#[inline(always)]
fn anchor(side: &Side) -> Square {
    let file = if QUEENSIDE.contains(side.king) { File::D } else { File::E };
    Square::from_coords(file, side.color.relative_rank(Rank::Third))
}

/// Moves all `squares` by the step that leads `from` one square `to` another. None may leave the board.
#[inline(always)]
fn shifted(squares: Bitboard, from: Square, to: Square) -> Bitboard {
    // One rotation serves for a shift up the board and a shift down it, with no branch.
    let step = (to as u32).wrapping_sub(from as u32);
    Bitboard(squares.0.rotate_left(step))
}

const fn within_two_steps(centre: usize) -> Bitboard {
    let mut squares = 0;
    let mut square = 0_usize;
    while square < 64 {
        let files_apart = (square % 8).abs_diff(centre % 8);
        let ranks_apart = (square / 8).abs_diff(centre / 8);
        if files_apart <= 2 && ranks_apart <= 2 {
            squares |= 1 << square;
        }
        square += 1;
    }
    Bitboard(squares)
}
