//! `tercet sweep`.

use super::*;

/// A small sweep in `out`.
fn sweep(config: impl AsRef<Path>, out: &Path, arguments: &str) -> Command {
    let mut command = Command::new(TERCET);
    command.arg("sweep").arg(config.as_ref()).arg("-o").arg(out).args(arguments.split_whitespace());
    for (flag, value) in
        [("--games", THREE_GAMES), ("--games-per-net", "8"), ("--nodes", "30"), ("--concurrency", "2")]
    {
        if !arguments.split_whitespace().any(|word| word == flag) {
            command.args([flag, value]);
        }
    }
    command.args(["--set", "train.threads=1"]);
    command
}

/// What is left of a sweep's result without its paths and times.
fn verdict(result: &Value) -> Vec<(String, [f64; 2])> {
    let settings = result["settings"].as_array().unwrap();
    assert!(!settings.is_empty(), "{result}");
    let figures = |setting: &Value| {
        let name = setting["name"].as_str().unwrap().to_owned();
        (name, ["elo", "elo_error"].map(|key| setting[key].as_f64().unwrap()))
    };
    settings.iter().map(figures).collect()
}

#[test]
fn a_sweep_finds_the_setting_that_learns_and_outlives_one_that_diverges() {
    let out = TempDir::new().unwrap();
    let arguments = format!(
        "--vary optimiser.learning_rate=[1e30,1e-9,0.02] --seeds 2 --steps 300 --games-per-net 40 --games {}",
        STORE.display()
    );
    let result = json(&mut sweep(SMALL, out.path(), &arguments));
    let settings = result["settings"].as_array().unwrap();
    let rates: Vec<_> =
        settings.iter().map(|setting| setting["values"]["optimiser.learning_rate"].clone()).collect();
    assert_eq!(rates, [0.02, 1e-9, 1e30]);
    assert!(
        settings[0]["elo"].as_f64() > Some(50.0) && settings[0]["elo_error"].as_f64() > Some(0.0),
        "{result}"
    );
    assert_eq!(settings[0]["samples"], 300 * 256);
    assert!(
        settings[2]["elo"].is_null() && settings[2]["runs"][1]["diverged"].as_str().unwrap().contains("step")
    );
    let effect = &result["effects"][0];
    assert_eq!((&effect["value"], &effect["against"]), (&"1e-9".into(), &"0.02".into()));
    assert_eq!(effect["elo"].as_f64().unwrap(), settings[1]["against_best"]["elo"].as_f64().unwrap());

    let matches = lines(out.path().join("matches.jsonl"));
    let seeds: std::collections::HashSet<_> =
        matches.iter().map(|played| played["seed"].as_u64().unwrap()).collect();
    assert_eq!(seeds.len(), matches.len());
    let csv = fs::read_to_string(out.path().join("sweep.csv")).unwrap();
    assert!(csv.starts_with("rank,setting,optimiser.learning_rate,elo,elo_error,"), "{csv}");
    assert!(csv.lines().nth(1).unwrap().starts_with("1,learning_rate=0.02,0.02,"), "{csv}");

    // Its runs are ordinary ones.
    let run = out.path().join("learning_rate-0.02_seed-2");
    let again = TempDir::new().unwrap();
    json(&mut train(again.path(), "--lr 0.02 --seed 2 --steps 300 train.threads=1"));
    assert!(is_same("final.safetensors", &run, again.path()) && run.join("report.html").exists());
    let ratings = lines(run.join("ratings.jsonl"));
    assert_eq!([&ratings[0]["opponent"], &ratings[1]["opponent"]], ["material", "heuristic"]);
}

