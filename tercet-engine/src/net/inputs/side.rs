//! One side's pieces and what they attack, worked out once for all the input sets.

use arrayvec::ArrayVec;
use shakmaty::{Bitboard, Color, File, Square, attacks};

use crate::chess::board::pawn_attacks_of;
use crate::net::Placement;

pub(super) const PAWN: usize = 0;
pub(super) const KNIGHT: usize = 1;
pub(super) const BISHOP: usize = 2;
pub(super) const ROOK: usize = 3;
pub(super) const QUEEN: usize = 4;
pub(super) const KING: usize = 5;

pub(super) struct Side {
    pub(super) color: Color,
    pub(super) king: Square,
    /// By role.
    pub(super) pieces: [Bitboard; 6],
    pub(super) occupied: Bitboard,
    /// The squares that each role attacks, whoever stands there. Pins are ignored.
    pub(super) attacks: [Bitboard; 6],
    pub(super) attacked: Bitboard,
    pub(super) attacked_twice: Bitboard,
    /// The role and the attacks of each knight, bishop, rook and queen.
    pub(super) officers: ArrayVec<(usize, Bitboard), 15>,
}

impl Side {
    /// With no attacks yet.
    #[inline(always)]
    pub(super) fn new(placement: &Placement, color: Color) -> Self {
        let occupied = placement.by_color(color);
        let mut pieces = placement.by_role();
        for role in &mut pieces {
            *role &= occupied;
        }
        Self {
            color,
            king: pieces[KING].first().unwrap_or(Square::A1),
            pieces,
            occupied,
            attacks: [Bitboard::EMPTY; 6],
            attacked: Bitboard::EMPTY,
            attacked_twice: Bitboard::EMPTY,
            officers: ArrayVec::new(),
        }
    }

    #[inline(always)]
    pub(super) fn find_attacks(&mut self, occupied: Bitboard) {
        let ahead = self.forward(self.pieces[PAWN]);
        self.add(PAWN, ahead.without(File::A).shift(-1));
        self.add(PAWN, ahead.without(File::H).shift(1));
        self.add(KING, attacks::king_attacks(self.king));
        for square in self.pieces[KNIGHT] {
            self.add_officer(KNIGHT, attacks::knight_attacks(square));
        }
        for square in self.pieces[BISHOP] {
            self.add_officer(BISHOP, attacks::bishop_attacks(square, occupied));
        }
        for square in self.pieces[ROOK] {
            self.add_officer(ROOK, attacks::rook_attacks(square, occupied));
        }
        for square in self.pieces[QUEEN] {
            self.add_officer(QUEEN, attacks::queen_attacks(square, occupied));
        }
    }

    #[inline(always)]
    fn add(&mut self, role: usize, attacks: Bitboard) {
        self.attacked_twice |= self.attacked & attacks;
        self.attacked |= attacks;
        self.attacks[role] |= attacks;
    }

    #[inline(always)]
    fn add_officer(&mut self, role: usize, attacks: Bitboard) {
        self.add(role, attacks);
        self.officers.push((role, attacks));
    }

    /// A step the way that this side's pawns go.
    #[inline(always)]
    pub(super) fn forward(&self, squares: Bitboard) -> Bitboard {
        Bitboard(self.color.fold_wb(squares.0 << 8, squares.0 >> 8))
    }

    /// All the squares that this side's pawns would walk over from `squares`.
    #[inline(always)]
    pub(super) fn front_span(&self, squares: Bitboard) -> Bitboard {
        let mut span = self.forward(squares).0;
        for shift in [8, 16, 32] {
            span |= self.color.fold_wb(span << shift, span >> shift);
        }
        Bitboard(span)
    }

    /// The squares that this side's pawns attack now, or could once they have advanced.
    #[inline(always)]
    pub(super) fn attack_span(&self) -> Bitboard {
        pawn_attacks_of(self.color, self.pieces[PAWN] | self.front_span(self.pieces[PAWN]))
    }

    /// Its pawns with no pawn ahead on their file, and none of `them` ahead on the files beside it.
    #[inline(always)]
    pub(super) fn passed_pawns(&self, them: &Self) -> Bitboard {
        self.pieces[PAWN] & !them.front_span(them.pieces[PAWN] | self.pieces[PAWN]) & !them.attack_span()
    }
}

/// A plane of [`Flags`](super::Bits::Flags) with this one on.
#[inline(always)]
pub(super) fn flag(number: usize) -> Bitboard {
    Bitboard(1 << number)
}
