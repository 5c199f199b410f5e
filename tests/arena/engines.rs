//! Outside engines, played by `tests/data/engines/mock.sh`.

use std::process::Stdio;
use std::time::Duration;

use super::*;

fn assert_all_ended(process_ids: &str) {
    assert!(!process_ids.trim().is_empty());
    for id in process_ids.split_whitespace() {
        let state = || fs::read_to_string(format!("/proc/{id}/stat"));
        wait_until("the engine ends", || state().map_or(true, |state| state.contains(") Z ")));
    }
}

fn against_sound_engine(fault: &str, more: &str) -> String {
    format!("match 'uci:sh mock.sh {fault}' 'uci:sh mock.sh stutter' --openings startpos --games 2 {more}")
}

#[test]
fn an_untidy_engine_gets_its_options_and_clocks() {
    let lab = Lab::new();
    let result = lab.json(&against_sound_engine("log heard,option.own style=TRUE,tc=40/600+2", "--nodes 9"));
    assert_eq!(result["endings"], json!({"repetition": 2}));
    let output = lab.read("heard");
    for line in [
        "setoption name Threads value 1",
        "setoption name Own Style value true",
        "position startpos moves g1f3 g8f6",
        "go wtime 600000 btime 600000 winc 2000 binc 2000 movestogo 40",
    ] {
        assert!(output.lines().any(|output| output == line), "{line}: {output}");
    }
    lab.assert_fails(&against_sound_engine("none,option.Thread=2", ""), "did you mean `Threads`?");
    lab.assert_fails(&against_sound_engine("mute", "--timeout 0.2"), "no `uciok`");
    lab.assert_fails("match uci:./absent material", "cannot run ./absent");
}

#[test]
fn an_elo_turns_on_the_limit_of_strength() {
    let lab = Lab::new();
    lab.json(&against_sound_engine("log heard,option.uci_elo=1500", "--depth 1"));
    assert!(lab.read("heard").contains("UCI_LimitStrength value true\nsetoption name UCI_Elo value 1500"));
    let off = "none,option.UCI_Elo=1500,option.UCI_LimitStrength=false";
    lab.assert_fails(&against_sound_engine(off, ""), "does nothing");
}

#[test]
fn each_fault_forfeits_the_game_and_leaves_no_process() {
    let lab = Lab::new();
    for (fault, limit, reason, detail) in [
        ("crash", "--depth 1", "crash", "luck"),
        ("illegal", "--depth 1", "illegal_move", "a1a1"),
        ("hang ids", "--depth 1 --timeout 3", "hang", "`bestmove`"),
        ("flood,tc=0.05", "--depth 1", "time", "ms"),
    ] {
        let result =
            lab.json(&against_sound_engine(fault, &format!("{limit} --concurrency 2 --pgn {reason}")));
        assert_eq!((&result["losses"], &result["players"][0]["forfeits"]), (&json!(2), &json!({reason: 2})));
        assert_eq!(result["players"][1]["forfeits"], json!({}));
        assert_eq!(lab.read(reason).matches(detail).count(), 2);
    }
    assert_eq!(lab.read("ids").lines().count(), 2);
    assert_all_ended(&lab.read("ids"));
    let restarted = lab.json(&against_sound_engine("crash-once mark", "--depth 1 --concurrency 1"));
    assert_eq!(restarted["endings"], json!({"repetition": 1, "crash": 1}));
}

#[test]
fn a_fault_in_the_set_up_is_no_forfeit() {
    let lab = Lab::new();
    lab.assert_fails(&against_sound_engine("greedy", "--nodes 100"), "ignores `go nodes`");
    std::os::unix::fs::symlink(Path::new(ROOT).join("tests/data/engines/mock.sh"), lab.path("link")).unwrap();
    lab.assert_fails("match 'uci:./link vanish' random --concurrency 1", "cannot run ./link");
}

#[test]
fn no_engine_outlives_an_interrupted_or_killed_match() {
    for name in ["INT", "KILL"] {
        let lab = Lab::new();
        let line = against_sound_engine("hang ids", "--depth 1 --concurrency 1 --pgn m.pgn");
        let mut child = lab.command(&line).stderr(Stdio::null()).spawn().unwrap();
        wait_until("the engine hangs", || lab.written_so_far("ids").ends_with('\n'));
        signal(&child, name);
        assert!(!child.wait().unwrap().success());
        assert_all_ended(&lab.read("ids"));
        assert_eq!(lab.written_so_far("m.pgn"), "", "a game that was cut short is no forfeit");
    }
}

