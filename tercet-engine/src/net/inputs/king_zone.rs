//! The attack on the enemy king.

use shakmaty::{Bitboard, attacks};

use super::side::{BISHOP, KING, KNIGHT, PAWN, QUEEN, ROOK, Side, flag};
use super::{Bits, InputSet};

pub(super) const SET: InputSet =
    InputSet { name: "king_zone", version: 1, planes: 1, bits: Bits::Flags, most_active: 13 };

/// A count of one or more is a flag among several, of which the last also stands for any higher count.
///
/// | flags | for |
/// |---|---|
/// | 0-19 | for each role but the king, the squares next to their king that it attacks, to 4 |
/// | 20-23 | whether a knight, bishop, rook or queen can check from a square that they do not attack |
/// | 24-29 | those squares that we attack, and that only their king defends, to 6 |
/// | 30-35 | those that we attack twice, to 6 |
/// | 36-41 | our knights, bishops, rooks and queens that attack any of them, to 6 |
/// | 42-50 | the squares that their king can go to, from 0 to 8 |
#[inline(always)]
pub(super) fn planes(us: &Side, them: &Side) -> [Bitboard; SET.planes] {
    let ring = them.attacks[KING];
    let occupied = us.occupied | them.occupied;
    let counted = |first: usize, count: usize, most: usize| Bitboard(1 << count.min(most) >> 1 << first);
    let mut flags = flag(42 + (ring & !them.occupied & !us.attacked).count());
    for role in PAWN..=QUEEN {
        flags |= counted(4 * role, (us.attacks[role] & ring).count(), 4);
    }
    let diagonal = attacks::bishop_attacks(them.king, occupied);
    let straight = attacks::rook_attacks(them.king, occupied);
    let knight = attacks::knight_attacks(them.king);
    let safe = !us.occupied & !them.attacked;
    for (role, checks) in
        [(KNIGHT, knight), (BISHOP, diagonal), (ROOK, straight), (QUEEN, diagonal | straight)]
    {
        flags |= counted(19 + role, usize::from((us.attacks[role] & checks & safe).any()), 1);
    }
    let mut attackers = 0;
    for &(_, attacks) in &us.officers {
        attackers += usize::from(attacks.intersects(ring));
    }
    flags |= counted(24, (ring & us.attacked & !them.attacked_twice).count(), 6);
    flags |= counted(30, (ring & us.attacked_twice).count(), 6);
    [flags | counted(36, attackers, 6)]
}
