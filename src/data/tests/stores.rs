//! Stores: the second format, exports that are read in again, and unfinished stores.

use std::fs;
use std::path::Path;

use shakmaty::KnownOutcome;

use super::{Folder, choices, clean_pgn, data, message, replayed, scores};
use crate::chess::fen;
use crate::data::pgn::parse_pgn;
use crate::data::{Filters, ScoredGame, UnfinishedStore, export};
use crate::support::destination::Destination;
use crate::support::progress::Monitor;

fn everything() -> Filters {
    Filters { chess960: true, keep_duplicates: true, ..Filters::default() }
}

fn export_to(store: &Path, output: &Path) -> anyhow::Result<String> {
    export(store, &Destination::unchecked(output), &Monitor::default()).map(|exported| exported.to_string())
}

#[test]
fn the_second_store_format_is_read_and_written() {
    let folder = Folder::new();
    let games = folder.open_all(&[data("store-v2.store")], &Filters::default()).unwrap();
    let expected: [&[Option<i16>]; 4] = [
        &[None; 5],
        &[Some(20), Some(-65), None, Some(-31_999), Some(-32_000)],
        &[None, Some(150), Some(30_000)],
        &[Some(310)],
    ];
    assert_eq!((0..games.len()).map(|index| scores(&games, index)).collect::<Vec<_>>(), expected);
    assert_eq!([0, 1].map(|index| choices(&games, index)), [[true; 4], [false, true, false, true]]);
    assert_eq!(fen(&replayed(&games)[2].position()), "r4rk1/pppppppp/8/8/8/8/PPPPPPPP/2KR2R1 b - - 5 13");
    let filters = Filters { chess960: true, ..Filters::default() };
    let (new, _) = folder.prepare(&[data("store-v2.pgn")], &filters, "new").unwrap();
    assert_eq!(fs::read(new).unwrap(), fs::read(data("store-v2.store")).unwrap());
}

#[test]
fn out_as_pgn_and_in_again_gives_the_same_store() {
    let folder = Folder::new();
    let lines = "4k3/8/8/8/8/8/4P3/4K3 w - - c9 \"0-1\";\nstartpos ce -5;"
        .replace("startpos", &fen(&Default::default()));
    let inputs =
        [data("store-v1.store"), data("store-v2.store"), data("scores"), folder.write("lines", lines)];
    let (store, summary) = folder.prepare(&inputs, &everything(), "first").unwrap();
    let out = folder.path().join("out.PGN");
    for _ in 0..2 {
        let said = export_to(&store, &out).unwrap();
        assert!(
            said.starts_with(&format!("23 games, {} labelled", summary.scored))
                && said.contains("--chess960"),
            "{said}"
        );
    }
    let (again, _) = folder.prepare(&[out], &everything(), "second").unwrap();
    assert_eq!(fs::read(again).unwrap(), fs::read(store).unwrap());
}

#[test]
fn out_as_lines_and_in_again_gives_the_same_lines() {
    let folder = Folder::new();
    let first = folder.path().join("first.txt");
    let second = folder.path().join("second");
    assert!(export_to(&data("store-v2.store"), &first).unwrap().contains("2 with * for a result"));
    let text = fs::read_to_string(&first).unwrap();
    let lines: Vec<&str> = text.lines().collect();
    assert_eq!(lines.len(), 7);
    assert_eq!(lines[1], "rnbqkbnr/pppppppp/8/8/8/5P2/PPPPP1PP/RNBQKBNR b KQkq - 0 1 | -65 | 0.0");
    assert_eq!(lines[4], "r4rk1/pppppppp/8/8/8/8/PPPPPPPP/RK4R1 w GA - 4 13 | 150 | *");
    export_to(&folder.prepare(&[first], &everything(), "store").unwrap().0, &second).unwrap();
    assert_eq!(fs::read_to_string(second).unwrap(), text);
}

#[test]
fn out_as_epd_and_in_again_gives_the_same_positions() {
    let folder = Folder::new();
    let [lines, epd, again] = ["first.txt", "out.epd", "again.txt"].map(|name| folder.path().join(name));
    export_to(&data("store-v2.store"), &lines).unwrap();
    export_to(&data("store-v2.store"), &epd).unwrap();
    assert!(fs::read_to_string(&epd).unwrap().contains(" b KQkq - hmvc 0; fmvn 1; ce 65; c9 \"0-1\";\n"));
    export_to(&folder.prepare(&[epd], &everything(), "store").unwrap().0, &again).unwrap();
    assert_eq!(fs::read_to_string(again).unwrap(), fs::read_to_string(lines).unwrap());
}

#[test]
fn an_export_leaves_nothing_when_it_fails() {
    let folder = Folder::new();
    let pgn = folder.write("mine.txt", clean_pgn());
    let store = folder.write("a", fs::read(data("store-v1.store")).unwrap());
    for (input, output, cause) in
        [(&store, "out.txt", "holds no scores"), (&pgn, "out.pgn", "mine.txt is not a game store")]
    {
        let message = message(export_to(input, &folder.path().join(output)));
        assert!(message.contains(cause), "{message}");
    }
    assert_eq!(
        (fs::read_dir(folder.path()).unwrap().count(), fs::read_to_string(pgn).unwrap()),
        (2, clean_pgn())
    );
}

fn scored_games() -> [ScoredGame; 3] {
    let game = |pgn| ScoredGame { game: parse_pgn(pgn).unwrap().first.game, ..ScoredGame::default() };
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
fn an_unfinished_store_cut_anywhere_resumes_to_the_same_store() {
    let folder = Folder::new();
    let path = folder.path().join("unfinished");
    let store = folder.path().join("store");
    let games = scored_games();
    let mut unfinished = UnfinishedStore::create(&path, "seed 1").unwrap();
    let empty = fs::metadata(&path).unwrap().len() as usize;
    games.iter().for_each(|game| unfinished.push(game).unwrap());
    assert!(message(UnfinishedStore::resume(&path)).contains("another process"));
    assert!(message(UnfinishedStore::create(&path, "")).contains("another process"));
    unfinished.finish(&store).unwrap();
    assert!(!path.exists());

    let read = folder.open_all(std::slice::from_ref(&store), &Filters::default()).unwrap();
    assert_eq!(replayed(&read), games.clone().map(|scored| scored.game));
    assert_eq!(scores(&read, 0), [None, Some(-12), Some(31_997), Some(-30_000)]);
    assert_eq!(
        (choices(&read, 0), read.get(1).unwrap().outcome()),
        (vec![false, true, true], games[1].outcome)
    );

    let mut unfinished = UnfinishedStore::create(&path, "seed 1").unwrap();
    games.iter().for_each(|game| unfinished.push(game).unwrap());
    drop(unfinished);
    let whole = fs::read(&path).unwrap();
    for cut in 0..=whole.len() {
        // A power cut can leave zeros where the last bytes were to go.
        let torn = folder.write(&format!("torn{cut}"), [&whole[..cut], &vec![0; cut % 2 * 9]].concat());
        if cut < empty {
            assert!(message(UnfinishedStore::resume(&torn)).contains("not an unfinished store"));
            continue;
        }
        let mut unfinished = UnfinishedStore::resume(&torn).unwrap();
        games[unfinished.games as usize..].iter().for_each(|game| unfinished.push(game).unwrap());
        assert_eq!(
            (&*unfinished.description, unfinished.games, unfinished.plies, unfinished.scored),
            ("seed 1", 3, 5, 3)
        );
        drop(unfinished);
        assert_eq!(fs::read(&torn).unwrap(), whole, "{cut}");
    }
}
