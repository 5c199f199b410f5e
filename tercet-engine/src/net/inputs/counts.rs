//! How many pieces of each role there are, and how a lone bishop sits with the pawns.

use shakmaty::Bitboard;

use super::flags::{OneHot, flag_if};
use super::set::{Bits, InputSet};
use super::side::{BISHOP, KNIGHT, PAWN, QUEEN, ROOK, Side};

pub(super) const SET: InputSet =
    InputSet { name: "counts", version: 1, planes: 1, bits: Bits::Flags, most_active: 8 };

const PAWNS: OneHot = OneHot::new(0, 0..=8);
const KNIGHTS: OneHot = OneHot::new(9, 0..=3);
const BISHOPS: OneHot = OneHot::new(13, 0..=3);
const ROOKS: OneHot = OneHot::new(17, 0..=3);
const QUEENS: OneHot = OneHot::new(21, 0..=3);
const OUR_PAWNS_ON_COLOUR: OneHot = OneHot::new(25, 0..=8);
const THEIR_PAWNS_ON_COLOUR: OneHot = OneHot::new(34, 0..=8);
const OPPOSITE_BISHOPS: usize = 43;

/// The one plane holds these flags. Those from 25 on are off unless we have bishops on just one colour.
///
/// | flags | for |
/// |---|---|
/// | 0-8 | 0 to 8 pawns of ours |
/// | 9-24 | 0 to 3 or more knights of ours; then bishops, rooks and queens |
/// | 25-33 | 0 to 8 of our pawns on our bishop's colour |
/// | 34-42 | 0 to 8 of their pawns on that colour |
/// | 43 | they have bishops too, and all on the other colour |
#[inline(always)]
pub(super) fn planes(us: &Side, them: &Side) -> [Bitboard; SET.planes] {
    let mut flags = PAWNS.of(us.pieces[PAWN].count())
        | KNIGHTS.of(us.pieces[KNIGHT].count())
        | BISHOPS.of(us.pieces[BISHOP].count())
        | ROOKS.of(us.pieces[ROOK].count())
        | QUEENS.of(us.pieces[QUEEN].count());

    if let Some(colour) = only_colour(us.pieces[BISHOP]) {
        let their_bishops = them.pieces[BISHOP];
        flags |= OUR_PAWNS_ON_COLOUR.of((us.pieces[PAWN] & colour).count());
        flags |= THEIR_PAWNS_ON_COLOUR.of((them.pieces[PAWN] & colour).count());
        flags |= flag_if(OPPOSITE_BISHOPS, their_bishops.any() && their_bishops.is_disjoint(colour));
    }
    [flags]
}

/// All the dark squares or all the light ones, if there are `bishops` on that colour and none on the other.
#[inline(always)]
fn only_colour(bishops: Bitboard) -> Option<Bitboard> {
    let on_dark = bishops.intersects(Bitboard::DARK_SQUARES);
    let on_light = bishops.intersects(Bitboard::LIGHT_SQUARES);
    let colour = if on_dark { Bitboard::DARK_SQUARES } else { Bitboard::LIGHT_SQUARES };
    (on_dark != on_light).then_some(colour)
}
