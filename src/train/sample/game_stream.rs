//! Which game comes next: an endless, numbered series of visits to games.
//!
//! A *visit* replays one game and takes every eighth position. A *lap* visits each game once, in a
//! fresh shuffle, and eight laps take each position once, which is a *pass*. Lone positions and other short games are
//! taken whole, several to a visit; `order` says which. A visit's games, positions and random draws
//! follow from its number and the seed, so threads can share the visits out in any way.

use std::ops::Range;

use anyhow::Result;
use arrayvec::ArrayVec;
use rand::SeedableRng;
use rayon::prelude::*;

use super::order::Order;
use super::plies::{Ply, STRIDE, offsets_with_positions, take_plies};
use super::shuffle::{Generator, is_held_out, mix};
use super::types::Options;
use crate::data::{Games, StoredGame};

/// Visits in one job for rayon.
pub(super) const JOB_VISITS: u64 = 64;
/// Visits in one round of a search for some number of samples.
pub(super) const ROUND_VISITS: u64 = 4096;
/// Ends such a search in a huge collection that has few.
const MOST_GAMES: u64 = 4_000_000;
/// A little more than a game of usual length gives.
const SAMPLES_PER_VISIT: usize = 12;
/// How far a game's offset moves at each lap. It is odd, so it reaches every offset and the sides take turns.
const OFFSET_STEP: u64 = 3;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Split {
    Training,
    Validation,
}

#[derive(Clone)]
pub(super) struct GameStream<'a> {
    pub(super) games: &'a Games,
    /// The numbers of the games that it visits.
    range: Range<usize>,
    pub(super) order: Order,
    pub(super) options: Options,
    /// A visit to a game of the other split takes nothing.
    pub(super) split: Split,
    pub(super) seed: u64,
}

impl<'a> GameStream<'a> {
    /// `range` has the games of whole sources. The stream's seed is 0.
    pub(super) fn new(games: &'a Games, range: Range<usize>, options: Options, split: Split) -> Self {
        let sources = games.sources().into_iter().zip(games.source_ranges());
        let plies =
            sources.filter(|(_, own)| range.contains(&own.start)).map(|(source, _)| source.plies).sum();
        Self { games, order: Order::new(range.len() as u64, plies), range, options, split, seed: 0 }
    }

    pub(super) fn with_seed(&self, seed: u64) -> Self {
        Self { seed, ..self.clone() }
    }

    /// What `take` makes of the positions of these visits, in order.
    pub(super) fn visit<T: Send>(
        &self,
        visits: Range<u64>,
        take: impl Fn(&Ply, &mut Generator) -> Option<T> + Sync,
    ) -> Result<Vec<T>> {
        self.visit_and_finish(visits, take, |_, _| ())
    }

    /// As [`visit`](Self::visit), and `finish` may then change what was taken from each game at one offset.
    pub(super) fn visit_and_finish<T: Send>(
        &self,
        visits: Range<u64>,
        take: impl Fn(&Ply, &mut Generator) -> Option<T> + Sync,
        finish: impl Fn(&mut Vec<T>, &mut Generator) + Sync,
    ) -> Result<Vec<T>> {
        let starts = visits.clone().step_by(JOB_VISITS as usize);
        let jobs: Vec<Range<u64>> = starts.map(|start| start..visits.end.min(start + JOB_VISITS)).collect();
        let results: Vec<Vec<T>> = jobs
            .into_par_iter()
            .with_max_len(1)
            .map(|job| self.run_job(job, &take, &finish))
            .collect::<Result<_>>()?;

        let mut all = Vec::with_capacity(results.iter().map(Vec::len).sum());
        for taken in results {
            all.extend(taken);
        }
        Ok(all)
    }

    /// One thread's part of the visits.
    fn run_job<T>(
        &self,
        visits: Range<u64>,
        take: &impl Fn(&Ply, &mut Generator) -> Option<T>,
        finish: &impl Fn(&mut Vec<T>, &mut Generator),
    ) -> Result<Vec<T>> {
        let mut visited = Vec::new();
        for visit in visits {
            visited.extend(
                self.order.games(visit, self.seed).map(|game| (visit, self.range.start + game as usize)),
            );
        }
        // Asking for all the games first lets their reads from memory overlap.
        for &(_, number) in &visited {
            self.games.prefetch(number);
        }

        let mut taken = Vec::with_capacity(SAMPLES_PER_VISIT * JOB_VISITS as usize);
        let mut of_offset = Vec::new();
        for games in visited.chunk_by(|one, next| one.0 == next.0) {
            let (visit, _) = games[0];
            // The seed is inverted so that these draws owe nothing to the shuffle's keys.
            let mut rng = Generator::seed_from_u64(mix(visit, !self.seed));
            for &(_, number) in games {
                let game = self.games.get(number)?;
                if self.split_of(number, &game) != self.split {
                    continue;
                }
                for offset in self.offsets(visit, &game) {
                    take_plies(&game, number, offset, &self.options, &mut rng, |at, rng| {
                        of_offset.extend(take(at, rng));
                    })?;
                    finish(&mut of_offset, &mut rng);
                    taken.append(&mut of_offset);
                }
            }
        }
        Ok(taken)
    }

    fn split_of(&self, number: usize, game: &StoredGame) -> Split {
        let hash = self.games.split_hash(number, game);
        if is_held_out(hash, self.options.validation_fraction) { Split::Validation } else { Split::Training }
    }

    /// The plies from which a visit takes every eighth: all of them for a short game, and otherwise one.
    fn offsets(&self, visit: u64, game: &StoredGame) -> ArrayVec<u64, { STRIDE as usize }> {
        if self.order.are_short {
            return offsets_with_positions(game).collect();
        }
        // Each game starts from an offset of its own.
        let first = mix(game.hash(), self.seed) % STRIDE;
        ArrayVec::from_iter([(first + OFFSET_STEP * self.order.lap(visit)) % STRIDE])
    }

    /// Up to `count` of what `visit` gives from the first visit on, with no position twice. It makes
    /// a round of visits at a time, as the items are asked for.
    pub(super) fn first<T>(
        &self,
        count: usize,
        visit: impl Fn(Range<u64>) -> Result<Vec<T>>,
    ) -> impl Iterator<Item = Result<T>> {
        let patience = MOST_GAMES.max(count as u64 * STRIDE) / self.order.games_per_visit();
        // Of a shuffled table nothing is held out, and reading it all would only show that.
        let is_empty = self.split == Split::Validation && self.games.separable() == 0;
        let end = if is_empty { 0 } else { self.order.visits_per_pass().min(patience) };
        let round = move |start: u64| match visit(start..end.min(start + ROUND_VISITS)) {
            Ok(found) => found.into_iter().map(Ok).collect(),
            Err(error) => vec![Err(error)],
        };
        (0..end).step_by(ROUND_VISITS as usize).flat_map(round).take(count)
    }
}