#[test]
fn killed_and_sharded_sweeps_end_as_an_unbroken_one_does() {
    let [whole, killed, sharded] = [(); 3].map(|()| TempDir::new().unwrap());
    let arguments = "--vary optimiser.method=[adamw,sgd] --seeds 2";
    let with = |out: &TempDir, more: &str| sweep(SMALL, out.path(), &format!("{arguments} {more}"));
    let output = with(&whole, "").output().unwrap();
    assert_eq!(stderr(&output).matches("3 games,").count(), 1, "{}", stderr(&output));
    assert!(stderr(&output).contains("In all it will take about"), "{}", stderr(&output));
    let expected = json(&mut with(&whole, "--resume"));
    refused(&mut with(&whole, ""), &["already holds a sweep", "--resume"]);
    refused(&mut with(&whole, "--resume --steps 31"), &["train.steps was 30"]);
    refused(&mut with(&whole, "--resume --games tests/data/store-v1.pgn"), &["data differs"]);

    for file in ["method-sgd_seed-1/run.json", "matches.jsonl"] {
        let mut child = started_until(with(&killed, "--resume"), || killed.path().join(file).exists());
        child.kill().and_then(|()| child.wait()).unwrap();
    }
    assert_eq!(verdict(&json(&mut with(&killed, "--resume"))), verdict(&expected));
    assert_eq!(
        lines(killed.path().join("matches.jsonl")).len(),
        lines(whole.path().join("matches.jsonl")).len()
    );

    assert_eq!(json(&mut with(&sharded, "--shard 1/3"))["pending_runs"], 2);
    assert_eq!(json(&mut with(&sharded, "--shard 0/3"))["pending_runs"], 1);
    assert_eq!(verdict(&json(&mut with(&sharded, "--shard 2/3"))), verdict(&expected));
}

#[test]
fn a_sweep_replaces_files_only_when_asked_and_never_its_inputs() {
    let out = TempDir::new().unwrap();
    let with = |more: &str| sweep(SMALL, out.path(), &format!("--seeds 1 {more}"));
    let run = out.path().join("base_seed-1");
    let table = out.path().join("sweep.csv");
    fs::write(&table, "mine").unwrap();
    refused(&mut with(""), &["sweep.csv is in the way"]);
    json(&mut with("--overwrite"));
    fs::write(run.join("notes.txt"), "mine").unwrap();
    refused(&mut with(&format!("--overwrite --opponent {}", run.display())), &["is an input"]);
    assert_eq!(json(&mut with("--overwrite --steps 3"))["settings"][0]["samples"], 3 * 256);
    assert!(run.join("notes.txt").exists());
}

#[test]
fn an_earlier_sweep_goes_whole_and_only_for_one_that_can_run() {
    let out = TempDir::new().unwrap();
    let with = |more: &str| sweep(SMALL, out.path(), more);
    let grid = "--vary objective.kappa=[0,1] --seeds 2";
    json(&mut with(grid));
    // A run and games of the user's own, in the sweep's folder.
    let games = out.path().join("games.pgn");
    fs::copy(THREE_GAMES, &games).unwrap();
    copy(&out.path().join("kappa-1_seed-1"), &out.path().join("mine_seed-1"));
    let before = names(out.path().into());
    let last = out.path().join("kappa-1_seed-2");
    for (fault, message) in [
        ("--set data.min_plies=500", "filtered"),
        ("--set data.skip_plies=500", "no positions to train on"),
        ("--set train.init=missing", "`train.init`: cannot read"),
        ("--set train.init=default --set model.hidden=[3]", "another shape"),
        ("--set rating.games=2 --set rating.opponent=materail", "`material`"),
        (&format!("--set train.init={}", last.display()), "is an input"),
    ] {
        refused(&mut with(&format!("--seeds 1 --overwrite {fault}")), &[message]);
        assert!(names(out.path().into()) == before && last.join("final.safetensors").exists(), "{fault}");
    }

    let other = format!("--steps 3 --games {}", games.display());
    json(&mut with(&format!("--vary objective.kappa=[0] --seeds 1 {other} --overwrite")));
    let runs: Vec<_> = names(out.path().into()).into_iter().filter(|name| name.contains("_seed-")).collect();
    assert_eq!(runs, ["kappa-0_seed-1", "mine_seed-1"]);
    assert_eq!(json(&mut with(&format!("{grid} {other} --resume")))["settings"].as_array().unwrap().len(), 2);
}

