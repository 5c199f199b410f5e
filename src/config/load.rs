//! From a file and `--set` overrides to a [`Config`], with errors that name the place and the key.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail};
use toml::de::DeTable;
use toml::{Table, Value};

use super::Config;
use crate::files;

const FILE_LIMIT: u64 = 16 << 20;

/// The configs in `configs/`, so that an installed program has them too.
pub(super) const SHIPPED: &[(&str, &str)] = &[
    ("quick", include_str!("../../configs/quick.toml")),
    ("default", include_str!("../../configs/default.toml")),
    ("strong", include_str!("../../configs/strong.toml")),
    ("bern", include_str!("../../configs/bern.toml")),
    ("deep-pink", include_str!("../../configs/deep-pink.toml")),
    ("outcome", include_str!("../../configs/outcome.toml")),
    ("policy", include_str!("../../configs/policy.toml")),
];

/// Values by dotted key, each with where it was set.
#[derive(Default)]
struct Settings(BTreeMap<String, (Value, String)>);

impl Config {
    /// Reads `path`, or the shipped config of that name if there is no such file, then applies
    /// `KEY=VALUE` overrides.
    pub(crate) fn load(path: &Path, overrides: &[String]) -> Result<Self> {
        let name = path.to_string_lossy();
        if path.is_file() || (path.exists() && !path.is_dir()) {
            let folder = path.parent().unwrap_or(Path::new(""));
            return Self::parse(&files::read_text(path, FILE_LIMIT)?, &name, folder, overrides);
        }
        Self::shipped(name.strip_suffix(".toml").unwrap_or(&name), overrides).with_context(|| {
            let names: Vec<_> = SHIPPED.iter().map(|(name, _)| *name).collect();
            format!("{name} is no config file, nor one of the shipped configs ({})", names.join(", "))
        })?
    }

    /// The shipped config called `name`, if there is one.
    pub(crate) fn shipped(name: &str, overrides: &[String]) -> Option<Result<Self>> {
        let (_, text) = SHIPPED.iter().find(|(shipped, _)| *shipped == name)?;
        Some(Self::parse(text, &format!("{name}.toml"), Path::new(""), overrides))
    }

    /// Paths in `text` are relative to `folder`, and those in `overrides` to the working folder.
    pub(super) fn parse(text: &str, name: &str, folder: &Path, overrides: &[String]) -> Result<Self> {
        let table: Table = text.parse().map_err(|error| anyhow!("{name}: {error}{}", syntax_hint(text)))?;
        let mut settings = Settings::default();
        for (key, value) in flatten(table) {
            let place = line_of(text, &key).map_or(name.to_owned(), |line| format!("{name}, line {line}"));
            settings.set(&key, value, place, folder)?;
        }
        for assignment in overrides {
            let place = format!("--set {assignment}");
            let (key, text) =
                assignment.split_once('=').with_context(|| format!("{place}: write KEY=VALUE"))?;
            let (key, text) = (key.trim(), text.trim());
            settings.set(key, override_value(key, text), place, Path::new(""))?;
        }
        let config = build(settings.0.iter().map(|(key, (value, _))| (key.as_str(), value.clone())))?;
        config.check().map_err(|(key, cause)| {
            let place = settings.0.get(key).map_or(name, |(_, place)| place);
            anyhow!("{place}: `{key}` {cause}")
        })?;
        Ok(config)
    }

    pub(crate) fn to_toml(&self) -> Result<String> {
        toml::to_string(self).context("cannot write the config as TOML")
    }

    /// Every value by its dotted key.
    pub(crate) fn values(&self) -> Vec<(String, Value)> {
        Table::try_from(self).map(flatten).unwrap_or_default()
    }
}

impl Settings {
    fn set(&mut self, key: &str, mut value: Value, place: String, folder: &Path) -> Result<()> {
        let defaults = Config::default().values();
        let Some((_, default)) = defaults.iter().find(|(known, _)| known == key) else {
            let nearest = nearest_key(key, defaults.iter().map(|(known, _)| known.as_str()));
            bail!("{place}: unknown key `{key}`; the nearest is `{nearest}`");
        };
        value = match (default, value) {
            // People write 1e6 steps, and one file without brackets.
            (Value::Integer(_), Value::Float(x)) if x.fract() == 0.0 && x.abs() < 9e15 => {
                Value::Integer(x as i64)
            }
            (Value::Array(_), one) if !one.is_array() => Value::Array(vec![one]),
            (_, value) => value,
        };
        if matches!(key, "data.games" | "train.init") {
            anchor(&mut value, folder);
        }
        if let Err(error) = build([(key, value.clone())]) {
            let cause = error.message();
            bail!("{place}: `{key}` cannot be {value}: {cause}{}", nearest_variant(&value, cause));
        }
        self.0.insert(key.to_owned(), (value, place));
        Ok(())
    }
}

