//! Staged move generation and ordering: the likeliest cutoff first, and each kind of move only when it is
//! reached.

use arrayvec::ArrayVec;
use shakmaty::{Bitboard, Chess, Position, Role, attacks};

use super::history::{History, HistoryContext};
use super::tt::TranspositionTable;
use crate::chess::board::{MAX_MOVES, MoveGenerator, Node, PackedMove, gain, pawn_attacks_of, see_ge};
use crate::engine::search::Without;
use crate::engine::search::ideas::Idea;
use crate::engine::search::tuning::*;

/// The centipawns that a capture with the worst history must win to be good: less than a pawn.
const MOST_DEMANDED: i32 = 50;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Stage {
    TtMove,
    GenerateNoisy,
    GoodNoisy,
    Killer,
    GenerateQuiet,
    Quiet,
    BadNoisy,
}

/// Yields each legal move once.
pub(super) struct MovePicker<'a> {
    node: &'a Node,
    generator: MoveGenerator<'a>,
    history_ctx: &'a HistoryContext,
    threats: &'a Threats,
    without: Without,
    stage: Stage,
    /// Legal, or `NONE`.
    pub(super) tt_move: PackedMove,
    killer: PackedMove,
    /// Once set, no more quiet moves come.
    pub(super) skip_quiet: bool,
    /// Whether to leave out the captures that lose material, and under-promotions.
    pub(super) skip_bad: bool,
    /// The centipawns that an exchange must win, while `skip_bad` is set.
    pub(super) least_gain: i32,
    /// The score in the high half and the move in the low, so that the largest number is the next move.
    /// The first `bad` are noisy moves that were put off, and those from `next` on are still to come.
    moves: ArrayVec<i64, MAX_MOVES>,
    bad: usize,
    next: usize,
    next_bad: usize,
}

fn scored(played: PackedMove, score: i32) -> i64 {
    i64::from(score) << 32 | i64::from(played.0)
}

impl<'a> MovePicker<'a> {
    /// `tt_move` is a short form, and like `killer` need not be legal here.
    #[inline(always)]
    pub(super) fn new(
        node: &'a Node,
        history_ctx: &'a HistoryContext,
        threats: &'a Threats,
        without: Without,
        tt_move: u16,
        killer: PackedMove,
    ) -> Self {
        let generator = MoveGenerator::new(&node.position, node.checkers);
        Self {
            node,
            tt_move: generator.find(tt_move),
            generator,
            history_ctx,
            threats,
            without,
            stage: Stage::TtMove,
            killer,
            skip_quiet: false,
            skip_bad: false,
            least_gain: 0,
            moves: ArrayVec::new(),
            bad: 0,
            next: 0,
            next_bad: 0,
        }
    }

