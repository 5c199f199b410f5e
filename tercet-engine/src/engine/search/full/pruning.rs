//! Pruning: betting that a node or a move cannot matter, without searching it in full.

use shakmaty::{Color, Position, attacks};

use super::history::NO_PIECE_TO;
use super::move_picker::{MovePicker, Threats};
use super::node::{Candidate, NodeContext};
use super::tt::{Bound, TtEntry};
use super::worker::Worker;
use crate::chess::board::{Node, PackedMove, gain, see_ge};
use crate::engine::eval::Evaluator;
use crate::engine::search::ideas::Idea;
use crate::engine::search::tuning::*;
use crate::engine::search::value::is_decisive;

/// With this many pieces or fewer beside its king and pawns, a side may wish that it could pass.
const FEW_PIECES: usize = 2;
/// Plies by which ProbCut's search is shallower.
const PROBCUT_REDUCTION: i32 = 4;
/// How a capture's history counts towards what it may gain.
const NOISY_POINTS_PER_CENTIPAWN: i32 = 128;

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

#[inline(always)]
fn tt_move_captures(ctx: &NodeContext) -> bool {
    let tt_move = PackedMove(ctx.tt_move().into());
    tt_move != PackedMove::NONE && ctx.node.position.them().contains(tt_move.target())
}

