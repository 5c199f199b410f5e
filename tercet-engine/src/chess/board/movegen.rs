//! Legal moves, a kind at a time: most nodes end before their quiet moves are needed.

use shakmaty::{Bitboard, CastlingSide, Chess, Color, File, Move, Position, Role, Square, attacks};

use super::PackedMove;

/// More than any position has, even one with impossible material.
pub const MAX_MOVES: usize = 320;

/// Generates one position's legal moves.
pub struct MoveGenerator<'a> {
    position: &'a Chess,
    king: Square,
    pinned: Bitboard,
    /// Where a piece other than the king may go: in check, only between or onto the checker.
    allowed: Bitboard,
}

impl<'a> MoveGenerator<'a> {
    #[inline(always)]
    pub fn new(position: &'a Chess, checkers: Bitboard) -> Self {
        let board = position.board();
        let king = position.our(Role::King).first().expect("a legal position has both kings");
        let snipers = attacks::rook_attacks(king, position.them()) & board.rooks_and_queens()
            | attacks::bishop_attacks(king, position.them()) & board.bishops_and_queens();
        let mut pinned = Bitboard::EMPTY;
        for sniper in snipers & position.them() {
            let blockers = attacks::between(king, sniper) & position.us();
            if !blockers.more_than_one() {
                pinned |= blockers;
            }
        }
        let allowed = match checkers.single_square() {
            Some(checker) => attacks::between(king, checker).with(checker),
            None if checkers.any() => Bitboard::EMPTY,
            None => Bitboard::FULL,
        };
        Self { position, king, pinned, allowed }
    }

    /// Every capture and promotion.
    #[inline(always)]
    pub fn noisy(&self, mut emit: impl FnMut(PackedMove)) {
        self.pawn_captures(Bitboard::FULL, &mut emit);
        self.pawn_pushes(Bitboard::FULL, Bitboard::BACKRANKS, &mut emit);
        self.pieces::<true>(Bitboard::FULL, self.position.them(), &mut emit);
    }

    /// Every other move.
    #[inline(always)]
    pub fn quiet(&self, mut emit: impl FnMut(PackedMove)) {
        self.pawn_pushes(Bitboard::FULL, !Bitboard::BACKRANKS, &mut emit);
        self.pieces::<false>(Bitboard::FULL, !self.position.board().occupied(), &mut emit);
        self.castling(&mut emit);
    }

    /// The legal move with this [`PackedMove::short`] form, which may come from another position.
    pub fn find(&self, short: u16) -> PackedMove {
        let mut found = PackedMove::NONE;
        if short == 0 {
            return found;
        }
        let mut emit = |candidate: PackedMove| {
            if candidate.short() == short {
                found = candidate;
            }
        };
        let wanted = PackedMove(short.into());
        let from = Bitboard::from(wanted.origin());
        let to = Bitboard::from(wanted.target());
        if from.intersects(self.position.board().pawns()) {
            self.pawn_captures(from, &mut emit);
            self.pawn_pushes(from, to, &mut emit);
        } else if to.intersects(self.position.us()) {
            self.castling(&mut emit);
        } else {
            self.pieces::<true>(from, to, &mut emit);
        }
        found
    }

    /// Where the piece on `from`, which is not the king, may go without leaving the king in check.
    #[inline(always)]
    fn legal_targets(&self, from: Square) -> Bitboard {
        if self.pinned.contains(from) { self.allowed & attacks::ray(self.king, from) } else { self.allowed }
    }

