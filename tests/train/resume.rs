//! Stopping, resuming, repeating and replacing a run.

use super::*;

#[test]
fn killed_and_interrupted_runs_end_as_an_unbroken_one_does() {
    for backend in BACKENDS {
        let settings = format!(
            "train.backend={backend} train.steps=400 train.log_every=14 train.checkpoint_every=60 --resume"
        );
        let whole = TempDir::new().unwrap();
        let broken = TempDir::new().unwrap();
        assert_eq!(json(&mut train(whole.path(), &settings))["resumed_from"], 0);

        let mut cut_short = 0;
        for (count, name) in [(1, "KILL"), (5, "KILL"), (8, "INT"), (13, "KILL")] {
            let mut child = started(train(broken.path(), &settings), broken.path(), count);
            signal(&child, name);
            cut_short += usize::from(!child.wait().unwrap().success());
        }
        assert!(cut_short > 0, "the run ended before any signal came");
        assert!(json(&mut train(broken.path(), &settings))["resumed_from"].as_u64().unwrap() >= 120);
        assert_eq!(json(&mut train(broken.path(), &settings))["resumed_from"], 400);
        assert_eq!(metrics(whole.path()), metrics(broken.path()));
        for file in ["final.safetensors", "best.safetensors"] {
            assert!(is_same(file, whole.path(), broken.path()), "{file}");
        }
    }
}

#[test]
fn ctrl_c_saves_and_a_folder_in_use_is_refused() {
    let run = TempDir::new().unwrap();
    let settings = "train.steps=100000000 train.log_every=5 train.checkpoint_every=0 --resume";
    let mut child = started(train(run.path(), settings), run.path(), 1);
    let second = train(run.path(), settings).output().unwrap();
    signal(&child, "INT");
    assert_eq!(child.wait().unwrap().code(), Some(130));
    assert!(stderr(&second).contains("in use by another"), "{}", stderr(&second));
    assert_eq!(names(run.path().join("checkpoints")).len(), 2);
    score(run.path(), QUEEN_UP);
}

#[test]
fn a_run_under_nohup_outlives_its_terminal() {
    let run = TempDir::new().unwrap();
    let mut command = Command::new("nohup");
    command.arg(TERCET).args(train(run.path(), "train.steps=100000000 train.log_every=20").get_args());
    let mut child = started(command, run.path(), 1);
    signal(&child, "HUP");
    let before = lines_logged(run.path());
    run_until(&mut child, || lines_logged(run.path()) >= before + 10);
    child.kill().and_then(|()| child.wait()).unwrap();
}

#[test]
fn a_run_is_replaced_only_on_request_and_resumed_only_as_it_was() {
    let folder = TempDir::new().unwrap();
    let run = folder.path();
    let checkpoint = folder.path().join("final.safetensors");
    json(&mut train(run, "train.checkpoint_every=10"));
    let first = fs::read(&checkpoint).unwrap();
    assert!(!String::from_utf8_lossy(&first).contains(env!("CARGO_TARGET_TMPDIR")));
    fs::write(run.join("notes.txt"), "mine").unwrap();

    refused(&mut train(run, ""), &["already holds a run", "--resume"]);
    refused(
        &mut train(run, "train.checkpoint_every=10 objective.kappa=1 --resume"),
        &["objective.kappa was 0.2, and is now 1.0"],
    );
    refused(
        &mut train(run, &format!("train.checkpoint_every=10 --games {THREE_GAMES} --resume")),
        &["data differs", "clean.pgn"],
    );
    refused(&mut train(run, "--games missing.pgn --overwrite"), &["cannot read", "missing.pgn"]);
    for own in [run.join("config.toml"), run.into()] {
        assert_eq!(json(Command::new(TERCET).arg("train").arg(own).arg("--resume"))["resumed_from"], 30);
    }
    assert!(fs::read(&checkpoint).unwrap() == first);

    fs::create_dir_all(run.join("comparisons")).unwrap();
    fs::write(run.join("comparisons/1-0123456789abcdef.json"), "{}").unwrap();
    let mine = [".partial-download.zip", "checkpoints/.partial-backup", "comparisons/mine.json"];
    mine.iter().for_each(|name| fs::write(run.join(name), "mine").unwrap());
    json(&mut train(run, "--seed 2 --overwrite"));
    assert!(mine.iter().all(|name| run.join(name).exists()) && run.join("report.html").exists());
    assert_eq!(names(run.join("comparisons")), ["mine.json"]);
    assert!(fs::read(&checkpoint).unwrap() != first);
    assert!(names(run.join("checkpoints")).len() == 1 && run.join("notes.txt").exists());
}

