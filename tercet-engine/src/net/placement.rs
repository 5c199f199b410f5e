//! A position as a net is given it: the pieces, the side to move, and how each side turns the board.

use shakmaty::{Bitboard, Board, Chess, Color, File, Move, Position, Square};

/// The outputs of a policy: 64 squares to move from by 64 to move to.
pub const MOVES: usize = 4096;
pub(super) const QUEENSIDE: Bitboard = Bitboard(0x0f0f_0f0f_0f0f_0f0f);

/// How a side turns the board, so that it plays up it and, with mirroring, has its king on files e-h.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct View {
    pub(super) side: Color,
    mirrored: bool,
}

impl View {
    pub(super) const ALL: [Self; 4] = [
        Self { side: Color::Black, mirrored: false },
        Self { side: Color::Black, mirrored: true },
        Self { side: Color::White, mirrored: false },
        Self { side: Color::White, mirrored: true },
    ];

    /// The view of a side whose king stands on `king`.
    pub(super) fn of_king(side: Color, king: Square, mirror: bool) -> Self {
        Self { side, mirrored: mirror && QUEENSIDE.contains(king) }
    }

    /// Its place in [`ALL`](Self::ALL).
    #[inline(always)]
    pub(super) fn index(self) -> usize {
        self.side as usize * 2 + usize::from(self.mirrored)
    }

    /// A square's number is turned by an XOR with this.
    pub(super) fn turn(self) -> u16 {
        self.side.fold_wb(0, 56) | (u16::from(self.mirrored) * File::H as u16)
    }

    /// Turning twice gives the same squares again.
    pub fn squares(self, squares: Bitboard) -> Bitboard {
        let flipped = self.side.fold_wb(squares, squares.flip_vertical());
        if self.mirrored { flipped.flip_horizontal() } else { flipped }
    }

    /// The policy output for a move. Castling is the king's move or, where in Chess960 that is a single
    /// step or none, the king onto its rook. The four promotions on a square share an output.
    pub fn move_index(self, m: Move) -> u16 {
        let to = match m.castling_side() {
            Some(side) if m.from().is_some_and(|king| king.file().distance(side.king_to_file()) > 1) => {
                Square::from_coords(side.king_to_file(), m.to().rank())
            }
            _ => m.to(),
        };
        (m.from().unwrap_or(to) as u16 ^ self.turn()) * 64 + (to as u16 ^ self.turn())
    }
}

/// A board in half of shakmaty's room, since batches hold many. Both kings are always on it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Placement {
    /// They spell each square's role in binary, from 1 for a pawn to 6 for a king.
    role_bits: [Bitboard; 3],
    white: Bitboard,
    pub turn: Color,
}

impl Default for Placement {
    fn default() -> Self {
        Self::of(&Chess::default())
    }
}

impl Placement {
    #[inline(always)]
    pub fn of(position: &Chess) -> Self {
        Self::of_board(position.board(), position.turn())
    }

    /// The board must have pieces that a game could have, which the input sets rely on.
    #[inline(always)]
    pub fn of_board(board: &Board, turn: Color) -> Self {
        let role_bits = [
            board.pawns() | board.bishops() | board.queens(),
            board.knights() | board.bishops() | board.kings(),
            board.rooks() | board.queens() | board.kings(),
        ];
        Self { role_bits, white: board.white(), turn }
    }

    /// The board whose roles these bits spell, from the lowest. `None` unless a game could have its pieces,
    /// which the input sets rely on.
    #[inline(always)]
    pub fn from_bits(role_bits: [Bitboard; 3], black: Bitboard, turn: Color) -> Option<Self> {
        let [one, two, four] = role_bits;
        let placement = Self { role_bits, white: (one | two | four) & !black, turn };
        let [pawns, ..] = placement.by_role();
        let is_possible = (one & two & four).is_empty()
            && (pawns & Bitboard::BACKRANKS).is_empty()
            && placement.has_possible_material(Color::White)
            && placement.has_possible_material(Color::Black);
        is_possible.then_some(placement)
    }

    /// Whether the side has one king, and has lost a pawn for each piece that it did not start with.
    #[inline(always)]
    fn has_possible_material(&self, side: Color) -> bool {
        let own = self.by_color(side);
        let count = |pieces: Bitboard| (pieces & own).count();
        let [pawns, knights, bishops, rooks, queens, kings] = self.by_role();
        let promoted = count(knights).saturating_sub(2)
            + count(bishops).saturating_sub(2)
            + count(rooks).saturating_sub(2)
            + count(queens).saturating_sub(1);
        count(kings) == 1 && count(pawns) + promoted <= 8
    }

    /// From the pawns to the kings.
    #[inline(always)]
    pub fn by_role(&self) -> [Bitboard; 6] {
        let [one, two, four] = self.role_bits;
        [one & !two & !four, two & !one & !four, one & two, four & !one & !two, one & four, two & four]
    }

    #[inline(always)]
    pub fn by_color(&self, side: Color) -> Bitboard {
        side.fold_wb(self.white, self.occupied() ^ self.white)
    }

    #[inline(always)]
    pub fn kings(&self) -> Bitboard {
        self.role_bits[1] & self.role_bits[2]
    }

    #[inline(always)]
    pub fn occupied(&self) -> Bitboard {
        self.role_bits[0] | self.role_bits[1] | self.role_bits[2]
    }

    #[inline(always)]
    pub fn view(&self, side: Color, mirror: bool) -> View {
        View { side, mirrored: mirror && (self.kings() & self.by_color(side) & QUEENSIDE).any() }
    }

    /// The board with `square` emptied, which must hold no king.
    pub fn without(&self, square: Square) -> Self {
        debug_assert!(!self.kings().contains(square), "both kings stay on the board");
        let role_bits = self.role_bits.map(|bits| bits.without(square));
        Self { role_bits, white: self.white.without(square), ..*self }
    }

    /// The number of squares whose contents differ.
    #[inline(always)]
    pub fn distance(&self, other: &Self) -> usize {
        let a = self.role_bits;
        let b = other.role_bits;
        ((a[0] ^ b[0]) | (a[1] ^ b[1]) | (a[2] ^ b[2]) | (self.white ^ other.white)).count()
    }
}
