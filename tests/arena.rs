//! `tercet match`, `compare` and `eval`, run as a user runs them.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use serde_json::{Value, json};
use tempfile::TempDir;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

/// A folder to run commands in. Their arguments are written as for a shell.
struct Lab(TempDir);

impl Lab {
    fn new() -> Self {
        let lab = Self(tempfile::tempdir().unwrap());
        fs::copy(Path::new(ROOT).join("tests/data/engines/mock.sh"), lab.path("mock.sh")).unwrap();
        lab
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap_or_default()
    }

    /// A PGN without its dates, which change at midnight.
    fn games(&self, name: &str) -> Vec<String> {
        self.read(name).lines().filter(|line| !line.starts_with("[Date ")).map(String::from).collect()
    }

    fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_tercet"));
        command.args(shlex::split(line).unwrap()).current_dir(self.0.path());
        command
    }

    fn text(&self, line: &str) -> String {
        let Output { status, stdout, stderr } = self.command(line).output().unwrap();
        assert!(status.success(), "{line}: {}", String::from_utf8_lossy(&stderr));
        String::from_utf8(stdout).unwrap()
    }

    fn json(&self, line: &str) -> Value {
        let text = self.text(&format!("{line} --json"));
        assert!(!text.contains("null"), "{text}");
        serde_json::from_str(&text).unwrap()
    }

    fn assert_fails(&self, line: &str, expected: &str) {
        let Output { status, stdout, stderr } = self.command(line).output().unwrap();
        let message = String::from_utf8_lossy(&stderr);
        assert!(!status.success() && stdout.is_empty() && message.contains(expected), "{line}: {message}");
    }
}

#[test]
fn a_match_is_the_same_at_any_concurrency() {
    let lab = Lab::new();
    let play = |more| lab.json(&format!("match heuristic material --games 8 --nodes 200 {more}"));
    let result = play("--concurrency 1 --pgn one.pgn");
    assert_eq!(result, play("--concurrency 5 --pgn five.pgn"));
    assert_eq!(lab.games("one.pgn"), lab.games("five.pgn"));
    play("--seed 1 --pgn other.pgn");
    assert_ne!(lab.games("one.pgn"), lab.games("other.pgn"));
    assert_eq!(lab.read("one.pgn").matches("[White \"material\"]").count(), 4);
    assert_eq!(lab.json("prepare one.pgn -o one.store")["games"], 8);
}

#[test]
fn minimax_and_alpha_beta_play_the_same_games() {
    let lab = Lab::new();
    for search in ["minimax", "alphabeta"] {
        lab.json(&format!(
            "match material,search={search},depth=2,name=x random --games 3 --pgn {search}.pgn"
        ));
    }
    assert_eq!(lab.games("minimax.pgn"), lab.games("alphabeta.pgn"));
    assert_eq!(lab.read("minimax.pgn").matches("[Event ").count(), 3);
}

#[test]
fn a_shut_out_prints_a_bound_and_the_sprt_stops() {
    let lab = Lab::new();
    let line = "match heuristic,depth=3 random --sprt -50,150";
    let result = lab.json(line);
    assert_eq!((&result["sprt"]["decision"], &result["elo_bound"]), (&json!("H1"), &json!("lower")));
    assert!(lab.text(line).contains("Elo > +"));
    assert_eq!(lab.json("match random heuristic,depth=3 --sprt 0,150")["sprt"]["decision"], "H0");
}

