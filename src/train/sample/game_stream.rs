//! Which game comes next: an endless, numbered series of visits to games.
//!
//! A *visit* replays one game and takes every eighth position. A *pass* visits each game once, in a
//! fresh shuffle, and eight passes take each position once. A visit's game, positions and random
//! draws follow from its number and the seed, so threads can share the visits out in any way.

use std::ops::Range;

use anyhow::Result;
use rand::SeedableRng;
use rayon::prelude::*;

use super::plies::{Ply, STRIDE, take_plies};
use super::shuffle::{Generator, is_held_out, mix, permute};
use super::types::Options;
use crate::data::{Games, StoredGame};

/// Visits in one job for rayon.
pub(super) const JOB_VISITS: u64 = 64;
/// Visits in one round of a search for some number of samples.
pub(super) const ROUND_VISITS: u64 = 4096;
/// Ends such a search in a huge collection that has few.
const MOST_VISITS: u64 = 4_000_000;
/// A little more than a game of usual length gives.
const SAMPLES_PER_VISIT: usize = 12;
/// How far a game's offset moves at each pass. It is odd, so it reaches every offset and the sides take turns.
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
    pub(super) range: Range<usize>,
    pub(super) options: Options,
    /// A visit to a game of the other split takes nothing.
    pub(super) split: Split,
    pub(super) seed: u64,
}

/// A visit whose game has been found.
struct Visit<'a> {
    number: u64,
    game_number: usize,
    game: StoredGame<'a>,
}

impl<'a> GameStream<'a> {
    /// What `take` makes of the positions of these visits, in order.
    pub(super) fn visit<T: Send>(
        &self,
        visits: Range<u64>,
        take: impl Fn(&Ply, &mut Generator) -> Option<T> + Sync,
    ) -> Result<Vec<T>> {
        self.visit_and_finish(visits, take, |_, _| ())
    }

    /// As [`visit`](Self::visit), and `finish` may then change what each visit has taken.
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
        // Finding all the games first lets their reads from memory overlap.
        let visits: Vec<Visit> = visits.map(|number| self.find(number)).collect::<Result<_>>()?;

        let mut taken = Vec::with_capacity(SAMPLES_PER_VISIT * JOB_VISITS as usize);
        let mut of_visit = Vec::new();
        for visit in &visits {
            if self.split_of(visit) != self.split {
                continue;
            }
            // The seed is inverted so that these draws owe nothing to the shuffle's keys.
            let mut rng = Generator::seed_from_u64(mix(visit.number, !self.seed));
            let offset = self.offset(visit);
            take_plies(&visit.game, visit.game_number, offset, &self.options, &mut rng, |at, rng| {
                of_visit.extend(take(at, rng));
            })?;
            finish(&mut of_visit, &mut rng);
            taken.append(&mut of_visit);
        }
        Ok(taken)
    }

    pub(super) fn game_count(&self) -> u64 {
        self.range.len() as u64
    }

    /// The visits that it takes to see each position once.
    pub(super) fn visits_per_epoch(&self) -> u64 {
        self.game_count() * STRIDE
    }

    /// The visit with this number.
    fn find(&self, number: u64) -> Result<Visit<'a>> {
        let pass = number / self.game_count();
        let place = number % self.game_count();
        let shuffled = permute(place, self.game_count(), mix(pass, self.seed));
        let game_number = self.range.start + shuffled as usize;
        Ok(Visit { number, game_number, game: self.games.get(game_number)? })
    }

    fn split_of(&self, visit: &Visit) -> Split {
        let hash = self.games.split_hash(visit.game_number, &visit.game);
        if is_held_out(hash, self.options.validation_fraction) { Split::Validation } else { Split::Training }
    }

    /// The first ply that a visit takes. Each game starts from an offset of its own.
    fn offset(&self, visit: &Visit) -> u64 {
        let pass = visit.number / self.game_count();
        let first = mix(visit.game.hash(), self.seed) % STRIDE;
        (first + OFFSET_STEP * pass) % STRIDE
    }

    /// Up to `count` of what `visit` gives from the first visit on, with no position twice. It makes
    /// a round of visits at a time, as the items are asked for.
    pub(super) fn first<T>(
        &self,
        count: usize,
        visit: impl Fn(Range<u64>) -> Result<Vec<T>>,
    ) -> impl Iterator<Item = Result<T>> {
        let patience = MOST_VISITS.max(count as u64 * STRIDE);
        let end = self.visits_per_epoch().min(patience);
        let round = move |start: u64| match visit(start..end.min(start + ROUND_VISITS)) {
            Ok(found) => found.into_iter().map(Ok).collect(),
            Err(error) => vec![Err(error)],
        };
        (0..end).step_by(ROUND_VISITS as usize).flat_map(round).take(count)
    }
}
