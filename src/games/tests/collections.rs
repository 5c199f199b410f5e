//! Stores, filters and duplicates across inputs.

use std::fs;
use std::path::PathBuf;

use super::{Folder, clean_pgn, data, message, replayed};
use crate::games::input::Inputs;
use crate::games::{Filters, Games, prepare};

const TAGGED: &str = r#"
[WhiteElo "2400"] [BlackElo "2300"] [TimeControl "600+5"] 1. e4 e5 2. Nf3 Nc6 1-0
[WhiteElo "2400"] [BlackElo "1900"] 1. d4 d5 2. c4 e6 0-1
[WhiteElo "2400"] 1. c4 c5 2. g3 g6 1-0
[WhiteElo "2400"] [BlackElo "2300"] 1. b3 e5 1-0
[WhiteElo "2400"] [BlackElo "2300"] [TimeControl "60+0"] 1. f4 d5 2. e3 g6 1-0
[WhiteElo "2400"] [BlackElo "2300"] [BlackTitle "BOT"] 1. g3 d5 2. Bg2 e5 1-0
[WhiteElo "2400"] [BlackElo "2300"] 1. d4 d5 2. c4 e6 *
"#;

fn store(folder: &Folder, name: &str, pgn: &str) -> PathBuf {
    let path = folder.path().join(name);
    prepare(
        &[folder.write("input.pgn", pgn)],
        &Filters { keep_duplicates: true, ..Filters::default() },
        &path,
    )
    .unwrap();
    path
}

#[test]
fn filters_act_alike_on_pgn_and_on_stores_and_before_duplicates() {
    let folder = Folder::new();
    let filters = Filters {
        min_rating: 2000,
        min_plies: 4,
        min_base_seconds: 180,
        skip_bots: true,
        keep_duplicates: false,
    };
    let open = |path: PathBuf| {
        Games::open(&[path], &filters, folder.path(), &crate::monitor::Monitor::default()).unwrap()
    };
    let (from_pgn, from_store) =
        (open(folder.write("a.pgn", TAGGED)), open(store(&folder, "a.store", TAGGED)));
    let summary = from_pgn.summary();
    let filtered = [("min_base_seconds", 1), ("min_plies", 1), ("min_rating", 2), ("skip_bots", 1)];
    assert_eq!((summary.games, summary.duplicates, summary.without_outcome), (2, 0, 1));
    assert_eq!(summary.filtered, filtered.into());
    assert_eq!((summary, replayed(&from_pgn)), (from_store.summary(), replayed(&from_store)));
    assert_eq!(from_pgn.sources()[0].hash, from_store.sources()[0].hash);
    assert_eq!(
        &prepare(&[folder.path().join("a.store")], &filters, &folder.path().join("b")).unwrap(),
        summary
    );

    let strict = Filters { min_rating: 3000, ..Filters::default() };
    let message = message(Games::open(
        &[folder.path().join("a.store")],
        &strict,
        folder.path(),
        &crate::monitor::Monitor::default(),
    ));
    assert!(message.starts_with("no games") && message.contains("7 filtered out by min_rating"), "{message}");
}

#[test]
fn duplicates_go_across_all_inputs_in_any_number_of_passes() {
    let folder = Folder::new();
    let paths = [
        store(&folder, "a.store", TAGGED),
        folder.write("empty.pgn", ""),
        folder.write("b.pgn", format!("1. e2e4 e7e5 2. g1f3 b8c6 0-1\n{}", clean_pgn())),
        store(&folder, "c.store", &format!("{}1. a3 *", clean_pgn())),
    ];
    let games =
        Games::open(&paths, &Filters::default(), folder.path(), &crate::monitor::Monitor::default()).unwrap();
    assert_eq!((games.len(), games.summary().duplicates), (10, 5));
    assert_eq!(games.sources().iter().map(|source| source.games).collect::<Vec<_>>(), [6, 0, 3, 1]);
    assert!(games.get(10).is_err());
    let names = vec![String::new(); 4];
    let in_passes = Games::load(Inputs::find(&paths).unwrap(), names, &Filters::default(), folder.path(), 2);
    assert_eq!(replayed(&in_passes.unwrap()), replayed(&games));
    let keep = Filters { keep_duplicates: true, ..Filters::default() };
    assert_eq!(
        Games::open(&paths, &keep, folder.path(), &crate::monitor::Monitor::default()).unwrap().len(),
        15
    );
}

#[test]
fn a_duplicate_has_the_same_start_whatever_its_move_counters() {
    let game = |fen: &str| format!("[FEN \"{fen}\"] 1. e4 *\n");
    let fens =
        ["4k3/8/8/8/8/8/4P3/4K3 w - - 0 1", "4k3/8/8/8/8/8/4P3/4K3 w - - 3 40", "3k4/8/8/8/8/8/4P3/4K3 w"];
    let text = fens.map(game).concat()
        + &game("rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1")
        + "1. e4 *";
    let games = Folder::new().open("a.pgn", text).unwrap();
    assert_eq!((games.len(), games.summary().duplicates), (3, 2));
}

#[test]
fn the_first_store_format_is_still_read_and_written() {
    let folder = Folder::new();
    let open = |name| {
        Games::open(&[data(name)], &Filters::default(), folder.path(), &crate::monitor::Monitor::default())
            .unwrap()
    };
    let (stored, text) = (open("store-v1.store"), open("store-v1.pgn"));
    assert_eq!((stored.len(), replayed(&stored)), (4, replayed(&text)));
    // Validation is split off by this hash, so it may never change.
    assert_eq!(stored.get(0).unwrap().hash(), 5_701_520_633_578_601_755);
    prepare(&[data("store-v1.pgn")], &Filters::default(), &folder.path().join("new")).unwrap();
    assert_eq!(fs::read(folder.path().join("new")).unwrap(), fs::read(data("store-v1.store")).unwrap());
}

#[test]
fn a_cut_damaged_or_newer_store_is_refused_by_name() {
    let (folder, whole) = (Folder::new(), fs::read(data("store-v1.store")).unwrap());
    for at in 2..whole.len() {
        assert!(message(folder.open("my.store", &whole[..at])).contains("my.store is cut short"), "{at}");
        let mut flipped = whole.clone();
        flipped[at] ^= 4;
        let expected = match at {
            ..8 => "my.store is a binary file",
            8..12 => "newer Tercet",
            _ => "my.store is cut short or damaged",
        };
        let message = message(folder.open("my.store", flipped));
        assert!(message.contains(expected), "{at}: {message}");
    }
}

#[test]
fn the_bundled_games_are_whole_distinct_and_leave_no_file_behind() {
    fn is_shareable(_: &(impl Send + Sync)) {}
    let folder = Folder::new();
    let games =
        Games::bundled(&Filters::default(), folder.path(), &crate::monitor::Monitor::default()).unwrap();
    is_shareable(&games);
    assert_eq!(crate::games::first_bundled(1500).unwrap(), replayed(&games)[..1500]);
    assert_eq!(games.summary().to_string(), "29,900 games, 2,342,402 plies");
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 0);
}
