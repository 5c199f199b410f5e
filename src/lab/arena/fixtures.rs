//! Playing many games in parallel, and counting them in an order that does not depend on it.

use std::collections::{BTreeMap, HashSet};
use std::ops::ControlFlow;

use anyhow::Result;

use super::book::Book;
use super::cautions::{cautions, most_threads};
use super::crew::Pool;
use super::journal::{self, GameResult, Journal};
use super::pairings::Pairings;
use super::preamble::{Conditions, JournalHeader};
use super::settings::Settings;
use super::standings::Standings;
use super::worker::Work;
use crate::lab::player::Player;
use crate::support::progress::{Interrupted, Monitor, Progress};

/// The games of a match or a tournament.
pub(crate) struct Schedule<'a> {
    pub(crate) players: &'a [Player],
    pub(crate) pairings: &'a [[usize; 2]],
    /// For each pairing; `None` goes on until the referee ends it.
    pub(crate) games: Option<u64>,
    pub(crate) settings: &'a Settings,
    /// What else a resumed match must have in common with its beginning.
    pub(crate) conditions: Conditions,
}

/// Given the standings after each game: whether to go on, and what the live line says.
pub(crate) type Referee<'a> = dyn Fn(&Standings) -> ControlFlow<(), String> + 'a;

impl Schedule<'_> {
    fn total(&self) -> u64 {
        self.games.map_or(u64::MAX, |games| games.saturating_mul(self.pairings.len() as u64))
    }

    /// Plays until the games end or the `referee` ends them.
    pub(crate) fn play(&self, referee: &Referee, monitor: &Monitor) -> Result<Standings> {
        let (players, total, mut settings) = (self.players, self.total(), self.settings.clone());
        let book = Book::open(settings.openings.as_deref(), settings.seed)?;
        if book.has_chess960() {
            players.iter().try_for_each(Player::ensure_chess960)?;
        }
        // A match goes on as it began.
        let is_format_1 = settings.resume && settings.pgn.as_deref().is_some_and(journal::has_format_1);
        if is_format_1 {
            settings.adjudication = settings.adjudication.as_in_format_1();
        }
        let pairings = Pairings { sides: self.pairings, openings: book.len(), share_openings: is_format_1 };
        let (journal, waiting) = self.open_journal(&settings, &book)?;
        let played_before: HashSet<_> = waiting.keys().copied().collect();
        let crew = Pool::new(
            settings.spectator.as_ref().map(|_| 1).or(settings.concurrency),
            most_threads(players),
            monitor,
        );

        let (standings, meter) = (Standings::new(self.pairings.len()), Progress::default());
        let mut keeper =
            Scorekeeper { fixtures: self, pairings, referee, monitor, meter, journal, waiting, standings };
        keeper.warn(cautions(players, self.settings, crew.size.min(total)));
        if settings.adjudication != self.settings.adjudication {
            keeper.warn([format!("this match began under {}, and goes on so", settings.adjudication)]);
        }
        // A match of known length hears of this at once, and an open-ended one when it happens.
        keeper.warn(self.games.and_then(|_| repeats(pairings, total)));
        if keeper.catch_up()?.is_continue() {
            if settings.spectator.is_none() {
                keeper.meter = monitor.begin("games", keeper.standings.games, self.games.map(|_| total));
            }
            let work = Work { players, pairings, book: &book, settings: &settings };
            let played = crew.run(
                (0..total).filter(|index| !played_before.contains(index)),
                Vec::new,
                |seats, index, signals| work.play(seats, index, signals),
                |game| keeper.take(game),
            );
            match played {
                Err(error) if error.is::<Interrupted>() => return Err(keeper.interrupted()?.into()),
                played => played?,
            }
        }
        Ok(keeper.finish())
    }

    fn open_journal(&self, settings: &Settings, book: &Book) -> Result<(Journal, BTreeMap<u64, GameResult>)> {
        if settings.pgn.is_none() && !settings.rescue {
            return Ok(Default::default());
        }
        let mut conditions = self.conditions.clone();
        conditions.insert("--seed".into(), settings.seed.to_string());
        conditions.insert("--openings".into(), book.description.clone());
        conditions.insert("adjudication".into(), settings.adjudication.to_string());
        conditions.extend(settings.time_margin.map(|margin| ("--time-margin".into(), margin.to_string())));
        let preamble = JournalHeader::new(self.players, conditions)?;
        match &settings.pgn {
            Some(pgn) => Journal::open(pgn, &preamble, settings.resume, self.total()),
            None => Ok((Journal::unnamed(&preamble).unwrap_or_default(), BTreeMap::new())),
        }
    }
}

/// A warning if the first `games` games use an opening for more than one pair.
fn repeats(pairings: Pairings, games: u64) -> Option<String> {
    let (fresh, count) = (2 * pairings.openings, pairings.sides.len() as u64);
    if games > fresh * count {
        Some(format!(
            "the openings run out after {fresh} games of a pairing; later games may repeat earlier ones, which \
             makes the error too small"
        ))
    } else {
        (count > 1 && (games > fresh || pairings.share_openings))
            .then(|| "pairings share openings, so their games are not independent, which makes the errors too small".into())
    }
}

/// Takes in finished games, and counts them in the order of the fixtures.
struct Scorekeeper<'a> {
    fixtures: &'a Schedule<'a>,
    pairings: Pairings<'a>,
    referee: &'a Referee<'a>,
    monitor: &'a Monitor,
    meter: Progress,
    journal: Journal,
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
        self.journal.keep(&game)?;
        self.waiting.insert(game.index, game);
        self.catch_up()
    }

    /// Counts the waiting games whose turn has come; breaks when no more are wanted.
    fn catch_up(&mut self) -> Result<ControlFlow<()>> {
        while let Some(game) = self.waiting.remove(&self.standings.games) {
            self.journal.publish(&game)?;
            let pairing = self.pairings.pairing(game.index);
            let warnings =
                self.standings.add(pairing, self.pairings.sides[pairing], &game, self.fixtures.players);
            self.warn(warnings);
            if self.fixtures.games.is_none() {
                self.warn(repeats(self.pairings, self.standings.games));
            }
            match (self.referee)(&self.standings) {
                ControlFlow::Continue(line) if self.standings.games < self.fixtures.total() => {
                    self.meter.describe(line);
                    self.meter.advance(1);
                }
                _ => return Ok(ControlFlow::Break(())),
            }
        }
        Ok(ControlFlow::Continue(()))
    }

    fn finish(mut self) -> Standings {
        for (pairing, &sides) in self.pairings.sides.iter().enumerate() {
            self.warn(self.standings.likeness(pairing, sides, self.fixtures.players));
        }
        self.standings
    }

    fn interrupted(self) -> Result<Interrupted> {
        let mut message = format!("{} games played", self.standings.games);
        if let [tally] = self.standings.tallies[..] {
            message += &format!(" (+{} ={} -{})", tally.wins, tally.draws, tally.losses);
        }
        let keeps = self.fixtures.settings.pgn.is_some() || self.standings.games > 0;
        if let Some(pgn) = if keeps { self.journal.rescue()? } else { None } {
            let pgn = pgn.display().to_string();
            let pgn = shlex::try_quote(&pgn)?;
            message += &format!("; to go on, run the same command with --pgn {pgn} --resume");
        }
        Ok(Interrupted(message))
    }
}