    #[inline(always)]
    fn pieces<const CAPTURES: bool>(
        &self,
        movers: Bitboard,
        targets: Bitboard,
        emit: &mut impl FnMut(PackedMove),
    ) {
        let board = self.position.board();
        let them = !self.position.turn();
        let movers = movers & self.position.us();
        let occupied = board.occupied();
        let mut emit_all = |role, from, attacked: Bitboard| {
            for to in attacked & targets {
                let plain = PackedMove::new(role, from, to);
                emit(if CAPTURES { plain.capturing_on(board) } else { plain });
            }
        };
        for from in movers & board.knights() {
            emit_all(Role::Knight, from, attacks::knight_attacks(from) & self.legal_targets(from));
        }
        for from in movers & board.bishops() {
            emit_all(Role::Bishop, from, attacks::bishop_attacks(from, occupied) & self.legal_targets(from));
        }
        for from in movers & board.rooks() {
            emit_all(Role::Rook, from, attacks::rook_attacks(from, occupied) & self.legal_targets(from));
        }
        for from in movers & board.queens() {
            emit_all(Role::Queen, from, attacks::queen_attacks(from, occupied) & self.legal_targets(from));
        }
        if movers.contains(self.king) {
            let mut safe = attacks::king_attacks(self.king) & targets;
            for to in safe {
                if board.attacks_to(to, them, occupied.without(self.king)).any() {
                    safe.discard(to);
                }
            }
            emit_all(Role::King, self.king, safe);
        }
    }

    #[inline(always)]
    fn pawn_captures(&self, movers: Bitboard, emit: &mut impl FnMut(PackedMove)) {
        let position = self.position;
        let us = self.position.turn();
        let pawns = movers & position.our(Role::Pawn);
        for to in pawn_attacks_of(us, pawns) & position.them() {
            for from in attacks::pawn_attacks(!us, to) & pawns {
                self.pawn_move(PackedMove::new(Role::Pawn, from, to).capturing_on(position.board()), emit);
            }
        }
        if position.maybe_ep_square().is_some_and(|to| attacks::pawn_attacks(!us, to).intersects(pawns)) {
            position.en_passant_moves().iter().for_each(|&capture| emit(capture.into()));
        }
    }

    #[inline(always)]
    fn pawn_pushes(&self, movers: Bitboard, targets: Bitboard, emit: &mut impl FnMut(PackedMove)) {
        let us = self.position.turn();
        let empty = !self.position.board().occupied();
        let forward = us.fold_wb(8, -8);
        let single = (movers & self.position.our(Role::Pawn)).shift(forward) & empty;
        let double = single.shift(forward) & empty & us.relative_rank(shakmaty::Rank::Fourth);
        for (reached, distance) in [(single, forward), (double, 2 * forward)] {
            for to in reached & targets {
                let from = Square::new((to as i32 - distance) as u32 & 63);
                self.pawn_move(PackedMove::new(Role::Pawn, from, to), emit);
            }
        }
    }

    #[inline(always)]
    fn pawn_move(&self, plain: PackedMove, emit: &mut impl FnMut(PackedMove)) {
        if !self.legal_targets(plain.origin()).contains(plain.target()) {
            return;
        }
        if Bitboard::BACKRANKS.contains(plain.target()) {
            [Role::Queen, Role::Knight, Role::Rook, Role::Bishop]
                .iter()
                .for_each(|&role| emit(plain.promoting(role)));
        } else {
            emit(plain);
        }
    }

    fn castling(&self, emit: &mut impl FnMut(PackedMove)) {
        let castles = self.position.castles();
        let us = self.position.turn();
        for side in CastlingSide::ALL {
            if castles.has(us, side) && castles.path(us, side).is_disjoint(self.position.board().occupied()) {
                self.position.castling_moves(side).iter().for_each(|&castle| emit(castle.into()));
            }
        }
    }
}

/// Whether a move that is not castling leaves its own king unattacked.
#[inline(always)]
pub fn is_safe(position: &Chess, from: Square, played: Move) -> bool {
    let board = position.board();
    let to = played.to();
    let taken = if played.is_en_passant() { Square::from_coords(to.file(), from.rank()) } else { to };
    let king = if played.role() == Role::King { Some(to) } else { board.king_of(position.turn()) };
    let occupied = board.occupied().without(from).without(taken).with(to);
    king.is_some_and(|king| board.attacks_to(king, !position.turn(), occupied).without(taken).is_empty())
}

/// The squares that `color`'s `pawns` attack.
#[inline(always)]
pub fn pawn_attacks_of(color: Color, pawns: Bitboard) -> Bitboard {
    let beside = pawns.without(File::A).shift(-1) | pawns.without(File::H).shift(1);
    beside.shift(color.fold_wb(8, -8))
}
