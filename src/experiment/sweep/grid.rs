//! Every combination of a request's levels as a checked config, and each seed of it as a run.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use xxhash_rust::xxh3::xxh3_64;

use super::request::{Axis, Level, Request, VARIANT};
use crate::train::config::{Assignment, EXTENDS, Loaded, Overlay};
use crate::train::run_folder::RunFolder;

/// The ratings take time as the cube of this.
const MOST_RUNS: u64 = 1000;
const LONGEST_FOLDER_NAME: usize = 96;

/// One level of each axis: what the results call a setting.
pub(super) struct Combination {
    pub(super) name: String,
    /// What the names of its runs' folders begin with.
    pub(super) folder_stem: String,
    /// By their numbers.
    pub(super) levels: Vec<usize>,
    pub(super) loaded: Loaded,
}

/// One net to train.
pub(super) struct PlannedRun {
    pub(super) combination: usize,
    /// Of its folder.
    pub(super) name: String,
    pub(super) folder: RunFolder,
    pub(super) loaded: Loaded,
}

pub(super) struct Grid {
    pub(super) combinations: Vec<Combination>,
    /// The seeds of a combination stand together.
    pub(super) tasks: Vec<PlannedRun>,
}

impl Grid {
    pub(super) fn new(request: &Request, out: &Path) -> Result<Self> {
        let runs = request
            .axes
            .iter()
            .fold(request.seeds, |runs, axis| runs.saturating_mul(axis.levels.len() as u64));
        ensure!(runs <= MOST_RUNS, "that makes {runs} runs, and a sweep may have {MOST_RUNS}");
        check_overlaps(request)?;
        let cross = |rows: Vec<Vec<usize>>, axis: &Axis| {
            rows.iter()
                .flat_map(|row| (0..axis.levels.len()).map(|level| [&row[..], &[level]].concat()))
                .collect()
        };
        let rows = request.axes.iter().fold(vec![Vec::new()], cross);
        let mut combinations =
            rows.into_iter().map(|levels| combine(request, levels)).collect::<Result<Vec<_>>>()?;

        let mut tasks = Vec::new();
        let stems = folder_names(&combinations);
        for (index, (combination, stem)) in combinations.iter_mut().zip(stems).enumerate() {
            combination.folder_stem.clone_from(&stem);
            let first = combination.loaded.config.train.seed;
            ensure!(
                first + request.seeds <= i64::MAX as u64,
                "`train.seed` leaves no room for the other seeds"
            );
            for seed in first..first + request.seeds {
                let mut loaded = combination.loaded.clone();
                let name = format!("{stem}_seed-{seed}");
                loaded.config.train.seed = seed;
                // The sweep gives them once, and not for each seed.
                loaded.warnings.clear();
                tasks.push(PlannedRun {
                    combination: index,
                    folder: RunFolder::new(out.join(&name)),
                    name,
                    loaded,
                });
            }
        }
        Ok(Self { combinations, tasks })
    }

    /// The configs' own warnings, and one for each setting that repeats an earlier one.
    pub(super) fn warnings(&self) -> BTreeSet<String> {
        let mut warnings = BTreeSet::new();
        for (index, Combination { name, loaded, .. }) in self.combinations.iter().enumerate() {
            let twin = self.combinations[..index].iter().find(|other| other.loaded.config == loaded.config);
            warnings.extend(twin.map(|twin| format!("`{name}` has the same config as `{}`", twin.name)));
            warnings.extend(loaded.warnings.iter().cloned());
        }
        warnings
    }
}

/// The `folder_stem` in the name of a run's folder.
pub(super) fn setting_of(name: &str) -> Option<&str> {
    let (stem, seed) = name.rsplit_once("_seed-")?;
    seed.parse::<u64>().is_ok().then_some(stem)
}

