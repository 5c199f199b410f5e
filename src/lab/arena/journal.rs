//! The PGN of a match, and beside it the journal that lets the match be resumed.
//!
//! A game enters the journal as it ends, and the PGN once the games before it have. Both files only
//! grow, so a crash leaves at worst a last entry cut short, and the PGN is always the start of what
//! the journal spells out.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use super::book::Book;
use super::ending::Ending;
use super::settings::Settings;
use crate::lab::player::{Player, Timeout};
use crate::support::destination::Destination;
use crate::support::files;
use crate::support::files::open_to_extend;
use crate::support::journal::{Journal, JournalHeader};

/// Names in `header` all that decides how `players` play.
pub(crate) fn describe_players(
    header: &mut JournalHeader,
    players: &[Player],
    timeout: Timeout,
) -> Result<()> {
    for (number, player) in (1..).zip(players) {
        // A journal with no scale was played with the net as it is stored, which is what `scale=1` asks for.
        let identity = player.identity().replace(",scale=1,", ",").replace(",scale=1 ", " ");
        header.set(format!("player {number}"), identity);
        header.set_if_given(&format!("the key `scale` of player {number}"), player.rescaling());
        header.set(format!("the limit of player {number}"), player.limit());
        for (name, hash) in player.fingerprints()? {
            header.set_file(format!("{name} of player {number}"), hash);
        }
    }
    let timeout = timeout.0.filter(|_| players.iter().any(Player::is_external));
    header.set_if_given("--timeout", timeout.map(|time| time.as_secs_f64()));
    Ok(())
}

/// Names in `header` all that decides how games between `players` go.
pub(crate) fn describe_games(
    header: &mut JournalHeader,
    players: &[Player],
    settings: &Settings,
    book: &Book,
) -> Result<()> {
    header.set("--seed", settings.seed);
    header.set("--openings", &book.description);
    header.set("adjudication", settings.adjudication);
    header.set_if_given("--time-margin", settings.time_margin);
    describe_players(header, players, settings.timeout)
}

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
    /// Tells games from one start apart. Format 1 has none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) moves_hash: Option<u64>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) warnings: Vec<String>,
    pub(super) pgn: String,
}

/// The open files of one match. The default keeps nothing.
#[derive(Default)]
pub(super) struct MatchJournal {
    /// Absent when the PGN goes to a pipe or a device.
    journal: Option<Journal>,
    pgn: Option<(File, PathBuf)>,
    /// How many bytes of the games still to be published the PGN has from an earlier invocation.
    published: usize,
}

fn path_beside(pgn: &Path) -> PathBuf {
    pgn.with_added_extension("resume")
}

impl MatchJournal {
    /// One with no PGN, which [`rescue`](Self::rescue) can still save if there is a temporary folder.
    pub(super) fn unnamed(header: &JournalHeader) -> Self {
        let journal = Journal::temporary().and_then(|mut journal| journal.start(header).map(|()| journal));
        Self { journal: journal.ok(), ..Self::default() }
    }

    /// Opens the files of a match of `games` games, and returns the games already played.
    pub(super) fn open(
        destination: &Destination,
        header: &JournalHeader,
        resume: bool,
        games: u64,
    ) -> Result<(Self, BTreeMap<u64, GameResult>)> {
        if destination.file().is_none() && !resume {
            let pgn = Some((destination.open_stream()?, destination.name().into()));
            return Ok((Self { pgn, ..Self::default() }, BTreeMap::new()));
        }
        destination.regular_file()?;
        let pgn = destination.name();
        let name = pgn.display();
        let path = path_beside(pgn);
        ensure!(
            !resume || !files::holds_something(pgn) || path.exists(),
            "{name} is not empty, and there is no {} to resume it from: name another file",
            path.display()
        );
        let mut file = open_to_extend(pgn)?;
        let mut journal = Journal::open(&path)?;
        let mut text = Vec::new();
        if !resume {
            journal.start(header)?;
            file.set_len(0).with_context(|| destination.cannot_write())?;
        }
        file.read_to_end(&mut text).with_context(|| format!("cannot read {name}"))?;

        let mut entries = BTreeMap::new();
        for (line, entry) in (2_u64..).zip(journal.resume::<GameResult>(header)?) {
            let is_sound = entry.half_points <= 2 && entry.culprit <= Some(1);
            ensure!(is_sound, "{}, line {line}, is damaged", path.display());
            entries.insert(entry.index, entry);
        }
        let held = games_in(&text, &entries)
            .with_context(|| format!("cannot resume: {name} has been changed since the match wrote it"))?;
        ensure!(held <= games, "{name} already holds {held} games, more than the {games} asked for");
        Ok((Self { journal: Some(journal), pgn: Some((file, pgn.into())), published: text.len() }, entries))
    }

    /// Keeps a game that has just ended.
    pub(super) fn append(&mut self, entry: &GameResult) -> Result<()> {
        self.journal.as_mut().map_or(Ok(()), |journal| journal.append(entry))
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
        let Some(mut journal) = self.journal else { return Ok(None) };
        if let Some((_, path)) = self.pgn {
            return Ok(Some(path));
        }
        let mut names = (1..).map(|number| PathBuf::from(format!("interrupted-{number}.pgn")));
        let pgn = names.find(|name| !name.exists() && !path_beside(name).exists()).context("no free name")?;
        let (header, entries) = journal.read::<GameResult>()?.context("the journal is empty")?;
        let (mut saved, _) = Self::open(&Destination::unchecked(&pgn), &header, false, u64::MAX)?;
        entries.iter().try_for_each(|entry| saved.append(entry))?;
        let entries: BTreeMap<_, _> = entries.iter().map(|entry| (entry.index, entry)).collect();
        (0..).map_while(|index| entries.get(&index)).try_for_each(|entry| saved.publish(entry))?;
        Ok(Some(pgn))
    }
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
    use std::fs;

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
            MatchJournal::open(&Destination::unchecked(pgn), &JournalHeader::new(), true, 3)?;
        for index in [1, 0, 2].into_iter().filter(|index| !played.contains_key(index)) {
            journal.append(&entry(index))?;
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
