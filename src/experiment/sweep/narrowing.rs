//! What would narrow a sweep's errors: more games, or more seeds.

use std::fmt;

use serde::Serialize;

use super::ratings::{Ratings, student_95};

/// The error of the difference between the two best settings, and forecasts of it.
#[derive(Debug, Clone, Copy, Serialize)]
pub(crate) struct Narrowing {
    elo_error: f64,
    pub(super) with_twice_the_games: f64,
    pub(super) with_twice_the_seeds: f64,
    /// `games` or `seeds`, whichever give most of the noise.
    pub(super) advice: &'static str,
    #[serde(skip)]
    seeds: u64,
    #[serde(skip)]
    games_per_net: u64,
}

impl Narrowing {
    /// `None` unless the sweep cannot tell its two best settings apart.
    pub(super) fn of(ratings: &Ratings, seeds: u64, games_per_net: u64) -> Option<Self> {
        let &[best, second, ..] = &ratings.leaders[..] else { return None };
        let gap = ratings.compare(&[second], &[best], ratings.leaders.len());
        if !gap.within_noise {
            return None;
        }
        let noise = ratings.noise(&[second], &[best]);
        let variance = noise.of_games + noise.of_seeds;
        // A spread that rests on more nets is better known, which narrows Student's interval too.
        let freedom_with_seeds = match seeds {
            1 => ratings.settings() as f64,
            _ => noise.freedom() * (2 * seeds - 1) as f64 / (seeds - 1) as f64,
        };
        let elo_error = gap.elo_error;
        let with_twice_the_games = elo_error * (1.0 - noise.of_games / variance / 2.0).sqrt();
        let with_twice_the_seeds =
            elo_error * 0.5_f64.sqrt() * student_95(freedom_with_seeds) / student_95(noise.freedom());
        // Seeds bring their own games, and so always narrow it more. But they must be trained.
        let advice = if noise.of_games >= noise.of_seeds { "games" } else { "seeds" };
        Some(Self { elo_error, with_twice_the_games, with_twice_the_seeds, advice, seeds, games_per_net })
    }
}

impl fmt::Display for Narrowing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "the errors are too wide to tell the two best settings apart. Their difference is known to +-{:.0} Elo; \
             {} games a net would make that about +-{:.0}, and {} seeds about +-{:.0}. Most of the noise comes from the {}, \
             so add those and resume the sweep",
            self.elo_error,
            2 * self.games_per_net,
            self.with_twice_the_games,
            2 * self.seeds,
            self.with_twice_the_seeds,
            self.advice
        )
    }
}
