//! A player's scores for the quiet positions of existing games, into a store.
//!
//! A game is searched from its end to its start with the hash table kept, so that each search begins with what
//! the later ones found. Its scores depend on no other game, so any thread or machine can make them.

use std::path::PathBuf;
use std::sync::atomic::Ordering;
use std::time::Instant;

use anyhow::{Context, Result, bail, ensure};
use serde::Serialize;
use shakmaty::Position;

use super::arena::describe_players;
use super::player::{EngineHandle, Forfeit, Limit, Player, Timeout, default_concurrency};
use super::store_output::{Earlier, MOST_FAILURES_IN_A_ROW, Output};
use crate::chess::Game;
use crate::data::{Filters, Games, StoredGame};
use crate::engine::search::Signals;
use crate::support::files;
use crate::support::journal::JournalHeader;
use crate::support::pool::Pool;
use crate::support::progress::{Interrupted, Monitor};
use crate::support::shard::Shard;
use crate::train::sample::is_quiet;

const DEFAULT_NODES: u64 = 5_000;

/// What to label, and where to keep it.
pub(crate) struct Labelling {
    pub(crate) games: Vec<PathBuf>,
    pub(crate) shard: Shard,
    pub(crate) store: PathBuf,
    pub(crate) earlier: Earlier,
    pub(crate) concurrency: Option<u64>,
    /// The one that the player was loaded with.
    pub(crate) timeout: Timeout,
}

/// What the store holds, and how fast this invocation filled it.
#[derive(Serialize)]
pub(crate) struct LabellingSummary {
    pub(crate) store: String,
    pub(crate) player: String,
    pub(crate) limit: String,
    pub(crate) games: u64,
    pub(crate) plies: u64,
    /// Positions.
    pub(crate) scored: u64,
    /// The games that were there before this invocation. All that follows is about this invocation alone.
    pub(crate) resumed_from: u64,
    pub(crate) seconds: f64,
    pub(crate) scored_per_second: f64,
    /// Games whose earlier positions have no score, because an outside engine failed.
    pub(crate) failures: u64,
}

/// What the player made of one game.
struct Labels {
    /// For White, for each position from the start on.
    scores: Vec<Option<i16>>,
    failure: Option<Forfeit>,
}

impl Labelling {
    /// Labels the games and writes the store. A stopped monitor leaves them to be resumed.
    pub(crate) fn run(&self, player: Player, monitor: &Monitor) -> Result<LabellingSummary> {
        ensure!(player.gives_scores(), "{} gives no scores, so it cannot label", player.name());
        ensure!(
            !player.limit().is_timed(),
            "labelling takes nodes or a depth: on a clock its scores would depend on the machine"
        );
        let player = player.or_limit(Limit::nodes(DEFAULT_NODES)).with_soft_nodes().with_small_hash();
        let name = player.name();

        let filters = Filters { chess960: player.ensure_chess960().is_ok(), ..Filters::default() };
        let games = Games::open(&self.games, &filters, files::parent(&self.store), monitor)?;
        monitor.note(&games.summary().to_string());
        let numbers = self.shard.of(games.len());
        let first = numbers.clone().next();
        let first =
            first.with_context(|| format!("shard {} is empty, as there are too few games", self.shard))?;
        let label = |engine: &mut EngineHandle, number: usize, signals: &Signals| {
            let labels = label_game(engine, &games.get(number)?, signals);
            Ok((number, labels.with_context(|| format!("{name} cannot label game {}", number + 1))?))
        };

        // An outside engine shows only in a search whether it works.
        if self.earlier.overwrite && player.is_external() {
            let (_, trial) = label(&mut player.engine(), first, &Signals::default())?;
            if let Some(failure) = trial.failure {
                bail!("{name} failed on the first game, so nothing was replaced: {failure}");
            }
        }
        let mut output = Output::open(&self.store, &self.header(&player, &games)?, self.earlier, monitor)?;
        let resumed_from = output.unfinished.games;
        let scored_before = output.unfinished.scored;

        let started = Instant::now();
        let progress = monitor.begin("games", resumed_from, Some(numbers.len() as u64));
        let mut failures = 0;
        let mut failures_in_a_row = 0;
        let keep = |(number, labels): (usize, Labels)| {
            if let Some(failure) = &labels.failure {
                failures += 1;
                failures_in_a_row += 1;
                ensure!(
                    failures_in_a_row < MOST_FAILURES_IN_A_ROW,
                    "{name} fails in game after game: {failure}"
                );
                monitor
                    .note(&format!("warning: {name} left part of game {} unscored: {failure}", number + 1));
            } else {
                failures_in_a_row = 0;
            }
            progress.advance(1);
            output.unfinished.push_rescored(&games.get(number)?, labels.scores)
        };
        let concurrency = self.concurrency.unwrap_or_else(|| default_concurrency(player.threads()));
        let remaining = numbers.skip(resumed_from as usize);
        match Pool::new(concurrency, monitor).run_in_order(remaining, || player.engine(), label, keep) {
            Err(error) if error.is::<Interrupted>() => {
                bail!(Interrupted(format!(
                    "{} games are kept; add --resume to go on",
                    output.unfinished.games
                )))
            }
            labelled => labelled?,
        }

        let seconds = started.elapsed().as_secs_f64();
        let summary = LabellingSummary {
            store: self.store.display().to_string(),
            player: name.into(),
            limit: player.limit().to_string(),
            games: output.unfinished.games,
            plies: output.unfinished.plies,
            scored: output.unfinished.scored,
            resumed_from,
            seconds,
            scored_per_second: (output.unfinished.scored - scored_before) as f64 / seconds,
            failures,
        };
        ensure!(summary.scored > 0, "{name} scored no position, so no store was written");
        output.finish()?;
        Ok(summary)
    }

    fn header(&self, player: &Player, games: &Games) -> Result<JournalHeader> {
        let mut header = JournalHeader::new();
        header.set("the games to label", games.identity());
        header.set("--shard", self.shard);
        describe_players(&mut header, std::slice::from_ref(player), self.timeout)?;
        Ok(header)
    }
}

fn label_game(engine: &mut EngineHandle, game: &StoredGame, signals: &Signals) -> Result<Labels> {
    let mut positions = Vec::new();
    let last = game.replay_to_end(|position, _| positions.push(position.clone()))?;
    positions.push(last);

    let mut scores = vec![None; positions.len()];
    let limit = engine.player().limit();
    let search_all = || -> Result<()> {
        engine.new_game(game.hash(), signals)?;
        for (position, score) in positions.into_iter().zip(&mut scores).rev() {
            // Training takes no other position's score.
            if !is_quiet(&position)
                || position.legal_moves().is_empty()
                || signals.stop.load(Ordering::Relaxed)
            {
                continue;
            }
            // A net sees no earlier moves, so a draw by repetition of them would be a false label.
            let turn = position.turn();
            let alone = Game { start: position, moves: Vec::new() };
            let search = engine.think(&alone, limit, signals, &mut |_| {})?;
            *score = search.score.map(|score| score.for_white(turn).0 as i16);
        }
        Ok(())
    };
    let failure = match search_all() {
        Ok(()) => None,
        Err(error) => Some(error.downcast()?),
    };
    Ok(Labels { scores, failure })
}
