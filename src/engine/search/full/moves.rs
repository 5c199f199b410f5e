//! Searching a node's moves, one after another.

use std::ops::ControlFlow;

use arrayvec::ArrayVec;

use super::depth::plain_reduction;
use super::endgame::is_lost;
use super::history::{Context, bonus};
use super::node::{Candidate, Kind, NodeContext};
use super::picker::Picker;
use super::worker::Worker;
use crate::chess::board::PackedMove;
use crate::engine::eval::Evaluator;
use crate::engine::search::ideas::Idea;
use crate::engine::search::tuning::*;
use crate::engine::search::value::{DRAW, INFINITE, mated_at};

impl<E: Evaluator> Worker<'_, E> {
    /// The value of a node and, if that rests on a search of the full depth, the move that raised
    /// alpha last, or `NONE`.
    #[inline(always)]
    pub(super) fn search_moves(&mut self, visit: &NodeContext) -> (i32, Option<PackedMove>) {
        self.bits.run(
            #[inline(always)]
            move || self.try_each_move(visit),
        )
    }

    #[inline(always)]
    fn try_each_move(&mut self, visit: &NodeContext) -> (i32, Option<PackedMove>) {
        let &NodeContext { node, ply, mut alpha, beta, excluded, .. } = visit;
        let threats = self.threats(node);
        let context = self.context(node, ply, &threats);
        self.frames.at(ply).context = context;
        let table_move = visit.entry.map_or(0, |entry| entry.best);
        let mut picker =
            Picker::new(node, &context, &threats, self.without, table_move, self.frames.at(ply).killer);
        let (mut best_value, mut best, mut number) = (-INFINITE, PackedMove::NONE, 0);
        let mut failures = ArrayVec::<PackedMove, 32>::new();

        while let Some(played) = picker.next(self.history, self.table) {
            if played == excluded {
                continue;
            }
            self.table.prefetch(node.likely_key_after(played));
            number += 1;
            let mut candidate = self.candidate(visit, &context, played, number);
            candidate.table_move_is_noisy = picker.table_move.is_noisy();
            if !is_lost(best_value) && self.prune_move(visit, &candidate, alpha, &threats, &mut picker) {
                continue;
            }
            if played == picker.table_move {
                match self.singular_extension(visit, played) {
                    ControlFlow::Continue(plies) => candidate.extension = plies,
                    ControlFlow::Break(value) => return (value, None),
                }
            }
            let value = self.search_move(visit, &candidate, alpha, best_value);
            if self.budget.is_spent() {
                return (DRAW, None);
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
        let value = match number {
            0 if excluded != PackedMove::NONE => alpha,
            0 if node.in_check() => mated_at(ply),
            0 => DRAW,
            _ => best_value,
        };
        (value, Some(best))
    }

    #[inline(always)]
    pub(super) fn candidate(
        &self,
        visit: &NodeContext,
        context: &Context,
        played: PackedMove,
        number: i32,
    ) -> Candidate {
        let history = if played.is_noisy() {
            self.history.noisy(context.side, played)
        } else {
            self.history.quiet(context, played)
        };
        let reduction = plain_reduction(visit.depth, number);
        Candidate { played, number, history, reduction, extension: 0, table_move_is_noisy: false }
    }

    /// The value of one move. All but the first are only asked whether they beat `alpha`, late
    /// ones at a reduced depth (`depth`), and are searched again in full when they do.
    #[inline(always)]
    pub(super) fn search_move(
        &mut self,
        visit: &NodeContext,
        candidate: &Candidate,
        alpha: i32,
        best_value: i32,
    ) -> i32 {
        let (&NodeContext { node, ply, beta, kind, .. }, played) = (visit, candidate.played);
        let child = self.play(node, ply, played);
        let doubled = i32::from(candidate.extension > 1);
        self.frames.at(ply).double_extensions += doubled;
        let mut depth = visit.depth - 1 + candidate.extension;

        let mut value = INFINITE;
        let reduction = self.reduction(visit, candidate, &child).min(depth - 1);
        let mut searched = -1;
        if reduction > 0 {
            (searched, self.frames.at(ply).reduction) = (depth - reduction, reduction);
            value = -self.search(&child, ply + 1, searched, -alpha - 1, -alpha, Kind::Cut);
            self.frames.at(ply).reduction = 0;
            if self.uses(Idea::Reductions) && ply > 0 && value > alpha {
                depth += i32::from(value > best_value + deeper_margin())
                    - i32::from(value < best_value + shallower_margin());
            }
        }
        if value > alpha && (kind != Kind::Pv || candidate.number > 1) && (reduction <= 0 || depth > searched)
        {
            value = -self.search(&child, ply + 1, depth, -alpha - 1, -alpha, kind.opposite());
            if reduction > 0 && !played.is_noisy() {
                let points = bonus(depth) * history_after_reduction() / 100;
                let context = self.frames.at(ply).context;
                self.history.reward_continuations(
                    &context,
                    played,
                    if value > alpha { points } else { -points },
                );
            }
        }
        if kind == Kind::Pv && value > alpha {
            value = -self.search(&child, ply + 1, depth, -beta, -alpha, Kind::Pv);
        }
        self.frames.at(ply).double_extensions -= doubled;
        self.line.undo();
        value
    }
}
