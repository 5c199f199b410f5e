//! Tables of positions and engines' comments, as other tools write them.

use std::collections::BTreeSet;
use std::fs;

use shakmaty::{Chess, Position};

use super::{Folder, Reason, choices, clean_pgn, data, message, replayed, scores};
use crate::chess::{fen, parse_move};
use crate::data::{Filters, Games, Perspective, ResultCoding, ScoreUnit, export};
use crate::support::destination::Destination;
use crate::support::progress::Monitor;

fn sample(name: &str) -> String {
    fs::read_to_string(data("scored").join(name)).unwrap()
}

fn without_counters(line: &str) -> String {
    let (fen, labels) = line.split_once(" | ").unwrap();
    format!("{} | {labels}", fen.split(' ').take(4).collect::<Vec<_>>().join(" "))
}

/// The labels of a text as `FEN | score | result` for White, without move counters.
fn labels(text: &str, filters: &Filters) -> anyhow::Result<Vec<String>> {
    let folder = Folder::new();
    let filters = Filters { keep_duplicates: true, ..filters.clone() };
    let (store, _) = folder.prepare(&[folder.write("table", text)], &filters, "store")?;
    let out = folder.path().join("out.txt");
    export(&store, &Destination::unchecked(&out), &Monitor::default())?;
    Ok(fs::read_to_string(out)?.lines().map(without_counters).collect())
}

/// A table of the true values, with each row made of a FEN, White's score and White's points.
fn table(row: impl Fn(&str, i32, f32) -> String) -> String {
    let line = |line: &str| {
        let cells: Vec<_> = line.split(" | ").collect();
        row(cells[0], cells[1].parse().unwrap(), cells[2].parse().unwrap()) + "\n"
    };
    sample("right/result_mover.txt.txt").lines().map(line).collect()
}

fn open(text: &str) -> Games {
    Folder::new().open("table", text).unwrap()
}

fn asking(score_view: Option<Perspective>, result_view: Option<Perspective>) -> Filters {
    Filters { score_view, result_view, ..Filters::default() }
}

#[test]
fn every_kind_of_file_gives_its_true_values_or_is_refused_for_its_true_cause() {
    let paths: Vec<_> =
        fs::read_dir(data("scored/right")).unwrap().map(|entry| entry.unwrap().path()).collect();
    assert_eq!(paths.len(), 20);
    for path in paths {
        let name = path.file_stem().unwrap().to_str().unwrap();
        let mut read = labels(&sample(name), &Filters::default());
        if name == "scaled_scores.csv" {
            assert!(message(read).contains("the scores' unit"));
            continue;
        } else if name == "result_mover.txt" {
            let said = message(read);
            assert!(said.contains("--score-view mover") && said.contains("--result-view mover"), "{said}");
            read = labels(&sample(name), &asking(Some(Perspective::Mover), Some(Perspective::Mover)));
        }
        let read = BTreeSet::from_iter(read.unwrap_or_else(|error| panic!("{name}: {error:#}")));
        let right = BTreeSet::from_iter(fs::read_to_string(&path).unwrap().lines().map(without_counters));
        // A game repeats one position with another score, and the true values have only the last.
        assert!(
            right.is_subset(&read) && read.len() <= right.len() + 2 * usize::from(name.ends_with(".pgn")),
            "{name}"
        );
    }
    let folder = Folder::new();
    ["plain.plain", "lichess_evals.jsonl", "csv_header.csv"]
        .iter()
        .for_each(|name| drop(folder.write(name, sample(name))));
    let summary =
        folder.open_all(&[folder.path().into()], &Filters::default()).unwrap().summary().to_string();
    assert!(
        summary.contains("csv_header.csv: columns fen,score; scores White's, in centipawns"),
        "{summary}"
    );
    assert!(
        summary.contains("Lichess's evaluations") && summary.contains("results the mover's, coded 1/0/-1")
    );
}

