//! How often a player agrees with the moves of real games.

use std::path::Path;

use anyhow::{Result, ensure};
use rand::seq::{IndexedRandom, index};
use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use rayon::prelude::*;
use serde::Serialize;
use shakmaty::{Chess, Move, Position};

use super::positions::{map_positions, search_fresh};
use crate::data::{Filters, Games};
use crate::engine::eval::{AnyEvaluator, Evaluator};
use crate::engine::search::{Algorithm, Signals, quiet_value};
use crate::lab::player::{EngineHandle, Limit, Player};
use crate::lab::stats::mean_with_error;
use crate::net::{Provenance, Source};
use crate::support::progress::Monitor;

/// Which positions are asked about.
#[derive(Clone, Copy)]
pub(crate) struct Sampling<'a> {
    /// At most this many, drawn evenly from all the plies.
    pub(crate) positions: u64,
    pub(crate) seed: u64,
    /// Whether the game with this number and [`Games::split_hash`] takes part.
    pub(crate) keeps: &'a dyn Fn(usize, Option<u64>) -> bool,
}

/// The inputs that a player's nets trained on, each with the fraction of it that was held out.
pub(crate) struct TrainingGames(Vec<(Source, f64)>);

impl TrainingGames {
    pub(crate) fn of(player: &Player, scratch: &Path, monitor: &Monitor) -> Result<Self> {
        let mut inputs = Vec::new();
        for Provenance { config, data, .. } in player.provenance()? {
            let fraction = config["data"]["validation_fraction"].as_f64().unwrap_or(0.0);
            inputs.extend(data.into_iter().map(|source| (source, fraction)));
        }
        // The bundled games are a sample of the shipped net's.
        if let Some(&(_, fraction)) = inputs.last().filter(|_| player.is_shipped()) {
            let bundled = Games::bundled(&Filters::default(), scratch, &monitor.muted())?;
            inputs.extend(bundled.sources().into_iter().map(|source| (source, fraction)));
        }
        Ok(Self(inputs))
    }

    /// The fraction that is held out of them all, if there are any.
    pub(crate) fn fraction(&self) -> Option<f64> {
        self.0.iter().map(|&(_, fraction)| fraction).reduce(f64::min)
    }

    /// The fraction of `source` that was held out, if it is one of them. A filter or another order
    /// changes a source's hash, so its name and its size count too.
    pub(crate) fn held_out(&self, source: &Source) -> Option<f64> {
        let is_same = |it: &Source| {
            it.hash == source.hash
                || it.name == source.name
                || (it.games, it.plies) == (source.games, source.plies)
        };
        self.0.iter().filter(|(it, _)| is_same(it)).map(|&(_, fraction)| fraction).reduce(f64::min)
    }
}

/// A player's agreement with the moves played. Ties are shared out evenly, and errors are half a
/// 95% interval.
#[derive(Debug, Clone, Serialize)]
pub(crate) struct Agreement {
    pub(crate) player: String,
    /// What a function's values were multiplied by.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) scale: Option<f64>,
    /// The games that the positions were drawn from.
    pub(crate) games: u64,
    /// The other games, which are not held out from training.
    pub(crate) left_out: u64,
    pub(crate) positions: u64,
    /// How often the played move is preferred to another legal move.
    pub(crate) pair_accuracy: f64,
    pub(crate) pair_accuracy_error: f64,
    /// How often the played move is the player's first choice.
    pub(crate) move_match: f64,
    pub(crate) move_match_error: f64,
}

/// A position with a choice, and the move that was played there.
struct Example {
    position: Chess,
    played: Move,
    seed: u64,
}

/// Evaluators look one ply ahead, with quiescence; a policy alone ranks the moves by probability;
/// any other player, and one whose search is set in any way, is asked for its own move.
pub(crate) fn measure_agreement(
    player: &Player,
    games: &Games,
    sampling: Sampling,
    concurrency: Option<u64>,
    monitor: &Monitor,
) -> Result<Agreement> {
    let (examples, kept) = draw(games, sampling)?;
    let all = games.len() as u64;
    let policy = player.options().and_then(|options| options.policy.as_deref());
    let answers = match (player.evaluator().filter(|_| player.is_bare_evaluator()), policy) {
        (Some(evaluator), _) => {
            let judge = |_: &mut EngineHandle, example: &Example, _: &Signals| {
                Ok(by_one_ply(&mut evaluator.clone(), example))
            };
            map_positions(player, &examples, concurrency, monitor, judge)?
        }
        (None, Some(policy)) if player.algorithm() == Some(Algorithm::Policy) => map_positions(
            player,
            &examples,
            concurrency,
            monitor,
            |_, Example { position, played, .. }, _| {
                let moves = position.legal_moves();
                Ok(rank(&moves, &policy.priors(position, &moves), *played))
            },
        )?,
        _ => {
            let limit = player.limit().or(Limit { depth: Some(1), ..Limit::default() });
            map_positions(player, &examples, concurrency, monitor, |engine, example, signals| {
                by_search(engine, example, limit, signals)
            })?
        }
    };
    let (pairs, matches): (Vec<_>, Vec<_>) = answers.into_iter().unzip();
    let (pair_accuracy, pair_accuracy_error) = mean_with_error(&pairs);
    let (move_match, move_match_error) = mean_with_error(&matches);
    let scale = player.scale().filter(|_| player.is_function());
    let player = player.name().into();
    let positions = examples.len() as u64;
    Ok(Agreement {
        player,
        scale,
        games: kept,
        left_out: all - kept,
        positions,
        pair_accuracy,
        pair_accuracy_error,
        move_match,
        move_match_error,
    })
}

