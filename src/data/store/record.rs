//! One game as bytes. `docs/reference/formats.md` specifies the layout.

use shakmaty::{Board, ByColor, Chess, Color, KnownOutcome, Move, Position};
use xxhash_rust::xxh3::{Xxh3, xxh3_64_with_seed};

use super::{codec, score};
use crate::chess::Game;
use crate::chess::board::BitInstructions;
use crate::net::Placement;

/// The rules end every game before 17,700 plies.
pub(in crate::data) const MAX_PLIES: usize = 20_000;

/// What a game's tags say that training or a filter can use.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(in crate::data) struct Metadata {
    pub(in crate::data) outcome: Option<KnownOutcome>,
    pub(in crate::data) ratings: ByColor<Option<u16>>,
    pub(in crate::data) base_seconds: Option<u32>,
    pub(in crate::data) has_bot: bool,
}

/// The two lowest bits of the flags index this.
const OUTCOMES: [Option<KnownOutcome>; 4] = [
    None,
    Some(KnownOutcome::Decisive { winner: Color::White }),
    Some(KnownOutcome::Decisive { winner: Color::Black }),
    Some(KnownOutcome::Draw),
];
const HAS_RATINGS: u8 = 1 << 2;
const HAS_BASE_TIME: u8 = 1 << 3;
const HAS_BOT: u8 = 1 << 4;
const HAS_START: u8 = 1 << 5;
const HAS_SCORES: u8 = 1 << 6;
const HAS_GIVEN_MOVES: u8 = 1 << 7;

/// What is known of a game's single positions and moves. Either list may end early.
#[derive(Debug, Clone, Default, PartialEq)]
pub(in crate::data) struct Labels {
    /// For each position from the start on, as [`score`] describes them.
    pub(in crate::data) scores: Vec<Option<i16>>,
    /// For each ply, whether its move is no choice to learn from.
    pub(in crate::data) given: Vec<bool>,
}

/// Builds a record move by move.
#[derive(Default)]
pub(in crate::data) struct MoveCodes {
    bytes: Vec<u8>,
    plies: usize,
}

impl MoveCodes {
    pub(in crate::data) fn of(game: &Game) -> Self {
        let mut codes = Self::default();
        let mut position = game.start.clone();
        for &played in &game.moves {
            codes.push(&position, played);
            position.play_unchecked(played);
        }
        codes
    }

    pub(in crate::data) fn push(&mut self, before: &Chess, played: Move) {
        codec::encode_move(before.us(), played, &mut self.bytes);
        self.plies += 1;
    }

    pub(in crate::data) fn plies(&self) -> usize {
        self.plies
    }

    pub(in crate::data) fn clear(&mut self) {
        self.bytes.clear();
        self.plies = 0;
    }

    /// Appends the record of the game that these moves make from `start`.
    pub(in crate::data) fn write(
        &self,
        start: &Chess,
        metadata: &Metadata,
        labels: &Labels,
        out: &mut Vec<u8>,
    ) {
        let has_start = self.plies == 0 || *start != Chess::default();
        let has_ratings = metadata.ratings.iter().any(Option::is_some);
        let has_scores = labels.scores.iter().any(Option::is_some);
        let has_given = labels.given.contains(&true);
        let flag = |bit: u8, set: bool| if set { bit } else { 0 };
        out.push(
            OUTCOMES.iter().position(|&known| known == metadata.outcome).unwrap_or(0) as u8
                | flag(HAS_RATINGS, has_ratings)
                | flag(HAS_BASE_TIME, metadata.base_seconds.is_some())
                | flag(HAS_BOT, metadata.has_bot)
                | flag(HAS_START, has_start)
                | flag(HAS_SCORES, has_scores)
                | flag(HAS_GIVEN_MOVES, has_given),
        );
        write_number(self.plies as u32, out);
        if has_ratings {
            write_number(metadata.ratings.white.unwrap_or(0).into(), out);
            write_number(metadata.ratings.black.unwrap_or(0).into(), out);
        }
        if let Some(seconds) = metadata.base_seconds {
            write_number(seconds, out);
        }
        if has_start {
            write_number(start.halfmoves(), out);
            write_number(start.fullmoves().get(), out);
        }
        if has_given {
            let bit = |ply: usize| u8::from(labels.given.get(ply) == Some(&true)) << (ply % 8);
            out.extend((0..self.plies).step_by(8).map(|first| (first..first + 8).map(bit).sum::<u8>()));
        }
        if has_scores {
            let score = |position| labels.scores.get(position).copied().flatten().unwrap_or(score::NONE);
            out.extend((0..=self.plies).map(score).flat_map(i16::to_le_bytes));
        }
        if has_start {
            codec::encode_start(start, out);
        }
        out.extend_from_slice(&self.bytes);
    }
}

