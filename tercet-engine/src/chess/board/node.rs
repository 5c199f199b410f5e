//! A position with what the search keeps up to date beside it.

use shakmaty::{Bitboard, CastlingSide, Chess, Color, Move, Position, Role, Square};

use super::PackedMove;

/// Zobrist keys by colour, role and square. Role 0 is a castling right and role 7 an en passant square.
static KEYS: [[[u64; 64]; 8]; 2] = {
    let mut keys = [[[0; 64]; 8]; 2];
    let mut index = 0;
    while index < 1024 {
        // SplitMix64.
        let mut bits = (index as u64 + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        bits = (bits ^ bits >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        keys[index / 512][index / 64 % 8][index % 64] = bits ^ bits >> 31;
        index += 1;
    }
    keys
};

fn turn_key() -> u64 {
    KEYS[1][0][0]
}

fn castling_key(rooks: Bitboard) -> u64 {
    rooks.into_iter().fold(0, |key, rook| key ^ KEYS[0][0][rook as usize])
}

#[inline(always)]
fn en_passant_key(position: &Chess) -> u64 {
    let legal = position.maybe_ep_square().and_then(|_| position.legal_ep_square());
    legal.map_or(0, |square| KEYS[0][7][square as usize])
}

/// Pieces that have a hash of their own.
#[derive(Clone, Copy)]
pub enum KeyPart {
    BlackPieces,
    WhitePieces,
    Pawns,
    /// With the kings.
    Minors,
    /// With the kings.
    Majors,
}

/// By colour and role, a 1 in the place of each part that the piece belongs to.
const PARTS: [[u128; 8]; 2] = {
    const fn one(part: KeyPart) -> u128 {
        1 << (16 * part as u32)
    }
    const fn row(side: u128) -> [u128; 8] {
        let minor = side | one(KeyPart::Minors);
        let major = side | one(KeyPart::Majors);
        [0, one(KeyPart::Pawns), minor, minor, major, major, minor | major, 0]
    }
    [row(one(KeyPart::BlackPieces)), row(one(KeyPart::WhitePieces))]
};

/// A position, its hashes and its checkers.
#[derive(Debug, Clone, PartialEq)]
pub struct Node {
    pub position: Chess,
    /// Equal for positions that the repetition rule counts as the same.
    pub key: u64,
    /// Short hashes of parts of the board, 16 bits each, in the order of [`KeyPart`].
    pub(super) parts: u128,
    pub checkers: Bitboard,
    /// Plies since the last capture, pawn move or null move.
    pub reversible: u32,
}

impl Node {
    pub fn new(position: Chess) -> Self {
        let rights = castling_key(position.castles().castling_rights());
        let mut node = Self {
            key: position.turn().fold_wb(0, turn_key()) ^ rights ^ en_passant_key(&position),
            parts: 0,
            checkers: position.checkers(),
            reversible: position.halfmoves(),
            position: position.clone(),
        };
        for (square, piece) in position.board() {
            node.toggle(piece.color, piece.role, square);
        }
        node
    }

    #[inline(always)]
    fn toggle(&mut self, color: Color, role: Role, square: Square) {
        let key = KEYS[color as usize][role as usize][square as usize];
        self.key ^= key;
        self.parts ^= u128::from(key >> 48) * PARTS[color as usize][role as usize];
    }

    #[inline(always)]
    pub(crate) fn part_key(&self, part: KeyPart) -> u16 {
        (self.parts >> (16 * part as u32)) as u16
    }

    /// The node after a legal move.
    #[inline(always)]
    pub fn after(&self, played: PackedMove) -> Self {
        let us = self.position.turn();
        let role = played.role();
        let from = played.origin();
        let to = played.target();
        let mut next = self.clone();
        next.position.play_unchecked(played.into());
        next.toggle(us, role, from);
        if played.is_castle() {
            let side = CastlingSide::from_queen_side(to < from);
            next.toggle(us, Role::King, side.king_to(us));
            next.toggle(us, Role::Rook, to);
            next.toggle(us, Role::Rook, side.rook_to(us));
        } else {
            next.toggle(us, played.promotion().unwrap_or(role), to);
        }
        if let Some(victim) = played.victim() {
            next.toggle(!us, victim, played.victim_square());
        }
        let lost_rights =
            self.position.castles().castling_rights() ^ next.position.castles().castling_rights();
        next.key ^= turn_key() ^ castling_key(lost_rights);
        next.key ^= en_passant_key(&self.position) ^ en_passant_key(&next.position);
        next.checkers = next.position.checkers();
        next.reversible = self.reversible.saturating_add(1).min(next.position.halfmoves());
        next
    }

    /// Nearly always the key after `played`, and far cheaper: good enough for a prefetch.
    #[inline(always)]
    pub(crate) fn likely_key_after(&self, played: PackedMove) -> u64 {
        let us = self.position.turn();
        let to = played.target() as usize;
        let mover = &KEYS[us as usize][played.role_index()];
        let victim = KEYS[!us as usize][played.victim_index()][to] * u64::from(played.victim_index() != 0);
        self.key ^ turn_key() ^ mover[played.origin() as usize] ^ mover[to] ^ victim
    }

    /// The node after passing the turn, which must not be in check. There is none without a
    /// piece to spare, for then having to move is often what loses.
    pub(crate) fn after_null_move(&self) -> Option<Self> {
        let board = self.position.board();
        let pieces = self.position.us() & !board.pawns() & !board.kings();
        let square = (pieces & !self.position.castles().castling_rights()).first()?;
        let role = board.role_at(square)?;
        let mut next = self.clone();
        // A piece that moves to its own square passes, without the full validation of `swap_turn`.
        next.position.play_unchecked(Move::Normal {
            role,
            from: square,
            to: square,
            capture: None,
            promotion: None,
        });
        next.key ^= turn_key() ^ en_passant_key(&self.position);
        next.reversible = 0;
        Some(next)
    }

    #[inline(always)]
    pub fn in_check(&self) -> bool {
        self.checkers.any()
    }

    /// Whether neither side has the material to mate.
    #[inline(always)]
    pub(crate) fn is_dead(&self) -> bool {
        let board = self.position.board();
        (board.pawns() | board.rooks_and_queens()).is_empty() && self.position.is_insufficient_material()
    }
}
