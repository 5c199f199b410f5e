//! A score or a result as a table writes it, and its value once the unit or the coding is known.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::chess::tokens;
use crate::data::scores::{self, RawScore};
use crate::data::store::score;

/// EPD counts the plies of a mate down from here.
pub(in crate::data) const EPD_MATE: u32 = 32_767;

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum ScoreUnit {
    Centipawns,
    Pawns,
    /// What Stockfish's training data counts in.
    Stockfish,
}

impl ScoreUnit {
    pub(crate) const NAMES: [&str; 3] = ["centipawns", "pawns", "stockfish"];
    const STOCKFISH_PAWN: f64 = 208.0;

    pub(in crate::data) fn to_centipawns(self, value: f64) -> f64 {
        match self {
            Self::Centipawns => value,
            Self::Pawns => 100.0 * value,
            Self::Stockfish => 100.0 * value / Self::STOCKFISH_PAWN,
        }
    }

    pub(super) fn in_words(self) -> &'static str {
        ["centipawns", "pawns", "Stockfish's units, 208 to the pawn"][self as usize]
    }
}

impl fmt::Display for ScoreUnit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.in_words())
    }
}

/// The numbers for a win, a draw and a loss.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) enum ResultCoding {
    #[serde(rename = "1/0.5/0")]
    Points,
    #[serde(rename = "2/1/0")]
    HalfPoints,
    #[serde(rename = "1/0/-1")]
    Signed,
}

impl ResultCoding {
    pub(crate) const NAMES: [&str; 3] = ["1/0.5/0", "2/1/0", "1/0/-1"];
}

impl fmt::Display for ResultCoding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(Self::NAMES[*self as usize])
    }
}

/// A cell without the quotes and brackets around it; empty if it says that its value is unknown.
pub(super) fn bare(cell: &str) -> &str {
    let cell = cell.trim_matches(|c: char| c.is_whitespace() || "\"'[];\x1a".contains(c));
    let is_unknown = ["*", "?", "-", "na", "n/a", "nan", "null", "none"]
        .iter()
        .any(|word| cell.eq_ignore_ascii_case(word));
    if is_unknown { "" } else { cell }
}

fn number(text: &str) -> Option<f64> {
    text.replace(',', ".").parse().ok().filter(|number: &f64| number.is_finite())
}

/// How a cell with Lichess's `[%eval 0.12]` starts, once it is [`bare`].
pub(super) const EVAL_COMMAND: &str = "%eval";

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum ScoreCell {
    /// With how many digits follow its point or comma.
    Number(f64, usize),
    /// Negative for a loss. Zero has no sign: the side to move is mated.
    MateIn(i32),
}

impl ScoreCell {
    pub(super) fn parse(text: &str) -> Option<Self> {
        if let Some(command) = text.strip_prefix(EVAL_COMMAND) {
            // A depth may follow the score.
            return Self::parse(command.split(',').next()?.trim());
        }
        if let Some((RawScore::Mate { distance, is_loss, .. }, [] | b".0")) =
            scores::value(text.as_bytes(), b"")
        {
            return Some(Self::MateIn(distance as i32 * if is_loss { -1 } else { 1 }));
        }
        Some(Self::Number(
            number(text)?,
            text.split_once(['.', ',']).map_or(0, |(_, decimals)| decimals.len()),
        ))
    }
}

/// The store's score for whole centipawns, among which Tercet and EPD each have a range for mates.
pub(super) fn stored_score(centipawns: i32) -> Option<i16> {
    let in_epd = EPD_MATE.checked_sub(centipawns.unsigned_abs()).filter(|&plies| plies < 700);
    let moves = score::moves_to_mate(centipawns).or(in_epd.map(|plies| plies.div_ceil(2)));
    let mate = moves.map(|moves| score::mate_in(moves) * centipawns.signum() as i16);
    (centipawns != i32::from(score::VALUE_NONE)).then(|| mate.unwrap_or(score::centipawns(centipawns)))
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum ResultCell {
    /// One that some [`ResultCoding`] has.
    Number(f64),
    /// 1, 0 or -1, in a notation that says it is White's.
    ForWhite(i32),
    /// 1 or -1, in a word that does not say whose it is.
    Word(i32),
}

impl ResultCell {
    pub(super) fn parse(text: &str) -> Option<Self> {
        if let Some(number) = number(text) {
            return [-1.0, 0.0, 0.5, 1.0, 2.0].contains(&number).then_some(Self::Number(number));
        }
        Some(match &*text.to_ascii_lowercase() {
            "white" => Self::ForWhite(1),
            "black" => Self::ForWhite(-1),
            "draw" | "=" => Self::ForWhite(0),
            "win" => Self::Word(1),
            "loss" => Self::Word(-1),
            _ => {
                let (outcome, _) =
                    tokens::marker(format!("{text}\n").as_bytes()).filter(|it| it.1 == text.len())?;
                Self::ForWhite(outcome?.winner().map_or(0, |winner| winner.fold_wb(1, -1)))
            }
        })
    }

    /// 1 for a win, 0 for a draw and -1 for a loss, unless `coding` has no such number.
    pub(super) fn sign(self, coding: Option<ResultCoding>) -> Option<i32> {
        match self {
            Self::ForWhite(sign) | Self::Word(sign) => Some(sign),
            Self::Number(number) => {
                let codes = [[0.0, 0.5, 1.0], [0.0, 1.0, 2.0], [-1.0, 0.0, 1.0]][coding? as usize];
                codes.iter().position(|&code| code == number).map(|index| index as i32 - 1)
            }
        }
    }
}
