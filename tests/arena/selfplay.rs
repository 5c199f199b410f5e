//! `tercet selfplay`.

use super::*;

#[test]
fn a_store_depends_on_the_seed_alone_and_can_be_extended() {
    let lab = Lab::new();
    let line = "selfplay heuristic --nodes 60";
    let whole = lab.json(&format!("{line} --games 12 -o one --concurrency 1"));
    assert_eq!(whole["scored"].as_u64().unwrap(), whole["plies"].as_u64().unwrap() - 12 * 4);
    assert!(whole["games"] == 12 && whole["without_outcome"] == 0 && !lab.path("one.resume").exists());
    lab.json(&format!("{line} --games 7 -o five --concurrency 5"));
    lab.assert_fails(&format!("{line} --games 12 -o five"), "--resume");
    lab.assert_fails(&format!("{line} --games 12 -o five --resume --seed 1"), "--seed was `0`");
    assert_eq!(lab.json(&format!("{line} --games 12 -o five --concurrency 5 --resume"))["resumed_from"], 7);
    assert_eq!(lab.bytes("one"), lab.bytes("five"));

    lab.json(&format!("{line} --games 12 -o other --seed 1"));
    assert_eq!(lab.json("prepare one other -o both")["games"], 24);
    lab.assert_fails(&format!("{line} -o mock.sh --resume"), "not a game store");
}

#[test]
fn a_finished_store_is_extended_by_its_own_job_alone() {
    let lab = Lab::new();
    lab.fetch("run-v1/best.safetensors", "net");
    let line = "selfplay net --depth 1 --max-moves 1 --resume";
    lab.json(&format!("{line} --games 2 -o own/1.store"));
    lab.json(&format!("{line} --games 2 -o own/2.store --seed 2"));
    assert_eq!(lab.json("prepare own -o all.store")["games"], 4);
    let extend = format!("{line} --games 4 -o own/1.store");
    let before = lab.bytes("own/1.store");

    // No score gets this far, so the games alone would not tell.
    lab.assert_fails(&format!("{extend} --stop-at 32000"), "--stop-at was `none`");
    lab.fetch("run-v1-strong/best.safetensors", "net");
    lab.assert_fails(&extend, "player 1 was `net (file hash");
    lab.fetch("run-v1/best.safetensors", "net");
    assert_eq!(lab.bytes("own/1.store"), before);
    assert_eq!(lab.json(&extend)["resumed_from"], 2);

    fs::copy(lab.path("own/2.store"), lab.path("own/1.store")).unwrap();
    lab.assert_fails(&extend, "cannot extend");
    lab.assert_fails(&format!("{line} -o all.store"), "cannot extend");
}

#[test]
fn an_unfinished_store_of_format_1_goes_on() {
    let lab = Lab::new();
    lab.fetch("jobs-v1", ".");
    let line = "selfplay material --depth 1 --max-moves 2 --games 8 -o own.store --resume";
    lab.assert_fails(&format!("{line} --seed 1"), "--seed was `0`");
    let result = lab.json(line);
    assert_eq!((&result["resumed_from"], &result["games"]), (&json!(5), &json!(8)));
}

#[test]
fn scores_are_whites_and_only_an_earned_result_is_kept() {
    let lab = Lab::new();
    lab.write("mate.epd", "k2r4/8/8/8/8/8/5PPP/6K1 b - -\n");
    let play = |name: &str, more: &str| {
        lab.json(&format!("selfplay material --depth 2 --random-plies 0 -o {name} {more}"));
        lab.exported(name)
    };
    let mated = play("mated", "--games 1 --openings mate.epd");
    assert!(mated.contains("{[%eval #-1]} 1... Rd1# 0-1"), "{mated}");
    lab.write("ahead.epd", "kq6/pp6/8/8/8/8/5PPP/6K1 b - -\n");
    let stopped = play("stopped", "--games 1 --openings ahead.epd --stop-at 450");
    assert!(
        stopped.contains("{[%eval -7.") && stopped.ends_with(" *  ") && !stopped.contains(" 2. "),
        "{stopped}"
    );
    let capped = lab.json("selfplay material --depth 1 --games 5 --max-moves 3 -o capped");
    assert_eq!(["plies", "scored", "without_outcome"].map(|key| capped[key].clone()), [50, 30, 5]);
    assert_eq!(lab.exported("capped").matches("[%given]").count(), 20);
    let strayed = lab.json("selfplay material --depth 1 --games 5 --random-share 0.5 -o strayed");
    assert_eq!(strayed["without_outcome"], 5);
}

