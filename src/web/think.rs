//! An engine's move, streamed as lines of JSON: each line that it considers, then the move.

use std::hash::{BuildHasher, RandomState};
use std::sync::atomic::Ordering;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use serde_json::{Value, json};
use shakmaty::{Move, Position};

use super::game::{GameRecord, numbered_san, to_uci};
use super::http::Connection;
use super::lens::ScoreForWhite;
use super::players::PlayerList;
use crate::chess::Game;
use crate::engine::search::{self, Signals};
use crate::lab::player::{Limit, Player, SearchResult};

const MAX_MOVETIME: Duration = Duration::from_secs(10);
const DEFAULT_MILLISECONDS: u64 = 1_000;
/// A page that has gone is noticed only by writing to it, so an empty line is sent this often.
const HEARTBEAT: Duration = Duration::from_millis(100);

#[derive(Deserialize)]
pub(super) struct ThinkRequest {
    #[serde(flatten)]
    record: GameRecord,
    player: String,
    search: Option<String>,
    depth: Option<u8>,
    /// Milliseconds.
    movetime: Option<u64>,
}

/// A request that has been checked.
pub(super) struct SearchTask {
    game: Game,
    player: Player,
    limit: Limit,
}

impl SearchTask {
    pub(super) fn new(request: ThinkRequest, players: &PlayerList) -> Result<Self> {
        let line = request.record.check()?;
        ensure!(line.endings[line.plies.len()].is_none(), "the game is over");
        let named = players.player(&request.player)?;
        let player = match request.search {
            Some(search) => named.with_algorithm(search.parse()?)?,
            None => named.clone(),
        };
        let depth = request.depth.map(u32::from);
        let movetime = request.movetime.map(Duration::from_millis);
        ensure!(depth.is_none_or(|depth| (1..=100).contains(&depth)), "the depth must be from 1 to 100");
        ensure!(
            movetime.is_none_or(|time| !time.is_zero() && time <= MAX_MOVETIME),
            "a move may take from a millisecond to {} seconds",
            MAX_MOVETIME.as_secs()
        );
        let requested = Limit { depth, movetime, ..Limit::default() };
        Ok(Self {
            game: line.since_null_move(),
            limit: requested.or(player.limit()).or(Limit::movetime(DEFAULT_MILLISECONDS)),
            player,
        })
    }

    /// Thinks until the limit, the longest time allowed, or the page's going away.
    pub(super) fn stream(&self, connection: &Connection) -> std::io::Result<()> {
        let signals = &Signals::default();
        let started = Instant::now();
        let (sender, messages) = mpsc::channel();
        thread::scope(|scope| {
            search::search_thread().spawn_scoped(scope, move || {
                let chosen = self.choose(signals, &mut |line| drop(sender.send(line)));
                let _ = sender.send(match chosen {
                    Ok(best) => json!({ "move": to_uci(best) }),
                    Err(error) => json!({ "error": format!("{}: {error:#}", self.player.name()) }),
                });
            })?;
            let mut connected = connection.begin(200, "application/x-ndjson", None).is_ok();
            loop {
                if !connected || started.elapsed() >= MAX_MOVETIME {
                    signals.stop.store(true, Ordering::Relaxed);
                }
                let line = match messages.recv_timeout(HEARTBEAT) {
                    Ok(message) => format!("{message}\n"),
                    Err(RecvTimeoutError::Timeout) => "\n".to_owned(),
                    Err(RecvTimeoutError::Disconnected) => return Ok(()),
                };
                connected = connected && connection.write(&line).is_ok();
            }
        })
    }

    fn choose(&self, signals: &Signals, report: &mut dyn FnMut(Value)) -> Result<Move> {
        let position = self.game.position();
        let mut tell = |result: &SearchResult| {
            let score = result.score.map(|score| ScoreForWhite::new(score, position.turn()));
            let line = numbered_san(&position, &result.pv);
            report(json!({ "depth": result.depth, "nodes": result.nodes, "score": score, "line": line }));
        };
        let mut engine = self.player.engine();
        // A new seed each time, so that games with a choice among equal moves differ.
        engine.new_game(RandomState::new().hash_one(0), signals)?;
        let result = engine.think(&self.game, self.limit, signals, &mut tell)?;
        tell(&result);
        result.best().context("it found no move")
    }
}
