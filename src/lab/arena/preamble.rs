//! The first line of a journal: what resumed work must have in common with its beginning.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use crate::lab::player::Player;

const FORMAT: u32 = 2;

/// What decides how the games go, by name.
pub(crate) type Conditions = BTreeMap<String, String>;

/// The version of a journal, and the conditions of its games.
#[derive(Serialize, Deserialize)]
pub(crate) struct JournalHeader {
    pub(super) format: u32,
    #[serde(default)]
    conditions: Conditions,
    /// A file that was not there at the beginning is an engine's own output, and is not compared.
    #[serde(default)]
    files: Conditions,
}

impl JournalHeader {
    pub(crate) fn new(players: &[Player], mut conditions: Conditions) -> Result<Self> {
        let mut files = Conditions::new();
        for (number, player) in (1..).zip(players) {
            conditions.insert(format!("player {number}"), player.identity().into());
            conditions.insert(format!("the limit of player {number}"), player.limit().to_string());
            let own = player.fingerprints()?.into_iter();
            files.extend(own.map(|(name, hash)| (format!("{name} of player {number}"), hash)));
        }
        Ok(Self { format: FORMAT, conditions, files })
    }

    /// Refuses to go on from a journal that begins with `line`, unless its conditions are these.
    pub(crate) fn ensure_continues(&self, line: &[u8]) -> Result<()> {
        let before: Self = serde_json::from_slice(line).context("line 1 is damaged")?;
        ensure!(before.format <= FORMAT, "it has format {}, from a newer Tercet", before.format);
        let new = self.conditions.keys().filter(|&name| !before.conditions.contains_key(name));
        let differ = |name: &String| {
            let [was, is] = [&before, self].map(|side| {
                side.conditions.get(name).or(side.files.get(name)).map_or("none", String::as_str)
            });
            (was != is).then(|| format!("\n  {name} was `{was}` and is now `{is}`"))
        };
        let differences: String =
            before.conditions.keys().chain(new).chain(before.files.keys()).filter_map(differ).collect();
        ensure!(differences.is_empty(), "the settings differ:{differences}");
        Ok(())
    }
}
