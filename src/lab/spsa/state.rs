//! The values so far, and how a pair of games moves them.

use rand::{Rng, RngExt};
use serde::{Deserialize, Serialize};

use super::input::Tunable;

const FORMAT: u32 = 1;
/// The usual exponents by which steps and rates shrink, and the share of the pairs that steadies the first rates.
const STEP_DECAY: f64 = 0.101;
const RATE_DECAY: f64 = 0.602;
const STEADYING: f64 = 0.1;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Tuning {
    format: u32,
    player: String,
    limit: String,
    pub(crate) pairs: u64,
    pub(crate) played: u64,
    pub(crate) parameters: Vec<Tuned>,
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
pub(super) struct Trial {
    pub(super) players: [String; 2],
    steps: Vec<f64>,
}

impl Tuning {
    pub(crate) fn new(player: &str, limit: String, pairs: u64, parameters: Vec<Tunable>) -> Self {
        let parameters = parameters.into_iter().map(|given| Tuned { value: given.start, given }).collect();
        Self { format: FORMAT, player: player.into(), limit, pairs, played: 0, parameters }
    }

    pub(super) fn differs_from(&self, other: &Self) -> Option<String> {
        let given = |tuning: &Self| tuning.parameters.iter().map(|it| it.given.clone()).collect::<Vec<_>>();
        let differences = [
            (self.format > FORMAT, "it is from a newer Tercet".into()),
            (self.player != other.player, format!("its player was {}", self.player)),
            (self.limit != other.limit, format!("its limit was `{}`", self.limit)),
            (self.pairs != other.pairs, format!("it had --games {}", 2 * self.pairs)),
            (given(self) != given(other), "its parameters were others".into()),
        ];
        differences.into_iter().find_map(|(differs, what)| differs.then_some(what))
    }

    pub(super) fn trial(&self, rng: &mut impl Rng) -> Trial {
        let growth = (self.pairs as f64 / (self.played + 1) as f64).powf(STEP_DECAY);
        let mut trial = Trial { players: [self.player.clone(), self.player.clone()], steps: Vec::new() };
        for Tuned { given, value } in &self.parameters {
            let step = given.step * growth * if rng.random() { 1.0 } else { -1.0 };
            // Rounding by chance lets a whole number feel where between two it stands.
            let dither: f64 = rng.random();
            for (player, moved) in trial.players.iter_mut().zip([value + step, value - step]) {
                let moved = if given.is_whole { (moved + dither).floor() } else { moved };
                *player += &format!(",option.{}={}", given.name, moved.clamp(given.least, given.most) + 0.0);
            }
            trial.steps.push(step);
        }
        trial
    }

    /// `lead` is the first player's wins less its losses.
    pub(super) fn learn(&mut self, trial: &Trial, lead: f64) {
        self.played += 1;
        let steadying = STEADYING * self.pairs as f64;
        let growth = ((steadying + self.pairs as f64) / (steadying + self.played as f64)).powf(RATE_DECAY);
        for (Tuned { given, value }, step) in self.parameters.iter_mut().zip(&trial.steps) {
            let gain = given.rate * given.step * given.step * growth;
            *value = (*value + gain * lead / step).clamp(given.least, given.most);
        }
    }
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
            let trial = tuning.trial(&mut rng);
            let chance =
                (1.0 + 10_f64.powf((elo(&trial.players[1]) - elo(&trial.players[0])) / 400.0)).recip();
            let lead = (0..2).map(|_| if rng.random_bool(chance) { 1.0 } else { -1.0 }).sum();
            tuning.learn(&trial, lead);
        }
        let [a, b] = [0, 1].map(|index| tuning.parameters[index].setting());
        assert!((a - 90.0).abs() < 8.0 && (b - 25.0).abs() < 8.0, "{a} {b}");
    }
}
