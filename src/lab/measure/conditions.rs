//! All that decides a result beside luck, as it is kept with the result.

use std::collections::BTreeMap;
use std::num::NonZeroU32;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::lab::arena::{Adjudication, Rule, Settings, Standings};
use crate::lab::player::Player;
use crate::support::files;
use crate::train::run_folder::PlayerSetup;

/// The conditions of a match or a tournament.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Conditions {
    /// By their names.
    pub(crate) players: BTreeMap<String, PlayerSetup>,
    #[serde(flatten)]
    pub(crate) rules: Rules,
}

/// What holds for every player. The default is the bundled openings, with games played to the end.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Rules {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) openings: Option<Openings>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) resign: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) draw: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) max_moves: Option<NonZeroU32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) time_margin: Option<u32>,
}

/// Openings other than the bundled ones.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Openings {
    /// Of their file, or `startpos` or `chess960`.
    pub(crate) name: String,
    /// How many lines they are, and their hash.
    pub(crate) content: String,
    pub(crate) chess960: bool,
}

/// To be taken before the games, during which a run may replace its checkpoints.
pub(super) fn setups(players: &[Player]) -> Result<BTreeMap<String, PlayerSetup>> {
    players.iter().map(|player| Ok((player.name().to_owned(), player.setup()?))).collect()
}

impl Rules {
    pub(super) fn new(settings: &Settings, standings: &Standings) -> Self {
        let Adjudication { resign, draw, max_moves } = settings.adjudication;
        let if_given = |rule: Rule| (rule != Rule::default()).then(|| rule.to_string());
        let openings = settings.openings.as_ref().map(|path| Openings {
            name: files::name_of(path).to_string(),
            content: standings.book.clone(),
            chess960: standings.has_chess960,
        });
        Self {
            openings,
            resign: if_given(resign),
            draw: if_given(draw),
            max_moves,
            time_margin: settings.time_margin,
        }
    }
}
