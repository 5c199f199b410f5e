//! Playing a sweep's mini-matches, and keeping their results so that none is played twice.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Mutex;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::pairing::{Lineup, MiniMatch, Results};
use super::request::Request;
use crate::lab::arena::{Pair, SeenGames, Settings, Tally};
use crate::lab::measure::{Length, play_match};
use crate::lab::player::Spec;
use crate::support::jsonl;
use crate::support::pool::Pool;
use crate::support::progress::Monitor;

/// A net or a fixed opponent.
pub(super) struct Participant {
    pub(super) name: String,
    pub(super) spec: Spec,
    /// Changes with the files behind it.
    pub(super) identity: String,
}

/// A line of `matches.jsonl`, from `player`'s side.
#[derive(Clone, Serialize, Deserialize)]
struct MatchRecord {
    /// A hash of all that decides the games.
    key: String,
    player: String,
    opponent: String,
    limit: String,
    seed: u64,
    wins: u64,
    draws: u64,
    losses: u64,
    pentanomial: [u64; 5],
    /// Format 1 has none.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pairs: Vec<Pair>,
    warnings: Vec<String>,
}

impl MatchRecord {
    /// Of the games that its two players have not played in an earlier match.
    fn tally(&self, seen: &mut SeenGames) -> Tally {
        let mut tally = Tally::default();
        if !self.pairs.is_empty() {
            let new = self.pairs.iter().filter(|pair| seen.admit(pair));
            new.flat_map(|pair| pair.half_points).for_each(|half_points| tally.add(half_points));
            return tally;
        }
        (tally.wins, tally.draws, tally.losses) = (self.wins, self.draws, self.losses);
        tally.pentanomial = self.pentanomial;
        tally
    }
}

/// Plays every round, and returns its results and the matches' warnings.
pub(super) fn play(
    request: &Request,
    lineup: &Lineup,
    participants: &[Participant],
    file: &Path,
    workers: usize,
    monitor: &Monitor,
) -> Result<(Results, Vec<String>)> {
    let is_sound = |it: &MatchRecord| it.pairs.iter().flat_map(|pair| pair.half_points).all(|half| half <= 2);
    let earlier = jsonl::salvage(file, is_sound, monitor)?;
    let earlier: HashMap<_, _> = earlier.iter().map(|played| (played.key.as_str(), played)).collect();
    let progress = monitor.begin("playing", 0, Some(lineup.nets() as u64 * request.games_per_net));
    let limit = request.limit;
    let writing = Mutex::new(());
    let mut warnings = Vec::new();

    let play_one = |&MiniMatch { players, games, serial }: &MiniMatch, concurrency: usize| {
        let [first, second] = players.map(|player| &participants[player]);
        // The seed orders the book, so each match draws its openings afresh.
        let seed = xxh3_64(format!("{}\n{}\n{serial}", first.name, second.name).as_bytes()) >> 32;
        let conditions = format!("{}\n{}\n{limit}\n{seed}\n{games}", first.identity, second.identity);
        let key = format!("{:016x}", xxh3_64(conditions.as_bytes()));
        if let Some(&played) = earlier.get(key.as_str()) {
            return Ok(played.clone());
        }
        let settings = Settings { limit, seed, concurrency: Some(concurrency as u64), ..Settings::default() };
        let result = play_match(&first.spec, &second.spec, Length::Games(games), &settings, &monitor.muted())
            .with_context(|| format!("{} against {}", first.name, second.name))?;
        let Tally { wins, draws, losses, pentanomial, .. } = result.tally;
        let player = first.name.clone();
        let opponent = second.name.clone();
        let limit = limit.to_string();
        let played = MatchRecord {
            key,
            player,
            opponent,
            limit,
            seed,
            wins,
            draws,
            losses,
            pentanomial,
            pairs: result.pairs,
            warnings: result.warnings,
        };
        let _one_at_a_time = writing.lock();
        jsonl::append(file, &played).map(|()| played)
    };
    let mut seen = HashMap::new();
    let results = lineup.play(request.games_per_net, |round| {
        let played = Pool::new(workers as u64, monitor).map(round, |mini_match| {
            let nets = mini_match.players.iter().filter(|&&player| player < lineup.nets()).count() as u64;
            play_one(mini_match, (workers / round.len()).max(1))
                .inspect(|_| progress.advance(nets * mini_match.games))
        })?;
        warnings.extend(played.iter().flat_map(|played| played.warnings.clone()));
        Ok(played.iter().zip(round).map(|(it, of)| it.tally(seen.entry(of.players).or_default())).collect())
    })?;
    Ok((results, warnings))
}

#[test]
fn a_pair_that_two_players_repeat_in_a_later_match_counts_once() {
    let record = |hashes: [[u64; 2]; 2]| -> MatchRecord {
        let pairs = hashes.map(|hashes| serde_json::json!({ "hashes": hashes, "half_points": [2, 1] }));
        let fields = serde_json::json!({
            "key": "", "player": "a", "opponent": "b", "limit": "", "seed": 0, "wins": 2, "draws": 2,
            "losses": 0, "pentanomial": [0, 0, 0, 2, 0], "pairs": pairs, "warnings": [],
        });
        serde_json::from_value(fields).unwrap()
    };
    let mut seen = SeenGames::default();
    let tallies = [[[1, 2], [3, 4]], [[3, 4], [5, 6]]].map(|hashes| record(hashes).tally(&mut seen));
    assert_eq!(tallies.map(|tally| (tally.games(), tally.pentanomial[3])), [(4, 2), (2, 1)]);
}
