//! `tercet train` and `tercet demo`, as a user runs them.
#![cfg(unix)]

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Output, Stdio};
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use serde_json::Value;
use tempfile::TempDir;

const TERCET: &str = env!("CARGO_BIN_EXE_tercet");
const BACKENDS: &[&str] = if cfg!(feature = "libtorch") { &["libtorch", "fused"] } else { &["fused"] };
const THREE_GAMES: &str = "tests/data/pgn-forms/clean.pgn";

/// The bundled games as a store, which opens faster than their PGN.
static STORE: LazyLock<PathBuf> = LazyLock::new(|| {
    let store = Path::new(env!("CARGO_TARGET_TMPDIR")).join("bundled.store");
    let pgn = fs::read_dir("data")
        .unwrap()
        .flatten()
        .find(|entry| entry.file_name().to_string_lossy().starts_with("games."));
    json(Command::new(TERCET).arg("prepare").arg(pgn.unwrap().path()).arg("-o").arg(&store));
    store
});

/// A small run in `out`; later arguments override these.
fn train(out: &Path, arguments: &str) -> Command {
    let mut command = Command::new(TERCET);
    command.args(["train", "default", "--out"]).arg(out);
    for setting in
        ["model.hidden=[16,8]", "train.batch=256", "train.steps=30", "train.threads=2", "train.backend=fused"]
    {
        command.args(["--set", setting]);
    }
    if !arguments.contains("--games") {
        command.arg("--games").arg(&*STORE);
    }
    for word in arguments.split_whitespace() {
        command.args(word.contains('=').then_some("--set")).arg(word);
    }
    command
}

fn stderr(output: &Output) -> String {
    String::from_utf8_lossy(&output.stderr).into_owned()
}

#[track_caller]
fn json(command: &mut Command) -> Value {
    let output = command.arg("--json").output().unwrap();
    assert!(output.status.success(), "{}", stderr(&output));
    serde_json::from_slice(&output.stdout).unwrap()
}

#[track_caller]
fn refused(command: &mut Command, parts: &[&str]) {
    let output = command.output().unwrap();
    assert_eq!(output.status.code(), Some(1), "{}", stderr(&output));
    assert!(parts.iter().all(|part| stderr(&output).contains(part)), "{}", stderr(&output));
}

fn lines(path: PathBuf) -> Vec<Value> {
    fs::read_to_string(path).unwrap().lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// The metrics, less what depends on the clock.
fn metrics(run: &Path) -> Vec<Value> {
    let mut lines = lines(run.join("metrics.jsonl"));
    lines.iter_mut().for_each(|line| line.as_object_mut().unwrap().retain(|key, _| !key.contains("second")));
    lines
}

fn score(player: &Path, fen: &str) -> i64 {
    json(Command::new(TERCET).arg("eval").arg(player).args(["--fen", fen]))["score"].as_i64().unwrap()
}

fn names(folder: PathBuf) -> Vec<String> {
    let mut names: Vec<_> = fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().file_name().into_string().unwrap())
        .collect();
    names.sort();
    names
}

/// Starts a run and returns once it has logged `count` lines.
fn started(mut command: Command, run: &Path, count: usize) -> Child {
    let mut child = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    let deadline = Instant::now() + Duration::from_secs(300);
    while fs::read_to_string(run.join("metrics.jsonl")).unwrap_or_default().lines().count() < count {
        assert!(child.try_wait().unwrap().is_none() && Instant::now() < deadline, "the run ended or hung");
        std::thread::sleep(Duration::from_millis(2));
    }
    child
}

fn signal(child: &Child, name: &str) {
    Command::new("sh").args(["-c", &format!("kill -{name} {}", child.id())]).status().unwrap();
}

const QUEEN_UP: &str = "rnb1kbnr/pppp1ppp/8/4p3/4P3/5N2/PPPP1PPP/RNBQKB1R w KQkq - 0 3";

#[test]
fn the_demo_learns_to_beat_material() {
    let folder = TempDir::new().unwrap();
    let mut command = Command::new(TERCET);
    command.current_dir(&folder).args(["demo", "--games", "30", "--set", "train.steps=1200"]);
    let demo = json(command.args(["--set", "model.hidden=[32,16]", "--set", "optimiser.learning_rate=0.01"]));
    assert_eq!(demo["checkpoint"], "runs/demo/final.safetensors");
    assert!(demo["match"]["score"].as_f64().unwrap() > 0.6, "{demo}");
    assert!(demo["validation_accuracy"].as_f64().unwrap() > 0.83, "{demo}");
    let value = |piece: &str| demo["piece_values"][piece].as_i64().unwrap();
    assert!((60..150).contains(&value("pawn")), "{demo}");
    assert!(
        value("pawn") < value("knight") && value("knight") < value("rook") && value("rook") < value("queen")
    );
    assert!(demo["quantisation"]["max_centipawns"].as_f64().unwrap() < 5.0, "{demo}");

    let run = folder.path().join("runs/demo");
    assert!(score(&run, QUEEN_UP) > 300);
    let metrics = metrics(&run);
    assert!(metrics[0]["loss_ranking"].as_f64() > metrics[5]["loss_ranking"].as_f64());
    assert!(fs::read_to_string(run.join("report.html")).unwrap().contains("material"));
}

