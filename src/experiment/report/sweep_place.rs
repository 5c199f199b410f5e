//! Where a run stands in the sweep that trained it, by the `sweep.json` beside its folder.

use std::path::{Component, Path, PathBuf};

use serde::Deserialize;

use crate::experiment::page::{SWEEP_JSON, SWEEP_PAGE};
use crate::support::files;
use crate::train::run_folder::RunFolder;

const FILE_LIMIT: u64 = 1 << 28;

/// As much of `sweep.json` as a report needs.
#[derive(Deserialize)]
struct Sweep {
    settings: Vec<Setting>,
    zero: String,
    games_per_net: u64,
    limit: String,
}

#[derive(Deserialize)]
struct Setting {
    name: String,
    elo: Option<f64>,
    elo_error: Option<f64>,
    runs: Vec<Net>,
}

#[derive(Deserialize)]
struct Net {
    folder: String,
    elo: Option<f64>,
}

pub(super) struct SweepPlace {
    folder: PathBuf,
    pub(super) elo: f64,
    /// What has an Elo of 0, in words.
    pub(super) zero: String,
    pub(super) games: u64,
    pub(super) limit: String,
    pub(super) setting: String,
    pub(super) setting_elo: f64,
    pub(super) setting_error: f64,
}

impl SweepPlace {
    /// The file is not the run's own, and may be another program's, so one that cannot be read is no error.
    pub(super) fn read(run: &RunFolder) -> Option<Self> {
        let run = run.path().canonicalize().ok()?;
        let folder = run.parent()?.to_owned();
        let text = files::read_text(&folder.join(SWEEP_JSON), FILE_LIMIT).ok()?;
        let sweep: Sweep = serde_json::from_str(&text).ok()?;
        for setting in sweep.settings {
            if let Some(net) = setting.runs.iter().find(|net| net.folder == files::name_of(&run)) {
                return Some(Self {
                    folder,
                    elo: net.elo?,
                    zero: sweep.zero,
                    games: sweep.games_per_net,
                    limit: sweep.limit,
                    setting: setting.name,
                    setting_elo: setting.elo?,
                    setting_error: setting.elo_error?,
                });
            }
        }
        None
    }

    pub(super) fn name(&self) -> String {
        files::name_of(&self.folder).to_string()
    }

    /// The address of the sweep's page. It is relative, so that the two pages can be moved together.
    pub(super) fn link_from(&self, page: &Path) -> Option<String> {
        let page = std::path::absolute(page).ok()?;
        let from = page.parent()?;
        // The page's folder may not have been made yet.
        let from = from.canonicalize().unwrap_or_else(|_| from.to_owned());
        let shared = from.ancestors().find(|ancestor| self.folder.starts_with(ancestor))?;
        let mut link = "../".repeat(from.strip_prefix(shared).ok()?.components().count());
        for part in self.folder.strip_prefix(shared).ok()?.components() {
            link += &percent_encoded(part);
            link += "/";
        }
        Some(link + SWEEP_PAGE)
    }
}

fn percent_encoded(part: Component) -> String {
    let encode = |&byte: &u8| match byte {
        b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'-' | b'_' | b'.' => char::from(byte).to_string(),
        _ => format!("%{byte:02X}"),
    };
    part.as_os_str().as_encoded_bytes().iter().map(encode).collect()
}
