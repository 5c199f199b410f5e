//! A sweep's answers: the settings in order, and what each varied thing is worth.

use anyhow::Result;
use std::collections::HashMap;
use std::path::PathBuf;

use serde::Serialize;
use serde_json::{Map, Value};

use super::grid::{self, Grid, PlannedRun};
use super::narrowing::Narrowing;
use super::ratings::{ASSUMED_SEED_ELO, Difference, LEADING_ELO, Ratings, mean};
use super::request::{Axis, Request, VARIANT};
use super::training::RunOutcome;

/// `sweep.json`.
#[derive(Serialize)]
pub(crate) struct Ranking {
    pub(super) format: u32,
    /// The best first, and those with no net last.
    pub(crate) settings: Vec<Setting>,
    pub(crate) opponents: Vec<Standing>,
    pub(crate) effects: Vec<Effect>,
    /// What has an Elo of 0, in words.
    pub(crate) zero: String,
    /// The standard deviation of a net's Elo from seed to seed, if it could be measured.
    pub(crate) seed_spread: Option<f64>,
    /// Only if the two best settings are within the noise of each other.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) narrowing: Option<Narrowing>,
    pub(crate) seeds: u64,
    pub(crate) games: u64,
    pub(crate) games_per_net: u64,
    pub(crate) limit: String,
    pub(crate) page: PathBuf,
    pub(crate) csv: PathBuf,
    pub(crate) warnings: Vec<String>,
}

/// Where a setting or a fixed opponent stands. A setting with no net has only its name.
#[derive(Serialize, Default)]
pub(crate) struct Standing {
    pub(crate) name: String,
    pub(crate) elo: Option<f64>,
    pub(crate) elo_error: Option<f64>,
    pub(crate) one_sided: bool,
    /// The best setting has none.
    pub(crate) against_best: Option<Difference>,
}

#[derive(Serialize)]
pub(crate) struct Setting {
    #[serde(flatten)]
    pub(crate) standing: Standing,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) variant: Option<String>,
    /// The keys that the variant and the varying set.
    pub(super) values: Map<String, Value>,
    /// These three are means over the nets.
    pub(crate) samples: u64,
    pub(super) seconds: f64,
    pub(super) validation_accuracy: Option<f64>,
    pub(super) runs: Vec<SeedResult>,
}

/// One seed of a setting.
#[derive(Serialize)]
pub(super) struct SeedResult {
    pub(super) seed: u64,
    /// Within the sweep's folder.
    pub(super) folder: String,
    pub(super) elo: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) diverged: Option<String>,
}

/// One level against another of its axis, averaged over the other axes.
#[derive(Serialize)]
pub(crate) struct Effect {
    pub(crate) key: String,
    pub(crate) value: String,
    /// A key's best value, or the first variant.
    pub(crate) against: String,
    #[serde(flatten)]
    pub(crate) difference: Difference,
}

/// All that is known once the games are over.
pub(super) struct Analysis<'a> {
    pub(super) request: &'a Request,
    pub(super) grid: &'a Grid,
    /// Of each task.
    pub(super) outcomes: &'a [RunOutcome],
    /// The combinations that have a net, which are the first entrants of `ratings`.
    pub(super) rated: &'a [usize],
    pub(super) ratings: &'a Ratings,
}