#[test]
fn killed_and_interrupted_runs_end_as_an_unbroken_one_does() {
    for backend in BACKENDS {
        let settings = format!(
            "train.backend={backend} train.steps=400 train.log_every=14 train.checkpoint_every=60 --resume"
        );
        let (whole, broken) = (TempDir::new().unwrap(), TempDir::new().unwrap());
        assert_eq!(json(&mut train(whole.path(), &settings))["resumed_from"], 0);

        for (count, name) in [(1, "KILL"), (5, "KILL"), (8, "INT"), (13, "KILL")] {
            let mut child = started(train(broken.path(), &settings), broken.path(), count);
            signal(&child, name);
            child.wait().unwrap();
        }
        assert!(json(&mut train(broken.path(), &settings))["resumed_from"].as_u64().unwrap() >= 120);
        assert_eq!(json(&mut train(broken.path(), &settings))["resumed_from"], 400);
        assert_eq!(metrics(whole.path()), metrics(broken.path()));
        for file in ["final.safetensors", "best.safetensors"] {
            assert!(
                fs::read(whole.path().join(file)).unwrap() == fs::read(broken.path().join(file)).unwrap(),
                "{file}"
            );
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
    command.arg(TERCET).args(train(run.path(), "train.steps=600 train.log_every=20").get_args());
    let mut child = started(command, run.path(), 1);
    signal(&child, "HUP");
    assert!(child.wait().unwrap().success());
}

#[test]
fn a_run_is_replaced_only_on_request_and_resumed_only_as_it_was() {
    let folder = TempDir::new().unwrap();
    let (run, checkpoint) = (folder.path(), folder.path().join("final.safetensors"));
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
    refused(&mut train(run, "--games missing.pgn --overwrite"), &["missing.pgn"]);
    let own_config = json(Command::new(TERCET).arg("train").arg(run.join("config.toml")).arg("--resume"));
    assert_eq!(own_config["resumed_from"], 30);
    assert!(fs::read(&checkpoint).unwrap() == first);

    json(&mut train(run, "--seed 2 --overwrite"));
    assert!(fs::read(&checkpoint).unwrap() != first);
    assert!(names(run.join("checkpoints")).is_empty() && run.join("notes.txt").exists());
}

#[test]
fn the_last_checkpoints_and_the_best_are_kept_and_rated() {
    let run = TempDir::new().unwrap();
    let settings =
        "train.checkpoint_every=6 train.keep_last=2 rating.games=2 rating.nodes=50 rating.opponent=material";
    json(&mut train(
        run.path(),
        &format!("{settings} optimiser.schedule=constant optimiser.learning_rate=0.1"),
    ));
    let kept = ["18.optimiser", "18.safetensors", "24.optimiser", "24.safetensors"]
        .map(|end| format!("step-000000{end}"));
    assert_eq!(names(run.path().join("checkpoints")), kept);
    let rated: Vec<_> =
        lines(run.path().join("ratings.jsonl")).iter().map(|line| line["step"].as_u64().unwrap()).collect();
    assert_eq!(rated, [6, 12, 18, 24, 30]);

    let loss = |line: &Value| line["validation_loss"].as_f64().unwrap();
    let lowest = metrics(run.path()).into_iter().min_by(|a, b| loss(a).total_cmp(&loss(b))).unwrap();
    let best = fs::read(run.path().join("best.safetensors")).unwrap();
    assert!(String::from_utf8_lossy(&best).contains(&format!("\\\"step\\\":{},", lowest["step"])));
}

#[test]
fn a_loss_that_is_not_finite_names_its_step() {
    for backend in BACKENDS {
        let run = TempDir::new().unwrap();
        let settings = format!("train.backend={backend} optimiser.method=sgd optimiser.learning_rate=1e30");
        refused(&mut train(run.path(), &settings), &["not finite at step 2"]);
        assert!(!run.path().join("final.safetensors").exists());
    }
    // Weights that grow slowly are caught at a checkpoint, and the one before survives.
    let run = TempDir::new().unwrap();
    let settings = "optimiser.learning_rate=3 optimiser.weight_decay=1 optimiser.schedule=constant train.checkpoint_every=1";
    refused(&mut train(run.path(), settings), &["diverged at step", "last good checkpoint"]);
    score(run.path(), QUEEN_UP);
}

#[test]
fn a_write_that_fails_or_a_damaged_checkpoint_loses_nothing() {
    let folder = TempDir::new().unwrap();
    let (run, settings) = (folder.path(), "train.checkpoint_every=10 --resume");
    json(&mut train(run, settings));
    let whole = fs::read(run.join("final.safetensors")).unwrap();
    fs::remove_file(run.join("final.safetensors")).unwrap();

    // A limit on file size stands in for a full disk.
    let command = train(run, settings);
    let mut limited = Command::new("sh");
    limited.args(["-c", "trap '' XFSZ; ulimit -f 20; exec \"$0\" \"$@\"", TERCET]).args(command.get_args());
    refused(&mut limited, &["cannot write", "final.safetensors"]);
    assert!(!names(run.into()).iter().any(|name| name.contains("final") || name.contains("partial")));

    let newest = run.join("checkpoints/step-00000020.safetensors");
    fs::write(&newest, &whole[..whole.len() / 2]).unwrap();
    refused(&mut train(run, settings), &["step-00000020.safetensors", "cut short"]);
    fs::remove_file(newest).unwrap();
    assert_eq!(json(&mut train(run, settings))["resumed_from"], 10);
    assert!(fs::read(run.join("final.safetensors")).unwrap() == whole);
}

#[test]
fn a_run_can_start_from_another() {
    let (base, tuned) = (TempDir::new().unwrap(), TempDir::new().unwrap());
    json(&mut train(base.path(), "train.steps=200 optimiser.learning_rate=0.02"));
    let settings = format!("train.init={} train.steps=1 optimiser.learning_rate=1e-9", base.path().display());
    refused(
        &mut train(tuned.path(), &format!("{settings} model.hidden=[4]")),
        &["train.init", "hidden = [16, 8]"],
    );
    json(&mut train(tuned.path(), &settings));
    assert!(score(base.path(), QUEEN_UP) > 100);
    assert_eq!(score(base.path(), QUEEN_UP), score(tuned.path(), QUEEN_UP));
}

#[test]
fn every_shipped_config_trains_on_three_games_and_plays() {
    for config in names("configs".into()) {
        let folder = TempDir::new().unwrap();
        let mut command = Command::new(TERCET);
        command
            .args(["train", &format!("configs/{config}"), "--games", THREE_GAMES, "--steps", "3", "--out"])
            .arg(folder.path());
        let run = json(command.args([
            "--set",
            "model.hidden=[24,17,5]",
            "--set",
            &format!("train.backend={}", BACKENDS[0]),
        ]));
        let search = if config == "policy.toml" { "policy" } else { "full" };
        let player = format!("{},search={search}", run["checkpoint"].as_str().unwrap());
        let result =
            json(Command::new(TERCET).args(["match", &player, "material", "--games", "2", "--depth", "1"]));
        assert_eq!(result["games"], 2, "{config}");
    }
}

#[test]
fn a_config_reads_alike_from_a_windows_editor() {
    let folder = TempDir::new().unwrap();
    fs::copy(THREE_GAMES, folder.path().join("my games.pgn")).unwrap();
    let text = "\u{feff}[data]\r\ngames = ['my games.pgn']\r\n[train]\r\nsteps = 2\r\nbatch = 7\r\nbackend = 'fused'\r\n";
    let config = folder.path().join("run.toml");
    fs::write(&config, text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>()).unwrap();
    let run = json(Command::new(TERCET).arg("train").arg(config).arg("--out").arg(folder.path().join("run")));
    assert_eq!((&run["samples"], &run["games"]), (&14.into(), &3.into()));
}

#[test]
fn a_run_folder_of_format_1_still_plays_and_resumes() {
    let (fixture, run) = (Path::new("tests/data/run-v1"), TempDir::new().unwrap());
    assert_eq!(score(fixture, QUEEN_UP), 122);
    Command::new("cp").arg("-R").arg(fixture.join(".")).arg(run.path()).status().unwrap();
    let mut command = Command::new(TERCET);
    let resumed = json(command.arg("train").arg(run.path().join("config.toml")).args([
        "--games",
        THREE_GAMES,
        "--resume",
    ]));
    assert_eq!((&resumed["resumed_from"], &resumed["steps"]), (&20.into(), &30.into()));
}
