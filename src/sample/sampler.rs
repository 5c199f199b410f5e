//! The endless stream of training batches, and the fixed validation set.
//!
//! Games are visited in a fresh shuffle of the whole collection on each pass. A visit replays one
//! game and takes every eighth ply, so eight passes take each ply once. A block of steps shares
//! one shuffled pool of such visits.

use std::ops::Range;

use anyhow::{Result, ensure};
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus as Generator;
use rayon::prelude::*;
use shakmaty::Chess;

use super::draw::{Ply, draw};
use super::enrich::enrich;
use super::shuffle::{mix, permute};
use super::{Options, Sample, is_held_out, quiet};
use crate::games::Games;

const STRIDE: u64 = 8;
const POOL_SAMPLES: usize = 1 << 16;
/// Visits in one job for rayon.
const JOB_VISITS: u64 = 64;
/// Visits that measure how many samples a visit gives.
const TRIAL_VISITS: u64 = 4096;
/// Ends the search for validation games in a huge collection with a tiny fraction.
const MOST_VALIDATION_VISITS: u64 = 4_000_000;

#[derive(Clone, Copy, PartialEq)]
enum Side {
    Training,
    Validation,
}

pub(crate) struct Sampler<'a> {
    games: &'a Games,
    options: Options,
    block_steps: u64,
    block_visits: u64,
}

impl<'a> Sampler<'a> {
    pub(crate) fn new(games: &'a Games, options: Options) -> Result<Self> {
        ensure!(games.len() > 0, "there are no games to train on");
        let block_steps = (POOL_SAMPLES / options.batch).max(1) as u64;
        let mut sampler = Self { games, options, block_steps, block_visits: 0 };
        let found = sampler.samples(Side::Training, 0, 0..TRIAL_VISITS)?.len() as u64;
        ensure!(
            found >= STRIDE,
            "the {} games give no positions to train on: they are all held out for validation \
             (data.validation_fraction), shorter than data.skip_plies, or without the result that the objective needs",
            games.len()
        );
        sampler.block_visits = (block_steps * options.batch as u64 * TRIAL_VISITS).div_ceil(found);
        Ok(sampler)
    }

    /// Hands `consume` the batch of each step in turn, while other threads of the current pool
    /// draw the next block.
    pub(crate) fn feed(
        &self,
        steps: Range<u64>,
        mut consume: impl FnMut(&[Sample]) -> Result<()> + Send,
    ) -> Result<()> {
        let mut step = steps.start;
        let mut pool = self.block(step / self.block_steps)?;
        while step < steps.end {
            let (block, done) = (step / self.block_steps, step % self.block_steps);
            let end = steps.end.min((block + 1) * self.block_steps);
            let mut batches = pool.chunks(self.options.batch).skip(done as usize).take((end - step) as usize);
            let (consumed, next) = rayon::join(
                || batches.try_for_each(&mut consume),
                || if end < steps.end { self.block(block + 1) } else { Ok(Vec::new()) },
            );
            consumed?;
            (step, pool) = (end, next?);
        }
        Ok(())
    }

    fn block(&self, block: u64) -> Result<Vec<Sample>> {
        let (seed, wanted) = (self.options.seed, self.block_steps as usize * self.options.batch);
        let mut pool =
            self.samples(Side::Training, seed, block * self.block_visits..(block + 1) * self.block_visits)?;
        // A block that falls short is filled from a shuffle of its own, and leaves the others as they are.
        let (spare_seed, mut spare) = (mix(block, seed), 0);
        while pool.len() < wanted {
            let visits = ((wanted - pool.len()) as u64 * self.block_visits / wanted as u64).max(JOB_VISITS);
            pool.extend(self.samples(Side::Training, spare_seed, spare..spare + visits)?);
            spare += visits;
        }
        pool.shuffle(&mut Generator::seed_from_u64(spare_seed));
        pool.truncate(wanted);
        Ok(pool)
    }

    /// Up to `count` samples from held-out games, the same whatever the seed.
    pub(crate) fn validation(&self, count: usize) -> Result<Vec<Sample>> {
        self.first(count, |visits| self.samples(Side::Validation, 0, visits))
    }

    #[cfg(test)]
    pub(crate) fn first_training(&self, count: usize) -> Result<Vec<Sample>> {
        self.first(count, |visits| self.samples(Side::Training, 0, visits))
    }

    /// Up to `count` quiet positions: from held-out games, if there are any.
    pub(crate) fn quiet_positions(&self, count: usize) -> Result<Vec<Chess>> {
        let find = |side| {
            self.first(count, |visits| {
                self.visit(side, 0, visits, |ply, _| quiet::leaf(ply.before), |_, _| ())
            })
        };
        let held_out = find(Side::Validation)?;
        if held_out.is_empty() { find(Side::Training) } else { Ok(held_out) }
    }

    fn first<T>(&self, count: usize, from: impl Fn(Range<u64>) -> Result<Vec<T>>) -> Result<Vec<T>> {
        let end = (self.games.len() as u64 * STRIDE).min(MOST_VALIDATION_VISITS);
        let mut found = Vec::new();
        for start in (0..end).step_by(TRIAL_VISITS as usize) {
            found.extend(from(start..end.min(start + TRIAL_VISITS))?);
            if found.len() >= count {
                break;
            }
        }
        found.truncate(count);
        Ok(found)
    }

    fn samples(&self, side: Side, seed: u64, visits: Range<u64>) -> Result<Vec<Sample>> {
        // Validation keeps to what the games themselves say.
        let finish = |samples: &mut Vec<Sample>, rng: &mut Generator| {
            if side == Side::Training {
                enrich(&self.options, samples, rng);
            }
        };
        self.visit(side, seed, visits, |ply, rng| draw(&self.options, ply, rng), finish)
    }

    /// What `take` makes of the plies of these visits, in order. `finish` then has each visit's.
    fn visit<T: Send>(
        &self,
        side: Side,
        seed: u64,
        visits: Range<u64>,
        take: impl Fn(&Ply, &mut Generator) -> Option<T> + Sync,
        finish: impl Fn(&mut Vec<T>, &mut Generator) + Sync,
    ) -> Result<Vec<T>> {
        let count = self.games.len() as u64;
        let (skip, thin) = (self.options.skip_plies as u64, self.options.thin_plies as u64);
        let job = |start: u64| -> Result<Vec<T>> {
            let (mut taken, mut of_visit) = (Vec::new(), Vec::new());
            for visit in start..visits.end.min(start + JOB_VISITS) {
                let pass = visit / count;
                let game = self.games.get(permute(visit % count, count, mix(pass, seed)) as _)?;
                let hash = game.hash();
                if is_held_out(hash, self.options.validation_fraction) != (side == Side::Validation) {
                    continue;
                }
                let mut rng = Generator::seed_from_u64(mix(visit, !seed));
                // An odd step through the offsets alternates the side to move.
                let offset = (mix(hash, seed) % STRIDE + 3 * pass) % STRIDE;
                let (mut ply, result) = (0, game.outcome());
                game.replay(|before, played| {
                    if ply % STRIDE == offset
                        && ply >= skip
                        && (ply >= thin || rng.random_range(0..thin) < ply)
                    {
                        let progress = ply as f32 / game.plies() as f32;
                        of_visit.extend(take(&Ply { before, played, result, progress }, &mut rng));
                    }
                    ply += 1;
                })?;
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
}
