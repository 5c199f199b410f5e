//! Quiet leaves: where the captures in a position lead when both sides count material.

use shakmaty::{Bitboard, Chess, Move, MoveList, Position, Rank, Role, attacks};

use crate::eval::Material;
use crate::search::see;

const MAX_PLIES: u32 = 8;
/// Room for every position from a real game; one built to explode is cut off where it stands.
const MAX_NODES: u32 = 4096;
const MATE: i32 = 100_000;

/// The end of the principal variation of a quiescence search on material, or `None` if it is mate.
pub(super) fn leaf(position: &Chess) -> Option<Chess> {
    let (mut leaf, mut nodes) = (None, 0);
    search(position, -2 * MATE, 2 * MATE, 0, &mut nodes, &mut leaf);
    leaf
}

/// Fail-hard alpha-beta. `leaf` means something only when the value is inside the window.
fn search(
    position: &Chess,
    mut alpha: i32,
    beta: i32,
    ply: u32,
    nodes: &mut u32,
    leaf: &mut Option<Chess>,
) -> i32 {
    *nodes += 1;
    let in_check = position.is_check();
    let mut moves = if in_check { position.legal_moves() } else { MoveList::new() };
    if in_check && moves.is_empty() {
        *leaf = None;
        return (ply as i32 - MATE).clamp(alpha, beta);
    }
    let material = Material::balance(position);
    let cut_off = ply == MAX_PLIES || *nodes > MAX_NODES;
    if !in_check || cut_off {
        if material >= beta {
            return beta;
        }
        // A move must do better than standing pat, which so wins ties.
        if material > alpha {
            (alpha, *leaf) = (material, Some(position.clone()));
        }
        if cut_off {
            return alpha;
        }
        gaining_moves(position, &mut moves);
    }
    moves.sort_by_key(|&m| (-gain(m), m.role()));
    for &m in &moves {
        if !in_check && !see(position, m, 0) {
            continue;
        }
        let mut child = position.clone();
        child.play_unchecked(m);
        // Unless it is in check the opponent can stand pat, so a move yields no more than its gain.
        let hopeless = material + gain(m) <= alpha && !child.is_check();
        if hopeless || left_in_check(&child) {
            continue;
        }
        let mut child_leaf = None;
        let value = -search(&child, -beta, -alpha, ply + 1, nodes, &mut child_leaf);
        if value >= beta {
            return beta;
        }
        if value > alpha {
            (alpha, *leaf) = (value, child_leaf);
        }
    }
    alpha
}

fn gain(m: Move) -> i32 {
    let promotion = m.promotion().map_or(0, |role| Material::value(role) - Material::value(Role::Pawn));
    m.capture().map_or(0, Material::value) + promotion
}

pub(super) fn left_in_check(position: &Chess) -> bool {
    let board = position.board();
    let king = board.king_of(!position.turn());
    king.is_some_and(|king| position.king_attackers(king, position.turn(), board.occupied()).any())
}

/// Captures and queen promotions, pins ignored: far cheaper than filtering all legal moves.
pub(super) fn gaining_moves(position: &Chess, moves: &mut MoveList) {
    let (board, us, them) = (position.board(), position.turn(), position.them());
    let mut add = |role, from, targets: Bitboard| {
        for to in targets {
            let promotes = role == Role::Pawn && to.rank() == us.relative_rank(Rank::Eighth);
            let promotion = promotes.then_some(Role::Queen);
            moves.push(Move::Normal { role, from, capture: board.role_at(to), to, promotion });
        }
    };
    let pawns = position.our(Role::Pawn);
    for from in pawns & (them.shift(us.fold_wb(-7, 7)) | them.shift(us.fold_wb(-9, 9))) {
        add(Role::Pawn, from, attacks::pawn_attacks(us, from) & them);
    }
    for from in pawns & us.relative_rank(Rank::Seventh) {
        add(Role::Pawn, from, Bitboard::from(from).shift(us.fold_wb(8, -8)) & !board.occupied());
    }
    for role in [Role::Knight, Role::Bishop, Role::Rook, Role::Queen, Role::King] {
        for from in position.our(role) {
            add(role, from, attacks::attacks(from, role.of(us), board.occupied()) & them);
        }
    }
    if position.maybe_ep_square().is_some() {
        moves.extend(position.en_passant_moves());
    }
}
