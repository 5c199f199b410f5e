//! From overlays of keys to a checked [`Config`].

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail};
use toml::{Table, Value};

use super::assignment::{Assignment, EXTENDS, SHIPPED_NET};
use super::document::Document;
use super::inactive::{Inactive, off_value};
use super::keys::{Config, DEFAULTS, Optimiser};
use super::overlay::{Author, Overlay};
use crate::net::{Checkpoint, Head, Network, Policy, Weights, saved};

/// An engine's net has had far more training than a run here will give it, and a fresh net's rate and decay
/// would undo much of that.
const FINE_TUNING_RATE: f64 = 0.001;
const FINE_TUNING_DECAY: f64 = 0.01;
/// What bullet holds weights within, unless it is told otherwise.
const USUAL_MAX_WEIGHT: f64 = 1.98;

/// A config, and what there is to know about where it came from.
#[derive(Debug, Clone)]
pub(crate) struct Loaded {
    pub(crate) config: Config,
    /// The files that were read, the most basic first.
    pub(crate) files: Vec<PathBuf>,
    pub(crate) warnings: Vec<String>,
}

impl Config {
    /// The config that `path` stands for, with `KEY=VALUE` overrides.
    pub(crate) fn load(path: &Path, overrides: &[String]) -> Result<Self> {
        Ok(Loaded::new(&[Document::find(path)?.into(), Overlay::parse(overrides)?])?.config)
    }

    /// One of `configs/`, whatever files of that name there are.
    pub(crate) fn shipped(name: &str) -> Result<Self> {
        let document = Document::shipped(name).ok_or_else(|| anyhow!("no config `{name}` is built in"))??;
        Ok(Loaded::new(&[document.into()])?.config)
    }
}

impl Loaded {
    /// Lays each overlay over those before it, and all of them over what they extend.
    pub(crate) fn new(overlays: &[Overlay]) -> Result<Self> {
        let mut draft = Draft::default();
        for overlay in Overlay::ancestors(overlays)?.iter().chain(overlays) {
            draft.lay(overlay)?;
        }
        draft.lay_keys_of_init()?;
        draft.turn_off_inactive_keys()?;
        let config = draft.config()?;
        config.check().map_err(|(key, cause)| {
            let name = overlays.first().map_or("", |overlay| &overlay.name);
            anyhow!("{}: `{key}` {cause}", draft.place(&key).unwrap_or(name))
        })?;
        draft.warn_of_rate(&config);
        let files = draft.overlays.into_iter().filter_map(|overlay| overlay.file).collect();
        Ok(Self { config, files, warnings: draft.warnings })
    }
}

/// A config in the making.
#[derive(Default)]
struct Draft {
    /// Those laid so far, the lowest first.
    overlays: Vec<Overlay>,
    /// What they come to. Any other key has its default.
    keys: BTreeMap<String, Assignment>,
    warnings: Vec<String>,
}

impl Draft {
    fn config(&self) -> Result<Config> {
        Ok(Config::with(self.keys.values().map(|set| (set.key.as_str(), &set.value)))?)
    }

    fn set(&mut self, key: &str, value: Value, place: &str) {
        self.keys.insert(key.to_owned(), Assignment::new(key, value, place));
    }

    fn place(&self, key: &str) -> Option<&str> {
        self.keys.get(key).map(|set| set.place.as_str())
    }

    /// The last overlay that sets `key`, and the ones above it.
    fn last_to_set(&self, key: &str) -> Option<(&Overlay, &[Overlay])> {
        let index = self.overlays.iter().rposition(|overlay| overlay.get(key).is_some())?;
        self.overlays[index..].split_first()
    }

    fn lay(&mut self, overlay: &Overlay) -> Result<()> {
        // A budget replaces the one under it whole, whether that was of steps or of seconds.
        let steps = overlay.get("train.steps");
        let seconds = overlay.get("train.seconds");
        if steps.is_some() || seconds.is_some() {
            self.keys.remove("train.seconds");
            self.keys.remove("train.plan");
        }
        for assignment in &overlay.assignments {
            if assignment.key != EXTENDS {
                self.set(&assignment.key, assignment.checked()?, &assignment.place);
            }
        }
        let train = self.config()?.train;
        if train.is_timed() {
            if let Some(steps) = steps
                && train.steps > 0
            {
                self.warn(&steps.place, "`train.steps` does nothing, as `train.seconds` is set");
            }
            self.set("train.steps", 0.into(), &overlay.name);
        }
        self.overlays.push(overlay.clone());
        Ok(())
    }

