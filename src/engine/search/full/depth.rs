//! How deep a move goes: late ones less, and one that stands alone more.

use std::ops::ControlFlow;

use super::node::{Candidate, Kind, NodeContext};
use super::table::Bound;
use super::worker::Worker;
use crate::chess::board::{Node, PackedMove};
use crate::engine::eval::Evaluator;
use crate::engine::search::ideas::Idea;
use crate::engine::search::tuning::*;
use crate::engine::search::value::is_proven;

/// Replies that must have cut off before the moves that remain are reduced further.
const MANY_CUTOFFS: i32 = 3;

/// 32 times the natural logarithm, by a series in integers so that every machine searches alike.
static LOGS: [i32; 64] = {
    let (mut logs, mut sum, mut n) = ([0; 64], 0, 2);
    while n < 64 {
        // ln(n) - ln(n - 1) is about 2/m + 2/(3m^3), with m = 2n - 1.
        let m = 2 * n as i32 - 1;
        sum += (2 << 20) / m + (2 << 20) / (3 * m * m * m);
        logs[n] = (sum + (1 << 14)) >> 15;
        n += 1;
    }
    logs
};

/// The plain reduction of the move with this place in the order, in 1024ths of a ply.
#[inline(always)]
pub(super) fn plain_reduction(depth: i32, number: i32) -> i32 {
    let logs = LOGS[depth.clamp(0, 63) as usize] * LOGS[number.clamp(0, 63) as usize];
    reduction_base() + reduction_slope() * logs / 1024
}

impl<E: Evaluator> Worker<'_, E> {
    /// Late-move reduction, in plies: the later a move comes, the less likely it is to be best.
    #[inline(always)]
    pub(super) fn reduction(&mut self, visit: &NodeContext, candidate: &Candidate, child: &Node) -> i32 {
        let noisy = candidate.played.is_noisy();
        if !self.uses(Idea::Reductions) {
            let late = visit.depth >= 3 && candidate.number > 3;
            let calm = !noisy && !visit.node.in_check() && !child.in_check();
            return if late && calm { candidate.reduction / PLY } else { 0 };
        }
        if candidate.number < reduction_from() + i32::from(visit.kind == Kind::Pv) {
            return 0;
        }
        let terms = [
            (noisy, -reduction_noisy()),
            (visit.was_pv, -reduction_pv()),
            (visit.kind == Kind::Cut, reduction_cut()),
            (!visit.improving, reduction_worsening()),
            (child.in_check(), -reduction_check()),
            (candidate.played == self.frames.at(visit.ply).killer, -reduction_killer()),
            (candidate.table_move_is_noisy && !noisy, reduction_table_noisy()),
            (self.frames.at(visit.ply + 1).cutoffs >= MANY_CUTOFFS, reduction_cutoffs()),
        ];
        let adjustment: i32 = terms.iter().map(|&(applies, amount)| i32::from(applies) * amount).sum();
        let merit = candidate.history * reduction_history() / 1024 + visit.doubt * reduction_doubt();
        (candidate.reduction + adjustment - merit) / PLY
    }

    /// Searches the other moves shallowly. If all are clearly worse than the table's move, it
    /// gets more plies. If another reaches beta too, the node is cut off with that value.
    #[inline(always)]
    pub(super) fn singular_extension(
        &mut self,
        visit: &NodeContext,
        played: PackedMove,
    ) -> ControlFlow<i32, i32> {
        let &NodeContext { ply, depth, beta, kind, .. } = visit;
        let worthwhile =
            self.uses(Idea::Singular) && depth >= singular_depth() && (ply as i32) < 2 * self.root_depth;
        let trusted = visit.entry.filter(|entry| {
            worthwhile
                && entry.depth >= depth - singular_table_slack()
                && matches!(entry.bound, Bound::Lower | Bound::Exact)
                && !is_proven(entry.value)
        });
        let Some(entry) = trusted else { return ControlFlow::Continue(0) };

        let bar = entry.value - singular_margin() * depth / 16;
        let (others, _) = self.search_moves(&NodeContext {
            depth: (depth - 1) / 2,
            alpha: bar - 1,
            beta: bar,
            kind: if kind == Kind::Cut { Kind::Cut } else { Kind::All },
            excluded: played,
            ..*visit
        });
        if others < bar {
            let may_add = kind != Kind::Pv && self.frames.at(ply).double_extensions < double_limit();
            let second = may_add && others < bar - double_margin();
            let third = second && !played.is_noisy() && others < bar - double_margin() - triple_margin();
            ControlFlow::Continue(1 + i32::from(second) + i32::from(third))
        } else if others >= beta && kind != Kind::Pv && !is_proven(others) {
            ControlFlow::Break(others)
        } else {
            ControlFlow::Continue(-i32::from(entry.value >= beta) - i32::from(kind == Kind::Cut))
        }
    }
}
