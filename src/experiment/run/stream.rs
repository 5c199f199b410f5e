//! A config's triplets for another program to train on, drawn ahead of it.

use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver};
use std::thread::JoinHandle;
use std::{env, thread};

use anyhow::{Context, Result, anyhow, ensure};

use super::sources;
use super::train::{open_games, threads};
use crate::data::Games;
use crate::support::progress::Monitor;
use crate::train::config::{Config, Loaded};
use crate::train::sample::arrays::{Array, ArrayEncoder, Layout};
use crate::train::sample::fens::fen_arrays;
use crate::train::sample::{Drawing, Options, Sample, SampleKind, Sampler, SourceMix};

/// What a [`Stream`](crate::Stream) gives.
#[derive(Debug, Clone, Copy, Default)]
pub struct StreamOptions {
    /// The held-out rows, once and in a fixed order, in place of the endless batches of training.
    pub validation: bool,
    /// How the inputs are laid out.
    pub layout: Layout,
    /// Whether each row also has the FENs that its inputs show.
    pub fens: bool,
}

/// Which of a stream's batches one reader takes. The default is all of them.
#[derive(Debug, Clone, Copy)]
pub struct Share {
    /// The number of the first batch that any reader takes.
    pub start: u64,
    /// This reader's place among the `readers`, from 0.
    pub reader: u64,
    /// How many take turns at the batches, and share the config's threads.
    pub readers: u64,
}

impl Default for Share {
    fn default() -> Self {
        Self { start: 0, reader: 0, readers: 1 }
    }
}

/// A config's open games. It has no threads, so a forked process can use it.
pub(crate) struct TripletSource {
    config: Config,
    options: StreamOptions,
    games: Games,
    mix: SourceMix,
    encoder: ArrayEncoder,
    threads: usize,
}

impl TripletSource {
    pub(crate) fn open(loaded: Loaded, options: StreamOptions, monitor: &Monitor) -> Result<Arc<Self>> {
        let Loaded { mut config, mut warnings, .. } = loaded;
        let encoder = ArrayEncoder::new(&config.model, options.layout);
        encoder.check_room(3 * config.train.batch)?;
        let pool = threads(&config, &mut warnings)?;
        warnings.iter().for_each(|warning| monitor.note(&format!("warning: {warning}")));
        let games = pool.install(|| open_games(&config, &env::temp_dir(), monitor))?;
        sources::fit_validation_fraction(&mut config, &games);
        let mix = sources::mix(&config, &pool.install(|| sources::score_scales(&config, &games, monitor))?);
        Ok(Arc::new(Self { config, options, games, mix, encoder, threads: pool.current_num_threads() }))
    }

    pub(crate) fn inputs(&self) -> usize {
        self.encoder.inputs()
    }

    /// Returns once it has a batch, so that games which give none are refused here.
    pub(crate) fn batches(self: Arc<Self>, share: Share) -> Result<DrawnBatches> {
        let Share { start, reader, readers } = share;
        ensure!(reader < readers, "there is no reader {reader} among {readers}");
        let pool = rayon::ThreadPoolBuilder::new().num_threads((self.threads / readers as usize).max(1));
        let pool = pool.build().context("cannot start the sampler")?;
        let (sender, rest) = mpsc::sync_channel(1);
        let draw = move || {
            // Every reader draws all the samples, which costs little beside making their inputs.
            let mut turn = 0;
            let drawn = self.feed(start, |batch| {
                let is_own = turn == reader;
                turn = (turn + 1) % readers;
                let is_dropped = is_own && sender.send(Ok(self.arrays(batch)?)).is_err();
                Ok(if is_dropped { ControlFlow::Break(()) } else { ControlFlow::Continue(()) })
            });
            if let Err(error) = drawn {
                let _ = sender.send(Err(error));
            }
        };
        let thread =
            thread::Builder::new().spawn(move || pool.install(draw)).context("cannot start the sampler")?;
        let mut batches = DrawnBatches { first: None, rest, thread: Some(thread) };
        batches.first = batches.next().transpose()?;
        Ok(batches)
    }

    /// The other program has an objective of its own, so it gets every position whichever the config uses.
    fn sampling(&self) -> Options {
        Options { kind: SampleKind::Triplets, with_p: true, with_later: true, ..self.config.sampling() }
    }

    fn feed(
        &self,
        start: u64,
        mut consume: impl FnMut(&[Sample]) -> Result<ControlFlow<()>> + Send,
    ) -> Result<()> {
        let sampler = Sampler::new(&self.games, self.sampling(), &self.mix)?;
        if !self.options.validation {
            return sampler.feed(start..u64::MAX, Drawing::Meanwhile, consume);
        }
        let mut batches = 0;
        sampler.feed_validation(|batch| {
            batches += 1;
            if batches > start { consume(batch) } else { Ok(ControlFlow::Continue(())) }
        })?;
        ensure!(
            batches > 0,
            "no position of the {} games is held out for validation: give more games, or a larger \
             data.validation_fraction",
            self.games.len()
        );
        Ok(())
    }

    fn arrays(&self, batch: &[Sample]) -> Result<Vec<Array>> {
        let mut arrays = self.encoder.batch(batch);
        if self.options.fens {
            arrays.extend(fen_arrays(batch, &self.games, self.sampling())?);
        }
        Ok(arrays)
    }
}

/// Its threads end when it is dropped.
pub(crate) struct DrawnBatches {
    first: Option<Vec<Array>>,
    /// One batch waits here, and one with its sender.
    rest: Receiver<Result<Vec<Array>>>,
    thread: Option<JoinHandle<()>>,
}

impl Iterator for DrawnBatches {
    type Item = Result<Vec<Array>>;

    fn next(&mut self) -> Option<Self::Item> {
        if let Some(batch) = self.first.take().map(Ok).or_else(|| self.rest.recv().ok()) {
            return Some(batch);
        }
        // A panic must not pass for the end of the rows.
        self.thread.take()?.join().err().map(|_| Err(anyhow!("the stream has failed")))
    }
}