#[test]
fn an_interrupted_or_killed_match_resumes_to_the_same_games() {
    let lab = Lab::new();
    let line = "match material random --nodes 100 --max-moves 20 --concurrency 3";
    for name in ["INT", "KILL"] {
        let mut endless = lab.command(&format!("{line} --games 4000 --pgn {name}.pgn"));
        let mut child = endless.stderr(Stdio::null()).spawn().unwrap();
        wait_until("a game is written", || !lab.written_so_far(&format!("{name}.pgn")).is_empty());
        signal(&child, name);
        assert_eq!(child.wait().unwrap().code(), (name == "INT").then_some(130));
        let games = lab.read(&format!("{name}.pgn")).matches("[Event ").count() + 6;
        let resumed = lab.json(&format!("{line} --games {games} --pgn {name}.pgn --resume"));
        assert_eq!(resumed, lab.json(&format!("{line} --games {games} --pgn whole-{name}.pgn")));
        assert_eq!(lab.games(&format!("{name}.pgn")), lab.games(&format!("whole-{name}.pgn")));
    }
}

#[test]
fn a_fallen_flag_is_a_draw_if_the_opponent_cannot_mate() {
    let lab = Lab::new();
    lab.fetch("arena", ".");
    let play = |book| {
        lab.json(&format!(
            "match 'uci:sh mock.sh stall' 'uci:sh mock.sh stall' --openings {book} --games 2 --tc 0.05"
        ))
    };
    let result = play("flag_bare_king.epd");
    assert_eq!((&result["draws"], &result["endings"]), (&json!(2), &json!({"time": 2})));
    assert_eq!([0, 1].map(|side| result["players"][side]["forfeits"]["time"].clone()), [1, 1]);
    assert_eq!(play("startpos")["draws"], 0);
}

#[test]
fn a_bound_is_no_score() {
    let lab = Lab::new();
    lab.fetch("arena", ".");
    let result = lab.json(
        "match 'uci:sh mock.sh bound' 'uci:sh mock.sh bound' --openings bound_scores.epd --games 2 --depth 2 \
         --max-moves 3 --resign 600,2 --pgn m.pgn",
    );
    assert_eq!(result["endings"], json!({"move_limit": 2}));
    assert_eq!(lab.read("m.pgn").matches("{+0.07/2}").count(), 12);
}

#[test]
fn a_pause_costs_no_time() {
    let lab = Lab::new();
    let line = against_sound_engine("wait go,tc=1.5", "--depth 1 --concurrency 1 --json");
    let child = lab.command(&line).stdout(Stdio::piped()).spawn().unwrap();
    wait_until("the engine thinks", || lab.path("go.asked").exists());
    signal(&child, "STOP");
    std::thread::sleep(Duration::from_millis(1700));
    lab.write("go", "");
    signal(&child, "CONT");
    let result: Value = serde_json::from_slice(&child.wait_with_output().unwrap().stdout).unwrap();
    assert_eq!(result["endings"], json!({"repetition": 2}));
}

#[test]
fn a_match_is_not_resumed_with_another_net_behind_an_option_or_an_argument() {
    for engine in ["none,option.EvalFile=net", "none --weights=net", "log heard,option.EvalFile=net"] {
        let lab = Lab::new();
        lab.write("net", "one");
        lab.write("heard", "");
        let line = against_sound_engine(engine, "--depth 1 --pgn m.pgn --resume");
        assert_eq!(lab.json(&line), lab.json(&line));
        lab.write("net", "two");
        lab.assert_fails(&line, "the file net of player 1 was");
    }
}

#[test]
fn chess960_is_turned_on_for_an_engine_that_has_it() {
    let lab = Lab::new();
    lab.write("book.pgn", "[Variant \"Chess960\"]\n[FEN \"rk4nr/8/8/8/8/8/8/RK4NR w HAha - 0 1\"]\n\n1. O-O-O O-O-O 2. Kb1 Kb8 *\n");
    let flags = "--openings book.pgn --games 1 --depth 1 --max-moves 1";
    let result = lab.json(&format!("match 'uci:sh mock.sh log heard' 'uci:sh mock.sh none' {flags}"));
    assert_eq!(result["endings"], json!({"move_limit": 1}));
    let sent = "setoption name UCI_Chess960 value true\nposition fen rk4nr/8/8/8/8/8/8/RK4NR w HAha - 0 1 moves b1a1 b8a8 ";
    assert!(lab.read("heard").contains(sent), "{}", lab.read("heard"));
    lab.assert_fails(
        &format!("match random 'uci:sh mock.sh standard' {flags} --pgn m.pgn"),
        "Mock cannot play Chess960",
    );
    assert!(!lab.path("m.pgn").exists());

    // An engine that the user has put in that mode gets ordinary castling in its notation too.
    lab.write("book.pgn", "1. e4 e5 2. Be2 Be7 3. Nh3 Nh6 4. O-O *\n");
    lab.json(&format!("match random 'uci:sh mock.sh log told,option.UCI_Chess960=true' {flags}"));
    assert!(lab.read("told").contains("g8h6 e1h1\n"));
}
