//! The PGN of a match, and beside it the journal that lets the match be resumed.
//!
//! A game enters the journal as it ends, and the PGN once the games before it have. Both files only
//! grow, so a crash leaves at worst a last entry cut short, and the PGN is always the start of what
//! the journal spells out.

use std::collections::BTreeMap;
use std::fs::{self, File, TryLockError};
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use super::ending::Ending;
use super::preamble::JournalHeader;

/// A finished game.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct GameResult {
    /// Its place in the schedule.
    pub(super) index: u64,
    /// For the first player of its pairing: 0 is a loss, 1 a draw and 2 a win.
    pub(super) half_points: usize,
    pub(super) ending: Ending,
    /// What happened, in a forfeit.
    pub(super) detail: Option<String>,
    /// Which player of the pairing was at fault, 0 or 1. In format 1 that is always the loser.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) culprit: Option<usize>,
    /// Tells games apart; absent after a forfeit.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) moves_hash: Option<u64>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) warnings: Vec<String>,
    pub(super) pgn: String,
}

/// The open files of one match. The default keeps nothing.
#[derive(Default)]
pub(super) struct Journal {
    /// Absent when the PGN goes to a pipe or a device.
    file: Option<File>,
    pgn: Option<(File, PathBuf)>,
    /// How many bytes of the games still to be published the PGN has from an earlier sitting.
    published: usize,
}

fn path_beside(pgn: &Path) -> PathBuf {
    pgn.with_added_extension("resume")
}

/// Whether the match that wrote `pgn` has a journal of format 1.
pub(super) fn has_format_1(pgn: &Path) -> bool {
    let first_line = || BufReader::new(File::open(path_beside(pgn)).ok()?).lines().next()?.ok();
    first_line()
        .and_then(|line| serde_json::from_str::<JournalHeader>(&line).ok())
        .is_some_and(|it| it.format == 1)
}

/// Windows cannot shorten a file that is opened for appending, so writes go where reading ended.
fn open_to_extend(path: &Path) -> Result<File> {
    let folder = path.parent().map_or(Ok(()), fs::create_dir_all);
    let file =
        folder.and_then(|()| File::options().read(true).write(true).create(true).truncate(false).open(path));
    file.with_context(|| format!("cannot write {}", path.display()))
}

fn append(file: &mut File, line: &impl Serialize) -> io::Result<()> {
    file.write_all((serde_json::to_string(line)? + "\n").as_bytes())
}

impl Journal {
    /// A journal with no name and no PGN, which [`rescue`](Self::rescue) can still save; `None`
    /// where there is no temporary folder.
    pub(super) fn unnamed(preamble: &JournalHeader) -> Option<Self> {
        let mut file = tempfile::tempfile().ok()?;
        append(&mut file, preamble).ok()?;
        Some(Self { file: Some(file), ..Self::default() })
    }

    /// Opens the files of a match of `games` games, and returns the games already played.
    pub(super) fn open(
        pgn: &Path,
        preamble: &JournalHeader,
        resume: bool,
        games: u64,
    ) -> Result<(Self, BTreeMap<u64, GameResult>)> {
        let (name, path) = (pgn.display(), path_beside(pgn));
        let cannot_write = || format!("cannot write {name}");
        if pgn.exists() && !pgn.is_file() {
            let file = File::options().append(true).open(pgn).with_context(cannot_write)?;
            ensure!(!resume, "--resume needs a regular file, and {name} is not one");
            return Ok((Self { file: None, pgn: Some((file, pgn.into())), published: 0 }, BTreeMap::new()));
        }
        let is_empty = fs::metadata(pgn).map_or(true, |found| found.len() == 0);
        ensure!(
            is_empty || path.exists(),
            "{name} is not empty, and there is no {} to resume it from: name another file",
            path.display()
        );
        let mut pgn_file = open_to_extend(pgn)?;
        let mut file = open_to_extend(&path)?;
        // A file system without locks is no reason to refuse.
        ensure!(!matches!(file.try_lock(), Err(TryLockError::WouldBlock)), "another match is writing {name}");
        ensure!(
            is_empty || resume,
            "{name} already holds games: add --resume to go on, or name another file"
        );

        let cannot_resume = || format!("cannot resume from {}", path.display());
        let (entries, length) =
            if resume { read(&file, preamble).with_context(cannot_resume)? } else { Default::default() };
        let mut text = Vec::new();
        pgn_file.read_to_end(&mut text).with_context(|| format!("cannot read {name}"))?;
        let held = games_in(&text, &entries)
            .with_context(|| format!("cannot resume: {name} has been changed since the match wrote it"))?;
        ensure!(held <= games, "{name} already holds {held} games, more than the {games} asked for");
        file.set_len(length).and_then(|()| file.seek(SeekFrom::End(0))).with_context(cannot_write)?;
        if length == 0 {
            append(&mut file, preamble).with_context(cannot_write)?;
        }
        Ok((Self { file: Some(file), pgn: Some((pgn_file, pgn.into())), published: text.len() }, entries))
    }

