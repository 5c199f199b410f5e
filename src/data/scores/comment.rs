//! The ways in which programs write a score, and finding it in one comment.

use super::perspective::Perspective;
use crate::chess::tokens::run;

/// How a score is written.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::data) enum Form {
    /// TCEC and Chess.com.
    WhiteValue,
    /// Lichess, python-chess and PyChess.
    Eval,
    /// ChessBase.
    EvalInCentipawns,
    /// Tournament managers.
    ScoreAndDepth,
    /// TCEC's first season.
    EarlyTcec,
    /// Analysis programs: a number and nothing else.
    Bare,
}

impl Form {
    pub(super) const COUNT: usize = Self::Bare as usize + 1;

    pub(super) fn example(self) -> &'static str {
        match self {
            Self::WhiteValue => "wv=0.31",
            Self::Eval => "[%eval 0.31]",
            Self::EvalInCentipawns => "[%eval 31,15]",
            Self::ScoreAndDepth => "+0.31/15",
            Self::EarlyTcec => "ev=0.31",
            Self::Bare => "+0.31",
        }
    }

    pub(super) fn usual_perspective(self) -> Perspective {
        if self == Self::ScoreAndDepth { Perspective::Mover } else { Perspective::White }
    }

    /// Whether it scores the position after the move, and not the one in which the move was chosen.
    pub(super) fn is_after_move(self) -> bool {
        matches!(self, Self::Eval | Self::Bare)
    }

    /// Whether each engine's own number is passed on, so that the players of a file may differ.
    pub(super) fn is_per_engine(self) -> bool {
        matches!(self, Self::ScoreAndDepth | Self::EarlyTcec)
    }

    /// Whether some writers of this form are known to take another perspective.
    pub(super) fn has_other_customs(self) -> bool {
        matches!(self, Self::ScoreAndDepth | Self::EvalInCentipawns | Self::EarlyTcec)
    }

    /// `wv` is "White's value", whatever holds for the other scores of the input.
    pub(super) fn names_its_perspective(self) -> bool {
        self == Self::WhiteValue
    }
}

/// A comment's score.
#[derive(Clone, Copy)]
pub(super) struct Reading {
    pub(super) form: Form,
    pub(super) value: RawScore,
    /// The depth of its search, if that is stated.
    pub(super) depth: Option<i32>,
    /// Whether a person could have written it too, as `1/2`: then the game's other comments decide.
    pub(super) is_weak: bool,
}

/// A score as it is written, from a perspective that is not known yet.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(in crate::data) enum RawScore {
    /// A number with a decimal point, in hundredths.
    Pawns(i32),
    /// A number without one.
    Whole(i32),
    /// `#3` counts moves. `M3` counts moves or plies, depending on who wrote it.
    Mate { distance: u32, is_loss: bool, counts_moves: bool },
}

/// The score that starts `text`, and what follows it. `points` may stand before the decimals.
pub(in crate::data) fn value<'a>(text: &'a [u8], points: &[u8]) -> Option<(RawScore, &'a [u8])> {
    let signs = run(text, 0, |b| b"+-M#".contains(&b));
    let prefix = &text[..signs];
    let digits = run(text, signs, |b| b.is_ascii_digit());
    let whole =
        text[signs..digits].iter().fold(0_i32, |n, b| n.saturating_mul(10).saturating_add((b - b'0').into()));
    let is_loss = prefix.contains(&b'-');
    let counts_moves = prefix.contains(&b'#');
    if digits == signs || signs > 2 {
        return None;
    } else if counts_moves || prefix.contains(&b'M') {
        return Some((RawScore::Mate { distance: whole as u32, is_loss, counts_moves }, &text[digits..]));
    }
    let sign = if is_loss { -1 } else { 1 };
    let end = run(text, digits + 1, |b| b.is_ascii_digit());
    if end == digits + 1 || !points.contains(&text[digits]) {
        return Some((RawScore::Whole(sign * whole), &text[digits..]));
    }
    let decimal = |place: usize| text[..end].get(digits + place).map_or(0, |b| i32::from(b - b'0'));
    let hundredths = 10 * decimal(1) + decimal(2) + i32::from(decimal(3) >= 5);
    Some((RawScore::Pawns(sign * whole.saturating_mul(100).saturating_add(hundredths)), &text[end..]))
}

