//! Playing many games in parallel, and handing them over in an order that does not depend on it.

use std::collections::{BTreeMap, HashSet};
use std::ops::ControlFlow;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread;
use std::time::Duration;

use anyhow::{Result, bail};
use indicatif::ProgressBar;
use shakmaty::{ByColor, Color};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::book::Book;
use super::game::Table;
use super::journal::{Conditions, Entry, Journal};
use super::player::Player;
use super::settings::Settings;
use super::standings::Standings;
use super::thinker::Thinker;
use super::watch::Watcher;
use crate::interrupt::{self, Interrupted};
use crate::progress;
use crate::search::Signals;

const POLL: Duration = Duration::from_millis(25);

/// Who plays whom. In each round every pairing plays that round's opening with both colours, so a
/// longer schedule begins with the games of a shorter one.
pub(super) struct Schedule<'a> {
    pub(super) players: &'a [Player],
    pub(super) pairings: &'a [[usize; 2]],
    /// For each pairing; `None` goes on until the caller stops it.
    pub(super) games: Option<u64>,
    pub(super) settings: &'a Settings,
    /// What else a resumed match must have in common with its beginning.
    pub(super) conditions: Conditions,
}

/// Given the standings after each game: whether to go on, and what the live line says.
pub(super) type Referee<'a> = dyn FnMut(&Standings) -> ControlFlow<(), String> + 'a;

/// What the threads of a schedule share.
struct Work<'a> {
    book: &'a Book,
    next: AtomicU64,
    played_before: HashSet<u64>,
    signals: Signals,
}

