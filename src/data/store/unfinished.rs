//! A store that grows game by game, in a file that is only ever appended to.
//!
//! After a short header the file is a row of frames: a length, a checksum and that many bytes. The
//! first frame is its owner's description, and each other one a record. A crash can tear only the
//! last frame, which is dropped on resuming.

use std::fs::{self, File};
use std::io::{self, BufReader, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use shakmaty::KnownOutcome;
use xxhash_rust::xxh3::xxh3_64;

use super::reader::StoredGame;
use super::record::{Labels, MAX_PLIES, Metadata, MoveCodes, Record};
use super::score;
use super::writer::Writer;
use crate::chess::Game;
use crate::support::destination::Destination;
use crate::support::files;

/// The last four bytes are the version of the format.
const HEADER: &[u8; 12] = b"\x89TERCETD\x01\0\0\0";
const MAGIC_BYTES: usize = 8;
const LARGEST_FRAME: usize = 1 << 20;

/// A game to be stored.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct ScoredGame {
    pub(crate) game: Game,
    pub(crate) outcome: Option<KnownOutcome>,
    /// For each position from the start on, or fewer: the search's score for White, mates too.
    pub(crate) scores: Vec<Option<i16>>,
    /// For each ply, or fewer: whether the move was random or from a book, and so no choice.
    pub(crate) given: Vec<bool>,
}

/// The games of a store to be. One process at a time can have it open.
pub(crate) struct UnfinishedStore {
    file: File,
    path: PathBuf,
    /// What [`create`](Self::create) was given, such as the settings that a resumed job must share.
    pub(crate) description: String,
    pub(crate) games: u64,
    pub(crate) plies: u64,
    /// How many positions have a score.
    pub(crate) scored: u64,
}

impl UnfinishedStore {
    /// Starts one at `path`, in place of any there.
    pub(crate) fn create(path: &Path, description: &str) -> Result<Self> {
        Self::ensure_replaceable(path)?;
        files::write_atomically(path, &[HEADER, &frame(description.as_bytes())[..]].concat())?;
        Self::resume(path)
    }

    /// Fails if `path` holds something other than an unfinished store, or one that is being written.
    pub(crate) fn ensure_replaceable(path: &Path) -> Result<()> {
        if files::holds_something(path) {
            open_alone(path)?;
            let is_own = files::read_head(path, MAGIC_BYTES)? == HEADER[..MAGIC_BYTES];
            ensure!(is_own, "{} is in the way: move it, or name another output", path.display());
        }
        Ok(())
    }

    /// What to say of a file that starts with `head`, if it is an unfinished store.
    pub(in crate::data) fn describe(name: &str, head: &[u8]) -> Option<String> {
        head.starts_with(&HEADER[..MAGIC_BYTES]).then(|| {
            format!(
                "{name} holds unfinished self-play or labelling, whose games are not read: repeat that command with \
                 --resume to finish it"
            )
        })
    }

    /// Opens one after its last whole game.
    pub(crate) fn resume(path: &Path) -> Result<Self> {
        let file = open_alone(path)?;
        let path = path.to_owned();
        let mut games = 0;
        let mut plies = 0;
        let mut scored = 0;
        let (description, end) = read(&file, &path, |record| {
            (games, plies, scored) = (games + 1, plies + record.plies as u64, scored + record.scored());
            Ok(())
        })?;
        let cut = file.set_len(end).and_then(|()| (&file).seek(SeekFrom::Start(end)));
        cut.with_context(|| format!("cannot write {}", path.display()))?;
        Ok(Self { file, path, description, games, plies, scored })
    }

    /// Adds a game. Once this returns, the game outlives the process.
    pub(crate) fn push(&mut self, scored: &ScoredGame) -> Result<()> {
        self.push_with(scored, &Metadata { outcome: scored.outcome, ..Metadata::default() })
    }

    /// Adds a game of another store, with the `scores` of a [`ScoredGame`] in place of its own.
    pub(crate) fn push_rescored(&mut self, stored: &StoredGame, scores: Vec<Option<i16>>) -> Result<()> {
        let mut game = Game { start: stored.start(), moves: Vec::new() };
        stored.replay(|_, played| game.moves.push(played))?;
        let given = (0..stored.plies()).map(|ply| !stored.is_choice(ply)).collect();
        self.push_with(&ScoredGame { game, outcome: stored.outcome(), scores, given }, stored.metadata())
    }

