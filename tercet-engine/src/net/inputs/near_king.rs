//! The pieces around a king, by their offset from it.

use shakmaty::{Bitboard, File, Rank, Square};

use super::side::{KING, Side};
use super::{Bits, InputSet};
use crate::net::placement::QUEENSIDE;

pub(super) const SET: InputSet =
    InputSet { name: "near_king", version: 1, planes: 11, bits: Bits::Squares, most_active: 24 };

/// For each square, those up to two steps from it.
static NEAR: [Bitboard; 64] = {
    let mut near = [Bitboard::EMPTY; 64];
    let mut pair = 0_usize;
    while pair < 64 * 64 {
        let from = pair / 64;
        let to = pair % 64;
        if (from % 8).abs_diff(to % 8) <= 2 && (from / 8).abs_diff(to / 8) <= 2 {
            near[from].0 |= 1 << to;
        }
        pair += 1;
    }
    near
};

/// Our pieces but the king, then theirs, by role. They are shifted so that our king would stand on its
/// third rank, on the middle file of its wing.
#[inline(always)]
pub(super) fn planes(us: &Side, them: &Side) -> [Bitboard; SET.planes] {
    let file = if QUEENSIDE.contains(us.king) { File::D } else { File::E };
    let centre = Square::from_coords(file, us.color.relative_rank(Rank::Third));
    let near = NEAR[us.king as usize];
    let shift = (centre as u32).wrapping_sub(us.king as u32);
    let mut planes = [Bitboard::EMPTY; SET.planes];
    planes[..KING].copy_from_slice(&us.pieces[..KING]);
    planes[KING..].copy_from_slice(&them.pieces);
    for plane in &mut planes {
        *plane = Bitboard((*plane & near).0.rotate_left(shift));
    }
    planes
}
