use std::path::Path;

use super::load::SHIPPED;
use super::*;

fn parse(text: &str, overrides: &[&str]) -> Result<Config, String> {
    let overrides: Vec<String> = overrides.iter().map(|&text| text.into()).collect();
    Config::parse(text, "run.toml", Path::new("/configs"), &overrides).map_err(|error| format!("{error:#}"))
}

#[test]
fn every_shipped_config_loads_and_comes_back_from_its_own_toml() {
    for (name, _) in SHIPPED {
        let config = Config::shipped(name, &[]).unwrap().unwrap();
        assert_eq!(parse(&config.to_toml().unwrap(), &[]), Ok(config), "{name}");
    }
    assert_eq!(std::fs::read_dir("configs").unwrap().count(), SHIPPED.len());
}

#[test]
fn default_toml_states_the_defaults() {
    assert_eq!(Config::shipped("default", &[]).unwrap().unwrap(), Config::default());
    assert_eq!(parse("", &[]), Ok(Config::default()));
}

#[test]
fn the_manual_gives_every_key_with_its_default() {
    let manual = std::fs::read_to_string("docs/training.md").unwrap();
    for (key, value) in Config::default().values() {
        assert!(manual.contains(&format!("| `{key}` | `{value}` |")), "{key} = {value}");
    }
}

#[test]
fn faults_name_the_place_the_key_and_the_nearest_name() {
    let cases: [(&str, &[&str]); 12] = [
        ("\n[objective]\nkapa = 1", &["run.toml, line 3", "`objective.kapa`", "`objective.kappa`"]),
        ("[train]\nlearning_rate = 1", &["line 2", "`optimiser.learning_rate`"]),
        ("[optimizer]\nmomentum = 0.5", &["`optimiser.momentum`"]),
        ("steps = 5", &["line 1", "`train.steps`"]),
        ("[model]\nactivation = \"ELU\"", &["line 2", "`model.activation`", "nearest is `elu`"]),
        ("[model]\nencoding = 700", &["`model.encoding`", "768 or 384"]),
        ("[model]\nhidden = [8, 0]", &["line 2", "`model.hidden`", "not 0"]),
        ("[model]\nhidden = [16000, 16000]", &["`model.hidden`", "limit"]),
        ("[train]\nsteps = -1", &["`train.steps`", "-1"]),
        ("[objective]\nkappa = nan", &["`objective.kappa`", "0 or more"]),
        ("[data]\nmin_rating = \"high\"", &["`data.min_rating`", "high"]),
        ("[train]\ndevice = “cpu”", &["run.toml", "line 2", "curly"]),
    ];
    for (text, parts) in cases {
        let message = parse(text, &[]).unwrap_err();
        assert!(parts.iter().all(|part| message.contains(part)), "{message}");
    }
    let message = parse("", &["train.bach=2"]).unwrap_err();
    assert!(message.contains("--set train.bach=2") && message.contains("`train.batch`"), "{message}");
}

#[test]
fn settings_that_would_do_nothing_are_refused() {
    assert!(parse("", &["model.head=policy", "model.skip=false", "objective.kappa=1"]).is_err());
    assert!(parse("", &["train.backend=fused", "train.device=cuda"]).is_err());
    assert!(parse("", &["rating.nodes=100"]).is_err());
}

#[test]
fn overrides_win_and_need_no_quotes() {
    let overrides = ["model.hidden=[4, 2]", "train.device = cpu", "train.steps=1e3", "objective.kappa=1"];
    let config = parse("[train]\nsteps = 5", &overrides).unwrap();
    assert_eq!(config.model.hidden, [4, 2]);
    assert_eq!((config.train.device, config.train.steps, config.objective.kappa), (Device::Cpu, 1000, 1.0));
    assert_eq!(parse("", &["model.hidden=4,2"]).unwrap().model.hidden, [4, 2]);
}

#[test]
fn paths_are_relative_to_the_file_and_never_reach_a_checkpoint() {
    let config = parse("data.games = \"a/b.pgn\"\ntrain.init = \"/nets/c.safetensors\"", &[]).unwrap();
    assert_eq!(config.data.games, [Path::new("/configs/a/b.pgn")]);
    assert!(!config.without_folders().to_toml().unwrap().contains('/'));
}
