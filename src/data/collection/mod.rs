//! Any mix of stores and PGN as one numbered collection of distinct games.

mod rows;

use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use shakmaty::KnownOutcome;
use xxhash_rust::xxh3::Xxh3;

use self::rows::{Run, RunFinder};
use super::bundled;
use super::dedup::{Candidates, Selection, Visitor};
use super::filters::Filters;
use super::input::{Input, InputFiles};
use super::spool::{Spool, check_stop};
use super::store::{Record, Store, StoredGame, Writer};
use super::summary::Summary;
use crate::chess::board::BitInstructions;
use crate::net::{Placement, Source};
use crate::support::progress::Monitor;

/// Duplicates are looked for among this many hashes at a time, which take under 400 MB.
const HASHES_PER_PASS: usize = 32 << 20;
/// A source with more plies than this for each row is no table: its rows are games that ended at once.
const MOST_PLIES_PER_ROW: u64 = 100;

/// The rows of one source.
struct Table {
    source: usize,
    /// The numbers of the source's games, of which some may be whole.
    games: Range<usize>,
    rows: u64,
    /// Empty if the order of the rows does not show their games.
    runs: Vec<Run>,
}

/// The games of one input file.
struct Part {
    store: usize,
    games: Range<usize>,
    /// How many games the parts before it hold.
    first: usize,
    source: usize,
}

/// A position with no game around it, as [`Games::lone_position`] reads it.
pub(crate) struct LonePosition {
    pub(crate) placement: Placement,
    pub(crate) outcome: Option<KnownOutcome>,
    /// As [`StoredGame::score`] has it.
    pub(crate) score: Option<i16>,
    /// As [`Games::split_hash`] has it.
    pub(crate) split_hash: Option<u64>,
}

/// Games to learn from, in memory-mapped stores. Beside those it keeps one bit a game.
pub(crate) struct Games {
    stores: Vec<Store>,
    parts: Vec<Part>,
    /// Absent when no game was dropped.
    selection: Option<Selection>,
    sources: Vec<Source>,
    tables: Vec<Table>,
    summary: Summary,
}

impl Games {
    /// Opens stores, PGN files, folders and `-`. PGN becomes a store without a name in `scratch`.
    pub(crate) fn open(
        paths: &[PathBuf],
        filters: &Filters,
        scratch: &Path,
        monitor: &Monitor,
    ) -> Result<Self> {
        let name = |path: &PathBuf| {
            let whole = path.canonicalize().ok().filter(|_| path.file_name().is_none());
            whole.as_ref().unwrap_or(path).file_name().unwrap_or_default().to_string_lossy().into_owned()
        };
        Self::load(
            InputFiles::find(paths)?,
            paths.iter().map(name).collect(),
            filters,
            scratch,
            monitor,
            HASHES_PER_PASS,
        )
    }

    /// The master games that are built into the program.
    pub(crate) fn bundled(filters: &Filters, scratch: &Path, monitor: &Monitor) -> Result<Self> {
        let input = bundled::games();
        let names = vec![input.name.clone()];
        Self::load(
            InputFiles { files: vec![input], ..InputFiles::default() },
            names,
            filters,
            scratch,
            monitor,
            HASHES_PER_PASS,
        )
    }

    pub(super) fn load(
        inputs: InputFiles,
        names: Vec<String>,
        filters: &Filters,
        scratch: &Path,
        monitor: &Monitor,
        hashes_per_pass: usize,
    ) -> Result<Self> {
        let stores = inputs.open_stores(filters)?;
        let summary = Summary::default();
        let mut games = Self {
            stores,
            parts: Vec::new(),
            selection: None,
            sources: Vec::new(),
            tables: Vec::new(),
            summary,
        };
        games.map(&inputs.files, filters, scratch, monitor)?;
        games.summary.warnings.add(inputs.warnings);
        games.select(names, filters, hashes_per_pass, monitor)?;
        Ok(games)
    }

