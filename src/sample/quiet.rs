//! Quiet leaves: where the captures in a position lead when both sides count material.

use shakmaty::{Chess, MoveList, Position};

use super::captures;
use crate::chess::board::{gain, is_safe};
use crate::eval::Material;

const MAX_PLIES: u32 = 8;
/// Room for every position from a real game; one built to explode is cut off where it stands.
const MAX_NODES: u32 = 4096;
const MATE: i32 = 100_000;

/// The end of the principal variation of a quiescence search on material, or `None` if it is mate.
pub(super) fn leaf(position: &Chess) -> Option<Chess> {
    let (mut search, mut leaf) = (Search { ply: 0, nodes: 0 }, None);
    search.value(position, Material::balance(position), -2 * MATE, 2 * MATE, &mut leaf);
    leaf
}

struct Search {
    ply: u32,
    nodes: u32,
}

impl Search {
    /// Fail-hard alpha-beta. `leaf` means something only when the value is inside the window.
    fn value(
        &mut self,
        position: &Chess,
        material: i32,
        mut alpha: i32,
        beta: i32,
        leaf: &mut Option<Chess>,
    ) -> i32 {
        self.nodes += 1;
        let (in_check, mut moves) = (position.is_check(), MoveList::new());
        if in_check {
            moves = position.legal_moves();
            if moves.is_empty() {
                *leaf = None;
                return (self.ply as i32 - MATE).clamp(alpha, beta);
            }
            moves.sort_by_key(|&m| (m.capture().is_none(), m.role()));
        }
        let cut_off = self.ply == MAX_PLIES || self.nodes > MAX_NODES;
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
            captures::sound(position, alpha - material, &mut moves);
        }
        for &m in &moves {
            // The opponent can stand pat, so a move yields no more than it takes.
            let material = material + gain(m.into());
            if material <= alpha || !(in_check || m.from().is_some_and(|from| is_safe(position, from, m))) {
                continue;
            }
            let mut child = position.clone();
            child.play_unchecked(m);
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
