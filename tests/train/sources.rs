//! Learning from scores, from sources with shares, and from one player.

use super::*;

fn both_stores() -> String {
    format!("--games {} --games {}", STORE.display(), SCORED.display())
}

#[test]
fn scores_alone_teach_what_a_queen_is_worth() {
    for backend in BACKENDS {
        let run = TempDir::new().unwrap();
        let alone = "objective.triplet_weight=0 objective.outcome_weight=0 objective.score_weight=1";
        let settings =
            format!("--games {} {alone} --steps 300 --lr 0.01 train.backend={backend}", SCORED.display());
        json(&mut train(run.path(), &settings));
        let last = metrics(run.path()).pop().unwrap();
        assert!(last["loss_score"].as_f64().unwrap() > 0.0 && last["loss_ranking"].is_null(), "{last}");
        assert!(score(run.path(), "rnb1kbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1") > 100);

        let manifest: Value =
            serde_json::from_slice(&fs::read(run.path().join("run.json")).unwrap()).unwrap();
        assert!(manifest["score_scales"][0]["centipawns_per_logit"].as_f64().unwrap() > 10.0, "{manifest}");
    }
}

#[test]
fn the_shipped_recipes_learn_from_scores_where_there_are_some() {
    let folder = TempDir::new().unwrap();
    let lone = folder.path().join("lone.txt");
    let run = folder.path().join("run");
    json(Command::new(TERCET).arg("export").arg(&*SCORED).arg("-o").arg(&lone));
    let without_result = |line: &str| format!("{} | *\n", line.rsplit_once(" | ").unwrap().0);
    fs::write(&lone, fs::read_to_string(&lone).unwrap().lines().map(without_result).collect::<String>())
        .unwrap();
    for (config, games) in [("nnue", &*SCORED), ("quick", &lone)] {
        let flags = ["train", config, "--steps", "2", "--overwrite", "--games"];
        json(Command::new(TERCET).args(flags).arg(games).arg("-o").arg(&run));
        let last = metrics(&run).pop().unwrap();
        assert!(last["loss_score"].as_f64() > Some(0.0), "{last}");
    }
}

#[test]
fn a_small_collection_is_warned_of_and_keeps_an_early_net_as_its_best() {
    let folder = TempDir::new().unwrap();
    let few = folder.path().join("few.pgn");
    let run = folder.path().join("run");
    json(Command::new(TERCET).arg("export").arg(&*STORE).arg("-o").arg(&few));
    let games = fs::read_to_string(&few).unwrap().split("[Event").take(37).collect::<Vec<_>>().join("[Event");
    fs::write(&few, games).unwrap();
    let arguments = format!("--games {} --steps 600 --lr 0.01 --resume", few.display());
    let outcome = json(&mut train(&run, &arguments));
    assert!(outcome["warnings"][0].as_str().unwrap().contains("passes over some of its games"), "{outcome}");
    let losses: Vec<_> = metrics(&run).iter().map(|line| line["validation_loss"].as_f64().unwrap()).collect();
    assert!(
        losses.len() > 8 && losses.iter().any(|&loss| loss < 0.8 * losses[losses.len() - 1]),
        "{losses:?}"
    );
    assert_ne!(
        fs::read(run.join("best.safetensors")).unwrap(),
        fs::read(run.join("final.safetensors")).unwrap()
    );
    assert_eq!(json(&mut train(&run, &arguments))["resumed_from"], 600);
}

#[test]
fn games_that_are_far_too_few_for_the_net_are_warned_of_with_the_number_that_it_needs() {
    let folder = TempDir::new().unwrap();
    let warnings = |width: usize| {
        let hidden = format!("model.hidden=[{width}]");
        let flags = ["train", "nnue", "--steps", "1", "--overwrite", "--set", &hidden, "--games"];
        let outcome =
            json(Command::new(TERCET).args(flags).arg(&*STORE).arg("-o").arg(folder.path().join("run")));
        outcome["warnings"].to_string()
    };
    let wide = warnings(2048);
    assert!(wide.contains("far too few") && wide.contains("needs 15,730,000 or more"), "{wide}");
    assert_eq!(warnings(4), "[]");
}

