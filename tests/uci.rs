//! Conversations with the `tercet-uci` program.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

const PROGRAM: &str = env!("CARGO_BIN_EXE_tercet-uci");
const MATE_IN_ONE: &str = "position fen 6k1/5ppp/8/8/8/8/8/R5K1 w - - 0 1";

struct Host {
    child: Child,
    lines: Receiver<String>,
}

impl Host {
    fn start() -> Self {
        let mut child = Command::new(PROGRAM).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let output = BufReader::new(child.stdout.take().unwrap());
        let (sender, lines) = mpsc::channel();
        std::thread::spawn(move || {
            output.lines().map_while(Result::ok).try_for_each(|line| sender.send(line))
        });
        Self { child, lines }
    }

    /// Sends `commands`, and returns all that comes back up to the line that starts with `last`.
    fn ask(&mut self, commands: &str, last: &str) -> String {
        writeln!(self.child.stdin.as_mut().unwrap(), "{commands}").unwrap();
        let mut output = String::new();
        loop {
            let line = self.lines.recv_timeout(Duration::from_secs(120));
            let line = line.unwrap_or_else(|_| panic!("no `{last}` after `{commands}`, only:\n{output}"));
            output += &format!("{line}\n");
            if line.starts_with(last) {
                return output;
            }
        }
    }

    fn go(&mut self, commands: &str) -> String {
        self.ask(commands, "bestmove")
    }
}

