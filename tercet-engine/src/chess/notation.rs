//! Moves as people write them: standard, long and short algebraic, coordinates, other languages.

use shakmaty::{CastlingSide, Chess, File, Move, Position, Rank, Role, Square};

use super::text;
use super::tokens::{self, Token};

/// Why a word is not one legal move.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum MoveError {
    Illegal,
    Ambiguous,
    Unreadable,
    Null,
}

/// How a game writes its pieces.
#[derive(Clone, Copy, PartialEq)]
pub enum Dialect {
    /// The capitals for knight, bishop, rook, queen and king.
    Letters(&'static [u8; 5]),
    /// English letters all in one case, so that `b` is a file or else a bishop.
    Caseless,
}

impl Dialect {
    pub const ENGLISH: Self = Self::Letters(b"NBRQK");
    /// German and the Nordic languages, French, Spanish and Italian, Portuguese, Dutch.
    pub const FOREIGN: [Self; 5] = [
        Self::Letters(b"SLTDK"),
        Self::Letters(b"CFTDR"),
        Self::Letters(b"CATDR"),
        Self::Letters(b"CBTDR"),
        Self::Letters(b"PLTDK"),
    ];

    fn role(self, letter: u8) -> Option<Role> {
        let letters = if let Self::Letters(letters) = self { letters } else { b"NBRQK" };
        let index = letters.iter().position(|&known| known == letter.to_ascii_uppercase());
        index.map(|index| Role::ALL[index + 1]).or(letter.eq_ignore_ascii_case(&b'P').then_some(Role::Pawn))
    }
}

/// What a word says about a move other than castling.
#[derive(Clone, Copy, Default)]
struct Pattern {
    role: Option<Role>,
    from: (Option<File>, Option<Rank>),
    to: (Option<File>, Option<Rank>),
    captures: bool,
    promotion: Option<Role>,
}

impl Pattern {
    fn parse(word: &[u8], dialect: Dialect) -> Option<Self> {
        let mut pattern = Self { captures: word.iter().any(|b| b"xX:".contains(b)), ..Self::default() };
        // Long notation may name the piece that is taken, as in Nf3xPe5.
        let is_victim = |at: usize| at > 2 && word[at - 1] == b'x' && b"PNBRQ".contains(&word[at]);
        let kept = (0..word.len()).filter(|&at| !b"xX:-=/()".contains(&word[at]) && !is_victim(at));
        let mut signs: Vec<u8> = kept.map(|at| word[at]).collect();
        let file = |byte: u8| File::from_char(byte.into());
        let rank = |byte: u8| Rank::from_char(byte.into());
        if let [.., before, last] = signs[..]
            && last.is_ascii_alphabetic()
            && (before.is_ascii_digit() || last.is_ascii_uppercase())
        {
            signs.pop();
            // Away from the last rank, N marks a novelty.
            if last != b'N' || !matches!(before, b'2'..=b'7') {
                pattern.promotion = Some(dialect.role(last)?);
            }
        }
        let mut rest = &signs[..];
        if file(*rest.first()?).is_none() {
            pattern.role = Some(dialect.role(rest[0])?);
            rest = &rest[1..];
        }
        for square in [&mut pattern.to, &mut pattern.from] {
            square.1 = rest.last().copied().and_then(rank);
            rest = &rest[..rest.len() - usize::from(square.1.is_some())];
            square.0 = rest.last().copied().and_then(file);
            rest = &rest[..rest.len() - usize::from(square.0.is_some())];
        }
        // `ed` and `exd` leave out the rank.
        let short_capture = pattern.role.is_none() && pattern.from.0.is_some() && pattern.from.1.is_none();
        let has_target = pattern.to.0.is_some() && (pattern.to.1.is_some() || short_capture);
        (rest.is_empty() && has_target).then_some(pattern)
    }

