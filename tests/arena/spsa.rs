//! `tercet spsa`, on options that every build has.

use super::*;

#[test]
fn tuning_finds_the_better_end_of_an_option_and_resumes() {
    let lab = Lab::new();
    // Every further line takes nodes from the best one.
    lab.write("input.txt", "MultiPV, int, 12, 1, 24, 10, 0.04\r\n");
    let engine = shlex::try_quote(env!("CARGO_BIN_EXE_tercet-uci")).unwrap();
    let player = format!("uci:{engine},option.Evaluator=heuristic,option.Hash=1");
    let job = &format!("spsa \"{player}\" --parameters input.txt --games 24 --nodes 300 --concurrency 1");
    let tuned = lab.json(job);
    assert!(tuned["played"] == 12 && tuned["parameters"][0]["value"].as_f64().unwrap() < 10.0, "{tuned}");

    lab.assert_fails(job, "--resume");
    assert_eq!(lab.json(&format!("{job} --resume")), tuned);
    lab.assert_fails(
        &format!("{} --resume", job.replace("--nodes 300", "--nodes 400")),
        "the limit was `nodes=300`",
    );
}

#[test]
fn a_bad_parameter_is_named_with_its_line() {
    let lab = Lab::new();
    lab.write("input.txt", "Threads, int, 2, 1, 9, 1, 0.002\nHash, int, 0, 1, 9, 1, 0.002\n");
    lab.assert_fails("spsa --parameters input.txt", "line 2: 0 is not from 1 to 9");
    lab.write("input.txt", "Luck, int, 2, 1, 9, 1, 0.002\n");
    lab.assert_fails("spsa --parameters input.txt", "no such option");
    lab.assert_fails("spsa --parameters input.txt", "option.Luck");
}

const BRIEF: &str = "--parameters input.txt --games 8 --nodes 50 --max-moves 4";
const HASH: &str = "Hash, int, 4, 1, 9, 2, 0.02\n";

#[test]
fn a_tuning_is_not_resumed_with_another_net_book_seed_or_rule() {
    let lab = Lab::new();
    lab.write("input.txt", HASH);
    lab.write("book.pgn", "1. e4 *\n");
    lab.fetch("run-v1/best.safetensors", "net");
    let line = format!("spsa net {BRIEF} --openings book.pgn --resume");
    lab.json(&line);
    let before = lab.read("spsa.json");
    lab.assert_fails(&format!("{line} --seed 1"), "--seed was `0`");
    lab.assert_fails(&format!("{line} --resign 600,3"), "adjudication was");
    lab.write("book.pgn", "1. d4 *\n");
    lab.assert_fails(&line, "--openings was");
    lab.fetch("run-v1-strong/best.safetensors", "net");
    lab.assert_fails(&line, "player 1 was `net (file hash");
    lab.write("input.txt", &HASH.replace('9', "8"));
    lab.assert_fails(&line, "--parameters was");
    assert_eq!(lab.read("spsa.json"), before);
}

#[test]
fn a_state_of_format_1_goes_on_and_gains_a_header() {
    let lab = Lab::new();
    lab.write("input.txt", HASH);
    lab.fetch("jobs-v1", ".");
    let line = format!("spsa material {BRIEF} --resume");
    lab.assert_fails(&line.replace("--games 8", "--games 10"), "--games was `8`");
    assert_eq!(lab.json(&line)["played"], 4);
    lab.assert_fails(&format!("{line} --seed 1"), "--seed was `0`");
}

#[cfg(unix)]
const THREADS: &str = "Threads, int, 2, 1, 3, 1, 0.002\n";

#[cfg(unix)]
#[test]
fn two_tunings_do_not_share_a_file() {
    let lab = Lab::new();
    lab.write("input.txt", THREADS);
    let line = "spsa 'uci:sh mock.sh wait gate' --parameters input.txt --games 2 --depth 1 --openings startpos --resume";
    let mut first = lab.command(line).stdout(std::process::Stdio::null()).spawn().unwrap();
    wait_until("the first plays", || lab.path("gate.asked").exists());
    lab.assert_fails(line, "another process is writing spsa.json");
    lab.write("gate", "");
    assert!(first.wait().unwrap().success());
}

#[cfg(unix)]
#[test]
fn forfeits_are_counted_and_nothing_but_forfeits_is_an_error() {
    let lab = Lab::new();
    lab.write("input.txt", THREADS);
    let flags = "--parameters input.txt --games 2 --depth 1 --openings startpos";
    lab.assert_fails(&format!("spsa 'uci:sh mock.sh crash' {flags}"), "was forfeited");
    assert!(!lab.path("spsa.json").exists());
    assert_eq!(lab.json(&format!("spsa 'uci:sh mock.sh crash-once mark' {flags}"))["forfeits"], 1);
}
