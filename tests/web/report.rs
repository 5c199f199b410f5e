//! `tercet report` on run folders.

use std::fs;
use std::path::Path;
use std::process::{Command, Output};

use serde_json::{Value, json};

use super::{TERCET, finish, unfinished_run};

const UNPLAYED: &str = "none is recorded yet";

fn tercet(command: &str, runs: &[&Path], more: &[&str]) -> Output {
    let mut tercet = Command::new(TERCET);
    tercet
        .current_dir(runs[0].parent().unwrap())
        .args([command, "--json"])
        .args(runs)
        .args(more)
        .output()
        .unwrap()
}

fn report(runs: &[&Path]) -> String {
    let output = tercet("report", runs, &[]);
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let printed: Value = serde_json::from_slice(&output.stdout).unwrap();
    fs::read_to_string(runs[0].parent().unwrap().join(printed["report"].as_str().unwrap())).unwrap()
}

#[test]
fn a_run_in_progress_is_reported_as_far_as_it_has_come() {
    let scratch = tempfile::tempdir().unwrap();
    let run = unfinished_run(scratch.path().join("run"));
    let page = report(&[&run]);
    for expected in [
        "ranking term",
        "score term",
        "of 300, unfinished",
        "no checkpoint yet",
        "90,000",
        "\"refresh\"",
        UNPLAYED,
    ] {
        assert!(page.contains(expected), "{expected}");
    }
    assert!(!page.contains("Accuracy on unseen games") && !page.contains("outcome term"));
    fs::remove_file(run.join("metrics.jsonl")).unwrap();
    assert!(report(&[&run]).contains("Nothing has been recorded yet"));
}

#[test]
fn runs_are_overlaid_with_their_matches_and_their_names_as_text() {
    let scratch = tempfile::tempdir().unwrap();
    let [value, policy] = ["<b>&value", "policy"].map(|name| unfinished_run(scratch.path().join(name)));
    finish(&value, "default.safetensors");
    finish(&policy, "policy.safetensors");
    let rating = |step: u64| json!({ "step": step, "opponent": "<u>", "wins": 20, "draws": 0, "losses": 0, "elo": 300.0, "elo_error": 100.0 });
    fs::write(value.join("ratings.jsonl"), format!("{}\n{}\n", rating(100), rating(300))).unwrap();
    let compared = tercet("compare", &[&value], &["material,name=<s>", "--games", "2", "--depth", "1"]);
    assert!(compared.status.success(), "{}", String::from_utf8_lossy(&compared.stderr));

    let page = report(&[&value, &policy]);
    let sections = ["Elo against &lt;u&gt;", "above +200", "A tournament of", "&lt;s&gt;", "Piece values"];
    for expected in
        sections.into_iter().chain(["disagree most", "policy net", "&lt;b&gt;&amp;value</summary>"])
    {
        assert!(page.contains(expected), "{expected}");
    }
    for markup in ["<b>&", "<i>", "<u>", "<s>", "<script>", "src=", "href=\"http", "NaN", "refresh", UNPLAYED]
    {
        assert!(!page.contains(markup), "{markup}");
    }
}

#[test]
fn only_like_matches_share_a_chart_or_a_column() {
    let scratch = tempfile::tempdir().unwrap();
    let [first, second] = ["first", "second"].map(|name| unfinished_run(scratch.path().join(name)));
    let rating = |step: u64, opponent: &str, event: &str, nodes: u64, wins: u64| {
        let limit = format!("nodes={nodes}");
        let line = json!({ "step": step, "opponent": opponent, "event": event, "limit": limit, "wins": wins, "draws": 0, "losses": 10, "elo": 1.0, "elo_error": 9.0 });
        format!("{line}\n")
    };
    let lines = [rating(100, "material", "in training", 100, 10), rating(300, "material", "demo", 5000, 90)];
    fs::write(first.join("ratings.jsonl"), lines.concat()).unwrap();
    let page = report(&[&first]);
    assert!(page.contains("demo · nodes=5000") && page.contains("in training · nodes=100"));
    assert!(!page.contains("<h3>Elo against"));

    let lines = [rating(100, "material", "sweep", 100, 30), rating(100, "heuristic", "sweep", 100, 70)];
    fs::write(second.join("ratings.jsonl"), lines.concat()).unwrap();
    let page = report(&[&first, &second]);
    assert_eq!(page.matches("<small>against material at nodes=100 in").count(), 2);
    assert_eq!(page.matches("<h3>Elo against").count(), 1);
}

