//! Tuning an engine's options by SPSA, as OpenBench does but on one machine.
//!
//! For each pair of games every parameter is moved a step up for one side and down for the other,
//! by the toss of a coin. Then all move a little towards the side that scored more.

mod input;
mod state;

use std::path::Path;
use std::sync::{Mutex, PoisonError};
use std::thread;

use anyhow::{Context, Result, anyhow, ensure};
use rand::SeedableRng;
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::lab::arena::Settings;
use crate::lab::measure::{Length, play_match};
use crate::lab::player::copies_that_fit;
use crate::support::files;
use crate::support::progress::{Interrupted, Monitor};
pub(crate) use input::{built_in, read};
pub(crate) use state::{Tuned, Tuning};

const FILE_LIMIT: u64 = 16 << 20;

impl Tuning {
    /// The tuning that `path` holds, if it is this one; or this one, if there is no such file.
    pub(crate) fn or_saved(self, path: &Path, resume: bool) -> Result<Self> {
        let name = path.display();
        if !path.exists() {
            return Ok(self);
        }
        ensure!(resume, "{name} exists; go on with --resume, or choose another file");
        let saved: Self = serde_json::from_str(&files::read_text(path, FILE_LIMIT)?)
            .with_context(|| format!("{name} is not a tuning's file"))?;
        let difference = saved.differs_from(&self);
        difference.map_or(Ok(saved), |what| Err(anyhow!("cannot resume {name}: {what}")))
    }

    /// Plays the pairs that are left, and saves itself to `path` after each.
    pub(crate) fn run(self, path: &Path, settings: &Settings, monitor: &Monitor) -> Result<Self> {
        let meter = monitor.begin("tuning", self.played, Some(self.pairs));
        // With the number of the next pair to start.
        let shared = Mutex::new((self.played, self));
        let lock = || shared.lock().unwrap_or_else(PoisonError::into_inner);
        let play_next = || -> Result<bool> {
            let (seed, trial) = {
                let (next, tuning) = &mut *lock();
                if *next >= tuning.pairs {
                    return Ok(false);
                }
                *next += 1;
                let seed = settings.seed.rotate_left(32) ^ *next;
                (seed, tuning.trial(&mut Xoshiro256PlusPlus::seed_from_u64(seed)))
            };
            let ([up, down], settings) =
                (&trial.players, Settings { seed, concurrency: Some(1), ..settings.clone() });
            let tally =
                play_match(&up.parse()?, &down.parse()?, Length::Games(2), &settings, &monitor.muted())?
                    .tally;
            let tuning = &mut lock().1;
            tuning.learn(&trial, tally.wins as f64 - tally.losses as f64);
            files::write_atomically(path, &serde_json::to_vec_pretty(tuning)?)?;
            meter.advance(1);
            Ok(true)
        };
        let work = || {
            // One thread's failure leaves the others nothing to start.
            while play_next().inspect_err(|_| lock().0 = u64::MAX)? {}
            Ok(())
        };
        let result: Result<()> = thread::scope(|scope| {
            let count = settings.concurrency.unwrap_or_else(|| copies_that_fit(1));
            let workers: Vec<_> = (0..count).map(|_| scope.spawn(work)).collect();
            workers
                .into_iter()
                .try_for_each(|worker| worker.join().map_err(|_| anyhow!("a thread ended early"))?)
        });
        let tuning = lock().1.clone();
        let advice = format!("{} pairs played; to go on, repeat the command with --resume", tuning.played);
        ensure!(!monitor.is_stopped(), Interrupted(advice));
        result.map(|()| tuning)
    }
}
