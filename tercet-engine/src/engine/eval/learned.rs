//! The learned evaluation.

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use shakmaty::Chess;

use super::drawn;
use super::evaluator::Evaluator;
use super::score::Score;
use crate::net::saved::checkpoint_at;
use crate::net::{Accumulators, Network};

/// A trained net: f(position), scaled to centipawns. Its clones share the weights.
///
/// ```
/// use tercet_engine::shakmaty::Chess;
/// use tercet_engine::{Evaluator, Net};
///
/// let mut net = Net::shipped()?;
/// assert!(net.evaluate(&Chess::default()).0.abs() < 100);
/// assert!(Net::load("no such file").is_err());
/// # Ok::<(), tercet_engine::NetError>(())
/// ```
#[derive(Clone)]
pub struct Net {
    network: Arc<Network>,
    accumulators: Box<Accumulators>,
}

/// Why a net cannot be loaded. Its text names the file and the cause.
#[derive(Debug)]
pub struct NetError(anyhow::Error);

impl fmt::Display for NetError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:#}", self.0)
    }
}

impl std::error::Error for NetError {}

impl Net {
    /// The net that is built into the engine.
    pub fn shipped() -> Result<Self, NetError> {
        Network::embedded().map(Self::new).map_err(NetError)
    }

    /// The net of a checkpoint or of an engine's `.bin`, or the newest one of a run folder.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, NetError> {
        let network = checkpoint_at(path.as_ref()).and_then(|file| Network::load(&file));
        network.map(Self::new).map_err(NetError)
    }

    pub(super) fn new(network: Arc<Network>) -> Self {
        Self { accumulators: Box::new(network.accumulators()), network }
    }
}

impl Evaluator for Net {
    #[inline]
    fn evaluate(&mut self, position: &Chess) -> Score {
        let logit = self.network.logit(position, &mut self.accumulators);
        let centipawns = logit * self.network.scale().centipawns_per_logit;
        // `round` is a library call on processors without SSE4.
        let rounded = (centipawns + 0.5_f32.copysign(centipawns)) as i32;
        Score(drawn::damped(position, rounded.clamp(-Score::MAX_EVAL.0, Score::MAX_EVAL.0)))
    }

    fn static_value(&mut self, position: &Chess) -> Score {
        match self.network.original() {
            Some(file) => Score(file.score(position)),
            None => self.judge(position),
        }
    }
}
