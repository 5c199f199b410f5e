//! Playing many games in parallel, and counting them in an order that does not depend on it.

use std::collections::{BTreeMap, HashSet};
use std::ops::ControlFlow;

use anyhow::Result;
use shakmaty::{EnPassantMode, Position};

use super::book::Book;
use super::journal::{GameResult, MatchJournal, describe_games};
use super::pairings::Pairings;
use super::players::setting_warnings;
use super::settings::Settings;
use super::standings::{ScheduledGame, Standings};
use super::worker::Worker;
use crate::lab::player::{Parallelism, Player};
use crate::support::journal::JournalHeader;
use crate::support::progress::{Interrupted, Monitor, Progress};

/// The games of a match or a tournament.
pub(crate) struct Schedule<'a> {
    pub(crate) players: &'a [Player],
    pub(crate) pairings: &'a [[usize; 2]],
    /// For each pairing; `None` goes on until the referee ends it.
    pub(crate) games: Option<u64>,
    pub(crate) settings: &'a Settings,
    /// What else a resumed match must have in common with its beginning.
    pub(crate) header: JournalHeader,
}

/// Given the standings after each pair: whether to go on, and what the live line says.
pub(crate) type Referee<'a> = dyn Fn(&Standings) -> ControlFlow<(), String> + 'a;

impl Schedule<'_> {
    fn total(&self) -> u64 {
        self.games.map_or(u64::MAX, |games| games.saturating_mul(self.pairings.len() as u64))
    }

    /// Plays until the games end or the `referee` ends them.
    pub(crate) fn play(&self, referee: &Referee, monitor: &Monitor) -> Result<Standings> {
        let players = self.players;
        let total = self.total();
        let settings = self.settings;
        let book = Book::open(settings.openings.as_deref(), settings.seed)?;
        if book.has_chess960() {
            players.iter().try_for_each(Player::ensure_chess960)?;
        }
        let pairings = Pairings { sides: self.pairings, openings: book.len() };
        let concurrency = settings.spectator.as_ref().map(|_| 1).or(settings.concurrency);
        let parallelism = Parallelism::new(players, concurrency)?;
        let concurrency = parallelism.workers;
        let (journal, waiting) = self.open_journal(&book)?;
        let played_before: HashSet<_> = waiting.keys().copied().collect();

        let standings = Standings::new(self.pairings.len());
        let progress = Progress::default();
        let mut keeper = Scorekeeper {
            schedule: self,
            book: &book,
            pairings,
            referee,
            monitor,
            progress,
            journal,
            waiting,
            standings,
        };
        keeper.warn(setting_warnings(players, settings, concurrency.min(total)));
        // A match of known length hears of this at once, and an open-ended one when it happens.
        keeper.warn(self.games.and_then(|_| repeats(pairings, total)));
        if keeper.catch_up()?.is_continue() {
            if settings.spectator.is_none() {
                keeper.progress = monitor.begin("games", keeper.standings.games, self.games.map(|_| total));
            }
            // A host prepares a thread for one game, and batched games share theirs.
            let host = settings.host.filter(|_| !parallelism.is_batched);
            let worker = Worker { players, pairings, book: &book, settings, host };
            let played = parallelism.pool(monitor).run(
                (0..total).filter(|index| !played_before.contains(index)),
                Vec::new,
                |engines, index, signals| worker.play(engines, index, signals),
                |game| keeper.take(game),
            );
            match played {
                Err(error) if error.is::<Interrupted>() => return Err(keeper.interrupted()?.into()),
                played => played?,
            }
        }
        Ok(keeper.finish())
    }

    fn open_journal(&self, book: &Book) -> Result<(MatchJournal, BTreeMap<u64, GameResult>)> {
        let settings = self.settings;
        if settings.pgn.is_none() && !settings.rescue {
            return Ok(Default::default());
        }
        let mut header = self.header.clone();
        describe_games(&mut header, self.players, settings, book)?;
        match &settings.pgn {
            Some(pgn) => MatchJournal::open(pgn, &header, settings.resume, self.total()),
            None => Ok((MatchJournal::unnamed(&header), BTreeMap::new())),
        }
    }
}

