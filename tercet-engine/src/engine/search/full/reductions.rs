//! How deep a move is searched: late-move reductions and singular extensions.

use std::ops::{ControlFlow, RangeInclusive};

use super::node::{Candidate, NodeContext, NodeType};
use super::tt::Bound;
use super::worker::Worker;
use crate::chess::board::{Node, PackedMove};
use crate::engine::eval::Evaluator;
use crate::engine::search::ideas::Idea;
use crate::engine::search::tuning::*;
use crate::engine::search::value::is_decisive;

/// Replies that must have cut off before the moves that remain are reduced further.
const MANY_CUTOFFS: i32 = 3;
/// The centipawns below alpha that count towards a reduction.
const SHORTFALL: RangeInclusive<i32> = -40..=60;

/// 32 times the natural logarithm, by a series in integers so that every machine searches alike.
static LOGS: [i32; 64] = {
    let mut logs = [0; 64];
    let mut sum = 0;
    let mut n = 2;
    while n < 64 {
        // ln(n) - ln(n - 1) is about 2/m + 2/(3m^3), with m = 2n - 1.
        let m = 2 * n as i32 - 1;
        sum += (2 << 20) / m + (2 << 20) / (3 * m * m * m);
        logs[n] = (sum + (1 << 14)) >> 15;
        n += 1;
    }
    logs
};

/// The base reduction of the move with this place in the order, in 1024ths of a ply.
#[inline(always)]
pub(super) fn base_reduction(depth: i32, move_count: i32) -> i32 {
    let logs = LOGS[depth.clamp(0, 63) as usize] * LOGS[move_count.clamp(0, 63) as usize];
    reduction_base() + reduction_slope() * logs / 1024
}

/// A guess that needs no search: the TT move cut off where the evaluation does not, so much hangs on it.
#[inline(always)]
fn looks_singular(ctx: &NodeContext) -> bool {
    ctx.node_type == NodeType::Cut
        && ctx.depth <= singular_guess_depth()
        && !ctx.node.in_check()
        && ctx.eval <= ctx.alpha - singular_guess_margin()
        && ctx.entry.is_some_and(|entry| entry.bound == Bound::Lower)
}

impl<E: Evaluator> Worker<'_, E> {
    /// Late-move reduction, in plies: the later a move comes, the less likely it is to be best.
    #[inline(always)]
    pub(super) fn reduction(
        &mut self,
        ctx: &NodeContext,
        candidate: &Candidate,
        child: &Node,
        alpha: i32,
    ) -> i32 {
        let noisy = candidate.played.is_noisy();
        if !self.uses(Idea::Reductions) {
            let late = ctx.depth >= 3 && candidate.move_count > 3;
            let calm = !noisy && !ctx.node.in_check() && !child.in_check();
            return if late && calm { candidate.reduction / PLY } else { 0 };
        }
        if candidate.move_count < reduction_from() + i32::from(ctx.node_type == NodeType::Pv) {
            return 0;
        }
        let is_cut = ctx.node_type == NodeType::Cut;
        let failed_low = ctx.entry.is_some_and(|entry| entry.bound != Bound::None && entry.value <= alpha);
        // The further the evaluation is below alpha, the less likely a quiet move is to make that up.
        let shortfall = (alpha - ctx.eval).clamp(*SHORTFALL.start(), *SHORTFALL.end());
        let terms = [
            (noisy, -reduction_noisy()),
            (ctx.was_pv, -reduction_pv()),
            (ctx.was_pv && failed_low, reduction_pv_failed()),
            (is_cut, reduction_cut()),
            (is_cut && ctx.tt_move() != 0, reduction_cut_tt()),
            (!noisy && !ctx.node.in_check(), reduction_shortfall() * shortfall),
            (!ctx.improving, reduction_worsening()),
            (child.in_check(), -reduction_check()),
            (candidate.played == self.stack.at(ctx.ply).killer, -reduction_killer()),
            (candidate.tt_move_is_noisy && !noisy, reduction_tt_noisy()),
            (self.stack.at(ctx.ply + 1).cutoffs >= MANY_CUTOFFS, reduction_cutoffs()),
        ];
        let adjustment: i32 = terms.iter().map(|&(applies, amount)| i32::from(applies) * amount).sum();
        let merit = candidate.history * reduction_history() / 1024;
        // The wider the window still is, the more an exact value may matter at the root.
        let window = (ctx.beta - alpha).min(self.root_window);
        let narrowness = reduction_null_window() - reduction_window() * window / self.root_window;
        (candidate.reduction + adjustment + narrowness - merit) / PLY
    }

    /// Searches the other moves shallowly. If all are clearly worse than the TT move, it
    /// gets more plies. If another reaches beta too, the node is cut off with that value.
    #[inline(always)]
    pub(super) fn singular_extension(
        &mut self,
        ctx: &NodeContext,
        played: PackedMove,
    ) -> ControlFlow<i32, i32> {
        let &NodeContext { ply, depth, beta, node_type, .. } = ctx;
        if !self.uses(Idea::Singular) || ply as i32 >= 2 * self.root_depth {
            return ControlFlow::Continue(0);
        }
        let trusted = ctx.entry.filter(|entry| {
            depth >= singular_depth()
                && entry.depth >= depth - singular_tt_slack()
                && matches!(entry.bound, Bound::Lower | Bound::Exact)
                && !is_decisive(entry.value)
        });
        let Some(entry) = trusted else { return ControlFlow::Continue(i32::from(looks_singular(ctx))) };

        let singular_beta = entry.value - singular_margin() * depth / 16;
        let (others, _) = self.search_moves(&NodeContext {
            depth: (depth - 1) / 2,
            alpha: singular_beta - 1,
            beta: singular_beta,
            node_type: if node_type == NodeType::Cut { NodeType::Cut } else { NodeType::All },
            excluded: played,
            ..*ctx
        });
        if others < singular_beta {
            let may_add = node_type != NodeType::Pv && self.stack.at(ply).double_extensions < double_limit();
            let is_double = may_add && others < singular_beta - double_margin();
            ControlFlow::Continue(1 + i32::from(is_double))
        } else if others >= beta && node_type != NodeType::Pv && !is_decisive(others) {
            ControlFlow::Break(others)
        } else {
            ControlFlow::Continue(-i32::from(entry.value >= beta) - i32::from(node_type == NodeType::Cut))
        }
    }
}
