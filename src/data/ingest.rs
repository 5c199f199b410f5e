//! Turns one chunk of text into records: its games or positions that pass the filters.

use shakmaty::{Chess, Position};

use super::filters::{Filters, PlayerName};
use super::pgn::{Accept, Chunk, GameReader, ParsedGame};
use super::positions;
use super::scores::{GameScores, PerspectiveVotes, ScoreSource};
use super::store::{Labels, Metadata, MoveCodes};
use super::summary::{Example, Reason, Summary};
use crate::chess::is_chess960;
use crate::chess::text::excerpt;

/// What a chunk gave.
pub(super) struct Ingest<'a> {
    /// Each after its length in four bytes. One that has scores is followed by its [`ScoreSource`].
    pub(super) records: Vec<u8>,
    /// Its `games` are the records, and the rest is what was left out.
    pub(super) summary: Summary,
    pub(super) votes: PerspectiveVotes,
    /// Whether a tag was exactly the player's name. Games of like names are then left out.
    pub(super) met_exact_name: bool,
    file: &'a str,
    filters: &'a Filters,
    player: Option<PlayerName>,
}

impl<'a> Ingest<'a> {
    pub(super) fn new(file: &'a str, filters: &'a Filters) -> Self {
        let player = (!filters.player.is_empty()).then(|| PlayerName::new(&filters.player));
        let votes = PerspectiveVotes::new(filters.score_view);
        Self {
            records: Vec::new(),
            summary: Summary::default(),
            votes,
            met_exact_name: false,
            file,
            filters,
            player,
        }
    }

    pub(super) fn read_games(&mut self, chunk: &Chunk) {
        let mut reader = GameReader::new(chunk, Accept { moveless: false, chess960: self.filters.chess960 });
        while let Some(game) = reader.next() {
            match game {
                Ok(game) => self.take_game(&game),
                Err(skip) => {
                    let reason = skip.reason;
                    self.summary.skip(reason, || skip.locate(chunk, self.file));
                    if reason == Reason::CutOff && reader.is_at_end_of_input() {
                        self.summary.warnings.damage(format!("{} ends in the middle of a game", self.file));
                    }
                }
            }
        }
    }

    /// Filters out the games so far, whose players' names were only like the one asked for.
    pub(super) fn drop_like_names(&mut self) {
        let games = std::mem::take(&mut self.summary.games);
        self.summary.filter_many("player", games);
        self.summary.players.clear();
        self.records.clear();
    }

    fn take_game(&mut self, game: &ParsedGame) {
        let is_exact = game.names.map(|name| self.player.as_ref().is_some_and(|it| it.is_exactly(name)));
        if (is_exact.white || is_exact.black) && !std::mem::replace(&mut self.met_exact_name, true) {
            self.drop_like_names();
        }
        if let Some(key) = self.filters.rejects(&game.metadata, game.plies()) {
            return self.summary.filter(key);
        }
        let mut given = game.given_moves();
        if let Some(player) = &self.player {
            let is_player =
                if self.met_exact_name { is_exact } else { game.names.map(|name| player.is_in(name)) };
            if !is_player.white && !is_player.black {
                return self.summary.filter("player");
            }
            for (name, _) in game.names.zip(is_player).into_iter().filter(|&(_, is_player)| is_player) {
                *self.summary.players.entry(excerpt(name)).or_default() += 1;
            }
            given.resize(game.plies(), false);
            for (ply, given) in given.iter_mut().enumerate() {
                *given |= !is_player[game.start.turn() ^ (ply % 2 == 1)];
            }
        }
        let scores = game.scores().map(|scores| (scores, game.names.black));
        self.write(game.codes(), &game.start, &game.metadata, scores, given);
    }

    pub(super) fn read_positions(&mut self, chunk: &Chunk) {
        for (before, line) in positions::lines(&chunk.text) {
            if let Err((reason, detail)) = self.take_position(&line) {
                let (file, line) = (self.file, chunk.first_line + before as u64);
                self.summary.skip(reason, || Example { reason, file: file.to_owned(), line, detail });
            }
        }
    }

    fn take_position(&mut self, line: &str) -> Result<(), (Reason, String)> {
        let positions::LabelledPosition { position, score, outcome } = positions::read(line)?;
        if is_chess960(&position) && !self.filters.chess960 {
            return Err(Reason::chess960());
        }
        let metadata = Metadata { outcome, ..Metadata::default() };
        match self.filters.rejects(&metadata, 0).or(self.player.as_ref().map(|_| "player")) {
            Some(key) => self.summary.filter(key),
            None => self.write(
                &MoveCodes::default(),
                &position,
                &metadata,
                score.map(|s| (s, &[][..])),
                Vec::new(),
            ),
        }
        Ok(())
    }

    /// The scores come with the name of who had Black.
    fn write(
        &mut self,
        codes: &MoveCodes,
        start: &Chess,
        metadata: &Metadata,
        scores: Option<(GameScores, &[u8])>,
        given: Vec<bool>,
    ) {
        let recorded = scores
            .map(|(scores, black)| self.votes.record_game(&scores, (self.file, black), metadata.outcome));
        let (source, scores): (Option<ScoreSource>, _) = recorded.unzip();
        let at = self.records.len();
        self.records.extend([0; 4]);
        codes.write(
            start,
            metadata,
            &Labels { scores: scores.unwrap_or_default(), given },
            &mut self.records,
        );
        let length = (self.records.len() - at - 4) as u32;
        self.records[at..at + 4].copy_from_slice(&length.to_le_bytes());
        self.records.extend(source.into_iter().flat_map(ScoreSource::to_le_bytes));
        self.summary.games += 1;
    }
}
