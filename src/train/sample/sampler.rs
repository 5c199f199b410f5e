//! The endless stream of training batches, and the fixed validation set. Start with [`Sampler::feed`].
//!
//! Batches are drawn a *block* of several steps at a time. A batch has one *part* for each source
//! of games that has a share, or one for all the games. Each part draws a block from a fixed range of
//! its stream's visits, so any block can be made without those before it.
//!
//! The samples of one visit to a game stay together in their batch: they share most of their
//! pieces, which spares the trainer half of its work.

use std::ops::{ControlFlow, Range};

use anyhow::{Result, ensure};
use shakmaty::Chess;

use super::augment::{augment, link_to_later};
use super::game_stream::{GameStream, ROUND_VISITS, Split, Visitor};
use super::plies::{Ply, Quickly, STRIDE};
use super::shuffle::{Generator, mix};
use super::triplets::{Example, SourceScale, TripletMaker};
use super::types::{Options, Sample};
use crate::data::{Games, LonePosition};

/// About how many samples a block has.
const BLOCK_SAMPLES: usize = 8192;
/// The fewest visits that are made at once to fill a block that fell short.
const LEAST_SPARE_VISITS: u64 = 8;
/// Of short games a block draws so much more than it needs.
const SURPLUS_ONE_IN: u64 = 50;

/// What a run makes of each of its sources. Either list may be empty.
#[derive(Debug, Clone, Default)]
pub(crate) struct SourceMix {
    /// Each source's part of a batch. With none, every position is as likely as any other.
    pub(crate) shares: Vec<f64>,
    /// The centipawns of each source's scores that make one logit of the expected result.
    pub(crate) score_scales: Vec<Option<f32>>,
}

/// When the next block is drawn. The batches are the same either way.
#[derive(Clone, Copy)]
pub(crate) enum Drawing {
    /// While this one is consumed, which suits a consumer that leaves threads idle.
    Meanwhile,
    /// After it. If each thread has a part of a step, one that began by drawing would keep the others waiting.
    InTurn,
}

pub(crate) struct Sampler<'a> {
    games: &'a Games,
    options: Options,
    maker: TripletMaker,
    parts: Vec<Part<'a>>,
    steps_per_block: u64,
}

/// The games that fill one part of every batch.
struct Part<'a> {
    stream: GameStream<'a>,
    /// Its samples in a batch.
    quota: usize,
    /// The visits that should give its samples for a block.
    visits_per_block: u64,
}

/// Training batches.
impl Sampler<'_> {
    /// Hands `consume` the batch of each step in turn, until it breaks. They are drawn on the current pool.
    pub(crate) fn feed(
        &self,
        steps: Range<u64>,
        drawing: Drawing,
        mut consume: impl FnMut(&[Sample]) -> Result<ControlFlow<()>> + Send,
    ) -> Result<()> {
        let mut block = steps.start / self.steps_per_block;
        let mut samples = self.block(block)?;
        loop {
            let block_steps = block * self.steps_per_block..(block + 1) * self.steps_per_block;
            let is_last = block_steps.end >= steps.end;
            let consume_block = || -> Result<ControlFlow<()>> {
                for (step, batch) in block_steps.zip(samples.chunks(self.options.batch)) {
                    if steps.contains(&step) && consume(batch)?.is_break() {
                        return Ok(ControlFlow::Break(()));
                    }
                }
                Ok(ControlFlow::Continue(()))
            };
            let draw_next = || self.block(block + 1);

            let (consumed, drawn_meanwhile) = match drawing {
                Drawing::Meanwhile if !is_last => rayon::join(consume_block, || Some(draw_next())),
                Drawing::Meanwhile | Drawing::InTurn => (consume_block(), None),
            };
            if consumed?.is_break() || is_last {
                return Ok(());
            }
            samples = drawn_meanwhile.unwrap_or_else(draw_next)?;
            block += 1;
        }
    }

    /// A block's batches, end to end. Each has its quota from every part.
    fn block(&self, block: u64) -> Result<Vec<Sample>> {
        if let [part] = &self.parts[..] {
            return self.draw(part, block);
        }
        let mut drawn = Vec::new();
        for part in &self.parts {
            drawn.push(self.draw(part, block)?.into_iter());
        }
        let size = self.steps_per_block as usize * self.options.batch;
        let mut samples = Vec::with_capacity(size);
        for _ in 0..self.steps_per_block {
            for (part, of_part) in self.parts.iter().zip(&mut drawn) {
                samples.extend(of_part.take(part.quota));
            }
        }
        debug_assert_eq!(samples.len(), size);
        Ok(samples)
    }

    /// One part's samples for a block.
    fn draw(&self, part: &Part, block: u64) -> Result<Vec<Sample>> {
        let wanted = self.steps_per_block as usize * part.quota;
        let first_visit = block * part.visits_per_block;
        let mut samples = self.samples(&part.stream, first_visit..first_visit + part.visits_per_block)?;

        // A block that falls short is filled from a shuffle of its own, and leaves the others as they are.
        let spare = part.stream.with_seed(mix(block, part.stream.seed));
        let mut visited = 0;
        while samples.len() < wanted {
            let missing = (wanted - samples.len()) as u64;
            let visits = (missing * part.visits_per_block / wanted as u64).max(LEAST_SPARE_VISITS);
            samples.extend(self.samples(&spare, visited..visited + visits)?);
            visited += visits;
        }
        samples.truncate(wanted);
        Ok(samples)
    }

    /// The samples of some visits.
    fn samples(&self, stream: &GameStream, visits: Range<u64>) -> Result<Vec<Sample>> {
        // Validation keeps to what the games themselves say.
        let augmented = (stream.split == Split::Training).then_some(&self.options);
        stream.visit_with(visits, &SampleVisitor { maker: &self.maker, augmented })
    }
}

