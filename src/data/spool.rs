//! Reads all inputs but stores at once, on all cores, into a temporary file of records.
//!
//! Chunks land in the file as they finish, and a list puts them back in order. So no input waits for
//! another, memory stays bounded, and the result does not depend on the number of threads.

use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom, Write};
use std::path::Path;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Mutex, OnceLock, PoisonError};

use anyhow::{Context, Result, anyhow, ensure};
use rayon::prelude::*;

use super::binary::{BinaryFile, BinaryFormat};
use super::filters::Filters;
use super::ingest::Ingest;
use super::input::{BinaryInput, FileFilter, Input};
use super::labelled::{Block, LabelledReader, Misfits};
use super::pgn::Chunks;
use super::positions;
use super::scores::{PgnEvidence, UnreadScores};
use super::store::Record;
use super::summary::{SALVAGED, Summary};
use super::table::{self, Table};
use crate::support::files;
use crate::support::humanize::grouped;
use crate::support::progress::{Interrupted, Monitor, Progress};

/// Where one chunk's records lie in the file. Sorting gives the order of the inputs.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Extent {
    /// The input, the stream in it, and the chunk in that.
    place: (usize, usize, usize),
    offset: u64,
    length: usize,
}

/// The games of the inputs that passed the filters, duplicates included.
pub(super) struct Spool {
    file: File,
    extents: Vec<Extent>,
    games: u64,
    has_scores: bool,
    /// Whether a tag was exactly the name of the `player` filter.
    met_exact_name: bool,
    /// What was skipped and filtered out on the way, and how scores were taken.
    pub(super) summary: Summary,
}

/// Stops long work when the user has asked for that.
pub(super) fn check_stop(monitor: &Monitor) -> Result<()> {
    if monitor.is_stopped() { Err(Interrupted("no games were saved".to_owned()).into()) } else { Ok(()) }
}

impl Spool {
    /// Reads every input but the stores. The file lies in `scratch` and has no name.
    pub(super) fn fill(
        inputs: &[Input],
        filters: &Filters,
        scratch: &Path,
        monitor: &Monitor,
    ) -> Result<Self> {
        let file = std::fs::create_dir_all(scratch).and_then(|()| tempfile::tempfile_in(scratch));
        let file = file.with_context(|| format!("cannot write in {}", scratch.display()))?;
        let texts = inputs.iter().enumerate().filter(|(_, input)| input.store().is_none());
        let bytes = texts.clone().map(|(_, input)| input.bytes).sum();
        let spool = Self {
            file,
            extents: Vec::new(),
            games: 0,
            has_scores: false,
            met_exact_name: false,
            summary: Summary::default(),
        };
        let writer = SpoolWriter {
            shared: Mutex::new(spool),
            met_table: AtomicBool::new(false),
            filters,
            scratch,
            monitor,
            progress: monitor.begin("reading games", 0, bytes),
        };
        // Each thread takes a whole input while there are some, and then helps with another's chunks.
        texts.par_bridge().try_for_each(|(index, input)| writer.read_input(index, input))?;
        let mut spool = writer.shared.into_inner().map_err(|_| anyhow!("a reading thread failed"))?;
        // Where no game could be read, that is the better thing to say.
        let are_all_stores = inputs.iter().all(|input| input.store().is_some());
        if !writer.met_table.into_inner() && (spool.games > 0 || are_all_stores) {
            ensure_no_table_flags(filters, &spool.summary)?;
        }
        spool.extents.sort();
        Ok(spool)
    }

    pub(super) fn len(&self) -> usize {
        self.games as usize
    }

    pub(super) fn has_scores(&self) -> bool {
        self.has_scores
    }

    /// Visits the records of one input in order.
    pub(super) fn visit(&self, input: usize, mut visit: impl FnMut(&Record) -> Result<()>) -> Result<()> {
        const DAMAGED: &str = "a temporary file is damaged";
        let first = self.extents.partition_point(|extent| extent.place.0 < input);
        let mut bytes = Vec::new();
        let mut file = &self.file;
        for extent in self.extents[first..].iter().take_while(|extent| extent.place.0 == input) {
            bytes.resize(extent.length, 0);
            let read = file.seek(SeekFrom::Start(extent.offset)).and_then(|_| file.read_exact(&mut bytes));
            read.context("cannot read back a temporary file")?;
            let mut rest = &bytes[..];
            while let Some((&length, after)) = rest.split_first_chunk() {
                rest = after;
                let record = rest.split_off(..u32::from_le_bytes(length) as usize);
                visit(&record.and_then(Record::parse).context(DAMAGED)?)?;
            }
        }
        Ok(())
    }
}

