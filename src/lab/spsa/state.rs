//! The parameters under tuning: their input, their values so far, and how a pair of games moves them.

use crate::engine::search::parameters;
use crate::support::files;
use anyhow::{Context, Result, bail, ensure};
use rand::{Rng, RngExt};
use serde::{Deserialize, Serialize};
use std::fmt;
use std::path::Path;

use crate::support::journal::JournalHeader;

const FORMAT: u32 = 2;
/// Spall's gamma and alpha, by which steps and rates shrink, and his A as a share of the pairs.
const STEP_DECAY: f64 = 0.101;
const RATE_DECAY: f64 = 0.602;
const STABILITY: f64 = 0.1;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Tuning {
    format: u32,
    pub(super) player: String,
    limit: String,
    pub(crate) pairs: u64,
    pub(crate) played: u64,
    /// Games lost by a crash, a hang, an illegal move or on time.
    #[serde(default)]
    pub(crate) forfeits: u64,
    pub(crate) parameters: Vec<Tuned>,
    /// Format 1 has none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) header: Option<JournalHeader>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Tuned {
    #[serde(flatten)]
    pub(crate) given: Tunable,
    pub(crate) value: f64,
}

impl Tuned {
    /// The value as the engine takes it.
    pub(crate) fn setting(&self) -> f64 {
        if self.given.is_whole { self.value.round() } else { self.value }
    }
}

/// Two players, and how far each parameter is up in the first and down in the second.
pub(super) struct Perturbation {
    pub(super) players: [String; 2],
    steps: Vec<f64>,
}

impl Tuning {
    pub(crate) fn new(player: &str, limit: String, pairs: u64, parameters: Vec<Tunable>) -> Self {
        let parameters = parameters.into_iter().map(|given| Tuned { value: given.start, given }).collect();
        Self {
            format: FORMAT,
            player: player.into(),
            limit,
            pairs,
            played: 0,
            forfeits: 0,
            parameters,
            header: None,
        }
    }

    /// `header`, with what this state itself says of its job.
    pub(super) fn described_in(&self, mut header: JournalHeader) -> JournalHeader {
        let line = |Tuned { given, .. }: &Tuned| given.to_string();
        header.set("--parameters", self.parameters.iter().map(line).collect::<Vec<_>>().join("; "));
        header.set("--games", 2 * self.pairs);
        header.set("PLAYER", &self.player);
        header.set("the limit", &self.limit);
        header
    }

    pub(super) fn start(self, header: JournalHeader) -> Self {
        Self { format: FORMAT, header: Some(header), ..self }
    }

    /// Goes on under `header`, if that is this state's job. What format 1 did not record is taken on trust.
    pub(super) fn resume(self, header: JournalHeader) -> Result<Self> {
        ensure!(self.format <= FORMAT, "it has format {}, from a newer Tercet", self.format);
        header.ensure_continues(&self.described_in(self.header.clone().unwrap_or_else(|| header.clone())))?;
        Ok(self.start(header))
    }

    pub(super) fn perturb(&self, rng: &mut impl Rng) -> Perturbation {
        let growth = (self.pairs as f64 / (self.played + 1) as f64).powf(STEP_DECAY);
        let mut perturbation =
            Perturbation { players: [self.player.clone(), self.player.clone()], steps: Vec::new() };
        for Tuned { given, value } in &self.parameters {
            let step = given.step * growth * if rng.random() { 1.0 } else { -1.0 };
            // Stochastic rounding lets the fraction of an integer option have an effect.
            let dither: f64 = rng.random();
            for (player, moved) in perturbation.players.iter_mut().zip([value + step, value - step]) {
                let moved = if given.is_whole { (moved + dither).floor() } else { moved };
                *player += &format!(",option.{}={}", given.name, moved.clamp(given.least, given.most) + 0.0);
            }
            perturbation.steps.push(step);
        }
        perturbation
    }

    /// `lead` is the first player's wins less its losses.
    pub(super) fn update(&mut self, perturbation: &Perturbation, lead: f64) {
        self.played += 1;
        let stability = STABILITY * self.pairs as f64;
        let growth = ((stability + self.pairs as f64) / (stability + self.played as f64)).powf(RATE_DECAY);
        for (Tuned { given, value }, step) in self.parameters.iter_mut().zip(&perturbation.steps) {
            let gain = given.rate * given.step * given.step * growth;
            *value = (*value + gain * lead / step).clamp(given.least, given.most);
        }
    }
}

