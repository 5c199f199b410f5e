//! What a sweep is asked to do, by a file and by flags.

use anyhow::{Context, Result, bail, ensure};
use toml::Value;

use crate::lab::player::{Limit, Spec};
use crate::train::config::{Assignment, Document, Overlay, nearest_key};

/// The sections that make a config a sweep file.
const SECTIONS: [&str; 3] = ["sweep", "vary", "variants"];
const KEYS: [&str; 5] =
    ["sweep.seeds", "sweep.games_per_net", "sweep.nodes", "sweep.movetime", "sweep.opponents"];
const LARGEST_NUMBER: u64 = 1_000_000_000;
/// The name of the axis whose levels are the variants.
pub(super) const VARIANT: &str = "variant";

pub(crate) fn is_sweep_file(document: &Document) -> bool {
    document.entries.iter().any(|(_, assignment)| section_of(assignment).is_some())
}

fn section_of(assignment: &Assignment) -> Option<&'static str> {
    SECTIONS.into_iter().find(|&section| assignment.key.split('.').next() == Some(section))
}

/// One thing that is varied: a key, or the variant.
pub(super) struct Axis {
    pub(super) name: String,
    pub(super) levels: Vec<Level>,
}

/// A value of a key, or a variant.
pub(super) struct Level {
    pub(super) label: String,
    pub(super) assignments: Vec<Assignment>,
}

/// A player that is not trained.
pub(super) struct Opponent {
    pub(super) name: String,
    pub(super) spec: Spec,
    /// Whether the user named it, and so cares how the nets do against it.
    pub(super) is_named: bool,
}

pub(crate) struct Request {
    pub(super) base: Overlay,
    /// Whether `base` is a config, and not the keys of a sweep file.
    pub(super) is_plain: bool,
    pub(super) overrides: Overlay,
    /// The variants come first.
    pub(super) axes: Vec<Axis>,
    pub(super) opponents: Vec<Opponent>,
    pub(crate) seeds: u64,
    pub(crate) games_per_net: u64,
    pub(crate) limit: Limit,
}

impl Request {
    /// `document` is a config or a sweep file, and `overrides` the keys of the command line.
    pub(crate) fn new(mut document: Document, overrides: Overlay) -> Result<Self> {
        let own: Vec<_> = document.entries.extract_if(.., |(_, one)| section_of(one).is_some()).collect();
        let baseline =
            |name: &str| name.parse().map(|spec| Opponent { name: name.into(), spec, is_named: false });
        let mut request = Self {
            base: document.into(),
            is_plain: own.is_empty(),
            overrides,
            axes: Vec::new(),
            opponents: vec![baseline("heuristic")?, baseline("material")?],
            seeds: 3,
            games_per_net: 200,
            limit: Limit::default(),
        };
        for (parts, assignment) in own {
            let within = |depth: usize| Assignment { key: parts[depth..].join("."), ..assignment.clone() };
            let Assignment { key, value, place, .. } = &assignment;
            match (parts[0].as_str(), parts.len()) {
                (_, 1) if value.is_table() => {}
                ("sweep", 2..) => request.set(&assignment).with_context(|| place.clone())?,
                ("vary", 2..) => request.vary(&within(1))?,
                ("variants", 2) if value.is_table() => request.variant(&parts[1], None),
                ("variants", 3..) => request.variant(&parts[1], Some(within(2))),
                _ => bail!("{place}: `{key}` belongs in a table: [sweep], [vary] or [variants.NAME]"),
            }
        }
        request.limit = request.limit.or(Limit::nodes(1000));
        Ok(request)
    }

