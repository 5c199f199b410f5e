//! Going through games, and taking some of their positions.
//!
//! Games are visited in a fresh shuffle on each pass. A visit replays one game and takes every
//! eighth position, so eight passes take each once.

use std::ops::Range;

use anyhow::Result;
use rand::{RngExt, SeedableRng};
pub(super) use rand_xoshiro::Xoshiro256PlusPlus as Generator;
use rayon::prelude::*;
use shakmaty::{Chess, KnownOutcome, Move, Position};

use super::types::Options;
use crate::data::{Games, StoredGame};

pub(super) const STRIDE: u64 = 8;
/// Visits in one job for rayon.
pub(super) const JOB_VISITS: u64 = 64;
/// Visits in one round of a search for some number of samples.
pub(super) const ROUND_VISITS: u64 = 4096;
/// Ends such a search in a huge collection that has few.
const MOST_VISITS: u64 = 4_000_000;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Split {
    Training,
    Validation,
}

/// A position of a game.
pub(super) struct Ply<'a> {
    pub(super) position: &'a Chess,
    /// The position before and the move from there, if that was a choice to learn from.
    pub(super) choice: Option<(&'a Chess, Move)>,
    pub(super) result: Option<KnownOutcome>,
    /// Centipawns for White.
    pub(super) score: Option<i16>,
    /// The game's number in the collection.
    pub(super) game: usize,
    /// The share of the game that had been played.
    pub(super) progress: f32,
}

/// An endless series of visits to some of the games.
#[derive(Clone)]
pub(super) struct GameStream<'a> {
    pub(super) games: &'a Games,
    pub(super) range: Range<usize>,
    pub(super) options: Options,
    pub(super) split: Split,
    pub(super) seed: u64,
}