#[test]
fn shards_are_held_to_the_settings_and_games_of_the_first() {
    let out = TempDir::new().unwrap();
    let with = |more: &str| sweep(SMALL, out.path(), &format!("--seeds 2 {more}"));
    let other_games = "--games tests/data/store-v1.pgn";
    let start = |more| with(more).stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
    let together = ["--shard 1/2 --steps 2", "--shard 2/2 --steps 3"].map(start);
    let ended = together.map(|shard| shard.wait_with_output().unwrap());
    let late = ended.iter().position(|output| !output.status.success()).unwrap();
    assert!(ended[1 - late].status.success(), "{}", stderr(&ended[1 - late]));
    let message = stderr(&ended[late]);
    assert!(message.contains("differ") && message.contains("train.steps"), "{message}");

    let shard = format!("--shard {}/2 --steps {}", late + 1, 3 - late);
    refused(&mut with(&format!("{shard} {other_games}")), &["differ"]);
    assert_eq!(json(&mut with(&shard))["settings"][0]["runs"].as_array().unwrap().len(), 2);
    refused(&mut with(&format!("{shard} {other_games}")), &["differ"]);
}

#[test]
fn the_first_weights_and_an_opponents_files_count_by_their_content() {
    let folder = TempDir::new().unwrap();
    let [out, net, file] = ["out", "final.safetensors", "file"].map(|name| folder.path().join(name));
    let with = |more: &str| {
        let arguments =
            format!("--steps 2 --resume --set model.hidden=[2] --set train.init={} {more}", net.display());
        let mut command = sweep(SMALL, &out, &arguments);
        command
            .arg("--opponent")
            .arg(format!("uci:sh tests/data/engines/mock.sh none,option.EvalFile={}", file.display()));
        command
    };
    fs::copy("tests/data/sweep-v1/start.safetensors", &net).unwrap();
    let played_with = |content: &str| {
        fs::write(&file, content).unwrap();
        json(&mut with("--seeds 1"));
        lines(out.join("matches.jsonl")).len()
    };
    let [first, again, anew] = ["one", "one", "two"].map(played_with);
    assert!(first == again && anew > again);

    fs::copy(out.join("base_seed-1/final.safetensors"), &net).unwrap();
    refused(&mut with("--seeds 2"), &["train.init", "and is now"]);
    assert!(!out.join("base_seed-2").exists());
}

#[test]
fn a_sweep_folder_of_format_1_goes_on_from_the_same_first_weights_alone() {
    let [out, other] = [(); 2].map(|()| TempDir::new().unwrap());
    copy(Path::new("tests/data/sweep-v1"), out.path());
    let with = |folder: &TempDir| {
        let init = folder.path().join("start.safetensors");
        let arguments =
            format!("--resume --seeds 2 --games-per-net 6 --nodes 5 --set train.init={}", init.display());
        sweep("tests/data/sweep-v1/base_seed-1/config.toml", out.path(), &arguments)
    };
    let net = out.path().join("base_seed-1/final.safetensors");
    let matches = out.path().join("matches.jsonl");
    let weights = fs::read(&net).unwrap();
    let played = lines(matches.clone());
    fs::copy(&net, other.path().join("start.safetensors")).unwrap();
    refused(&mut with(&other), &["train.init", "and is now"]);

    assert_eq!(json(&mut with(&out))["settings"][0]["runs"].as_array().unwrap().len(), 2);
    let all = lines(matches);
    assert!(fs::read(&net).unwrap() == weights && all.starts_with(&played));
    assert_eq!(all.iter().filter(|line| line["key"] == played[0]["key"]).count(), 1);
}