#[test]
fn a_sorted_table_gives_no_validation_figures_and_one_in_order_does() {
    let folder = TempDir::new().unwrap();
    let lone = folder.path().join("lone.txt");
    json(Command::new(TERCET).arg("export").arg(&*SCORED).arg("-o").arg(&lone));
    let text = fs::read_to_string(&lone).unwrap();
    for is_sorted in [false, true] {
        let mut rows: Vec<_> = text.split_inclusive('\n').collect();
        if is_sorted {
            rows.sort();
        }
        fs::write(&lone, rows.concat()).unwrap();
        let run = TempDir::new().unwrap();
        let arguments = format!("--games {} --steps 20 objective.score_weight=1", lone.display());
        let output = train(run.path(), &arguments).output().unwrap();
        assert!(output.status.success(), "{}", stderr(&output));
        assert_eq!(stderr(&output).contains("shuffled"), is_sorted, "{}", stderr(&output));
        assert_eq!(metrics(run.path()).pop().unwrap()["validation_loss"].is_null(), is_sorted);
        let report = fs::read_to_string(run.path().join("report.html")).unwrap();
        assert_eq!(report.contains("no game is held out"), is_sorted);
    }
}

#[test]
fn a_table_with_best_moves_and_no_move_numbers_gives_triplets() {
    let flags = ["sample", SMALL, "-n", "40", "--games", "tests/data/scored/lichess_evals.jsonl"];
    assert_eq!(json(Command::new(TERCET).args(flags))["samples"].as_array().unwrap().len(), 40);
}

#[test]
fn a_score_weight_without_scores_says_how_to_get_some() {
    let run = TempDir::new().unwrap();
    refused(&mut train(run.path(), "objective.score_weight=1"), &["score_weight", "tercet selfplay"]);
    refused(&mut train(run.path(), "data.shares=[0.7,0.3]"), &["data.shares", "2 numbers"]);
}

#[test]
fn shares_hold_whatever_the_sizes() {
    let run = TempDir::new().unwrap();
    let scored_share = |shares: &str| {
        let mut command = Command::new(TERCET);
        command
            .args([
                "sample",
                SMALL,
                "--overwrite",
                "-n",
                "2000",
                "--set",
                shares,
                "--set",
                "objective.score_weight=1",
            ])
            .args(both_stores().split(' '));
        let printed = json(command.arg("-o").arg(run.path().join("rows.csv")));
        let rows = printed["samples"].as_array().unwrap();
        rows.iter().filter(|row| !row["score"].is_null()).count() as f64 / rows.len() as f64
    };
    // Not every position of the scored games has a score.
    let whole = scored_share("data.shares=[0,1]");
    assert!(whole > 0.4 && (scored_share("data.shares=[7,3]") / whole - 0.3).abs() < 0.04);
    assert!(scored_share("data.shares=[]") < 0.1);
}

#[test]
fn soap_with_scores_and_shares_resumes_to_the_byte() {
    for backend in BACKENDS {
        let settings = format!(
            "{} data.shares=[0.7,0.3] objective.score_weight=3 optimiser.method=soap train.backend={backend} \
             train.steps=240 train.log_every=10 train.checkpoint_every=50 --resume",
            both_stores()
        );
        let whole = TempDir::new().unwrap();
        let broken = TempDir::new().unwrap();
        json(&mut train(whole.path(), &settings));
        let mut child = started(train(broken.path(), &settings), broken.path(), 7);
        child.kill().and_then(|()| child.wait()).unwrap();
        let resumed_from = json(&mut train(broken.path(), &settings))["resumed_from"].as_u64().unwrap();
        assert!((50..240).contains(&resumed_from), "{backend}: {resumed_from}");
        assert!(is_same("final.safetensors", whole.path(), broken.path()), "{backend}");
    }
}

#[test]
fn only_the_named_players_moves_are_sampled() {
    let folder = TempDir::new().unwrap();
    let pgn = folder.path().join("two.pgn");
    let game =
        "[White \"Ash\"]\n[Black \"Birch\"]\n\n1. e4 e5 2. Nf3 Nc6 3. Bb5 a6 4. Ba4 Nf6 5. O-O Be7 1-0\n";
    fs::write(&pgn, game).unwrap();
    for (name, side) in [("Ash", " w "), ("Birch", " b ")] {
        let mut command = Command::new(TERCET);
        command
            .args(["sample", SMALL, "-n", "20", "--set", &format!("data.player={name}"), "--games"])
            .arg(&pgn);
        let printed = json(&mut command);
        let rows = printed["samples"].as_array().unwrap();
        assert!(
            !rows.is_empty() && rows.iter().all(|row| row["p"].as_str().unwrap().contains(side)),
            "{printed}"
        );
    }
}
