//! Playing many games in parallel, and handing them over in an order that does not depend on it.

use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::sync::atomic::Ordering;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use anyhow::{Result, bail};
use indicatif::ProgressBar;
use shakmaty::Color;

use super::book::Book;
use super::journal::{Conditions, Entry, Journal};
use super::settings::Settings;
use super::standings::Standings;
use super::worker::Work;
use crate::interrupt::{self, Interrupted};
use crate::player::load::Player;
use crate::progress;

const POLL: Duration = Duration::from_millis(25);

/// Who plays whom. In each round every pairing plays that round's opening with both colours, so a
/// longer schedule begins with the games of a shorter one.
pub(crate) struct Schedule<'a> {
    pub(crate) players: &'a [Player],
    pub(crate) pairings: &'a [[usize; 2]],
    /// For each pairing; `None` goes on until the caller stops it.
    pub(crate) games: Option<u64>,
    /// Whether the live line is short enough to have a progress bar before it.
    pub(crate) shows_bar: bool,
    pub(crate) settings: &'a Settings,
    /// What else a resumed match must have in common with its beginning.
    pub(crate) conditions: Conditions,
}

/// Given the standings after each game: whether to go on, and what the live line says.
pub(crate) type Referee<'a> = dyn FnMut(&Standings) -> ControlFlow<(), String> + 'a;