    /// Keeps a game that has just ended.
    pub(super) fn keep(&mut self, entry: &GameResult) -> Result<()> {
        let Some(file) = &mut self.file else { return Ok(()) };
        append(file, entry).with_context(|| match &self.pgn {
            Some((_, pgn)) => format!("cannot write {}", path_beside(pgn).display()),
            None => "cannot write a temporary file".into(),
        })
    }

    /// Adds the next game of the schedule to the PGN.
    pub(super) fn publish(&mut self, entry: &GameResult) -> Result<()> {
        let Some((file, path)) = &mut self.pgn else { return Ok(()) };
        let there = self.published.min(entry.pgn.len());
        self.published -= there;
        file.write_all(&entry.pgn.as_bytes()[there..])
            .with_context(|| format!("cannot write {}", path.display()))
    }

    /// The PGN from which the match can be resumed, if any. An unnamed journal is saved in the
    /// current folder first.
    pub(super) fn rescue(self) -> Result<Option<PathBuf>> {
        let Some(mut file) = self.file else { return Ok(None) };
        if let Some((_, path)) = self.pgn {
            return Ok(Some(path));
        }
        let mut names = (1..).map(|number| PathBuf::from(format!("interrupted-{number}.pgn")));
        let pgn = names.find(|name| !name.exists() && !path_beside(name).exists()).context("no free name")?;
        file.rewind()?;
        io::copy(&mut file, &mut open_to_extend(&path_beside(&pgn))?)?;
        file.rewind()?;
        let preamble = serde_json::from_str(&BufReader::new(file).lines().next().context("it is empty")??)?;
        let (mut saved, entries) = Self::open(&pgn, &preamble, true, u64::MAX)?;
        (0..).map_while(|index| entries.get(&index)).try_for_each(|entry| saved.publish(entry))?;
        Ok(Some(pgn))
    }
}

/// The entries of a journal, and the length of its whole lines.
fn read(file: &File, preamble: &JournalHeader) -> Result<(BTreeMap<u64, GameResult>, u64)> {
    let (mut reader, mut line) = (BufReader::new(file), Vec::new());
    let (mut entries, mut length) = (BTreeMap::new(), 0);
    while reader.read_until(b'\n', &mut line)? > 0 && line.ends_with(b"\n") {
        if length == 0 {
            preamble.ensure_continues(&line)?;
        } else {
            let entry = serde_json::from_slice::<GameResult>(&line)
                .ok()
                .filter(|entry| entry.half_points <= 2 && entry.culprit <= Some(1));
            let entry = entry.with_context(|| format!("line {} is damaged", entries.len() + 2))?;
            entries.insert(entry.index, entry);
        }
        length += line.len() as u64;
        line.clear();
    }
    Ok((entries, length))
}

/// How many games `text` begins, if it is the start of the PGN that `entries` make.
fn games_in(mut text: &[u8], entries: &BTreeMap<u64, GameResult>) -> Option<u64> {
    let mut games = 0;
    while !text.is_empty() {
        let game = entries.get(&games)?.pgn.as_bytes();
        text = text.strip_prefix(&game[..game.len().min(text.len())])?;
        games += 1;
    }
    Some(games)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn entry(index: u64) -> GameResult {
        GameResult {
            index,
            half_points: 1,
            ending: Ending::Stalemate,
            detail: None,
            culprit: None,
            moves_hash: None,
            warnings: Vec::new(),
            pgn: format!("game é {index}\n"),
        }
    }

    /// Plays what is missing of three games, which end in the order 1, 0, 2.
    fn finish(pgn: &Path) -> Result<()> {
        let (mut journal, played) =
            Journal::open(pgn, &JournalHeader::new(&[], Default::default())?, true, 3)?;
        for index in [1, 0, 2].into_iter().filter(|index| !played.contains_key(index)) {
            journal.keep(&entry(index))?;
        }
        (0..3).try_for_each(|index| journal.publish(&entry(index)))
    }

    #[test]
    fn a_crash_at_any_byte_of_either_file_is_mended() {
        let folder = tempfile::tempdir().unwrap();
        let pgn = folder.path().join("new/m.pgn");
        finish(&pgn).unwrap();
        let files = || [pgn.clone(), path_beside(&pgn)].map(|path| fs::read(path).unwrap());
        let [games, journal] = files();
        let cuts =
            (0..journal.len()).map(|cut| (0, cut)).chain((0..games.len()).map(|cut| (cut, journal.len())));
        for (pgn_length, journal_length) in cuts {
            fs::write(&pgn, &games[..pgn_length]).unwrap();
            fs::write(path_beside(&pgn), &journal[..journal_length]).unwrap();
            finish(&pgn).unwrap();
            assert_eq!(files(), [games.clone(), journal.clone()]);
        }
    }

    #[test]
    fn an_edited_pgn_is_left_alone() {
        let folder = tempfile::tempdir().unwrap();
        let pgn = folder.path().join("m.pgn");
        finish(&pgn).unwrap();
        let edited = fs::read_to_string(&pgn).unwrap() + "a game of my own\n";
        fs::write(&pgn, &edited).unwrap();
        assert!(finish(&pgn).unwrap_err().to_string().contains("has been changed"));
        assert_eq!(fs::read_to_string(&pgn).unwrap(), edited);
    }
}
