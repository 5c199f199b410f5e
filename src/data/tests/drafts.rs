//! Stores that grow game by game.

use std::fs;

use shakmaty::KnownOutcome;

use super::{Folder, choices, message, replayed, scores};
use crate::data::{Filters, ScoredGame, UnfinishedStore, parse_pgn};

fn games() -> [ScoredGame; 3] {
    let game = |pgn| ScoredGame { game: parse_pgn(pgn).unwrap().game, ..ScoredGame::default() };
    [
        ScoredGame {
            scores: vec![None, Some(-12), Some(31_995), Some(-25_000)],
            given: vec![true],
            ..game("e4 e5 Nf3")
        },
        ScoredGame { outcome: Some(KnownOutcome::Draw), ..game("d4") },
        game("[FEN \"4k3/8/8/8/8/8/8/RK4R1 w GA\"] 1. O-O"),
    ]
}

#[test]
fn a_draft_cut_anywhere_resumes_to_the_same_store() {
    let folder = Folder::new();
    let (path, store, games) = (folder.path().join("draft"), folder.path().join("store"), games());
    let mut draft = UnfinishedStore::create(&path, "seed 1").unwrap();
    let empty = fs::metadata(&path).unwrap().len() as usize;
    games.iter().for_each(|game| draft.push(game).unwrap());
    assert!(message(UnfinishedStore::resume(&path)).contains("another process"));
    assert!(message(UnfinishedStore::create(&path, "")).contains("another process"));
    draft.finish(&store).unwrap();
    assert!(!path.exists());

    let read = folder.open_all(std::slice::from_ref(&store), &Filters::default()).unwrap();
    assert_eq!(replayed(&read), games.clone().map(|scored| scored.game));
    assert_eq!(scores(&read, 0), [None, Some(-12), Some(31_997), Some(-30_000)]);
    assert_eq!(
        (choices(&read, 0), read.get(1).unwrap().outcome()),
        (vec![false, true, true], games[1].outcome)
    );

    let mut draft = UnfinishedStore::create(&path, "seed 1").unwrap();
    games.iter().for_each(|game| draft.push(game).unwrap());
    drop(draft);
    let whole = fs::read(&path).unwrap();
    for cut in 0..=whole.len() {
        // A power cut can leave zeros where the last bytes were to go.
        let torn = folder.write(&format!("torn{cut}"), [&whole[..cut], &vec![0; cut % 2 * 9]].concat());
        if cut < empty {
            assert!(message(UnfinishedStore::resume(&torn)).contains("not an unfinished store"));
            continue;
        }
        let mut draft = UnfinishedStore::resume(&torn).unwrap();
        games[draft.games as usize..].iter().for_each(|game| draft.push(game).unwrap());
        assert_eq!((&*draft.description, draft.games, draft.plies, draft.scored), ("seed 1", 3, 5, 3));
        drop(draft);
        assert_eq!(fs::read(&torn).unwrap(), whole, "{cut}");
    }
}
