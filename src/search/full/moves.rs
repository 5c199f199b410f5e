//! Searching a node's moves: how deep each one goes, and what a cutoff teaches.

use std::ops::ControlFlow;

use arrayvec::ArrayVec;

use super::history::{Context, bonus};
use super::node::{Kind, Visit};
use super::picker::Picker;
use super::table::Proof;
use super::tuning::*;
use super::worker::Worker;
use crate::chess::board::{Node, PackedMove};
use crate::eval::Evaluator;
use crate::search::ideas::Idea;
use crate::search::value::{DRAW, INFINITE, is_loss, is_proven, mated_at};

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

/// A move about to be searched.
pub(super) struct Candidate {
    pub(super) played: PackedMove,
    /// Its place in the order, from 1.
    pub(super) number: i32,
    pub(super) history: i32,
    /// The plain reduction for that place, in 1024ths of a ply.
    pub(super) reduction: i32,
    /// Plies added to its depth, or taken away.
    pub(super) extension: i32,
}

impl<E: Evaluator> Worker<'_, E> {
    /// The value of a node, and the move that raised alpha last, if any did.
    #[inline(always)]
    pub(super) fn search_moves(&mut self, visit: &Visit) -> (i32, PackedMove) {
        self.bits.run(
            #[inline(always)]
            move || self.try_each_move(visit),
        )
    }

    #[inline(always)]
    fn try_each_move(&mut self, visit: &Visit) -> (i32, PackedMove) {
        let &Visit { node, ply, mut alpha, beta, excluded, .. } = visit;
        let context = self.context(node, ply);
        let table_move = visit.entry.map_or(0, |entry| entry.best);
        let mut picker = Picker::new(node, context, self.without, table_move, self.frames.at(ply).killer);
        let (mut best_value, mut best, mut number) = (-INFINITE, PackedMove::NONE, 0);
        let mut failures = ArrayVec::<PackedMove, 32>::new();

        while let Some(played) = picker.next(self.history) {
            if played == excluded {
                continue;
            }
            self.table.prefetch(node.likely_key_after(played));
            number += 1;
            let mut candidate = self.candidate(visit, &context, played, number);
            if !is_loss(best_value) && self.prune_move(visit, &candidate, alpha, &mut picker) {
                continue;
            }
            if played == picker.table_move {
                match self.singular_extension(visit, played) {
                    ControlFlow::Continue(plies) => candidate.extension = plies,
                    ControlFlow::Break(value) => return (value, played),
                }
            }
            let value = self.search_move(visit, &candidate, alpha, best_value);
            if self.budget.is_spent() {
                return (DRAW, PackedMove::NONE);
            }
            best_value = best_value.max(value);
            if value > alpha {
                (alpha, best) = (value, played);
                if visit.kind == Kind::Pv {
                    self.extend_pv(ply, played);
                }
                if value >= beta {
                    self.learn_from_cutoff(visit, &context, played, &failures);
                    break;
                }
            } else if !failures.is_full() {
                failures.push(played);
            }
        }
        match number {
            0 if excluded != PackedMove::NONE => (alpha, best),
            0 => (if node.in_check() { mated_at(ply) } else { DRAW }, best),
            _ => (best_value, best),
        }
    }

    #[inline(always)]
    pub(super) fn candidate(
        &self,
        visit: &Visit,
        context: &Context,
        played: PackedMove,
        number: i32,
    ) -> Candidate {
        let history = if played.is_noisy() {
            self.history.noisy(context.side, played)
        } else {
            self.history.quiet(context, played)
        };
        let logs = LOGS[visit.depth.clamp(0, 63) as usize] * LOGS[number.clamp(0, 63) as usize];
        Candidate {
            played,
            number,
            history,
            reduction: REDUCTION_BASE + REDUCTION_SLOPE * logs / 1024,
            extension: 0,
        }
    }

    /// The value of one move. All but the first are only asked whether they beat `alpha`, late
    /// ones at a reduced depth, and are searched again in full when they do.
    #[inline(always)]
    pub(super) fn search_move(
        &mut self,
        visit: &Visit,
        candidate: &Candidate,
        alpha: i32,
        best_value: i32,
    ) -> i32 {
        let &Visit { node, ply, beta, kind, .. } = visit;
        let child = self.play(node, ply, candidate.played);
        let doubled = i32::from(candidate.extension > 1);
        self.frames.at(ply).double_extensions += doubled;
        let mut depth = visit.depth - 1 + candidate.extension;
        let scout =
            |this: &mut Self, depth, kind| -this.search(&child, ply + 1, depth, -alpha - 1, -alpha, kind);

        let mut value = INFINITE;
        let reduction = self.reduction(visit, candidate, &child).min(depth - 1);
        if reduction > 0 {
            value = scout(self, depth - reduction, Kind::Cut);
            if self.uses(Idea::Reductions) && ply > 0 && value > alpha && value > best_value + DEEPER_MARGIN {
                depth += 1;
            }
        }
        if value > alpha && (kind != Kind::Pv || candidate.number > 1) {
            value = scout(self, depth, kind.opposite());
        }
        if kind == Kind::Pv && value > alpha {
            value = -self.search(&child, ply + 1, depth, -beta, -alpha, Kind::Pv);
        }
        self.frames.at(ply).double_extensions -= doubled;
        self.line.undo();
        value
    }

    /// Late-move reduction, in plies: the later a move comes, the less likely it is to be best.
    #[inline(always)]
    fn reduction(&self, visit: &Visit, candidate: &Candidate, child: &Node) -> i32 {
        let noisy = candidate.played.is_noisy();
        if !self.uses(Idea::Reductions) {
            let late = visit.depth >= 3 && candidate.number > 3;
            let calm = !noisy && !visit.node.in_check() && !child.in_check();
            return if late && calm { candidate.reduction / PLY } else { 0 };
        }
        if candidate.number <= 2 + i32::from(visit.kind == Kind::Pv) {
            return 0;
        }
        let terms = [
            (noisy, REDUCTION_NOISY),
            (visit.was_pv, REDUCTION_PV),
            (visit.kind == Kind::Cut, REDUCTION_CUT),
            (!visit.improving, REDUCTION_WORSENING),
            (child.in_check(), REDUCTION_CHECK),
            (candidate.played == self.frames.before(visit.ply, 0).killer, REDUCTION_KILLER),
        ];
        let adjustment: i32 = terms.iter().map(|&(applies, amount)| i32::from(applies) * amount).sum();
        (candidate.reduction + adjustment - candidate.history / REDUCTION_HISTORY) / PLY
    }

    /// Searches the other moves shallowly. If all are clearly worse than the table's move, it
    /// gets more plies. If another reaches beta too, the node is cut off with that value.
    fn singular_extension(&mut self, visit: &Visit, played: PackedMove) -> ControlFlow<i32, i32> {
        let &Visit { ply, depth, beta, kind, .. } = visit;
        let worthwhile =
            self.uses(Idea::Singular) && depth >= SINGULAR_DEPTH && (ply as i32) < 2 * self.root_depth;
        let trusted = visit.entry.filter(|entry| {
            worthwhile
                && entry.depth >= depth - SINGULAR_TABLE_SLACK
                && matches!(entry.bound, Proof::Lower | Proof::Exact)
                && !is_proven(entry.value)
        });
        let Some(entry) = trusted else { return ControlFlow::Continue(0) };

        let bar = entry.value - SINGULAR_MARGIN * depth / 16;
        let (others, _) = self.search_moves(&Visit {
            depth: (depth - 1) / 2,
            alpha: bar - 1,
            beta: bar,
            kind: if kind == Kind::Cut { Kind::Cut } else { Kind::All },
            excluded: played,
            ..*visit
        });
        if others < bar {
            let may_double = kind != Kind::Pv && self.frames.at(ply).double_extensions < DOUBLE_LIMIT;
            ControlFlow::Continue(1 + i32::from(may_double && others < bar - DOUBLE_MARGIN))
        } else if bar >= beta && kind != Kind::Pv {
            ControlFlow::Break(bar)
        } else {
            ControlFlow::Continue(-i32::from(entry.value >= beta || kind == Kind::Cut))
        }
    }

    /// Rewards the move that caused a cutoff, and blames those tried in vain before it.
    fn learn_from_cutoff(
        &mut self,
        visit: &Visit,
        context: &Context,
        best: PackedMove,
        failures: &[PackedMove],
    ) {
        let points = bonus(visit.depth);
        self.history.reward(context, best, points);
        for &failure in failures.iter().filter(|failure| failure.is_noisy() || !best.is_noisy()) {
            self.history.reward(context, failure, -points);
        }
        if !best.is_noisy() {
            self.frames.at(visit.ply).killer = best;
        }
    }
}
