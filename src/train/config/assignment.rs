//! One key with its value, and errors that name the place and the nearest name.

use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use toml::Value;

use super::keys::{Config, DEFAULTS};

/// The key that names the config on which a file builds.
pub(crate) const EXTENDS: &str = "extends";
/// What `train.init` calls the shipped net.
pub(super) const SHIPPED_NET: &str = "default";

/// A value for a dotted key, as it was written.
#[derive(Debug, Clone)]
pub(crate) struct Assignment {
    pub(crate) key: String,
    pub(crate) value: Value,
    /// A file and its line, or a flag.
    pub(crate) place: String,
    /// What a relative path in the value starts from.
    pub(crate) folder: PathBuf,
}

impl Assignment {
    /// A value from the command line.
    pub(crate) fn new(key: &str, value: impl Into<Value>, place: impl Into<String>) -> Self {
        Self { key: key.to_owned(), value: value.into(), place: place.into(), folder: PathBuf::new() }
    }

    /// The `KEY=VALUE` of `--set`.
    pub(crate) fn parse(text: &str) -> Result<Self> {
        let place = format!("--set {text}");
        let (key, text) = text.split_once('=').with_context(|| format!("{place}: write KEY=VALUE"))?;
        Ok(Self::typed(key, text, place))
    }

    /// A shell eats quotes, so what is not TOML is taken as text.
    pub(crate) fn typed(key: &str, text: &str, place: String) -> Self {
        let key = key.trim();
        let text = text.trim();
        let wants_text = key == EXTENDS || DEFAULTS.get(key).is_some_and(Value::is_str);
        match text.parse::<Value>().or_else(|_| format!("[{text}]").parse()) {
            Ok(value) if value.is_str() || !wants_text => Self::new(key, value, place),
            _ => Self::new(key, text, place),
        }
    }

    /// The value as a config holds it, if the key exists and can take it.
    pub(super) fn checked(&self) -> Result<Value> {
        let Self { key, place, .. } = self;
        let Some(default) = DEFAULTS.get(key) else {
            let nearest = nearest_key(key, DEFAULTS.keys().map(String::as_str).chain([EXTENDS]));
            bail!("{place}: unknown key `{key}`{nearest}");
        };
        let mut value = match (default, self.value.clone()) {
            // People write 1e6 steps, and one file without brackets.
            (Value::Integer(_), Value::Float(x)) if x.fract() == 0.0 && x.abs() < 9e15 => {
                Value::Integer(x as i64)
            }
            (Value::Array(_), one) if !one.is_array() => Value::Array(vec![one]),
            (_, value) => value,
        };
        let is_shipped_net = value.as_str() == Some(SHIPPED_NET) && !self.folder.join(SHIPPED_NET).exists();
        if key == "data.games" || (key == "train.init" && !is_shipped_net) {
            self.anchor(&mut value);
        }
        if let Err(error) = Config::with([(key.as_str(), &value)]) {
            let cause = error.message();
            bail!("{place}: `{key}` cannot be {value}: {cause}{}", nearest_variant(&value, cause));
        }
        Ok(value)
    }

    /// Where a path in the value points.
    pub(super) fn locate(&self, path: &str) -> PathBuf {
        let home = path.strip_prefix("~/").zip(std::env::home_dir());
        home.map_or_else(|| self.folder.join(path), |(rest, home)| home.join(rest))
    }

    /// Makes paths absolute, so that the copy of a config in a run folder still finds them.
    fn anchor(&self, value: &mut Value) {
        match value {
            Value::Array(paths) => paths.iter_mut().for_each(|path| self.anchor(path)),
            Value::String(path) if !matches!(path.as_str(), "" | "-") => {
                let located = self.locate(path);
                *path = std::path::absolute(&located).unwrap_or(located).to_string_lossy().into_owned();
            }
            _ => {}
        }
    }
}

/// Whether one name could be a slip for the other, or a part of it.
fn is_near(one: &str, other: &str) -> bool {
    let is_part =
        |part: &str, whole: &str| part.len() >= 4 && (whole.starts_with(part) || whole.ends_with(part));
    strsim::normalized_damerau_levenshtein(one, other) >= 0.7 || is_part(one, other) || is_part(other, one)
}

fn hint(nearest: Option<&str>) -> String {
    nearest.map(|name| format!("; the nearest is `{name}`")).unwrap_or_default()
}

/// A hint of the key that was meant, if any is near. A key's own name counts for more than its
/// section, as keys often land in the wrong one.
pub(crate) fn nearest_key<'a>(key: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let key = key.to_lowercase();
    let leaf = |key: &str| match key.rsplit('.').next().unwrap_or_default() {
        "lr" => "learning_rate".to_owned(),
        name => name.to_owned(),
    };
    let likeness = |other: &str| {
        3.0 * strsim::jaro_winkler(&leaf(&key), &leaf(other)) + strsim::normalized_levenshtein(&key, other)
    };
    let near = known.into_iter().filter(|other| is_near(&leaf(&key), &leaf(other)));
    hint(near.max_by(|a, b| likeness(a).total_cmp(&likeness(b))))
}

/// Serde quotes the value that it refused, then the ones that it knows.
fn nearest_variant(value: &Value, cause: &str) -> String {
    let (Some(given), true) = (value.as_str(), cause.starts_with("unknown variant")) else {
        return String::new();
    };
    let given = given.to_lowercase();
    let near = cause.split('`').skip(3).step_by(2).filter(|name| is_near(&given, name));
    hint(near.min_by_key(|name| strsim::damerau_levenshtein(&given, name)))
}

#[test]
fn only_a_near_key_is_suggested() {
    let hint = |key| nearest_key(key, DEFAULTS.keys().map(String::as_str));
    for key in ["model.dropout", "train.epochs", "model.layers", "x", ""] {
        assert_eq!(hint(key), "", "{key}");
    }
    for (key, meant) in
        [("model.hiden", "model.hidden"), ("train.batch_size", "train.batch"), ("kapa", "objective.kappa")]
    {
        assert_eq!(hint(key), format!("; the nearest is `{meant}`"));
    }
}
