//! Many games on all cores, stored in the order of their numbers.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use serde::Serialize;

use super::game::{GameOptions, SelfPlayGame};
use super::starts::{StartFrom, Starts, mix};
use crate::data::UnfinishedStore;
use crate::engine::search::Signals;
use crate::lab::arena::describe_players;
use crate::lab::player::{EngineHandle, Limit, Player, Timeout, default_concurrency};
use crate::lab::store_output::{Earlier, MOST_FAILURES_IN_A_ROW, Output};
use crate::support::journal::JournalHeader;
use crate::support::pool::Pool;
use crate::support::progress::{Interrupted, Monitor};

const DEFAULT_NODES: u64 = 5_000;

/// How much to play.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Amount {
    /// In all, with those of earlier invocations.
    Games(u64),
    /// No game starts after this much of this invocation.
    Time(Duration),
}

/// What to play, and where to keep it.
#[derive(Debug, Clone)]
pub(crate) struct SelfPlay {
    pub(crate) store: PathBuf,
    pub(crate) amount: Amount,
    pub(crate) from: StartFrom,
    pub(crate) options: GameOptions,
    pub(crate) seed: u64,
    pub(crate) resume: bool,
    pub(crate) overwrite: bool,
    pub(crate) concurrency: Option<u64>,
    /// The one that the player was loaded with.
    pub(crate) timeout: Timeout,
}

/// What the store holds, and how fast this invocation filled it.
#[derive(Debug, Clone, Default, Serialize)]
pub(crate) struct SelfPlaySummary {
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
    pub(crate) quiet_per_second: f64,
    pub(crate) without_outcome: u64,
    /// Games that an outside engine's fault cut short.
    pub(crate) failures: u64,
    pub(crate) warnings: Vec<String>,
}

impl SelfPlaySummary {
    fn warn(&mut self, monitor: &Monitor, warning: String) {
        if !self.warnings.contains(&warning) {
            monitor.note(&format!("warning: {warning}"));
            self.warnings.push(warning);
        }
    }
}

impl SelfPlay {
    /// Plays the games and writes the store. A stopped monitor leaves them to be resumed.
    pub(crate) fn run(&self, player: Player, monitor: &Monitor) -> Result<SelfPlaySummary> {
        ensure!(
            !player.limit().is_timed(),
            "self-play takes nodes or a depth: on a clock its games would depend on the machine"
        );
        let player = player.or_limit(Limit::nodes(DEFAULT_NODES)).with_soft_nodes().with_small_hash();
        let starts = Starts::open(&self.from, self.seed, &player, monitor)?;
        let play = |engine: &mut EngineHandle, index: u64, signals: &Signals| {
            let (start, choices) = starts.get(index, self.seed)?;
            let record = self.options.play(engine, start, choices, mix(self.seed, index), signals);
            record.with_context(|| format!("{} cannot play", player.name()))
        };
        // An outside engine shows only in a game whether it can play.
        if self.overwrite
            && player.is_external()
            && let Some(failure) = play(&mut player.engine(), 0, &Signals::default())?.failure
        {
            bail!("{} failed in a trial game, so nothing was replaced: {failure}", player.name());
        }
        let earlier = Earlier { resume: self.resume, overwrite: self.overwrite };
        let output = Output::open(&self.store, &self.header(&player, &starts)?, earlier, monitor)?;
        let first = output.unfinished.games;

        let (total, time) = match self.amount {
            Amount::Games(games) => (games.max(first), None),
            Amount::Time(time) => (u64::MAX, Some(time)),
        };
        let mut collector = Collector::new(output, &player, monitor);
        let started = collector.started;
        let progress = match time {
            None => monitor.begin("games", first, Some(total)),
            Some(time) => monitor.begin("games", 0, Some(time.as_millis() as u64)),
        };
        let mut shown = 0;
        let indices = (first..total)
            .take_while(|&index| index == first || time.is_none_or(|time| started.elapsed() < time));
        let concurrency = self.concurrency.unwrap_or_else(|| default_concurrency(player.threads()));
        let played = Pool::new(concurrency, monitor).run_in_order(
            indices,
            || player.engine(),
            play,
            |record| {
                collector.take(record)?;
                let done = time.map_or(shown + 1, |time| started.elapsed().min(time).as_millis() as u64);
                let UnfinishedStore { games, scored, .. } = collector.output.unfinished;
                progress.describe(format!("{games} games, {scored} scored"));
                progress.advance(done - std::mem::replace(&mut shown, done));
                Ok(())
            },
        );
        match played {
            Err(error) if error.is::<Interrupted>() => bail!(Interrupted(format!(
                "{0} games are kept; add --resume to go on, or --resume --games {0} to store just these",
                collector.output.unfinished.games
            ))),
            played => played?,
        }
        collector.finish(self)
    }

