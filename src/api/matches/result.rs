//! The result of a match.

use std::fmt;

use serde::Serialize;

use crate::lab::arena::list_endings;
use crate::lab::measure;
use crate::lab::player::brief;
use crate::lab::stats::{Decision, EloModel, FEWEST_GAMES};

/// From the first player's side. It displays as `tercet match` prints it, and serialises as that command's JSON.
#[derive(Debug, Clone, Serialize)]
#[serde(transparent)]
pub struct MatchResult(pub(super) measure::MatchResult);

impl MatchResult {
    /// The games that count. A repeat of an earlier game does not.
    pub fn games(&self) -> u64 {
        self.0.games
    }

    /// The games that the first player won.
    pub fn wins(&self) -> u64 {
        self.0.tally.wins
    }

    /// The games that were drawn.
    pub fn draws(&self) -> u64 {
        self.0.tally.draws
    }

    /// The games that the first player lost.
    pub fn losses(&self) -> u64 {
        self.0.tally.losses
    }

    /// The first player's share of the points, from 0 to 1.
    pub fn score(&self) -> f64 {
        self.0.estimate.score
    }

    /// The first player's lead in Elo, and half its 95% interval.
    ///
    /// It is `None` if the games were too few to tell, or if one side took every point.
    pub fn elo(&self) -> Option<(f64, f64)> {
        let estimate = self.0.estimate;
        (!estimate.too_few_games && estimate.elo_bound.is_none())
            .then_some((estimate.elo, estimate.elo_error))
    }

    /// What each player's values were multiplied by, unless they are centipawns as they are.
    pub fn scales(&self) -> [Option<f64>; 2] {
        self.0.players.each_ref().map(|side| side.scale)
    }

    /// Where the sequential test stands, if there was one.
    pub fn decision(&self) -> Option<Decision> {
        self.0.sprt.map(|sprt| sprt.decision)
    }

    /// What a person should know of the match.
    pub fn warnings(&self) -> &[String] {
        &self.0.warnings
    }
}

impl fmt::Display for MatchResult {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&describe(&self.0))
    }
}

fn describe(result: &measure::MatchResult) -> String {
    let measure::MatchResult { players: [a, b], tally, estimate, .. } = result;
    let limits = if a.limit == b.limit { a.limit.clone() } else { format!("{} v {}", a.limit, b.limit) };
    let meaning = if estimate.elo_bound.is_some() { "a shut-out gives only a 95% bound" } else { "95%" };
    let mut lines = vec![
        format!("{} v {} ({limits})", a.name, b.name),
        format!(
            "Games     {}: {} won, {} drawn, {} lost",
            result.games, tally.wins, tally.draws, tally.losses
        ),
        format!("Score     {:.1}%, pairs {:?}", 100.0 * estimate.score, tally.pentanomial),
    ];
    if result.repeated_games > 0 {
        lines.push(format!("Repeats   {} more games were played, and do not count", result.repeated_games));
    }
    let pairs = result.games / 2;
    if pairs > 0 && result.identical_pairs == pairs {
        lines.push("Strength  not measured: each pair was the same game, played twice".into());
    } else if estimate.too_few_games {
        lines.push(format!(
            "Strength  too few games to tell: play at least {FEWEST_GAMES}, and better hundreds"
        ));
    } else {
        lines.push(format!("Strength  {estimate} ({meaning}), LOS {:.1}%", 100.0 * estimate.los));
        if estimate.elo_bound.is_none() {
            let elo = estimate.normalized_elo;
            let error = estimate.normalized_elo_error;
            lines.push(format!("          normalised Elo {elo:+.1} +- {error:.1}"));
        }
    }
    if let Some(sprt) = result.sprt {
        let unit = if sprt.test.model == EloModel::Logistic { "Elo" } else { "normalised Elo" };
        let decision = match sprt.decision {
            Decision::H0 => "H0 accepted",
            Decision::H1 => "H1 accepted",
            Decision::Undecided => "undecided",
        };
        lines.push(format!(
            "SPRT      {decision}: LLR {:.2} ({:.2}, {:.2}) for [{}, {}] {unit}",
            sprt.llr, sprt.lower_bound, sprt.upper_bound, sprt.test.elo0, sprt.test.elo1
        ));
    }
    for side in &result.players {
        lines.extend(side.scale.map(|scale| format!("Scale     {} for {}", brief(scale), side.name)));
    }
    lines.push(format!("Endings   {}", list_endings(&result.endings)));
    let forfeited = result.players.iter().filter(|side| !side.forfeits.is_empty());
    lines.extend(
        forfeited.map(|side| format!("Forfeits  by {}: {}", side.name, list_endings(&side.forfeits))),
    );
    lines.join("\n")
}
