//! The samples that a net learns from.

use anyhow::anyhow;
use shakmaty::{Chess, Move};

use super::config::Config;
use super::error::{Error, ErrorKind, OrKind};
use super::games::Games;
use crate::experiment::run;
use crate::train::sample::{self, Example, SampleKind};

/// Draws the triplets that a config trains on. The same games and seed give the same triplets.
///
/// ```
/// use tercet::shakmaty::Position;
/// use tercet::{Config, Games, Monitor, Sampler};
///
/// let config = Config::load("quick")?;
/// let games = Games::of_config(&config, &Monitor::default())?;
/// for triplet in Sampler::new(&config, &games)?.triplets(3) {
///     let triplet = triplet?;
///     assert_eq!(&triplet.p().clone().play(triplet.played())?, triplet.q());
///     assert_ne!(triplet.q(), triplet.r());
/// }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Sampler<'a>(sample::Sampler<'a>);

impl<'a> Sampler<'a> {
    /// Fails if the config learns from something else than triplets, as a policy's does.
    pub fn new(config: &Config, games: &'a Games) -> Result<Self, Error> {
        config.ensure_triplets()?;
        run::sampler(&config.loaded.config, &games.0).map(Self).or_kind(ErrorKind::Games)
    }

    /// The first `count` triplets, or as many as the games have.
    pub fn triplets(&self, count: usize) -> impl Iterator<Item = Result<Triplet, Error>> {
        self.0.examples(count).map(|example| example.map(Triplet).or_kind(ErrorKind::Games))
    }
}

impl Config {
    pub(crate) fn ensure_triplets(&self) -> Result<(), Error> {
        if self.loaded.config.sampling().kind == SampleKind::Triplets {
            return Ok(());
        }
        Err(ErrorKind::Config.because(anyhow!("{} does not train on triplets", self.name.display())))
    }
}

/// A position p of a game, the position q after the move that was played, and r after another legal move.
pub struct Triplet(pub(crate) Example);

impl Triplet {
    /// The position in which a move was chosen.
    pub fn p(&self) -> &Chess {
        &self.0.positions[0]
    }

    /// The position after the move that was played.
    pub fn q(&self) -> &Chess {
        &self.0.positions[1]
    }

    /// The position after the other move.
    pub fn r(&self) -> &Chess {
        &self.0.positions[2]
    }

    /// The move from p to q.
    pub fn played(&self) -> Move {
        self.0.played
    }

    /// The move from p to r, which was drawn at random.
    pub fn other(&self) -> Move {
        self.0.other
    }

    /// What the net is shown for p, q and r: each once its captures are played out, unless those end in mate.
    pub fn quiet_leaves(&self) -> [Option<&Chess>; 3] {
        self.0.leaves.each_ref().map(Option::as_ref)
    }

    /// The game's result for q's side to move: 1, 0.5 or 0.
    pub fn outcome(&self) -> Option<f32> {
        self.0.triplet.outcome
    }

    /// q's score in centipawns for White, if the games have one and the config learns from it.
    pub fn score(&self) -> Option<i16> {
        self.0.score
    }
}