    /// The next move. It starts to fetch from `tt` as soon as it knows which moves may follow.
    #[inline(always)]
    pub(super) fn next(&mut self, history: &History, tt: &TranspositionTable) -> Option<PackedMove> {
        loop {
            match self.stage {
                Stage::TtMove => {
                    self.stage = Stage::GenerateNoisy;
                    if self.tt_move != PackedMove::NONE && (self.tt_move.is_noisy() || !self.skip_quiet) {
                        return Some(self.tt_move);
                    }
                }
                Stage::GenerateNoisy => {
                    self.generate_noisy(history, tt);
                    self.stage = Stage::GoodNoisy;
                }
                Stage::GoodNoisy => match self.take_best() {
                    Some(played) if played == self.tt_move => {}
                    Some(played) if self.is_good(played, history) => return Some(played),
                    Some(played) => {
                        self.moves[self.bad] = scored(played, 0);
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
                        && killer != self.tt_move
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
                Stage::Quiet => match self.take_quiet(tt) {
                    Some(played) if played == self.tt_move || played == self.killer => {}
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

    /// Whether the last move was a capture or promotion that [`Self::is_good`].
    pub(super) fn gave_good_noisy(&self) -> bool {
        self.stage == Stage::GoodNoisy
    }

    /// Whether a noisy move comes before the quiet ones. It must not lose material, but the main search
    /// forgives some loss to one that has often caused a cutoff.
    #[inline(always)]
    fn is_good(&self, played: PackedMove, history: &History) -> bool {
        let points = history.noisy(self.history_ctx.side, played);
        let least = (-points / good_noisy_history() - good_noisy_margin()).min(MOST_DEMANDED);
        let least = if self.skip_bad { self.least_gain } else { least };
        played.promotion().is_none_or(|role| role == Role::Queen)
            && (!self.without.keeps(Idea::Exchanges) || see_ge(&self.node.position, played, least))
    }

    /// The most valuable victim comes first, and the cheapest attacker breaks ties.
    #[inline(always)]
    fn generate_noisy(&mut self, history: &History, tt: &TranspositionTable) {
        self.generator.noisy(|played| {
            tt.prefetch(self.node.likely_key_after(played));
            let score = victim_weight() * gain(played) - played.role_index() as i32;
            self.moves.push(scored(played, score + history.noisy(self.history_ctx.side, played) / 2));
        });
    }

    #[inline(always)]
    fn generate_quiet(&mut self, history: &History) {
        self.generator.quiet(|played| self.moves.push(played.0.into()));
        for entry in &mut self.moves[self.next..] {
            let played = PackedMove(*entry as u32);
            *entry = scored(played, history.quiet(self.history_ctx, played) + self.threats.score(played));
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
    fn take_quiet(&mut self, tt: &TranspositionTable) -> Option<PackedMove> {
        let best = PackedMove(*self.moves.get(self.next)? as u32);
        self.next += 1;
        if let Some(following) = self.select() {
            tt.prefetch(self.node.likely_key_after(following));
        }
        Some(best)
    }
}

/// By role, where a quiet move flees a cheaper attacker, walks into one, or checks.
pub(super) struct Threats {
    /// Attacked by something cheaper.
    danger: [Bitboard; 8],
    /// From where it would give check.
    checks: [Bitboard; 8],
    /// Attacked by anything.
    pub(super) attacked: Bitboard,
}

impl Threats {
    pub(super) const NONE: Self =
        Self { danger: [Bitboard::EMPTY; 8], checks: [Bitboard::EMPTY; 8], attacked: Bitboard::EMPTY };

    #[inline(always)]
    pub(super) fn new(position: &Chess) -> Self {
        let us = position.turn();
        let occupied = position.board().occupied();
        let mut threats = Self::NONE;
        let by_pawns = pawn_attacks_of(!us, position.their(Role::Pawn));
        let mut reach = by_pawns;
        for from in position.their(Role::Knight) {
            reach |= attacks::knight_attacks(from);
        }
        for from in position.their(Role::Bishop) {
            reach |= attacks::bishop_attacks(from, occupied);
        }
        let by_minors = reach;
        for from in position.their(Role::Rook) {
            reach |= attacks::rook_attacks(from, occupied);
        }
        threats.danger[Role::Knight as usize..=Role::Queen as usize]
            .copy_from_slice(&[by_pawns, by_pawns, by_minors, reach]);
        for from in position.their(Role::Queen) {
            reach |= attacks::queen_attacks(from, occupied);
        }

        if let Some(king) = position.their(Role::King).first() {
            threats.attacked = reach | attacks::king_attacks(king);
            let diagonal = attacks::bishop_attacks(king, occupied);
            let straight = attacks::rook_attacks(king, occupied);
            let pawn = attacks::pawn_attacks(!us, king);
            let knight = attacks::knight_attacks(king);
            threats.checks[Role::Pawn as usize..=Role::Queen as usize].copy_from_slice(&[
                pawn,
                knight,
                diagonal,
                straight,
                diagonal | straight,
            ]);
        }
        threats
    }

    /// The history bonus to add when ordering `played`.
    #[inline(always)]
    pub(super) fn score(&self, played: PackedMove) -> i32 {
        let role = played.role_index();
        let endangered = |square| i32::from(self.danger[role].contains(square));
        threat_weight() * (endangered(played.origin()) - endangered(played.target()))
            + check_weight() * i32::from(self.is_check(played))
    }

    /// Whether the piece that moves gives check itself.
    #[inline(always)]
    pub(super) fn is_check(&self, played: PackedMove) -> bool {
        self.checks[played.role_index()].contains(played.target())
    }
}