struct SampleVisitor<'a> {
    maker: &'a TripletMaker,
    /// The options by which the samples are augmented, if they are.
    augmented: Option<&'a Options>,
}

impl Visitor for SampleVisitor<'_> {
    type Item = Sample;

    fn take(&self, at: &Ply, rng: &mut Generator) -> Option<Sample> {
        self.maker.sample(at, rng)
    }

    #[inline(always)]
    fn take_quickly(&self, lone: &LonePosition, game: usize) -> Quickly<Sample> {
        self.maker.quick_sample(lone, game)
    }

    #[inline(always)]
    fn finish(&self, samples: &mut Vec<Sample>, first: usize, rng: &mut Generator) {
        if let Some(options) = self.augmented {
            augment(options, samples, first, rng);
        }
    }
}

/// Setting up.
impl<'a> Sampler<'a> {
    /// Fails if the games, or a source that has a share, give nothing to train on.
    pub(crate) fn new(games: &'a Games, options: Options, source_mix: &SourceMix) -> Result<Self> {
        let mut scales = Vec::new();
        for (range, &centipawns_per_logit) in games.source_ranges().iter().zip(&source_mix.score_scales) {
            scales.push(SourceScale { end: range.end, centipawns_per_logit });
        }
        let mut sampler = Self {
            games,
            options,
            maker: TripletMaker::new(options, scales),
            parts: Vec::new(),
            steps_per_block: (BLOCK_SAMPLES / options.batch).max(1) as u64,
        };
        if source_mix.shares.is_empty() {
            sampler.add_part(&format!("the {} games give", games.len()), 0..games.len(), options.batch)?;
        } else {
            sampler.add_parts_by_share(&source_mix.shares)?;
        }
        debug_assert_eq!(sampler.parts.iter().map(|part| part.quota).sum::<usize>(), options.batch);
        Ok(sampler)
    }

    fn add_parts_by_share(&mut self, shares: &[f64]) -> Result<()> {
        let quotas = quotas(shares, self.options.batch);
        let sources = self.games.sources().into_iter().zip(self.games.source_ranges());
        for ((source, range), (&share, quota)) in sources.zip(shares.iter().zip(quotas)) {
            if share == 0.0 {
                continue;
            }
            let name = &source.name;
            ensure!(quota > 0, "the share of {name} is less than one sample of a batch");
            ensure!(
                !range.is_empty(),
                "{name} has a share, but all its games are filtered out or duplicates"
            );
            self.add_part(&format!("{name} gives"), range, quota)?;
        }
        Ok(())
    }

    /// `subject` starts the error's sentence.
    fn add_part(&mut self, subject: &str, range: Range<usize>, quota: usize) -> Result<()> {
        // A trial round shows how many samples a visit gives. It is the same whatever the run's seed.
        let trial = self.unseeded_stream(range, Split::Training);
        let found = self.samples(&trial, 0..ROUND_VISITS)?.len() as u64;
        ensure!(
            found >= STRIDE,
            "{subject} no positions to train on: they are all held out for validation (data.validation_fraction), \
             shorter than data.skip_plies, or without the moves, results or scores that the objective needs",
        );
        let mut wanted = self.steps_per_block * quota as u64;
        if trial.order.are_short {
            // A block that fell short would be filled from outside the window that is in memory.
            wanted += wanted / SURPLUS_ONE_IN;
        }
        self.parts.push(Part {
            stream: trial.with_seed(self.options.seed),
            quota,
            visits_per_block: (wanted * ROUND_VISITS).div_ceil(found),
        });
        Ok(())
    }

