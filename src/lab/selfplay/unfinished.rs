//! The games so far, in `STORE.resume`, until they are all there and become the store.

use std::path::Path;

use anyhow::{Context, Result, ensure};

use crate::chess::Game;
use crate::data::{self, Filters, Games, ScoredGame, StoredGame, UnfinishedStore};
use crate::engine::eval::Score;
use crate::lab::arena::JournalHeader;
use crate::support::files;
use crate::support::progress::Monitor;

/// Refuses, before anything slow is done, an output whose contents would be lost.
pub(super) fn check(store: &Path, resume: bool) -> Result<()> {
    data::ensure_replaceable(store)?;
    ensure!(
        resume || !exists(store),
        "{} exists: add --resume to extend it, or name another file",
        store.display()
    );
    Ok(())
}

fn exists(store: &Path) -> bool {
    store.metadata().is_ok_and(|file| file.len() > 0)
}

/// The draft of `store`, with the games that it or the store already has. A store holds no
/// settings, so it is known by its first and last games, which `replay` plays again.
pub(super) fn open(
    store: &Path,
    preamble: &JournalHeader,
    resume: bool,
    monitor: &Monitor,
    replay: impl Fn(u64) -> Result<Game>,
) -> Result<UnfinishedStore> {
    let path = store.with_added_extension("resume");
    let begun =
        path.exists().then(|| UnfinishedStore::resume(&path)).transpose()?.filter(|draft| draft.games > 0);
    if let Some(draft) = &begun {
        let name = path.display();
        ensure!(resume, "{name} holds {} games: add --resume to go on, or delete it", draft.games);
        preamble
            .ensure_continues(draft.description.as_bytes())
            .with_context(|| format!("cannot resume from {name}"))?;
    }
    let filters = Filters { keep_duplicates: true, ..Filters::default() };
    let finished =
        exists(store).then(|| Games::open(&[store.into()], &filters, files::parent(store), monitor));
    let finished = finished.transpose()?;
    if let Some(games) = &finished {
        for index in [0, games.len() - 1] {
            ensure!(
                read(&games.get(index)?)?.game == replay(index as u64)?,
                "cannot extend {}: these settings play another game {}; name another file, and train on both",
                store.display(),
                index + 1
            );
        }
    }
    let mut draft =
        begun.map_or_else(|| UnfinishedStore::create(&path, &serde_json::to_string(preamble)?), Ok)?;
    if let Some(games) = &finished {
        (draft.games as usize..games.len()).try_for_each(|index| draft.push(&read(&games.get(index)?)?))?;
    }
    Ok(draft)
}

fn read(stored: &StoredGame) -> Result<ScoredGame> {
    let mut game = Game { start: stored.start(), moves: Vec::new() };
    stored.replay(|_, played| game.moves.push(played))?;
    let scores = (0..stored.plies()).map(|ply| stored.score(ply).map(as_searched)).collect();
    let given = (0..stored.plies()).map(|ply| !stored.is_choice(ply)).collect();
    Ok(ScoredGame { game, outcome: stored.outcome(), scores, given })
}

/// A store counts a mate in moves, and a search in plies.
fn as_searched(stored: i16) -> i16 {
    let moves = Score::MATE.0 as i16 - stored.abs();
    if Score(stored.into()).moves_to_mate().is_some() { stored - moves * stored.signum() } else { stored }
}
