//! Whether a run that resumes has the games that it began with.

use anyhow::{Result, ensure};

use crate::data::{self, Games};
use crate::net::Source;
use crate::train::config::Config;
use crate::train::run_folder::{Manifest, RunFolder};

/// The version of the rules by which files become games and scores. Version 0 took placeholder zeros for scores,
/// and cut Stockfish's formats into other games. A run records hashes of what was read, and not of the files.
pub(super) const READER: u32 = 1;

/// What an unchanged file may now give otherwise than when its run began.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Reread {
    Nothing,
    Scores,
    Games,
}

/// Files may have been moved or renamed, but must hold the same games in the same order.
pub(crate) fn check_same_games(folder: &RunFolder, games: &Games) -> Result<()> {
    let before = folder.read_manifest()?.sources;
    let now = games.sources();
    let describe = |Source { name, hash, games, score_hash, .. }: &Source| {
        format!("{name} ({games} games, hash {hash}{score_hash})")
    };
    let list = |sources: &[Source]| sources.iter().map(describe).collect::<Vec<_>>().join(", ");
    ensure!(
        before.len() == now.len() && before.iter().zip(&now).all(|(before, now)| is_same(before, now)),
        "cannot resume {}: the data differs\n  the games were {}\n  and are now {}",
        folder.path().display(),
        list(&before),
        list(&now)
    );
    Ok(())
}

fn is_same(before: &Source, now: &Source) -> bool {
    // A run from before scores were read has no hash of them.
    before.hash == now.hash && (before.score_hash.is_empty() || before.score_hash == now.score_hash)
}

/// As [`check_same_games`], but it allows the differences that a newer [`READER`] explains.
pub(super) fn check_same_files(folder: &RunFolder, config: &Config, games: &Games) -> Result<Reread> {
    let Manifest { reader, sources, .. } = folder.read_manifest()?;
    let paths = &config.data.games;
    let mut reread = Reread::Nothing;
    if reader < READER && sources.len() == paths.len() {
        for ((before, now), path) in sources.iter().zip(games.sources()).zip(paths) {
            if is_same(before, &now) {
                continue;
            }
            let mut possible = Reread::Nothing;
            for file in data::files_in(std::slice::from_ref(path))? {
                let name = file.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
                if name.contains(".binpack") || name.contains(".plain") {
                    possible = Reread::Games;
                } else if !(file.is_file() && data::is_store(&file)?) {
                    possible = possible.max(Reread::Scores);
                }
            }
            let found = if before.hash == now.hash { Reread::Scores } else { Reread::Games };
            if before.name != now.name || found > possible {
                reread = Reread::Nothing;
                break;
            }
            reread = reread.max(found);
        }
    }
    if reread == Reread::Nothing {
        check_same_games(folder, games)?;
    }
    Ok(reread)
}