impl Analysis<'_> {
    /// The entrants whose mean is 0, and how to say so. A far weaker one would add its own large
    /// error to that of every setting.
    pub(super) fn zero(&self) -> (Vec<usize>, String) {
        let words = match self.ratings.leaders.len() {
            1 => return (vec![self.rated.len()], format!("`{}`", self.request.opponents[0].name)),
            all if all == self.rated.len() => "the mean of the settings".to_owned(),
            2 => "the mean of the two best settings".to_owned(),
            leaders => format!("the mean of the {leaders} settings within {LEADING_ELO} Elo of the best"),
        };
        (self.ratings.leaders.clone(), words)
    }

    fn place(&self, name: &str, entrant: Option<usize>) -> Standing {
        let Some(entrant) = entrant else { return Standing { name: name.into(), ..Standing::default() } };
        let own = self.ratings.compare(&[entrant], &self.zero().0, 1);
        let best = self.ratings.leaders[0];
        Standing {
            name: name.into(),
            elo: Some(own.elo),
            elo_error: Some(own.elo_error),
            one_sided: own.one_sided,
            against_best: (entrant != best)
                .then(|| self.ratings.compare(&[entrant], &[best], self.ratings.leaders.len())),
        }
    }

    pub(super) fn opponents(&self) -> Vec<Standing> {
        let opponents = self.request.opponents.iter().zip(self.rated.len()..);
        opponents.map(|(opponent, entrant)| self.place(&opponent.name, Some(entrant))).collect()
    }

    pub(super) fn settings(&self) -> Vec<Setting> {
        let mut settings: Vec<_> =
            (0..self.grid.combinations.len()).map(|index| self.setting(index)).collect();
        let elo = |setting: &Setting| setting.standing.elo.unwrap_or(f64::MIN);
        settings.sort_by(|a, b| elo(b).total_cmp(&elo(a)));
        settings
    }

    fn setting(&self, index: usize) -> Setting {
        let combination = &self.grid.combinations[index];
        let entrant = self.rated.binary_search(&index).ok();
        let standing = self.place(&combination.name, entrant);
        let elos = entrant.map_or(&[][..], |entrant| self.ratings.elos(entrant));
        let mut net_elos = elos.iter().filter_map(|elo| Some(elo - mean(elos) + standing.elo?));
        let mut nets = Vec::new();
        let mut runs = Vec::new();
        for (task, outcome) in self.runs().filter(|(task, _)| task.combination == index) {
            let (elo, diverged) = match outcome {
                RunOutcome::Trained(net) => {
                    nets.push(net);
                    (net_elos.next(), None)
                }
                RunOutcome::Diverged(cause) => (None, Some(cause.clone())),
            };
            runs.push(SeedResult {
                seed: task.loaded.config.train.seed,
                folder: task.name.clone(),
                elo,
                diverged,
            });
        }
        let levels = || grid::levels(&self.request.axes, &combination.levels);
        let assignments = levels().flat_map(|(_, level)| &level.assignments);
        let accuracies: Vec<f64> = nets.iter().filter_map(|net| net.validation_accuracy).collect();
        Setting {
            variant: levels().find(|(axis, _)| axis.name == VARIANT).map(|(_, level)| level.label.clone()),
            values: assignments.map(|one| (one.key.clone(), serde_json::json!(one.value))).collect(),
            samples: nets.iter().map(|net| net.samples).sum::<u64>() / nets.len().max(1) as u64,
            seconds: nets.iter().fold(0.0, |sum, net| sum + net.seconds) / nets.len().max(1) as f64,
            validation_accuracy: (!accuracies.is_empty()).then(|| mean(&accuracies)),
            standing,
            runs,
        }
    }

    fn runs(&self) -> impl Iterator<Item = (&PlannedRun, &RunOutcome)> {
        self.grid.tasks.iter().zip(self.outcomes)
    }

    pub(super) fn effects(&self) -> Vec<Effect> {
        self.request.axes.iter().enumerate().flat_map(|(index, axis)| self.effects_of(index, axis)).collect()
    }

    fn effects_of(&self, index: usize, axis: &Axis) -> Vec<Effect> {
        let rows = self.rated.iter().map(|&combination| &self.grid.combinations[combination].levels);
        let entrants: HashMap<_, _> = rows.clone().zip(0..).collect();
        // Only settings that are alike on every other axis are compared, so one that has no net
        // takes its counterpart out with it.
        let compare = |level: usize, other: usize, candidates: usize| {
            let with_counterpart = |(row, entrant): (&Vec<usize>, usize)| {
                let mut counterpart = row.clone();
                let is_own = std::mem::replace(&mut counterpart[index], other) == level;
                entrants.get(&counterpart).filter(|_| is_own).map(|&other| (entrant, other))
            };
            let (these, those): (Vec<_>, Vec<_>) = rows.clone().zip(0..).filter_map(with_counterpart).unzip();
            (!these.is_empty()).then(|| self.ratings.compare(&these, &those, candidates))
        };
        let levels = 0..axis.levels.len();
        let first = rows.clone().map(|row| row[index]).min().unwrap_or(0);
        let gain = |&level: &usize| compare(level, first, 1).map_or(f64::MIN, |difference| difference.elo);
        let (against, candidates) = match axis.name == VARIANT {
            true => (first, 1),
            false => {
                (levels.clone().max_by(|a, b| gain(a).total_cmp(&gain(b))).unwrap_or(first), levels.len())
            }
        };
        let effect = |level: usize| {
            let [value, other] = [level, against].map(|level| axis.levels[level].label.clone());
            Some(Effect {
                key: axis.name.clone(),
                value,
                against: other,
                difference: compare(level, against, candidates)?,
            })
        };
        levels.filter(|&level| level != against).filter_map(effect).collect()
    }

    /// What a reader must know to judge the figures.
    pub(super) fn warnings(&self) -> Vec<String> {
        let mut warnings = Vec::new();
        for (index, combination) in self.grid.combinations.iter().enumerate() {
            let outcomes = self.runs().filter(|(task, _)| task.combination == index);
            let diverged = outcomes.filter(|(_, outcome)| matches!(outcome, RunOutcome::Diverged(_))).count();
            if diverged > 0 && self.rated.contains(&index) {
                let name = &combination.name;
                let seeds = self.request.seeds;
                warnings.push(format!(
                    "{name} diverged with {diverged} of {seeds} seeds; rating the others flatters it"
                ));
            }
        }
        if self.ratings.assumes_seed_spread() {
            warnings.push(format!(
                "the luck of training cannot be measured from one net a setting, so the errors assume that \
                 seeds differ by {ASSUMED_SEED_ELO} Elo (one standard deviation)"
            ));
        }
        warnings.extend(self.narrowing().map(|narrowing| narrowing.to_string()));
        warnings
    }

    pub(super) fn narrowing(&self) -> Option<Narrowing> {
        Narrowing::of(self.ratings, self.request.seeds, self.request.games_per_net)
    }
}