/// A warning if the first `games` games use an opening for more than one pair.
fn repeats(pairings: Pairings, games: u64) -> Option<String> {
    let fresh = 2 * pairings.openings;
    let count = pairings.sides.len() as u64;
    if games > fresh * count {
        Some(format!(
            "the openings run out after {fresh} games of a pairing; a pair with a game that was \
             played before does not count"
        ))
    } else {
        (count > 1 && games > fresh)
            .then(|| "pairings share openings, so their games are not independent, which makes the errors too small".into())
    }
}

/// Takes in finished games, and counts them in the order of the schedule.
struct Scorekeeper<'a> {
    schedule: &'a Schedule<'a>,
    book: &'a Book,
    pairings: Pairings<'a>,
    referee: &'a Referee<'a>,
    monitor: &'a Monitor,
    progress: Progress,
    journal: MatchJournal,
    /// Games that ended before an earlier one.
    waiting: BTreeMap<u64, GameResult>,
    standings: Standings,
}

impl Scorekeeper<'_> {
    /// Tells of each warning once.
    fn warn(&mut self, warnings: impl IntoIterator<Item = String>) {
        for warning in warnings {
            if !self.standings.warnings.contains(&warning) {
                self.monitor.note(&format!("warning: {warning}"));
                self.standings.warnings.push(warning);
            }
        }
    }

    fn take(&mut self, game: GameResult) -> Result<ControlFlow<()>> {
        self.journal.append(&game)?;
        self.waiting.insert(game.index, game);
        self.catch_up()
    }

    /// Counts the waiting games whose turn has come; breaks when no more are wanted.
    fn catch_up(&mut self) -> Result<ControlFlow<()>> {
        while let Some(game) = self.waiting.remove(&self.standings.games) {
            self.journal.publish(&game)?;
            let pairing = self.pairings.pairing(game.index);
            let start =
                self.book.get(self.pairings.opening(game.index)).start.zobrist_hash(EnPassantMode::Legal);
            let game = ScheduledGame { result: game, pairing, sides: self.pairings.sides[pairing], start };
            let warnings = self.standings.add(game, self.schedule.players);
            self.warn(warnings);
            if self.schedule.games.is_none() {
                self.warn(repeats(self.pairings, self.standings.games));
            }
            if self.standings.games >= self.schedule.total() {
                return Ok(ControlFlow::Break(()));
            }
            if self.standings.is_exhausted() {
                self.warn(["play stopped, as the games only repeat: give more --openings".into()]);
                return Ok(ControlFlow::Break(()));
            }
            if self.standings.games.is_multiple_of(2) {
                let ControlFlow::Continue(line) = (self.referee)(&self.standings) else {
                    return Ok(ControlFlow::Break(()));
                };
                self.progress.describe(line);
            }
            self.progress.advance(1);
        }
        Ok(ControlFlow::Continue(()))
    }

    fn finish(mut self) -> Standings {
        let warnings = self.standings.close(self.schedule.players);
        self.warn(warnings);
        for (pairing, &sides) in self.pairings.sides.iter().enumerate() {
            self.warn(self.standings.same_moves_warning(pairing, sides, self.schedule.players));
        }
        self.standings.book.clone_from(&self.book.description);
        self.standings.has_chess960 = self.book.has_chess960();
        self.standings
    }

    fn interrupted(mut self) -> Result<Interrupted> {
        self.standings.close(self.schedule.players);
        let mut message = format!("{} games played", self.standings.games);
        if let [tally] = self.standings.tallies[..] {
            message += &format!(" (+{} ={} -{})", tally.wins, tally.draws, tally.losses);
        }
        let keeps = self.schedule.settings.pgn.is_some() || self.standings.games > 0;
        if let Some(pgn) = if keeps { self.journal.rescue()? } else { None } {
            let pgn = pgn.display().to_string();
            let pgn = shlex::try_quote(&pgn)?;
            message += &format!("; to go on, run the same command with --pgn {pgn} --resume");
        }
        Ok(Interrupted(message))
    }
}
