//! The binary formats of other trainers: bulletformat, viriformat and Stockfish's binpack.

mod binpack;
pub(super) mod bullet;
mod decode;
pub(super) mod viri;

use std::borrow::Cow;
use std::fmt;
use std::io::{self, BufRead};

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

use super::labelled::{Block, LabelledReader, OnGame};
use super::store::{Labels, score};
use super::table::ScoreUnit;

/// A block ends with the first record that takes it past this size.
const BLOCK_BYTES: usize = 1 << 18;

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum BinaryFormat {
    Bullet,
    Viri,
    Binpack,
}

impl BinaryFormat {
    pub(crate) const NAMES: [&str; 3] = ["bullet", "viri", "binpack"];

    /// Only binpack has a mark. The others are known by starting with legal chess.
    pub(super) fn of_head(head: &[u8]) -> Option<Self> {
        if head.starts_with(binpack::MAGIC) {
            Some(Self::Binpack)
        } else if bullet::starts(head) {
            Some(Self::Bullet)
        } else {
            viri::starts(head).then_some(Self::Viri)
        }
    }

    /// What the field calls files of each format.
    pub(crate) const EXTENSIONS: [(&str, Self); 5] = [
        ("bullet", Self::Bullet),
        ("data", Self::Bullet),
        ("vf", Self::Viri),
        ("viri", Self::Viri),
        ("binpack", Self::Binpack),
    ];

    /// The format of a file that is to be read. Any program may call a file `.data`, so there the content decides.
    pub(super) fn of_extension(extension: &str) -> Option<Self> {
        let named = Self::EXTENSIONS.iter().find(|(name, _)| *name == extension && *name != "data");
        named.map(|&(_, format)| format)
    }

    /// The blocks of a stream. One that is cut short ends with `UnexpectedEof`, after its whole records.
    pub(super) fn blocks(self, mut stream: impl BufRead) -> impl Iterator<Item = io::Result<Block>> {
        let mut next = 1;
        let mut fault = None;
        let mut is_done = false;
        std::iter::from_fn(move || {
            let mut block = Block { bytes: Vec::new(), first: next };
            while !is_done && block.bytes.len() < BLOCK_BYTES {
                let whole = block.bytes.len();
                match self.copy_record(&mut stream, &mut block.bytes) {
                    Ok(true) => next += 1,
                    ended => {
                        block.bytes.truncate(whole);
                        (fault, is_done) = (ended.err(), true);
                    }
                }
            }
            if block.bytes.is_empty() { fault.take().map(Err) } else { Some(Ok(block)) }
        })
    }

    /// Returns whether there was one.
    fn copy_record(self, stream: &mut impl BufRead, out: &mut Vec<u8>) -> io::Result<bool> {
        if stream.fill_buf()?.is_empty() {
            return Ok(false);
        }
        match self {
            Self::Bullet => bullet::copy_record(stream, out)?,
            Self::Viri => viri::copy_game(stream, out)?,
            Self::Binpack => binpack::copy_chunk(stream, out)?,
        }
        Ok(true)
    }
}

impl fmt::Display for BinaryFormat {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(["bulletformat", "viriformat", "binpack"][*self as usize])
    }
}

/// A file in a binary format. The format defines whose its labels are, but not what a pawn is worth.
pub(super) struct BinaryFile {
    format: BinaryFormat,
    score_unit: ScoreUnit,
}

impl BinaryFile {
    pub(super) fn new(format: BinaryFormat, asked: Option<ScoreUnit>) -> Result<Self> {
        ensure!(asked != Some(ScoreUnit::Pawns), "{format} holds whole numbers, so its scores are not pawns");
        let usual =
            if format == BinaryFormat::Binpack { ScoreUnit::Stockfish } else { ScoreUnit::Centipawns };
        Ok(Self { format, score_unit: asked.unwrap_or(usual) })
    }
}

impl LabelledReader for BinaryFile {
    fn read(&self, block: &Block, visit: OnGame) -> Result<()> {
        match self.format {
            BinaryFormat::Bullet => bullet::read(block, visit),
            BinaryFormat::Viri => viri::read(block, visit),
            BinaryFormat::Binpack => binpack::read(block, visit)?,
        }
        Ok(())
    }

    fn in_centipawns<'a>(&self, labels: &'a Labels) -> Cow<'a, Labels> {
        if self.score_unit == ScoreUnit::Centipawns {
            return Cow::Borrowed(labels);
        }
        let mut converted = labels.clone();
        for score in
            converted.scores.iter_mut().flatten().filter(|score| score.abs() <= score::MAX_CENTIPAWNS)
        {
            *score = self.score_unit.to_centipawns((*score).into()).round() as i16;
        }
        Cow::Owned(converted)
    }

    fn describe(&self) -> String {
        match self.score_unit {
            ScoreUnit::Centipawns => self.format.to_string(),
            unit => format!("{}; scores in {unit}", self.format),
        }
    }

    fn unit(&self) -> &'static str {
        ["record", "game", "chunk"][self.format as usize]
    }
}

/// Whether a file starts like Stockfish's old `.bin`: 40 bytes a position, which end with its move, its ply, its result and a spare byte.
pub(super) fn starts_stockfish_bin(head: &[u8]) -> bool {
    let is_entry = |&[.., move_low, move_high, ply_low, ply_high, result, _]: &[u8; 40]| {
        let has_move = [move_low, move_high] != [0, 0];
        has_move && u16::from_le_bytes([ply_low, ply_high]) < 2000 && matches!(result as i8, -1..=1)
    };
    // The first bits are the side to move and the squares of the two kings.
    let has_kings = |entry: &[u8; 40]| {
        let bits = u16::from_le_bytes([entry[0], entry[1]]);
        (bits >> 1) % 64 != (bits >> 7) % 64
    };
    let entries = head.as_chunks().0;
    !entries.is_empty() && entries.iter().all(|entry| is_entry(entry) && has_kings(entry))
}
