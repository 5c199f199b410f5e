//! Tuning an engine's options by SPSA, as OpenBench does but on one machine.
//!
//! For each pair of games every parameter is moved a step up for one side and down for the other,
//! by the toss of a coin. Then all move a little towards the side that scored more.

mod state;

use std::ops::ControlFlow;
use std::path::Path;
use std::sync::atomic::AtomicBool;
use std::sync::{Mutex, MutexGuard, PoisonError};

use anyhow::{Context, Result, bail, ensure};
use rand::SeedableRng;
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::lab::arena::{self, Book, Settings};
use crate::lab::measure::{Length, play_match};
use crate::lab::player::default_concurrency;
use crate::support::files;
use crate::support::journal::{self, JournalHeader};
use crate::support::pool::Pool;
use crate::support::progress::{Interrupted, Monitor};
pub(crate) use state::{Tuned, Tuning};
pub(crate) use state::{built_in, read};

const FILE_LIMIT: u64 = 16 << 20;
/// A pair of two forfeits measures nothing, so another is tried in its place, up to this many in all.
const MOST_TRIES: u64 = 3;

impl Tuning {
    /// Plays the pairs that are left, and saves the state to `path` after each. Without `resume`, what is
    /// there is replaced.
    pub(crate) fn run(
        self,
        path: &Path,
        resume: bool,
        settings: &Settings,
        monitor: &Monitor,
    ) -> Result<Self> {
        let players = arena::load_all([&self.player.parse()?], settings, monitor)?;
        let book = Book::open(settings.openings.as_deref(), settings.seed)?;
        let mut header = self.described_in(JournalHeader::new());
        arena::describe_games(&mut header, &players, settings, &book)?;
        // The state is replaced at each save, so it cannot carry the lock itself.
        let lock = journal::lock(&path.with_added_extension("lock"))?;
        let _lock = lock.with_context(|| format!("another process is writing {}", path.display()))?;
        let tuning = match resume && files::holds_something(path) {
            true => Self::load(path, header, monitor)?,
            false => self.start(header),
        };

        let pairs = tuning.played..tuning.pairs;
        let progress = monitor.begin("tuning", tuning.played, Some(tuning.pairs));
        let job = Job { tuning: Mutex::new(tuning), path, settings, monitor };
        let concurrency = settings.concurrency.unwrap_or_else(|| default_concurrency(players[0].threads()));
        let played = Pool::new(concurrency, monitor).run(
            pairs,
            || (),
            |(), pair, _: &AtomicBool| job.play_pair(pair),
            |()| {
                progress.advance(1);
                Ok(ControlFlow::Continue(()))
            },
        );
        let tuning = job.tuning().clone();
        let advice = format!("{} pairs played; to go on, repeat the command with --resume", tuning.played);
        ensure!(!monitor.is_stopped(), Interrupted(advice));
        played.map(|()| tuning)
    }

    fn load(path: &Path, header: JournalHeader, monitor: &Monitor) -> Result<Self> {
        let name = path.display();
        let saved: Self = serde_json::from_str(&files::read_text(path, FILE_LIMIT)?)
            .with_context(|| format!("{name} is not an SPSA state"))?;
        if saved.header.is_none() {
            monitor.note(&format!(
                "warning: {name} does not record its net, openings or seed; these are taken to be the same"
            ));
        }
        saved.resume(header).with_context(|| format!("cannot resume from {name}"))
    }
}

/// What the threads that play share.
struct Job<'a> {
    tuning: Mutex<Tuning>,
    path: &'a Path,
    settings: &'a Settings,
    monitor: &'a Monitor,
}

impl Job<'_> {
    fn tuning(&self) -> MutexGuard<'_, Tuning> {
        self.tuning.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Plays a pair around the latest values, and moves them by its result.
    fn play_pair(&self, pair: u64) -> Result<()> {
        let mut causes = String::new();
        for attempt in 0..MOST_TRIES {
            let seed = self.settings.seed.rotate_left(32) ^ (pair + 1) ^ attempt.rotate_right(8);
            let perturbation = self.tuning().perturb(&mut Xoshiro256PlusPlus::seed_from_u64(seed));
            let [up, down] = &perturbation.players;
            let settings = Settings { seed, concurrency: Some(1), ..self.settings.clone() };
            let result =
                play_match(&up.parse()?, &down.parse()?, Length::Games(2), &settings, &self.monitor.muted())?;
            let forfeits: u64 = result.players.iter().flat_map(|player| player.forfeits.values()).sum();
            causes = result.warnings.join("; ");

            let mut tuning = self.tuning();
            if forfeits > 0 && tuning.forfeits == 0 {
                self.monitor.note(&format!("warning: {causes}"));
            }
            tuning.forfeits += forfeits;
            if forfeits < 2 {
                tuning.update(&perturbation, result.tally.wins as f64 - result.tally.losses as f64);
                return files::write_atomically(self.path, &serde_json::to_vec_pretty(&*tuning)?);
            }
        }
        bail!("every game of {MOST_TRIES} pairs in a row was forfeited, so nothing can be tuned: {causes}")
    }
}