    /// Maps one more store, which holds all the PGN, and numbers the games of every input.
    fn map(&mut self, inputs: &[Input], filters: &Filters, scratch: &Path, monitor: &Monitor) -> Result<()> {
        let named = self.stores.len();
        let counts =
            if named < inputs.len() { self.map_pgn(inputs, filters, scratch, monitor)? } else { Vec::new() };
        let mut next_store = 0;
        let mut next_game = 0;
        let mut first = 0;
        for (index, input) in inputs.iter().enumerate() {
            let (store, games) = if input.store().is_some() {
                next_store += 1;
                (next_store - 1, 0..self.stores[next_store - 1].len())
            } else {
                next_game += counts[index];
                (named, next_game - counts[index]..next_game)
            };
            let count = games.len();
            self.parts.push(Part { store, games, first, source: input.argument });
            first += count;
        }
        Ok(())
    }

    /// Adds the store of the PGN inputs, and returns how many games each gave.
    fn map_pgn(
        &mut self,
        inputs: &[Input],
        filters: &Filters,
        scratch: &Path,
        monitor: &Monitor,
    ) -> Result<Vec<usize>> {
        let spool = Spool::fill(inputs, filters, scratch, monitor)?;
        let unwritable = || format!("cannot write in {}", scratch.display());
        let file = tempfile::tempfile_in(scratch).with_context(unwritable)?;
        let mut writer = Writer::new(&file, scratch).with_context(unwritable)?;
        let mut counts = vec![0; inputs.len()];
        for (index, count) in counts.iter_mut().enumerate() {
            spool.visit(index, |record| {
                check_stop(monitor)?;
                *count += 1;
                writer.push(record).with_context(unwritable)
            })?;
        }
        writer.finish(false).with_context(unwritable)?;
        self.stores.push(Store::from_file(&file, format!("a temporary store in {}", scratch.display()))?);
        self.summary = spool.summary;
        Ok(counts)
    }

    /// Drops what the filters reject and duplicates, hashes what each source has left, and finds the
    /// games of its rows.
    fn select(
        &mut self,
        names: Vec<String>,
        filters: &Filters,
        hashes_per_pass: usize,
        monitor: &Monitor,
    ) -> Result<()> {
        let scan = |visit: Visitor| {
            for part in &self.parts {
                for game in part.games.clone() {
                    check_stop(monitor)?;
                    visit(part.source, &self.stores[part.store].record(game)?)?;
                }
            }
            Ok(())
        };
        let candidates = Candidates {
            scan: &scan,
            count: self.parts.last().map_or(0, |part| part.first + part.games.len()),
            has_scores: self.stores.iter().any(Store::has_scores),
            is_distinct: matches!(&self.stores[..], [only] if only.is_distinct()),
        };
        let mut hashers = vec![SourceHasher::default(); names.len()];
        let mut finders: Vec<_> = names.iter().map(|_| RunFinder::default()).collect();
        let mut number = 0;
        let selection =
            candidates.select(filters, hashes_per_pass, &mut self.summary, &mut |source, record| {
                hashers[source].add(record);
                if let Some(board) = record.row_board() {
                    finders[source].add(number, &board, record.hash());
                }
                number += 1;
                Ok(())
            })?;
        self.selection = (self.len() < candidates.count).then_some(selection);
        self.sources = hashers.into_iter().zip(names).map(|(hasher, name)| hasher.finish(name)).collect();
        for (source, (finder, games)) in finders.into_iter().zip(self.source_ranges()).enumerate() {
            if self.sources[source].plies < MOST_PLIES_PER_ROW * finder.rows {
                self.tables.push(Table { source, games, rows: finder.rows, runs: finder.finish() });
            }
        }
        self.summary.ensure_games()
    }

    /// How many games and lone positions there are: at least one.
    pub(crate) fn len(&self) -> usize {
        self.summary.games as usize
    }

    /// How many half-moves they hold.
    pub(crate) fn plies(&self) -> u64 {
        self.summary.plies
    }

    /// What each path gave. The same games have the same hash, as PGN or as a store.
    pub(crate) fn sources(&self) -> Vec<Source> {
        self.sources.clone()
    }

    /// Tells these games from others, wherever their files lie.
    pub(crate) fn identity(&self) -> String {
        let hashes: Vec<_> = self.sources.iter().map(|source| source.hash.as_str()).collect();
        format!("{} games, hash {}", self.len(), hashes.join(" "))
    }

    /// The numbers of the games that each of the [`sources`](Self::sources) gave.
    pub(crate) fn source_ranges(&self) -> Vec<Range<usize>> {
        let next = |end: &mut usize, source: &Source| {
            *end += source.games as usize;
            Some(*end - source.games as usize..*end)
        };
        self.sources.iter().scan(0, next).collect()
    }

