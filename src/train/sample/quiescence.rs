//! Quiet leaves: where the captures in a position lead when both sides count material.
//!
//! It is a quiescence search. The side to move may *stand pat*, which ends the line, or try a capture
//! that does not lose material, or a promotion to a queen. In check it must try every way out.
//!
//! This runs up to three times for every triplet, so it finds its captures with whole-board bit
//! operations. The test `quiet_leaves_equal_those_of_a_plain_search` has the plain version.

use arrayvec::ArrayVec;
use shakmaty::{Bitboard, Chess, Position, Rank, Role};

use super::fills::{diagonal_attacks, king_attacks, knight_attacks, straight_attacks};
use crate::chess::board::{
    BitInstructions, MAX_MOVES, MoveGenerator, PackedMove, gain, is_safe, pawn_attacks_of, see_ge, value,
};

const MAX_PLIES: u32 = 8;
/// Room for every position from a real game; one built to explode is cut off where it stands.
const MAX_NODES: u32 = 4096;
const MATE: i32 = 100_000;

/// What `keep` makes of the end of the principal variation of a quiescence search on material, or
/// `None` if that is mate.
#[inline(always)]
pub(super) fn leaf<T>(position: &Chess, bits: BitInstructions, keep: impl Fn(&Chess) -> T) -> Option<T> {
    let mut search = Search { ply: 0, nodes: 0, bits, keep };
    let mut leaf = None;
    search.value(position, 0, -2 * MATE, 2 * MATE, &mut leaf);
    leaf
}

/// Whether a position is its own quiet leaf.
pub(crate) fn is_quiet(position: &Chess) -> bool {
    leaf(position, BitInstructions::detect(), |end| end == position) == Some(true)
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
    ///
    /// The work is in `node`, which `run` compiles with this processor's instructions for counting bits.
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
        let mut moves = ArrayVec::<RankedMove, MAX_MOVES>::new();
        let mut add = |m: PackedMove| moves.push(RankedMove::new(m));

        // Step 1: in check, list the ways out. With none it is mate.
        if checkers.any() && !escapes(position, checkers, &mut add) {
            *leaf = None;
            return (self.ply as i32 - MATE).clamp(alpha, beta);
        }

        // Step 2: otherwise stand pat, and list the captures that might do better.
        let cut_off = self.ply == MAX_PLIES || self.nodes > MAX_NODES;
        if checkers.is_empty() || cut_off {
            if material >= beta {
                return beta;
            }
            // A move must do better than standing pat, which so wins ties.
            if material > alpha {
                alpha = material;
                *leaf = Some((self.keep)(position));
            }
            if cut_off {
                return alpha;
            }
            hopeful_captures(position, alpha - material, add);
        }

        // Step 3: search the moves, the best first. Few are reached, so picking beats sorting.
        while let Some(first) = (0..moves.len()).max_by_key(|&index| moves[index]) {
            let m = moves.swap_remove(first).unranked();
            // The opponent can stand pat, so a move yields no more than it takes.
            let material = material + gain(m);
            if material <= alpha {
                break;
            }
            if checkers.is_empty() && !(see_ge(position, m, 0) && is_safe(position, m.origin(), m.into())) {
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
                alpha = value;
                *leaf = child_leaf;
            }
        }
        alpha
    }
}

/// A move with its rank in the high half, so that one comparison orders two moves: the larger gain is
/// the greater, and then the cheaper piece.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct RankedMove(u64);

impl RankedMove {
    #[inline(always)]
    fn new(m: PackedMove) -> Self {
        const ROLE_INDICES: u64 = 8;
        let cheapness = ROLE_INDICES - 1 - m.role_index() as u64;
        let rank = ROLE_INDICES * gain(m) as u64 + cheapness;
        Self(rank << u32::BITS | u64::from(m.0))
    }

    #[inline(always)]
    fn unranked(self) -> PackedMove {
        PackedMove(self.0 as u32)
    }
}

/// Calls `emit` with each way out of check, and returns whether there is one.
#[inline(never)]
fn escapes(position: &Chess, checkers: Bitboard, mut emit: impl FnMut(PackedMove)) -> bool {
    let generator = MoveGenerator::new(position, checkers);
    let mut any = false;
    let mut emit = |escape| {
        emit(escape);
        any = true;
    };
    generator.noisy(&mut emit);
    generator.quiet(&mut emit);
    any
}

/// Calls `emit` with each capture and queen promotion that takes more than `least` centipawns, but for
/// some that plainly lose the exchange. Pins are ignored.
#[inline(always)]
fn hopeful_captures(position: &Chess, least: i32, mut emit: impl FnMut(PackedMove)) {
    let board = position.board();
    let us = position.turn();
    let promoting = position.our(Role::Pawn) & us.relative_rank(Rank::Seventh);
    if promoting.any() || position.pseudo_legal_ep_square().is_some() {
        return hopeful_from_list(position, least, &mut emit);
    }
    let mut targets = targets(position);
    for role in [Role::Pawn, Role::Knight, Role::Bishop, Role::Rook, Role::Queen] {
        // A mask, because a branch here could not be predicted.
        let too_cheap = if value(role) <= least { Bitboard::FULL } else { Bitboard::EMPTY };
        targets &= !(board.by_role(role) & too_cheap);
    }
    for to in targets {
        for from in board.attacks_to(to, us, board.occupied()) {
            emit(PackedMove::of_piece_on(board, from, to).capturing_on(board));
        }
    }
}

/// The slow way, for the rare positions with a promotion or en passant.
#[cold]
fn hopeful_from_list(position: &Chess, least: i32, emit: &mut dyn FnMut(PackedMove)) {
    MoveGenerator::new(position, Bitboard::EMPTY).noisy(|played| {
        if gain(played) > least && played.promotion().is_none_or(|role| role == Role::Queen) {
            emit(played);
        }
    });
}

/// The enemy pieces under attack, less those that only dearer pieces attack and a pawn defends.
#[inline(always)]
fn targets(position: &Chess) -> Bitboard {
    let board = position.board();
    let us = position.us().0;
    let empty = !board.occupied().0;
    let diagonal = diagonal_attacks(us & board.bishops_and_queens().0, empty);
    let straight = straight_attacks(us & board.rooks_and_queens().0, empty);
    let by_minors = knight_attacks(us & board.knights().0) | diagonal;
    let by_others = straight | king_attacks(us & board.kings().0);
    let defended = pawn_attacks_of(!position.turn(), position.their(Role::Pawn)).0;
    let pawns = board.pawns().0;
    let minors = (board.knights() | board.bishops()).0;
    let attacked = pawn_attacks_of(position.turn(), Bitboard(us & pawns)).0
        | (by_minors & !(defended & pawns))
        | (by_others & !(defended & (pawns | minors)));
    Bitboard(attacked) & position.them() & !board.kings()
}
