//! One side's pieces and what they attack, worked out once for all the input sets.

use arrayvec::ArrayVec;
use shakmaty::{Bitboard, Color, File, Square, attacks};

use super::sliders::{bishop_attacks, rook_attacks};
use crate::chess::board::pawn_attacks_of;
use crate::net::placement::Placement;

// The roles are plain numbers here, as they index arrays and number planes.
pub(super) const PAWN: usize = 0;
pub(super) const KNIGHT: usize = 1;
pub(super) const BISHOP: usize = 2;
pub(super) const ROOK: usize = 3;
pub(super) const QUEEN: usize = 4;
pub(super) const KING: usize = 5;

pub(super) const ROLES: usize = 6;
/// The king comes last, so these are the roles from the pawn to the queen.
pub(super) const ROLES_BUT_KING: usize = 5;

/// White or Black, on the real board. A piece *attacks* every square that it could capture on, whoever stands
/// there and even if it is pinned. So to attack a piece of one's own is to defend it.
pub(super) struct Side {
    pub(super) color: Color,
    pub(super) king: Square,
    /// The squares of its pieces, by role.
    pub(super) pieces: [Bitboard; ROLES],
    /// The squares of all its pieces.
    pub(super) occupied: Bitboard,
    /// The squares that it attacks, by role.
    pub(super) attacks: [Bitboard; ROLES],
    /// The squares that one or more of its pieces attack.
    pub(super) attacked: Bitboard,
    /// The squares that two or more of its pieces attack.
    pub(super) attacked_twice: Bitboard,
    pub(super) officers: ArrayVec<Officer, 15>,
}

/// One knight, bishop, rook or queen.
pub(super) struct Officer {
    pub(super) role: usize,
    pub(super) attacks: Bitboard,
}

impl Side {
    /// The side's pieces. It has no attacks and no officers until [`Self::find_attacks`].
    #[inline(always)]
    pub(super) fn new(placement: &Placement, color: Color) -> Self {
        let occupied = placement.by_color(color);
        let mut pieces = placement.by_role();
        for of_role in &mut pieces {
            *of_role &= occupied;
        }
        debug_assert_eq!(pieces[KING].count(), 1, "a side has one king");
        Self {
            color,
            king: pieces[KING].first().unwrap_or(Square::A1),
            pieces,
            occupied,
            attacks: [Bitboard::EMPTY; ROLES],
            attacked: Bitboard::EMPTY,
            attacked_twice: Bitboard::EMPTY,
            officers: ArrayVec::new(),
        }
    }

    /// `occupied` holds the pieces of both sides, which stop the sliders.
    #[inline(always)]
    pub(super) fn find_attacks(&mut self, occupied: Bitboard) {
        debug_assert!(self.attacked.is_empty(), "a second call would count every attack twice");
        // The two directions are added apart, so that a square between two pawns is attacked twice.
        let stops = self.forward(self.pieces[PAWN]);
        self.add_attacks(PAWN, step_west(stops));
        self.add_attacks(PAWN, step_east(stops));
        self.add_attacks(KING, attacks::king_attacks(self.king));
        for square in self.pieces[KNIGHT] {
            self.add_officer(KNIGHT, attacks::knight_attacks(square));
        }
        for square in self.pieces[BISHOP] {
            self.add_officer(BISHOP, bishop_attacks(square, occupied));
        }
        for square in self.pieces[ROOK] {
            self.add_officer(ROOK, rook_attacks(square, occupied));
        }
        for square in self.pieces[QUEEN] {
            self.add_officer(QUEEN, bishop_attacks(square, occupied) | rook_attacks(square, occupied));
        }
    }

    #[inline(always)]
    fn add_attacks(&mut self, role: usize, attacks: Bitboard) {
        self.attacked_twice |= self.attacked & attacks;
        self.attacked |= attacks;
        self.attacks[role] |= attacks;
    }

    #[inline(always)]
    fn add_officer(&mut self, role: usize, attacks: Bitboard) {
        self.add_attacks(role, attacks);
        self.officers.push(Officer { role, attacks });
    }

    /// The squares just in front of `squares`, the way that this side's pawns go.
    #[inline(always)]
    pub(super) fn forward(&self, squares: Bitboard) -> Bitboard {
        advance(self.color, squares, 1)
    }

    /// The squares just behind `squares`.
    #[inline(always)]
    pub(super) fn backward(&self, squares: Bitboard) -> Bitboard {
        advance(!self.color, squares, 1)
    }

    /// All the squares in front of `squares`, on their files.
    #[inline(always)]
    pub(super) fn front_span(&self, squares: Bitboard) -> Bitboard {
        span(self.color, squares)
    }

    /// All the squares behind `squares`, on their files.
    #[inline(always)]
    pub(super) fn rear_span(&self, squares: Bitboard) -> Bitboard {
        span(!self.color, squares)
    }

    /// The squares that this side's pawns attack now, or could once they have advanced.
    #[inline(always)]
    pub(super) fn attack_span(&self) -> Bitboard {
        let pawns = self.pieces[PAWN];
        pawn_attacks_of(self.color, pawns | self.front_span(pawns))
    }

    /// Its pawns with no pawn ahead on their file, and no pawn of `them` ahead on the files beside it.
    #[inline(always)]
    pub(super) fn passed_pawns(&self, them: &Self) -> Bitboard {
        let all_pawns = self.pieces[PAWN] | them.pieces[PAWN];
        self.pieces[PAWN] & !self.rear_span(all_pawns) & !them.attack_span()
    }
}

/// `squares` moved one file towards the a-file. Those on it drop off the board.
#[inline(always)]
pub(super) fn step_west(squares: Bitboard) -> Bitboard {
    squares.without(File::A).shift(-1)
}

/// `squares` moved one file towards the h-file. Those on it drop off the board.
#[inline(always)]
pub(super) fn step_east(squares: Bitboard) -> Bitboard {
    squares.without(File::H).shift(1)
}

/// `squares` moved by `ranks`, the way that `color`'s pawns go.
#[inline(always)]
fn advance(color: Color, squares: Bitboard, ranks: u32) -> Bitboard {
    match color {
        Color::White => Bitboard(squares.0 << (8 * ranks)),
        Color::Black => Bitboard(squares.0 >> (8 * ranks)),
    }
}

/// All the squares that `color`'s pawns would walk over from `squares`.
#[inline(always)]
fn span(color: Color, squares: Bitboard) -> Bitboard {
    let mut span = advance(color, squares, 1);
    // Each step doubles the span's length, so three cover the board.
    for ranks in [1, 2, 4] {
        span |= advance(color, span, ranks);
    }
    span
}