    fn matches(&self, candidate: Move) -> bool {
        let fits = |(file, rank): (Option<File>, Option<Rank>), square: Square| {
            file.is_none_or(|file| file == square.file()) && rank.is_none_or(|rank| rank == square.rank())
        };
        let Some(from) = candidate.from() else { return false };
        let names_origin = self.from.0.is_some() && self.from.1.is_some();
        let role_fits =
            self.role.map_or(names_origin || candidate.role() == Role::Pawn, |role| role == candidate.role());
        let target_fits = match candidate.castling_side() {
            Some(side) => {
                let king_to = Square::from_coords(side.king_to_file(), from.rank());
                names_origin && (fits(self.to, king_to) || fits(self.to, candidate.to()))
            }
            None => fits(self.to, candidate.to()),
        };
        // A bare square is a pawn's push, never its capture; and a push is never a capture.
        let manner_fits = candidate.role() != Role::Pawn
            || names_origin
            || candidate.is_capture() == (self.captures || self.from.0.is_some());
        role_fits
            && fits(self.from, from)
            && target_fits
            && manner_fits
            && candidate.promotion() == self.promotion
    }

    fn resolve(&self, position: &Chess) -> Result<Move, MoveError> {
        let mut moves = position.legal_moves();
        moves.retain(|candidate| self.matches(*candidate));
        match moves[..] {
            [only] => Ok(only),
            // In Chess960 a king's step may end where castling would, which is then king takes rook.
            [step, Move::Castle { .. }] | [Move::Castle { .. }, step] if !step.is_castle() => Ok(step),
            [] => Err(MoveError::Illegal),
            _ => Err(MoveError::Ambiguous),
        }
    }
}

/// Finds the one legal move that a word from the PGN scanner stands for.
pub fn resolve(position: &Chess, word: &[u8], dialect: Dialect) -> Result<Move, MoveError> {
    let castle = |side| position.castling_moves(side).first().copied().ok_or(MoveError::Illegal);
    let read = |word: &[u8]| Pattern::parse(word, dialect).ok_or(MoveError::Unreadable)?.resolve(position);
    match word {
        b"O-O" => castle(CastlingSide::KingSide),
        b"O-O-O" => castle(CastlingSide::QueenSide),
        b"--" | b"null" | b"pass" => Err(MoveError::Null),
        _ if dialect == Dialect::Caseless => {
            let mut lower = word.to_ascii_lowercase();
            read(&lower).or_else(|reason| match lower.first_mut() {
                Some(first @ b'b') => {
                    *first = b'B';
                    read(&lower).map_err(|_| reason)
                }
                _ => Err(reason),
            })
        }
        _ => read(word),
    }
}

/// Whether a word has the form of a move in any dialect, which tells a game from prose.
pub fn looks_like_move(word: &[u8]) -> bool {
    let fits = |word: &[u8], dialect| Pattern::parse(word, dialect).is_some();
    word.starts_with(b"O-O")
        || fits(&word.to_ascii_lowercase(), Dialect::Caseless)
        || Dialect::FOREIGN.into_iter().chain([Dialect::ENGLISH]).any(|dialect| fits(word, dialect))
}

/// Reads one legal move in any notation, with or without its number and annotations.
pub fn parse_move(position: &Chess, text: &str) -> Option<Move> {
    read_move(position, text).ok()
}

/// [`parse_move`], with the reason where there is no such move.
pub fn read_move(position: &Chess, text: &str) -> Result<Move, MoveError> {
    let word = only_word(text).ok_or(MoveError::Unreadable)?;
    resolve(position, &word, Dialect::ENGLISH).or_else(|reason| match reason {
        // Lowering the B of an illegal bishop's move could make it a pawn's.
        _ if mixes_cases(&word) => Err(reason),
        _ => resolve(position, &word, Dialect::Caseless),
    })
}

/// The one word of a text that holds a single move, with any number and annotations.
fn only_word(text: &str) -> Option<Vec<u8>> {
    let cleaned = text::clean(text.as_bytes());
    let mut rest = cleaned.trim_ascii();
    let mut found = None;
    while !rest.is_empty() {
        let (token, length) = tokens::token(rest);
        if let Token::Word(word) = token
            && found.replace(word.iter().copied().filter(|&b| b > b' ').collect()).is_some()
        {
            return None;
        }
        rest = rest[length..].trim_ascii_start();
    }
    found
}

/// Whether a word shows that its writer tells pieces from files by their case.
pub fn mixes_cases(word: &[u8]) -> bool {
    word.first().is_some_and(u8::is_ascii_uppercase) && word.iter().any(|byte| matches!(byte, b'a'..=b'h'))
}
