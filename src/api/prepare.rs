//! Writing games to a store.

use std::fmt;
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde::de::value::{Error as NameError, StrDeserializer};

use super::error::{Error, ErrorKind, OrKind};
use crate::data::{self, Filters, Summary};
use crate::support::destination::{Destination, Format};
use crate::support::progress::Monitor;

const STORE: Format = Format { extensions: &["store", "bin", "db"], is_resumable: false };

/// Which games are kept, and how they are read. Each field is the flag of that name of `tercet prepare`, and
/// takes the same words. The default keeps every distinct game of standard chess.
#[derive(Debug, Clone, Default)]
pub struct PrepareOptions {
    /// Replace the store if it exists.
    pub overwrite: bool,
    /// Keep games in which both players are rated at least this.
    pub min_rating: Option<u16>,
    /// Keep games of at least this many plies.
    pub min_plies: Option<u32>,
    /// Keep games with at least this base time, or that state none.
    pub min_base_seconds: Option<u32>,
    /// Drop games in which a player is tagged as a bot or a computer.
    pub skip_bots: bool,
    /// Keep games that repeat an earlier game's start and moves.
    pub keep_duplicates: bool,
    /// Keep this player's games, and learn from this player's moves alone.
    pub player: Option<String>,
    /// Keep Chess960 too.
    pub chess960: bool,
    /// Keep the principal variations in engines' comments, in place of the games.
    pub pv: bool,
    /// For whom a positive score in text is good.
    pub score_view: Option<String>,
    /// The unit of the scores in a table or a binary file.
    pub score_unit: Option<String>,
    /// Whose results a table holds.
    pub result_view: Option<String>,
    /// A table's numbers for a win, a draw and a loss.
    pub result_coding: Option<String>,
    /// A table's columns in order, with commas between.
    pub columns: Option<String>,
    /// The format of binary files whose name and first bytes do not tell.
    pub format: Option<String>,
}

impl PrepareOptions {
    fn filters(&self) -> anyhow::Result<Filters> {
        ensure!(self.player.as_deref() != Some(""), "`player` is empty");
        ensure!(
            !self.pv || self.player.is_none(),
            "`pv` cannot go with `player`, as nobody played a PV's moves"
        );
        Ok(Filters {
            min_rating: self.min_rating.unwrap_or(0),
            min_plies: self.min_plies.unwrap_or(0),
            min_base_seconds: self.min_base_seconds.unwrap_or(0),
            skip_bots: self.skip_bots,
            keep_duplicates: self.keep_duplicates,
            player: self.player.clone().unwrap_or_default(),
            chess960: self.chess960,
            pv: self.pv,
            score_view: named(self.score_view.as_deref()).context("`score_view`")?,
            score_unit: named(self.score_unit.as_deref()).context("`score_unit`")?,
            result_view: named(self.result_view.as_deref()).context("`result_view`")?,
            result_coding: named(self.result_coding.as_deref()).context("`result_coding`")?,
            columns: self.columns.clone().unwrap_or_default(),
            format: named(self.format.as_deref()).context("`format`")?,
        })
    }
}

/// A value by the name that it has in a config.
fn named<T: DeserializeOwned>(name: Option<&str>) -> Result<Option<T>, NameError> {
    name.map(|name| T::deserialize(StrDeserializer::new(name))).transpose()
}

/// Writes the games of `inputs` to a store, as `tercet prepare` does. A failure leaves the file as it was.
///
/// ```
/// use tercet::{Monitor, PrepareOptions};
///
/// # let folder = tempfile::tempdir()?;
/// # let pgn = folder.path().join("games.pgn");
/// # let store = folder.path().join("games.store");
/// std::fs::write(&pgn, "1. f3 e5 2. g4 Qh4# 0-1")?;
/// let prepared = tercet::prepare([&pgn], &store, &PrepareOptions::default(), &Monitor::default())?;
/// assert_eq!(prepared.games(), 1);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn prepare(
    inputs: impl IntoIterator<Item: AsRef<Path>>,
    store: impl AsRef<Path>,
    options: &PrepareOptions,
    monitor: &Monitor,
) -> Result<Prepared, Error> {
    let inputs: Vec<PathBuf> = inputs.into_iter().map(|path| path.as_ref().to_owned()).collect();
    let store = store.as_ref();
    let filters = options.filters().or_kind(ErrorKind::Options)?;
    let files = data::files_in(&inputs).or_kind(ErrorKind::Games)?;
    let out = destination(store, options.overwrite, &files).or_kind(ErrorKind::Options)?;
    let summary = data::prepare(&inputs, &filters, &out, monitor).or_kind(ErrorKind::Games)?;
    Ok(Prepared { store: store.display().to_string(), summary })
}

fn destination(store: &Path, overwrite: bool, inputs: &[PathBuf]) -> anyhow::Result<Destination> {
    let out = Destination::new(store, STORE, overwrite, inputs)?;
    ensure!(!out.is_standard_output(), "a store cannot go to standard output: give -o a file's name");
    Ok(out)
}

/// What went into a store. It displays as `tercet prepare` prints it, and serialises as that command's JSON.
#[derive(Debug, Serialize)]
pub struct Prepared {
    store: String,
    #[serde(flatten)]
    summary: Summary,
}

impl Prepared {
    /// How many games were kept.
    pub fn games(&self) -> u64 {
        self.summary.games
    }
}

impl fmt::Display for Prepared {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Wrote {}: {}", self.store, self.summary)
    }
}
