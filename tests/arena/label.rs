//! `tercet label`.

use super::*;

/// Black wins a queen, and 2. Qh5 and 3. Qxe5+ leave positions that are not quiet.
const BLUNDER: &str = "[WhiteElo \"1500\"]\n[BlackElo \"2400\"]\n[Result \"0-1\"]\n\n\
                       1. e4 {[%eval 9.99]} e5 2. Qh5 Nc6 3. Qxe5+ Nxe5 0-1\n";

#[test]
fn a_game_keeps_its_moves_and_tags_and_its_quiet_positions_get_whites_score() {
    let lab = Lab::new();
    lab.write("blunder.pgn", BLUNDER);
    let result = lab.json("label blunder.pgn material --depth 2 -o s");
    assert_eq!(["games", "plies", "scored"].map(|key| result[key].clone()), [1, 6, 6]);
    let pgn = lab.exported("s");
    assert!(pgn.contains("[BlackElo \"2400\"]") && pgn.ends_with("0-1  ") && !pgn.contains("9.99"), "{pgn}");
    assert!(pgn.contains("3. Qxe5+ Nxe5 {[%eval -7."), "{pgn}");

    // A finished job may be repeated, and loses nothing by it.
    let before = lab.bytes("s");
    assert_eq!(lab.json("label blunder.pgn material --depth 2 -o s --resume")["resumed_from"], 1);
    assert_eq!(lab.bytes("s"), before);
}

#[test]
fn shards_hold_the_scores_of_the_whole_job_at_any_concurrency() {
    let lab = Lab::new();
    lab.json("selfplay material --depth 1 --games 7 --max-moves 6 -o games");
    let line = "label games heuristic --nodes 100";
    lab.json(&format!("{line} -o whole --concurrency 1"));
    assert_eq!(lab.json(&format!("{line} -o odd --shard 1/2 --concurrency 3"))["games"], 4);
    assert_eq!(lab.json(&format!("{line} -o even --shard 2/2"))["games"], 3);
    lab.json("prepare odd even -o both");
    let games = |name: &str| {
        let mut games: Vec<String> = lab.exported(name).split("[Event").map(String::from).collect();
        games.sort();
        games
    };
    assert_eq!(games("both"), games("whole"));
}

#[test]
fn what_cannot_label_or_is_another_job_is_refused() {
    let lab = Lab::new();
    lab.write("blunder.pgn", BLUNDER);
    lab.write("other.pgn", "1. d4 d5 1/2-1/2\n");
    lab.json("label blunder.pgn material --depth 1 -o s");
    for (line, cause) in [
        ("blunder.pgn random -o t", "gives no scores"),
        ("blunder.pgn material,movetime=5 -o t", "nodes or a depth"),
        ("blunder.pgn material --shard 3/2 -o t", "I from 1 to N"),
        ("blunder.pgn material --shard 2/2 -o t", "shard 2/2 is empty"),
        ("blunder.pgn material --depth 1 -o s", "--resume"),
        ("other.pgn material --depth 1 -o s --resume", "the games to label was"),
        ("blunder.pgn material --depth 2 -o s --resume", "the settings differ"),
        ("s material -o s --overwrite", "input"),
    ] {
        lab.assert_fails(&format!("label {line}"), cause);
    }
}

#[cfg(unix)]
#[test]
fn a_killed_job_resumes_to_the_same_store() {
    let lab = Lab::new();
    lab.json("selfplay material --depth 1 --games 150 --max-moves 4 -o games");
    let line = "label games material --nodes 300 --concurrency 1 --resume";
    let mut child =
        lab.command(&format!("{line} -o cut")).stderr(std::process::Stdio::null()).spawn().unwrap();
    let has_games = || lab.path("cut.resume").metadata().is_ok_and(|file| file.len() > 1000);
    wait_until("games are kept", || has_games() || lab.path("cut").exists());
    child.kill().unwrap();
    child.wait().unwrap();
    assert!(lab.json(&format!("{line} -o cut"))["resumed_from"].as_u64() > Some(0));
    lab.json(&format!("{line} -o whole"));
    assert_eq!(lab.bytes("cut"), lab.bytes("whole"));
}

#[cfg(unix)]
#[test]
fn an_outside_engine_labels_and_a_fault_costs_one_game_its_scores() {
    let lab = Lab::new();
    let rows = ["k7/8/8/8/8/8/8/K5N1 w - -", "1k6/8/8/8/8/8/8/K5N1 w - -"];
    lab.write("rows.epd", &rows.map(|fen| format!("{fen} c9 \"1/2-1/2\";\n")).concat());
    let result = lab.json("label rows.epd 'uci:sh mock.sh crash-once mark' --concurrency 1 -o s");
    assert_eq!(["games", "scored", "failures"].map(|key| result[key].clone()), [2, 1, 1]);
    lab.assert_fails("label rows.epd 'uci:sh mock.sh crash' -o s --overwrite", "nothing was replaced");
    assert!(lab.exported("s").contains("[%eval 0.07]"));
}