/// The score in a comment. Where it has several, the one whose meaning is surest.
pub(super) fn read(comment: &[u8]) -> Option<Reading> {
    let sure = |form, value, depth| Some(Reading { form, value, depth, is_weak: false });
    let comment = comment.trim_ascii_start();
    let in_pawns = |text| match value(text, b".")?.0 {
        RawScore::Whole(pawns) => Some(RawScore::Pawns(pawns.saturating_mul(100))),
        other => Some(other),
    };
    let keyed_depth = || after(comment, b"d=").and_then(integer);
    if is_book(comment) {
        None
    } else if let Some(text) = after(comment, b"wv=") {
        sure(Form::WhiteValue, in_pawns(text)?, keyed_depth())
    } else if let Some(text) = after(comment, b"[%eval") {
        let (score, rest) = value(text, b".")?;
        let rest = rest.trim_ascii_start();
        let is_chessbase = matches!(score, RawScore::Whole(_)) && rest.starts_with(b",");
        let depth = if let [b',' | b'/', depth @ ..] = rest { integer(depth) } else { None };
        sure(if is_chessbase { Form::EvalInCentipawns } else { Form::Eval }, score, depth)
    } else if let Some(reading) = score_and_depth(comment) {
        Some(reading)
    } else if let Some((value @ (RawScore::Pawns(_) | RawScore::Mate { .. }), [])) =
        value(comment.trim_ascii_end(), b".")
    {
        Some(Reading { form: Form::Bare, value, depth: None, is_weak: !matches!(comment[0], b'+' | b'-') })
    } else {
        sure(Form::EarlyTcec, in_pawns(after(comment, b"ev=")?)?, keyed_depth())
    }
}

/// Whether a comment marks a book move, whose numbers are no search's. A `[%eval]` may have been added later.
pub(super) fn is_book(comment: &[u8]) -> bool {
    let start = comment.trim_ascii_start().get(..4);
    start.is_some_and(|word| word.eq_ignore_ascii_case(b"book")) && !comment.contains(&b'%')
}

fn integer(text: &[u8]) -> Option<i32> {
    if let (RawScore::Whole(number), _) = value(text.trim_ascii_start(), b"")? { Some(number) } else { None }
}

/// What follows `key`, where that is not the end of a longer word.
pub(super) fn after<'a>(comment: &'a [u8], key: &[u8]) -> Option<&'a [u8]> {
    let is_own = |at: usize| at == 0 || key[0] == b'[' || !comment[at - 1].is_ascii_alphanumeric();
    let at = memchr::memchr_iter(key[0], comment).find(|&at| comment[at..].starts_with(key) && is_own(at))?;
    Some(comment[at + key.len()..].trim_ascii_start())
}

/// `+0.31/15`, `31/15` or OpenBench's `+0.31 15/21` at the start, or after a line in brackets or a clock.
fn score_and_depth(mut text: &[u8]) -> Option<Reading> {
    while let [opener @ (b'(' | b'['), ..] = text {
        text =
            text[memchr::memchr(if *opener == b'(' { b')' } else { b']' }, text)? + 1..].trim_ascii_start();
    }
    let (score, rest) = value(text, b".,")?;
    let after_score = rest.trim_ascii_start();
    let digits = run(after_score, 0, |b| b.is_ascii_digit());
    let after_slash = after_score[digits..].strip_prefix(b"/")?.trim_ascii_start();
    let depth = integer(if digits > 0 { after_score } else { after_slash });
    // People write 1/2 and 4.5/6 too, but most programs write a sign, or else two decimals.
    let written = &text[..text.len() - rest.len()];
    let is_weak =
        !matches!(written, [b'+' | b'-' | b'M' | b'#', ..] | [.., b'.' | b',', _, _] | b"0" | b"0.0");
    let is_whole = matches!(score, RawScore::Whole(_));
    // A FEN or a date goes on where a depth would end.
    let after_depth = after_slash.get(run(after_slash, 0, |b| b.is_ascii_digit()));
    let goes_on = after_depth.is_some_and(|&b| b == b'/' || b.is_ascii_alphabetic());
    let is_plausible = match (digits > 0, is_whole) {
        (true, _) => !is_weak && !is_whole,
        (false, true) => !(is_weak && goes_on),
        (false, false) => !is_weak,
    };
    (is_plausible && after_slash.first()?.is_ascii_digit()).then_some(Reading {
        form: Form::ScoreAndDepth,
        value: score,
        depth,
        is_weak,
    })
}
