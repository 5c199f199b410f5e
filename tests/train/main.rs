//! `tercet train`, `tercet demo` and `tercet sweep`, as a user runs them.
#![cfg(unix)]

mod import;
mod newcomer;
mod outputs;
mod resume;
mod sources;
mod sweep;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Output, Stdio};
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use serde_json::Value;
use tempfile::TempDir;

const TERCET: &str = env!("CARGO_BIN_EXE_tercet");
const BACKENDS: &[&str] = if cfg!(feature = "libtorch") { &["libtorch", "fused"] } else { &["fused"] };
const SMALL: &str = "tests/data/small.toml";
const THREE_GAMES: &str = "tests/data/pgn-forms/clean.pgn";

/// The bundled games as a store, which opens faster than their PGN.
static STORE: LazyLock<PathBuf> = LazyLock::new(|| {
    let store = Path::new(env!("CARGO_TARGET_TMPDIR")).join("bundled.store");
    let pgn = fs::read_dir("data")
        .unwrap()
        .flatten()
        .find(|entry| entry.file_name().to_string_lossy().starts_with("games."));
    json(
        Command::new(TERCET).arg("prepare").arg(pgn.unwrap().path()).args(["--overwrite", "-o"]).arg(&store),
    );
    store
});

/// Short games of the shipped net, with its scores.
static SCORED: LazyLock<PathBuf> = LazyLock::new(|| {
    let store = Path::new(env!("CARGO_TARGET_TMPDIR")).join("scored.store");
    let _ = fs::remove_file(&store);
    let job = "selfplay default --games 1500 --depth 1 --random-share 0.15 --max-moves 20 --resume -o";
    json(Command::new(TERCET).args(job.split(' ')).arg(&store));
    store
});

/// A small run in `out`, which `arguments` may override.
fn train(out: &Path, arguments: &str) -> Command {
    let mut command = Command::new(TERCET);
    command.args(["train", SMALL, "--out"]).arg(out);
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
    // Errors are wrapped, wherever the length of a temporary path puts the break.
    let message = stderr(&output).split_whitespace().collect::<Vec<_>>().join(" ");
    assert!(parts.iter().all(|part| message.contains(part)), "{message}");
}

