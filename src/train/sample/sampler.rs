//! The endless stream of training batches, and the fixed validation set.
//!
//! The samples of one visit to a game stay together in their batch: they share most of their
//! pieces, which spares the trainer half of its work.

use std::ops::Range;

use anyhow::{Result, ensure};
use shakmaty::Chess;

use super::augment::augment;
use super::game_stream::{GameStream, Generator, JOB_VISITS, Ply, ROUND_VISITS, STRIDE, Split, mix};
use super::triplets::{Example, TripletMaker};
use super::types::{Options, Sample};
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
struct Part<'a> {
    stream: GameStream<'a>,
    /// Samples in a batch.
    quota: usize,
    block_visits: u64,
}

pub(crate) struct Sampler<'a> {
    /// The held-out games of all sources.
    held_out: GameStream<'a>,
    parts: Vec<Part<'a>>,
    maker: TripletMaker,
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
    pub(crate) fn new(games: &'a Games, options: Options, source_mix: &SourceMix) -> Result<Self> {
        let held_out =
            GameStream { games, range: 0..games.len(), options, split: Split::Validation, seed: 0 };
        let maker = TripletMaker::new(
            options,
            games
                .source_ranges()
                .iter()
                .map(|range| range.end)
                .zip(source_mix.score_scales.clone())
                .collect(),
        );
        let block_steps = (BLOCK_SAMPLES / options.batch).max(1) as u64;
        let mut sampler = Self { held_out, parts: Vec::new(), maker, block_steps };
        if source_mix.shares.is_empty() {
            sampler.add_part(&format!("the {} games give", games.len()), 0..games.len(), options.batch)?;
        }
        let sources = games.sources().into_iter().zip(games.source_ranges());
        for ((source, range), (quota, &share)) in
            sources.zip(quotas(&source_mix.shares, options.batch).zip(&source_mix.shares))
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
                sampler.add_part(&format!("{} gives", source.name), range, quota)?;
            }
        }
        Ok(sampler)
    }

    fn add_part(&mut self, subject: &str, range: Range<usize>, quota: usize) -> Result<()> {
        let stream = GameStream { range, split: Split::Training, ..self.held_out.clone() };
        let found = self.samples(&stream, 0..ROUND_VISITS)?.len() as u64;
        ensure!(
            found >= STRIDE,
            "{subject} no positions to train on: they are all held out for validation (data.validation_fraction), \
             shorter than data.skip_plies, or without the moves, results or scores that the objective needs",
        );
        let block_visits = (self.block_steps * quota as u64 * ROUND_VISITS).div_ceil(found);
        self.parts.push(Part {
            stream: GameStream { seed: stream.options.seed, ..stream },
            quota,
            block_visits,
        });
        Ok(())
    }

    pub(crate) fn games(&self) -> &'a Games {
        self.held_out.games
    }

    /// How much of a pass over its positions a step takes, in the part that is gone through fastest.
    pub(crate) fn passes_per_step(&self) -> f64 {
        let passes =
            |part: &Part| part.block_visits as f64 / (part.stream.range.len() as u64 * STRIDE) as f64;
        self.parts.iter().map(passes).fold(0.0, f64::max) / self.block_steps as f64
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
            let block = step / self.block_steps;
            let done = step % self.block_steps;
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
        let mut parts = self.parts.iter().map(|part| self.draw(part, block)).collect::<Result<Vec<_>>>()?;
        if parts.len() == 1 {
            return Ok(parts.swap_remove(0));
        }
        let mut samples = Vec::with_capacity(parts.iter().map(Vec::len).sum());
        let mut parts: Vec<_> = parts.into_iter().map(Vec::into_iter).collect();
        for _ in 0..self.block_steps {
            parts
                .iter_mut()
                .zip(&self.parts)
                .for_each(|(drawn, part)| samples.extend(drawn.take(part.quota)));
        }
        Ok(samples)
    }

    /// One part's samples for a block.
    fn draw(&self, Part { stream, quota, block_visits }: &Part, block: u64) -> Result<Vec<Sample>> {
        let wanted = self.block_steps as usize * quota;
        let mut samples = self.samples(stream, block * block_visits..(block + 1) * block_visits)?;
        // A block that falls short is filled from a shuffle of its own, and leaves the others as they are.
        let spare = GameStream { seed: mix(block, stream.seed), ..stream.clone() };
        let mut visited = 0;
        while samples.len() < wanted {
            let visits = ((wanted - samples.len()) as u64 * block_visits / wanted as u64).max(JOB_VISITS / 8);
            samples.extend(self.samples(&spare, visited..visited + visits)?);
            visited += visits;
        }
        samples.truncate(wanted);
        Ok(samples)
    }

    fn samples(&self, stream: &GameStream, visits: Range<u64>) -> Result<Vec<Sample>> {
        // Validation keeps to what the games themselves say.
        let finish = |samples: &mut Vec<Sample>, rng: &mut Generator| {
            if stream.split == Split::Training {
                augment(&stream.options, samples, rng);
            }
        };
        stream.visit(visits, |at, rng| self.maker.sample(at, rng), finish)
    }

    /// Up to `count` samples from held-out games, the same whatever the seed.
    pub(crate) fn validation(&self, count: usize) -> Result<Vec<Sample>> {
        self.held_out.first(count, |visits| self.samples(&self.held_out, visits)).collect()
    }

    #[cfg(test)]
    pub(crate) fn first_training(&self, count: usize) -> Result<Vec<Sample>> {
        let stream = &self.parts[0].stream;
        stream.first(count, |visits| self.samples(stream, visits)).collect()
    }

    /// Up to `count` of the triplets that training begins with, by the sources' shares.
    pub(crate) fn examples(&self, count: usize) -> impl Iterator<Item = Result<Example>> {
        let shares: Vec<_> = self.parts.iter().map(|part| part.quota as f64).collect();
        let counts: Vec<_> = quotas(&shares, count).collect();
        self.parts.iter().zip(counts).flat_map(move |(Part { stream, .. }, count)| {
            stream.first(count, move |visits| {
                stream.visit(visits, |at, rng| self.maker.example(at, rng), |_, _| ())
            })
        })
    }

    /// Up to `count` quiet positions: from held-out games, if there are any.
    pub(crate) fn quiet_positions(&self, count: usize) -> Result<Vec<Chess>> {
        let leaf = |at: &Ply, _: &mut Generator| {
            self.maker.quiet_leaf(at.choice.map_or(at.position, |(before, _)| before))
        };
        let find = |stream: &GameStream| {
            stream.first(count, |visits| stream.visit(visits, leaf, |_, _| ())).collect::<Result<Vec<_>>>()
        };
        let found = find(&self.held_out)?;
        if found.is_empty() {
            find(&GameStream { split: Split::Training, ..self.held_out.clone() })
        } else {
            Ok(found)
        }
    }
}