/// A record whose header has been read.
pub(in crate::data) struct Record<'a> {
    pub(in crate::data) bytes: &'a [u8],
    pub(in crate::data) metadata: Metadata,
    pub(in crate::data) plies: usize,
    /// The half-move clock and move number of a start position of its own.
    counters: Option<(u32, u32)>,
    given: &'a [u8],
    scores: &'a [[u8; 2]],
    /// The start position, if any, and the moves: what makes two games the same.
    body: &'a [u8],
}

impl<'a> Record<'a> {
    #[inline(always)]
    pub(in crate::data) fn parse(bytes: &'a [u8]) -> Option<Self> {
        let (&flags, mut rest) = bytes.split_first()?;
        let mut number = || read_number(&mut rest);
        let plies = Some(number()? as usize).filter(|&plies| plies <= MAX_PLIES)?;
        let mut metadata = Metadata {
            outcome: OUTCOMES[usize::from(flags & 3)],
            has_bot: flags & HAS_BOT != 0,
            ..Metadata::default()
        };
        if flags & HAS_RATINGS != 0 {
            let rating = |value: u32| u16::try_from(value).ok().filter(|&rating| rating > 0);
            metadata.ratings = ByColor { white: rating(number()?), black: rating(number()?) };
        }
        if flags & HAS_BASE_TIME != 0 {
            metadata.base_seconds = Some(number()?);
        }
        let counters = if flags & HAS_START != 0 { Some((number()?, number()?)) } else { None };
        let mut field =
            |flag: u8, length: usize| rest.split_off(..if flags & flag != 0 { length } else { 0 });
        let given = field(HAS_GIVEN_MOVES, plies.div_ceil(8))?;
        let scores = field(HAS_SCORES, 2 * (plies + 1))?.as_chunks().0;
        let is_sound = plies <= rest.len() && (plies > 0 || counters.is_some());
        is_sound.then_some(Self { bytes, metadata, plies, counters, given, scores, body: rest })
    }

    /// A hash of the start position and the moves alone.
    pub(in crate::data) fn hash(&self) -> u64 {
        xxh3_64_with_seed(self.body, self.counters.is_some().into())
    }

    /// Whether it is a table's row: a position of its own, with one move or none.
    pub(in crate::data) fn is_row(&self) -> bool {
        self.counters.is_some() && self.plies <= 1
    }

    /// The board, if it [is a row](Self::is_row).
    pub(in crate::data) fn row_board(&self) -> Option<Board> {
        let mut body = self.body;
        if self.is_row() { codec::decode_board(&mut body) } else { None }
    }

    /// The pieces of a lone position, unless it allows a capture en passant.
    #[inline(always)]
    pub(in crate::data) fn lone_placement(&self, bits: BitInstructions) -> Option<Placement> {
        if self.plies == 0 { codec::decode_placement(self.body, bits) } else { None }
    }

    /// Feeds `games` the record as it would be without scores, and `scores` those.
    pub(in crate::data) fn feed(&self, games: &mut Xxh3, scores: &mut Xxh3) {
        if !self.has_scores() {
            return games.update(self.bytes);
        }
        games.update(&[self.bytes[0] & !HAS_SCORES]);
        games.update(&self.bytes[1..self.scores_start()]);
        games.update(self.body);
        scores.update(&self.hash().to_le_bytes());
        scores.update(self.scores.as_flattened());
    }

    fn scores_start(&self) -> usize {
        self.bytes.len() - self.body.len() - 2 * self.scores.len()
    }

    pub(in crate::data) fn has_scores(&self) -> bool {
        !self.scores.is_empty()
    }

    /// How many of its positions have a score.
    pub(in crate::data) fn scored(&self) -> u64 {
        self.scores.iter().filter(|&&bytes| i16::from_le_bytes(bytes) != score::NONE).count() as u64
    }

    #[inline]
    pub(in crate::data) fn score(&self, position: usize) -> Option<i16> {
        self.scores
            .get(position)
            .map(|&bytes| i16::from_le_bytes(bytes))
            .filter(|&score| score != score::NONE)
    }

    #[inline]
    pub(super) fn is_choice(&self, ply: usize) -> bool {
        self.given.get(ply / 8).is_none_or(|bits| bits >> (ply % 8) & 1 == 0)
    }

    /// The start position and the bytes of the moves.
    pub(super) fn start_and_moves(&self) -> Option<(Chess, &'a [u8])> {
        let mut rest = self.body;
        let start = match self.counters {
            Some(counters) => codec::decode_start(&mut rest, counters)?,
            None => Chess::default(),
        };
        Some((start, rest))
    }
}

/// Unsigned LEB128.
fn write_number(mut value: u32, out: &mut Vec<u8>) {
    while value >= 0x80 {
        out.push(value as u8 | 0x80);
        value >>= 7;
    }
    out.push(value as u8);
}

#[inline(always)]
fn read_number(bytes: &mut &[u8]) -> Option<u32> {
    let mut value = 0_u64;
    for shift in [0, 7, 14, 21, 28] {
        let byte = *bytes.split_off_first()?;
        value |= u64::from(byte & 0x7f) << shift;
        if byte < 0x80 {
            return value.try_into().ok();
        }
    }
    None
}