#[test]
fn a_write_that_fails_loses_nothing() {
    let folder = TempDir::new().unwrap();
    let run = folder.path();
    let settings = "train.checkpoint_every=10 --resume";
    json(&mut train(run, settings));
    let whole = fs::read(run.join("final.safetensors")).unwrap();
    fs::remove_file(run.join("final.safetensors")).unwrap();

    // A limit on file size stands in for a full disk.
    let command = train(run, settings);
    let mut limited = Command::new("sh");
    limited.args(["-c", "trap '' XFSZ; ulimit -f 20; exec \"$0\" \"$@\"", TERCET]).args(command.get_args());
    refused(&mut limited, &["cannot write", "final.safetensors"]);
    assert!(!names(run.into()).iter().any(|name| name.contains("final") || name.contains("partial")));
    assert_eq!(json(&mut train(run, settings))["resumed_from"], 20);
    assert!(fs::read(run.join("final.safetensors")).unwrap() == whole);
}

#[test]
fn damaged_files_do_not_block_a_resume() {
    let whole = TempDir::new().unwrap();
    let settings = format!("--games {THREE_GAMES} train.checkpoint_every=10 --resume");
    json(&mut train(whole.path(), &settings));
    let newest = "checkpoints/step-00000020";
    let oldest = "checkpoints/step-00000010.safetensors";
    let damaged = |files: &[&str]| {
        let run = TempDir::new().unwrap();
        copy(whole.path(), run.path());
        for file in files {
            let mut bytes = fs::read(run.path().join(file)).unwrap();
            bytes.splice(bytes.len() - 30.., *b"\0\xff\n");
            fs::write(run.path().join(file), bytes).unwrap();
        }
        run
    };
    for (files, resumed_from) in [
        (&["best.safetensors"][..], 30),
        (&["metrics.jsonl"], 30),
        (&["final.safetensors", "best.safetensors", "metrics.jsonl"], 20),
        (&["final.safetensors", &format!("{newest}.safetensors")], 10),
        (&["final.safetensors", &format!("{newest}.optimiser")], 10),
    ] {
        let run = damaged(files);
        let outcome = json(&mut train(run.path(), &settings));
        assert_eq!((&outcome["resumed_from"], &outcome["samples"]), (&resumed_from.into(), &7680.into()));
        assert!(["final.safetensors", "best.safetensors"].iter().all(|file| is_same(
            file,
            whole.path(),
            run.path()
        )));
        assert!(resumed_from == 30 || metrics(run.path()) == metrics(whole.path()), "{files:?}");
    }
    let run = damaged(&["final.safetensors", &format!("{newest}.safetensors"), oldest]);
    refused(&mut train(run.path(), &settings), &["step-00000020.safetensors", "cut short"]);
    assert!(run.path().join(oldest).exists());
}

#[test]
fn overwriting_deletes_no_input_of_the_new_run() {
    let folder = TempDir::new().unwrap();
    let run = folder.path();
    let name = folder.path().display();
    json(&mut train(run, &format!("--games {THREE_GAMES} train.checkpoint_every=10")));
    std::os::unix::fs::symlink("best.safetensors", run.join("link")).unwrap();
    fs::create_dir(run.join("comparisons"))
        .and_then(|()| fs::copy(THREE_GAMES, run.join("comparisons/a.pgn")))
        .unwrap();
    fs::copy(THREE_GAMES, run.join("compare.json")).unwrap();
    let before = names(run.into());
    for (settings, input) in [
        (format!("train.init={name}"), "`train.init`"),
        (format!("train.init={name}/link"), "`train.init`"),
        (format!("rating.games=2 rating.opponent={name}"), "`rating.opponent`"),
        (
            format!("rating.games=2 rating.opponent={name}/checkpoints/step-00000010.safetensors,depth=1"),
            "`rating.opponent`",
        ),
        (format!("--games {name}/compare.json"), "`data.games`"),
        (format!("extends={name}"), "the config"),
    ] {
        refused(&mut train(run, &format!("{settings} --overwrite")), &[input, "would delete"]);
    }
    assert_eq!(names(run.into()), before);

    fs::copy(run.join("final.safetensors"), run.join("kept.safetensors")).unwrap();
    json(&mut train(
        run,
        &format!("--games {name}/comparisons/a.pgn train.init={name}/kept.safetensors --overwrite"),
    ));
    json(Command::new(TERCET).arg("train").arg(run).args(["--overwrite", "-o"]).arg(run));
}

