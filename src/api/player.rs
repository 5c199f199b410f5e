//! Who plays.

use std::fmt;
use std::str::FromStr;

use anyhow::{Context, anyhow};
use shakmaty::Chess;

use super::error::{Error, ErrorKind, OrKind};
use crate::engine::eval::{AnyEvaluator, Evaluator};
use crate::lab::measure;
use crate::lab::player::{Function, Spec};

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

    /// The full search with a model that gives a value to each of some positions, in any unit. Its scale is
    /// fitted before it plays, so any positive multiple of it plays the same games. An error from it ends the work.
    ///
    /// Beside a player's usual keys, the `name` may have these after it:
    ///
    /// | key | says |
    /// |---|---|
    /// | `output` | what the values are: White's `score` (the default) or `probability`, the side to move's `mover_score` or `mover_probability`, or `unchecked`. A function that plainly gives something else is refused. |
    /// | `scale` | the centipawns for a value, or a logit, of 1, in place of the fitted number |
    /// | `batch` | the most positions in a call. That many games are played at once, and they are the same games. |
    ///
    /// ```
    /// use tercet::{MatchOptions, Material, Monitor, Player};
    ///
    /// let pawns = Player::from_function("pawns,output=mover_score,batch=4", |positions| {
    ///     Ok(positions.iter().map(|position| f64::from(Material::balance(position) / 100)).collect())
    /// })?;
    /// let options = MatchOptions { games: Some(4), nodes: Some(50), ..MatchOptions::default() };
    /// let result = tercet::play_match(&pawns, &"material".parse()?, &options, &Monitor::default())?;
    /// assert_eq!(result.scales(), [Some(100.0), None]);
    /// # Ok::<(), tercet::Error>(())
    /// ```
    pub fn from_function<F>(name: &str, function: F) -> Result<Self, Error>
    where
        F: Fn(&[Chess]) -> Result<Vec<f64>, Box<dyn std::error::Error + Send + Sync>> + Send + Sync + 'static,
    {
        let function = Function::new(move |positions| function(positions).map_err(|error| anyhow!(error)));
        Self::named(name, Spec::of_function(name, function))
    }

    /// Sets a key, unless the player's text has it. Its name stays as it is.
    pub fn or_key(self, key: &str, value: impl fmt::Display) -> Result<Self, Error> {
        Self::named(&self.to_string(), self.0.or_key(key, &value.to_string()))
    }

    /// The same player, under exactly this name in results.
    pub fn with_name(mut self, name: &str) -> Result<Self, Error> {
        if name.trim().is_empty() || name.contains(char::is_control) {
            return Err(ErrorKind::Player.because(anyhow!("a player cannot be called {name:?}")));
        }
        self.0.name = Some(name.into());
        self.0.has_exact_name = true;
        Ok(self)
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