#[test]
fn a_sweep_file_crosses_variants_with_keys() {
    let folder = TempDir::new().unwrap();
    let file = folder.path().join("grid.toml");
    let out = folder.path().join("out");
    fs::copy(SMALL, folder.path().join("small.toml")).unwrap();
    fs::copy("tests/data/plain.toml", folder.path().join("plain.toml")).unwrap();
    copy(Path::new("tests/data/run-v1"), &folder.path().join("earlier"));
    let text = r#"
        extends = "small.toml"
        train.steps = 4
        [sweep]
        seeds = 1
        opponents = ["earlier"]
        [vary]
        "objective.bootstrap" = [0, 0.5]
        [variants.plain]
        [variants."=<b>moves only"]
        objective.outcome_weight = 0
        train.steps = 6
        train.batch = 16
        [variants.other-base]
        extends = "wide.toml""#;
    fs::write(folder.path().join("wide.toml"), "extends = 'small.toml'\ntrain.batch = 32").unwrap();
    fs::write(&file, text).unwrap();
    let result = json(&mut sweep(&file, &out, ""));
    let settings = result["settings"].as_array().unwrap();
    let samples =
        |name: &str| settings.iter().find(|setting| setting["name"] == name).unwrap()["samples"].clone();
    assert_eq!([samples("plain bootstrap=0.5"), samples("=<b>moves only bootstrap=0")], [4 * 256, 6 * 16]);
    assert_eq!(
        (samples("other-base bootstrap=0"), &result["opponents"][2]["name"]),
        (Value::from(4 * 32), &"earlier".into())
    );
    for warning in ["one net a setting", "moves only bootstrap=0.5` has the same config"] {
        assert!(result["warnings"].to_string().contains(warning), "{result}");
    }

    let mean = |variant: &str| {
        let own = settings.iter().filter(|setting| setting["variant"] == variant);
        own.map(|setting| setting["elo"].as_f64().unwrap()).sum::<f64>() / 2.0
    };
    let effect = &result["effects"][0];
    assert_eq!(effect["against"], "plain");
    assert!((effect["elo"].as_f64().unwrap() - (mean("=<b>moves only") - mean("plain"))).abs() < 1e-6);

    let page = fs::read_to_string(out.join("sweep.html")).unwrap();
    assert!(page.contains("&lt;b&gt;moves only") && !page.contains("<b>moves"));
    assert!(fs::read_to_string(out.join("sweep.csv")).unwrap().contains(",'=<b>moves only"));
}

#[test]
fn a_fault_in_any_combination_is_refused_before_any_run() {
    let out = TempDir::new().unwrap();
    for (arguments, message) in [
        ("--vary objective.kapa=[0,1]", "`objective.kappa`"),
        (
            "--vary objective.kappa=[0,1,-1]",
            "`kappa=-1`: --vary objective.kappa=[0,1,-1]: `objective.kappa` must be 0 or more",
        ),
        ("--vary objective.kappa=[1,1.0]", "twice"),
        ("--vary objective.kappa=[]", "list of values"),
        ("--vary objective.kappa=[0] --vary objective.kappa=[1]", "twice"),
        ("--vary model.hidden=[[8],[4", "not a TOML"),
        ("--vary train.seed=[1,2]", "--seeds"),
        ("--vary train.steps=[1,2] --seconds 3", "would do nothing"),
        ("--vary data.skip_plies=[0,500]", "`skip_plies=500`: the 3 games give no positions"),
        ("--vary data.min_plies=[0,500]", "filtered"),
        ("--set train.init=missing", "`train.init`: cannot read"),
        ("--seeds 1001", "1001 runs"),
        ("--games-per-net 7", "even"),
        ("--opponent materail", "`material`"),
    ] {
        refused(&mut sweep(SMALL, out.path(), arguments), &[message]);
        assert!(names(out.path().into()).iter().all(|name| name.starts_with('.')), "{arguments}");
    }
}

#[test]
fn the_study_gives_every_setting_the_same_samples() {
    let out = TempDir::new().unwrap();
    let arguments = "--seeds 1 --steps 2 --set model.hidden=[4] --games-per-net 6 --nodes 1";
    let result = json(&mut sweep("benches/study.toml", out.path(), arguments));
    let settings = result["settings"].as_array().unwrap();
    let samples: Vec<_> = settings.iter().map(|setting| setting["samples"].as_u64().unwrap()).collect();
    assert!(samples.len() >= 7 && samples[0] > 0, "{samples:?}");
    assert!(samples.iter().all(|&count| count == samples[0]), "{samples:?}");
}
