//! Pawn structure, and the files and outposts that it leaves to the pieces.

use shakmaty::Bitboard;

use super::set::{Bits, InputSet};
use super::side::{BISHOP, KNIGHT, PAWN, ROOK, Side, step_east, step_west};
use crate::chess::board::pawn_attacks_of;

pub(super) const SET: InputSet = InputSet {
    name: "pawns",
    version: 1,
    planes: 12,
    bits: Bits::Squares,
    // Each of eight pawns is in six planes at most, and each of seven pieces in one.
    most_active: 6 * 8 + 7,
};

/// A pawn's *stop square* is the one in front of it.
///
/// | plane | the squares of our |
/// |---|---|
/// | 0, passed | pawns with no pawn ahead on their file, and no enemy pawn ahead on the files beside it |
/// | 1, free | passed pawns whose whole way is empty and not attacked |
/// | 2, blocked | passed pawns with a piece on their stop square |
/// | 3, unopposed | pawns that are not passed, but have no enemy pawn ahead on their file |
/// | 4, isolated | pawns with no pawn of ours on the files beside them |
/// | 5, doubled | pawns with a pawn of ours ahead on their file |
/// | 6, phalanx | pawns with a pawn of ours next to them on their rank |
/// | 7, backward | pawns whose stop square an enemy pawn attacks, and no pawn of ours can ever defend |
/// | 8, levers | pawns whose stop square is empty, and from there would attack an enemy piece or pawn |
/// | 9, half-open | rooks on a file with enemy pawns only |
/// | 10, open | rooks on a file with no pawns |
/// | 11, outposts | knights and bishops that a pawn defends, and no enemy pawn can ever attack |
#[inline(always)]
pub(super) fn planes(us: &Side, them: &Side) -> [Bitboard; SET.planes] {
    let our_pawns = us.pieces[PAWN];
    let their_pawns = them.pieces[PAWN];
    let occupied = us.occupied | them.occupied;
    let our_files = whole_files(us, our_pawns);
    let their_files = whole_files(us, their_pawns);

    // "Our pawns with X ahead" are found all at once, as our pawns that stand behind X.
    let passed = us.passed_pawns(them);
    let free = passed & !us.rear_span(occupied | them.attacked);
    let blocked = passed & us.backward(occupied);
    let unopposed = our_pawns & !passed & !us.rear_span(their_pawns);
    let isolated = our_pawns & !beside(our_files);
    let doubled = our_pawns & us.rear_span(our_pawns);
    let phalanx = our_pawns & beside(our_pawns);

    let lost_stops = them.attacks[PAWN] & !us.attack_span();
    let backward = our_pawns & us.backward(lost_stops);

    // Our pawn attacks a square from just where a pawn of theirs on that square would attack.
    let attacking_stops = pawn_attacks_of(them.color, them.occupied) & !occupied;
    let levers = our_pawns & us.backward(attacking_stops);

    let unhindered_rooks = us.pieces[ROOK] & !our_files;
    let half_open = unhindered_rooks & their_files;
    let open = unhindered_rooks & !their_files;

    let minor_pieces = us.pieces[KNIGHT] | us.pieces[BISHOP];
    let outposts = minor_pieces & us.attacks[PAWN] & !them.attack_span();

    [
        passed, free, blocked, unopposed, isolated, doubled, phalanx, backward, levers, half_open, open,
        outposts,
    ]
}

/// Every square of the files that `squares` are on.
#[inline(always)]
fn whole_files(side: &Side, squares: Bitboard) -> Bitboard {
    side.rear_span(squares) | squares | side.front_span(squares)
}

/// The squares next to `squares` on their rank.
#[inline(always)]
fn beside(squares: Bitboard) -> Bitboard {
    step_west(squares) | step_east(squares)
}
