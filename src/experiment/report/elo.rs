//! What games allow to be said of a difference in strength. Every table and chart goes by this.

use std::fmt;

use serde::Serialize;

use crate::lab::measure::{Comparison, Rated};
use crate::lab::stats::FEWEST_GAMES;

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Elo {
    /// With half its 95% interval.
    Estimate {
        elo: f64,
        error: f64,
    },
    /// Every game was won, so only the lower end of the interval is known.
    Above(f64),
    Below(f64),
}

impl Elo {
    /// From wins, draws and losses and their estimate, unless the games are too few.
    pub(super) fn of_match(record: [u64; 3], elo: f64, error: f64) -> Option<Self> {
        match record {
            _ if record.iter().sum::<u64>() < FEWEST_GAMES => None,
            [_, 0, 0] => Some(Self::Above(elo - error)),
            [0, 0, _] => Some(Self::Below(elo + error)),
            _ => Some(Self::Estimate { elo, error }),
        }
    }

    /// A fitted rating is held to the anchor's from below only by points that the player took from it,
    /// perhaps through others, and from above only by points that it gave up.
    pub(super) fn in_tournament(comparison: &Comparison, player: &Rated, anchor: &Rated) -> Option<Self> {
        if player.games.min(anchor.games) < FEWEST_GAMES {
            return None;
        }
        let Rated { elo, elo_error: error, .. } = *player;
        match (took_points(comparison, player, anchor), took_points(comparison, anchor, player)) {
            (true, true) => Some(Self::Estimate { elo, error }),
            (true, false) => Some(Self::Above(elo - error)),
            (false, true) => Some(Self::Below(elo + error)),
            (false, false) => None,
        }
    }
}

/// Whether `player` took points from `other`, or from someone who did, and so on.
fn took_points(comparison: &Comparison, player: &Rated, other: &Rated) -> bool {
    let mut reached = vec![&player.name];
    let mut next = 0;
    while let Some(&taker) = reached.get(next) {
        for met in &comparison.cross_table {
            let giver = if met.player == *taker && met.wins + met.draws > 0 {
                &met.opponent
            } else if met.opponent == *taker && met.losses + met.draws > 0 {
                &met.player
            } else {
                continue;
            };
            if !reached.contains(&giver) {
                reached.push(giver);
            }
        }
        next += 1;
    }
    reached.contains(&&other.name)
}

impl fmt::Display for Elo {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let whole = |elo: f64| elo.round() as i64;
        match *self {
            Self::Estimate { elo, error } => write!(f, "{:+} ± {error:.0}", whole(elo)),
            Self::Above(bound) => write!(f, "above {:+}", whole(bound)),
            Self::Below(bound) => write!(f, "below {:+}", whole(bound)),
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_fitted_rating_across_a_shut_out_is_a_bound() {
        let player = |name: &str, games: u64| {
            json!({ "name": name, "elo": 100.0, "elo_error": 30.0, "games": games, "score": 0.5,
                    "limit": "none", "forfeits": {} })
        };
        let met = |player: &str, opponent: &str, wins: u64, losses: u64| {
            json!({ "player": player, "opponent": opponent, "wins": wins, "draws": 0, "losses": losses,
                    "pentanomial": [0, 0, 0, 0, 0] })
        };
        let names = ["level", "far", "above", "also above", "below"];
        let mut players = names.map(|name| player(name, 10)).to_vec();
        players.extend([player("brief", 2), player("anchor", 40)]);
        let cross_table = [
            met("level", "anchor", 5, 5),
            met("far", "level", 1, 9),
            met("above", "anchor", 10, 0),
            met("also above", "above", 5, 5),
            met("anchor", "below", 10, 0),
            met("brief", "anchor", 1, 1),
        ];
        let comparison: Comparison = serde_json::from_value(json!({
            "format": 1, "anchor": "anchor", "players": players, "cross_table": cross_table,
            "endings": {}, "seed": 0, "warnings": [],
        }))
        .unwrap();
        let (anchor, others) = comparison.players.split_last().unwrap();
        let found: Vec<_> = others.iter().map(|it| Elo::in_tournament(&comparison, it, anchor)).collect();
        let estimate = Some(Elo::Estimate { elo: 100.0, error: 30.0 });
        let above = Some(Elo::Above(70.0));
        assert_eq!(found, [estimate, estimate, above, above, Some(Elo::Below(130.0)), None]);
    }
}