#[test]
fn openings_come_from_epd_and_run_out_with_a_warning() {
    let lab = Lab::new();
    let fen = "6k1/5ppp/8/8/8/8/8/K2R4 w - - 0 1";
    fs::write(lab.path("book.epd"), format!("{fen}\n{fen}\nR5k1/5ppp/8/8/8/8/8/K7 b - -\n")).unwrap();
    let result = lab.json("match material heuristic --depth 2 --games 4 --openings book.epd --pgn m.pgn");
    assert_eq!(
        (&result["pentanomial"], &result["endings"]),
        (&json!([0, 0, 2, 0, 0]), &json!({"checkmate": 4}))
    );
    assert!(result["warnings"][0].as_str().unwrap().contains("run out after 2 games"));
    assert!(lab.read("m.pgn").contains(&format!("[FEN \"{fen}\"]\n\n1. Rd8# {{+M1/")));
    let shown = lab.text("match material heuristic --depth 2 --openings book.epd --watch");
    assert!(shown.contains("8 . . . R . . k .") && shown.contains("move 1. Rd8#   score +M1"), "{shown}");
}

#[test]
fn a_match_is_extended_but_never_overwritten() {
    let lab = Lab::new();
    let line = "match material random --nodes 50 --max-moves 10";
    lab.json(&format!("{line} --games 3 --pgn m.pgn"));
    let before = lab.read("m.pgn");
    lab.assert_fails(&format!("{line} --pgn m.pgn"), "--resume");
    lab.assert_fails(&format!("{line} --pgn m.pgn --resume --seed 4"), "--seed was `0` and is now `4`");
    lab.assert_fails(&format!("{line} --pgn m.pgn --resume --games 2"), "already holds 3 games");
    lab.assert_fails(&format!("{line} --pgn mock.sh --resume"), "not empty");
    assert_eq!(lab.read("m.pgn"), before);
    let extended = lab.json(&format!("{line} --games 6 --pgn m.pgn --resume"));
    assert_eq!(extended, lab.json(&format!("{line} --games 6 --pgn whole.pgn")));
    assert_eq!(lab.games("m.pgn"), lab.games("whole.pgn"));
}