impl GameStream<'_> {
    /// Up to `count` of what [`visit`](Self::visit) gives from the start on, with no position twice.
    pub(super) fn first<T>(
        &self,
        count: usize,
        visit: impl Fn(Range<u64>) -> Result<Vec<T>>,
    ) -> impl Iterator<Item = Result<T>> {
        let end = (self.range.len() as u64 * STRIDE).min(MOST_VISITS.max(count as u64 * STRIDE));
        let round = move |start: u64| match visit(start..end.min(start + ROUND_VISITS)) {
            Ok(found) => found.into_iter().map(Ok).collect(),
            Err(error) => vec![Err(error)],
        };
        (0..end).step_by(ROUND_VISITS as usize).flat_map(round).take(count)
    }

    /// What `take` makes of the plies of these visits, in order. `finish` then has each visit's.
    pub(super) fn visit<T: Send>(
        &self,
        visits: Range<u64>,
        take: impl Fn(&Ply, &mut Generator) -> Option<T> + Sync,
        finish: impl Fn(&mut Vec<T>, &mut Generator) + Sync,
    ) -> Result<Vec<T>> {
        let count = self.range.len() as u64;
        let seed = self.seed;
        let job = |start: u64| -> Result<Vec<T>> {
            let mut taken = Vec::with_capacity(12 * JOB_VISITS as usize);
            let mut of_visit = Vec::new();
            // Finding all the games first lets their reads from memory overlap.
            let find = |visit: u64| {
                let number =
                    self.range.start + permute(visit % count, count, mix(visit / count, seed)) as usize;
                Ok((visit, number, self.games.get(number)?))
            };
            for (visit, number, game) in
                (start..visits.end.min(start + JOB_VISITS)).map(find).collect::<Result<Vec<_>>>()?
            {
                let hash = game.hash();
                let is_held_out =
                    is_held_out(self.games.split_hash(number, &game), self.options.validation_fraction);
                if is_held_out != (self.split == Split::Validation) {
                    continue;
                }
                let mut rng = Generator::seed_from_u64(mix(visit, !seed));
                // An odd step through the offsets alternates the side to move.
                let offset = (mix(hash, seed) % STRIDE + 3 * (visit / count)) % STRIDE;
                self.plies(&game, number, offset, &mut rng, |at, rng| of_visit.extend(take(at, rng)))?;
                finish(&mut of_visit, &mut rng);
                taken.append(&mut of_visit);
            }
            Ok(taken)
        };
        let starts: Vec<u64> = visits.clone().step_by(JOB_VISITS as usize).collect();
        let jobs = starts.into_par_iter().with_max_len(1).map(job).collect::<Result<Vec<_>>>()?;
        let mut all = Vec::with_capacity(jobs.iter().map(Vec::len).sum());
        jobs.into_iter().for_each(|taken| all.extend(taken));
        Ok(all)
    }

    /// Calls `take` with the position after each ply at this offset. The start comes a ply before the first.
    #[inline(always)]
    fn plies(
        &self,
        game: &StoredGame,
        number: usize,
        offset: u64,
        rng: &mut Generator,
        mut take: impl FnMut(&Ply, &mut Generator),
    ) -> Result<()> {
        let start = game.start();
        let result = game.outcome();
        // A game from a position in the middle of another has no opening to skip.
        let before = 2 * u64::from(start.fullmoves().get() - 1) + u64::from(start.turn().is_black());
        // Nor has a table's row with its move, which often has no move number to say so.
        let is_row = game.plies() == 1 && game.is_row();
        let (skip, thin) =
            if is_row { (0, 0) } else { (self.options.skip_plies as u64, self.options.thin_plies as u64) };
        let is_wanted =
            |ply: u64, rng: &mut Generator| ply >= skip && (ply >= thin || rng.random_range(0..thin) < ply);
        let first =
            Ply { position: &start, choice: None, result, score: game.score(0), game: number, progress: 0.5 };
        if offset == STRIDE - 1 && (game.plies() == 0 || (first.score.is_some() && is_wanted(before, rng))) {
            take(&Ply { result: result.filter(|_| game.plies() == 0), ..first }, rng);
        }
        let mut ply = 0;
        game.replay(|from, played| {
            if ply as u64 % STRIDE == offset && is_wanted(before + ply as u64, rng) {
                let mut position = from.clone();
                position.play_unchecked(played);
                let choice = game.is_choice(ply).then_some((from, played));
                let score = game.score(ply + 1);
                let progress = if is_row { 0.5 } else { ply as f32 / game.plies() as f32 };
                take(
                    &Ply {
                        position: &position,
                        choice,
                        result: choice.and(result),
                        score,
                        game: number,
                        progress,
                    },
                    rng,
                );
            }
            ply += 1;
        })
    }
}

pub(crate) const DEFAULT_VALIDATION_FRACTION: f64 = 0.02;

/// Whether a game belongs to validation. It goes by [`Games::split_hash`] and by no seed, so a game
/// is on the same side in every run and every collection.
pub(crate) fn is_held_out(split_hash: Option<u64>, fraction: f64) -> bool {
    split_hash.is_some_and(|hash| ((mix(hash, 0) >> 11) as f64) < fraction * (1_u64 << 53) as f64)
}

/// A well-stirred hash of two numbers.
pub(super) fn mix(a: u64, b: u64) -> u64 {
    xxhash_rust::xxh3::xxh3_64_with_seed(&a.to_le_bytes(), b)
}

/// Where `index` goes in the shuffle of `0..length` that `key` picks. It takes no memory, which
/// matters at 100 million games.
pub(super) fn permute(mut index: u64, length: u64, key: u64) -> u64 {
    let half = (u64::BITS - length.leading_zeros()).div_ceil(2);
    let mask = (1 << half) - 1;
    // A Feistel network permutes a power of four; repeating it comes back inside the range.
    loop {
        let mut left = index >> half;
        let mut right = index & mask;
        for round in 0..4 {
            (left, right) = (right, left ^ (mix(right << 2 | round, key) & mask));
        }
        index = left << half | right;
        if index < length {
            return index;
        }
    }
}
