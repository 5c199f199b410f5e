//! Which files of a folder or an archive are meant to be read.

use super::compression::Compression;
use super::foreign::{self, extension};
use crate::data::{pgn, positions};
use crate::support::files;

/// How much of a file's start shows what it is.
pub(super) const HEAD_BYTES: usize = 512;
const PACKED: [&str; 16] = [
    "gz", "gzip", "bz2", "zst", "zstd", "xz", "lzma", "zip", "zipx", "7z", "tar", "tgz", "tbz", "tbz2",
    "txz", "tzst",
];

/// What a reader is after.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::data) enum Sought {
    /// PGN, and positions with a score or a result.
    Games,
    Pgn,
    /// Lists of positions.
    Positions,
    /// PGN and lists of positions.
    Openings,
}

pub(in crate::data) fn has_packed_name(name: &str) -> bool {
    PACKED.contains(&extension(name).as_str())
}

/// Hidden files, and the resource forks that macOS adds to archives.
pub(super) fn is_hidden(name: &str) -> bool {
    name.split(['/', '\\'])
        .any(|part| part == "__MACOSX" || part.starts_with('.') && !matches!(part, "." | ".."))
}

fn ascii_of(bytes: &[u8]) -> Vec<u8> {
    bytes.iter().copied().filter(|&byte| matches!(byte, 1..0x80)).collect()
}

impl Sought {
    pub(super) fn files(self) -> &'static str {
        match self {
            Self::Games | Self::Pgn => "PGN files",
            Self::Positions => "EPD files",
            Self::Openings => "PGN or EPD files",
        }
    }

    pub(super) fn is_in_name(self, name: &str) -> bool {
        match extension(name).as_str() {
            "pgn" => self != Self::Positions,
            "epd" | "fen" => matches!(self, Self::Positions | Self::Openings),
            _ => has_packed_name(name) && !(self == Self::Positions && name.to_lowercase().contains(".pgn.")),
        }
    }

    pub(super) fn is_in_head(self, name: &str, head: &[u8]) -> bool {
        let is_pgn = || foreign::describe(name, head).is_none() && pgn::has_tags(head);
        // Such a file is opened for the message that it gives.
        let is_wide_pgn = files::has_wide_text(head) && pgn::has_tags(&ascii_of(head));
        Compression::of(head).is_some() && !has_packed_name(name)
            || is_wide_pgn && self != Self::Positions
            || match self {
                Self::Games => is_pgn() || positions::starts_labelled_list(head),
                Self::Pgn => is_pgn(),
                Self::Positions => positions::starts_list(head),
                Self::Openings => is_pgn() || positions::starts_list(head),
            }
    }
}
