//! Quiet leaves: where the captures in a position lead when both sides count material.

use arrayvec::ArrayVec;
use shakmaty::{Bitboard, Chess, Position};

use super::captures;
use crate::chess::board::{
    BitInstructions, Generator, MAX_MOVES, PackedMove, exchange_reaches, gain, is_safe,
};

const MAX_PLIES: u32 = 8;
/// Room for every position from a real game; one built to explode is cut off where it stands.
const MAX_NODES: u32 = 4096;
const MATE: i32 = 100_000;

/// What `keep` makes of the end of the principal variation of a quiescence search on material, or
/// `None` if that is mate.
#[inline(always)]
pub(super) fn leaf<T>(position: &Chess, bits: BitInstructions, keep: impl Fn(&Chess) -> T) -> Option<T> {
    let (mut search, mut leaf) = (Search { ply: 0, nodes: 0, bits, keep }, None);
    search.value(position, 0, -2 * MATE, 2 * MATE, &mut leaf);
    leaf
}

struct Search<K> {
    ply: u32,
    nodes: u32,
    bits: BitInstructions,
    keep: K,
}

impl<T, K: Fn(&Chess) -> T> Search<K> {
    /// Fail-hard alpha-beta. `material` is what the side to move has won since the root. `leaf`
    /// means something only when the value is inside the window.
    #[inline(always)]
    fn value(&mut self, position: &Chess, material: i32, alpha: i32, beta: i32, leaf: &mut Option<T>) -> i32 {
        self.bits.run(
            #[inline(always)]
            move || self.node(position, material, alpha, beta, leaf),
        )
    }

    #[inline(always)]
    fn node(
        &mut self,
        position: &Chess,
        material: i32,
        mut alpha: i32,
        beta: i32,
        leaf: &mut Option<T>,
    ) -> i32 {
        self.nodes += 1;
        let checkers = position.checkers();
        // In the high half, what decides the order: the larger gain, then the cheaper piece.
        let mut moves = ArrayVec::<u64, MAX_MOVES>::new();
        let mut add = |m: PackedMove| {
            moves.push(((8 * gain(m) as u64 + 7 - m.role_index() as u64) << 32) | u64::from(m.0))
        };
        if checkers.any() && !escapes(position, checkers, &mut add) {
            *leaf = None;
            return (self.ply as i32 - MATE).clamp(alpha, beta);
        }
        let cut_off = self.ply == MAX_PLIES || self.nodes > MAX_NODES;
        if checkers.is_empty() || cut_off {
            if material >= beta {
                return beta;
            }
            // A move must do better than standing pat, which so wins ties.
            if material > alpha {
                (alpha, *leaf) = (material, Some((self.keep)(position)));
            }
            if cut_off {
                return alpha;
            }
            captures::hopeful(position, alpha - material, add);
        }
        while let Some(first) = (0..moves.len()).max_by_key(|&index| moves[index]) {
            let m = PackedMove(moves.swap_remove(first) as u32);
            // The opponent can stand pat, so a move yields no more than it takes.
            let material = material + gain(m);
            if material <= alpha {
                break;
            }
            if checkers.is_empty()
                && !(exchange_reaches(position, m, 0) && is_safe(position, m.origin(), m.into()))
            {
                continue;
            }
            let mut child = position.clone();
            child.play_unchecked(m.into());
            let mut child_leaf = None;
            self.ply += 1;
            let value = -self.value(&child, -material, -beta, -alpha, &mut child_leaf);
            self.ply -= 1;
            if value >= beta {
                return beta;
            }
            if value > alpha {
                (alpha, *leaf) = (value, child_leaf);
            }
        }
        alpha
    }
}

/// Calls `emit` with each way out of check, and returns whether there is one.
#[inline(never)]
fn escapes(position: &Chess, checkers: Bitboard, mut emit: impl FnMut(PackedMove)) -> bool {
    let (generator, mut any) = (Generator::new(position, checkers), false);
    let mut emit = |escape| {
        emit(escape);
        any = true;
    };
    generator.noisy(&mut emit);
    generator.quiet(&mut emit);
    any
}
