//! `tercet compare`, and the results that run folders keep.

use std::collections::HashSet;

use super::*;

#[test]
fn compare_rates_players_and_the_checkpoints_of_a_run() {
    let lab = Lab::new();
    fs::create_dir_all(lab.path("my run/checkpoints")).unwrap();
    for name in ["checkpoints/step-00000005", "checkpoints/step-00000020", "final"] {
        lab.fetch("run-v1/checkpoints/step-00000020.safetensors", &format!("my run/{name}.safetensors"));
    }
    lab.fetch("run-v1/run.json", "my run/run.json");
    let result =
        lab.json("compare 'my run' random --all-checkpoints --gauntlet --games 2 --depth 1 --anchor random --anchor-elo 100");
    let player =
        |name| result["players"].as_array().unwrap().iter().find(|player| player["name"] == name).unwrap();
    assert_eq!((&player("random")["elo"], &player("random")["games"]), (&json!(100.0), &json!(4)));
    assert_eq!((&player("my run@20")["run"], &player("my run@20")["step"]), (&json!("my run"), &json!(20)));
    let file = fs::read_dir(lab.path("my run/comparisons")).unwrap().next().unwrap().unwrap();
    let saved: Value = serde_json::from_slice(&fs::read(file.path()).unwrap()).unwrap();
    assert!(!lab.path("my run/compare.json").exists());
    assert_eq!((&saved["format"], &saved["players"]), (&json!(1), &result["players"]));

    let result = lab.json("compare random material,depth=1 heuristic,depth=3 --games 6");
    assert_eq!(
        (&result["players"][0]["name"], &result["players"][2]["elo"]),
        (&json!("heuristic,depth=3"), &json!(0.0))
    );
    assert_eq!(result["cross_table"].as_array().unwrap().len(), 3);
    lab.assert_fails("compare random material --anchor materiel", "did you mean `material`?");
}

#[test]
fn a_run_folder_is_its_final_net_under_a_name_of_its_own() {
    let lab = Lab::new();
    for run in ["x/a", "y/a", "y/b"] {
        lab.fetch("run-v1", run);
        for name in ["checkpoints/step-00000005", "final"] {
            lab.fetch("run-v1/checkpoints/step-00000020.safetensors", &format!("{run}/{name}.safetensors"));
        }
    }
    let listed = |players: &str, key: &str| {
        let result = lab.json(&format!("compare {players} --games 2 --depth 1 --max-moves 1"));
        let players = result["players"].as_array().unwrap().iter();
        let mut names: Vec<_> =
            players.map(|player| player[key].as_str().unwrap().replace('\\', "/")).collect();
        names.sort();
        names
    };
    assert_eq!(listed("x/a y/a y/b", "name"), ["b@20", "x/a@20", "y/a@20"]);
    assert_eq!(listed("x/a y/a/final.safetensors", "run"), ["x/a", "y/a"]);
    assert_eq!(listed("x/a y/b --all-checkpoints", "name"), ["a@20", "a@5", "b@20", "b@5"]);
    assert_eq!(listed("x/a", "name"), ["a@20", "a@5"]);
    lab.assert_fails("compare random material --all-checkpoints", "does nothing");
}

#[test]
fn each_pair_of_a_tournament_has_its_own_opening() {
    let lab = Lab::new();
    let line = "compare random random random random random --games 4 --max-moves 1";
    assert_eq!(lab.json(&format!("{line} --pgn t.pgn"))["warnings"], json!([]));
    let text = lab.read("t.pgn");
    let games = text.split("\n\n").filter(|part| part.starts_with("1. "));
    let openings: Vec<_> = games.map(|moves| moves.rsplit_once("{book}").unwrap().0).collect();
    assert_eq!((openings.len(), openings.iter().collect::<HashSet<_>>().len()), (40, 20));
    lab.write("book.pgn", "1. e4 *\n1. d4 *\n1. c4 *\n");
    assert!(warns(&lab.json(&format!("{line} --openings book.pgn")), "pairings share openings"));
}

#[test]
fn a_large_field_with_long_names_fits_80_columns() {
    let long = "a-long-name-".repeat(5);
    let text = Lab::new()
        .text(&format!("compare random,name={long} {} --games 2 --max-moves 1", "random ".repeat(16)));
    assert!(text.contains(&long) && text.contains("v15\n") && text.contains("v17\n"), "{text}");
    assert_eq!(text.matches("   50").count(), 17 * 16 + 17);
}

#[test]
fn a_run_keeps_every_result_that_it_took_part_in() {
    let lab = Lab::new();
    lab.fetch("run-v1", "run");
    lab.fetch("results-v1/compare.json", "run/compare.json");
    let released = lab.read("run/compare.json");
    let play = |line: &str| lab.json(&format!("{line} --games 2 --depth 1 --max-moves 2"));
    play("match heuristic run");
    let report = lab.read("run/report.html");
    assert!(report.contains("<th>heuristic<small>") && !report.contains("none is recorded yet"));
    play("match heuristic run");
    play("compare run/best.safetensors random");
    let last = play("compare material run/checkpoints/step-00000020.safetensors");
    play("match material random");

    let mut files: Vec<_> =
        fs::read_dir(lab.path("run/comparisons")).unwrap().map(|file| file.unwrap().path()).collect();
    files.sort();
    let saved: Vec<Value> =
        files.iter().map(|path| serde_json::from_slice(&fs::read(path).unwrap()).unwrap()).collect();
    let found: Vec<_> =
        saved.iter().map(|result| json!([result["contest"], result["own_players"]])).collect();
    let expected = json!([
        ["match", ["run"]],
        ["tournament", ["run/best.safetensors"]],
        ["tournament", ["run/checkpoints/step-00000020.safetensors"]],
    ]);
    assert_eq!(json!(found), expected);
    assert_eq!(saved[2]["players"].as_array().unwrap(), last["players"].as_array().unwrap());
    assert_eq!(lab.read("run/compare.json"), released);
    assert!(lab.read("run/report.html").contains("run@20"));
}