#[test]
fn a_table_as_people_save_it_gives_the_same_labels() {
    let right: Vec<_> = table(|fen, score, points| format!("{fen} | {score} | {points:.1}"))
        .lines()
        .map(String::from)
        .collect();
    let pgn = |points: f32| ["0-1", "1/2-1/2", "1-0"][(2.0 * points) as usize];
    let own = |fen: &str, score: i32| if fen.contains(" b ") { -score } else { score };
    for text in [
        table(|fen, score, points| format!("\"{fen}|{score:+}|{}\"\r", pgn(points))),
        table(|fen, score, points| format!("{fen}\t{score}.0\t{points}")),
        table(|fen, score, points| {
            format!("\"{fen}\";{:.2};{points:.1};;", score as f32 / 100.0).replace('.', ",")
        }),
        table(|fen, score, points| {
            format!("{fen} ce {}; c9 \"{}\"; c0 \"a|b\";", own(fen, score), pgn(points))
        }),
        "My positions\n\n,,,\nResult,Eval after,note,Eval (cp),FEN\n".to_owned()
            + &table(|fen, score, points| format!("{points},7,\"a, b\nc\",{score},{fen}")),
    ] {
        assert_eq!(labels(&text, &Filters::default()).unwrap(), right, "{text}");
    }
}

#[test]
fn what_no_convention_defines_and_the_rows_leave_open_is_refused_with_the_flag_that_settles_it() {
    let level = "4k3/4p3/8/8/8/8/4P3/4K3 b - -";
    let few = format!("{level},2,1\n{level},-0.5,0\n");
    let said = message(labels(&few, &Filters::default()));
    assert!(
        ["--score-unit", "--score-view", "--result-view", "--result-coding"]
            .iter()
            .all(|flag| said.contains(flag)),
        "{said}"
    );
    let asked = Filters {
        score_unit: Some(ScoreUnit::Pawns),
        score_view: Some(Perspective::Mover),
        result_view: Some(Perspective::White),
        result_coding: Some(ResultCoding::HalfPoints),
        ..Filters::default()
    };
    assert_eq!(
        labels(&few, &asked).unwrap(),
        [format!("{level} | -200 | 0.5"), format!("{level} | 50 | 0.0")]
    );

    let numbered = table(|fen, score, _| format!("{},{fen},{score}", fen.len()));
    for (text, flag) in [
        (numbered.clone(), "--columns"),
        (table(|fen, score, _| format!("{fen},{}", -score)), "--score-view"),
        (table(|fen, score, _| format!("{fen},{}", 100 + score.abs())), "--score-view"),
        (table(|fen, score, _| format!("{fen},{:.3}", (score as f32 / 400.0).tanh())), "--score-unit"),
        (table(|fen, _, points| format!("{fen},{}", [0, 2, 1][(2.0 * points) as usize])), "--result-"),
        (
            sample("score_mover_no_result.csv") + &table(|fen, score, _| format!("{fen},{score}")),
            "--score-view",
        ),
    ] {
        let said = message(labels(&text, &Filters::default()));
        assert!(said.contains("table is in doubt") && said.contains(flag), "{said}");
    }
    let columns = Filters { columns: "-,fen,score".to_owned(), ..Filters::default() };
    assert!(labels(&numbered, &columns).unwrap()[0].ends_with(" | -154 | *"));
}

#[test]
fn a_few_misfits_are_skipped_and_more_refuse_the_file() {
    let whites = table(|fen, score, _| format!("{fen};{score}"));
    let odd = "4k3/8/8/8/8/8/4P3/4K3 w;1,234\n";
    let games = open(&format!("{whites}\n{odd}Total;7\n"));
    assert_eq!((games.len(), &games.summary().skipped), (65, &[(Reason::BadLabel, 2)].into()));
    assert!(games.summary().to_string().contains("line 67: 1.234 is not whole centipawns"));
    let said = message(labels(&(whites.clone() + &odd.repeat(4)), &Filters::default()));
    assert!(said.contains("refused: 4 of 69 entries") && said.contains("line 66"), "{said}");
}

