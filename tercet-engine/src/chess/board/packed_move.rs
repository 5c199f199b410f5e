//! A move in one machine word.

use shakmaty::{Bitboard, Board, Move, Role, Square};

/// From the lowest bit: origin (6), target (6), promotion (3), kind (2), mover (3), victim (3).
/// Castling's target is its rook.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct PackedMove(pub u32);

const EN_PASSANT: u32 = 1 << 15;
const CASTLE: u32 = 1 << 16;

const fn role_of(bits: u32) -> Option<Role> {
    use Role::*;
    [None, Some(Pawn), Some(Knight), Some(Bishop), Some(Rook), Some(Queen), Some(King), None]
        [bits as usize & 7]
}

fn bits_of(role: Option<Role>) -> u32 {
    role.map_or(0, |role| role as u32)
}

/// A role's number is read a bit at a time, because a test for each role would mostly be mispredicted.
#[inline(always)]
fn role_bits_on(board: &Board, square: Square) -> u32 {
    let bit = |set: Bitboard| u32::from(set.contains(square));
    bit(board.pawns() | board.bishops_and_queens())
        | bit(board.knights() | board.bishops() | board.kings()) << 1
        | bit(board.rooks_and_queens() | board.kings()) << 2
}

impl PackedMove {
    /// No move.
    pub const NONE: Self = Self(0);

    #[inline(always)]
    pub fn new(role: Role, from: Square, to: Square) -> Self {
        Self(from as u32 | (to as u32) << 6 | (role as u32) << 17)
    }

    /// A move of whatever stands on `from`.
    #[inline(always)]
    pub fn of_piece_on(board: &Board, from: Square, to: Square) -> Self {
        Self(from as u32 | (to as u32) << 6 | role_bits_on(board, from) << 17)
    }

    /// This move, capturing whatever stands on its target.
    #[inline(always)]
    pub fn capturing_on(self, board: &Board) -> Self {
        Self(self.0 | role_bits_on(board, self.target()) << 20)
    }

    /// This pawn move, promoting to `role`.
    #[inline(always)]
    pub fn promoting(self, role: Role) -> Self {
        Self(self.0 | (role as u32) << 12)
    }

    /// Origin, target and promotion, which tell a position's moves apart. Only [`Self::NONE`] gives 0.
    #[inline(always)]
    pub fn short(self) -> u16 {
        self.0 as u16 & 0x7fff
    }

    #[inline(always)]
    pub fn origin(self) -> Square {
        Square::new(self.0 & 63)
    }

    #[inline(always)]
    pub fn target(self) -> Square {
        Square::new(self.0 >> 6 & 63)
    }

    #[inline(always)]
    pub fn role(self) -> Role {
        role_of(self.0 >> 17).unwrap_or(Role::Pawn)
    }

    /// The mover's role as a number, from 1 for a pawn, to index tables with.
    #[inline(always)]
    pub fn role_index(self) -> usize {
        self.0 as usize >> 17 & 7
    }

    /// The victim's role likewise, or 0.
    #[inline(always)]
    pub(crate) fn victim_index(self) -> usize {
        self.0 as usize >> 20 & 7
    }

    /// The role promoted to likewise, or 0.
    #[inline(always)]
    pub(crate) fn promotion_index(self) -> usize {
        self.0 as usize >> 12 & 7
    }

    #[inline(always)]
    pub(crate) fn victim(self) -> Option<Role> {
        role_of(self.0 >> 20)
    }

    #[inline(always)]
    pub fn promotion(self) -> Option<Role> {
        role_of(self.0 >> 12)
    }

    #[inline(always)]
    pub fn is_castle(self) -> bool {
        self.0 & CASTLE != 0
    }

    /// Where the victim stands, which is not the target of an en passant capture.
    #[inline(always)]
    pub(crate) fn victim_square(self) -> Square {
        Square::new((self.0 >> 6 & 63) ^ if self.0 & EN_PASSANT == 0 { 0 } else { 8 })
    }

    /// Whether it captures or promotes.
    #[inline(always)]
    pub fn is_noisy(self) -> bool {
        self.0 & (7 << 20 | 7 << 12) != 0
    }
}

impl From<Move> for PackedMove {
    #[inline(always)]
    fn from(played: Move) -> Self {
        let plain = Self::new(played.role(), played.from().unwrap_or(played.to()), played.to());
        let kind = if played.is_castle() { CASTLE } else { EN_PASSANT * u32::from(played.is_en_passant()) };
        Self(plain.0 | kind | bits_of(played.promotion()) << 12 | bits_of(played.capture()) << 20)
    }
}

impl From<PackedMove> for Move {
    #[inline(always)]
    fn from(packed: PackedMove) -> Self {
        let from = packed.origin();
        let to = packed.target();
        match packed.0 & (EN_PASSANT | CASTLE) {
            0 => Self::Normal {
                role: packed.role(),
                from,
                to,
                capture: packed.victim(),
                promotion: packed.promotion(),
            },
            EN_PASSANT => Self::EnPassant { from, to },
            _ => Self::Castle { king: from, rook: to },
        }
    }
}
