//! From overlays of keys to a checked [`Config`].

use crate::net::saved;
use crate::net::{Checkpoint, Head, Network, Policy, Weights};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use toml::{Table, Value};

use super::assignment::{EXTENDS, SHIPPED_NET};
use super::document::Document;
use super::inactive::off_value;
use super::keys::{Config, DEFAULTS, Optimiser};
use super::overlay::Overlay;

/// A config, and what there is to know about where it came from.
#[derive(Debug, Clone)]
pub(crate) struct Loaded {
    pub(crate) config: Config,
    /// The files that were read, the most basic first.
    pub(crate) files: Vec<PathBuf>,
    pub(crate) warnings: Vec<String>,
}

/// The value that a key has been given.
struct Given {
    value: Value,
    place: String,
    /// Which overlay set it, counting from the lowest.
    height: usize,
    /// By a shipped config, which gives way where a user's own keys would be refused.
    is_shipped: bool,
    /// By a shipped config, a run's own or the program: not what the user has just asked for.
    is_trusted: bool,
    is_crossed: bool,
}

impl Given {
    /// A value that follows from other keys.
    fn implied(value: Value, place: &str, height: usize) -> Self {
        Self {
            value,
            place: place.to_owned(),
            height,
            is_shipped: false,
            is_trusted: true,
            is_crossed: false,
        }
    }
}

#[derive(Default)]
struct Draft {
    given: BTreeMap<String, Given>,
    warnings: Vec<String>,
}

impl Config {
    /// The config that `path` stands for, with `KEY=VALUE` overrides.
    pub(crate) fn load(path: &Path, overrides: &[String]) -> Result<Self> {
        Ok(Loaded::new(&[Document::find(path)?.into(), Overlay::parse(overrides)?])?.config)
    }
}

impl Loaded {
    /// Lays each overlay over those before it, and all of them over what they extend.
    pub(crate) fn new(overlays: &[Overlay]) -> Result<Self> {
        let ancestors = Overlay::ancestors(overlays)?;
        let all = || ancestors.iter().chain(overlays);
        let mut draft = Draft::default();
        all().enumerate().try_for_each(|(height, overlay)| draft.lay(overlay, height))?;
        draft.take_shape_of_init()?;
        draft.turn_off_inactive_keys()?;
        let config = draft.config()?;
        config.check().map_err(|(key, cause)| {
            let name = overlays.first().map_or("", |overlay| &overlay.name);
            anyhow!("{}: `{key}` {cause}", draft.given.get(&key).map_or(name, |given| &given.place))
        })?;
        draft.warn_of_rate(&config);
        let files = all().filter_map(|overlay| overlay.file.clone()).collect();
        Ok(Self { config, files, warnings: draft.warnings })
    }
}

impl Draft {
    fn config(&self) -> Result<Config> {
        Ok(Config::with(self.given.iter().map(|(key, given)| (key.as_str(), &given.value)))?)
    }

    fn lay(&mut self, overlay: &Overlay, height: usize) -> Result<()> {
        // A budget replaces the one under it whole, whether that was of steps or of seconds.
        let steps = overlay.get("train.steps");
        let seconds = overlay.get("train.seconds");
        if steps.or(seconds).is_some() {
            self.given.retain(|key, _| key != "train.seconds" && key != "train.plan");
        }
        for assignment in overlay.assignments.iter().filter(|assignment| assignment.key != EXTENDS) {
            let value = assignment.checked()?;
            let place = assignment.place.clone();
            let given = Given {
                value,
                place,
                height,
                is_shipped: overlay.is_shipped,
                is_trusted: overlay.is_shipped || overlay.is_of_run,
                is_crossed: overlay.is_crossed,
            };
            self.given.insert(assignment.key.clone(), given);
        }
        let train = self.config()?.train;
        if train.is_timed() {
            if let Some(steps) = steps.filter(|_| train.steps > 0) {
                self.warn(&steps.place, "`train.steps` does nothing, as `train.seconds` is set");
            }
            self.given.insert("train.steps".to_owned(), Given::implied(0.into(), &overlay.name, height));
        }
        Ok(())
    }

