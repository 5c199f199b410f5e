//! The threads that play a schedule's games.

use std::collections::HashSet;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::Sender;
use std::thread;

use anyhow::Result;
use shakmaty::{ByColor, Color};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::book::Book;
use super::game::Table;
use super::journal::Entry;
use super::schedule::Schedule;
use super::watch::Watcher;
use crate::player::thinker::Thinker;
use crate::search::Signals;

/// The games that are left to play, shared by the threads.
pub(crate) struct Work<'a> {
    schedule: &'a Schedule<'a>,
    book: &'a Book,
    played_before: HashSet<u64>,
    next: AtomicU64,
    pub(crate) signals: Signals,
}

/// A thread's running players, by their number, which it keeps from game to game.
type Seats<'a> = Vec<(usize, Thinker<'a>)>;

impl<'a> Work<'a> {
    pub(crate) fn new(schedule: &'a Schedule<'a>, book: &'a Book, played_before: HashSet<u64>) -> Self {
        Self { schedule, book, played_before, next: AtomicU64::new(0), signals: Signals::default() }
    }

    /// Plays games until none is left, one fails, or the signal to stop comes.
    pub(crate) fn take_part(&self, finished: &Sender<Result<Entry>>) {
        let _stop_all_on_panic = StopOnPanic(&self.signals);
        let mut seats = Seats::new();
        let indices = std::iter::repeat_with(|| self.next.fetch_add(1, Ordering::Relaxed));
        let indices = indices.take_while(|&index| index < self.schedule.total());
        for index in indices.filter(|index| !self.played_before.contains(index)) {
            let Some(entry) = self.play(index, &mut seats).transpose() else { return };
            let has_failed = entry.is_err();
            if finished.send(entry).is_err() || has_failed {
                return;
            }
        }
    }

    fn play(&self, index: u64, seats: &mut Seats<'a>) -> Result<Option<Entry>> {
        let Schedule { settings, players, pairings, .. } = self.schedule;
        let (round, pairing, first_colour) = self.schedule.place(index);
        let sides = ByColor::new_with(|colour| pairings[pairing][usize::from(colour != first_colour)]);
        seats.retain(|(player, _)| pairings[pairing].contains(player));
        let mut seated = sides.map(|player| match seats.iter().position(|(seated, _)| *seated == player) {
            Some(at) => seats.swap_remove(at).1,
            None => players[player].thinker(),
        });
        let players = sides.map(|player| &players[player]);
        let (number, white, black) = (index + 1, players.white.name(), players.black.name());
        let title = format!("Game {number}: {white} (White) v {black} (Black)");
        let table = Table {
            settings,
            signals: &self.signals,
            seed: xxh3_64_with_seed(&index.to_le_bytes(), settings.seed),
            watcher: settings.watch.map(|screen| Watcher::new(screen, title)),
        };
        let record = table.play(self.book.get(round), &mut seated)?;
        seats.extend(sides.zip(seated));
        Ok(record.map(|record| Entry {
            index,
            half_points: record.outcome.winner().map_or(1, |winner| 2 * usize::from(winner == first_colour)),
            ending: record.ending,
            warnings: Color::ALL.into_iter().filter_map(|side| record.doubt(side, players[side])).collect(),
            pgn: record.pgn(number, players),
            detail: record.detail,
        }))
    }
}

/// Without this the other threads would play on, and the match would wait for a game that never ends.
struct StopOnPanic<'a>(&'a Signals);

impl Drop for StopOnPanic<'_> {
    fn drop(&mut self) {
        self.0.stop.fetch_or(thread::panicking(), Ordering::Relaxed);
    }
}