/// The levels that `numbers` stand for, each with its axis.
pub(super) fn levels<'a>(
    axes: &'a [Axis],
    numbers: &'a [usize],
) -> impl Iterator<Item = (&'a Axis, &'a Level)> {
    axes.iter().zip(numbers).map(|(axis, &number)| (axis, &axis.levels[number]))
}

fn combine(request: &Request, numbers: Vec<usize>) -> Result<Combination> {
    let leaf = |axis: &Axis| axis.name.rsplit('.').next().unwrap_or_default().to_owned();
    let word = |(axis, level): (&Axis, &Level)| match request
        .axes
        .iter()
        .filter(|other| leaf(other) == leaf(axis))
        .count()
    {
        _ if axis.name == VARIANT => level.label.clone(),
        1 => format!("{}={}", leaf(axis), level.label),
        _ => format!("{}={}", axis.name, level.label),
    };
    let words: Vec<_> = levels(&request.axes, &numbers).map(word).collect();
    let name = if words.is_empty() { "base".to_owned() } else { words.join(" ") };

    let chosen =
        levels(&request.axes, &numbers).map(|(_, level)| Overlay::crossed(level.assignments.clone()));
    let mut overlays: Vec<_> = [request.overrides.clone()].into_iter().chain(chosen).collect();
    // Under a sweep file, another `extends` replaces the file's. A plain config is replaced itself.
    if !request.is_plain || overlays.iter().all(|overlay| overlay.get(EXTENDS).is_none()) {
        overlays.insert(0, request.base.clone());
    }
    let mut loaded = Loaded::new(&overlays).with_context(|| format!("setting `{name}`"))?;
    loaded.config.train.threads = loaded.config.train.threads.max(1);
    Ok(Combination { name, folder_stem: String::new(), levels: numbers, loaded })
}

/// Refuses a key that another would always override.
fn check_overlaps(request: &Request) -> Result<()> {
    let is_budget = |key: &str| matches!(key, "train.steps" | "train.seconds");
    let overrides = |level: &Level, key: &str| {
        level.assignments.iter().any(|other| other.key == key || (is_budget(key) && is_budget(&other.key)))
    };
    let mut under: Vec<&Assignment> = request.overrides.assignments.iter().collect();
    for axis in &request.axes {
        let is_lost = |one: &&&Assignment| axis.levels.iter().all(|level| overrides(level, &one.key));
        if let Some(Assignment { key, place, .. }) = under.iter().find(is_lost) {
            let cause = if axis.name == VARIANT {
                "every variant overrides it".into()
            } else {
                format!("`{}` is varied", axis.name)
            };
            bail!("{place}: `{key}` would do nothing, as {cause}");
        }
        under.extend(axis.levels.iter().flat_map(|level| &level.assignments));
    }
    Ok(())
}

/// Names that need no quotes and differ on any file system. They follow from the values, so that
/// a sweep that gains a value still finds its runs.
fn folder_names(combinations: &[Combination]) -> Vec<String> {
    let plain = |combination: &Combination| {
        let safe = |letter| match letter {
            '[' | ']' => None,
            ' ' => Some('_'),
            'a'..='z' | 'A'..='Z' | '0'..='9' | '_' | '.' => Some(letter),
            _ => Some('-'),
        };
        combination
            .name
            .chars()
            .filter_map(safe)
            .collect::<String>()
            .trim_start_matches(['.', '-'])
            .to_owned()
    };
    let mut uses: HashMap<String, usize> = HashMap::new();
    combinations.iter().for_each(|one| *uses.entry(plain(one).to_lowercase()).or_default() += 1);
    let name = |combination: &Combination| match plain(combination) {
        name if (1..=LONGEST_FOLDER_NAME).contains(&name.len()) && uses[&name.to_lowercase()] == 1 => name,
        name => format!("{name:.LONGEST_FOLDER_NAME$}{:08x}", xxh3_64(combination.name.as_bytes()) as u32),
    };
    combinations.iter().map(name).collect()
}