#[test]
fn compare_rates_players_and_the_checkpoints_of_a_run() {
    let lab = Lab::new();
    fs::create_dir_all(lab.path("my run/checkpoints")).unwrap();
    for name in ["checkpoints/step-00000005", "checkpoints/step-00000009", "final"] {
        let shipped = Path::new(ROOT).join("checkpoints/default.safetensors");
        fs::copy(shipped, lab.path(&format!("my run/{name}.safetensors"))).unwrap();
    }
    let manifest = json!({"format": 1, "steps": 9, "games": 1, "plies": 1, "sources": []});
    fs::write(lab.path("my run/run.json"), manifest.to_string()).unwrap();
    let result =
        lab.json("compare 'my run' random --gauntlet --games 2 --depth 1 --anchor random --anchor-elo 100");
    let player =
        |name| result["players"].as_array().unwrap().iter().find(|player| player["name"] == name).unwrap();
    assert_eq!((&player("random")["elo"], &player("random")["games"]), (&json!(100.0), &json!(4)));
    assert_eq!((&player("my run@9")["run"], &player("my run@9")["step"]), (&json!("my run"), &json!(9)));
    let saved: Value = serde_json::from_str(&lab.read("my run/compare.json")).unwrap();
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
fn eval_scores_a_position_for_white() {
    let lab = Lab::new();
    let fen = "2r3k1/p3bp1p/2Bp1np1/4p3/1r6/B1R5/P1PP1P1P/R5K1 b - - 0 1";
    assert_eq!(lab.json(&format!("eval material --fen '{fen}'")), json!({"score": -100}));
    lab.assert_fails(&format!("eval random --fen '{fen}'"), "no static evaluation");
    lab.assert_fails(&format!("eval material,depth=3 --fen '{fen}'"), "static value");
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
        assert!(result["move_match"].as_f64() > random["move_match"].as_f64(), "{result}");
    }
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

#[cfg(target_os = "linux")]
mod outside_engines {
    use std::process::{Child, Stdio};
    use std::time::{Duration, Instant};

    use super::*;

    fn wait_until(what: &str, holds: impl Fn() -> bool) {
        let deadline = Instant::now() + Duration::from_secs(60);
        while !holds() {
            assert!(Instant::now() < deadline, "never happened: {what}");
            std::thread::sleep(Duration::from_millis(5));
        }
    }

    fn assert_all_ended(process_ids: &str) {
        for id in process_ids.split_whitespace() {
            let state = || fs::read_to_string(format!("/proc/{id}/stat"));
            wait_until("the engine ends", || state().map_or(true, |state| state.contains(") Z ")));
        }
    }

    fn signal(child: &Child, name: &str) {
        assert!(
            Command::new("sh")
                .args(["-c", &format!("kill -s {name} {}", child.id())])
                .status()
                .unwrap()
                .success()
        );
    }

    fn against_sound_engine(fault: &str, more: &str) -> String {
        format!(
            "match 'uci:sh mock.sh {fault}' 'uci:sh mock.sh stutter' --openings startpos --games 2 {more}"
        )
    }

    #[test]
    fn an_untidy_engine_gets_its_options_and_clocks() {
        let lab = Lab::new();
        let result =
            lab.json(&against_sound_engine("log heard,option.own style=TRUE,tc=40/600+2", "--nodes 9"));
        assert_eq!(result["endings"], json!({"repetition": 2}));
        let heard = lab.read("heard");
        for line in [
            "setoption name Threads value 1",
            "setoption name Own Style value true",
            "position startpos moves g1f3 g8f6",
            "go wtime 600000 btime 600000 winc 2000 binc 2000 movestogo 40",
        ] {
            assert!(heard.lines().any(|heard| heard == line), "{line}: {heard}");
        }
        lab.assert_fails(&against_sound_engine("none,option.Thread=2", ""), "did you mean `Threads`?");
        lab.assert_fails(&against_sound_engine("mute", "--timeout 0.2"), "no `uciok`");
        lab.assert_fails("match uci:./absent material", "cannot run ./absent");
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
            assert_eq!(
                (&result["losses"], &result["players"][0]["forfeits"]),
                (&json!(2), &json!({reason: 2}))
            );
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
        std::os::unix::fs::symlink(Path::new(ROOT).join("tests/data/engines/mock.sh"), lab.path("link"))
            .unwrap();
        lab.assert_fails("match 'uci:./link vanish' random --concurrency 1", "cannot run ./link");
    }

    #[test]
    fn no_engine_outlives_an_interrupted_or_killed_match() {
        for name in ["INT", "KILL"] {
            let lab = Lab::new();
            let line = against_sound_engine("hang ids", "--depth 1 --concurrency 1 --pgn m.pgn");
            let mut child = lab.command(&line).stderr(Stdio::null()).spawn().unwrap();
            wait_until("the engine hangs", || lab.read("ids").ends_with('\n'));
            signal(&child, name);
            assert!(!child.wait().unwrap().success());
            assert_all_ended(&lab.read("ids"));
            assert_eq!(lab.read("m.pgn"), "", "a game that was cut short is no forfeit");
        }
    }

    #[test]
    fn an_interrupted_or_killed_match_resumes_to_the_same_games() {
        let lab = Lab::new();
        let line = "match material random --nodes 100 --max-moves 20 --concurrency 3";
        for name in ["INT", "KILL"] {
            let mut endless = lab.command(&format!("{line} --games 4000 --pgn {name}.pgn"));
            let mut child = endless.stderr(Stdio::null()).spawn().unwrap();
            wait_until("a game is written", || !lab.read(&format!("{name}.pgn")).is_empty());
            signal(&child, name);
            assert_eq!(child.wait().unwrap().code(), (name == "INT").then_some(130));
            let games = lab.read(&format!("{name}.pgn")).matches("[Event ").count() + 6;
            let resumed = lab.json(&format!("{line} --games {games} --pgn {name}.pgn --resume"));
            assert_eq!(resumed, lab.json(&format!("{line} --games {games} --pgn whole-{name}.pgn")));
            assert_eq!(lab.games(&format!("{name}.pgn")), lab.games(&format!("whole-{name}.pgn")));
        }
    }
}