impl Schedule<'_> {
    fn total(&self) -> u64 {
        self.games.map_or(u64::MAX, |games| games.saturating_mul(self.pairings.len() as u64))
    }

    /// The round and the pairing of a game, and the colour of the pairing's first player.
    fn place(&self, index: u64) -> (u64, usize, Color) {
        let (pair, pairings) = (index / 2, self.pairings.len() as u64);
        (pair / pairings, (pair % pairings) as usize, Color::from_white(index.is_multiple_of(2)))
    }

    fn concurrency(&self) -> u64 {
        let threads = self.players.iter().map(Player::threads).max().unwrap_or(1);
        let wanted = self.settings.concurrency.unwrap_or_else(|| super::copies_that_fit(threads));
        if self.settings.watch.is_some() { 1 } else { wanted.min(self.total()) }
    }

    fn open_journal(&self, book: &Book) -> Result<(Journal, BTreeMap<u64, Entry>)> {
        let settings = self.settings;
        let mut conditions = self.conditions.clone();
        for (number, player) in (1..).zip(self.players) {
            conditions.insert(format!("player {number}"), player.identity());
            conditions.insert(format!("the limit of player {number}"), player.limit().to_string());
        }
        conditions.insert("--seed".into(), settings.seed.to_string());
        conditions.insert("--openings".into(), book.description.clone());
        conditions.insert("adjudication".into(), settings.adjudication.to_string());
        conditions.extend(settings.time_margin.map(|margin| ("--time-margin".into(), margin.to_string())));
        match &settings.pgn {
            Some(pgn) => Journal::open(pgn, conditions, settings.resume, self.total()),
            None => Ok((Journal::unnamed(conditions)?, BTreeMap::new())),
        }
    }

    /// Plays until the schedule ends or the `referee` ends it.
    pub(super) fn play(&self, referee: &mut Referee) -> Result<Standings> {
        let book = Book::open(self.settings.openings.as_deref(), self.settings.seed)?;
        let (mut journal, waiting) = self.open_journal(&book)?;
        let played_before = waiting.keys().copied().collect();
        let work = Work { book: &book, next: AtomicU64::new(0), played_before, signals: Signals::default() };
        let (sender, finished) = mpsc::channel();
        let result = thread::scope(|scope| {
            for sender in vec![sender; self.concurrency() as usize] {
                let work = &work;
                let worker = thread::Builder::new().stack_size(super::STACK_BYTES);
                if let Err(error) = worker.spawn_scoped(scope, move || self.work(work, &sender)) {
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
            Some(_) => progress::bar("games", self.total()),
            None => ProgressBar::new_spinner(),
        };
        bar.enable_steady_tick(Duration::from_millis(200));
        bar
    }

    /// Takes in finished games and counts them in the schedule's order; breaks when interrupted.
    fn collect(
        &self,
        book: &Book,
        finished: &Receiver<Entry>,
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
                    Ok(entry) => journal.keep(waiting.entry(entry.index).or_insert(entry))?,
                    Err(RecvTimeoutError::Timeout) => {}
                    Err(RecvTimeoutError::Disconnected) if interrupt::requested() => {}
                    Err(RecvTimeoutError::Disconnected) => bail!("a game thread ended early"),
                }
            };
            journal.publish(&entry)?;
            let (_, pairing, _) = self.place(entry.index);
            if let Some(warning) = standings.add(pairing, self.pairings[pairing], &entry, self.players) {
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
        let keeps = self.settings.pgn.is_some() || self.settings.rescue && standings.games > 0;
        if let Some(pgn) = if keeps { journal.rescue()? } else { None } {
            let pgn = pgn.display().to_string();
            let pgn = shlex::try_quote(&pgn)?;
            message += &format!("; to go on, run the same command with --pgn {pgn} --resume");
        }
        Ok(Interrupted(message))
    }

    /// One thread's share of the games. It keeps its two players running from game to game.
    fn work(&self, work: &Work, finished: &Sender<Entry>) {
        let _stop_all_on_panic = StopOnPanic(&work.signals);
        let mut seats: Vec<(usize, Thinker)> = Vec::new();
        let indices = std::iter::repeat_with(|| work.next.fetch_add(1, Ordering::Relaxed));
        let indices = indices.take_while(|&index| index < self.total());
        for index in indices.filter(|index| !work.played_before.contains(index)) {
            let (round, pairing, first_colour) = self.place(index);
            let pairing = self.pairings[pairing];
            seats.retain(|(player, _)| pairing.contains(player));
            let sides = ByColor::new_with(|colour| pairing[usize::from(colour != first_colour)]);
            let mut seated =
                sides.map(|player| match seats.iter().position(|(seated, _)| *seated == player) {
                    Some(at) => seats.swap_remove(at).1,
                    None => self.players[player].thinker(),
                });
            let names = sides.map(|player| self.players[player].name());
            let title = format!("Game {}: {} (White) v {} (Black)", index + 1, names.white, names.black);
            let table = Table {
                settings: self.settings,
                signals: &work.signals,
                seed: xxh3_64_with_seed(&index.to_le_bytes(), self.settings.seed),
                watcher: self.settings.watch.map(|screen| Watcher::new(screen, title)),
            };
            let Some(record) = table.play(work.book.get(round), &mut seated) else { return };
            let entry = Entry {
                index,
                half_points: record
                    .outcome
                    .winner()
                    .map_or(1, |winner| 2 * usize::from(winner == first_colour)),
                ending: record.ending,
                detail: record.detail.clone(),
                pgn: record.pgn(index + 1, sides.map(|player| &self.players[player])),
            };
            seats.extend(sides.zip(seated));
            if finished.send(entry).is_err() {
                return;
            }
        }
    }
}

/// Without this the other threads would play on, and the match would wait for a game that never ends.
struct StopOnPanic<'a>(&'a Signals);

impl Drop for StopOnPanic<'_> {
    fn drop(&mut self) {
        self.0.stop.fetch_or(thread::panicking(), Ordering::Relaxed);
    }
}

fn runs_out(book: &Book) -> String {
    format!(
        "the openings run out after {} games of a pairing; later games may repeat earlier ones, which makes the \
         error too small",
        2 * book.len()
    )
}
