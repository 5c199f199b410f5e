//! Stores, filters and duplicates across inputs.

use std::fs;
use std::path::PathBuf;

use super::{Folder, choices, clean_pgn, data, message, replayed};
use crate::data::input::InputFiles;
use crate::data::{Filters, Games};
use crate::support::progress::Monitor;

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
    let filters = Filters { keep_duplicates: true, ..Filters::default() };
    folder.prepare(&[folder.write("input.pgn", pgn)], &filters, name).unwrap().0
}

#[test]
fn filters_act_alike_on_pgn_and_on_stores_and_before_duplicates() {
    let folder = Folder::new();
    let filters = Filters {
        min_rating: 2000,
        min_plies: 4,
        min_base_seconds: 180,
        skip_bots: true,
        ..Filters::default()
    };
    let open = |path: PathBuf| folder.open_all(&[path], &filters).unwrap();
    let from_pgn = open(folder.write("a.pgn", TAGGED));
    let from_store = open(store(&folder, "a.store", TAGGED));
    let summary = from_pgn.summary();
    let filtered = [("min_base_seconds", 1), ("min_plies", 1), ("min_rating", 2), ("skip_bots", 1)];
    assert_eq!((summary.games, summary.duplicates, summary.without_outcome), (2, 0, 1));
    assert_eq!(summary.filtered, filtered.into());
    assert_eq!((summary, replayed(&from_pgn)), (from_store.summary(), replayed(&from_store)));
    assert_eq!(from_pgn.sources()[0].hash, from_store.sources()[0].hash);
    assert_eq!(&folder.prepare(&[folder.path().join("a.store")], &filters, "b").unwrap().1, summary);

    let strict = Filters { min_rating: 3000, ..Filters::default() };
    let message = message(folder.open_all(&[folder.path().join("a.store")], &strict));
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
    let games = folder.open_all(&paths, &Filters::default()).unwrap();
    assert_eq!((games.len(), games.summary().duplicates), (10, 5));
    assert_eq!(games.sources().iter().map(|source| source.games).collect::<Vec<_>>(), [6, 0, 3, 1]);
    assert!(games.get(10).is_err());
    let names = vec![String::new(); 4];
    let in_passes = Games::load(
        InputFiles::find(&paths).unwrap(),
        names,
        &Filters::default(),
        folder.path(),
        &Monitor::default(),
        2,
    );
    assert_eq!(replayed(&in_passes.unwrap()), replayed(&games));
    let keep = Filters { keep_duplicates: true, ..Filters::default() };
    assert_eq!(folder.open_all(&paths, &keep).unwrap().len(), 15);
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
fn the_first_store_format_is_still_read_and_unscored_games_keep_their_bytes() {
    let folder = Folder::new();
    let open = |name| folder.open_all(&[data(name)], &Filters::default()).unwrap();
    let stored = open("store-v1.store");
    let text = open("store-v1.pgn");
    assert_eq!((stored.len(), replayed(&stored)), (4, replayed(&text)));
    // Validation is split off by this hash, so it may never change.
    assert_eq!(stored.get(0).unwrap().hash(), 5_701_520_633_578_601_755);
    assert_eq!(stored.sources()[0].hash, text.sources()[0].hash);
    // A run is resumed only on the same hash, and this is the one in `run-v1`.
    assert_eq!(open("pgn-forms/clean.pgn").sources()[0].hash, "2d17946e78c70705");
    let new =
        fs::read(folder.prepare(&[data("store-v1.pgn")], &Filters::default(), "new").unwrap().0).unwrap();
    let old = fs::read(data("store-v1.store")).unwrap();
    assert_eq!((new[8], &new[9..new.len() - 8]), (2, &old[9..old.len() - 8]));
}

#[test]
fn a_cut_damaged_or_newer_store_is_refused_by_name() {
    let folder = Folder::new();
    let whole = fs::read(data("store-v1.store")).unwrap();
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
    let games = Games::bundled(&Filters::default(), folder.path(), &Monitor::default()).unwrap();
    is_shareable(&games);
    assert_eq!(crate::data::first_bundled(1500).unwrap(), replayed(&games)[..1500]);
    assert_eq!(games.summary().to_string(), "29,900 games, 2,342,402 plies");
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 0);
}