const FILE_LIMIT: u64 = 1 << 20;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Tunable {
    pub(crate) name: String,
    pub(crate) is_whole: bool,
    pub(crate) start: f64,
    pub(crate) least: f64,
    pub(crate) most: f64,
    /// The last step either way, and the last learning rate: OpenBench's C and R.
    pub(crate) step: f64,
    pub(crate) rate: f64,
}

/// As a line of the input.
impl fmt::Display for Tunable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { name, is_whole, start, least, most, step, rate } = self;
        let kind = if *is_whole { "int" } else { "float" };
        write!(f, "{name}, {kind}, {start}, {least}, {most}, {step}, {rate}")
    }
}

/// The parameters of this program's own search.
pub(crate) fn built_in() -> Result<Vec<Tunable>> {
    ensure!(
        !parameters().is_empty(),
        "this build has no parameters to tune. Use the one that `make tune` builds, or give \
         --parameters FILE and a `uci:` player"
    );
    parameters().iter().map(|parameter| parse(&parameter.to_string())).collect()
}

pub(crate) fn read(path: &Path) -> Result<Vec<Tunable>> {
    let text = files::read_text(path, FILE_LIMIT)?;
    let mut all = Vec::<Tunable>::new();
    for (number, line) in (1..).zip(text.lines()).filter(|(_, line)| !line.trim().is_empty()) {
        let place = || format!("{}, line {number}", path.display());
        let tunable = parse(line).with_context(place)?;
        ensure!(
            all.iter().all(|other| other.name != tunable.name),
            "{}: `{}` comes twice",
            place(),
            tunable.name
        );
        all.push(tunable);
    }
    ensure!(!all.is_empty(), "{} names no parameter", path.display());
    Ok(all)
}

fn parse(line: &str) -> Result<Tunable> {
    let [name, kind @ ("int" | "float"), start, least, most, step, rate] =
        line.split(',').map(str::trim).collect::<Vec<_>>()[..]
    else {
        bail!("write NAME, int or float, VALUE, MINIMUM, MAXIMUM, C, R");
    };
    let [start, least, most, step, rate] = [start, least, most, step, rate].map(|text| {
        text.parse::<f64>()
            .ok()
            .filter(|number| number.is_finite())
            .with_context(|| format!("`{text}` is not a number"))
    });
    let start = start?;
    let least = least?;
    let most = most?;
    let step = step?;
    let rate = rate?;
    ensure!(!name.is_empty() && !name.contains('='), "`{name}` is no option's name");
    ensure!((least..=most).contains(&start), "{start} is not from {least} to {most}");
    ensure!(step > 0.0 && rate > 0.0, "C and R must be above 0");
    Ok(Tunable { name: name.into(), is_whole: kind == "int", start, least, most, step, rate })
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;
    use rand_xoshiro::Xoshiro256PlusPlus;

    use super::*;

    #[test]
    fn made_up_games_lead_it_to_the_best_values() {
        let tunable = |name: &str| Tunable {
            name: name.into(),
            is_whole: true,
            start: 50.0,
            least: 0.0,
            most: 200.0,
            step: 10.0,
            rate: 0.004,
        };
        let mut tuning = Tuning::new("p", String::new(), 20_000, vec![tunable("a"), tunable("b")]);
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
        let elo = |player: &String| {
            let values =
                player.split(',').skip(1).map(|key| key.split_once('=').unwrap().1.parse::<f64>().unwrap());
            values.zip([90.0, 25.0]).map(|(value, best)| -0.03 * (value - best).powi(2)).sum::<f64>()
        };
        while tuning.played < tuning.pairs {
            let perturbation = tuning.perturb(&mut rng);
            let chance = (1.0
                + 10_f64.powf((elo(&perturbation.players[1]) - elo(&perturbation.players[0])) / 400.0))
            .recip();
            let lead = (0..2).map(|_| if rng.random_bool(chance) { 1.0 } else { -1.0 }).sum();
            tuning.update(&perturbation, lead);
        }
        let [a, b] = [0, 1].map(|index| tuning.parameters[index].setting());
        assert!((a - 90.0).abs() < 8.0 && (b - 25.0).abs() < 8.0, "{a} {b}");
    }
}
