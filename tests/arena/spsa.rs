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
    lab.assert_fails(&format!("{} --resume", job.replace("--nodes 300", "--nodes 400")), "its limit was");
}

#[test]
fn a_bad_parameter_is_named_with_its_line() {
    let lab = Lab::new();
    lab.write("input.txt", "Threads, int, 2, 1, 9, 1, 0.002\nHash, int, 0, 1, 9, 1, 0.002\n");
    lab.assert_fails("spsa --parameters input.txt", "line 2");
    lab.write("input.txt", "Luck, int, 2, 1, 9, 1, 0.002\n");
    lab.assert_fails("spsa --parameters input.txt", "Luck");
}
