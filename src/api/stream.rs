//! A config's triplets and inputs as arrays, for a model of your own.

use std::sync::Arc;

use anyhow::Context;
use shakmaty::Chess;

use super::config::Config;
use super::error::{Error, ErrorKind, OrKind};
use crate::experiment::run::stream::{DrawnBatches, Share, StreamOptions, TripletSource};
use crate::net::Placement;
use crate::support::progress::Monitor;
use crate::train::sample::arrays::{Array, ArrayEncoder, Layout};
use crate::train::sample::fens::parse_placement;

/// The batches that a config trains on, or its held-out rows. `docs/reference/python.md` lists a batch's arrays.
///
/// ```
/// use tercet::{Config, Layout, Monitor, Share, Stream, StreamOptions};
///
/// let options = StreamOptions { layout: Layout::Planes, ..StreamOptions::default() };
/// let stream = Stream::open(&Config::load("nnue")?, options, &Monitor::default())?;
/// let batch = stream.batches(Share::default())?.next().unwrap()?;
/// assert_eq!((batch[0].name.as_str(), &batch[0].shape[1..]), ("p", &[12, 8, 8][..]));
/// # Ok::<(), tercet::Error>(())
/// ```
pub struct Stream(Arc<TripletSource>);

impl Stream {
    /// Opens the config's games.
    pub fn open(config: &Config, options: StreamOptions, monitor: &Monitor) -> Result<Self, Error> {
        TripletSource::open(config.loaded.clone(), options, monitor).map(Self).or_kind(ErrorKind::Games)
    }

    /// The number of inputs, which is also the index that pads a row.
    pub fn inputs(&self) -> usize {
        self.0.inputs()
    }

    /// Starts to draw batches ahead, on threads of their own. They are the same at every call.
    pub fn batches(&self, share: Share) -> Result<Batches, Error> {
        self.0.clone().batches(share).map(Batches).or_kind(ErrorKind::Games)
    }
}

/// The batches of a [`Stream`]. Its threads end when it is dropped.
pub struct Batches(DrawnBatches);

impl Iterator for Batches {
    type Item = Result<Vec<Array>, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        Some(self.0.next()?.or_kind(ErrorKind::Games))
    }
}

/// Makes the inputs of a config's net for any positions, as a [`Stream`] gives them.
pub struct Encoder(ArrayEncoder);

impl Encoder {
    /// Only the config's `model` matters.
    pub fn new(config: &Config, layout: Layout) -> Self {
        Self(ArrayEncoder::new(&config.loaded.config.model, layout))
    }

    /// `x` and, if the net sees both sides, `x_opponent`. It fails if they would take too much memory.
    pub fn encode(&self, positions: &[Chess]) -> Result<Vec<Array>, Error> {
        self.boards(positions.iter().map(Placement::of).collect())
    }

    /// The same for FENs. In these the side that is not to move may be in check, as in a lifted pair.
    pub fn encode_fens(&self, fens: &[String]) -> Result<Vec<Array>, Error> {
        let board =
            |(index, fen): (usize, &String)| parse_placement(fen).with_context(|| format!("fens[{index}]"));
        let boards = fens.iter().enumerate().map(board).collect::<anyhow::Result<_>>();
        self.boards(boards.or_kind(ErrorKind::Options)?)
    }

    fn boards(&self, boards: Vec<Placement>) -> Result<Vec<Array>, Error> {
        self.0.check_room(boards.len()).or_kind(ErrorKind::Options)?;
        Ok(self.0.positions("x", boards.into_iter().map(Some)))
    }
}
