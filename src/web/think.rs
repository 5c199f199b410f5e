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

use super::http::Connection;
use super::lens::ShownScore;
use super::moves::{coordinates, numbered};
use super::roster::Roster;
use super::sheet::{CheckedGame, ScoreSheet};
use crate::chess::Game;
use crate::engine::search::{self, Signals};
use crate::lab::player::{Limit, Player, SearchResult};

const LONGEST: Duration = Duration::from_secs(10);
const USUAL_MILLISECONDS: u64 = 1_000;
/// A page that has gone is noticed only by writing to it, so an empty line is sent this often.
const HEARTBEAT: Duration = Duration::from_millis(100);

#[derive(Deserialize)]
pub(super) struct ThinkRequest {
    #[serde(flatten)]
    sheet: ScoreSheet,
    player: String,
    search: Option<String>,
    depth: Option<u8>,
    /// Milliseconds.
    movetime: Option<u64>,
}

/// A request that has been checked.
pub(super) struct Thinking {
    game: Game,
    player: Player,
    limit: Limit,
}

impl Thinking {
    pub(super) fn new(request: ThinkRequest, roster: &Roster) -> Result<Self> {
        let CheckedGame { game, endings, .. } = request.sheet.check()?;
        ensure!(endings[game.moves.len()].is_none(), "the game is over");
        let offered = roster.player(&request.player)?;
        let player = match request.search {
            Some(search) => offered.with_algorithm(search.parse()?)?,
            None => offered.clone(),
        };
        let (depth, movetime) = (request.depth.map(u32::from), request.movetime.map(Duration::from_millis));
        ensure!(depth.is_none_or(|depth| (1..=100).contains(&depth)), "the depth must be from 1 to 100");
        ensure!(
            movetime.is_none_or(|time| !time.is_zero() && time <= LONGEST),
            "a move may take from a millisecond to {} seconds",
            LONGEST.as_secs()
        );
        let asked = Limit { depth, movetime, ..Limit::default() };
        Ok(Self { game, limit: asked.or(player.limit()).or(Limit::movetime(USUAL_MILLISECONDS)), player })
    }

    /// Thinks until the limit, the longest time allowed, or the page's going away.
    pub(super) fn stream(&self, connection: &Connection) -> std::io::Result<()> {
        let (signals, started) = (&Signals::default(), Instant::now());
        let (sender, messages) = mpsc::channel();
        thread::scope(|scope| {
            search::searching_thread().spawn_scoped(scope, move || {
                let chosen = self.choose(signals, &mut |line| drop(sender.send(line)));
                let _ = sender.send(match chosen {
                    Ok(best) => json!({ "move": coordinates(best) }),
                    Err(error) => json!({ "error": format!("{}: {error:#}", self.player.name()) }),
                });
            })?;
            let mut heard = connection.begin(200, "application/x-ndjson", None).is_ok();
            loop {
                if !heard || started.elapsed() >= LONGEST {
                    signals.stop.store(true, Ordering::Relaxed);
                }
                let line = match messages.recv_timeout(HEARTBEAT) {
                    Ok(message) => format!("{message}\n"),
                    Err(RecvTimeoutError::Timeout) => "\n".to_owned(),
                    Err(RecvTimeoutError::Disconnected) => return Ok(()),
                };
                heard = heard && connection.write(&line).is_ok();
            }
        })
    }

    fn choose(&self, signals: &Signals, report: &mut dyn FnMut(Value)) -> Result<Move> {
        let position = self.game.position();
        let mut tell = |thought: &SearchResult| {
            let score = thought.score.map(|score| ShownScore::new(score, position.turn()));
            let line = numbered(&position, &thought.pv);
            report(json!({ "depth": thought.depth, "nodes": thought.nodes, "score": score, "line": line }));
        };
        let mut thinker = self.player.thinker();
        // A new seed each time, so that games with a choice among equal moves differ.
        thinker.new_game(RandomState::new().hash_one(0), signals)?;
        let thought = thinker.think(&self.game, self.limit, signals, &mut tell)?;
        tell(&thought);
        thought.best().context("it found no move")
    }
}
