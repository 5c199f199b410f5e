//! The results that a run folder keeps: a file for each match and tournament that it took part in.

use std::collections::BTreeSet;
use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Result, ensure};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::tournament::{Comparison, FORMAT};
use crate::support::files;
use crate::train::run_folder::RunFolder;

const FILE_LIMIT: u64 = 1 << 28;

/// Which command gave a result.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum ResultKind {
    /// Two players, of which the second is the anchor.
    Match,
    #[default]
    Tournament,
}

/// A result, and which of its players are the folder's own.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct SavedComparison {
    #[serde(flatten)]
    pub(crate) comparison: Comparison,
    /// The names of this run's checkpoints, which stay true when the folder is renamed.
    pub(crate) own_players: Vec<String>,
    #[serde(default)]
    pub(crate) contest: ResultKind,
    /// In UTC, as `2026-01-31T18:05:09.123Z`. A file without it counts as saved when it was last changed.
    #[serde(default)]
    pub(crate) saved_at: String,
}

impl Comparison {
    /// Leaves a copy in each run folder that took part.
    pub(crate) fn save(&self, kind: ResultKind) -> Result<()> {
        let saved_at = date(SystemTime::now())?;
        let save = |folder| {
            let own = self.players.iter().filter(|player| player.folder.as_ref() == Some(folder));
            let own_players = own.map(|player| player.name.clone()).collect();
            let saved = SavedComparison {
                comparison: self.clone(),
                own_players,
                contest: kind,
                saved_at: saved_at.clone(),
            };
            saved.add_to(&RunFolder::new(folder))
        };
        // One folder that cannot be written does not cost the others their copy.
        self.folders().into_iter().map(save).collect::<Vec<_>>().into_iter().collect()
    }

    /// The run folders whose nets took part.
    pub(crate) fn folders(&self) -> BTreeSet<&PathBuf> {
        self.players.iter().filter_map(|player| player.folder.as_ref()).collect()
    }
}

fn date(time: SystemTime) -> Result<String> {
    Ok(format!("{:.3}", Timestamp::try_from(time)?))
}

/// Every result that `run` keeps, the oldest first.
pub(crate) fn saved_results(run: &RunFolder) -> Result<Vec<SavedComparison>> {
    let mut results =
        kept_files(run)?.iter().map(|path| SavedComparison::load(path)).collect::<Result<Vec<_>>>()?;
    // A stored `compare.json` may be the only copy of its tournament.
    if run.comparison().exists() {
        let last = SavedComparison::load(&run.comparison())?;
        if !last.is_kept(run)? {
            results.push(last);
        }
    }
    results.sort_by(|a, b| a.saved_at.cmp(&b.saved_at));
    Ok(results)
}

/// The files of those results, by name. Whatever else is in their folder is the user's.
pub(crate) fn kept_files(run: &RunFolder) -> Result<Vec<PathBuf>> {
    let folder = run.comparison_folder();
    let list = || fs::read_dir(&folder)?.map(|entry| Ok(entry?.path())).collect::<std::io::Result<Vec<_>>>();
    let mut paths = match list() {
        Err(error) if error.kind() == ErrorKind::NotFound => Vec::new(),
        listed => listed.with_context(|| format!("cannot read {}", folder.display()))?,
    };
    paths.retain(|path| has_signature(&files::name_of(path)));
    paths.sort();
    Ok(paths)
}

/// Whether a name ends as [`SavedComparison::signature`] does.
fn has_signature(name: &str) -> bool {
    let parts = name.strip_suffix(".json").and_then(|stem| stem.rsplit_once('-'));
    parts.is_some_and(|(_, hash)| hash.len() == 16 && hash.chars().all(|c| c.is_ascii_hexdigit()))
}

impl SavedComparison {
    fn load(path: &Path) -> Result<Self> {
        #[derive(Deserialize)]
        struct Version {
            format: u32,
        }
        let text = files::read_text(path, FILE_LIMIT)?;
        let damaged = || format!("{} is damaged", path.display());
        let Version { format } = serde_json::from_str(&text).with_context(damaged)?;
        ensure!(format <= FORMAT, "{} has format {format}, from a newer Tercet", path.display());
        let mut saved: Self = serde_json::from_str(&text).with_context(damaged)?;
        if saved.saved_at.is_empty() {
            saved.saved_at = date(fs::metadata(path)?.modified()?)?;
        }
        Ok(saved)
    }

    /// The end of its file's name. The same games, played or resumed again, are kept once.
    fn signature(&self) -> Result<String> {
        Ok(format!("-{:016x}.json", xxh3_64(&serde_json::to_vec(&self.comparison)?)))
    }

    fn is_kept(&self, run: &RunFolder) -> Result<bool> {
        let signature = self.signature()?;
        Ok(kept_files(run)?.iter().any(|path| path.to_string_lossy().ends_with(&signature)))
    }

    fn add_to(&self, run: &RunFolder) -> Result<()> {
        if self.is_kept(run)? {
            return Ok(());
        }
        // Windows allows no colon in a name.
        let name = self.saved_at.replace(|c: char| !c.is_ascii_alphanumeric(), "") + &self.signature()?;
        let text = serde_json::to_string_pretty(self)? + "\n";
        files::write_atomically(&run.comparison_folder().join(name), text.as_bytes())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lab::arena::Settings;
    use crate::lab::measure::matches::{Length, play_match};
    use crate::lab::player::{Limit, Spec};
    use crate::support::progress::Monitor;

    #[test]
    fn results_are_listed_once_each_and_oldest_first() {
        let data = Path::new("tests/data");
        let folder = tempfile::tempdir().unwrap();
        let run = RunFolder::new(folder.path());
        fs::create_dir(run.checkpoint_folder()).unwrap();
        fs::copy(RunFolder::new(data.join("run-v1")).checkpoint(20), run.checkpoint(20)).unwrap();
        let settings = Settings { limit: Limit::nodes(9), ..Settings::default() };
        let first = Spec::checkpoint(run.path());
        let second = "random".parse().unwrap();
        let played = play_match(&first, &second, Length::Games(1), &settings, &Monitor::default()).unwrap();
        let listed = || -> Vec<_> {
            saved_results(&run)
                .unwrap()
                .into_iter()
                .map(|saved| (saved.contest, saved.comparison.seed))
                .collect()
        };
        assert_eq!(listed(), []);

        fs::copy(data.join("results-v1/compare.json"), run.comparison()).unwrap();
        let released = fs::File::options().write(true).open(run.comparison()).unwrap();
        released.set_modified(SystemTime::UNIX_EPOCH).unwrap();
        drop(released);
        Comparison { seed: 1, ..played.comparison.clone() }.save(ResultKind::Match).unwrap();
        let mut expected = vec![(ResultKind::Tournament, 0), (ResultKind::Match, 1)];
        assert_eq!(listed(), expected);
        std::thread::sleep(std::time::Duration::from_millis(2));
        Comparison { seed: 2, ..played.comparison }.save(ResultKind::Tournament).unwrap();
        expected.push((ResultKind::Tournament, 2));
        assert_eq!(listed(), expected);
    }
}