    fn set(&mut self, Assignment { key, value, folder, .. }: &Assignment) -> Result<()> {
        let number = || {
            let whole =
                value.as_integer().or(value.as_float().filter(|x| x.fract() == 0.0).map(|x| x as i64));
            let number =
                whole.and_then(|x| u64::try_from(x).ok()).filter(|x| (1..=LARGEST_NUMBER).contains(x));
            number
                .with_context(|| format!("`{key}` is a whole number from 1 to {LARGEST_NUMBER}, not {value}"))
        };
        match key.as_str() {
            "sweep.seeds" => self.seeds = number()?,
            "sweep.games_per_net" => self.games_per_net = number()?,
            "sweep.nodes" | "sweep.movetime" if self.limit.is_set() => {
                bail!("give `sweep.nodes` or `sweep.movetime`, not both")
            }
            "sweep.nodes" => self.limit = Limit::nodes(number()?),
            "sweep.movetime" => self.limit = Limit::movetime(number()?),
            "sweep.opponents" => {
                for one in value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice) {
                    let name = one
                        .as_str()
                        .with_context(|| format!("an opponent is a PLAYER in quotes, not {one}"))?;
                    let is_path = name.parse::<Spec>()?.path().is_some();
                    let spec =
                        if is_path { folder.join(name).to_string_lossy().parse()? } else { name.parse()? };
                    self.add_opponent(name, spec);
                }
            }
            _ => bail!("unknown key `{key}`{}", nearest_key(key, KEYS)),
        }
        Ok(())
    }

    pub(crate) fn add_opponent(&mut self, name: &str, spec: Spec) {
        match self.opponents.iter_mut().find(|opponent| opponent.name == name) {
            Some(known) => known.is_named = true,
            None => self.opponents.push(Opponent { name: name.into(), spec, is_named: true }),
        }
    }

    fn variant(&mut self, name: &str, assignment: Option<Assignment>) {
        if self.axes.first().is_none_or(|axis| axis.name != VARIANT) {
            self.axes.insert(0, Axis { name: VARIANT.into(), levels: Vec::new() });
        }
        let levels = &mut self.axes[0].levels;
        let assignment = assignment.filter(|one| !one.value.is_table());
        match levels.iter_mut().find(|level| level.label == name) {
            Some(level) => level.assignments.extend(assignment),
            None => levels.push(Level { label: name.into(), assignments: assignment.into_iter().collect() }),
        }
    }

    /// The `KEY=[A,B]` of each `--vary`. They replace the file's values for the same keys.
    pub(crate) fn vary_as_typed(&mut self, texts: &[String]) -> Result<()> {
        let mut keys = Vec::new();
        for text in texts {
            let place = format!("--vary {text}");
            let (key, list) = text.split_once('=').with_context(|| format!("{place}: write KEY=[A,B]"))?;
            let key = key.trim();
            let list = list.trim();
            ensure!(
                !keys.contains(&key),
                "{place}: `{key}` is varied twice; give all its values in one list"
            );
            keys.push(key);
            let inner = list.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')).unwrap_or(list);
            let values = format!("[{inner}]").parse().or_else(|_| format!("[{list}]").parse::<Value>());
            // A shell has eaten the quotes of [adamw,sgd].
            let words =
                || inner.split(',').map(|word| Assignment::typed(key, word, String::new()).value).collect();
            ensure!(
                values.is_ok() || !inner.contains(['[', ']']),
                "{place}: the values are not a TOML array"
            );
            self.vary(&Assignment::new(key, values.unwrap_or_else(|_| Value::Array(words())), place))?;
        }
        Ok(())
    }

    fn vary(&mut self, list: &Assignment) -> Result<()> {
        let Assignment { key, value, place, .. } = list;
        ensure!(
            key != "train.seed",
            "{place}: every setting is trained with several seeds; give their number, as in --seeds 3"
        );
        let values = value.as_array().filter(|values| !values.is_empty());
        let values =
            values.with_context(|| format!("{place}: give `{key}` a list of values, as in [A, B]"))?;
        let mut levels: Vec<Level> = Vec::new();
        for value in values {
            let label = label(value);
            ensure!(levels.iter().all(|level| level.label != label), "{place}: {label} is given twice");
            let Assignment { key, place, folder, .. } = list;
            let one = Assignment {
                key: key.clone(),
                value: value.clone(),
                place: place.clone(),
                folder: folder.clone(),
            };
            levels.push(Level { label, assignments: vec![one] });
        }
        self.axes.retain(|axis| axis.name != *key);
        self.axes.push(Axis { name: key.clone(), levels });
        Ok(())
    }
}

/// A value as briefly as it can be typed.
pub(super) fn label(value: &Value) -> String {
    match value {
        Value::String(text) if !text.is_empty() => text.clone(),
        Value::Float(x) if (1e-6..1e12).contains(&x.abs()) || *x == 0.0 => x.to_string(),
        Value::Float(x) => format!("{x:e}"),
        Value::Array(values) => format!("[{}]", values.iter().map(label).collect::<Vec<_>>().join(",")),
        other => other.to_string(),
    }
}