impl Schedule<'_> {
    pub(crate) fn total(&self) -> u64 {
        self.games.map_or(u64::MAX, |games| games.saturating_mul(self.pairings.len() as u64))
    }

    /// The round and the pairing of a game, and the colour of the pairing's first player.
    pub(crate) fn place(&self, index: u64) -> (u64, usize, Color) {
        let (pair, pairings) = (index / 2, self.pairings.len() as u64);
        (pair / pairings, (pair % pairings) as usize, Color::from_white(index.is_multiple_of(2)))
    }

    fn most_threads(&self) -> usize {
        self.players.iter().map(Player::threads).max().unwrap_or(1)
    }

    fn concurrency(&self) -> u64 {
        let wanted =
            self.settings.concurrency.unwrap_or_else(|| crate::player::copies_that_fit(self.most_threads()));
        if self.settings.watch.is_some() { 1 } else { wanted.min(self.total()) }
    }

    /// What is doubtful about the settings.
    fn cautions(&self) -> Vec<String> {
        let (common, mut cautions) = (self.settings.limit, Vec::new());
        if common.is_set() && self.players.iter().all(|player| player.limit() != common) {
            cautions.push(format!("no player uses the limit {common}: each has its own, or does not search"));
        }
        let threads = self.concurrency() * self.most_threads() as u64;
        let cores = crate::player::copies_that_fit(1);
        if threads > cores && self.players.iter().any(|player| player.limit().is_timed()) {
            cautions.push(format!(
                "{threads} threads share {cores} cores, so timed players get less than their time"
            ));
        }
        cautions
    }

    fn open_journal(&self, book: &Book) -> Result<(Journal, BTreeMap<u64, Entry>)> {
        let settings = self.settings;
        let mut conditions = self.conditions.clone();
        for (number, player) in (1..).zip(self.players) {
            conditions.insert(format!("player {number}"), player.identity().into());
            conditions.insert(format!("the limit of player {number}"), player.limit().to_string());
        }
        conditions.insert("--seed".into(), settings.seed.to_string());
        conditions.insert("--openings".into(), book.description.clone());
        conditions.insert("adjudication".into(), settings.adjudication.to_string());
        conditions.extend(settings.time_margin.map(|margin| ("--time-margin".into(), margin.to_string())));
        match &settings.pgn {
            Some(pgn) => Journal::open(pgn, conditions, settings.resume, self.total()),
            None => Ok((
                settings.rescue.then(|| Journal::unnamed(conditions)).flatten().unwrap_or_default(),
                BTreeMap::new(),
            )),
        }
    }

    /// Plays until the schedule ends or the `referee` ends it.
    pub(crate) fn play(&self, referee: &mut Referee) -> Result<Standings> {
        let book = Book::open(self.settings.openings.as_deref(), self.settings.seed)?;
        let (mut journal, waiting) = self.open_journal(&book)?;
        let work = Work::new(self, &book, waiting.keys().copied().collect());
        let (sender, finished) = mpsc::channel();
        let result = thread::scope(|scope| {
            for sender in vec![sender; self.concurrency() as usize] {
                let work = &work;
                let worker = crate::search::searching_thread();
                if let Err(error) = worker.spawn_scoped(scope, move || work.take_part(&sender)) {
                    work.signals.stop.store(true, Ordering::Relaxed);
                    bail!("cannot start {} games at a time: {error}", self.concurrency());
                }
            }
            let bar = self.bar();
            let result = self.collect(&book, &finished, waiting, &mut journal, &bar, referee);
            work.signals.stop.store(true, Ordering::Relaxed);
            bar.finish_and_clear();
            result
        });
        match result? {
            ControlFlow::Continue(standings) => Ok(standings),
            ControlFlow::Break(standings) => Err(self.interrupted(&standings, journal)?.into()),
        }
    }

    fn bar(&self) -> ProgressBar {
        let bar = match self.games {
            _ if self.settings.quiet || self.settings.watch.is_some() => ProgressBar::hidden(),
            Some(_) if self.shows_bar => progress::bar("", self.total()),
            _ => ProgressBar::new_spinner(),
        };
        bar.enable_steady_tick(Duration::from_millis(200));
        bar
    }

    /// Takes in finished games and counts them in the schedule's order; breaks when interrupted.
    fn collect(
        &self,
        book: &Book,
        finished: &Receiver<Result<Entry>>,
        mut waiting: BTreeMap<u64, Entry>,
        journal: &mut Journal,
        bar: &ProgressBar,
        referee: &mut Referee,
    ) -> Result<ControlFlow<Standings, Standings>> {
        let mut standings = Standings::new(self.pairings.len());
        let warn = |standings: &mut Standings, warning: String| {
            if !self.settings.quiet {
                bar.suspend(|| eprintln!("warning: {warning}"));
            }
            standings.warnings.push(warning);
        };
        self.cautions().into_iter().for_each(|caution| warn(&mut standings, caution));
        // A match of known length hears of this at once, and an open-ended one when it happens.
        let fresh_games = 2 * book.len() * self.pairings.len() as u64;
        let runs_out_at = (self.total() > fresh_games).then(|| self.games.map_or(fresh_games, |_| 0));
        while standings.games < self.total() {
            if runs_out_at == Some(standings.games) {
                warn(&mut standings, runs_out(book));
            }
            let entry = loop {
                if let Some(entry) = waiting.remove(&standings.games) {
                    break entry;
                }
                if interrupt::requested() {
                    return Ok(ControlFlow::Break(standings));
                }
                match finished.recv_timeout(POLL) {
                    Ok(Ok(entry)) => journal.keep(waiting.entry(entry.index).or_insert(entry))?,
                    Ok(Err(error)) => return Err(error),
                    Err(RecvTimeoutError::Timeout) => {}
                    Err(RecvTimeoutError::Disconnected) if interrupt::requested() => {}
                    Err(RecvTimeoutError::Disconnected) => bail!("a game thread ended early"),
                }
            };
            journal.publish(&entry)?;
            let (_, pairing, _) = self.place(entry.index);
            for warning in standings.add(pairing, self.pairings[pairing], &entry, self.players) {
                warn(&mut standings, warning);
            }
            let ControlFlow::Continue(line) = referee(&standings) else { break };
            bar.set_position(standings.games);
            bar.set_message(line);
        }
        Ok(ControlFlow::Continue(standings))
    }

    fn interrupted(&self, standings: &Standings, journal: Journal) -> Result<Interrupted> {
        let mut message = format!("{} games played", standings.games);
        if let [tally] = standings.tallies[..] {
            message += &format!(" (+{} ={} -{})", tally.wins, tally.draws, tally.losses);
        }
        let keeps = self.settings.pgn.is_some() || standings.games > 0;
        if let Some(pgn) = if keeps { journal.rescue()? } else { None } {
            let pgn = pgn.display().to_string();
            let pgn = shlex::try_quote(&pgn)?;
            message += &format!("; to go on, run the same command with --pgn {pgn} --resume");
        }
        Ok(Interrupted(message))
    }
}

fn runs_out(book: &Book) -> String {
    format!(
        "the openings run out after {} games of a pairing; later games may repeat earlier ones, which makes the \
         error too small",
        2 * book.len()
    )
}
