//! Which positions of a game one visit takes: every eighth, less some of the opening.
//!
//! Neighbouring positions are nearly alike and have the same result, so a batch learns more from a
//! few positions of many games.

use anyhow::Result;
use rand::RngExt;
use shakmaty::{Chess, Color, KnownOutcome, Move, Position};

use super::shuffle::Generator;
use super::types::Options;
use crate::data::StoredGame;

/// Plies from one position that a visit takes to the next. It is even, so the same side moves in all.
pub(super) const STRIDE: u64 = 8;
/// The start position counts as ply -1, and so has the last offset.
const START_OFFSET: u64 = STRIDE - 1;
/// The progress of a position that has no game around it.
pub(super) const UNKNOWN_PROGRESS: f32 = 0.5;

/// A position of a game, with all that a sample may be made of.
pub(super) struct Ply<'a> {
    /// It becomes a triplet's q.
    pub(super) position: &'a Chess,
    /// p and the move that was played there, if that was a choice to learn from.
    pub(super) choice: Option<(&'a Chess, Move)>,
    pub(super) result: Option<KnownOutcome>,
    /// Centipawns for White.
    pub(super) score: Option<i16>,
    /// The game's number in the collection.
    pub(super) game: usize,
    /// How many of its moves lead to the position.
    pub(super) ply: usize,
    /// The share of the game that had been played.
    pub(super) progress: f32,
}

impl Ply<'_> {
    /// The result for the side to move: 1, 1/2 or 0.
    #[inline]
    pub(super) fn result_for_mover(&self) -> Option<f32> {
        Some(result_for(self.position.turn(), self.result?))
    }

    /// The score in centipawns for the side to move.
    #[inline]
    pub(super) fn score_for_mover(&self) -> Option<f32> {
        Some(score_for(self.position.turn(), self.score?))
    }
}

/// What is made of a lone position before its board is set up, which is slow.
pub(super) enum Quickly<T> {
    Taken(T),
    LeftOut,
    NeedsBoard,
}

/// 1, 1/2 or 0.
#[inline]
pub(super) fn result_for(side: Color, result: KnownOutcome) -> f32 {
    let is_won_by = |side: Color| f32::from(result.winner() == Some(side));
    (1.0 + is_won_by(side) - is_won_by(!side)) / 2.0
}

#[inline]
pub(super) fn score_for(side: Color, for_white: i16) -> f32 {
    side.fold_wb(1.0, -1.0) * f32::from(for_white)
}

/// The offsets at which a game has any position.
pub(super) fn offsets_with_positions(game: &StoredGame) -> impl Iterator<Item = u64> + use<> {
    (0..START_OFFSET.min(game.plies() as u64)).chain([START_OFFSET])
}

/// Replays a game, and calls `take` with the positions after plies `offset`, `offset + STRIDE` and so on.
#[inline(always)]
pub(super) fn take_plies(
    game: &StoredGame,
    number: usize,
    offset: u64,
    options: &Options,
    rng: &mut Generator,
    mut take: impl FnMut(&Ply, &mut Generator),
) -> Result<()> {
    debug_assert!(offset < STRIDE);
    let start = game.start();
    let result = game.outcome();
    let is_row = game.plies() == 1 && game.is_row();
    // A row of a file of positions, with its one move, often has no move number. It would pass for
    // the first move of a game.
    let opening = if is_row { Opening::KEPT } else { Opening::of(options) };
    // A game may start in the middle of another, and then has no opening to leave out.
    let plies_before = plies_played(&start);

    // No choice leads to the start, so it is taken only for its score, or because it is all that the game has.
    if offset == START_OFFSET {
        let score = game.score(0);
        let is_alone = game.plies() == 0;
        if is_alone || (score.is_some() && opening.keeps(plies_before, rng)) {
            let result = if is_alone { result } else { None };
            let progress = UNKNOWN_PROGRESS;
            take(&Ply { position: &start, choice: None, result, score, game: number, ply: 0, progress }, rng);
        }
    }

    let mut ply = 0;
    game.replay(|before, played| {
        if ply as u64 % STRIDE == offset && opening.keeps(plies_before + ply as u64, rng) {
            let position = after(before, played);
            let is_choice = game.is_choice(ply);
            let at = Ply {
                position: &position,
                choice: is_choice.then_some((before, played)),
                result: if is_choice { result } else { None },
                score: game.score(ply + 1),
                game: number,
                ply: ply + 1,
                progress: if is_row { UNKNOWN_PROGRESS } else { ply as f32 / game.plies() as f32 },
            };
            take(&at, rng);
        }
        ply += 1;
    })
}

/// Openings repeat from game to game, so they give fewer samples.
struct Opening {
    skip_plies: u64,
    thin_plies: u64,
}

impl Opening {
    const KEPT: Self = Self { skip_plies: 0, thin_plies: 0 };

    fn of(options: &Options) -> Self {
        Self { skip_plies: options.skip_plies as u64, thin_plies: options.thin_plies as u64 }
    }

    /// Never before `skip_plies`, always from `thin_plies` on, and between them with a rising chance.
    #[inline]
    fn keeps(&self, ply: u64, rng: &mut Generator) -> bool {
        if ply < self.skip_plies {
            return false;
        }
        ply >= self.thin_plies || rng.random_range(0..self.thin_plies) < ply
    }
}

/// The plies that led to a position, by its move number.
fn plies_played(position: &Chess) -> u64 {
    let whole_moves = u64::from(position.fullmoves().get() - 1);
    2 * whole_moves + u64::from(position.turn().is_black())
}

/// The position after a legal move.
#[inline]
pub(super) fn after(position: &Chess, played: Move) -> Chess {
    let mut position = position.clone();
    position.play_unchecked(played);
    position
}