#[test]
fn a_format_is_read_by_its_definition_at_any_size() {
    // Each label goes against the material, which proves nothing in one position.
    let fen = "4k3/8/8/8/8/8/3QP3/4K3 b - -";
    for text in [
        format!("{fen} | -250 | 0.0"),
        format!("{fen} ce 250; c9 \"0-1\";"),
        format!("fen {fen}\nscore 250\nresult 1\ne\n"),
        format!("FEN,Evaluation\n{fen},-250"),
        format!("fen,line,depth,knodes,cp,mate\n{fen},,20,9,-250,"),
        format!("{{\"fen\":\"{fen}\",\"evals\":[{{\"pvs\":[{{\"cp\":-250}}],\"depth\":5}}]}}"),
        format!("fen,eval\n{fen},[%eval -2.5]"),
        format!("fen,stm score in pawns\n{fen},2.5"),
    ] {
        let read = labels(&text, &Filters::default()).unwrap();
        assert!(read[0].starts_with(&format!("{fen} | -250 | ")) && !read[0].ends_with("1.0"), "{text}");
    }
    assert_eq!(labels(&format!("{fen} | 0 | *"), &Filters::default()).unwrap(), [format!("{fen} | 0 | *")]);
}

#[test]
fn a_table_that_changes_after_its_first_block_is_refused_with_the_place() {
    let own = |fen: &str, value: f32| if fen.contains(" b ") { -value } else { value };
    let lines = table(|fen, score, points| format!("{fen} | {score} | {points}"));
    let pawns = table(|fen, score, _| format!("{fen},{:.2}", score as f32 / 100.0));
    for (start, end, flag) in [
        (
            &lines,
            table(|fen, score, points| format!("{fen} | {} | {points}", own(fen, score as f32))),
            "--score-view",
        ),
        (
            &lines,
            table(|fen, score, points| format!("{fen} | {score} | {}", 0.5 + own(fen, points - 0.5))),
            "--result-view",
        ),
        (
            &lines,
            table(|fen, score, points| format!("{fen} | {score} | {}", 2.0 * points - 1.0)),
            "--result-coding",
        ),
        (&pawns, table(|fen, score, _| format!("{fen},{score}")), "--score-unit"),
    ] {
        let said = message(labels(&(start.repeat(130) + &end.repeat(15)), &Filters::default()));
        let place = said.split([' ', ',']).find_map(|word| word.parse::<usize>().ok()).unwrap();
        assert!(said.contains(flag) && place > 120 * 65, "{said}");
    }
}

#[test]
fn the_rows_of_one_game_are_one_witness_and_three_games_of_another_view_refuse_a_table() {
    let game = |own_view: bool| {
        let mut position = crate::chess::parse_fen("4k3/8/8/8/8/8/8/Q3K3 w - - 0 1").unwrap();
        let mut rows = String::new();
        for played in "Qa2 Ke7 Qa1 Ke8 ".repeat(10).split_whitespace() {
            let score = if own_view { position.turn().fold_wb(900, -900) } else { 900 };
            rows += &format!("{} | {score} | 1.0\n", fen(&position));
            position.play_unchecked(parse_move(&position, played).unwrap());
        }
        rows + &format!("{} | 20 | 0.5\n", fen(&Chess::default()))
    };
    let with_odd_games =
        |count| labels(&(game(false).repeat(100) + &game(true).repeat(count)), &Filters::default());
    // Two engines may disagree for a whole game, and then the export says so.
    assert!(labels(&game(true), &Filters::default()).unwrap()[1].ends_with("| -900 | 1.0"));
    assert_eq!(with_odd_games(2).unwrap().len(), 102 * 41);
    assert!(message(with_odd_games(3)).contains("--score-view mover"));
}