impl<E: Evaluator> Worker<'_, E> {
    /// A value for a null-window node out of check, if its moves need no search.
    #[inline(always)]
    pub(super) fn prune_node(&mut self, ctx: &NodeContext) -> Option<i32> {
        let &NodeContext { node, ply, depth, alpha, beta, eval, correction_size, improving, .. } = ctx;
        debug_assert!(beta == alpha + 1 && !node.in_check());
        if is_decisive(beta) {
            return None;
        }
        // A shallower search is a better guess than the evaluation.
        let searched = ctx.entry.filter(|entry| entry.cuts_off(eval) && !is_decisive(entry.value));
        let estimate = searched.map_or(eval, |entry| entry.value);
        let turn = node.position.turn();
        let is_ahead = estimate >= beta && !is_boxed_in(node, turn);

        if self.uses(Idea::Futility) {
            // Reverse futility: so far ahead that the plies left will not lose the lead.
            let margin = reverse_futility_margin() * depth + reverse_futility_curve() * depth * depth / 16
                - reverse_futility_improving() * i32::from(improving)
                + reverse_futility_correction() * correction_size / 64;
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
            && eval >= beta + null_static_margin() - null_static_slope() * depth
            && estimate >= beta + null_margin() * (10 - depth).max(0) / 10
            && let Some(value) = self.null_move(ctx, estimate)
        {
            return Some(value);
        }
        if self.uses(Idea::Futility) && depth >= probcut_depth() { self.probcut(ctx) } else { None }
    }

    /// Null move: if passing still reaches beta in a shallower search, a real move surely would.
    #[inline(always)]
    fn null_move(&mut self, ctx: &NodeContext, estimate: i32) -> Option<i32> {
        let &NodeContext { node, ply, depth, beta, node_type, .. } = ctx;
        if self.stack.before(ply, 1).played == PackedMove::NONE || ply < self.first_null_ply {
            return None;
        }
        let child = node.after_null_move()?;
        self.tt.prefetch(child.key);
        let mut reduction = null_reduction();
        if self.uses(Idea::Reductions) {
            reduction += depth * null_reduction_slope()
                + (PLY * (estimate - beta) / null_lead_per_ply()).min(PLY * null_lead_plies());
            // A lead that a capture has shown is seldom lost again.
            reduction += null_tt_capture() * i32::from(tt_move_captures(ctx));
        }
        let reduced = depth - 1 - reduction / PLY;
        self.budget.count();
        let frame = self.stack.at(ply);
        (frame.played, frame.piece_to) = (PackedMove::NONE, NO_PIECE_TO);
        let value = -self.search(&child, ply + 1, reduced, -beta, 1 - beta, node_type.opposite());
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
            let (moved, _) = self.search_moves(&NodeContext { depth, ..*ctx });
            self.first_null_ply = 0;
            if moved < beta {
                return None;
            }
        }
        // A mate found after passing proves nothing.
        Some(if is_decisive(value) { beta } else { value })
    }

    /// ProbCut: a capture that is well over beta in a shallow search will reach beta in a full one.
    #[inline(always)]
    fn probcut(&mut self, ctx: &NodeContext) -> Option<i32> {
        let &NodeContext { node, ply, depth, beta, node_type, raw_eval, eval, was_pv, .. } = ctx;
        let probcut_beta = beta + probcut_margin() - probcut_improving() * i32::from(ctx.improving);
        let depth = depth - PROBCUT_REDUCTION;
        if is_decisive(probcut_beta)
            || ctx.entry.is_some_and(|entry| entry.depth > depth && entry.value < probcut_beta)
        {
            return None;
        }
        let history_ctx = self.history_ctx(node, ply, &Threats::NONE);
        let tt_move = ctx.tt_move();
        let mut picker =
            MovePicker::new(node, &history_ctx, &Threats::NONE, self.without, tt_move, PackedMove::NONE);
        (picker.skip_quiet, picker.skip_bad) = (true, true);
        while let Some(played) = picker.next(self.history, self.tt) {
            if !see_ge(&node.position, played, probcut_beta - eval) {
                continue;
            }
            let child = self.play(node, ply, played);
            let mut value = -self.quiescence(&child, ply + 1, -probcut_beta, 1 - probcut_beta);
            if value >= probcut_beta {
                value = -self.search(
                    &child,
                    ply + 1,
                    depth,
                    -probcut_beta,
                    1 - probcut_beta,
                    node_type.opposite(),
                );
            }
            self.path.undo();
            if value >= probcut_beta && !self.budget.is_spent() {
                let best = played.short();
                let depth = depth + 1;
                self.tt.store(
                    node.key,
                    ply,
                    TtEntry { best, value, raw_eval, depth, bound: Bound::Lower, was_pv },
                );
                return Some(if is_decisive(value) { value } else { value - (probcut_beta - beta).max(0) });
            }
        }
        None
    }

    /// Whether to skip a move, once another has been found that does not lose outright.
    #[inline(always)]
    pub(super) fn prune_move(
        &self,
        ctx: &NodeContext,
        candidate: &Candidate,
        alpha: i32,
        threats: &Threats,
        picker: &mut MovePicker,
    ) -> bool {
        let &NodeContext { node, depth, eval, improving, .. } = ctx;
        let &Candidate { played, history, .. } = candidate;
        let prunes_late = self.uses(Idea::LateMoves) && !node.in_check();
        // Late-move pruning: the ordering would have found a good quiet move by now.
        let slope = if improving { late_move_improving() } else { late_move_slope() };
        if prunes_late && 16 * candidate.move_count >= late_move_count() + slope * depth * depth {
            picker.skip_quiet = true;
        }
        // The margins go by the depth that the move would get, which is more for a good history.
        let reduction = candidate.reduction - pruning_history() * history / 1024;
        let reduced = (depth - 1 - reduction / PLY).max(0);
        let margin = if played.is_noisy() {
            // Futility: even what it takes is not enough. Near a bare king a capture is worth far more.
            let most = eval
                + gain(played) * quiescence_gain() / 100
                + noisy_futility_base()
                + noisy_futility_margin() * reduced
                + history / NOISY_POINTS_PER_CENTIPAWN;
            let may_prune =
                self.uses(Idea::Futility) && !node.in_check() && reduced <= noisy_futility_depth();
            if may_prune && most <= alpha && !threats.is_check(played) && node.position.them().count() > 3 {
                return true;
            }
            if picker.gave_good_noisy() {
                return false;
            }
            noisy_see_margin() * depth
        } else {
            // History pruning: this move has failed again and again.
            if prunes_late && depth <= history_pruning_depth() && history < -history_pruning_margin() * depth
            {
                return true;
            }
            // Futility: no quiet move but a check gains enough to reach alpha.
            let margin = futility_base() + futility_margin() * reduced + futility_history() * history / 8192;
            let may_prune = self.uses(Idea::Futility) && !node.in_check() && reduced <= futility_depth();
            if may_prune && eval + margin <= alpha && !threats.is_check(played) {
                picker.skip_quiet = true;
                return true;
            }
            quiet_see_margin() * reduced * reduced
        };
        // SEE pruning: it gives away more than the plies left could win back.
        self.uses(Idea::Exchanges) && !see_ge(&node.position, played, -margin)
    }
}