    fn take_shape_of_init(&mut self) -> Result<()> {
        // A run that is resumed no longer needs the net, so a missing one is for the run to refuse.
        let (Some(init), Ok(Some(weights))) = (self.given.get("train.init"), self.config()?.init()) else {
            return Ok(());
        };
        let place = init.place.clone();
        let height = init.height;
        for (name, value) in Table::try_from(weights.architecture)? {
            let key = format!("model.{name}");
            if self.given.get(&key).is_none_or(|given| given.is_shipped && name != "head") {
                self.given.insert(key, Given::implied(value, &place, height));
            }
        }
        Ok(())
    }

    /// Turning a part off takes along the keys that lower overlays gave it. Beside it they are refused.
    fn turn_off_inactive_keys(&mut self) -> Result<()> {
        let config = self.config()?;
        for (key, value) in config.values() {
            let (Some(inactive), off) = (config.inactive(&key), off_value(&key)) else { continue };
            let is_deliberate = DEFAULTS.get(&key) != Some(&value) && off.as_ref() != Some(&value);
            if let Some(given) = self.given.get(&key).filter(|given| is_deliberate && !given.is_trusted) {
                let is_inherited =
                    self.given.get(inactive.switch).is_some_and(|switch| switch.height > given.height);
                let place = given.place.clone();
                let cause = format!("as `{}` {}", inactive.switch, inactive.state);
                ensure!(is_inherited || given.is_crossed, "{place}: `{key}` would do nothing, {cause}");
                self.warn(&place, &format!("`{key}` does nothing, {cause}"));
            }
            self.given.extend(off.map(|off| (key, Given::implied(off, inactive.switch, 0))));
        }
        Ok(())
    }

    /// Rates that are habit with Adam teach SOAP next to nothing in a short run. Fine-tuning wants a low one.
    fn warn_of_rate(&mut self, config: &Config) {
        const FAR: f64 = 5.0;
        let Optimiser { method, learning_rate: rate, .. } = config.optimiser;
        let recipe = Config::default().optimiser;
        let is_low = rate * FAR < recipe.learning_rate && config.train.init.as_os_str().is_empty();
        if method == recipe.method && (is_low || rate > FAR * recipe.learning_rate) {
            let place = self.given.get("optimiser.learning_rate").map(|given| given.place.clone());
            let name = method.name();
            let usual = recipe.learning_rate;
            let text = format!(
                "a rate of {rate} is far from the recipe's {usual} for {name}, and may give a weak net"
            );
            self.warn(&place.unwrap_or_default(), &text);
        }
    }

    fn warn(&mut self, place: &str, text: &str) {
        self.warnings.push(format!("{place}: {text}"));
    }
}

impl Config {
    /// The weights that `train.init` names, if it is set.
    pub(crate) fn init(&self) -> Result<Option<Weights>> {
        let checkpoint = match (&self.train.init, self.model.head) {
            (path, _) if path.as_os_str().is_empty() => return Ok(None),
            (path, Head::Value) if path == Path::new(SHIPPED_NET) => Network::embedded_checkpoint(),
            (path, Head::Policy) if path == Path::new(SHIPPED_NET) => Policy::embedded_checkpoint(),
            (path, _) => saved::checkpoint_at(path).and_then(|file| Checkpoint::load(&file)),
        };
        Ok(Some(checkpoint.context("`train.init`")?.weights))
    }

    /// What tells those weights from any others, wherever they lie.
    pub(crate) fn init_hash(&self) -> Result<String> {
        let Some(weights) = self.init()? else { return Ok("none".into()) };
        let mut hash = xxhash_rust::xxh3::Xxh3::new();
        weights.tensors.iter().flatten().for_each(|weight| hash.update(&weight.to_le_bytes()));
        Ok(format!("hash {:016x}", hash.digest()))
    }
}
