//! Tables of positions and engines' comments, as other tools write them.

use std::collections::BTreeSet;
use std::fs;

use super::{Folder, Reason, data, message, replayed, scores};
use crate::data::{Filters, Games, Perspective, ResultCoding, ScoreUnit, export};
use crate::support::destination::Destination;
use crate::support::progress::Monitor;

fn sample(name: &str) -> String {
    fs::read_to_string(data("scored").join(name)).unwrap()
}

/// The labels of a text as `FEN | score | result` for White, without move counters.
fn labels(text: &str, filters: &Filters) -> anyhow::Result<Vec<String>> {
    let folder = Folder::new();
    let filters = Filters { keep_duplicates: true, ..filters.clone() };
    let (store, _) = folder.prepare(&[folder.write("table", text)], &filters, "store")?;
    let out = folder.path().join("out.txt");
    export(&store, &Destination::unchecked(&out), &Monitor::default())?;
    let without_counters = |line: &str| {
        let words: Vec<_> = line.split(' ').collect();
        [&words[..4], &words[6..]].concat().join(" ")
    };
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

#[test]
fn every_kind_of_file_gives_its_true_values() {
    let names: Vec<_> =
        fs::read_dir(data("scored/right")).unwrap().map(|entry| entry.unwrap().path()).collect();
    assert_eq!(names.len(), 16);
    for path in names {
        let name = path.file_stem().unwrap().to_str().unwrap();
        let read = BTreeSet::from_iter(labels(&sample(name), &Filters::default()).unwrap());
        let right = BTreeSet::from_iter(fs::read_to_string(&path).unwrap().lines().map(str::to_owned));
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
fn what_the_sample_leaves_open_is_refused_with_the_flag_that_settles_it() {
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

    let joined = whites.repeat(125) + &sample("score_mover_no_result.csv").replace(',', ";").repeat(125);
    assert!(message(labels(&joined, &Filters::default())).contains("its unit or view changes after line"));
}

#[test]
fn a_best_move_is_a_choice_and_the_deepest_evaluation_counts() {
    let fen = "4k3/8/8/8/8/8/4P3/4K2R w K -";
    let evals = r#"[{"pvs":[{"cp":9,"line":"e2e3"}],"depth":5},{"pvs":[{"mate":9,"line":"e1h1 e8e7"},{"cp":1,"line":"e2e4"}],"depth":30}]"#;
    for (text, score) in [
        (format!("{{\"fen\":\"{fen}\",\"evals\":{evals}}}"), Some(31_991)),
        (format!("{fen} bm O-O; c9 \"e1g1\";"), None),
        (format!("fen,line,cp,mate\n{fen},e1h1 e8e7,,9\n{fen},e2e4,1,"), Some(31_991)),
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
    for (text, example) in
        [(sample("scid.pgn"), "{18:+0.22}"), (sample("chessbase_evp.pgn"), "%evp"), (before_moves, "{+0.01}")]
    {
        let games = open(&text);
        let warnings = games.summary().warnings.lines();
        assert!(games.summary().scored == 0 && warnings[0].contains(example), "{warnings:?}");
    }
    assert!(open(&sample("cchess.pgn")).summary().warnings.lines().is_empty());
}