impl Drop for Host {
    fn drop(&mut self) {
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}

fn piped(arguments: &[&str], input: &[u8]) -> String {
    let mut command = assert_cmd::Command::new(PROGRAM);
    let done =
        command.args(arguments).write_stdin(input).timeout(Duration::from_secs(120)).assert().success();
    String::from_utf8(done.get_output().stdout.clone()).unwrap()
}

#[test]
fn every_declared_option_takes_its_default() {
    let mut host = Host::start();
    let declared = host.ask("uci", "uciok");
    for name in
        ["Hash", "Threads", "MultiPV", "Move Overhead", "Ponder", "UCI_ShowWDL", "SyzygyPath", "EvalFile"]
    {
        assert!(declared.contains(&format!("option name {name} type")), "{name}");
    }
    for option in declared.lines().filter_map(|line| line.strip_prefix("option ")) {
        let name = option.split(" type ").next().unwrap();
        let default = option.split(" default ").nth(1).unwrap().split(' ').next().unwrap();
        assert_eq!(host.ask(&format!("setoption {name} value {default}\nisready"), "readyok"), "readyok\n");
    }
}

#[test]
fn every_form_of_go_is_answered() {
    let mut host = Host::start();
    for limits in [
        "depth 3",
        "depth 0",
        "nodes 1",
        "movetime 5",
        "wtime 1",
        "btime 100",
        "btime 50 wtime -20 winc 0 binc 0",
        "wtime 100 btime 100 movestogo 1",
        "depth oops",
        "depth 99999999999999999999 nodes 500",
    ] {
        assert!(!host.go(&format!("go {limits}")).contains("bestmove 0000"), "{limits}");
    }
    assert!(host.go("go searchmoves h2h3 depth 2").contains("bestmove h2h3"));
    let mate = host.go(&format!("setoption name UCI_ShowWDL value true\n{MATE_IN_ONE}\ngo mate 1"));
    assert!(mate.contains("score mate 1 wdl 1000 0 0") && mate.ends_with("bestmove a1a8\n"), "{mate}");
    let mated = host.go(&format!("{MATE_IN_ONE} moves a1a8\ngo depth 1"));
    assert!(mated.contains("score mate 0") && mated.ends_with("bestmove 0000\n"), "{mated}");
    assert!(host.go("setoption name multipv value 3\nposition startpos\ngo depth 2").contains("multipv 3"));
}

#[test]
fn infinite_and_ponder_wait_to_be_asked_even_on_a_mate() {
    let mut host = Host::start();
    for (go, release) in
        [("infinite depth 3", "stop"), ("ponder depth 3", "ponderhit"), ("ponder depth 3", "stop")]
    {
        host.ask(&format!("{MATE_IN_ONE}\ngo {go}"), "info depth 3");
        std::thread::sleep(Duration::from_millis(50));
        assert_eq!(host.ask("isready", "readyok"), "readyok\n");
        let output = host.go(release);
        assert!(
            output.ends_with("bestmove a1a8\n") && output.contains("pv a1a8") == go.starts_with("ponder"),
            "{output}"
        );
    }
}

#[test]
fn every_search_can_be_stopped() {
    let mut host = Host::start();
    for search in ["full", "basic", "alphabeta", "minimax", "policy", "topk", "mcts"] {
        host.ask(&format!("setoption name Search value {search}\ngo infinite"), "info depth");
        let output = host.go("stop");
        assert!(!output.contains("bestmove 0000") && !output.contains("error"), "{output}");
    }
}

#[test]
fn bad_commands_get_a_notice() {
    let mut host = Host::start();
    for (command, cause) in [
        ("frobnicate", "unknown command `frobnicate`"),
        ("setoption", "expected"),
        ("setoption name Colour value red", "no such option"),
        ("setoption name Hash value -1", "from 1 to"),
        ("setoption name Ponder value maybe", "`maybe` is neither true nor false"),
        ("setoption name Evaluator value magic", "heuristic"),
        ("setoption name SyzygyPath value ./no such folder/", "cannot read tables in ./no such folder/"),
    ] {
        let output = host.ask(&format!("{command}\nisready"), "readyok");
        assert!(output.starts_with("info string") && output.contains(cause), "{output}");
    }
    assert!(!host.go("go depth 2").contains("bestmove 0000"));
}

#[test]
fn a_bad_position_gets_no_move() {
    let mut host = Host::start();
    for (position, cause) in [
        ("", "expected `startpos` or `fen FEN`"),
        ("fen", "it is empty"),
        ("fen 8/8/8/8/8/8/8/8 w - - 0 1", "both kings are missing"),
        ("startpos e2e4", "but found `startpos e2e4`"),
        ("startpos moves e2e4 e2e4", "`e2e4` is not a legal move"),
    ] {
        let output = host.go(&format!("position {position}\ngo depth 1"));
        assert!(output.starts_with("info string error") && output.contains(cause), "{output}");
        assert!(output.ends_with("bestmove 0000\n"), "{output}");
    }
    assert!(!host.go("position startpos moves e2e4\ngo depth 1").contains("bestmove 0000"));
}

#[test]
fn a_bad_net_is_never_replaced_by_another() {
    let folder = tempfile::tempdir().unwrap();
    let shipped = |name: &str| format!("{}/checkpoints/{name}.safetensors", env!("CARGO_MANIFEST_DIR"));
    let copy = folder.path().join("two  spaces value.safetensors");
    std::fs::copy(shipped("default"), &copy).unwrap();
    let mut host = Host::start();
    for (bad, cause) in [
        ("missing.safetensors".into(), "cannot read"),
        (PROGRAM.into(), "not a Tercet checkpoint"),
        (shipped("policy"), "it is a policy network"),
    ] {
        let output = host.go(&format!("setoption name EvalFile value {bad}\ngo depth 1"));
        assert!(output.contains(&bad) && output.contains(cause), "{output}");
        assert!(output.ends_with("bestmove 0000\n"), "{output}");
    }
    for good in [copy.display().to_string(), format!("{}/tests/data/run-v1", env!("CARGO_MANIFEST_DIR"))] {
        let output = host.go(&format!("setoption name EvalFile value {good}\ngo depth 1"));
        assert!(output.starts_with("info depth 1"), "{output}");
    }
}

#[test]
fn a_piped_script_runs_to_its_end() {
    let script =
        b"\xff\xfe\r\nsetoption name Evaluator value material\r\n\tgo  depth 6\r\ngo depth 7\ngo infinite";
    let output = piped(&[], script);
    assert!(output.contains("info depth 7") && output.matches("bestmove").count() == 3, "{output}");
}

#[test]
fn bench_counts_the_same_nodes_every_time() {
    let output = [piped(&["bench", "5"], b""), piped(&[], b"bench 5\n")];
    let [first, second] = output.each_ref().map(|line| line.split_once(" nodes ").unwrap());
    assert!(first.0 == second.0 && first.0.parse::<u64>().unwrap() > 1_000 && first.1.ends_with(" nps\n"));
}

#[test]
fn unknown_words_before_a_command_are_passed_over() {
    let mut host = Host::start();
    assert_eq!(host.ask("joho isready", "readyok"), "readyok\n");
    assert!(host.go(&format!("a b {MATE_IN_ONE}\nplease go depth 2")).ends_with("bestmove a1a8\n"));
}

/// The number after `word` on the last line that has it.
fn last(output: &str, word: &str) -> i64 {
    output.rsplit_once(&format!(" {word} ")).unwrap().1.split_whitespace().next().unwrap().parse().unwrap()
}

#[test]
fn a_refused_option_leaves_the_hash_table_as_it_was() {
    let mut host = Host::start();
    let first = last(&host.go("go depth 9"), "nodes");
    host.go("go depth 9");
    let again = host.go("setoption name Colour value red\nsetoption name Hash value x\ngo depth 9");
    assert_ne!(last(&again, "nodes"), first);
    assert_eq!(last(&host.go("ucinewgame\ngo depth 9"), "nodes"), first);
}

#[test]
fn each_piped_search_gets_its_whole_time() {
    let started = std::time::Instant::now();
    let output = piped(&[], b"go movetime 300\ngo movetime 300\ngo movetime 300\n");
    assert!(output.matches("bestmove").count() == 3 && started.elapsed() >= Duration::from_millis(900));
}

#[test]
fn chess960_is_played_once_it_is_asked_for() {
    let mut host = Host::start();
    let inner = "position fen 1r4kr/8/8/8/8/8/8/1R4KR w HBhb - 0 1";
    let refused = host.go(&format!("{inner}\ngo depth 1"));
    assert!(refused.contains("UCI_Chess960") && refused.ends_with("bestmove 0000\n"), "{refused}");
    let castles = "position startpos moves e2e4 e7e5 g1f3 b8c6 f1c4 g8f6\ngo depth 1 searchmoves e1h1";
    assert!(host.go(castles).contains("bestmove e1g1"));
    assert!(host.go(&format!("setoption name UCI_Chess960 value true\n{castles}")).contains("bestmove e1h1"));
    // The king stays where it is.
    for rights in ["HBhb", "KQkq"] {
        let position = format!("position fen 1r4kr/p6p/8/8/8/8/P6P/1R4KR w {rights} - 0 1");
        assert!(host.go(&format!("{position}\ngo depth 2 searchmoves g1h1")).contains("bestmove g1h1"));
        let output = host.go(&format!("{position} moves g1h1\ngo depth 2 searchmoves b8f8"));
        assert!(output.contains("bestmove b8f8"), "{output}");
    }
}

#[test]
fn a_lost_queen_reads_as_a_lost_game() {
    let script = b"setoption name UCI_ShowWDL value true
        position fen rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNB1KBNR w KQkq - 0 1
        go depth 8\n";
    let output = piped(&[], script);
    let lost: u32 = output.rsplit_once(" wdl ").unwrap().1.split(' ').nth(2).unwrap().parse().unwrap();
    assert!(lost > 980, "{output}");
}

#[test]
fn eval_gives_the_static_value_for_white() {
    let script =
        b"setoption name Evaluator value material\nposition fen 4k3/8/8/8/8/8/8/R3K3 b - - 0 1\neval\n";
    assert_eq!(piped(&[], script), "info string eval 500 cp for White\n");
}

#[test]
fn genfens_gives_whole_fens_that_follow_the_seed_and_the_book() {
    let fens = |command: &str| -> Vec<String> {
        let output = piped(&[command, "quit"], b"");
        output.lines().map(|line| line.strip_prefix("info string genfens ").unwrap().into()).collect()
    };
    let seven = fens("genfens 3 seed 7 book None ");
    assert!(seven.len() == 3 && seven.iter().all(|fen| fen.split(' ').count() == 6) && seven[0] != seven[1]);
    assert_eq!(seven, fens("genfens 3 seed 7 book None extra words"));
    assert_ne!(seven, fens("genfens 3 seed 18446744073709551615 book None"));
    let book = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&book, "4k3/pppp4/8/8/8/8/PPPP4/4K3 w - -\n").unwrap();
    assert!(!fens(&format!("genfens 1 seed 1 book {}", book.path().display()))[0].contains('R'));
}

