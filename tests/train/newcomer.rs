//! What a new user types, away from a clone.

use super::*;

/// A folder with two files of games, `a.pgn` and `b.pgn`.
fn home() -> TempDir {
    let folder = TempDir::new().unwrap();
    fs::copy(THREE_GAMES, folder.path().join("a.pgn")).unwrap();
    fs::write(folder.path().join("b.pgn"), "1. h4 a5 2. h5 a4 3. h6 a3 4. hxg7 axb2 1-0\n").unwrap();
    folder
}

fn typed(home: &TempDir, words: &str) -> Command {
    let mut command = Command::new(TERCET);
    command.current_dir(home).args(words.split(' '));
    command
}

const BRIEFLY: &str = "--steps 2 --set train.backend=fused";

#[test]
fn games_may_be_listed_before_or_after_the_config() {
    let home = home();
    for (run, words) in [
        "quick --games a.pgn b.pgn",
        "--games a.pgn b.pgn quick",
        "--games a.pgn quick --games b.pgn",
        "configs/default.toml --games a.pgn --games b.pgn",
    ]
    .iter()
    .enumerate()
    {
        assert_eq!(
            json(&mut typed(&home, &format!("train {words} -o {run} --lr 0.125 {BRIEFLY}")))["games"],
            4
        );
        let config = fs::read_to_string(home.path().join(format!("{run}/config.toml"))).unwrap();
        assert!(config.contains("learning_rate = 0.125"), "{config}");
    }
}

#[test]
fn the_shipped_net_can_be_trained_further() {
    let home = home();
    json(&mut typed(
        &home,
        &format!("train quick --games a.pgn --set train.init=default --lr 1e-9 {BRIEFLY}"),
    ));
    // The scale is fitted anew, so only the proportions stay.
    let ratio =
        |net: &Path| score(net, QUEEN_UP) as f64 / score(net, "4k3/pp6/8/8/8/8/PP6/R3K3 w - - 0 1") as f64;
    assert!((ratio(&home.path().join("runs/quick")) / ratio(Path::new("default")) - 1.0).abs() < 0.03);
}

#[test]
fn a_folder_that_nobody_named_is_not_replaced_from_elsewhere() {
    let home = home();
    let brief = |words: &str| typed(&home, &format!("{words} --games a.pgn {BRIEFLY}"));
    let net = || fs::read(home.path().join("runs/a/final.safetensors")).unwrap();
    fs::write(home.path().join("a.toml"), "model.hidden = [4]").unwrap();
    json(&mut brief("train a.toml"));
    json(&mut brief("train a.toml --seed 2 --out other/a"));
    fs::copy(home.path().join("a.toml"), home.path().join("other/a.toml")).unwrap();
    fs::create_dir(home.path().join("runs/a-sweep")).unwrap();
    let before = net();
    for words in ["train other/a", "train other/a.toml", "sweep other/a", "sweep other/a.toml"] {
        refused(&mut brief(&format!("{words} --overwrite")), &["would replace runs/a", "--out"]);
    }
    assert!(net() == before);

    // Once a run is of a config elsewhere, that config may replace it.
    let from_elsewhere = ["other/a.toml --seed 5 --out runs/a", "other/a.toml --seed 6"];
    for words in ["runs/a --seed 3", "a.toml --seed 4", "other/a --out runs/a"].iter().chain(&from_elsewhere)
    {
        let before = net();
        json(&mut brief(&format!("train {words} --overwrite")));
        assert!(net() != before, "{words}");
    }
}

#[test]
fn a_mistake_is_answered_with_what_to_type() {
    let home = home();
    json(&mut typed(&home, "prepare a.pgn -o games.store"));
    fs::copy(home.path().join("games.store"), home.path().join("masters")).unwrap();
    fs::File::create(home.path().join("big.store")).unwrap().set_len(17 << 20).unwrap();
    fs::create_dir(home.path().join("downloads")).unwrap();
    fs::copy("checkpoints/default.safetensors", home.path().join("net.safetensors")).unwrap();
    fs::write(home.path().join("grid.toml"), "[vary]\nobjective.kappa = [0, 1]").unwrap();
    for (words, advice) in [
        ("train games.store", "tercet train default --games games.store"),
        ("train big.store", "tercet train default --games big.store"),
        ("train masters", "tercet train default --games masters"),
        ("train a.pgn", "tercet train default --games a.pgn"),
        ("train downloads", "tercet train default --games downloads"),
        ("train --games a.pgn", "tercet train default --games"),
        ("train --games a.pgn b.pgn", "tercet train default --games"),
        ("train net.safetensors", "tercet train default --set train.init=net.safetensors"),
        ("train grid.toml", "tercet sweep grid.toml"),
        ("train quick --kappa 1", "--set objective.kappa=1"),
        ("train quick --min-rating 2400", "--set data.min_rating=2400"),
        ("demo --steps 5", "--set train.steps=5"),
        ("demo --games a.pgn", "tercet train quick --games a.pgn"),
    ] {
        let output = typed(&home, words).output().unwrap();
        let is_refused = matches!(output.status.code(), Some(1 | 2));
        assert!(is_refused && stderr(&output).contains(advice), "{words}: {}", stderr(&output));
        assert_fits_80_columns(&output);
    }
}

#[test]
fn what_is_printed_fits_80_columns() {
    let home = home();
    for words in [
        &format!("train quick --games a.pgn {BRIEFLY}"),
        "demo --games 2 -o runs/mine --set data.games=a.pgn --set train.steps=2 --set train.device=cpu",
        "train --help",
        "demo --help",
        "sweep --help",
    ] {
        let mut command = typed(&home, words);
        let output = std::os::unix::process::CommandExt::arg0(&mut command, "tercet").output().unwrap();
        assert!(output.status.success(), "{}", stderr(&output));
        assert_fits_80_columns(&output);
    }
}