#[test]
fn every_match_and_tournament_is_shown_from_the_runs_side() {
    let scratch = tempfile::tempdir().unwrap();
    let run = unfinished_run(scratch.path().join("run"));
    finish(&run, "default.safetensors");
    let play = |command: &str, players: [&str; 2], games: &str| {
        let mut tercet = Command::new(TERCET);
        tercet.current_dir(scratch.path()).args([command, "--json", "--depth", "1", "--games", games]);
        let output = tercet.args(players).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        serde_json::from_slice::<Value>(&output.stdout).unwrap()
    };
    play("compare", ["run/final.safetensors", "material"], "2");
    let page = report(&[&run]);
    assert!(
        page.contains("against material at depth=1 in 2 games: too few to tell") && !page.contains(UNPLAYED)
    );

    let lost = play("match", ["random", "run"], "10");
    let page = report(&[&run]);
    let record = format!("{} won, {} drawn, {} lost", lost["losses"], lost["draws"], lost["wins"]);
    for expected in [
        "against random at depth=1 in 10 games: Elo",
        &record,
        "<th>material<small>",
        "A tournament of 2 games",
    ] {
        assert!(page.contains(expected), "{expected}");
    }
}

#[test]
fn results_without_their_conditions_are_shown_as_far_as_they_are_known() {
    let scratch = tempfile::tempdir().unwrap();
    let run = unfinished_run(scratch.path().join("run"));
    fs::create_dir(run.join("comparisons")).unwrap();
    for file in fs::read_dir("tests/data/results-v3").unwrap().map(Result::unwrap) {
        fs::copy(file.path(), run.join("comparisons").join(file.file_name())).unwrap();
    }
    let page = report(&[&run]);
    for expected in [
        "<small>against material at nodes=20 (other conditions not recorded) in 10 games",
        "nodes=200 · <em>the net at nodes=20</em>",
        "<em>the net set to search=minimax</em>",
        "<em>the net set to name=foo</em>",
        "<em>some games adjudicated</em>",
    ] {
        assert!(page.contains(expected), "{expected}");
    }
    assert_eq!(page.matches("<em>other conditions not recorded</em>").count(), 5);
}

#[test]
fn a_rating_of_the_first_release_takes_its_limit_from_the_config() {
    let scratch = tempfile::tempdir().unwrap();
    let run = unfinished_run(scratch.path().join("run"));
    fs::copy("tests/data/run-v1/ratings.jsonl", run.join("ratings.jsonl")).unwrap();
    assert!(report(&[&run]).contains("step 30 · match · an unrecorded limit · <em>other conditions not"));
    fs::write(run.join("config.toml"), "[rating]\ngames = 2\nnodes = 50\n").unwrap();
    assert!(report(&[&run]).contains("step 30 · in training · nodes=50 · <em>other conditions not"));
}

#[test]
fn opponents_of_one_name_are_told_apart_by_what_they_are() {
    let scratch = tempfile::tempdir().unwrap();
    let run = unfinished_run(scratch.path().join("run"));
    let rating = |step: u64, name: &str, hash: &str| {
        let setup = json!({ "player": "checkpoint", "keys": [], "limit": "nodes=9", "files": hash });
        let line = json!({ "step": step, "opponent": name, "opponent_setup": setup, "event": "in training",
            "limit": "nodes=9", "wins": 5, "draws": 0, "losses": 5, "elo": 0.0, "elo_error": 9.0 });
        format!("{line}\n")
    };
    let lines =
        [rating(50, "./base", "aaaaaaaa"), rating(100, "base", "aaaaaaaa"), rating(200, "base", "bbbbbbbb")];
    fs::write(run.join("ratings.jsonl"), lines.concat()).unwrap();
    let page = report(&[&run]);
    assert!(page.contains("<th>base (version aaaaaa)<") && page.contains("<th>base (version bbbbbb)<"));
    assert_eq!(page.matches("<h3>Elo against").count(), 1);
    assert!(page.contains("<h3>Elo against base (version aaaaaa) at nodes=9</h3>"));
}

#[test]
fn a_run_of_a_stored_sweep_shows_its_rating_there() {
    let run = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/data/sweep-v1/base_seed-1");
    let output = Command::new(TERCET).current_dir(&run).args(["report", ".", "-o", "-"]).output().unwrap();
    let page = String::from_utf8(output.stdout).unwrap();
    for expected in
        ["−137<small>from 6 games at nodes=5, too few to trust,", "sweep.html\">Back to the sweep"]
    {
        assert!(page.contains(expected), "{expected}");
    }
}

#[test]
fn a_folder_that_is_no_run_is_named() {
    let scratch = tempfile::tempdir().unwrap();
    let output = tercet("report", &[&scratch.path().join("missing")], &[]);
    assert!(!output.status.success());
    assert!(String::from_utf8_lossy(&output.stderr).contains("missing is not a run folder"));
}
