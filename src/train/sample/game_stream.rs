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
use super::plies::{Ply, Quickly, STRIDE, offsets_with_positions, take_plies};
use super::shuffle::{Generator, is_held_out, mix};
use super::types::Options;
use crate::chess::board::BitInstructions;
use crate::data::{Games, LonePosition, StoredGame};

/// Visits in one job for rayon.
const JOB_VISITS: u64 = 16;
/// Visits in one round of a search for some number of samples.
pub(super) const ROUND_VISITS: u64 = 4096;
/// Ends such a search in a huge collection that has few.
const MOST_GAMES: u64 = 4_000_000;
/// A little more than a game of usual length gives.
const SAMPLES_PER_VISIT: usize = 12;
/// How far a game's offset moves at each lap. It is odd, so it reaches every offset and the sides take turns.
const OFFSET_STEP: u64 = 3;
const GAMES_AHEAD: usize = 8;

/// What makes something of the positions that are visited. A function of a [`Ply`] is one.
pub(super) trait Visitor: Sync {
    type Item: Send;

    fn take(&self, at: &Ply, rng: &mut Generator) -> Option<Self::Item>;

    /// A short cut for the lone position with this number.
    fn take_quickly(&self, _: &LonePosition, _game: usize) -> Quickly<Self::Item> {
        Quickly::NeedsBoard
    }

    /// May change what was taken from one game at one offset, which is the items from `first` on.
    fn finish(&self, _: &mut Vec<Self::Item>, _first: usize, _: &mut Generator) {}
}

impl<T: Send, F: Fn(&Ply, &mut Generator) -> Option<T> + Sync> Visitor for F {
    type Item = T;

    fn take(&self, at: &Ply, rng: &mut Generator) -> Option<T> {
        self(at, rng)
    }
}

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
        self.visit_with(visits, &take)
    }

    /// What `visitor` makes of the positions of these visits, in order.
    pub(super) fn visit_with<V: Visitor>(&self, visits: Range<u64>, visitor: &V) -> Result<Vec<V::Item>> {
        let starts = visits.clone().step_by(JOB_VISITS as usize);
        let jobs: Vec<Range<u64>> = starts.map(|start| start..visits.end.min(start + JOB_VISITS)).collect();
        let bits = BitInstructions::detect();
        let run = |job| {
            bits.run(
                #[inline(always)]
                || self.run_job(job, visitor, bits),
            )
        };
        Ok(concatenated(jobs.into_par_iter().with_max_len(1).map(run).collect::<Result<_>>()?))
    }

    /// One thread's part of the visits.
    #[inline(always)]
    fn run_job<V: Visitor>(
        &self,
        visits: Range<u64>,
        visitor: &V,
        bits: BitInstructions,
    ) -> Result<Vec<V::Item>> {
        let mut visited = Vec::with_capacity((JOB_VISITS * self.order.games_per_visit()) as usize);
        for visit in visits {
            for game in self.order.games(visit, self.seed) {
                let number = self.range.start + game as usize;
                self.games.prefetch_offset(number);
                visited.push((visit, number));
            }
        }
        // Each game is asked for some games early, so that its read from memory overlaps their work.
        let mut prefetches = visited.iter().map(|&(_, number)| self.games.prefetch(number));
        prefetches.by_ref().take(GAMES_AHEAD).for_each(drop);

        let mut taken = Vec::with_capacity(SAMPLES_PER_VISIT * JOB_VISITS as usize);
        for games in visited.chunk_by(|one, next| one.0 == next.0) {
            let (visit, _) = games[0];
            // The seed is inverted so that these draws owe nothing to the shuffle's keys.
            let mut rng = Generator::seed_from_u64(mix(visit, !self.seed));
            for &(_, number) in games {
                prefetches.next();
                let lone = if self.order.are_short { self.games.lone_position(number, bits) } else { None };
                let quickly = match lone {
                    Some(lone) if self.split_of(lone.split_hash) != self.split => Quickly::LeftOut,
                    Some(lone) => visitor.take_quickly(&lone, number),
                    None => Quickly::NeedsBoard,
                };
                match quickly {
                    Quickly::Taken(item) => {
                        let first = taken.len();
                        taken.push(item);
                        visitor.finish(&mut taken, first, &mut rng);
                    }
                    Quickly::LeftOut => {}
                    Quickly::NeedsBoard => self.replay(visit, number, visitor, &mut taken, &mut rng)?,
                }
            }
        }
        Ok(taken)
    }

    /// Adds to `taken` what a visit takes from one game.
    #[inline(always)]
    fn replay<V: Visitor>(
        &self,
        visit: u64,
        number: usize,
        visitor: &V,
        taken: &mut Vec<V::Item>,
        rng: &mut Generator,
    ) -> Result<()> {
        let game = self.games.get(number)?;
        if self.split_of(self.games.split_hash(number, &game)) != self.split {
            return Ok(());
        }
        for offset in self.offsets(visit, &game) {
            let first = taken.len();
            take_plies(&game, number, offset, &self.options, rng, |at, rng| {
                taken.extend(visitor.take(at, rng));
            })?;
            visitor.finish(taken, first, rng);
        }
        Ok(())
    }

    #[inline(always)]
    fn split_of(&self, hash: Option<u64>) -> Split {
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

/// The parts end to end. All threads copy, since on one this would be most of a step's serial work.
fn concatenated<T: Send>(parts: Vec<Vec<T>>) -> Vec<T> {
    let length = parts.iter().map(Vec::len).sum();
    let mut whole = Vec::with_capacity(length);
    let mut room = whole.spare_capacity_mut();
    let room_for = |part: &Vec<T>| room.split_off_mut(..part.len()).expect("there is room for every part");
    let rooms: Vec<_> = parts.iter().map(room_for).collect();
    parts.into_par_iter().zip(rooms).for_each(|(part, room)| {
        for (place, item) in room.iter_mut().zip(part) {
            place.write(item);
        }
    });
    // SAFETY: the rooms cover the first `length` places, and each was filled by a part of its own length.
    unsafe { whole.set_len(length) };
    whole
}