#[test]
fn a_timed_run_that_was_killed_is_repeated_to_the_byte_by_its_config() {
    let timed = TempDir::new().unwrap();
    let again = TempDir::new().unwrap();
    let settings = "--seconds 2 train.log_every=5 train.checkpoint_every=10 train.keep_last=1 --resume";
    let mut child = started(train(timed.path(), settings), timed.path(), 1);
    signal(&child, "INT");
    child.wait().unwrap();
    let size = || fs::metadata(timed.path().join("metrics.jsonl")).unwrap().len();
    let stopped_at = size();
    let has_gone_on = || size() > stopped_at + 2000 || timed.path().join("final.safetensors").exists();
    let mut child = started_until(train(timed.path(), settings), has_gone_on);
    child.kill().and_then(|()| child.wait()).unwrap();
    let outcome = json(Command::new(TERCET).arg("train").arg(timed.path()).arg("--resume"));
    assert!(
        outcome["resumed_from"].as_u64() > Some(0) && outcome["seconds"].as_f64() > Some(1.0),
        "{outcome}"
    );
    assert_eq!(json(&mut train(timed.path(), settings))["resumed_from"], outcome["steps"]);
    refused(
        &mut train(timed.path(), &settings.replace("seconds 2", "seconds 3")),
        &["train.seconds was 2.0"],
    );

    json(Command::new(TERCET).arg("train").arg(timed.path().join("config.toml")).arg("-o").arg(again.path()));
    for file in ["final.safetensors", "best.safetensors", "config.toml"] {
        assert!(is_same(file, timed.path(), again.path()), "{file}");
    }
    // The two were started from different config files, and their manifests differ in that alone.
    let [timed_manifest, manifest_again] = [&timed, &again].map(|run| {
        let text = fs::read(run.path().join("run.json")).unwrap();
        let mut manifest: serde_json::Value = serde_json::from_slice(&text).unwrap();
        manifest["started_from"].take();
        manifest
    });
    assert_eq!(timed_manifest, manifest_again);
    assert_eq!(metrics(timed.path()), metrics(again.path()));
}

#[test]
fn a_run_is_not_resumed_from_another_net_of_the_same_name() {
    let [a, b, run] = [(); 3].map(|()| TempDir::new().unwrap());
    json(&mut train(a.path(), "--seed 1"));
    json(&mut train(b.path(), "--seed 2"));
    let from = |net: &TempDir| {
        train(run.path(), &format!("--resume train.init={}/final.safetensors", net.path().display()))
    };
    json(&mut from(&a));
    refused(&mut from(&b), &["train.init was `hash"]);
    assert_eq!(json(&mut from(&a))["resumed_from"], 30);
}

/// The first release stopped these runs, and gave the same scores. The losses pin the optimiser's state.
#[test]
fn run_folders_of_format_1_still_play_and_resume() {
    for (fixture, before, loss) in
        [("tests/data/run-v1", 122, 1.948_854), ("tests/data/run-v1-strong", 1023, 2.875_459)]
    {
        let run = TempDir::new().unwrap();
        assert_eq!(score(Path::new(fixture), QUEEN_UP), before);
        copy(Path::new(fixture), run.path());
        let resumed = json(Command::new(TERCET).arg("train").arg(run.path()).args([
            "--games",
            THREE_GAMES,
            "--resume",
        ]));
        assert_eq!((&resumed["resumed_from"], &resumed["steps"]), (&20.into(), &30.into()));
        let found = metrics(run.path()).pop().unwrap()["loss"].as_f64().unwrap();
        assert!((found - loss).abs() < 1e-4, "{fixture}: {found}");
    }
}

#[test]
fn a_run_goes_on_with_files_that_its_release_read_otherwise() {
    let cases = [
        ("tests/data/scored/plain.plain", "hash", true),
        ("tests/data/placeholders/tcec.pgn", "score_hash", true),
        ("tests/data/placeholders/tcec.pgn", "hash", false),
        ("tests/data/store-v2.store", "score_hash", false),
    ];
    for (games, differing, goes_on) in cases {
        let folder = TempDir::new().unwrap();
        let run = folder.path();
        let settings = format!("--games {games} train.checkpoint_every=10 data.skip_plies=0 --resume");
        json(&mut train(run, &settings));
        for last in [
            "final.safetensors",
            "checkpoints/step-00000030.safetensors",
            "checkpoints/step-00000030.optimiser",
        ] {
            let _ = fs::remove_file(run.join(last));
        }
        let mut manifest: Value = serde_json::from_slice(&fs::read(run.join("run.json")).unwrap()).unwrap();
        manifest["sources"][0][differing] = "0123456789abcdef".into();
        fs::write(run.join("run.json"), manifest.to_string()).unwrap();
        refused(&mut train(run, &settings), &["data differs"]);

        manifest.as_object_mut().unwrap().remove("reader");
        fs::write(run.join("run.json"), manifest.to_string()).unwrap();
        if goes_on {
            let outcome = json(&mut train(run, &settings));
            assert_eq!((&outcome["resumed_from"], &outcome["steps"]), (&20.into(), &30.into()), "{games}");
            assert!(outcome["warnings"].to_string().contains("read its games otherwise"), "{outcome}");
            json(&mut train(run, &settings));
        } else {
            refused(&mut train(run, &settings), &["data differs"]);
        }
    }
}
