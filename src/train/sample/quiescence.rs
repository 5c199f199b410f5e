//! Quiet leaves: where the captures in a position lead when both sides count material.

use crate::chess::board::{
    BitInstructions, MAX_MOVES, MoveGenerator, PackedMove, gain, is_safe, pawn_attacks_of, see_ge, value,
};
use arrayvec::ArrayVec;
use shakmaty::{Bitboard, Chess, File, Position, Rank, Role};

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
            hopeful(position, alpha - material, add);
        }
        while let Some(first) = (0..moves.len()).max_by_key(|&index| moves[index]) {
            let m = PackedMove(moves.swap_remove(first) as u32);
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
                (alpha, *leaf) = (value, child_leaf);
            }
        }
        alpha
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

const NOT_A: u64 = !Bitboard::from_file(File::A).0;
const NOT_H: u64 = !Bitboard::from_file(File::H).0;

/// Calls `emit` with each capture and queen promotion that takes more than `least` centipawns, but for
/// some that plainly lose the exchange. Pins are ignored.
#[inline(always)]
pub(super) fn hopeful(position: &Chess, least: i32, mut emit: impl FnMut(PackedMove)) {
    let board = position.board();
    let us = position.turn();
    let promoting = position.our(Role::Pawn) & us.relative_rank(Rank::Seventh);
    if promoting.any() || position.pseudo_legal_ep_square().is_some() {
        return rare(position, least, &mut emit);
    }
    let mut targets = targets(position);
    for role in [Role::Pawn, Role::Knight, Role::Bishop, Role::Rook, Role::Queen] {
        targets &= !(board.by_role(role) & Bitboard(if value(role) <= least { !0 } else { 0 }));
    }
    for to in targets {
        for from in board.attacks_to(to, us, board.occupied()) {
            emit(PackedMove::of_piece_on(board, from, to).capturing_on(board));
        }
    }
}

#[cold]
fn rare(position: &Chess, least: i32, emit: &mut dyn FnMut(PackedMove)) {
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
    let diagonal = us & board.bishops_and_queens().0;
    let straight = us & board.rooks_and_queens().0;
    let by_minors = knight_attacks(us & board.knights().0)
        | rays::<9>(diagonal, empty, NOT_A, NOT_H)
        | rays::<7>(diagonal, empty, NOT_H, NOT_A);
    let by_others = rays::<1>(straight, empty, NOT_A, NOT_H)
        | rays::<8>(straight, empty, !0, !0)
        | king_attacks(us & board.kings().0);
    let defended = pawn_attacks_of(!position.turn(), position.their(Role::Pawn)).0;
    let pawns = board.pawns().0;
    let minors = (board.knights() | board.bishops()).0;
    let attacked = pawn_attacks_of(position.turn(), Bitboard(us & pawns)).0
        | (by_minors & !(defended & pawns))
        | (by_others & !(defended & (pawns | minors)));
    Bitboard(attacked) & position.them() & !board.kings()
}

/// Slides both ways along a line whose squares are `STEP` apart. A step up may land only on `up`,
/// and one down on `down`, which stops it from wrapping around the board.
#[inline(always)]
fn rays<const STEP: u32>(sliders: u64, empty: u64, up: u64, down: u64) -> u64 {
    let mut rising = sliders;
    let mut open_up = empty & up;
    let mut falling = sliders;
    let mut open_down = empty & down;
    for stride in [STEP, 2 * STEP, 4 * STEP] {
        rising |= open_up & (rising << stride);
        open_up &= open_up << stride;
        falling |= open_down & (falling >> stride);
        open_down &= open_down >> stride;
    }
    ((rising << STEP) & up) | ((falling >> STEP) & down)
}

#[inline(always)]
fn sideways(pieces: u64) -> u64 {
    ((pieces << 1) & NOT_A) | ((pieces >> 1) & NOT_H)
}

#[inline(always)]
fn knight_attacks(knights: u64) -> u64 {
    let one = sideways(knights);
    let two = ((knights << 2) & NOT_A & (NOT_A << 1)) | ((knights >> 2) & NOT_H & (NOT_H >> 1));
    (one << 16) | (one >> 16) | (two << 8) | (two >> 8)
}

#[inline(always)]
fn king_attacks(king: u64) -> u64 {
    let row = king | sideways(king);
    row | (row << 8) | (row >> 8)
}
