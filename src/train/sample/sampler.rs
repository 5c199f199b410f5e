//! The endless stream of training batches, and the fixed validation set.
//!
//! The samples of one visit to a game stay together in their batch: they share most of their
//! pieces, which spares the trainer half of its work.

use std::ops::Range;

use anyhow::{Result, ensure};
use shakmaty::Chess;

use super::draw::{Example, TripletMaker};
use super::enrich::enrich;
use super::kinds::{Options, Sample};
use super::shuffle::mix;
use super::visit::{GameStream, Generator, JOB_VISITS, ROUND_VISITS, STRIDE, Split, Stop};
use crate::data::Games;

/// Steps are drawn a block at a time, of about this many samples.
const BLOCK_SAMPLES: usize = 1 << 13;

/// What a run makes of each of its sources. Either list may be empty.
#[derive(Debug, Clone, Default)]
pub(crate) struct SourceMix {
    /// Each source's part of a batch. With none, every position is as likely as any other.
    pub(crate) shares: Vec<f64>,
    /// The centipawns of each source's scores that make one logit of the expected result.
    pub(crate) score_scales: Vec<Option<f32>>,
}

/// The games that fill one part of every batch.
struct Stream<'a> {
    tour: GameStream<'a>,
    /// Samples in a batch.
    quota: usize,
    block_visits: u64,
}

pub(crate) struct Sampler<'a> {
    /// The held-out games of all sources.
    held_out: GameStream<'a>,
    streams: Vec<Stream<'a>>,
    drawer: TripletMaker,
    block_steps: u64,
}

/// Whole numbers that add up to `batch`, as near to `shares` as can be.
fn quotas(shares: &[f64], batch: usize) -> impl Iterator<Item = usize> {
    let total: f64 = shares.iter().sum();
    let end =
        move |sources: usize| (shares[..sources].iter().sum::<f64>() / total * batch as f64).round() as usize;
    (0..shares.len()).map(move |source| end(source + 1) - end(source))
}

impl<'a> Sampler<'a> {
    pub(crate) fn new(games: &'a Games, options: Options, blend: &SourceMix) -> Result<Self> {
        let held_out =
            GameStream { games, range: 0..games.len(), options, split: Split::Validation, seed: 0 };
        let drawer = TripletMaker::new(
            options,
            games.source_ranges().iter().map(|range| range.end).zip(blend.score_scales.clone()).collect(),
        );
        let block_steps = (BLOCK_SAMPLES / options.batch).max(1) as u64;
        let mut sampler = Self { held_out, streams: Vec::new(), drawer, block_steps };
        if blend.shares.is_empty() {
            sampler.add_stream(&format!("the {} games give", games.len()), 0..games.len(), options.batch)?;
        }
        let sources = games.sources().into_iter().zip(games.source_ranges());
        for ((source, range), (quota, &share)) in
            sources.zip(quotas(&blend.shares, options.batch).zip(&blend.shares))
        {
            ensure!(
                quota > 0 || share == 0.0,
                "the share of {} is less than one sample of a batch",
                source.name
            );
            if quota > 0 {
                ensure!(
                    !range.is_empty(),
                    "{} has a share, but all its games are filtered out or duplicates",
                    source.name
                );
                sampler.add_stream(&format!("{} gives", source.name), range, quota)?;
            }
        }
        Ok(sampler)
    }

    fn add_stream(&mut self, subject: &str, range: Range<usize>, quota: usize) -> Result<()> {
        let tour = GameStream { range, split: Split::Training, ..self.held_out.clone() };
        let found = self.samples(&tour, 0..ROUND_VISITS)?.len() as u64;
        ensure!(
            found >= STRIDE,
            "{subject} no positions to train on: they are all held out for validation (data.validation_fraction), \
             shorter than data.skip_plies, or without the moves, results or scores that the objective needs",
        );
        let block_visits = (self.block_steps * quota as u64 * ROUND_VISITS).div_ceil(found);
        self.streams.push(Stream {
            tour: GameStream { seed: tour.options.seed, ..tour },
            quota,
            block_visits,
        });
        Ok(())
    }