    /// The hash by which game `index` is held out for validation or not: its own, or for a table's row
    /// one that the rows of its game share. A row whose game is not known has none.
    pub(crate) fn split_hash(&self, index: usize, game: &StoredGame) -> Option<u64> {
        self.split_hash_of(index, game.record())
    }

    #[inline(always)]
    fn split_hash_of(&self, index: usize, game: &Record) -> Option<u64> {
        match self.tables.iter().find(|table| table.games.contains(&index)) {
            Some(Table { runs, .. }) if game.is_row() => {
                let run = runs.get(runs.partition_point(|run| run.rows.end <= index))?;
                run.rows.contains(&index).then_some(run.hash)
            }
            _ => Some(game.hash()),
        }
    }

    /// How many games validation can choose from: the whole ones, and those that rows came from.
    pub(crate) fn separable(&self) -> u64 {
        let rows: u64 = self.tables.iter().map(|table| table.rows).sum();
        let runs: usize = self.tables.iter().map(|table| table.runs.len()).sum();
        self.summary.games - rows + runs as u64
    }

    pub(crate) fn has_tables(&self) -> bool {
        !self.tables.is_empty()
    }

    /// The names of the sources whose rows are in an order that does not show their games.
    pub(crate) fn unordered_tables(&self) -> impl Iterator<Item = &str> {
        let unordered = self.tables.iter().filter(|table| table.runs.is_empty());
        unordered.map(|table| self.sources[table.source].name.as_str())
    }

    /// What was kept, skipped and filtered out.
    pub(crate) fn summary(&self) -> &Summary {
        &self.summary
    }

    /// The game with this number, below [`len`](Self::len).
    pub(crate) fn get(&self, index: usize) -> Result<StoredGame<'_>> {
        let (store, game) = self.locate(index).with_context(|| format!("there is no game {index}"))?;
        store.game(game)
    }

    /// A quick way to read a game that has no moves. Whatever it gives `None` for, [`get`](Self::get) reads.
    #[inline(always)]
    pub(crate) fn lone_position(&self, index: usize, bits: BitInstructions) -> Option<LonePosition> {
        let (store, game) = self.locate(index)?;
        let record = store.record(game).ok()?;
        Some(LonePosition {
            placement: record.lone_placement(bits)?,
            outcome: record.metadata.outcome,
            score: record.score(0),
            split_hash: self.split_hash_of(index, &record),
        })
    }

    /// Makes a later [`prefetch`](Self::prefetch) quicker, which must look up where the game lies.
    pub(crate) fn prefetch_offset(&self, index: usize) {
        if let Some((store, game)) = self.locate(index) {
            store.prefetch_offset(game);
        }
    }

    /// Makes a later [`get`](Self::get) quicker, if there is other work to do meanwhile.
    pub(crate) fn prefetch(&self, index: usize) {
        if let Some((store, game)) = self.locate(index) {
            store.prefetch(game);
        }
    }

    /// A game's store, and its number there.
    #[inline(always)]
    fn locate(&self, index: usize) -> Option<(&Store, usize)> {
        let number = match &self.selection {
            _ if index >= self.len() => return None,
            Some(selection) => selection.nth(index)?,
            None => index,
        };
        let part = &self.parts[self.parts.partition_point(|part| part.first <= number) - 1];
        Some((&self.stores[part.store], part.games.start + number - part.first))
    }
}

/// Hashes the records of one [`Source`], so that a run can tell whether its data is still the same.
#[derive(Clone, Default)]
struct SourceHasher {
    source: Source,
    games: Xxh3,
    scores: Xxh3,
}

impl SourceHasher {
    fn add(&mut self, record: &Record) {
        record.feed(&mut self.games, &mut self.scores);
        self.source.games += 1;
        self.source.plies += record.plies as u64;
        self.source.scored += record.scored();
    }

    fn finish(self, name: String) -> Source {
        let hex = |hasher: &Xxh3| format!("{:016x}", hasher.digest());
        let score_hash = if self.source.scored > 0 { hex(&self.scores) } else { String::new() };
        Source { name, hash: hex(&self.games), score_hash, ..self.source }
    }
}