#[test]
fn a_unit_that_the_user_gave_is_checked() {
    let asked = |unit| Filters { score_unit: Some(unit), ..asking(Some(Perspective::White), None) };
    for (name, unit, size) in [
        ("scaled_scores.csv", ScoreUnit::Centipawns, "small"),
        ("scaled_scores.csv", ScoreUnit::Pawns, "small"),
        ("pawns.csv", ScoreUnit::Centipawns, "small"),
        ("csv_header.csv", ScoreUnit::Pawns, "large"),
    ] {
        let said = message(labels(&sample(name), &asked(unit)));
        assert!(said.contains(&format!("far too {size}")), "{name}: {said}");
    }
    let read = labels("4k3/8/8/8/8/8/4P3/4K3 w - - | 416 | 1", &asked(ScoreUnit::Stockfish)).unwrap();
    assert!(read[0].ends_with("| 200 | 1.0"));
}

#[test]
fn named_columns_read_any_table_and_are_never_passed_over() {
    let right = labels(&table(|fen, score, _| format!("{fen} | {score} | *")), &Filters::default()).unwrap();
    let named = |columns: &str| Filters { columns: columns.to_owned(), ..Filters::default() };
    for (columns, text) in [
        ("score,fen", table(|fen, score, _| format!("{score} {fen}"))),
        // Without move counters, a positive score could pass for one.
        ("fen,score", table(|fen, score, _| format!("{fen} {score}"))),
        ("-,fen,-,score", table(|fen, score, _| format!("id  {fen} 0 1  eval\t{score}"))),
        ("fen,-,score", table(|fen, score, _| format!("{fen} ce {score}; "))),
        ("fen,score", table(|fen, score, _| format!("{fen}:{score}"))),
        ("score,-,fen", table(|fen, score, _| format!("{score} :: a b :: {fen}"))),
        ("-,fen,score", table(|fen, score, _| format!("7~{fen}~{score}"))),
    ] {
        assert_eq!(labels(&text, &named(columns)).unwrap(), right, "{text}");
    }
    let store = Folder::new().prepare(&[data("store-v2.store")], &named("fen,score"), "again");
    assert!(message(store).contains("--columns says how to read a table"));
    for name in ["openbench.pgn", "plain.plain", "lichess_evals.jsonl"] {
        assert!(message(labels(&sample(name), &named("fen,score"))).contains("columns"), "{name}");
    }
}

#[test]
fn a_puzzle_teaches_its_solution_and_not_the_mistake_before_it() {
    let puzzles = sample("puzzles.csv");
    let old: String =
        puzzles.lines().skip(1).map(|row| format!("{row},https://lichess.org/abcd#3\n")).collect();
    for (text, columns) in [(&puzzles, ""), (&puzzles, "-,fen,move,-,-"), (&old, "")] {
        let folder = Folder::new();
        let filters = Filters { columns: columns.to_owned(), ..Filters::default() };
        let games = replayed(&folder.open_all(&[folder.write("a.csv", text)], &filters).unwrap());
        assert_eq!(games.len(), 3);
        assert!(games.iter().all(|game| game.moves.len() == 1 && game.position().is_checkmate()));
    }
}

#[test]
fn what_is_no_table_of_positions_is_named_and_spoils_no_folder() {
    let games = sample("games_numbered.csv");
    let fen = "4k3/8/8/8/8/8/4P3/4K3 w - - 0 1";
    // The kings on e1 and e8, then a score, a move, a ply, a result and a spare byte.
    let entry = [&[0x08, 0x1e][..], &[0x55; 30], &[20, 0, 12, 3, 9, 0, 0xff, 0xff]].concat();
    for (bytes, what) in [
        (games.clone().into_bytes(), "a table of games"),
        (games.split_once('\n').unwrap().1.into(), "a table of games"),
        (format!("p,q,r,played\n{fen},{fen},{fen},e4\n").into(), "`tercet sample`"),
        (entry.repeat(20), "Stockfish's old training data"),
    ] {
        let folder = Folder::new();
        assert!(message(folder.open("other", bytes)).contains(what), "{what}");
        folder.write("games.pgn", clean_pgn());
        let games = folder.open_all(&[folder.path().into()], &Filters::default()).unwrap();
        assert!(games.len() == 3 && games.summary().to_string().contains(what), "{what}");
    }
}