    /// Hands `consume` the batch of each step in turn, while other threads of the current pool
    /// draw the next block.
    pub(crate) fn feed(
        &self,
        steps: Range<u64>,
        mut consume: impl FnMut(&[Sample]) -> Result<()> + Send,
    ) -> Result<()> {
        let mut step = steps.start;
        let mut samples = self.block(step / self.block_steps)?;
        while step < steps.end {
            let (block, done) = (step / self.block_steps, step % self.block_steps);
            let end = steps.end.min((block + 1) * self.block_steps);
            let mut batches =
                samples.chunks(self.held_out.options.batch).skip(done as usize).take((end - step) as usize);
            let (consumed, next) = rayon::join(
                || batches.try_for_each(&mut consume),
                || if end < steps.end { self.block(block + 1) } else { Ok(Vec::new()) },
            );
            consumed?;
            (step, samples) = (end, next?);
        }
        Ok(())
    }

    fn block(&self, block: u64) -> Result<Vec<Sample>> {
        let mut parts =
            self.streams.iter().map(|stream| self.part(stream, block)).collect::<Result<Vec<_>>>()?;
        if parts.len() == 1 {
            return Ok(parts.swap_remove(0));
        }
        let mut samples = Vec::with_capacity(parts.iter().map(Vec::len).sum());
        let mut parts: Vec<_> = parts.into_iter().map(Vec::into_iter).collect();
        for _ in 0..self.block_steps {
            parts
                .iter_mut()
                .zip(&self.streams)
                .for_each(|(part, stream)| samples.extend(part.take(stream.quota)));
        }
        Ok(samples)
    }

    /// One stream's samples for a block.
    fn part(&self, Stream { tour, quota, block_visits }: &Stream, block: u64) -> Result<Vec<Sample>> {
        let wanted = self.block_steps as usize * quota;
        let mut samples = self.samples(tour, block * block_visits..(block + 1) * block_visits)?;
        // A block that falls short is filled from a shuffle of its own, and leaves the others as they are.
        let (spare, mut visited) = (GameStream { seed: mix(block, tour.seed), ..tour.clone() }, 0);
        while samples.len() < wanted {
            let visits = ((wanted - samples.len()) as u64 * block_visits / wanted as u64).max(JOB_VISITS / 8);
            samples.extend(self.samples(&spare, visited..visited + visits)?);
            visited += visits;
        }
        samples.truncate(wanted);
        Ok(samples)
    }

    fn samples(&self, tour: &GameStream, visits: Range<u64>) -> Result<Vec<Sample>> {
        // Validation keeps to what the games themselves say.
        let finish = |samples: &mut Vec<Sample>, rng: &mut Generator| {
            if tour.split == Split::Training {
                enrich(&tour.options, samples, rng);
            }
        };
        tour.visit(visits, |stop, rng| self.drawer.sample(stop, rng), finish)
    }

    /// Up to `count` samples from held-out games, the same whatever the seed.
    pub(crate) fn validation(&self, count: usize) -> Result<Vec<Sample>> {
        self.held_out.first(count, |visits| self.samples(&self.held_out, visits))
    }

    #[cfg(test)]
    pub(crate) fn first_training(&self, count: usize) -> Result<Vec<Sample>> {
        let tour = &self.streams[0].tour;
        tour.first(count, |visits| self.samples(tour, visits))
    }

    /// Up to `count` of the triplets that training begins with, by the sources' shares.
    pub(crate) fn examples(&self, count: usize) -> Result<Vec<Example>> {
        let shares: Vec<_> = self.streams.iter().map(|stream| stream.quota as f64).collect();
        let mut examples = Vec::new();
        for (Stream { tour, .. }, count) in self.streams.iter().zip(quotas(&shares, count)) {
            let visit = |visits| tour.visit(visits, |stop, rng| self.drawer.example(stop, rng), |_, _| ());
            examples.extend(tour.first(count, visit)?);
        }
        Ok(examples)
    }

    /// Up to `count` quiet positions: from held-out games, if there are any.
    pub(crate) fn quiet_positions(&self, count: usize) -> Result<Vec<Chess>> {
        let leaf = |stop: &Stop, _: &mut Generator| {
            self.drawer.quiet_leaf(stop.choice.map_or(stop.position, |(before, _)| before))
        };
        let find = |tour: &GameStream| tour.first(count, |visits| tour.visit(visits, leaf, |_, _| ()));
        let found = find(&self.held_out)?;
        if found.is_empty() {
            find(&GameStream { split: Split::Training, ..self.held_out.clone() })
        } else {
            Ok(found)
        }
    }
}
