//! The moves from the start of the game to the position being searched.

use shakmaty::{Chess, Move, Position};

use super::value::{DRAW, mated_at};
use crate::chess::board::{Node, PackedMove};

/// Remembers positions for the repetition rule.
#[derive(Default)]
pub(super) struct SearchPath {
    /// The hash of each position before the current one.
    keys: Vec<u64>,
    /// How many of `keys` come before the root.
    root: usize,
}

impl SearchPath {
    /// Replays a game, and returns its last position, which becomes the root.
    pub(super) fn start(&mut self, start: &Chess, moves: &[Move]) -> Node {
        self.keys.clear();
        let mut node = Node::new(start.clone());
        for &played in moves {
            self.keys.push(node.key);
            node = node.after(played.into());
        }
        self.root = self.keys.len();
        node
    }

    /// Goes on from `node` by `played`.
    #[inline(always)]
    pub(super) fn play(&mut self, node: &Node, played: PackedMove) -> Node {
        self.keys.push(node.key);
        node.after(played)
    }

    /// Takes back [`Self::play`].
    #[inline(always)]
    pub(super) fn undo(&mut self) {
        debug_assert!(self.keys.len() > self.root, "only the search's own moves are taken back");
        self.keys.pop();
    }

    /// Whether `node` is drawn by repetition, by the fifty-move rule or for lack of material.
    #[inline(always)]
    pub(super) fn is_drawn(&self, node: &Node) -> bool {
        if node.position.halfmoves() >= 100 {
            return !node.position.is_checkmate();
        }
        (node.reversible >= 4 && self.repeats(node)) || node.is_dead()
    }

    /// A side that can repeat a position inside the search can do so again, so once is enough there.
    fn repeats(&self, node: &Node) -> bool {
        let oldest = self.keys.len().saturating_sub(node.reversible as usize);
        let same_side = (oldest..self.keys.len().saturating_sub(3)).rev().step_by(2);
        let mut earlier = same_side.filter(|&index| self.keys[index] == node.key);
        earlier.next().is_some_and(|index| index > self.root || earlier.next().is_some())
    }

    /// The value of `node`, `ply` plies from the root, if the game is over there.
    pub(super) fn result(&self, node: &Node, has_moves: bool, ply: usize) -> Option<i32> {
        if !has_moves && node.in_check() {
            return Some(mated_at(ply));
        }
        (!has_moves || self.is_drawn(node)).then_some(DRAW)
    }
}