    /// The net that training starts from overrides the shape that a shipped config gives, but for its head.
    /// A net that came from an engine also overrides the keys that are meant for a fresh one.
    fn lay_keys_of_init(&mut self) -> Result<()> {
        // A run that is resumed no longer needs the net, so a missing one is for the run to refuse.
        let (Some(place), Ok(Some(net))) = (self.place("train.init"), self.config()?.init()) else {
            return Ok(());
        };
        let shape = Table::try_from(&net.weights.architecture)?;
        let mut keys: Vec<_> =
            shape.into_iter().map(|(name, value)| (format!("model.{name}"), value)).collect();
        if net.metadata.nnue.is_some() {
            keys.extend(fine_tuning_keys(&net.weights));
        }
        let mut overlay = Overlay { author: Author::Run, ..Overlay::default() };
        for (key, value) in keys {
            let gives_way = match self.last_to_set(&key) {
                Some((setter, _)) => setter.author == Author::Shipped && key != "model.head",
                None => true,
            };
            if gives_way {
                overlay.assignments.push(Assignment::new(&key, value, place));
            }
        }
        self.lay(&overlay)
    }

    fn turn_off_inactive_keys(&mut self) -> Result<()> {
        let config = self.config()?;
        for (key, value) in config.values() {
            let Some(inactive) = config.inactive(&key) else { continue };
            let off = off_value(&key);
            // A key at its default, or turned off, asks for nothing.
            if DEFAULTS.get(&key) != Some(&value) && off.as_ref() != Some(&value) {
                self.object_to(&key, inactive)?;
            }
            if let Some(off) = off {
                self.set(&key, off, inactive.switch);
            }
        }
        Ok(())
    }

    /// A key that the user changes and that would do nothing is refused, unless a later override turned its
    /// part off or a sweep varies it, which only gives a warning.
    fn object_to(&mut self, key: &str, Inactive { switch, state, .. }: &Inactive) -> Result<()> {
        let Some((overlay, later)) = self.last_to_set(key) else { return Ok(()) };
        let is_turned_off_later = later.iter().any(|other| other.get(switch).is_some());
        let place = self.place(key).unwrap_or_default().to_owned();
        match overlay.author {
            Author::User if !is_turned_off_later => {
                bail!("{place}: `{key}` would do nothing, as `{switch}` {state}")
            }
            Author::User | Author::Sweep => {
                self.warn(&place, &format!("`{key}` does nothing, as `{switch}` {state}"));
            }
            Author::Run | Author::Shipped => {}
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
            let place = self.place("optimiser.learning_rate").unwrap_or_default().to_owned();
            let name = method.name();
            let usual = recipe.learning_rate;
            let text = format!(
                "a rate of {rate} is far from the recipe's {usual} for {name}, and may give a weak net"
            );
            self.warn(&place, &text);
        }
    }

    fn warn(&mut self, place: &str, text: &str) {
        self.warnings.push(format!("{place}: {text}"));
    }
}

/// The optimiser's keys for going on from an engine's net. No weight that it has is clipped.
fn fine_tuning_keys(weights: &Weights) -> [(String, Value); 3] {
    let first_layer = weights.tensors[..2].iter().flatten();
    let max_weight = first_layer.fold(USUAL_MAX_WEIGHT, |most, weight| most.max(weight.abs().into()));
    [
        ("optimiser.learning_rate".into(), FINE_TUNING_RATE.into()),
        ("optimiser.weight_decay".into(), FINE_TUNING_DECAY.into()),
        ("optimiser.max_weight".into(), max_weight.into()),
    ]
}

impl Config {
    /// The net that `train.init` names, if it is set.
    pub(crate) fn init(&self) -> Result<Option<Checkpoint>> {
        let checkpoint = match (&self.train.init, self.model.head) {
            (path, _) if path.as_os_str().is_empty() => return Ok(None),
            (path, Head::Value) if path == Path::new(SHIPPED_NET) => Network::embedded_checkpoint(),
            (path, Head::Policy) if path == Path::new(SHIPPED_NET) => Policy::embedded_checkpoint(),
            (path, _) => saved::checkpoint_at(path).and_then(|file| Checkpoint::load(&file)),
        };
        Ok(Some(checkpoint.context("`train.init`")?))
    }

    /// What tells those weights from any others, wherever they lie.
    pub(crate) fn init_hash(&self) -> Result<String> {
        let Some(Checkpoint { weights, .. }) = self.init()? else { return Ok("none".into()) };
        let mut hash = xxhash_rust::xxh3::Xxh3::new();
        weights.tensors.iter().flatten().for_each(|weight| hash.update(&weight.to_le_bytes()));
        Ok(format!("hash {:016x}", hash.digest()))
    }
}
