//! `tercet eval`.

use super::*;

#[test]
fn eval_scores_a_position_for_white() {
    let lab = Lab::new();
    let fen = "2r3k1/p3bp1p/2Bp1np1/4p3/1r6/B1R5/P1PP1P1P/R5K1 b - - 0 1";
    assert_eq!(lab.json(&format!("eval material --fen '{fen}'")), json!({"score": -100}));
    lab.assert_fails(&format!("eval random --fen '{fen}'"), "no static evaluation");
    lab.assert_fails(&format!("eval material,depth=3 --fen '{fen}'"), "static value");
}

#[test]
fn agreement_leaves_out_moves_that_were_no_choice() {
    let lab = Lab::new();
    lab.write("g.pgn", "[White \"Ash\"]\n[Black \"Birch\"]\n\n1. e4 e5 2. Nf3 Nc6 3. Bb5 1-0\n");
    lab.text("prepare g.pgn --player Ash -o ash.store");
    assert_eq!(lab.json("eval material --games ash.store")["positions"], 3);
}

#[test]
fn eval_measures_agreement_with_games() {
    let lab = Lab::new();
    lab.json("match heuristic material --depth 2 --games 10 --max-moves 30 --pgn m.pgn");
    let measure = |player| lab.json(&format!("eval {player} --games m.pgn --games m.pgn --positions 300"));
    let heuristic = measure("heuristic --concurrency 1");
    assert_eq!(heuristic, measure("heuristic --concurrency 3"));
    assert_eq!(heuristic["positions"], 300);
    assert_eq!(measure("material --held-out=0.999999999")["games"], 10);
    lab.assert_fails("eval material --games m.pgn --held-out=1e-12", "none of the 10 games is held out");
    let random = measure("random");
    assert_eq!(random["pair_accuracy"], 0.5);
    for result in [heuristic, measure("heuristic,depth=2")] {
        assert!(result["pair_accuracy"].as_f64().unwrap() > 0.6, "{result}");
        assert!(result["move_match"].as_f64().unwrap() > random["move_match"].as_f64().unwrap(), "{result}");
    }
    lab.json("match random random --games 3 --max-moves 2 --pgn n.pgn");
    assert_eq!(lab.json("eval material --games m.pgn n.pgn --positions 9")["games"], 13);
    assert_eq!(lab.json("eval --games n.pgn material --positions 9")["games"], 3);
    assert_eq!(measure("default,search=policy")["positions"], 300);
}

#[test]
fn eval_runs_suites() {
    let lab = Lab::new();
    let mate = "6k1/5ppp/8/8/8/8/8/K2R4 w - -";
    let operations = [
        "bm Rd7 Rd8 +;",
        "am Rd8#; id \"avoid\";",
        "am Rd7; c0 \"a comment\";",
        "bm Rd7; c0 \"Rd7=10, Rd8#=4\";",
        "c8 \"10 3\"; c9 \"d1d8 d1d7\";",
    ];
    fs::write(lab.path("s.epd"), operations.map(|operation| format!("{mate} {operation}\n")).concat())
        .unwrap();
    let result = lab.json("eval material --epd s.epd --depth 2");
    assert_eq!(
        ["positions", "solved", "points", "max_points"].map(|key| result[key].clone()),
        [5, 3, 14, 20]
    );
    assert_eq!(result["unsolved"][0], json!({"line": 2, "id": "avoid", "played": "Rd8#"}));
    fs::write(lab.path("bad.epd"), format!("{mate} bm Rd8;\n{mate} bm Qd8;\n")).unwrap();
    lab.assert_fails("eval material --epd bad.epd", "bad.epd, line 2: `Qd8` is not a legal move");
}

#[test]
fn suites_may_be_packed_and_may_ask_for_mates() {
    let lab = Lab::new();
    lab.fetch("arena", ".");
    let plain = ["bm_mate", "dm_only", "no_last_semicolon"].map(|name| format!("suite_{name}.epd"));
    for suite in plain.into_iter().chain(["gz", "zst", "bz2", "zip"].map(|end| format!("suite.epd.{end}"))) {
        let result = lab.json(&format!("eval default --epd {suite} --nodes 5000"));
        assert_eq!(["solved", "positions"].map(|key| result[key].clone()), [2, 2], "{suite}");
    }
    let mates = [
        "7k/8/5K2/8/8/8/8/R7 w - - dm 1;",
        "8/8/8/7k/8/8/R7/1R4K1 w - - dm 9;",
        "7k/5K2/8/8/8/8/8/R7 b - - bm #-1;",
    ];
    lab.write("mates.epd", &mates.join("\n"));
    let result = lab.json("eval material --epd mates.epd --nodes 200000");
    assert_eq!((&result["solved"], &result["unsolved"][0]["line"]), (&json!(2), &json!(1)));
    lab.write("bad.epd", "7k/8/5K2/8/8/8/8/R7 w - - dm two;");
    lab.assert_fails("eval material --epd bad.epd", "line 1: `two` is not a number of moves");
}

#[test]
fn an_ambiguous_move_is_avoided_with_either_piece() {
    let lab = Lab::new();
    lab.fetch("arena", ".");
    assert_eq!(lab.json("eval material --epd suite_ambiguous_am.epd --depth 4")["solved"], 1);
    // One ply without quiescence takes the pawn, with the knight that the seed picks.
    let greedy = |seed| {
        let line =
            format!("eval material,search=minimax --epd suite_ambiguous_am.epd --depth 1 --seed {seed}");
        lab.json(&line)["unsolved"][0]["played"].as_str().unwrap().to_owned()
    };
    assert_eq!(
        (0..8).map(greedy).collect::<std::collections::BTreeSet<_>>(),
        ["Ncxd5".into(), "Nexd5".into()].into()
    );
    lab.write("best.epd", &lab.read("suite_ambiguous_am.epd").replace(" am ", " bm "));
    lab.assert_fails("eval material --epd best.epd", "is ambiguous");
}

#[test]
fn a_file_of_positions_keeps_its_order_and_its_bad_lines() {
    let lab = Lab::new();
    let lines = [
        "\u{feff}4k3/8/8/8/8/8/4P3/4K3 b - - 0 1",
        "",
        "# a comment",
        "4k3/8/8/8/8/8/4X3/4K3 w",
        "4k3/r7/8/8/8/8/8/4K3 w - - bm Kd1; id \"x\";",
        "4k3/8/8/8/8/8/Q7/4K3 b - - 0 1 | 900 | 1.0",
        "\"4k3/pp6/8/8/8/8/8/4K3 w - - 0 1\",-2.0",
        "4k3/8/8/8/8/8/4P3/4K3 w - - 0 1 moves e2e4",
        "R5k1/5ppp/8/8/8/8/8/K7 b - -",
    ];
    lab.write("p.txt", &lines.join("\r\n"));
    let result: Value = serde_json::from_str(&lab.text("eval material --fens p.txt --json")).unwrap();
    assert_eq!(result["scores"], json!([100, null, -500, 900, -200, null, 32000]));
    assert_eq!([0, 1].map(|at| result["bad_lines"][at]["line"].clone()), [4, 8]);
    let piped = lab
        .command("eval material --fens -")
        .stdin(fs::File::open(lab.path("p.txt")).unwrap())
        .output()
        .unwrap();
    assert_eq!(String::from_utf8_lossy(&piped.stdout), "100\nnan\n-500\n900\n-200\nnan\n32000\n");
    assert!(String::from_utf8_lossy(&piped.stderr).contains("line 4"));
    lab.assert_fails("eval material --fens mock.sh", "holds no positions");
}
