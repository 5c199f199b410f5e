//! Files of positions to learn from: `FEN | score | result` lines, and EPD with `ce` or `c9`.

use std::borrow::Cow;

use shakmaty::{Chess, Color, KnownOutcome, Position};

use super::pgn;
use super::scores::{self, Form, GameScores, RawScore};
use super::store::score;
use super::summary::Reason;
use crate::chess::text::{self, excerpt};
use crate::chess::{parse_epd_line, parse_fen, split_fen};

/// How much of a text shows whether it is a list of positions.
pub(super) const HEAD_BYTES: usize = 4096;
/// EPD counts the plies of a mate down from here.
pub(super) const EPD_MATE: u32 = 32_767;
/// What Stockfish and its tools write for no score.
const NO_VALUE: i32 = 32_002;

/// A position with a score, a result or both.
pub(super) struct LabelledPosition {
    pub(super) position: Chess,
    pub(super) score: Option<GameScores>,
    pub(super) outcome: Option<KnownOutcome>,
}

/// The lines of a cleaned text that should each hold a position, with how many lines come before.
pub(super) fn lines(text: &[u8]) -> impl Iterator<Item = (usize, Cow<'_, str>)> {
    text.split(|&b| b == b'\n')
        .map(|line| line.strip_suffix(b"\x1a").unwrap_or(line).trim_ascii())
        .enumerate()
        .filter(|(_, line)| !matches!(line, [] | [b'#' | b';' | b'%', ..] | [b'/', b'/', ..]))
        .map(|(before, line)| (before, String::from_utf8_lossy(line)))
}

/// Whether one of the first lines of a file passes `test`, and none is a tag.
fn starts_with_line(head: &[u8], test: impl Fn(&str) -> bool) -> bool {
    let head = &head[..head.len().min(HEAD_BYTES)];
    lines(&text::clean_head(head)).take(5).any(|(_, line)| test(&line)) && !pgn::has_tags(head)
}

/// Whether a file that starts like this is a list of positions.
pub(super) fn starts_list(head: &[u8]) -> bool {
    starts_with_line(head, |line| {
        line.split_whitespace().next().is_some_and(|word| word.matches('/').count() >= 7)
    })
}

/// Whether it is a list of positions with something to learn from.
pub(super) fn starts_labelled_list(head: &[u8]) -> bool {
    starts_with_line(head, |line| read(line).is_ok())
}

/// Reads one line, or says why it gives nothing.
pub(super) fn read(line: &str) -> Result<LabelledPosition, (Reason, String)> {
    let bad_position = |error: anyhow::Error| (Reason::BadFen, format!("{error:#}"));
    let (position, form, score, outcome) = match columns(line) {
        Some((fen, score, result)) => {
            let position = parse_fen(fen).map_err(bad_position)?;
            let outcome = label(result, outcome, "a result: write 1.0, 0.5 or 0.0")?;
            (position, Form::PositionLine, centipawns(score)?, outcome)
        }
        None => {
            let record = parse_epd_line(line, 0).map_err(bad_position)?;
            // `c9` is a comment, and suites put other things in it.
            let outcome = outcome(&record.operands("c9").concat());
            let score = centipawns(&record.operands("ce").concat())?;
            (record.position, Form::Epd, score, outcome)
        }
    };
    if score.is_none() && outcome.is_none() {
        return Err((Reason::NoLabel, "the position has neither a score nor a result".to_owned()));
    }
    Ok(LabelledPosition {
        score: score.map(|score| GameScores::lone(form, position.turn(), score)),
        position,
        outcome,
    })
}

/// The FEN, the score and the result of a line that has them in columns. A spreadsheet puts other
/// signs between them than `|`, and EPD has those too, but no score just after its position.
fn columns(line: &str) -> Option<(&str, &str, &str)> {
    let at = line.find(['|', ';', ',', '\t'])?;
    let (fen, separator, labels) = (&line[..at], &line[at..=at], &line[at + 1..]);
    let (score, result) = labels.split_once(separator).unwrap_or((labels, ""));
    let is_bare_fen = || {
        fen.trim().contains(' ')
            && split_fen(fen.trim_matches('"'), None).is_ok_and(|(_, rest)| rest.is_empty())
    };
    let is_score = || scores::value(score.trim_matches([' ', '"']).as_bytes(), b".").is_some();
    (separator == "|" || is_score() && is_bare_fen()).then_some((fen, score, result))
}

/// A field that may be left out, but must not be anything else than `expected`.
fn label<T>(
    field: &str,
    parse: impl Fn(&str) -> Option<T>,
    expected: &str,
) -> Result<Option<T>, (Reason, String)> {
    match field.trim_matches(|c: char| c.is_whitespace() || "\"[];,|".contains(c)) {
        "" | "*" | "?" | "-" => Ok(None),
        bare => parse(bare)
            .map(Some)
            .ok_or_else(|| (Reason::BadLabel, format!("\"{}\" is not {expected}", excerpt(bare)))),
    }
}

fn centipawns(field: &str) -> Result<Option<i16>, (Reason, String)> {
    // Tools that know only floats write 30.0. Any other decimals are more likely pawns.
    let parse =
        |text: &str| match scores::value(text.strip_suffix(".0").unwrap_or(text).as_bytes(), b"")? {
            (RawScore::Whole(NO_VALUE), []) => Some(None),
            (RawScore::Whole(number), []) => {
                let in_epd = EPD_MATE.checked_sub(number.unsigned_abs()).filter(|&plies| plies < 700);
                let moves = score::moves_to_mate(number).or(in_epd.map(|plies| plies.div_ceil(2)));
                Some(Some(moves.map_or(score::centipawns(number), |moves| {
                    score::mate_in(moves) * number.signum() as i16
                })))
            }
            (RawScore::Mate { distance: distance @ 1.., is_loss, .. }, []) => {
                Some(Some(score::mate_in(distance) * if is_loss { -1 } else { 1 }))
            }
            _ => None,
        };
    label(field, parse, "a score in whole centipawns").map(Option::flatten)
}

fn outcome(text: &str) -> Option<KnownOutcome> {
    match text.replace(',', ".").parse::<f32>() {
        Ok(0.5) => Some(KnownOutcome::Draw),
        Ok(points @ (0.0 | 1.0)) => Some(KnownOutcome::Decisive { winner: Color::from_white(points == 1.0) }),
        _ => pgn::outcome(format!("{text}\n").as_bytes()),
    }
}
