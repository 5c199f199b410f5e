//! What a quiet move does at once: flee a cheaper attacker, walk into one, or check.

use shakmaty::{Bitboard, Chess, Position, Role, attacks};

use crate::chess::board::{PackedMove, pawn_reach};
use crate::engine::search::tuning::*;

/// Squares that matter to the side to move, by the role of its piece.
pub(super) struct Threats {
    /// Attacked by something cheaper.
    danger: [Bitboard; 8],
    /// From where it would give check.
    checks: [Bitboard; 8],
    /// Attacked by anything.
    pub(super) attacked: Bitboard,
}

impl Threats {
    pub(super) const NONE: Self =
        Self { danger: [Bitboard::EMPTY; 8], checks: [Bitboard::EMPTY; 8], attacked: Bitboard::EMPTY };

    #[inline(always)]
    pub(super) fn new(position: &Chess) -> Self {
        let (us, occupied) = (position.turn(), position.board().occupied());
        let mut threats = Self::NONE;
        let by_pawns = pawn_reach(!us, position.their(Role::Pawn));
        let mut reach = by_pawns;
        for from in position.their(Role::Knight) {
            reach |= attacks::knight_attacks(from);
        }
        for from in position.their(Role::Bishop) {
            reach |= attacks::bishop_attacks(from, occupied);
        }
        let by_minors = reach;
        for from in position.their(Role::Rook) {
            reach |= attacks::rook_attacks(from, occupied);
        }
        threats.danger[Role::Knight as usize..=Role::Queen as usize]
            .copy_from_slice(&[by_pawns, by_pawns, by_minors, reach]);
        for from in position.their(Role::Queen) {
            reach |= attacks::queen_attacks(from, occupied);
        }

        if let Some(king) = position.their(Role::King).first() {
            threats.attacked = reach | attacks::king_attacks(king);
            let (diagonal, straight) =
                (attacks::bishop_attacks(king, occupied), attacks::rook_attacks(king, occupied));
            let (pawn, knight) = (attacks::pawn_attacks(!us, king), attacks::knight_attacks(king));
            threats.checks[Role::Pawn as usize..=Role::Queen as usize].copy_from_slice(&[
                pawn,
                knight,
                diagonal,
                straight,
                diagonal | straight,
            ]);
        }
        threats
    }

    /// History points to add when ordering `played`.
    #[inline(always)]
    pub(super) fn points(&self, played: PackedMove) -> i32 {
        let role = played.role_index();
        let endangered = |square| i32::from(self.danger[role].contains(square));
        threat_weight() * (endangered(played.origin()) - endangered(played.target()))
            + check_weight() * i32::from(self.is_check(played))
    }

    /// Whether the piece that moves gives check itself.
    #[inline(always)]
    pub(super) fn is_check(&self, played: PackedMove) -> bool {
        self.checks[played.role_index()].contains(played.target())
    }
}