#[test]
#[cfg(feature = "tune")]
fn each_line_of_spsa_input_is_an_option_that_changes_the_search() {
    let input = piped(&["spsa"], b"");
    assert!(input.contains("futility_margin, int, "), "{input}");
    let options = piped(&[], b"uci\n");
    for line in input.lines() {
        let [name, "int", value, least, most, step, _] = line.split(", ").collect::<Vec<_>>()[..] else {
            panic!("{line}")
        };
        assert!(options.contains(&format!("name {name} type spin default {value} min {least} max {most}\n")));
        let [least, value, most, step] =
            [least, value, most, step].map(|number| number.parse::<i32>().unwrap());
        // A wider range hides an off switch, and a narrower one is a switch.
        assert!(
            [least, value, most].is_sorted() && (3 * step..=20 * step).contains(&(most - least)),
            "{line}"
        );
    }
    let nodes = |setting: &str| last(&piped(&[], format!("{setting}\ngo depth 9\n").as_bytes()), "nodes");
    assert_ne!(nodes(""), nodes("setoption name futility_margin value 150"));
}

#[test]
fn scores_are_those_that_a_chess_player_would_believe() {
    let mut host = Host::start();
    host.ask("setoption name UCI_ShowWDL value true\nisready", "readyok");
    // White's centipawns, and the thousandths of draws.
    let mut read = |board: &str| {
        let output = host.go(&format!("ucinewgame\nposition fen {board} w - - 0 1\ngo nodes 100000"));
        let words: Vec<_> = output.rsplit_once(" score cp ").unwrap().1.split(' ').collect();
        let wdl = words.iter().position(|&word| word == "wdl").unwrap();
        (words[0].parse::<i32>().unwrap(), words[wdl + 2].parse::<i32>().unwrap())
    };
    let ranks = ["r1bqkbnr", "1nbqkbnr", "rnb1kbnr"];
    let up = ranks.map(|rank| read(&format!("{rank}/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR")).0);
    let down =
        ranks.map(|rank| -read(&format!("rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/{}", rank.to_uppercase())).0);
    for leads in [up, down] {
        assert!(leads[0] >= 150 && leads.is_sorted(), "{leads:?}");
    }
    assert!(read("8/8/8/4k3/8/8/1PP5/2K5").0 >= 300);
    // Bishop and knight get their material and a little more, and a certain win the highest score.
    assert!((600..2000).contains(&read("8/8/8/4k3/8/8/8/KBN5").0));
    assert_eq!(read("8/8/8/4k3/8/8/8/KR6").0, 2000);
    for drawn in ["8/8/3k4/8/8/2NN4/3K4/8", "8/5k2/8/7P/8/3B4/3K4/8", "8/8/3k4/8/3n4/8/2RK4/8"] {
        let (lead, draws) = read(drawn);
        assert!(lead.abs() <= 20 && draws == 1000, "{drawn}: {lead}, {draws}");
    }
}
