//! What the readers of tables and of binary formats share: each turns blocks into labelled games.

use std::borrow::Cow;

use anyhow::{Result, ensure};
use shakmaty::{Chess, Color, KnownOutcome, Move, Position};

use super::store::{Labels, MoveCodes};
use super::summary::{Example, Reason};
use crate::support::humanize::grouped;

/// Why a row or a game gives nothing.
pub(super) type Fault = (Reason, String);

/// Takes a game, or its fault, with the number of its line or record.
pub(super) type OnGame<'a> = &'a mut dyn FnMut(u64, Result<&LabelledGame, Fault>);

/// Whole lines or records, which can be read on any thread.
pub(super) struct Block {
    pub(super) bytes: Vec<u8>,
    /// The number of the first of them, from 1.
    pub(super) first: u64,
}

/// A file whose format and layout are settled.
pub(super) trait LabelledReader: Sync {
    /// An error refuses the whole file.
    fn read(&self, block: &Block, visit: OnGame) -> Result<()>;

    /// The labels of a game that was read, if its scores are not centipawns yet.
    fn in_centipawns<'a>(&self, labels: &'a Labels) -> Cow<'a, Labels> {
        Cow::Borrowed(labels)
    }

    /// How the file is taken, for the summary.
    fn describe(&self) -> String;

    /// What the numbers of a [`Block`] count.
    fn unit(&self) -> &'static str;
}

/// A position, any moves from it, and labels for White.
#[derive(Default)]
pub(super) struct LabelledGame {
    pub(super) start: Chess,
    /// After the moves so far.
    pub(super) position: Chess,
    pub(super) codes: MoveCodes,
    pub(super) labels: Labels,
    pub(super) outcome: Option<KnownOutcome>,
}

impl LabelledGame {
    /// `result` is positive if White won, and zero for a draw.
    pub(super) fn restart(&mut self, start: Chess, result: Option<i32>) {
        (self.position, self.start) = (start.clone(), start);
        self.codes.clear();
        self.labels.scores.clear();
        self.labels.given.clear();
        self.outcome = result.map(|result| match result {
            0 => KnownOutcome::Draw,
            _ => KnownOutcome::Decisive { winner: Color::from_white(result > 0) },
        });
    }

    /// Adds the score of the current position, and the legal move that was chosen there.
    pub(super) fn push(&mut self, score: Option<i16>, played: Option<Move>) {
        self.labels.scores.push(score);
        if let Some(played) = played {
            self.codes.push(&self.position, played);
            self.position.play_unchecked(played);
        }
    }

    /// The same for an entry of Stockfish's tools, whose score is `None` if it says 32002.
    ///
    /// To keep a game in one piece, they bridge a gap with moves that nobody chose and give those no score.
    /// And a minimised file has 0 for each score that their trainer skips: in check, or before a capture.
    pub(super) fn push_stockfish_entry(&mut self, score: Option<i16>, played: Option<Move>) {
        let is_skipped = || self.position.is_check() || played.is_some_and(Move::is_capture);
        let is_placeholder = score == Some(0) && is_skipped();
        if score.is_none() && played.is_some() {
            self.labels.given.resize(self.codes.plies(), false);
            self.labels.given.push(true);
        }
        self.push(score.filter(|_| !is_placeholder), played);
    }
}

/// How many rows or games of a file do not fit what it was taken for.
#[derive(Default)]
pub(super) struct Misfits {
    total: u64,
    unreadable: u64,
    /// Databases that users fill hold some impossible positions, which cast no doubt on the others.
    impossible: u64,
    first: Option<Example>,
}

impl Misfits {
    pub(super) fn count(&mut self, fault: Option<&Example>) {
        self.total += 1;
        let Some(example) = fault else { return };
        match example.reason {
            Reason::Variant | Reason::NoLabel | Reason::LaterLine => return,
            Reason::BadFen => self.impossible += 1,
            _ => self.unreadable += 1,
        }
        if self.first.as_ref().is_none_or(|first| example.line < first.line) {
            self.first = Some(example.clone());
        }
    }

    pub(super) fn add(&mut self, other: Self) {
        self.total += other.total;
        self.unreadable += other.unreadable;
        self.impossible += other.impossible;
        self.first = self.first.take().into_iter().chain(other.first).min_by_key(|example| example.line);
    }

    /// Whether there is no point in reading on.
    pub(super) fn is_hopeless(&self) -> bool {
        self.unreadable + self.impossible > 100.max(self.total / 2)
    }

    /// Refuses a file with more than a few: the rows that seem to fit may then be misread too.
    pub(super) fn check(&self, reader: &dyn LabelledReader) -> Result<()> {
        let Some(Example { file, unit, line, detail, .. }) = &self.first else { return Ok(()) };
        let all = self.unreadable + self.impossible;
        ensure!(
            self.unreadable <= 3 + self.total / 1000 && all <= 3 + self.total / 20 && all <= self.total / 4,
            "{file} is refused: {} of {} entries do not fit what it was taken for ({}). The first, in {unit} \
             {line}: {detail}",
            grouped(all),
            grouped(self.total),
            reader.describe()
        );
        Ok(())
    }
}
