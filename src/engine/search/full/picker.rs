//! Hands out a position's moves, likeliest cutoff first, generating each kind only when it is reached.

use arrayvec::ArrayVec;
use shakmaty::Role;

use super::history::{Context, History};
use super::table::Table;
use super::threats::Threats;
use crate::chess::board::{Generator, MAX_MOVES, Node, PackedMove, exchange_reaches, gain};
use crate::engine::search::Without;
use crate::engine::search::ideas::Idea;
use crate::engine::search::tuning::*;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Stage {
    TableMove,
    GenerateNoisy,
    GoodNoisy,
    Killer,
    GenerateQuiet,
    Quiet,
    BadNoisy,
}

/// Yields each legal move once.
pub(super) struct Picker<'a> {
    node: &'a Node,
    generator: Generator<'a>,
    context: &'a Context,
    threats: &'a Threats,
    without: Without,
    stage: Stage,
    /// Legal, or `NONE`.
    pub(super) table_move: PackedMove,
    killer: PackedMove,
    /// Once set, no more quiet moves come.
    pub(super) skip_quiet: bool,
    /// Whether to leave out the captures that lose material, and under-promotions.
    pub(super) skip_bad: bool,
    /// Points in the high half and the move in the low, so that the largest number is the next move.
    /// The first `bad` are noisy moves that were put off, and those from `next` on are still to come.
    moves: ArrayVec<i64, MAX_MOVES>,
    bad: usize,
    next: usize,
    next_bad: usize,
}

fn rated(played: PackedMove, points: i32) -> i64 {
    i64::from(points) << 32 | i64::from(played.0)
}

impl<'a> Picker<'a> {
    /// `table_move` is a short form, and like `killer` need not be legal here.
    #[inline(always)]
    pub(super) fn new(
        node: &'a Node,
        context: &'a Context,
        threats: &'a Threats,
        without: Without,
        table_move: u16,
        killer: PackedMove,
    ) -> Self {
        let generator = Generator::new(&node.position, node.checkers);
        Self {
            node,
            table_move: generator.find(table_move),
            generator,
            context,
            threats,
            without,
            stage: Stage::TableMove,
            killer,
            skip_quiet: false,
            skip_bad: false,
            moves: ArrayVec::new(),
            bad: 0,
            next: 0,
            next_bad: 0,
        }
    }

    /// The next move. It starts to fetch from `table` as soon as it knows which moves may follow.
    #[inline(always)]
    pub(super) fn next(&mut self, history: &History, table: &Table) -> Option<PackedMove> {
        loop {
            match self.stage {
                Stage::TableMove => {
                    self.stage = Stage::GenerateNoisy;
                    if self.table_move != PackedMove::NONE && (self.table_move.is_noisy() || !self.skip_quiet)
                    {
                        return Some(self.table_move);
                    }
                }
                Stage::GenerateNoisy => {
                    self.generate_noisy(history, table);
                    self.stage = Stage::GoodNoisy;
                }
                Stage::GoodNoisy => match self.take_best() {
                    Some(played) if played == self.table_move => {}
                    Some(played) if self.is_good(played) => return Some(played),
                    Some(played) => {
                        self.moves[self.bad] = rated(played, 0);
                        self.bad += 1;
                    }
                    None => self.stage = Stage::Killer,
                },
                Stage::Killer | Stage::GenerateQuiet | Stage::Quiet if self.skip_quiet => {
                    self.stage = Stage::BadNoisy
                }
                Stage::Killer => {
                    self.stage = Stage::GenerateQuiet;
                    let killer = self.killer;
                    if killer != PackedMove::NONE
                        && killer != self.table_move
                        && self.generator.find(killer.short()) == killer
                    {
                        return Some(killer);
                    }
                }
                Stage::GenerateQuiet => {
                    self.generate_quiet(history);
                    self.select();
                    self.stage = Stage::Quiet;
                }
                Stage::Quiet => match self.take_quiet(table) {
                    Some(played) if played == self.table_move || played == self.killer => {}
                    Some(played) => return Some(played),
                    None => self.stage = Stage::BadNoisy,
                },
                Stage::BadNoisy if self.skip_bad || self.next_bad == self.bad => return None,
                Stage::BadNoisy => {
                    self.next_bad += 1;
                    return Some(PackedMove(self.moves[self.next_bad - 1] as u32));
                }
            }
        }
    }

    /// Whether the last move was a capture or promotion that is known not to lose material.
    pub(super) fn gave_good_noisy(&self) -> bool {
        self.stage == Stage::GoodNoisy
    }

    #[inline(always)]
    fn is_good(&self, played: PackedMove) -> bool {
        played.promotion().is_none_or(|role| role == Role::Queen)
            && (!self.without.keeps(Idea::Exchanges) || exchange_reaches(&self.node.position, played, 0))
    }

    /// The most valuable victim comes first, and the cheapest attacker breaks ties.
    #[inline(always)]
    fn generate_noisy(&mut self, history: &History, table: &Table) {
        self.generator.noisy(|played| {
            table.prefetch(self.node.likely_key_after(played));
            let points = victim_weight() * gain(played) - played.role_index() as i32;
            self.moves.push(rated(played, points + history.noisy(self.context.side, played) / 2));
        });
    }

    #[inline(always)]
    fn generate_quiet(&mut self, history: &History) {
        self.generator.quiet(|played| self.moves.push(played.0.into()));
        for entry in &mut self.moves[self.next..] {
            let played = PackedMove(*entry as u32);
            *entry = rated(played, history.quiet(self.context, played) + self.threats.points(played));
        }
    }

    /// Brings the best of the moves to come to their front. It is one step of a selection sort:
    /// few nodes need more than their first moves.
    #[inline(always)]
    fn select(&mut self) -> Option<PackedMove> {
        let (first, rest) = self.moves[self.next..].split_first_mut()?;
        let mut best = *first;
        for other in rest {
            (best, *other) = (best.max(*other), best.min(*other));
        }
        *first = best;
        Some(PackedMove(best as u32))
    }

    #[inline(always)]
    fn take_best(&mut self) -> Option<PackedMove> {
        let best = self.select()?;
        self.next += 1;
        Some(best)
    }

    /// Quiet moves are selected one ahead, so that an entry comes while the move before is searched.
    #[inline(always)]
    fn take_quiet(&mut self, table: &Table) -> Option<PackedMove> {
        let best = PackedMove(*self.moves.get(self.next)? as u32);
        self.next += 1;
        if let Some(following) = self.select() {
            table.prefetch(self.node.likely_key_after(following));
        }
        Some(best)
    }
}