/// The examples, and how many games they were drawn from.
fn draw(games: &Games, sampling: Sampling) -> Result<(Vec<Example>, u64)> {
    // Each game that takes part, with the number of plies before it.
    let mut starts = Vec::new();
    let mut plies = 0;
    for index in 0..games.len() {
        let game = games.get(index)?;
        if (sampling.keeps)(index, games.split_hash(index, &game)) {
            starts.push((index, plies));
            plies += game.plies();
        }
    }
    ensure!(
        !starts.is_empty(),
        "none of the {} games is held out from training; --all-games takes them all",
        games.len()
    );
    let wanted = usize::try_from(sampling.positions).unwrap_or(usize::MAX);
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(sampling.seed);
    // Spare draws stand in for the positions that turn out to have had no choice.
    let drawn = index::sample(&mut rng, plies, wanted.saturating_add(wanted / 4 + 100).min(plies));
    let drawn: Vec<_> = drawn.into_iter().map(|ply| (ply, rng.next_u64())).collect();
    let look_up = |(ply, seed): (usize, u64)| -> Result<Option<Example>> {
        let (index, first) = starts[starts.partition_point(|&(_, first)| first <= ply) - 1];
        let mut at = first;
        let mut found = None;
        let game = games.get(index)?;
        game.replay(|position, played| {
            if at == ply && game.is_choice(ply - first) && position.legal_moves().len() > 1 {
                found = Some(Example { position: position.clone(), played, seed });
            }
            at += 1;
        })?;
        Ok(found)
    };
    let found = drawn.into_par_iter().map(look_up).collect::<Result<Vec<_>>>()?;
    let examples: Vec<_> = found.into_iter().flatten().take(wanted).collect();
    ensure!(!examples.is_empty(), "the games have no position with a choice of moves");
    Ok((examples, starts.len() as u64))
}

fn after(position: &Chess, played: Move) -> Chess {
    let mut position = position.clone();
    position.play_unchecked(played);
    position
}

fn by_one_ply(evaluator: &mut AnyEvaluator, example: &Example) -> (f64, f64) {
    let moves = example.position.legal_moves();
    let value = |&choice: &Move| match after(&example.position, choice) {
        child if child.is_game_over() => -evaluator.judge(&child),
        child => -quiet_value(evaluator, &child),
    };
    rank(&moves, &moves.iter().map(value).collect::<Vec<_>>(), example.played)
}

/// The share of the other moves that `played` beats, and its chance of being chosen.
fn rank<V: PartialOrd>(moves: &[Move], values: &[V], played: Move) -> (f64, f64) {
    let own = moves.iter().position(|&choice| choice == played).map(|at| &values[at]);
    let worse = values.iter().filter(|&value| Some(value) < own).count() as f64;
    let equal = values.iter().filter(|&value| Some(value) == own).count().max(1) as f64;
    let all = values.len() as f64;
    ((worse + (equal - 1.0) / 2.0) / (all - 1.0), if worse + equal == all { 1.0 / equal } else { 0.0 })
}

/// Three searches: for the move, and for the scores after the played move and one other. A player
/// without scores gets half the pairs.
fn by_search(
    engine: &mut EngineHandle,
    example: &Example,
    limit: Limit,
    signals: &Signals,
) -> Result<(f64, f64)> {
    let Example { position, played, seed } = example;
    let chosen = search_fresh(engine, position, limit, *seed, signals)?.best();
    let mut others = position.legal_moves();
    others.retain(|other| other != played);
    let other = *others.choose(&mut Xoshiro256PlusPlus::seed_from_u64(!seed)).unwrap_or(played);
    let mut value = |choice| -> Result<_> {
        let reply = match after(position, choice) {
            child if child.is_game_over() => Some(AnyEvaluator::Material.judge(&child)),
            child => search_fresh(engine, &child, limit, *seed, signals)?.score,
        };
        Ok(reply.map(|score| -score))
    };
    let values = value(*played)?.zip(value(other)?);
    let pair = values.map_or(0.5, |values| rank(&[*played, other], &<[_; 2]>::from(values), *played).0);
    Ok((pair, f64::from(chosen == Some(*played))))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::chess::{parse_fen, parse_move};

    fn judged(fen: &str, played: &str) -> (f64, f64) {
        let position = parse_fen(fen).unwrap();
        let played = parse_move(&position, played).unwrap();
        by_one_ply(&mut AnyEvaluator::Material, &Example { position, played, seed: 0 })
    }

    #[test]
    fn ties_are_shared_and_recaptures_are_seen() {
        assert_eq!(judged("rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1", "e4"), (0.5, 0.05));
        assert_eq!(judged("7k/7p/8/3n4/4P3/8/8/K7 w - - 0 1", "exd5"), (1.0, 1.0));
        assert_eq!(judged("7k/6pp/2p5/3p4/8/8/P7/K2Q4 w - - 0 1", "Qxd5").1, 0.0);
        assert_eq!(judged("7k/6pp/8/8/8/8/8/K2R2n1 w - - 0 1", "Rd8#"), (1.0, 1.0));
    }
}
