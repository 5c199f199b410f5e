//! `tercet prepare` as a user runs it.

use std::fs;
use std::path::{Path, PathBuf};

use assert_cmd::Command;
use serde_json::{Value, json};

fn source(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(name)
}

fn form(name: &str) -> PathBuf {
    source("tests/data/pgn-forms").join(name)
}

fn prepare(folder: &Path) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_tercet"));
    command.current_dir(folder).args(["prepare", "--overwrite"]);
    command
}

fn json_of(command: &mut Command) -> Value {
    serde_json::from_slice(&command.arg("--json").assert().success().get_output().stdout).unwrap()
}

fn error_of(command: &mut Command) -> String {
    String::from_utf8_lossy(&command.assert().code(1).stdout("").get_output().stderr).into_owned()
}

fn names_in(folder: &Path) -> Vec<String> {
    let entries = fs::read_dir(folder).unwrap();
    let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

#[test]
fn the_summary_accounts_for_every_game() {
    let folder = tempfile::tempdir().unwrap();
    let mut command = prepare(folder.path());
    command.args([form("illegal_move.pgn"), form("clean.pgn.zst")]).args([
        "--min-plies",
        "30",
        "-o",
        "new/a.store",
    ]);
    let text = String::from_utf8(command.assert().success().get_output().stdout.clone()).unwrap();
    assert!(
        text.starts_with("Wrote new/a.store: 2 games, 65 plies")
            && text.split_whitespace().collect::<Vec<_>>().join(" ").contains("illegal_move.pgn, line 26: 8"),
        "{text}"
    );
    let summary = json_of(&mut command);
    let counts = ["games", "plies", "duplicates", "skipped", "filtered"].map(|key| summary[key].clone());
    assert_eq!(counts, [json!(2), json!(65), json!(1), json!({"illegal_move": 1}), json!({"min_plies": 2})]);
    assert_eq!(names_in(&folder.path().join("new")), ["a.store"]);
}

#[test]
fn standard_input_may_be_packed() {
    let folder = tempfile::tempdir().unwrap();
    for name in ["utf16le.pgn", "multi_stream.pgn.bz2", "several_files.zip"] {
        let summary = json_of(prepare(folder.path()).args(["-", "-o", "a"]).pipe_stdin(form(name)).unwrap());
        assert_eq!(summary["plies"], 91, "{name}");
    }
}

#[test]
fn the_store_is_compact_and_the_same_on_any_number_of_threads() {
    let folder = tempfile::tempdir().unwrap();
    let [one, many] = ["1", "5"].map(|threads| {
        let mut command = prepare(folder.path());
        command.env("RAYON_NUM_THREADS", threads).args([source("data"), form("")]).args(["-o", "a"]);
        (json_of(&mut command), fs::read(folder.path().join("a")).unwrap())
    });
    assert!(one == many);
    assert!(one.0["games"].as_u64().unwrap() > 30_000);
    assert!((one.1.len() as f64) < 1.25 * one.0["plies"].as_f64().unwrap());
}

#[test]
fn a_failure_leaves_every_file_as_it_was() {
    let folder = tempfile::tempdir().unwrap();
    let read = |name| fs::read(folder.path().join(name)).unwrap();
    fs::copy(form("clean.pgn"), folder.path().join("mine.pgn")).unwrap();
    json_of(prepare(folder.path()).args(["mine.pgn", "-o", "a.store"]));
    let before = [read("mine.pgn"), read("a.store")];
    for (arguments, cause) in [
        ("mine.pgn -o mine.pgn", "mine.pgn is an input"),
        ("mine.pgn -o .", "is a folder"),
        ("mine.pgn missing.pgn -o a.store", "cannot read missing.pgn"),
        ("mine.pgn --min-rating 2900 -o a.store", "no games are left"),
        ("- -o a.store", "no games were found"),
        ("- - -o a.store", "only once"),
    ] {
        let message = error_of(prepare(folder.path()).args(arguments.split(' ')));
        assert!(message.contains(cause), "{message}");
    }
    assert_eq!([read("mine.pgn"), read("a.store")], before);
    assert_eq!(names_in(folder.path()), ["a.store", "mine.pgn"]);
}

/// A limit on file size fails writes as a full disk does.
#[cfg(unix)]
#[test]
fn a_full_disk_gives_a_clear_error_and_keeps_the_old_store() {
    let folder = tempfile::tempdir().unwrap();
    json_of(prepare(folder.path()).arg(form("clean.pgn")).args(["-o", "a"]));
    json_of(prepare(folder.path()).arg(source("data/openings.pgn.zst")).args(["-o", "large"]));
    let before = fs::read(folder.path().join("a")).unwrap();
    for input in [source("data/openings.pgn.zst"), "large".into()] {
        let mut shell = Command::new("sh");
        shell
            .current_dir(folder.path())
            .args(["-c", "trap '' XFSZ; ulimit -f 8; exec \"$0\" prepare \"$1\" -o a --overwrite"]);
        let message = error_of(shell.arg(env!("CARGO_BIN_EXE_tercet")).arg(input));
        assert!(message.starts_with("error: cannot write"), "{message}");
    }
    assert_eq!(fs::read(folder.path().join("a")).unwrap(), before);
    assert_eq!(names_in(folder.path()), ["a", "large"]);
}

#[test]
fn a_store_in_its_input_folder_is_an_input() {
    let folder = tempfile::tempdir().unwrap();
    fs::copy(form("clean.pgn"), folder.path().join("mine.pgn")).unwrap();
    assert_eq!(json_of(prepare(folder.path()).args([".", "-o", "a.store"]))["games"], 3);
    assert!(error_of(prepare(folder.path()).args([".", "-o", "a.store"])).contains("a.store is an input"));
}

#[test]
fn scores_go_into_a_store_and_out_again() {
    let folder = tempfile::tempdir().unwrap();
    let mut command = prepare(folder.path());
    command.arg(source("tests/data/scores/cutechess.pgn")).args(["-o", "a.store"]);
    let exported = || {
        let mut export = Command::new(env!("CARGO_BIN_EXE_tercet"));
        let summary = json_of(export.current_dir(folder.path()).args([
            "export",
            "a.store",
            "-o",
            "a.txt",
            "--overwrite",
        ]));
        assert_eq!((&summary["games"], &summary["positions"]), (&json!(1), &json!(12)));
        fs::read_to_string(folder.path().join("a.txt")).unwrap()
    };
    let summary = json_of(&mut command);
    assert_eq!((&summary["scored"], &summary["scores"][0]["viewpoint"]), (&json!(12), &json!("mover")));
    assert!(exported().contains("RNBQK2R b KQkq - 3 3 | 30 | 0.0\n"));
    json_of(prepare(folder.path()).arg(source("tests/data/scores/cutechess.pgn")).args([
        "-o",
        "a.store",
        "--score-view",
        "white",
    ]));
    assert!(exported().contains("RNBQK2R b KQkq - 3 3 | -30 | 0.0\n"));
}

#[test]
fn flags_settle_a_table_and_its_store_feeds_bullet() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("a.csv"), "7,4k3/4p3/8/8/8/8/4P3/4K3 b - -,0.25,1\n").unwrap();
    let mut command = prepare(folder.path());
    assert!(error_of(command.args(["a.csv", "-o", "a.store"])).contains("--columns"));
    let flags = "--columns -,fen,score,result --score-unit pawns --score-view white --result-view mover";
    let summary = json_of(command.args(flags.split(' ')).args(["--result-coding", "2/1/0"]));
    let layout = "columns -,fen,score,result; scores White's, in pawns; results the mover's, coded 2/1/0";
    assert_eq!(summary["layouts"], json!({"a.csv": layout}));
    let mut export = Command::new(env!("CARGO_BIN_EXE_tercet"));
    json_of(export.current_dir(folder.path()).args(["export", "a.store", "-o", "a.bullet"]));
    let bytes = fs::read(folder.path().join("a.bullet")).unwrap();
    assert_eq!((i16::from_le_bytes([bytes[24], bytes[25]]), bytes[26]), (-25, 1));
    let again =
        json_of(prepare(folder.path()).args(["-", "--format", "bullet", "-o", "b"]).write_stdin(bytes));
    assert_eq!(again["layouts"], json!({"standard input": "bulletformat"}));
}

#[test]
fn chess960_and_a_player_are_asked_for_by_flags() {
    let folder = tempfile::tempdir().unwrap();
    let run = |input, flags: &[&str]| {
        json_of(prepare(folder.path()).arg(source(input)).args(["-o", "a"]).args(flags))
    };
    let without = run("tests/data/store-v2.pgn", &[]);
    assert_eq!(without["skipped"], json!({"variant": 1}));
    assert!(without["examples"][0]["detail"].as_str().unwrap().contains("--chess960"));
    assert_eq!(run("tests/data/store-v2.pgn", &["--chess960"])["games"], 4);
    assert_eq!(run("tests/data/scores", &["--player", "b"])["players"], json!({"B": 13}));
}
