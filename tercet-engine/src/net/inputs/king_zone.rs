//! The attack on the enemy king.

use shakmaty::{Bitboard, attacks};

use super::flags::{OneHot, flag_if};
use super::set::{Bits, InputSet};
use super::side::{BISHOP, KING, KNIGHT, PAWN, QUEEN, ROOK, Side};
use super::sliders::{bishop_attacks, rook_attacks};

pub(super) const SET: InputSet =
    InputSet { name: "king_zone", version: 1, planes: 1, bits: Bits::Flags, most_active: 13 };

const PAWN_ATTACKS: OneHot = OneHot::new(0, 1..=4);
const KNIGHT_ATTACKS: OneHot = OneHot::new(4, 1..=4);
const BISHOP_ATTACKS: OneHot = OneHot::new(8, 1..=4);
const ROOK_ATTACKS: OneHot = OneHot::new(12, 1..=4);
const QUEEN_ATTACKS: OneHot = OneHot::new(16, 1..=4);
const KNIGHT_CHECK: usize = 20;
const BISHOP_CHECK: usize = 21;
const ROOK_CHECK: usize = 22;
const QUEEN_CHECK: usize = 23;
const WEAK_SQUARES: OneHot = OneHot::new(24, 1..=6);
const DOUBLE_ATTACKS: OneHot = OneHot::new(30, 1..=6);
const ATTACKERS: OneHot = OneHot::new(36, 1..=6);
const FLIGHT_SQUARES: OneHot = OneHot::new(42, 0..=8);

/// The *ring* is the squares next to their king. The one plane holds these flags, and the last flag of a count
/// also stands for any higher count.
///
/// | flags | for |
/// |---|---|
/// | 0-19 | 1 to 4 squares of the ring that our pawns attack; then our knights, bishops, rooks and queens |
/// | 20-23 | a safe check by a knight, a bishop, a rook and a queen |
/// | 24-29 | 1 to 6 squares of the ring that we attack, and only their king defends |
/// | 30-35 | 1 to 6 squares of the ring that we attack twice |
/// | 36-41 | 1 to 6 of our knights, bishops, rooks and queens that attack the ring |
/// | 42-50 | 0 to 8 squares of the ring that hold no piece of theirs, and that we do not attack |
#[inline(always)]
pub(super) fn planes(us: &Side, them: &Side) -> [Bitboard; SET.planes] {
    let ring = them.attacks[KING];
    // Their king defends the whole ring, so a second attack of theirs means another defender.
    let weak_squares = ring & us.attacked & !them.attacked_twice;
    let flight_squares = ring & !them.occupied & !us.attacked;
    let mut attackers = 0;
    for officer in &us.officers {
        attackers += usize::from(officer.attacks.intersects(ring));
    }

    let flags = PAWN_ATTACKS.of((ring & us.attacks[PAWN]).count())
        | KNIGHT_ATTACKS.of((ring & us.attacks[KNIGHT]).count())
        | BISHOP_ATTACKS.of((ring & us.attacks[BISHOP]).count())
        | ROOK_ATTACKS.of((ring & us.attacks[ROOK]).count())
        | QUEEN_ATTACKS.of((ring & us.attacks[QUEEN]).count())
        | safe_checks(us, them)
        | WEAK_SQUARES.of(weak_squares.count())
        | DOUBLE_ATTACKS.of((ring & us.attacked_twice).count())
        | ATTACKERS.of(attackers)
        | FLIGHT_SQUARES.of(flight_squares.count());
    [flags]
}

/// The flags of our roles that can give check from a square that the enemy does not attack.
#[inline(always)]
fn safe_checks(us: &Side, them: &Side) -> Bitboard {
    let occupied = us.occupied | them.occupied;
    let safe = !us.occupied & !them.attacked;
    // A piece gives check from the squares that it would attack if it stood where the king does.
    let knight_checks = safe & attacks::knight_attacks(them.king);
    let bishop_checks = safe & bishop_attacks(them.king, occupied);
    let rook_checks = safe & rook_attacks(them.king, occupied);
    let queen_checks = bishop_checks | rook_checks;

    flag_if(KNIGHT_CHECK, us.attacks[KNIGHT].intersects(knight_checks))
        | flag_if(BISHOP_CHECK, us.attacks[BISHOP].intersects(bishop_checks))
        | flag_if(ROOK_CHECK, us.attacks[ROOK].intersects(rook_checks))
        | flag_if(QUEEN_CHECK, us.attacks[QUEEN].intersects(queen_checks))
}
