use std::fs;
use std::path::Path;

use super::*;
use crate::net::{Head, Network};

fn overlaid(document: Document, overrides: &[&str]) -> anyhow::Result<Loaded> {
    let overrides: Vec<String> = overrides.iter().map(|&text| text.into()).collect();
    Loaded::new(&[document.into(), Overlay::parse(&overrides)?])
}

fn load(text: &str, overrides: &[&str]) -> Result<Loaded, String> {
    let document = Document::parse(text, "run.toml", Some(Path::new("/configs/run.toml")));
    document.and_then(|document| overlaid(document, overrides)).map_err(|error| format!("{error:#}"))
}

fn parse(text: &str, overrides: &[&str]) -> Result<Config, String> {
    load(text, overrides).map(|loaded| loaded.config)
}

fn shipped(name: &str, overrides: &[&str]) -> Loaded {
    overlaid(Document::find(Path::new(name)).unwrap(), overrides).unwrap()
}

#[test]
fn every_shipped_config_loads_and_comes_back_from_its_own_toml() {
    for name in shipped_names() {
        let Loaded { config, warnings, .. } = shipped(name, &[]);
        assert_eq!(warnings, [""; 0]);
        assert_eq!(shipped(&format!("configs/{name}.toml"), &[]).config, config);
        assert_eq!(parse(&config.to_toml().unwrap(), &[]), Ok(config), "{name}");
    }
    assert_eq!(fs::read_dir("configs").unwrap().count(), shipped_names().len());
}

#[test]
fn the_defaults_are_the_recipe_and_other_configs_say_only_what_differs() {
    assert_eq!(parse("", &[]), Ok(shipped("default", &[]).config));
    for name in shipped_names().into_iter().filter(|&name| name != "default") {
        let overlay = Overlay::from(Document::shipped(name).unwrap().unwrap());
        let parent = overlay.get(EXTENDS).map_or("default", |parent| parent.value.as_str().unwrap());
        let inherited = shipped(parent, &[]).config.values();
        for Assignment { key, value, .. } in overlay.assignments {
            assert!(!inherited.contains(&(key.clone(), value)), "{name} repeats {key}");
        }
    }
}

/// The fixture states every key of the first release.
#[test]
fn a_released_config_keeps_its_values() {
    let Loaded { config, warnings, .. } = shipped("tests/data/config-v1.toml", &[]);
    let stated = Overlay::from(Document::find(Path::new("tests/data/config-v1.toml")).unwrap()).assignments;
    assert!(stated.into_iter().all(|Assignment { key, value, .. }| config.values().contains(&(key, value))));
    assert_eq!(warnings, [""; 0]);
}

#[test]
fn a_rate_far_from_the_recipes_gets_a_warning() {
    let warnings = |overrides| load("", overrides).unwrap().warnings.concat();
    assert!(warnings(&["optimiser.learning_rate=0.001"]).contains("0.001 is far from the recipe's"));
    assert!(warnings(&["optimiser.learning_rate=0.3"]).contains("SOAP"));
    assert_eq!(warnings(&["optimiser.learning_rate=0.001", "optimiser.method=adamw"]), "");
    assert_eq!(warnings(&["optimiser.learning_rate=0.001", "train.init=default"]), "");
}

#[test]
fn the_manual_gives_every_key_with_its_default() {
    let manual = fs::read_to_string("docs/reference/config.md").unwrap();
    for (key, value) in Config::default().values() {
        assert!(manual.contains(&format!("| `{key}` | `{value}` |")), "{key} = {value}");
    }
}