#[test]
fn games_differ_until_the_starts_run_out() {
    let lab = Lab::new();
    let line =
        "selfplay default,search=policy --openings startpos --random-plies 1 --max-moves 1 -o s --resume";
    assert!(!warns(&lab.json(&format!("{line} --games 20")), "run out"));
    assert!(warns(&lab.json(&format!("{line} --games 21")), "run out"));
    assert_eq!(lab.json("prepare s -o distinct")["games"], 20);
}

#[test]
fn play_starts_from_real_games_or_chess960() {
    let lab = Lab::new();
    lab.json("match random random --openings startpos --games 4 --max-moves 40 --pgn real.pgn");
    lab.json("prepare real.pgn -o real.store");
    let line = "selfplay material --depth 1 --games 24 --max-moves 1 --random-plies 0";
    for (name, from) in
        [("a", "--from-games real.pgn"), ("b", "--openings real.store"), ("c", "--openings real.pgn")]
    {
        lab.json(&format!("{line} -o {name} {from}"));
        assert_eq!(lab.bytes(name), lab.bytes("a"));
    }
    lab.exported("a");
    let numbers: Vec<u32> =
        lab.tags("a.pgn", "FEN").iter().map(|fen| fen.rsplit(' ').next().unwrap().parse().unwrap()).collect();
    assert!(
        numbers.iter().any(|&number| number < 15) && numbers.iter().any(|&number| number > 25),
        "{numbers:?}"
    );
    lab.json(&format!("{line} -o shuffled --openings chess960"));
    assert!(lab.exported("shuffled").matches("[Variant \"fischerandom\"]").count() > 20);
}

#[test]
fn a_time_ends_play_and_a_clock_is_refused() {
    let lab = Lab::new();
    let result = lab.json("selfplay material --depth 1 --seconds 0.2 -o s");
    assert!(result["games"].as_u64() > Some(0) && result["seconds"].as_f64() >= Some(0.2), "{result}");
    lab.assert_fails("selfplay material,movetime=5 -o t", "nodes or a depth");
}

#[cfg(unix)]
#[test]
fn an_interrupted_or_killed_job_resumes_to_the_same_store() {
    let lab = Lab::new();
    let line = "selfplay material --depth 1 --max-moves 4 --concurrency 2";
    for name in ["INT", "KILL"] {
        let mut endless = lab.command(&format!("{line} --games 1000000000 -o {name}"));
        let mut child = endless.stderr(std::process::Stdio::null()).spawn().unwrap();
        let unfinished = lab.path(&format!("{name}.resume"));
        wait_until("games are kept", || unfinished.metadata().is_ok_and(|file| file.len() > 2000));
        signal(&child, name);
        assert_eq!(child.wait().unwrap().code(), (name == "INT").then_some(130));
        // No game takes less room than this.
        let games = unfinished.metadata().unwrap().len() / 40;
        lab.assert_fails(&format!("{line} -o {name} --resume --stop-at 9"), "--stop-at was `none`");
        let resumed = lab.json(&format!("{line} --games {games} -o {name} --resume"));
        assert!(resumed["resumed_from"].as_u64() > Some(0));
        lab.json(&format!("{line} --games {games} -o whole-{name}"));
        assert_eq!(lab.bytes(name), lab.bytes(&format!("whole-{name}")));
    }
}

#[cfg(unix)]
#[test]
fn an_outside_engine_plays_and_its_faults_earn_no_result() {
    let lab = Lab::new();
    let flags = "--openings startpos --random-plies 0 --depth 2 --concurrency 1";
    let result = lab.json(&format!("selfplay 'uci:sh mock.sh crash-once mark' {flags} --games 2 -o s"));
    assert_eq!(["scored", "failures", "without_outcome"].map(|key| result[key].clone()), [8, 1, 1]);
    assert!(lab.exported("s").contains("1. Nf3 {[%eval -0.07]}"));
    lab.assert_fails(&format!("selfplay 'uci:sh mock.sh illegal' {flags} --games 2 -o t"), "every game");
}