/// Makes paths absolute, so that the copy of a config in a run folder still finds them.
fn anchor(value: &mut Value, folder: &Path) {
    match value {
        Value::Array(paths) => paths.iter_mut().for_each(|path| anchor(path, folder)),
        Value::String(path) if !matches!(path.as_str(), "" | "-") => {
            let home = path.strip_prefix("~/").zip(std::env::home_dir());
            let joined: PathBuf = home.map_or_else(|| folder.join(&*path), |(rest, home)| home.join(rest));
            *path = std::path::absolute(&joined).unwrap_or(joined).to_string_lossy().into_owned();
        }
        _ => {}
    }
}

/// A shell eats quotes, so what is not TOML is taken as text.
fn override_value(key: &str, text: &str) -> Value {
    let wants_text = |(known, default): &(String, Value)| known == key && default.is_str();
    let parsed = text.parse::<Value>().or_else(|_| format!("[{text}]").parse());
    match parsed {
        Ok(value) if value.is_str() || !Config::default().values().iter().any(wants_text) => value,
        _ => Value::String(text.to_owned()),
    }
}

fn flatten(table: Table) -> Vec<(String, Value)> {
    let flat = |(name, value): (String, Value)| match value {
        Value::Table(inner) => {
            flatten(inner).into_iter().map(|(key, value)| (format!("{name}.{key}"), value)).collect()
        }
        value => vec![(name, value)],
    };
    table.into_iter().flat_map(flat).collect()
}

fn build<'a>(values: impl IntoIterator<Item = (&'a str, Value)>) -> Result<Config, toml::de::Error> {
    let mut sections: BTreeMap<&str, Table> = BTreeMap::new();
    for (key, value) in values {
        let (section, name) = key.split_once('.').unwrap_or_default();
        sections.entry(section).or_default().insert(name.to_owned(), value);
    }
    sections
        .into_iter()
        .map(|(name, table)| (name.to_owned(), Value::Table(table)))
        .collect::<Table>()
        .try_into()
}

fn line_of(text: &str, key: &str) -> Option<usize> {
    let root = DeTable::parse(text).ok()?;
    let (mut table, mut start) = (Some(root.get_ref()), 0);
    for part in key.split('.') {
        let (name, value) = table?.iter().find(|(name, _)| name.get_ref() == part)?;
        (table, start) = (value.get_ref().as_table(), name.span().start);
    }
    Some(text.get(..start)?.matches('\n').count() + 1)
}

fn syntax_hint(text: &str) -> &'static str {
    if text.contains(['“', '”', '‘', '’']) {
        "TOML needs straight quotes, and this file has curly ones"
    } else if text.contains('\\') {
        "write a Windows path in single quotes, or with forward slashes"
    } else {
        ""
    }
}

/// A key's own name counts for more than its section, as keys often land in the wrong one.
fn nearest_key<'a>(key: &str, known: impl Iterator<Item = &'a str>) -> &'a str {
    let key = key.to_lowercase();
    let leaf = |key: &str| key.rsplit('.').next().unwrap_or_default().to_owned();
    let likeness = |other: &str| {
        3.0 * strsim::jaro_winkler(&leaf(&key), &leaf(other)) + strsim::normalized_levenshtein(&key, other)
    };
    known.max_by(|a, b| likeness(a).total_cmp(&likeness(b))).unwrap_or_default()
}

/// Serde quotes the value that it refused, then the ones that it knows.
fn nearest_variant(value: &Value, cause: &str) -> String {
    let (Some(given), true) = (value.as_str(), cause.starts_with("unknown variant")) else {
        return String::new();
    };
    let known = cause.split('`').skip(3).step_by(2);
    let nearest = known.min_by_key(|name| strsim::damerau_levenshtein(&given.to_lowercase(), name));
    nearest.map(|name| format!("; the nearest is `{name}`")).unwrap_or_default()
}
