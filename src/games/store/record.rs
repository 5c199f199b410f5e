//! One game as bytes. `docs/formats.md` specifies the layout.

use shakmaty::{
    Bitboard, Board, ByColor, CastlingMode, Chess, Color, EnPassantMode, KnownOutcome, Move, Position, Role,
    Setup, Square,
};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::moves;
use crate::games::facts::{Facts, MAX_PLIES};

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
const CORNERS: [Square; 4] = [Square::A1, Square::H1, Square::A8, Square::H8];
const BLACK_TO_MOVE: u8 = 1 << 4;

/// Builds a record move by move.
#[derive(Default)]
pub(in crate::games) struct Line {
    bytes: Vec<u8>,
    plies: usize,
}

impl Line {
    pub(in crate::games) fn push(&mut self, before: &Chess, played: Move) {
        moves::encode(before.us(), played, &mut self.bytes);
        self.plies += 1;
    }

    pub(in crate::games) fn clear(&mut self) {
        self.bytes.clear();
        self.plies = 0;
    }

    /// Appends the record of the game that these moves make from `start`.
    pub(in crate::games) fn write(&self, start: &Chess, facts: &Facts, out: &mut Vec<u8>) {
        let has_start = *start != Chess::default();
        let has_ratings = facts.ratings.iter().any(Option::is_some);
        let flag = |bit: u8, set: bool| if set { bit } else { 0 };
        out.push(
            OUTCOMES.iter().position(|&known| known == facts.outcome).unwrap_or(0) as u8
                | flag(HAS_RATINGS, has_ratings)
                | flag(HAS_BASE_TIME, facts.base_seconds.is_some())
                | flag(HAS_BOT, facts.has_bot)
                | flag(HAS_START, has_start),
        );
        write_number(self.plies as u32, out);
        if has_ratings {
            write_number(facts.ratings.white.unwrap_or(0).into(), out);
            write_number(facts.ratings.black.unwrap_or(0).into(), out);
        }
        if let Some(seconds) = facts.base_seconds {
            write_number(seconds, out);
        }
        if has_start {
            write_number(start.halfmoves(), out);
            write_number(start.fullmoves().get(), out);
            write_start(start, out);
        }
        out.extend_from_slice(&self.bytes);
    }
}

/// A record whose header has been read.
pub(in crate::games) struct Record<'a> {
    pub(in crate::games) bytes: &'a [u8],
    pub(in crate::games) facts: Facts,
    pub(in crate::games) plies: usize,
    /// The half-move clock and move number of a start position of its own.
    counters: Option<(u32, u32)>,
    /// That position, if any, and the moves: what makes two games the same.
    body: &'a [u8],
}

impl<'a> Record<'a> {
    pub(in crate::games) fn parse(bytes: &'a [u8]) -> Option<Self> {
        let (&flags, mut rest) = bytes.split_first()?;
        let mut number = || read_number(&mut rest);
        let plies = number()? as usize;
        let mut facts = Facts {
            outcome: OUTCOMES[usize::from(flags & 3)],
            has_bot: flags & HAS_BOT != 0,
            ..Facts::default()
        };
        if flags & HAS_RATINGS != 0 {
            let rating = |value: u32| u16::try_from(value).ok().filter(|&rating| rating > 0);
            facts.ratings = ByColor { white: rating(number()?), black: rating(number()?) };
        }
        if flags & HAS_BASE_TIME != 0 {
            facts.base_seconds = Some(number()?);
        }
        let counters = if flags & HAS_START != 0 { Some((number()?, number()?)) } else { None };
        let is_sound = flags < 2 * HAS_START && (1..=MAX_PLIES.min(rest.len())).contains(&plies);
        is_sound.then_some(Self { bytes, facts, plies, counters, body: rest })
    }

    /// A hash of the start position and the moves alone.
    pub(in crate::games) fn hash(&self) -> u64 {
        xxh3_64_with_seed(self.body, self.counters.is_some().into())
    }

    /// The start position and the bytes of the moves.
    pub(super) fn start_and_moves(&self) -> Option<(Chess, &'a [u8])> {
        let mut rest = self.body;
        let start = match self.counters {
            Some(counters) => read_start(&mut rest, counters)?,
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

fn write_start(start: &Chess, out: &mut Vec<u8>) {
    let board = start.board();
    out.extend(board.occupied().0.to_le_bytes());
    let pieces = board.occupied().into_iter().filter_map(|square| board.piece_at(square));
    let codes: Vec<u8> = pieces.map(|piece| piece.role as u8 + piece.color.fold_wb(0, 8)).collect();
    out.extend(codes.chunks(2).map(|pair| pair[0] | pair.get(1).map_or(0, |high| high << 4)));
    let may_castle = |bit: &usize| start.castles().castling_rights().contains(CORNERS[*bit]);
    out.push(
        (0..4).filter(may_castle).fold(start.turn().fold_wb(0, BLACK_TO_MOVE), |all, bit| all | 1 << bit),
    );
    out.push(start.ep_square(EnPassantMode::Legal).map_or(0, |square| square as u8));
}

fn read_start(bytes: &mut &[u8], (halfmoves, fullmoves): (u32, u32)) -> Option<Chess> {
    let occupied = Bitboard(u64::from_le_bytes(bytes.split_off(..8)?.try_into().ok()?));
    let codes = bytes.split_off(..occupied.count().div_ceil(2))?;
    let mut board = Board::empty();
    for (square, code) in occupied.into_iter().zip(codes.iter().flat_map(|pair| [pair & 15, pair >> 4])) {
        board.set_piece_at(square, Role::try_from(code & 7).ok()?.of(Color::from_white(code < 8)));
    }
    let &[state, en_passant] = bytes.split_off(..2)? else { return None };
    let setup = Setup {
        board,
        turn: Color::from_white(state & BLACK_TO_MOVE == 0),
        castling_rights: (0..4).filter(|bit| state >> bit & 1 == 1).map(|bit| CORNERS[bit]).collect(),
        ep_square: if en_passant == 0 { None } else { Some(Square::try_from(en_passant).ok()?) },
        halfmoves,
        fullmoves: fullmoves.try_into().ok()?,
        ..Setup::empty()
    };
    setup.position(CastlingMode::Standard).ok()
}