    fn unseeded_stream(&self, range: Range<usize>, split: Split) -> GameStream<'a> {
        GameStream::new(self.games, range, self.options, split)
    }

    pub(crate) fn games(&self) -> &'a Games {
        self.games
    }

    /// How much of a pass over its positions a step takes, in the part that is gone through fastest.
    pub(crate) fn passes_per_step(&self) -> f64 {
        let per_block =
            |part: &Part| part.visits_per_block as f64 / part.stream.order.visits_per_pass() as f64;
        self.parts.iter().map(per_block).fold(0.0, f64::max) / self.steps_per_block as f64
    }
}

/// Fixed sets, for measuring and for showing.
impl Sampler<'_> {
    /// Up to `count` samples from held-out games, the same whatever the seed.
    pub(crate) fn validation(&self, count: usize) -> Result<Vec<Sample>> {
        let stream = self.unseeded_stream(0..self.games.len(), Split::Validation);
        stream.first(count, |visits| self.samples(&stream, visits)).collect()
    }

    /// Hands `consume` all those samples a batch at a time, until it breaks. Here they have their `later`.
    pub(crate) fn feed_validation(
        &self,
        mut consume: impl FnMut(&[Sample]) -> Result<ControlFlow<()>>,
    ) -> Result<()> {
        let stream = self.unseeded_stream(0..self.games.len(), Split::Validation);
        let visit_of =
            |sample: &Sample| sample.triplet().map(|it| (it.origin.game, u64::from(it.origin.ply) % STRIDE));
        let mut samples = stream.first(u32::MAX as usize, |visits| {
            let mut samples = self.samples(&stream, visits)?;
            samples.chunk_by_mut(|one, next| visit_of(one) == visit_of(next)).for_each(link_to_later);
            Ok(samples)
        });
        loop {
            let batch = samples.by_ref().take(self.options.batch).collect::<Result<Vec<_>>>()?;
            if batch.is_empty() || consume(&batch)?.is_break() {
                return Ok(());
            }
        }
    }

    #[cfg(test)]
    pub(crate) fn first_training(&self, count: usize) -> Result<Vec<Sample>> {
        let stream = &self.parts[0].stream;
        stream.first(count, |visits| self.samples(stream, visits)).collect()
    }

    /// Up to `count` of the triplets that training begins with, by the sources' shares.
    pub(crate) fn examples(&self, count: usize) -> impl Iterator<Item = Result<Example>> {
        let shares: Vec<f64> = self.parts.iter().map(|part| part.quota as f64).collect();
        self.parts.iter().zip(quotas(&shares, count)).flat_map(move |(part, count)| {
            let visit = move |visits| part.stream.visit(visits, |at, rng| self.maker.example(at, rng));
            part.stream.first(count, visit)
        })
    }

    /// Up to `count` quiet positions: from held-out games, if there are any.
    pub(crate) fn quiet_positions(&self, count: usize) -> Result<Vec<Chess>> {
        let held_out = self.quiet_positions_of(Split::Validation, count)?;
        if held_out.is_empty() { self.quiet_positions_of(Split::Training, count) } else { Ok(held_out) }
    }

    fn quiet_positions_of(&self, split: Split, count: usize) -> Result<Vec<Chess>> {
        let stream = self.unseeded_stream(0..self.games.len(), split);
        let take = |at: &Ply, _: &mut Generator| match at.choice {
            Some((p, _)) => self.maker.quiet_leaf(p),
            None => self.maker.quiet_leaf(at.position),
        };
        stream.first(count, |visits| stream.visit(visits, take)).collect()
    }
}

/// Whole numbers that add up to `total`, as near to `shares` as can be.
fn quotas(shares: &[f64], total: usize) -> Vec<usize> {
    let all_shares: f64 = shares.iter().sum();
    let mut quotas = Vec::new();
    let mut shares_so_far = 0.0;
    let mut given = 0;
    for share in shares {
        // Rounding the running sum, and not each share, keeps the errors from adding up.
        shares_so_far += share;
        let due = (shares_so_far / all_shares * total as f64).round() as usize;
        quotas.push(due - given);
        given = due;
    }
    quotas
}
