//! A config's triplets for another program to train on, drawn ahead of it.

use std::ops::ControlFlow;
use std::sync::mpsc::{self, Receiver};
use std::{env, thread};

use anyhow::{Context, Result};

use super::sources;
use super::train::{open_games, threads};
use crate::support::progress::Monitor;
use crate::train::config::Loaded;
use crate::train::sample::arrays::{Array, ArrayEncoder};
use crate::train::sample::{Options, SampleKind, Sampler};

/// Endless batches. Its threads end when it is dropped.
pub(crate) struct TripletStream {
    first: Option<Vec<Array>>,
    /// One batch waits here, and one with its sender.
    rest: Receiver<Result<Vec<Array>>>,
}

impl TripletStream {
    /// Returns once it has a batch, so that games which give none are refused here.
    pub(crate) fn open(loaded: Loaded, encoder: ArrayEncoder, monitor: &Monitor) -> Result<Self> {
        let Loaded { config, mut warnings, .. } = loaded;
        encoder.check_room(3 * config.train.batch)?;
        let pool = threads(&config, &mut warnings)?;
        warnings.iter().for_each(|warning| monitor.note(&format!("warning: {warning}")));
        let games = pool.install(|| open_games(&config, &env::temp_dir(), monitor))?;
        let mix = sources::mix(&config, &pool.install(|| sources::score_scales(&config, &games, monitor))?);
        // The other program has an objective of its own, so it gets p, q and r whichever the config uses.
        let options = Options { kind: SampleKind::Triplets, with_p: true, ..config.sampling() };
        let (sender, rest) = mpsc::sync_channel(1);
        let draw = move || {
            let drawn = Sampler::new(&games, options, &mix).and_then(|sampler| {
                sampler.feed(0..u64::MAX, |batch| {
                    let is_dropped = sender.send(Ok(encoder.batch(batch))).is_err();
                    Ok(if is_dropped { ControlFlow::Break(()) } else { ControlFlow::Continue(()) })
                })
            });
            if let Err(error) = drawn {
                let _ = sender.send(Err(error));
            }
        };
        thread::Builder::new().spawn(move || pool.install(draw)).context("cannot start the sampler")?;
        let mut stream = Self { first: None, rest };
        stream.first = Some(stream.next_batch()?);
        Ok(stream)
    }

    pub(crate) fn next_batch(&mut self) -> Result<Vec<Array>> {
        self.first.take().map_or_else(|| self.rest.recv().context("the stream has failed")?, Ok)
    }
}
