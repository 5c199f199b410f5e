//! Pruning: betting that a node or a move cannot matter, without searching it in full.

use super::history::NO_SLOT;
use super::moves::Candidate;
use super::node::Visit;
use super::picker::Picker;
use super::tuning::*;
use super::worker::Worker;
use crate::chess::board::{PackedMove, exchange_reaches};
use crate::eval::Evaluator;
use crate::search::ideas::Idea;
use crate::search::value::is_proven;

impl<E: Evaluator> Worker<'_, E> {
    /// A value for a null-window node out of check, if its moves need no search.
    #[inline(always)]
    pub(super) fn prune_node(&mut self, visit: &Visit) -> Option<i32> {
        let &Visit { node, ply, depth, alpha, beta, eval, improving, .. } = visit;
        if is_proven(beta) {
            return None;
        }
        // A shallower search is a better guess than the evaluation.
        let searched = visit.entry.filter(|entry| entry.settles(eval) && !is_proven(entry.value));
        let estimate = searched.map_or(eval, |entry| entry.value);

        if self.uses(Idea::Futility) {
            // Reverse futility: so far ahead that the plies left will not lose the lead.
            let margin = REVERSE_FUTILITY_MARGIN * (2 * depth - i32::from(improving)) / 2;
            if depth <= REVERSE_FUTILITY_DEPTH && estimate - margin >= beta {
                return Some((estimate + beta) / 2);
            }
            // Razoring: so far behind that only a capture could help.
            if depth <= RAZOR_DEPTH && estimate + RAZOR_MARGIN * depth < alpha {
                let value = self.quiescence(node, ply, alpha, beta);
                if value <= alpha {
                    return Some(value);
                }
            }
        }
        if estimate >= beta && depth >= NULL_DEPTH { self.null_move(visit, estimate) } else { None }
    }

    /// If passing still reaches beta in a shallower search, a real move surely would.
    fn null_move(&mut self, visit: &Visit, estimate: i32) -> Option<i32> {
        let &Visit { node, ply, depth, beta, kind, .. } = visit;
        if self.frames.before(ply, 1).played == PackedMove::NONE {
            return None;
        }
        let child = node.after_null_move()?;
        self.table.prefetch(child.key);
        let mut reduction = NULL_REDUCTION;
        if self.uses(Idea::Reductions) {
            reduction +=
                depth / NULL_DEPTH_PER_PLY + ((estimate - beta) / NULL_LEAD_PER_PLY).min(NULL_LEAD_PLIES);
        }
        self.budget.count();
        let frame = self.frames.at(ply);
        (frame.played, frame.slot) = (PackedMove::NONE, NO_SLOT);
        let value = -self.search(&child, ply + 1, depth - 1 - reduction, -beta, 1 - beta, kind.opposite());
        // A mate found after passing proves nothing.
        (value >= beta).then_some(if is_proven(value) { beta } else { value })
    }

    /// Whether to skip a move, once another has been found that does not lose outright.
    #[inline(always)]
    pub(super) fn prune_move(
        &self,
        visit: &Visit,
        candidate: &Candidate,
        alpha: i32,
        picker: &mut Picker,
    ) -> bool {
        let &Visit { node, depth, eval, improving, .. } = visit;
        let loses = |margin: i32| {
            self.uses(Idea::Exchanges) && !exchange_reaches(&node.position, candidate.played, -margin)
        };
        let prunes_late = self.uses(Idea::LateMoves) && !node.in_check();
        // Late moves: the ordering would have found a good quiet move by now.
        let enough = LATE_MOVE_COUNT + depth * depth / if improving { 1 } else { 2 };
        if prunes_late && candidate.number >= enough {
            picker.skip_quiet = true;
        }
        if candidate.played.is_noisy() {
            return !picker.gave_good_noisy() && loses(NOISY_EXCHANGE_MARGIN * depth);
        }
        // History: this move has failed again and again.
        if prunes_late
            && depth <= HISTORY_PRUNING_DEPTH
            && candidate.history < -HISTORY_PRUNING_MARGIN * depth
        {
            return true;
        }
        // Futility: no quiet move gains enough to reach alpha.
        let reduced = (depth - 1 - candidate.reduction / PLY).max(0);
        if self.uses(Idea::Futility)
            && !node.in_check()
            && reduced <= FUTILITY_DEPTH
            && eval + FUTILITY_BASE + FUTILITY_MARGIN * reduced <= alpha
        {
            picker.skip_quiet = true;
            return true;
        }
        // Exchanges: it gives away more than the plies left could win back.
        loses(QUIET_EXCHANGE_MARGIN * reduced * reduced)
    }
}
