//! What a quiet move does at once: flee a cheaper attacker, walk into one, or check.

use shakmaty::{Bitboard, Chess, Position, Role, attacks};

use super::tuning::*;
use crate::chess::board::{PackedMove, pawn_reach};

/// Squares that matter to the side to move, by the role of its piece.
#[derive(Default)]
pub(super) struct Threats {
    /// Attacked by something cheaper.
    danger: [Bitboard; 8],
    /// From where it would give check.
    checks: [Bitboard; 8],
}

impl Threats {
    #[inline(always)]
    pub(super) fn new(position: &Chess) -> Self {
        let (us, occupied) = (position.turn(), position.board().occupied());
        let mut threats = Self::default();
        let by_pawns = pawn_reach(!us, position.their(Role::Pawn));
        let mut reach = by_pawns;
        position.their(Role::Knight).for_each(|from| reach |= attacks::knight_attacks(from));
        position.their(Role::Bishop).for_each(|from| reach |= attacks::bishop_attacks(from, occupied));
        let by_minors = reach;
        position.their(Role::Rook).for_each(|from| reach |= attacks::rook_attacks(from, occupied));
        threats.danger[Role::Knight as usize..=Role::Queen as usize]
            .copy_from_slice(&[by_pawns, by_pawns, by_minors, reach]);

        if let Some(king) = position.their(Role::King).first() {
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
        THREAT_WEIGHT * (endangered(played.origin()) - endangered(played.target()))
            + CHECK_WEIGHT * i32::from(self.checks[role].contains(played.target()))
    }
}
