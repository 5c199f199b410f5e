//! Turns one chunk of text or block of a file into records: its games or positions that pass the filters.

use anyhow::Result;
use shakmaty::{Chess, Position};

use super::filters::{Filters, PlayerName};
use super::labelled::{Block, Fault, LabelledGame, LabelledReader, Misfits};
use super::pgn::{Accept, Chunk, GameReader, ParsedGame};
use super::scores::{PgnCheck, PgnEvidence, UnreadScores, variations};
use super::store::{Labels, Metadata, MoveCodes};
use super::summary::{Example, Reason, Summary};
use crate::chess::is_chess960;
use crate::chess::text::excerpt;

/// What a chunk gave.
pub(super) struct Ingest<'a> {
    /// Each after its length in four bytes.
    pub(super) records: Vec<u8>,
    /// Its `games` are the records, and the rest is what was left out.
    pub(super) summary: Summary,
    pub(super) has_scores: bool,
    /// Whether a tag was exactly the player's name. Games of like names are then left out.
    pub(super) met_exact_name: bool,
    pub(super) unread: UnreadScores,
    pub(super) misfits: Misfits,
    file: &'a str,
    filters: &'a Filters,
    player: Option<PlayerName>,
}

impl<'a> Ingest<'a> {
    pub(super) fn new(file: &'a str, filters: &'a Filters) -> Self {
        let player = (!filters.player.is_empty()).then(|| PlayerName::new(&filters.player));
        Self {
            records: Vec::new(),
            summary: Summary::default(),
            has_scores: false,
            met_exact_name: false,
            unread: UnreadScores::default(),
            misfits: Misfits::default(),
            file,
            filters,
            player,
        }
    }

    /// Fails if the scores contradict their games, and else returns what the check of the whole file needs.
    pub(super) fn read_games(&mut self, chunk: &Chunk) -> Result<PgnEvidence> {
        let mut reader = GameReader::new(chunk, Accept { moveless: false, chess960: self.filters.chess960 });
        let mut check = PgnCheck::new(self.filters.score_view);
        let mut line = chunk.first_line;
        let mut counted = 0;
        while let Some(game) = reader.next() {
            match game {
                Ok(game) => {
                    line += memchr::memchr_iter(b'\n', &chunk.text[counted..game.offset()]).count() as u64;
                    counted = game.offset();
                    if let Some(given) = self.filter_game(&game) {
                        let scores = self.read_scores(&game, line, &mut check)?;
                        if self.filters.pv {
                            self.write_variations(&game, &scores);
                        } else {
                            self.write(game.codes(), &game.start, &game.metadata, &Labels { scores, given });
                        }
                    }
                }
                Err(skip) => {
                    let reason = skip.reason;
                    self.summary.skip(reason, || skip.locate(chunk, self.file));
                    if reason == Reason::CutOff && reader.is_at_end_of_input() {
                        self.summary.warnings.damage(format!("{} ends in the middle of a game", self.file));
                    }
                }
            }
        }
        check.finish()
    }

    /// Whether anything could be read, even if it was filtered out.
    pub(super) fn met_game(&self) -> bool {
        self.summary.games > 0 || !self.summary.filtered.is_empty()
    }

    /// Filters out the games so far, whose players' names were only like the one asked for.
    pub(super) fn drop_like_names(&mut self) {
        let games = std::mem::take(&mut self.summary.games);
        self.summary.filter_many("player", games);
        self.summary.players.clear();
        self.records.clear();
    }

    /// For a game that passes the filters, which of its moves are no choices to learn from.
    fn filter_game(&mut self, game: &ParsedGame) -> Option<Vec<bool>> {
        let is_exact = game.names.map(|name| self.player.as_ref().is_some_and(|it| it.is_exactly(name)));
        if (is_exact.white || is_exact.black) && !std::mem::replace(&mut self.met_exact_name, true) {
            self.drop_like_names();
        }
        if let Some(key) = self.filters.rejects(&game.metadata, game.plies()) {
            self.summary.filter(key);
            return None;
        }
        let mut given = game.given_moves();
        if let Some(player) = &self.player {
            let is_player =
                if self.met_exact_name { is_exact } else { game.names.map(|name| player.is_in(name)) };
            if !is_player.white && !is_player.black {
                self.summary.filter("player");
                return None;
            }
            for (name, _) in game.names.zip(is_player).into_iter().filter(|&(_, is_player)| is_player) {
                *self.summary.players.entry(excerpt(name)).or_default() += 1;
            }
            given.resize(game.plies(), false);
            for (ply, given) in given.iter_mut().enumerate() {
                *given |= !is_player[game.start.turn() ^ (ply % 2 == 1)];
            }
        }
        Some(given)
    }

    fn read_scores(
        &mut self,
        game: &ParsedGame,
        line: u64,
        check: &mut PgnCheck,
    ) -> Result<Vec<Option<i16>>> {
        let written = game.scores();
        self.unread.count(game.comments(), written.as_ref());
        match written {
            Some(written) => check.read(&written, &game.to_game(), game.names.black, line),
            None => Ok(Vec::new()),
        }
    }

    fn write_variations(&mut self, game: &ParsedGame, scores: &[Option<i16>]) {
        let variations = variations(&game.to_game(), game.comments(), scores);
        if variations.is_empty() {
            self.summary.filter("pv");
        }
        // Nobody played them out, so the game's result is not theirs.
        let metadata = Metadata { outcome: None, ..game.metadata };
        for variation in variations {
            let labels = Labels { scores: variation.scores, given: Vec::new() };
            self.write(&MoveCodes::of(&variation.game), &variation.game.start, &metadata, &labels);
        }
    }

    pub(super) fn read_labelled(&mut self, reader: &dyn LabelledReader, block: &Block) -> Result<()> {
        reader.read(block, &mut |line, game| {
            let taken = game.and_then(|game| self.take_labelled(game, &reader.in_centipawns(&game.labels)));
            let example = taken.err().map(|(reason, detail)| Example {
                reason,
                file: self.file.to_owned(),
                unit: reader.unit(),
                line,
                detail,
            });
            self.misfits.count(example.as_ref());
            example.into_iter().for_each(|example| self.summary.skip(example.reason, || example));
        })
    }

    fn take_labelled(&mut self, game: &LabelledGame, labels: &Labels) -> Result<(), Fault> {
        if is_chess960(&game.start) && !self.filters.chess960 {
            return Err(Reason::chess960());
        }
        let metadata = Metadata { outcome: game.outcome, ..Metadata::default() };
        // Only PGN has names and comments.
        let needs_pgn = self.player.as_ref().map(|_| "player").or(self.filters.pv.then_some("pv"));
        match self.filters.rejects(&metadata, game.codes.plies()).or(needs_pgn) {
            Some(key) => self.summary.filter(key),
            None => self.write(&game.codes, &game.start, &metadata, labels),
        }
        Ok(())
    }

    fn write(&mut self, codes: &MoveCodes, start: &Chess, metadata: &Metadata, labels: &Labels) {
        let at = self.records.len();
        self.records.extend([0; 4]);
        codes.write(start, metadata, labels, &mut self.records);
        let length = (self.records.len() - at - 4) as u32;
        self.records[at..at + 4].copy_from_slice(&length.to_le_bytes());
        self.has_scores |= labels.scores.iter().any(Option::is_some);
        self.summary.games += 1;
    }
}