#[test]
fn faults_name_the_place_the_key_and_the_nearest_name() {
    let cases: [(&str, &[&str]); _] = [
        ("\n[objective]\nkapa = 1", &["run.toml, line 3", "`objective.kapa`", "`objective.kappa`"]),
        ("[train]\nlearning_rate = 1", &["line 2", "`optimiser.learning_rate`"]),
        ("[optimizer]\nmomentum = 0.5", &["`optimiser.momentum`"]),
        ("extend = \"quick\"", &["nearest is `extends`"]),
        ("\nextends = \"quik\"", &["line 2", "quik is no config file", "bern-small"]),
        ("extends = [\"quick\"]", &["line 1", "one name or path"]),
        ("train.lr = 1", &["`optimiser.learning_rate`"]),
        ("train.steps = 0", &["`train.steps` must be from 1"]),
        ("train.seconds = -1", &["`train.seconds`", "-1"]),
        ("train.plan = [[5, 9], [5, 20000]]", &["`train.plan`", "out of order"]),
        ("train.plan = [[5, 9]]", &["`train.plan` ends at step 9"]),
        ("steps = 5", &["line 1", "`train.steps`"]),
        ("[model]\nactivation = \"ELU\"", &["line 2", "`model.activation`", "nearest is `elu`"]),
        ("model.king_buckets = [0, 1]", &["line 1", "`model.king_buckets`", "inputs = [\"pieces\"]"]),
        ("extends = 'nnue'\nmodel.king_buckets = [0, 1]", &["line 2", "64 here and not 2"]),
        ("model.output_buckets = 0", &["`model.output_buckets`", "1 to 32"]),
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
    let cases: [(&str, &[&str], &str); _] = [
        (
            "",
            &["model.head=policy", "model.skip=false", "objective.kappa=1"],
            "`objective.kappa` would do nothing",
        ),
        ("", &["train.backend=fused", "train.device=cuda"], "`train.device` must be"),
        ("", &["rating.nodes=100"], "`rating.nodes` would do nothing"),
        (
            "objective.outcome_weight = 0",
            &["objective.bootstrap=0.5"],
            "`objective.bootstrap` would do nothing",
        ),
    ];
    for (text, overrides, cause) in cases {
        let message = parse(text, overrides).unwrap_err();
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn a_key_is_refused_beside_its_switch_and_warned_of_under_it() {
    for (key, switch) in [
        ("objective.kappa = 5", "objective.triplet_weight = 0"),
        ("model.activation = 'relu'", "model.hidden = []"),
        ("data.thin_plies = 6", "data.skip_plies = 8"),
        ("train.keep_last = 3", "train.checkpoint_every = 0"),
    ] {
        assert_eq!(load(key, &[]).unwrap().warnings, [""; 0]);
        let refusal = load(&format!("{key}\n{switch}"), &[]).unwrap_err();
        let warnings = load(key, &[switch]).unwrap().warnings;
        let [key, switch] = [key, switch].map(|line| line.split(' ').next().unwrap());
        assert!(refusal.starts_with(&format!("run.toml, line 1: `{key}` would do nothing, as `{switch}`")));
        assert!(
            warnings.concat().starts_with(&format!("run.toml, line 1: `{key}` does nothing, as `{switch}`"))
        );
    }
    assert!(
        load("train.steps = 7\ntrain.seconds = 9", &[]).unwrap().warnings[0]
            .contains("`train.steps` does nothing")
    );
}

#[test]
fn a_sweep_or_a_starting_net_only_draws_a_warning() {
    let level = |text| Overlay::crossed(vec![Assignment::parse(text).unwrap()]);
    let swept = Loaded::new(&[level("objective.triplet_weight=0"), level("objective.kappa=5")]).unwrap();
    assert!(swept.warnings.concat().contains("`objective.kappa` does nothing"));
    assert_eq!(swept.config.objective.kappa, 0.0);

    // That run's net has the pieces alone.
    let tuned = load("optimiser.fact_epsilon = 0.5", &["train.init=tests/data/run-v1"]).unwrap();
    assert!(tuned.warnings.concat().contains("`optimiser.fact_epsilon` does nothing"));
}

#[test]
fn a_runs_own_config_draws_no_objection() {
    let folder = tempfile::tempdir().unwrap();
    let config = shipped("deep-pink", &["model.hidden=[]"]).config;
    fs::write(folder.path().join("config.toml"), config.to_toml().unwrap()).unwrap();
    let message = Config::load(folder.path(), &[]).unwrap_err().to_string();
    assert!(message.contains("`model.activation` would do nothing"), "{message}");

    fs::write(folder.path().join("run.json"), "{}").unwrap();
    let stored = overlaid(Document::find(folder.path()).unwrap(), &[]).unwrap();
    assert_eq!(stored.config, config);
    assert_eq!(stored.warnings, [""; 0]);
}

#[test]
fn turning_a_part_off_takes_a_shipped_configs_keys_along() {
    let Loaded { config, warnings, .. } = shipped("strong", &["objective.outcome_weight=0"]);
    assert_eq!((config.objective.bootstrap, config.objective.outcome_ramp, warnings.len()), (0.0, 0.0, 0));
    let policy = shipped("strong", &["model.head=policy", "model.skip=false"]).config;
    assert_eq!((policy.objective.lifted_pairs, policy.model.both_sides), (0.0, false));
    assert!(!shipped("default", &["model.hidden=[]"]).config.model.both_sides);
}

#[test]
fn a_config_extends_names_and_paths_and_never_itself() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, text: &str| {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).and_then(|()| fs::write(&path, text)).unwrap();
        path
    };
    write("lab/base.toml", "extends = 'strong'\ndata.games = 'a.pgn'\ntrain.seed = 5\ntrain.batch = 8");
    let config = Config::load(&write("run.toml", "extends = 'lab/base'\ntrain.seed = 6"), &[]).unwrap();
    let mut expected = shipped("strong", &["train.seed=6", "train.batch=8"]).config;
    expected.data.games = vec![folder.path().join("lab/a.pgn")];
    assert_eq!(config, expected);

    let own_name = write("quick.toml", "extends = 'quick'");
    assert_eq!(Config::load(&own_name, &[]).unwrap(), shipped("quick", &[]).config);
    assert_eq!(Config::load(&own_name, &["extends=bern".into()]).unwrap(), shipped("bern", &[]).config);

    write("lab/base.toml", "extends = '../run.toml'");
    let message = Config::load(&folder.path().join("run.toml"), &[]).unwrap_err().to_string();
    assert!(message.contains("leads back"), "{message}");
}

#[test]
fn the_later_budget_replaces_the_earlier() {
    let budget = |text, overrides| {
        let Loaded { config: Config { train, .. }, warnings, .. } = load(text, overrides).unwrap();
        (train.steps, train.seconds, train.plan.len(), warnings.len())
    };
    assert_eq!(budget("train.steps = 7", &["train.seconds=3"]), (0, 3.0, 0, 0));
    assert_eq!(budget("train.seconds = 3", &["train.steps=7"]), (7, 0.0, 0, 0));
    let finished = "[train]\nseconds = 3\nsteps = 9\nplan = [[1, 12], [4, 9]]";
    assert_eq!(budget(finished, &[]), (9, 3.0, 2, 0));
    assert_eq!(budget(finished, &["train.seconds=3"]), (0, 3.0, 0, 0));
    assert_eq!(budget(finished, &["train.steps=9"]), (9, 0.0, 0, 0));
}

#[test]
fn init_gives_the_shape_unless_the_user_does() {
    let net = shipped("quick", &["train.init=default"]).config;
    assert_eq!(net.model.parameters(), Network::embedded().unwrap().parameters());
    assert_eq!(shipped("configs/default.toml", &["train.init=default"]).config.model, net.model);
    assert_eq!(parse("model.hidden = [3]", &["train.init=default"]).unwrap().model.hidden, [3]);
    let policy = shipped("policy", &["train.init=default"]).config;
    assert_eq!(policy.init().unwrap().unwrap().weights.architecture.head, Head::Policy);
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
