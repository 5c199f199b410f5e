//! The result of a tournament, as `tercet compare` prints it and a run folder keeps it.

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use crate::arena::standings::Endings;
use crate::files;
use crate::folder::RunFolder;

pub(crate) const FORMAT: u32 = 1;
const FILE_LIMIT: u64 = 1 << 28;

/// Fitted ratings, and the games behind them.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Comparison {
    pub(crate) format: u32,
    /// The name of the player whose rating is fixed.
    pub(crate) anchor: String,
    /// The strongest first.
    pub(crate) players: Vec<Rated>,
    pub(crate) cross_table: Vec<Pairing>,
    pub(crate) endings: Endings,
    pub(crate) seed: u64,
    pub(crate) warnings: Vec<String>,
}

/// One player's rating.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Rated {
    pub(crate) name: String,
    pub(crate) elo: f64,
    /// Half the 95% interval of the difference from the anchor.
    pub(crate) elo_error: f64,
    pub(crate) games: u64,
    /// The share of the points, 0 to 1.
    pub(crate) score: f64,
    /// For a run's checkpoint, the name of the run's folder.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) run: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) step: Option<u64>,
    pub(crate) limit: String,
    pub(crate) forfeits: Endings,
    #[serde(skip)]
    pub(crate) folder: Option<PathBuf>,
}

/// The games of two players, from `player`'s side.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Pairing {
    pub(crate) player: String,
    pub(crate) opponent: String,
    pub(crate) wins: u64,
    pub(crate) draws: u64,
    pub(crate) losses: u64,
    pub(crate) pentanomial: [u64; 5],
}

/// `compare.json`: a comparison, and which of its players are the folder's own.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct SavedComparison {
    #[serde(flatten)]
    pub(crate) comparison: Comparison,
    /// The names of this run's checkpoints, which stay true when the folder is renamed.
    pub(crate) own_players: Vec<String>,
}

impl Comparison {
    /// Leaves a copy in each run folder that took part.
    pub(crate) fn save(&self) -> Result<()> {
        let folders: BTreeSet<_> = self.players.iter().filter_map(|player| player.folder.as_ref()).collect();
        let save = |folder| {
            let own = self.players.iter().filter(|player| player.folder.as_ref() == Some(folder));
            let own_players = own.map(|player| player.name.clone()).collect();
            let text =
                serde_json::to_string_pretty(&SavedComparison { comparison: self.clone(), own_players })?;
            files::write_atomically(&RunFolder::new(folder).comparison(), (text + "\n").as_bytes())
        };
        // One folder that cannot be written does not cost the others their copy.
        folders.into_iter().map(save).collect::<Vec<_>>().into_iter().collect()
    }
}

impl SavedComparison {
    /// The last comparison that `run` took part in, if any.
    pub(crate) fn read(run: &RunFolder) -> Result<Option<Self>> {
        #[derive(Deserialize)]
        struct Versioned {
            format: u32,
        }
        let path = run.comparison();
        if !path.exists() {
            return Ok(None);
        }
        let text = files::read_text(&path, FILE_LIMIT)?;
        let damaged = || format!("{} is damaged", path.display());
        let Versioned { format } = serde_json::from_str(&text).with_context(damaged)?;
        ensure!(format <= FORMAT, "{} has format {format}, from a newer Tercet", path.display());
        serde_json::from_str(&text).with_context(damaged)
    }
}
