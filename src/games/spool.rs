//! Reads all PGN inputs at once, on all cores, into a temporary file of records.
//!
//! Chunks land in the file as they finish, and a list puts them back in order. So no input waits for
//! another, memory stays bounded, and the result does not depend on the number of threads.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom, Write};
use std::path::Path;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Context, Result, anyhow};
use indicatif::{HumanCount, ProgressBar};
use rayon::prelude::*;

use super::filters::Filters;
use super::input::{Input, Origin};
use super::pgn::{Chunk, Chunks, GameReader};
use super::store::Record;
use super::summary::{Reason, Summary};
use crate::interrupt::{self, Interrupted};
use crate::progress;

/// Where one chunk's records lie in the file. Sorting gives the order of the inputs.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Piece {
    /// The input, the stream in it, and the chunk in that.
    place: (usize, usize, usize),
    offset: u64,
    length: usize,
}

/// The games of the PGN inputs that passed the filters, duplicates included.
pub(super) struct Spool {
    file: File,
    pieces: Vec<Piece>,
    games: u64,
    /// What was skipped and filtered out on the way.
    pub(super) losses: Summary,
}

/// Stops long work when the user has asked for that.
pub(super) fn check_interrupt() -> Result<()> {
    if interrupt::requested() { Err(Interrupted("no games were saved".to_owned()).into()) } else { Ok(()) }
}

impl Spool {
    /// Reads every input but the stores. The file lies in `scratch` and has no name.
    pub(super) fn fill(inputs: &[Input], filters: &Filters, scratch: &Path) -> Result<Self> {
        let file = std::fs::create_dir_all(scratch).and_then(|()| tempfile::tempfile_in(scratch));
        let file = file.with_context(|| format!("cannot write in {}", scratch.display()))?;
        let is_text = |input: &Input| !matches!(input.origin, Origin::Store(_));
        let bytes = inputs.iter().filter(|input| is_text(input)).map(|input| input.bytes).sum();
        let spool = Mutex::new(Self { file, pieces: Vec::new(), games: 0, losses: Summary::default() });
        let filling = Filling { spool, filters, scratch, progress: progress::bar("reading games", bytes) };
        // Each thread takes a whole input while there are some, and then helps with another's chunks.
        let texts = inputs.iter().enumerate().filter(|(_, input)| is_text(input));
        let result = texts.par_bridge().try_for_each(|(index, input)| filling.read_input(index, input));
        filling.progress.finish_and_clear();
        result?;
        let mut spool = filling.spool.into_inner().map_err(|_| anyhow!("a reading thread failed"))?;
        spool.pieces.sort();
        Ok(spool)
    }

    /// Visits the records of one input in order.
    pub(super) fn visit(&self, input: usize, mut visit: impl FnMut(&Record) -> Result<()>) -> Result<()> {
        let first = self.pieces.partition_point(|piece| piece.place.0 < input);
        let (mut bytes, mut file) = (Vec::new(), &self.file);
        for piece in self.pieces[first..].iter().take_while(|piece| piece.place.0 == input) {
            check_interrupt()?;
            bytes.resize(piece.length, 0);
            let read = file.seek(SeekFrom::Start(piece.offset)).and_then(|_| file.read_exact(&mut bytes));
            read.context("cannot read back a temporary file")?;
            let mut rest = &bytes[..];
            while let Some((&length, after)) = rest.split_first_chunk() {
                rest = after;
                let record = rest.split_off(..u16::from_le_bytes(length).into()).and_then(Record::parse);
                visit(&record.context("a temporary file is damaged")?)?;
            }
        }
        Ok(())
    }
}

/// What the reading threads share.
struct Filling<'a> {
    spool: Mutex<Spool>,
    filters: &'a Filters,
    scratch: &'a Path,
    progress: ProgressBar,
}

impl Filling<'_> {
    fn read_input(&self, index: usize, input: &Input) -> Result<()> {
        let mut streams = 0;
        let warnings = input.unpack(self.scratch, &self.progress, &mut |name, stream| {
            streams += 1;
            let met_game = AtomicBool::new(false);
            Chunks::new(stream).enumerate().par_bridge().try_for_each(|(number, chunk)| {
                check_interrupt()?;
                let chunk = chunk.with_context(|| format!("cannot read {name}"))?;
                let (records, summary) = self.read_chunk(&chunk, name);
                met_game.fetch_or(summary.games > 0 || !summary.filtered.is_empty(), Ordering::Relaxed);
                self.add((index, streams, number), &records, summary)
            })?;
            Ok(met_game.into_inner())
        })?;
        self.add((index, 0, 0), &[], Summary { warnings, ..Summary::default() })
    }

    /// The chunk's records, each after its length in two bytes.
    fn read_chunk(&self, chunk: &Chunk, name: &str) -> (Vec<u8>, Summary) {
        let (mut records, mut summary) = (Vec::new(), Summary::default());
        let mut reader = GameReader::new(chunk);
        while let Some(game) = reader.next(false) {
            match game {
                Ok(game) => match self.filters.rejects(&game.facts, game.plies()) {
                    Some(key) => summary.filter(key),
                    None => {
                        let start = records.len();
                        records.extend([0, 0]);
                        game.write(&mut records);
                        let length = (records.len() - start - 2) as u16;
                        records[start..start + 2].copy_from_slice(&length.to_le_bytes());
                        summary.games += 1;
                    }
                },
                Err(skip) => {
                    let reason = skip.reason;
                    summary.skip(reason, || skip.locate(chunk, name));
                    if reason == Reason::CutOff && reader.is_at_end_of_input() {
                        summary.warnings.push(format!("{name} ends in the middle of a game"));
                    }
                }
            }
        }
        (records, summary)
    }

    fn add(&self, place: (usize, usize, usize), records: &[u8], summary: Summary) -> Result<()> {
        let mut spool = self.spool.lock().map_err(|_| anyhow!("a reading thread failed"))?;
        if !records.is_empty() {
            let offset = spool.pieces.last().map_or(0, |last| last.offset + last.length as u64);
            let written = spool.file.write_all(records);
            written.with_context(|| format!("cannot write in {}", self.scratch.display()))?;
            spool.pieces.push(Piece { place, offset, length: records.len() });
        }
        spool.games += summary.games;
        spool.losses.add_losses(summary);
        self.progress.set_message(format!("{} games", HumanCount(spool.games)));
        Ok(())
    }
}
