//! Pruning: betting that a node or a move cannot matter, without searching it in full.

use shakmaty::{Color, Position, attacks};

use super::history::NO_SLOT;
use super::node::{Candidate, NodeContext};
use super::picker::Picker;
use super::table::{Bound, Entry};
use super::threats::Threats;
use super::worker::Worker;
use crate::chess::board::{Node, PackedMove, exchange_reaches};
use crate::engine::eval::Evaluator;
use crate::engine::search::ideas::Idea;
use crate::engine::search::tuning::*;
use crate::engine::search::value::is_proven;

/// With this many pieces or fewer beside its king and pawns, a side may wish that it could pass.
const FEW_PIECES: usize = 2;
/// Plies by which ProbCut's search is shallower.
const PROBCUT_REDUCTION: i32 = 4;

#[inline(always)]
fn has_few_pieces(node: &Node, side: Color) -> bool {
    let board = node.position.board();
    (board.by_color(side) & !board.pawns()).count() <= 1 + FEW_PIECES
}

/// Whether `side` has few pieces and a king that cannot move. Then being ahead proves
/// nothing: every move that it has may let in a mate.
#[inline(always)]
fn is_boxed_in(node: &Node, side: Color) -> bool {
    let board = node.position.board();
    let is_attacked = |step| board.attacks_to(step, !side, board.occupied()).any();
    let is_stuck = |king| (attacks::king_attacks(king) & !board.by_color(side)).into_iter().all(is_attacked);
    has_few_pieces(node, side) && board.king_of(side).is_some_and(is_stuck)
}

