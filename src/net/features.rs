//! What a net sees of a position. The trainer and the engine both encode through this file.

use shakmaty::{Bitboard, Chess, Color, File, Move, Position, Square};

/// Twelve planes of 64 squares: the mover's pawn, knight, bishop, rook, queen and king, then the
/// opponent's.
pub(crate) const FEATURES: usize = 768;
/// The outputs of a policy: 64 squares to move from by 64 to move to.
pub(crate) const MOVES: usize = 4096;
const QUEENSIDE: Bitboard = Bitboard(0x0f0f_0f0f_0f0f_0f0f);

/// How the board is turned, so that the side to move plays up it and, with mirroring, has its king
/// on files e-h.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct View {
    flipped: bool,
    mirrored: bool,
}

impl View {
    pub(super) const COUNT: usize = 4;

    /// The view of `side`, which is the side to move but for a net's second side.
    #[inline(always)]
    pub(crate) fn of(position: &Chess, side: Color, mirror: bool) -> Self {
        let king = position.board().kings() & position.board().by_color(side);
        Self { flipped: side == Color::Black, mirrored: mirror && (king & QUEENSIDE).any() }
    }

    pub(super) fn index(self) -> usize {
        usize::from(self.flipped) * 2 + usize::from(self.mirrored)
    }

    #[inline(always)]
    fn turn(self, mut squares: Bitboard) -> u64 {
        if self.flipped {
            squares = squares.flip_vertical();
        }
        if self.mirrored {
            squares = squares.flip_horizontal();
        }
        squares.0
    }

    /// The policy output for a move. Castling is the king's move or, where in Chess960 that is a single
    /// step or none, the king onto its rook. The four promotions on a square share an output.
    pub(crate) fn move_index(self, m: Move) -> u16 {
        let to = match m.castling_side() {
            Some(side) if m.from().is_some_and(|king| king.file().distance(side.king_to_file()) > 1) => {
                Square::from_coords(side.king_to_file(), m.to().rank())
            }
            _ => m.to(),
        };
        let turn = (u16::from(self.flipped) * 56) | (u16::from(self.mirrored) * File::H as u16);
        (m.from().unwrap_or(to) as u16 ^ turn) * 64 + (to as u16 ^ turn)
    }
}

/// The pieces as the side to move sees them. Three bit planes spell each square's role, from 1 for
/// a pawn to 6 for a king, and the fourth marks the opponent's pieces.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(crate) struct Features([u64; 4]);

impl Features {
    /// What [`at`](Self::at) gives for an empty square.
    pub(crate) const NONE: usize = FEATURES;

    pub(crate) fn of(position: &Chess, mirror: bool) -> Self {
        Self::seen(position, View::of(position, position.turn(), mirror))
    }

    #[inline(always)]
    pub(crate) fn seen(position: &Chess, view: View) -> Self {
        let board = position.board();
        Self([
            view.turn(board.pawns() | board.bishops() | board.queens()),
            view.turn(board.knights() | board.bishops() | board.kings()),
            view.turn(board.rooks() | board.queens() | board.kings()),
            view.turn(board.by_color(Color::from_white(view.flipped))),
        ])
    }

    /// The same board as the other side sees it.
    #[inline(always)]
    pub(crate) fn opposite(&self, mirror: bool) -> Self {
        let [low, middle, high, theirs] = self.0.map(Bitboard);
        let view = View { flipped: true, mirrored: mirror && (self.kings() & theirs & QUEENSIDE).any() };
        Self([view.turn(low), view.turn(middle), view.turn(high), view.turn(self.occupied() & !theirs)])
    }

    #[inline(always)]
    pub(crate) fn kings(&self) -> Bitboard {
        Bitboard(self.0[1] & self.0[2])
    }

    pub(crate) fn theirs(&self) -> Bitboard {
        Bitboard(self.0[3])
    }

    /// The board with `square` emptied.
    pub(crate) fn without(&self, square: Square) -> Self {
        Self(self.0.map(|plane| Bitboard(plane).without(square).0))
    }

    /// The feature of the piece on `square`: 64 times its plane, plus the square.
    #[inline(always)]
    pub(crate) fn at(&self, square: Square) -> usize {
        let [low, middle, high, theirs] = self.0;
        let bit = |plane: u64| (plane >> square as u32) as usize & 1;
        let role = bit(low) + 2 * bit(middle) + 4 * bit(high);
        let feature = ((role + 6 * bit(theirs)) * 64 + square as usize).wrapping_sub(64);
        // An empty square has wrapped around.
        feature.min(Self::NONE)
    }

    /// The squares whose contents differ.
    #[inline(always)]
    pub(crate) fn changes(&self, other: &Self) -> Bitboard {
        let (a, b) = (self.0, other.0);
        Bitboard((a[0] ^ b[0]) | (a[1] ^ b[1]) | (a[2] ^ b[2]) | (a[3] ^ b[3]))
    }

    #[inline(always)]
    pub(crate) fn occupied(&self) -> Bitboard {
        self.changes(&Self::default())
    }

    /// The features that are on, one a piece.
    #[inline(always)]
    pub(crate) fn active(&self) -> impl Iterator<Item = usize> {
        self.occupied().into_iter().map(|square| self.at(square))
    }
}