/// A flag that says how to read a table must not pass for one that did something.
fn ensure_no_table_flags(filters: &Filters, summary: &Summary) -> Result<()> {
    let met_binary = !summary.layouts.is_empty();
    for (flag, is_unused) in [
        ("--columns", !filters.columns.is_empty()),
        ("--result-view", filters.result_view.is_some()),
        ("--result-coding", filters.result_coding.is_some()),
        ("--score-unit", filters.score_unit.is_some() && !met_binary),
        ("--score-view", filters.score_view.is_some() && met_binary && summary.scores.is_empty()),
    ] {
        ensure!(!is_unused, "{flag} says how to read a table of positions, and no input is one");
    }
    Ok(())
}

/// What the reading threads share.
struct SpoolWriter<'a> {
    shared: Mutex<Spool>,
    met_table: AtomicBool,
    filters: &'a Filters,
    scratch: &'a Path,
    monitor: &'a Monitor,
    progress: Progress,
}

impl SpoolWriter<'_> {
    fn read_input(&self, index: usize, input: &Input) -> Result<()> {
        let streams = AtomicUsize::new(1);
        let next = || (index, streams.fetch_add(1, Relaxed));
        let binary = BinaryInput {
            asked: self.filters.format,
            read: &|name, format, stream| self.read_binary(next(), name, format, stream),
        };
        let read = &mut |name: &str, text: &mut dyn Read| self.read_text(next(), name, text);
        let mut ingest = Ingest::new(&input.name, self.filters);
        ingest.summary.warnings =
            input.unpack(FileFilter::Games, self.scratch, &self.progress, read, Some(binary))?;
        self.add((index, 0, 0), ingest)
    }

    /// Returns whether the text held a game or a position that could be read.
    fn read_text(&self, place: (usize, usize), name: &str, text: &mut dyn Read) -> Result<bool> {
        let unreadable = || format!("cannot read {name}");
        let (head, text) = files::peek(text, positions::HEAD_BYTES).with_context(unreadable)?;
        if !table::starts(&head, self.filters) {
            return self.read_pgn(place, name, text);
        }
        self.met_table.store(true, Relaxed);
        let mut blocks = table::blocks(&head, text);
        let Some(sample) = blocks.next().transpose().with_context(unreadable)? else { return Ok(false) };
        let table = Table::settle(&sample, self.filters).with_context(|| format!("{name} is in doubt"))?;
        let met_row = self.read_labelled(place, name, &table, [Ok(sample)].into_iter().chain(blocks))?;
        table.check_whole().with_context(|| refused(name))?;
        Ok(met_row)
    }

    fn read_pgn(&self, (input, stream): (usize, usize), name: &str, text: impl Read) -> Result<bool> {
        let met_game = AtomicBool::new(false);
        let unread = Mutex::new(UnreadScores::default());
        let evidence = Mutex::new(PgnEvidence::default());
        let mut chunks = Chunks::new(text);
        for_each_in_parallel(chunks.by_ref().enumerate(), |(number, chunk)| {
            check_stop(self.monitor)?;
            let mut ingest = Ingest::new(name, self.filters);
            let chunk = chunk.with_context(|| format!("cannot read {name}"))?;
            let of_chunk = ingest.read_games(&chunk).with_context(|| refused(name))?;
            evidence.lock().unwrap_or_else(PoisonError::into_inner).add(of_chunk);
            met_game.fetch_or(ingest.met_game(), Relaxed);
            unread.lock().unwrap_or_else(PoisonError::into_inner).add(std::mem::take(&mut ingest.unread));
            self.add((input, stream, number), ingest)
        })?;
        let mut ingest = Ingest::new(name, self.filters);
        let evidence = evidence.into_inner().unwrap_or_else(PoisonError::into_inner);
        ingest.summary.scores = evidence.check(self.filters.score_view).with_context(|| refused(name))?;
        if chunks.met_latin1() && !self.filters.player.is_empty() {
            ingest.summary.warnings.assume_latin1(name);
        }
        if let Some((count, example)) = unread.into_inner().unwrap_or_else(PoisonError::into_inner).many() {
            ingest.summary.warnings.miss_scores(name, count, &example);
        }
        self.add((input, stream, 0), ingest)?;
        Ok(met_game.into_inner())
    }

    fn read_binary(
        &self,
        place: (usize, usize),
        name: &str,
        format: BinaryFormat,
        bytes: &mut dyn Read,
    ) -> Result<()> {
        let mut is_cut = false;
        let blocks = format.blocks(BufReader::with_capacity(1 << 16, bytes)).take_while(|block| {
            is_cut = block.as_ref().is_err_and(|error| error.kind() == io::ErrorKind::UnexpectedEof);
            !is_cut
        });
        let file = BinaryFile::new(format, self.filters.score_unit).with_context(|| refused(name))?;
        let met_game = self.read_labelled(place, name, &file, blocks)?;
        let mut ingest = Ingest::new(name, self.filters);
        match (is_cut, met_game) {
            (true, true) => ingest.summary.warnings.damage(format!("{name} is cut short{SALVAGED}")),
            (true, false) => {
                ingest.summary.warnings.damage(format!("{name} is cut short, or is not {format}"))
            }
            (false, false) => {
                ingest.summary.warnings.pass_over(format!("{name} holds no game that can be read"))
            }
            (false, true) => {}
        }
        self.add((place.0, place.1, 0), ingest)
    }

    /// The one path of tables and binary formats. Returns whether anything could be read.
    fn read_labelled(
        &self,
        (input, stream): (usize, usize),
        name: &str,
        reader: &dyn LabelledReader,
        blocks: impl Iterator<Item = io::Result<Block>>,
    ) -> Result<bool> {
        let unreadable = || format!("cannot read {name}");
        let met_game = AtomicBool::new(false);
        let misfits = Mutex::new(Misfits::default());
        for_each_in_parallel(blocks.enumerate(), |(number, block)| {
            check_stop(self.monitor)?;
            let mut ingest = Ingest::new(name, self.filters);
            ingest.read_labelled(reader, &block.with_context(unreadable)?).with_context(|| refused(name))?;
            if ingest.misfits.is_hopeless() {
                ingest.misfits.check(reader)?;
            }
            if ingest.met_game() && !met_game.swap(true, Relaxed) {
                ingest.summary.layouts.insert(name.to_owned(), reader.describe());
            }
            misfits.lock().unwrap_or_else(PoisonError::into_inner).add(std::mem::take(&mut ingest.misfits));
            self.add((input, stream, number), ingest)
        })?;
        misfits.into_inner().unwrap_or_else(PoisonError::into_inner).check(reader)?;
        Ok(met_game.into_inner())
    }

    fn add(&self, place: (usize, usize, usize), mut ingest: Ingest) -> Result<()> {
        let spool = &mut *self.shared.lock().map_err(|_| anyhow!("a reading thread failed"))?;
        // An exact name, in whichever chunk it turns up, rules out the like ones.
        if ingest.met_exact_name && !std::mem::replace(&mut spool.met_exact_name, true) {
            spool.summary.filter_many("player", std::mem::take(&mut spool.games));
            spool.summary.players.clear();
            spool.extents.clear();
        } else if spool.met_exact_name && !ingest.met_exact_name {
            ingest.drop_like_names();
        }
        if !ingest.records.is_empty() {
            let offset = spool.extents.last().map_or(0, |last| last.offset + last.length as u64);
            let written =
                spool.file.seek(SeekFrom::Start(offset)).and_then(|_| spool.file.write_all(&ingest.records));
            written.with_context(|| format!("cannot write in {}", self.scratch.display()))?;
            spool.extents.push(Extent { place, offset, length: ingest.records.len() });
        }
        spool.games += ingest.summary.games;
        spool.has_scores |= ingest.has_scores;
        spool.summary.merge(ingest.summary);
        self.progress.describe(format!("{} games", grouped(spool.games)));
        Ok(())
    }
}

fn refused(name: &str) -> String {
    format!("{name} is refused")
}

/// Like `par_bridge`, for items that only this thread can draw, such as those of an archive. It
/// does the work itself while the others have enough waiting, so few items exist at a time.
fn for_each_in_parallel<T: Send>(
    items: impl Iterator<Item = T>,
    work: impl Fn(T) -> Result<()> + Sync,
) -> Result<()> {
    let waiting = AtomicUsize::new(0);
    let failure = OnceLock::new();
    let run = |item| {
        if let Err(error) = work(item) {
            let _ = failure.set(error);
        }
        waiting.fetch_sub(1, Relaxed);
    };
    rayon::in_place_scope(|scope| {
        for item in items.take_while(|_| failure.get().is_none()) {
            if waiting.fetch_add(1, Relaxed) < 2 * (rayon::current_num_threads() - 1) {
                scope.spawn(|_| run(item));
            } else {
                run(item);
            }
        }
    });
    failure.into_inner().map_or(Ok(()), Err)
}
