//! One game of many: starting its players, and summing it up.

use std::hash::{Hash, Hasher};
use std::sync::atomic::AtomicBool;

use anyhow::{Context, Result};
use shakmaty::Color;
use xxhash_rust::xxh3::{Xxh3, xxh3_64_with_seed};

use super::book::Book;
use super::game::Arbiter;
use super::journal::GameResult;
use super::pairings::Pairings;
use super::settings::{Host, Settings};
use crate::engine::search::Signals;
use crate::lab::player::{EngineHandle, Player};
use crate::support::pool::StopSignal;

impl StopSignal for Signals {
    fn flag(&self) -> &AtomicBool {
        &self.stop
    }
}

/// What the threads that play share.
pub(super) struct Worker<'a> {
    pub(super) players: &'a [Player],
    pub(super) pairings: Pairings<'a>,
    pub(super) book: &'a Book,
    pub(super) settings: &'a Settings,
    pub(super) host: Option<Host>,
}

/// A thread's running players, by their number, which it keeps from game to game.
type Engines<'a> = Vec<(usize, EngineHandle<'a>)>;

impl<'a> Worker<'a> {
    pub(super) fn play(&self, idle: &mut Engines<'a>, index: u64, signals: &Signals) -> Result<GameResult> {
        let Some(host) = self.host else { return self.play_here(idle, index, signals) };
        let mut result = None;
        host(&mut || result = Some(self.play_here(idle, index, signals)));
        result.context("the game was not played")?
    }

    fn play_here(&self, idle: &mut Engines<'a>, index: u64, signals: &Signals) -> Result<GameResult> {
        let Self { players, pairings, book, settings, .. } = *self;
        let sides = pairings.players(index);
        let first_colour = Pairings::first_colour(index);
        idle.retain(|(player, _)| sides.iter().any(|side| side == player));
        let mut engines = sides.map(|player| match idle.iter().position(|(number, _)| *number == player) {
            Some(at) => idle.swap_remove(at).1,
            None => players[player].engine(),
        });
        let players = sides.map(|player| &players[player]);
        let number = index + 1;
        let white = players.white.name();
        let black = players.black.name();
        if let Some(spectator) = &settings.spectator {
            spectator.begin(&format!("Game {number}: {white} (White) v {black} (Black)"));
        }
        let arbiter =
            Arbiter { settings, signals, seed: xxh3_64_with_seed(&index.to_le_bytes(), settings.seed) };
        let played = arbiter.play(book.get(pairings.opening(index)), &mut engines)?;
        if let Some(spectator) = &settings.spectator {
            spectator.end(&format!("{} {}", played.outcome, played.verdict()));
        }
        idle.extend(sides.zip(engines));
        let mut moves = Xxh3::new();
        played.game.moves.hash(&mut moves);
        Ok(GameResult {
            index,
            half_points: played.outcome.winner().map_or(1, |winner| 2 * usize::from(winner == first_colour)),
            ending: played.ending,
            warnings: Color::ALL
                .into_iter()
                .filter_map(|side| played.node_limit_warning(side, players[side]))
                .collect(),
            pgn: played.pgn(number, players),
            moves_hash: Some(moves.finish()),
            culprit: played.forfeit.as_ref().map(|&(side, _)| usize::from(side != first_colour)),
            detail: played.forfeit.map(|(_, detail)| detail),
        })
    }
}
