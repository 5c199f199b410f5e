//! Shuffles more records than memory holds, into the same order every time.

use std::fs::File;
use std::io::{BufReader, BufWriter, Read, Seek, Write};
use std::path::PathBuf;

use anyhow::{Result, ensure};
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::data::binary::bullet::RECORD_BYTES;
use crate::support::progress::{Interrupted, Monitor};

/// Far below the number of files that a process may have open.
const PILES: usize = 32;

pub(in crate::data) struct Shuffler<'a> {
    /// The most bytes that are shuffled in memory.
    memory: u64,
    scratch: PathBuf,
    rng: Xoshiro256PlusPlus,
    monitor: &'a Monitor,
}

impl<'a> Shuffler<'a> {
    pub(in crate::data) fn new(memory: u64, scratch: PathBuf, monitor: &'a Monitor) -> Self {
        Self { memory, scratch, rng: Xoshiro256PlusPlus::seed_from_u64(0), monitor }
    }

    /// A file that is too large is dealt into random piles, and each of those is shuffled in turn.
    pub(in crate::data) fn shuffle(&mut self, mut file: File, out: &mut impl Write) -> Result<()> {
        let length = file.metadata()?.len();
        file.rewind()?;
        if length > self.memory {
            for pile in self.deal(file, length)? {
                self.shuffle(pile.into_inner()?, out)?;
            }
            return Ok(());
        }
        self.check_stop()?;
        let mut bytes = vec![0; length as usize];
        file.read_exact(&mut bytes)?;
        bytes.as_chunks_mut::<RECORD_BYTES>().0.shuffle(&mut self.rng);
        Ok(out.write_all(&bytes)?)
    }

    fn deal(&mut self, file: File, length: u64) -> Result<Vec<BufWriter<File>>> {
        let mut piles = Vec::new();
        for _ in 0..PILES {
            piles.push(BufWriter::new(tempfile::tempfile_in(&self.scratch)?));
        }
        let mut records = BufReader::new(file);
        let mut record = [0; RECORD_BYTES];
        for _ in 0..length / RECORD_BYTES as u64 {
            self.check_stop()?;
            records.read_exact(&mut record)?;
            piles[self.rng.random_range(0..PILES)].write_all(&record)?;
        }
        Ok(piles)
    }

    fn check_stop(&self) -> Result<()> {
        ensure!(!self.monitor.is_stopped(), Interrupted("the export is unfinished".to_owned()));
        Ok(())
    }
}
