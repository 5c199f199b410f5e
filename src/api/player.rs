//! Who plays.

use std::fmt;
use std::str::FromStr;

use anyhow::Context;

use super::error::{Error, ErrorKind, OrKind};
use crate::engine::eval::{AnyEvaluator, Evaluator};
use crate::lab::measure;
use crate::lab::player::Spec;

/// One side of a match.
///
/// It is parsed from the command line's PLAYER text: `default`, `material`, `heuristic`, `random`, a checkpoint,
/// a run folder or `uci:COMMAND`, and then any keys, as in `"material,search=minimax,depth=2"`.
#[derive(Debug, Clone)]
pub struct Player(pub(crate) Spec);

impl Player {
    /// The full search with your own evaluator. The `name` may have keys after it, as in `"mine,search=alphabeta"`.
    pub fn new(name: &str, evaluator: impl Evaluator + Sync + 'static) -> Result<Self, Error> {
        Self::named(name, Spec::of_evaluator(name, AnyEvaluator::of(evaluator)))
    }

    fn named(text: &str, spec: anyhow::Result<Spec>) -> Result<Self, Error> {
        spec.with_context(|| format!("player `{text}`")).map(Self).or_kind(ErrorKind::Player)
    }

    /// Its static evaluation. It fails for a player that has none, or that has keys for its search.
    ///
    /// ```
    /// use tercet::shakmaty::Chess;
    /// use tercet::{Evaluator, Player, Score};
    ///
    /// let player: Player = "material".parse()?;
    /// assert_eq!(player.evaluator()?.judge(&Chess::default()), Score(0));
    /// # Ok::<(), tercet::Error>(())
    /// ```
    pub fn evaluator(&self) -> Result<impl Evaluator + Sync + use<>, Error> {
        self.0.load().and_then(|loaded| measure::static_evaluator(&loaded)).or_kind(ErrorKind::Player)
    }
}

impl FromStr for Player {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        Self::named(text, text.parse())
    }
}

impl fmt::Display for Player {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