const CSV_FIGURES: [&str; 10] = [
    "elo",
    "elo_error",
    "against_best",
    "against_best_error",
    "within_noise_of_best",
    "one_sided",
    "nets",
    "samples",
    "seconds",
    "validation_accuracy",
];

/// `sweep.csv`: a row for each setting.
pub(super) fn to_csv(ranking: &Ranking) -> Result<Vec<u8>> {
    let mut keys: Vec<&str> = Vec::new();
    for key in ranking.settings.iter().flat_map(|setting| setting.values.keys()) {
        if !keys.contains(&key.as_str()) {
            keys.push(key);
        }
    }
    let mut writer = csv::Writer::from_writer(Vec::new());
    writer.write_record([&["rank", "setting"], &keys[..], &CSV_FIGURES].concat())?;
    for (setting, rank) in ranking.settings.iter().zip(1_u64..) {
        let standing = &setting.standing;
        let gap = setting.standing.against_best;
        let number =
            |value: Option<f64>, digits| value.map_or(String::new(), |value| format!("{value:.digits$}"));
        let value = |key: &&str| match setting.values.get(*key) {
            Some(Value::String(words)) => csv_text(words),
            other => other.map_or(String::new(), Value::to_string),
        };
        let figures: [String; CSV_FIGURES.len()] = [
            number(standing.elo, 1),
            number(standing.elo_error, 1),
            number(gap.map(|gap| gap.elo), 1),
            number(gap.map(|gap| gap.elo_error), 1),
            gap.map_or(String::new(), |gap| gap.within_noise.to_string()),
            standing.one_sided.to_string(),
            setting.runs.iter().filter(|run| run.diverged.is_none()).count().to_string(),
            setting.samples.to_string(),
            number(Some(setting.seconds), 1),
            number(setting.validation_accuracy, 4),
        ];
        let rank = if standing.elo.is_some() { rank.to_string() } else { String::new() };
        let start = [rank, csv_text(&standing.name)];
        writer.write_record(start.into_iter().chain(keys.iter().map(value)).chain(figures))?;
    }
    Ok(writer.into_inner()?)
}

/// A spreadwriter would run what starts like a formula.
fn csv_text(words: &str) -> String {
    if words.starts_with(['=', '+', '-', '@', '\t', '\r']) { format!("'{words}") } else { words.to_owned() }
}
