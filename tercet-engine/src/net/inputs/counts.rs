//! How many pieces of each role there are, and how a lone bishop sits with the pawns.

use shakmaty::Bitboard;

use super::side::{BISHOP, KNIGHT, PAWN, QUEEN, Side, flag};
use super::{Bits, InputSet};

pub(super) const SET: InputSet =
    InputSet { name: "counts", version: 1, planes: 1, bits: Bits::Flags, most_active: 8 };

/// | flags | for |
/// |---|---|
/// | 0-8 | pawns |
/// | 9-24 | knights, bishops, rooks and queens, each from 0 to 3 or more |
/// | 25-33, 34-42 | with bishops on one colour only, our pawns on that colour, and theirs |
/// | 43 | and whether their bishops are all on the other colour |
#[inline(always)]
pub(super) fn planes(us: &Side, them: &Side) -> [Bitboard; SET.planes] {
    let mut flags = flag(us.pieces[PAWN].count());
    for role in KNIGHT..=QUEEN {
        flags |= flag(5 + 4 * role + us.pieces[role].count().min(3));
    }
    let [dark, light] = [Bitboard::DARK_SQUARES, Bitboard::LIGHT_SQUARES];
    let is_dark = us.pieces[BISHOP].intersects(dark);
    if is_dark != us.pieces[BISHOP].intersects(light) {
        let colour = if is_dark { dark } else { light };
        let theirs = them.pieces[BISHOP];
        flags |=
            flag(25 + (us.pieces[PAWN] & colour).count()) | flag(34 + (them.pieces[PAWN] & colour).count());
        flags |= Bitboard(u64::from(theirs.any() && theirs.is_disjoint(colour)) << 43);
    }
    [flags]
}