    fn header(&self, player: &Player, starts: &Starts) -> Result<JournalHeader> {
        let GameOptions { random_plies, random_share, max_moves, stop_at } = self.options;
        let mut header = JournalHeader::new();
        header.set("--seed", self.seed);
        header.set("--openings", starts.description());
        header.set("--random-plies", random_plies);
        header.set("--random-share", random_share);
        header.set_if_given("--max-moves", max_moves);
        header.set_if_given("--stop-at", stop_at);
        describe_players(&mut header, std::slice::from_ref(player), self.timeout)?;
        Ok(header)
    }
}

/// Takes in the games of one invocation.
struct Collector<'a> {
    output: Output,
    monitor: &'a Monitor,
    summary: SelfPlaySummary,
    started: Instant,
    scored_before: u64,
    quiet: u64,
    failures_in_a_row: u64,
}

impl<'a> Collector<'a> {
    fn new(output: Output, player: &Player, monitor: &'a Monitor) -> Self {
        let name = player.name().into();
        let limit = player.limit().to_string();
        let mut summary = SelfPlaySummary {
            player: name,
            limit,
            resumed_from: output.unfinished.games,
            ..SelfPlaySummary::default()
        };
        if player.threads() > 1 {
            summary.warn(
                monitor,
                "a player of several threads plays other games each time, whatever the seed".into(),
            );
        }
        Self {
            scored_before: output.unfinished.scored,
            output,
            monitor,
            summary,
            started: Instant::now(),
            quiet: 0,
            failures_in_a_row: 0,
        }
    }

    fn take(&mut self, record: SelfPlayGame) -> Result<()> {
        let summary = &mut self.summary;
        if record.is_repeat {
            summary.warn(
                self.monitor,
                "the starts have run out, so games may repeat: raise --random-plies".into(),
            );
        }
        self.failures_in_a_row = record.failure.as_ref().map_or(0, |_| self.failures_in_a_row + 1);
        if let Some(failure) = record.failure {
            let name = summary.player.clone();
            ensure!(
                self.failures_in_a_row < MOST_FAILURES_IN_A_ROW,
                "{name} fails in game after game: {failure}"
            );
            summary.failures += 1;
            if summary.failures == 1 {
                summary.warn(
                    self.monitor,
                    format!("{name} cut game {} short: {failure}", self.output.unfinished.games + 1),
                );
            }
        }
        summary.without_outcome += u64::from(record.stored.outcome.is_none());
        self.quiet += record.quiet;
        self.output.unfinished.push(&record.stored)
    }

    fn finish(mut self, job: &SelfPlay) -> Result<SelfPlaySummary> {
        let UnfinishedStore { games, plies, scored, .. } = self.output.unfinished;
        let name = self.summary.player.clone();
        ensure!(scored > 0 || self.summary.failures < games, "{name} failed in every game");
        if scored == 0 {
            self.summary.warn(self.monitor, format!("{name} gave no scores"));
        }
        if matches!(job.amount, Amount::Games(asked) if asked < games) {
            self.summary.warn(self.monitor, format!("there were {games} games already, and all are kept"));
        }
        self.output.finish()?;
        let seconds = self.started.elapsed().as_secs_f64();
        Ok(SelfPlaySummary {
            store: job.store.display().to_string(),
            games,
            plies,
            scored,
            seconds,
            scored_per_second: (scored - self.scored_before) as f64 / seconds,
            quiet_per_second: self.quiet as f64 / seconds,
            ..self.summary
        })
    }
}