#[test]
fn consecutive_plain_entries_are_a_game_without_placeholders_or_bridges() {
    let entries =
        [("e2e4", 20), ("d7d5", 0), ("e4d5", 0), ("e7e6", 32_002), ("f1b5", 90), ("c7c6", 0), ("b5a4", 70)];
    let mut position = Chess::default();
    let mut text = String::new();
    for (played, score) in entries {
        let result = position.turn().fold_wb(1, -1);
        text += &format!("fen {}\nmove {played}\nscore {score}\nresult {result}\ne\n", fen(&position));
        position.play_unchecked(parse_move(&position, played).unwrap());
    }
    // No game is cut where a block ends.
    let folder = Folder::new();
    let filters = Filters { keep_duplicates: true, ..Filters::default() };
    let games = folder.open_all(&[folder.write("a.plain", text.repeat(2000))], &filters).unwrap();
    assert_eq!((games.len(), games.plies()), (2000, 14_000));
    assert_eq!(scores(&games, 1999), [Some(20), Some(0), None, None, Some(90), None, Some(70), None]);
    assert_eq!(choices(&games, 0), [true, true, true, false, true, true, true]);
}

#[test]
fn a_best_move_is_a_choice_and_the_deepest_evaluation_counts() {
    let fen = "4k3/8/8/8/8/8/4P3/4K2R w K -";
    let evals = r#"[{"pvs":[{"cp":9,"line":"e2e3"}],"depth":5},{"pvs":[{"mate":9,"line":"e1h1 e8e7"},{"cp":1,"line":"e2e4"}],"depth":30}]"#;
    for (text, score) in [
        (format!("{{\"fen\":\"{fen}\",\"evals\":{evals}}}"), Some(31_991)),
        (format!("{fen} bm O-O; c9 \"e1g1\";"), None),
        (format!("fen,line,depth,knodes,cp,mate\n{fen},e1h1 e8e7,30,5,,9\n{fen},e2e4,30,5,1,"), Some(31_991)),
        (format!("fen {fen}\nmove e1g1\nscore 31995\nply 0\nresult 1\ne\n"), Some(31_997)),
    ] {
        let games = open(&text);
        assert_eq!((games.len(), scores(&games, 0)), (1, vec![score, None]), "{text}");
        assert!(replayed(&games)[0].moves[0].is_castle() && games.get(0).unwrap().is_choice(0));
    }
}

#[test]
fn numbers_in_comments_that_are_not_read_get_a_warning() {
    let before_moves = sample("openbench.pgn").replace(" 6/9", "} {");
    let unsigned = "1. e4 { 0.93 } e5 { 0.95 } 2. Nf3 { 0.97 } Nc6 { 1.2 } *".to_owned();
    for (text, example) in [
        (sample("scid.pgn"), "{18:+0.22}"),
        (sample("chessbase_evp.pgn"), "%evp"),
        (before_moves, "{+0.01}"),
        (unsigned, "{0.93}"),
    ] {
        let games = open(&text);
        let warnings = games.summary().warnings.lines();
        assert!(games.summary().scored == 0 && warnings[0].contains(example), "{warnings:?}");
    }
    assert!(open(&sample("cchess.pgn")).summary().warnings.lines().is_empty());
    let dates =
        "1. Nf3 {12/05/2020} Nf6 {1/2/2021} 2. Ng1 {[%clk 0:01:00.5]} Ng8 {2020.05.12} ".repeat(4) + "*";
    let book = "1. Nf3 {book, mb=+0+0+0+0+0,} Nf6 {book, mb=+0+0+0+0+0,} 2. Ng1 Ng8 ".repeat(4) + "*";
    for text in [sample("fen_comments.pgn"), dates, book] {
        let games = open(&text);
        assert_eq!((games.len(), games.summary().scored, games.summary().warnings.lines()), (1, 0, vec![]));
    }
}
