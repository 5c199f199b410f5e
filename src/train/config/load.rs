//! From overlays of keys to a checked [`Config`].

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, ensure};
use toml::{Table, Value};

use super::assignment::EXTENDS;
use super::document::Document;
use super::idle::IDLE;
use super::keys::Config;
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
    is_crossed: bool,
}

impl Given {
    /// A value that follows from other keys.
    fn implied(value: Value, place: &str, height: usize) -> Self {
        Self { value, place: place.to_owned(), height, is_shipped: false, is_crossed: false }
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
        draft.drop_idle_keys()?;
        let config = draft.config()?;
        config.check().map_err(|(key, cause)| {
            let name = overlays.first().map_or("", |overlay| &overlay.name);
            anyhow!("{}: `{key}` {cause}", draft.given.get(key).map_or(name, |given| &given.place))
        })?;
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
        let (steps, seconds) = (overlay.get("train.steps"), overlay.get("train.seconds"));
        if steps.or(seconds).is_some() {
            self.given.retain(|key, _| key != "train.seconds" && key != "train.plan");
        }
        for assignment in overlay.assignments.iter().filter(|assignment| assignment.key != EXTENDS) {
            let (value, place) = (assignment.checked()?, assignment.place.clone());
            let given = Given {
                value,
                place,
                height,
                is_shipped: overlay.is_shipped,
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
        let (place, height) = (init.place.clone(), init.height);
        for (name, value) in Table::try_from(weights.architecture)? {
            let key = format!("model.{name}");
            if self.given.get(&key).is_none_or(|given| given.is_shipped && name != "head") {
                self.given.insert(key, Given::implied(value, &place, height));
            }
        }
        Ok(())
    }

    /// Turning a part off takes along the keys that lower overlays gave it.
    fn drop_idle_keys(&mut self) -> Result<()> {
        for idle in IDLE {
            let config = self.config()?;
            for (key, is_refused) in if (idle.holds)(&config) { idle.keys(&config) } else { Vec::new() } {
                let Some(Given { place, height, is_shipped, is_crossed, .. }) = self.given.get(&key) else {
                    continue;
                };
                let is_inherited = self.given.get(idle.switch).is_some_and(|switch| switch.height > *height);
                let cause = format!("as `{}` {}", idle.switch, idle.state);
                ensure!(
                    is_inherited || *is_crossed || !is_refused,
                    "{place}: `{key}` would do nothing, {cause}"
                );
                if !is_shipped {
                    self.warn(&place.clone(), &format!("`{key}` does nothing, {cause}"));
                }
                if is_refused {
                    self.given.remove(&key);
                }
            }
        }
        Ok(())
    }

    fn warn(&mut self, place: &str, text: &str) {
        self.warnings.push(format!("{place}: {text}"));
    }
}