fn lines(path: PathBuf) -> Vec<Value> {
    let text = fs::read_to_string(&path).unwrap();
    assert!(!text.is_empty(), "{} is empty", path.display());
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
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
fn started(command: Command, run: &Path, count: usize) -> Child {
    started_until(command, || lines_logged(run) >= count)
}

fn lines_logged(run: &Path) -> usize {
    fs::read_to_string(run.join("metrics.jsonl")).unwrap_or_default().lines().count()
}

fn started_until(mut command: Command, is_ready: impl Fn() -> bool) -> Child {
    let mut child = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    run_until(&mut child, is_ready);
    child
}

fn run_until(child: &mut Child, is_ready: impl Fn() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(300);
    while !is_ready() {
        if child.try_wait().unwrap().is_some() || Instant::now() > deadline {
            let _ = child.kill();
            assert!(is_ready(), "the run ended or hung");
        }
        std::thread::sleep(Duration::from_millis(2));
    }
}

fn signal(child: &Child, name: &str) {
    Command::new("sh").args(["-c", &format!("kill -{name} {}", child.id())]).status().unwrap();
}

const QUEEN_UP: &str = "rnb1kbnr/pppp1ppp/8/4p3/4P3/5N2/PPPP1PPP/RNBQKB1R w KQkq - 0 3";

fn is_same(file: &str, first: &Path, second: &Path) -> bool {
    fs::read(first.join(file)).unwrap() == fs::read(second.join(file)).unwrap()
}

fn copy(from: &Path, to: &Path) {
    assert!(Command::new("cp").arg("-R").arg(from.join(".")).arg(to).status().unwrap().success());
}

#[track_caller]
fn assert_fits_80_columns(output: &Output) {
    let text = stderr(output) + &String::from_utf8_lossy(&output.stdout);
    assert!(!text.is_empty() && text.lines().all(|line| line.chars().count() <= 80), "{text}");
}

#[test]
fn the_demo_learns_to_beat_material() {
    let folder = TempDir::new().unwrap();
    let mut command = Command::new(TERCET);
    command.current_dir(&folder).args(["demo", "--games", "30", "--set", "train.steps=1200"]);
    command.args(["--set", "train.device=cpu"]);
    let demo = json(command.args(["--set", "model.hidden=[32,16]", "--set", "optimiser.learning_rate=0.01"]));
    assert_eq!(demo["checkpoint"], "runs/demo/final.safetensors");
    assert!(demo["match"]["score"].as_f64().unwrap() > 0.6, "{demo}");
    assert!(demo["validation_accuracy"].as_f64().unwrap() > 0.83, "{demo}");
    for fit in ["piece_values", "piece_values_by_results"] {
        let values = ["pawn", "knight", "rook", "queen"].map(|piece| demo[fit][piece].as_i64().unwrap());
        assert!(values[0] == 100 && values.is_sorted(), "{demo}");
    }
    assert!(demo["quantisation"]["mean_centipawns"].as_f64().unwrap() < 2.5, "{demo}");
    assert!(demo["quantisation"]["max_centipawns"].as_f64().unwrap() < 12.0, "{demo}");

    let run = folder.path().join("runs/demo");
    assert!(score(&run, QUEEN_UP) > 300);
    let metrics = metrics(&run);
    let ranking_loss = |line: usize| metrics[line]["loss_ranking"].as_f64().unwrap();
    assert!(ranking_loss(0) > ranking_loss(5));
    let [won, drawn, lost] = ["wins", "draws", "losses"].map(|key| demo["match"][key].as_u64().unwrap());
    let report = fs::read_to_string(run.join("report.html")).unwrap();
    assert!(report.contains("<th>material<small>"));
    assert!(report.contains(&format!("{won} won, {drawn} drawn, {lost} lost")));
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
fn a_run_can_start_from_another() {
    let base = TempDir::new().unwrap();
    let tuned = TempDir::new().unwrap();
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
    let configs = names("configs".into());
    assert!(configs.contains(&"default.toml".to_owned()), "{configs:?}");
    for config in configs {
        let folder = TempDir::new().unwrap();
        let mut command = Command::new(TERCET);
        command
            .args(["train", &format!("configs/{config}"), "--games", THREE_GAMES, "--steps", "3", "--out"])
            .arg(folder.path());
        if ["scores.toml", "strong-more.toml"].contains(&config.as_str()) {
            command.arg("--games").arg(&*SCORED);
        }
        let run = json(command.args([
            "--set",
            "model.hidden=[24,17,5]",
            "--set",
            "train.device=cpu",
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
fn the_report_is_written_while_the_run_lives() {
    let run = TempDir::new().unwrap();
    let command = train(run.path(), "train.steps=100000000 train.checkpoint_every=200");
    let mut child = started_until(command, || run.path().join("report.html").exists());
    let is_alive = child.try_wait().unwrap().is_none();
    child.kill().and_then(|()| child.wait()).unwrap();
    assert!(is_alive && !run.path().join("final.safetensors").exists());
}

#[test]
fn far_too_many_threads_and_inherited_keys_that_do_nothing_get_a_warning() {
    let run = TempDir::new().unwrap();
    let settings = format!("--games {THREE_GAMES} train.threads=1024 objective.triplet_weight=0");
    let output = train(run.path(), &settings).output().unwrap();
    assert!(output.status.success() && stderr(&output).contains("`objective.kappa` does nothing"));
    let cores = std::thread::available_parallelism().unwrap().get();
    assert_eq!(stderr(&output).contains("`train.threads` is 1024"), cores < 128, "{}", stderr(&output));
}

#[test]
#[cfg(target_os = "linux")]
fn a_closed_or_full_standard_error_changes_no_exit_status() {
    for redirection in ["2>&-", "2>/dev/full"] {
        for (games, status) in [(THREE_GAMES, 0), ("missing.pgn", 1)] {
            let run = TempDir::new().unwrap();
            let mut shell = Command::new("sh");
            shell.args(["-c", &format!("exec \"$0\" \"$@\" {redirection}"), TERCET]);
            let output =
                shell.args(train(run.path(), &format!("--games {games}")).get_args()).output().unwrap();
            assert_eq!(output.status.code(), Some(status), "{games} {redirection}");
        }
    }
}