#[test]
fn a_players_games_are_kept_and_only_that_players_moves_are_choices() {
    let folder = Folder::new();
    let pgn = folder.write(
        "a.pgn",
        "[White \"Tal, Mihail\"] [Black \"A\"] 1. e4 e5 2. f4 *\n[White \"Baron, Tal\"] [Black \"A\"] 1. d4 *\n\
         [White \"A\"] [Black \"M. Tal\"] [FEN \"4k3/8/8/8/8/8/4P3/4K3 b\"] Kd7 e4 *\n1. c4 *",
    );
    let tal = Filters { player: "tal".to_owned(), ..Filters::default() };
    let (store, summary) = folder.prepare(std::slice::from_ref(&pgn), &tal, "tal.store").unwrap();
    assert!(
        summary.to_string().contains("1 by M. Tal\n  1 by Tal, Mihail\n  2 filtered out by player"),
        "{summary}"
    );
    let stores = [store];
    for games in [folder.open_all(&[pgn], &tal), folder.open_all(&stores, &Filters::default())] {
        let games = games.unwrap();
        assert_eq!([choices(&games, 0), choices(&games, 1)], [&[true, false, true][..], &[true, false]]);
    }
    assert!(message(folder.open_all(&stores, &tal)).contains("tal.store is a store, which holds no names"));
    assert!(message(folder.prepare(&stores, &tal, "again")).contains("holds no names"));
}

#[test]
fn a_name_that_is_exactly_a_tag_means_that_player_alone() {
    let folder = Folder::new();
    let otter = Filters { player: "Otter".to_owned(), ..Filters::default() };
    let like = folder.write("like.pgn", "[White \"sea-otter\"] [Black \"A\"] 1. h4 h5 *\n");
    let both = folder.write("both.pgn", "[White \"sea-otter\"] [Black \"otter\"] 1. a4 a5 *\n");
    let handles = data("player_handle.pgn");
    for paths in [[like.clone(), handles.clone()], [handles, like.clone()]] {
        let summary = folder.prepare(&paths, &otter, "store").unwrap().1;
        assert_eq!((summary.games, summary.filtered["player"], summary.players.len()), (2, 6, 1));
    }
    let games = folder.open_all(&[like, both], &otter).unwrap();
    assert_eq!((games.len(), choices(&games, 0)), (1, vec![false, true]));
}

#[test]
fn one_bad_line_refuses_a_book() {
    let folder = Folder::new();
    let book = folder.write("book.epd", "4k3/8/8/8/8/8/4P3/4K3 w - -\n".repeat(40_000) + "no position\n");
    assert!(message(crate::data::read_openings(&book)).contains("line 40001"));
}

/// The fault ends the process, so the test runs itself again as a child.
#[cfg(unix)]
#[test]
fn a_store_that_is_cut_while_in_use_is_named() {
    const STORE: &str = "TERCET_TEST_STORE_TO_CUT";
    if let Some(path) = std::env::var_os(STORE).map(PathBuf::from) {
        let all = Filters { keep_duplicates: true, ..Filters::default() };
        let games = Games::open(std::slice::from_ref(&path), &all, &path, &Monitor::default()).unwrap();
        fs::File::options().write(true).open(&path).unwrap().set_len(100).unwrap();
        return drop(games.get(2999));
    }
    let folder = Folder::new();
    let child = std::process::Command::new(std::env::current_exe().unwrap())
        .arg("a_store_that_is_cut_while_in_use_is_named")
        .env(STORE, store(&folder, "a.store", &clean_pgn().repeat(1000)))
        .output()
        .unwrap();
    let message = String::from_utf8_lossy(&child.stderr);
    assert!(child.status.code() == Some(1) && message.contains("a.store was cut short"), "{child:?}");
}