    /// Adds a game of another store as it is.
    pub(crate) fn push_stored(&mut self, stored: &StoredGame) -> Result<()> {
        self.push_record(stored.record())
    }

    fn push_with(
        &mut self,
        ScoredGame { game, scores, given, .. }: &ScoredGame,
        metadata: &Metadata,
    ) -> Result<()> {
        let plies = game.moves.len();
        ensure!(plies <= MAX_PLIES, "a game has over {MAX_PLIES} plies");
        let scores = scores.iter().take(plies + 1).map(|score| score.map(score::from_search)).collect();
        let labels = Labels { scores, given: given.iter().take(plies).copied().collect() };
        let mut bytes = Vec::new();
        MoveCodes::of(game).write(&game.start, metadata, &labels, &mut bytes);
        self.push_record(&Record::parse(&bytes).context("a game cannot be stored")?)
    }

    fn push_record(&mut self, record: &Record) -> Result<()> {
        let written = self.file.write_all(&frame(record.bytes));
        written.with_context(|| format!("cannot write {}", self.path.display()))?;
        self.games += 1;
        self.plies += record.plies as u64;
        self.scored += record.scored();
        Ok(())
    }

    /// Writes every game, in order and repeats too, to the store at `output`, and deletes this one.
    pub(crate) fn finish(self, output: &Path) -> Result<()> {
        let output = Destination::unchecked(output);
        let pending = output.create()?;
        let unwritable = || output.cannot_write();
        let mut writer = Writer::new(pending.file(), &output.scratch()).with_context(unwritable)?;
        let mut games = 0;
        read(&self.file, &self.path, |record| {
            games += 1;
            writer.push(record).with_context(unwritable)
        })?;
        ensure!(games == self.games, "{} was changed while it was being written", self.path.display());
        writer.finish(false).with_context(unwritable)?;
        pending.finish()?;
        drop(self.file);
        fs::remove_file(&self.path).with_context(|| format!("cannot delete {}", self.path.display()))
    }
}

fn open_alone(path: &Path) -> Result<File> {
    let file = File::options().read(true).write(true).open(path);
    let file = file.with_context(|| format!("cannot open {}", path.display()))?;
    // Some network file systems have no locks, which is no reason to refuse.
    let is_taken = matches!(file.try_lock(), Err(fs::TryLockError::WouldBlock));
    ensure!(!is_taken, "another process is writing {}", path.display());
    Ok(file)
}

fn frame(bytes: &[u8]) -> Vec<u8> {
    [&(bytes.len() as u32).to_le_bytes(), &(xxh3_64(bytes) as u32).to_le_bytes(), bytes].concat()
}

/// The next `length` bytes, or as many as there are.
fn take(reader: &mut impl Read, length: usize) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(length);
    reader.take(length as u64).read_to_end(&mut bytes).map(|_| bytes)
}

/// The content of the next frame, if that is whole.
fn next_frame(reader: &mut impl Read) -> io::Result<Option<Vec<u8>>> {
    let head = take(reader, 8)?;
    let length = head.first_chunk().map_or(0, |&bytes| u32::from_le_bytes(bytes) as usize);
    let content = take(reader, length.min(LARGEST_FRAME))?;
    Ok((frame(&content)[..8] == head).then_some(content))
}

/// Visits each whole record, and returns the description and where the last of them ends.
fn read(mut file: &File, path: &Path, mut visit: impl FnMut(&Record) -> Result<()>) -> Result<(String, u64)> {
    let unreadable = || format!("cannot read {}", path.display());
    file.rewind().with_context(unreadable)?;
    let mut reader = BufReader::new(file);
    let has_header = take(&mut reader, HEADER.len()).with_context(unreadable)? == HEADER;
    let description = next_frame(&mut reader).with_context(unreadable)?.filter(|_| has_header);
    let description = description.with_context(|| {
        format!("{} is not an unfinished store of this version of Tercet", path.display())
    })?;
    let mut end = (HEADER.len() + 8 + description.len()) as u64;
    while let Some(bytes) = next_frame(&mut reader).with_context(unreadable)?
        && let Some(record) = Record::parse(&bytes)
    {
        visit(&record)?;
        end += 8 + bytes.len() as u64;
    }
    Ok((String::from_utf8_lossy(&description).into_owned(), end))
}
