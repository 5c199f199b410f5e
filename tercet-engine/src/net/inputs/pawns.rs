//! Pawn structure, and the files and outposts that it leaves to the pieces.

use shakmaty::{Bitboard, File};

use super::side::{BISHOP, KNIGHT, PAWN, ROOK, Side};
use super::{Bits, InputSet};
use crate::chess::board::pawn_attacks_of;

pub(super) const SET: InputSet =
    InputSet { name: "pawns", version: 1, planes: 12, bits: Bits::Squares, most_active: 6 * 8 + 7 };

#[inline(always)]
pub(super) fn planes(us: &Side, them: &Side) -> [Bitboard; SET.planes] {
    let pawns = us.pieces[PAWN];
    let theirs = them.pieces[PAWN];
    let occupied = us.occupied | them.occupied;
    let files = |pawns| pawns | us.front_span(pawns) | them.front_span(pawns);
    let beside = |squares: Bitboard| squares.without(File::A).shift(-1) | squares.without(File::H).shift(1);
    let passed = us.passed_pawns(them);
    let free = passed & !them.front_span(occupied | them.attacked);
    let blocked = passed & them.forward(occupied);
    let unopposed = pawns & !passed & !them.front_span(theirs);
    let isolated = pawns & !beside(files(pawns));
    let doubled = pawns & them.front_span(pawns);
    let phalanx = pawns & beside(pawns);
    let backward = pawns & them.forward(them.attacks[PAWN] & !us.attack_span());
    // A step from attacking an enemy piece or pawn.
    let levers = pawns & them.forward(pawn_attacks_of(them.color, them.occupied) & !occupied);
    let rooks = us.pieces[ROOK] & !files(pawns);
    let half_open = rooks & files(theirs);
    let open = rooks & !files(theirs);
    let outposts = (us.pieces[KNIGHT] | us.pieces[BISHOP]) & us.attacks[PAWN] & !them.attack_span();
    [
        passed, free, blocked, unopposed, isolated, doubled, phalanx, backward, levers, half_open, open,
        outposts,
    ]
}
