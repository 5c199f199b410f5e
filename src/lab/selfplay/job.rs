//! Many games on all cores, stored in the order of their numbers.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use serde::Serialize;

use super::dice::mix;
use super::game::{GameOptions, SelfPlayGame};
use super::starts::{StartFrom, Starts};
use super::unfinished;
use crate::data::UnfinishedStore;
use crate::engine::search::Signals;
use crate::lab::arena::{Conditions, JournalHeader, Pool};
use crate::lab::player::{EngineHandle, Limit, Player};
use crate::support::progress::{Interrupted, Monitor};

const DEFAULT_NODES: u64 = 5_000;
/// An engine that fails in this many games in a row is not going to recover.
const MOST_FAILURES_IN_A_ROW: u64 = 10;

/// How much to play.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Amount {
    /// In all, with those of earlier sittings.
    Games(u64),
    /// No game starts after this much of this sitting.
    Time(Duration),
}

/// What to play, and where to keep it.
#[derive(Debug, Clone)]
pub(crate) struct SelfPlay {
    pub(crate) store: PathBuf,
    pub(crate) amount: Amount,
    pub(crate) from: StartFrom,
    pub(crate) manner: GameOptions,
    pub(crate) seed: u64,
    pub(crate) resume: bool,
    pub(crate) concurrency: Option<u64>,
}

/// What the store holds, and how fast this sitting filled it.
#[derive(Debug, Clone, Default, Serialize)]
pub(crate) struct SelfPlaySummary {
    pub(crate) store: String,
    pub(crate) player: String,
    pub(crate) limit: String,
    pub(crate) games: u64,
    pub(crate) plies: u64,
    /// Positions.
    pub(crate) scored: u64,
    /// The games that were there before this sitting. All that follows is about this sitting alone.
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
        unfinished::check(&self.store, self.resume)?;
        ensure!(
            !player.limit().is_timed(),
            "self-play takes nodes or a depth: on a clock its games would depend on the machine"
        );
        let player = player.or_limit(Limit::nodes(DEFAULT_NODES)).softened().with_fitting_table();
        let starts = Starts::open(&self.from, self.seed, &player, monitor)?;
        let play = |thinker: &mut EngineHandle, index: u64, signals: &Signals| {
            let (start, dice) = starts.get(index, self.seed)?;
            let crop = self.manner.play(thinker, start, dice, mix(self.seed, index), signals);
            crop.with_context(|| format!("{} cannot play", player.name()))
        };
        let preamble = JournalHeader::new(std::slice::from_ref(&player), self.conditions(&starts))?;
        let replay = |index| Ok(play(&mut player.thinker(), index, &Signals::default())?.stored.game);
        let draft = unfinished::open(&self.store, &preamble, self.resume, monitor, replay)?;

        let (total, time) = match self.amount {
            Amount::Games(games) => (games.max(draft.games), None),
            Amount::Time(time) => (u64::MAX, Some(time)),
        };
        let first = draft.games;
        let mut sitting = Collector::new(draft, &player, monitor);
        let started = sitting.started;
        let meter = match time {
            None => monitor.begin("games", first, Some(total)),
            Some(time) => monitor.begin("games", 0, Some(time.as_millis() as u64)),
        };
        let mut shown = 0;
        let indices = (first..total)
            .take_while(|&index| index == first || time.is_none_or(|time| started.elapsed() < time));
        let crew = Pool::new(self.concurrency, player.threads(), monitor);
        let played = crew.run_in_order(
            indices,
            || player.thinker(),
            play,
            |crop| {
                sitting.take(crop)?;
                let done = time.map_or(shown + 1, |time| started.elapsed().min(time).as_millis() as u64);
                meter.describe(format!("{} games, {} scored", sitting.draft.games, sitting.draft.scored));
                meter.advance(done - std::mem::replace(&mut shown, done));
                Ok(())
            },
        );
        match played {
            Err(error) if error.is::<Interrupted>() => bail!(Interrupted(format!(
                "{0} games are kept; add --resume to go on, or --resume --games {0} to store just these",
                sitting.draft.games
            ))),
            played => played?,
        }
        sitting.finish(self)
    }

    fn conditions(&self, starts: &Starts) -> Conditions {
        let GameOptions { random_plies, random_share, max_moves, stop_at } = self.manner;
        let conditions = [
            ("--seed", Some(self.seed.to_string())),
            ("--openings", Some(starts.description())),
            ("--random-plies", Some(random_plies.to_string())),
            ("--random-share", Some(random_share.to_string())),
            ("--max-moves", max_moves.map(|moves| moves.to_string())),
            ("--stop-at", stop_at.map(|score| score.to_string())),
        ];
        conditions.into_iter().filter_map(|(name, value)| Some((name.into(), value?))).collect()
    }
}

/// Takes in the games of one run of the program.
struct Collector<'a> {
    draft: UnfinishedStore,
    monitor: &'a Monitor,
    harvest: SelfPlaySummary,
    started: Instant,
    scored_before: u64,
    quiet: u64,
    failures_in_a_row: u64,
}

impl<'a> Collector<'a> {
    fn new(draft: UnfinishedStore, player: &Player, monitor: &'a Monitor) -> Self {
        let (name, limit) = (player.name().into(), player.limit().to_string());
        let mut harvest =
            SelfPlaySummary { player: name, limit, resumed_from: draft.games, ..SelfPlaySummary::default() };
        if player.threads() > 1 {
            harvest.warn(
                monitor,
                "a player of several threads plays other games each time, whatever the seed".into(),
            );
        }
        Self {
            scored_before: draft.scored,
            draft,
            monitor,
            harvest,
            started: Instant::now(),
            quiet: 0,
            failures_in_a_row: 0,
        }
    }

    fn take(&mut self, crop: SelfPlayGame) -> Result<()> {
        let harvest = &mut self.harvest;
        if crop.is_repeat {
            harvest.warn(
                self.monitor,
                "the starts have run out, so games may repeat: raise --random-plies".into(),
            );
        }
        self.failures_in_a_row = crop.failure.as_ref().map_or(0, |_| self.failures_in_a_row + 1);
        if let Some(failure) = crop.failure {
            let name = harvest.player.clone();
            ensure!(
                self.failures_in_a_row < MOST_FAILURES_IN_A_ROW,
                "{name} fails in game after game: {failure}"
            );
            harvest.failures += 1;
            if harvest.failures == 1 {
                harvest
                    .warn(self.monitor, format!("{name} cut game {} short: {failure}", self.draft.games + 1));
            }
        }
        harvest.without_outcome += u64::from(crop.stored.outcome.is_none());
        self.quiet += crop.quiet;
        self.draft.push(&crop.stored)
    }

    fn finish(mut self, job: &SelfPlay) -> Result<SelfPlaySummary> {
        let UnfinishedStore { games, plies, scored, .. } = self.draft;
        let name = self.harvest.player.clone();
        ensure!(scored > 0 || self.harvest.failures < games, "{name} failed in every game");
        if scored == 0 {
            self.harvest.warn(self.monitor, format!("{name} gave no scores"));
        }
        if matches!(job.amount, Amount::Games(asked) if asked < games) {
            self.harvest.warn(self.monitor, format!("there were {games} games already, and all are kept"));
        }
        self.draft.finish(&job.store)?;
        let seconds = self.started.elapsed().as_secs_f64();
        Ok(SelfPlaySummary {
            store: job.store.display().to_string(),
            games,
            plies,
            scored,
            seconds,
            scored_per_second: (scored - self.scored_before) as f64 / seconds,
            quiet_per_second: self.quiet as f64 / seconds,
            ..self.harvest
        })
    }
}