impl<E: Evaluator> Worker<'_, E> {
    /// A value for a null-window node out of check, if its moves need no search.
    #[inline(always)]
    pub(super) fn prune_node(&mut self, visit: &NodeContext) -> Option<i32> {
        let &NodeContext { node, ply, depth, alpha, beta, eval, doubt, improving, .. } = visit;
        if is_proven(beta) {
            return None;
        }
        // A shallower search is a better guess than the evaluation.
        let searched = visit.entry.filter(|entry| entry.settles(eval) && !is_proven(entry.value));
        let estimate = searched.map_or(eval, |entry| entry.value);
        let turn = node.position.turn();
        let is_ahead = estimate >= beta && !is_boxed_in(node, turn);

        if self.uses(Idea::Futility) {
            // Reverse futility: so far ahead that the plies left will not lose the lead.
            let margin = reverse_futility_margin() * depth
                - reverse_futility_improving() * i32::from(improving)
                + reverse_futility_doubt() * doubt / 64;
            if is_ahead && depth <= reverse_futility_depth() && estimate - margin >= beta {
                return Some((estimate + beta) / 2);
            }
            // Razoring: so far behind that only a capture could help.
            if depth <= razor_depth()
                && estimate + razor_margin() * depth < alpha
                && !is_boxed_in(node, !turn)
            {
                let value = self.quiescence(node, ply, alpha, beta);
                if value <= alpha {
                    return Some(value);
                }
            }
        }
        if is_ahead
            && depth >= null_depth()
            && estimate >= beta + null_margin() * (10 - depth).max(0) / 10
            && let Some(value) = self.null_move(visit, estimate)
        {
            return Some(value);
        }
        if self.uses(Idea::Futility) && depth >= probcut_depth() { self.probcut(visit) } else { None }
    }

    /// If passing still reaches beta in a shallower search, a real move surely would.
    #[inline(always)]
    fn null_move(&mut self, visit: &NodeContext, estimate: i32) -> Option<i32> {
        let &NodeContext { node, ply, depth, beta, kind, .. } = visit;
        if self.frames.before(ply, 1).played == PackedMove::NONE || ply < self.first_null_ply {
            return None;
        }
        let child = node.after_null_move()?;
        self.table.prefetch(child.key);
        let mut reduction = null_reduction();
        if self.uses(Idea::Reductions) {
            reduction += depth * null_reduction_slope()
                + (PLY * (estimate - beta) / null_lead_per_ply()).min(PLY * null_lead_plies());
        }
        let reduced = depth - 1 - reduction / PLY;
        self.budget.count();
        let frame = self.frames.at(ply);
        (frame.played, frame.slot) = (PackedMove::NONE, NO_SLOT);
        let value = -self.search(&child, ply + 1, reduced, -beta, 1 - beta, kind.opposite());
        if value < beta {
            return None;
        }
        // In zugzwang no real move is as good, so where that is likely or dear, one must be found.
        let verify_from = if has_few_pieces(node, node.position.turn()) {
            null_verify_ending_depth()
        } else {
            null_verify_depth()
        };
        if depth >= verify_from && self.first_null_ply == 0 {
            let depth = reduced.max(2);
            self.first_null_ply = ply + 1 + depth as usize;
            let (moved, _) = self.search_moves(&NodeContext { depth, ..*visit });
            self.first_null_ply = 0;
            if moved < beta {
                return None;
            }
        }
        // A mate found after passing proves nothing.
        Some(if is_proven(value) { beta } else { value })
    }

    /// ProbCut: a capture that is well over beta in a shallow search will reach beta in a full one.
    #[inline(always)]
    fn probcut(&mut self, visit: &NodeContext) -> Option<i32> {
        let &NodeContext { node, ply, depth, beta, kind, raw_eval, eval, was_pv, .. } = visit;
        let bar = beta + probcut_margin() - probcut_improving() * i32::from(visit.improving);
        let depth = depth - PROBCUT_REDUCTION;
        if is_proven(bar) || visit.entry.is_some_and(|entry| entry.depth > depth && entry.value < bar) {
            return None;
        }
        let (context, table_move) =
            (self.context(node, ply, &Threats::NONE), visit.entry.map_or(0, |entry| entry.best));
        let mut picker =
            Picker::new(node, &context, &Threats::NONE, self.without, table_move, PackedMove::NONE);
        (picker.skip_quiet, picker.skip_bad) = (true, true);
        while let Some(played) = picker.next(self.history, self.table) {
            if !exchange_reaches(&node.position, played, bar - eval) {
                continue;
            }
            let child = self.play(node, ply, played);
            let mut value = -self.quiescence(&child, ply + 1, -bar, 1 - bar);
            if value >= bar {
                value = -self.search(&child, ply + 1, depth, -bar, 1 - bar, kind.opposite());
            }
            self.line.undo();
            if value >= bar && !self.budget.is_spent() {
                let (best, depth) = (played.short(), depth + 1);
                self.table.store(
                    node.key,
                    ply,
                    Entry { best, value, raw_eval, depth, bound: Bound::Lower, was_pv },
                );
                return Some(if is_proven(value) { value } else { value - (bar - beta).max(0) });
            }
        }
        None
    }

    /// Whether to skip a move, once another has been found that does not lose outright.
    #[inline(always)]
    pub(super) fn prune_move(
        &self,
        visit: &NodeContext,
        candidate: &Candidate,
        alpha: i32,
        threats: &Threats,
        picker: &mut Picker,
    ) -> bool {
        let (&NodeContext { node, depth, eval, improving, .. }, &Candidate { played, history, .. }) =
            (visit, candidate);
        let prunes_late = self.uses(Idea::LateMoves) && !node.in_check();
        // Late moves: the ordering would have found a good quiet move by now.
        let slope = if improving { late_move_improving() } else { late_move_slope() };
        if prunes_late && 16 * candidate.number >= late_move_count() + slope * depth * depth {
            picker.skip_quiet = true;
        }
        let reduced = (depth - 1 - candidate.reduction / PLY).max(0);
        let margin = if played.is_noisy() {
            if picker.gave_good_noisy() {
                return false;
            }
            noisy_exchange_margin() * depth
        } else {
            // History: this move has failed again and again.
            if prunes_late && depth <= history_pruning_depth() && history < -history_pruning_margin() * depth
            {
                return true;
            }
            // Futility: no quiet move but a check gains enough to reach alpha.
            let hope = futility_base() + futility_margin() * reduced + futility_history() * history / 8192;
            let may_prune = self.uses(Idea::Futility) && !node.in_check() && reduced <= futility_depth();
            if may_prune && eval + hope <= alpha && !threats.is_check(played) {
                picker.skip_quiet = true;
                return true;
            }
            quiet_exchange_margin() * reduced * reduced
        };
        // Exchanges: it gives away more than the plies left could win back.
        self.uses(Idea::Exchanges) && !exchange_reaches(&node.position, played, -margin)
    }
}
