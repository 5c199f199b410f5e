//! Tells by its name and first bytes what a file holds: something to read, or what is mistaken for it.

use super::compression::Compression;
use crate::chess::text;
use crate::data::binary::{self, BinaryFormat};
use crate::data::{Filters, pgn, positions, store, table};
use crate::support::files;

/// How much of a file's start shows what it is.
pub(super) const HEAD_BYTES: usize = 512;
const PACKED: [&str; 16] = [
    "gz", "gzip", "bz2", "zst", "zstd", "xz", "lzma", "zip", "zipx", "7z", "tar", "tgz", "tbz", "tbz2",
    "txz", "tzst",
];

/// Which files of a folder or an archive are read.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::data) enum FileFilter {
    /// PGN, tables of positions with scores or results, and the binary formats.
    Games,
    Pgn,
    /// Lists of positions.
    Positions,
    /// PGN and lists of positions.
    Openings,
}

fn has_packed_name(name: &str) -> bool {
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

impl FileFilter {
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
            other if BinaryFormat::of_extension(other).is_some() => self == Self::Games,
            _ => has_packed_name(name) && !(self == Self::Positions && name.to_lowercase().contains(".pgn.")),
        }
    }

    pub(super) fn is_in_head(self, name: &str, head: &[u8]) -> bool {
        let is_pgn = || describe(name, head).is_none() && pgn::has_tags(head);
        // Such a file is opened for the message that it gives.
        let is_wide_pgn = files::has_wide_text(head) && pgn::has_tags(&ascii_of(head));
        Compression::of(head).is_some() && !has_packed_name(name)
            || is_wide_pgn && self != Self::Positions
            || match self {
                Self::Games => {
                    is_pgn() || table::starts_labelled(head) || BinaryFormat::of_head(head).is_some()
                }
                Self::Pgn => is_pgn(),
                Self::Positions => positions::starts_list(head),
                Self::Openings => is_pgn() || positions::starts_list(head),
            }
    }
}

fn extension(name: &str) -> String {
    name.rsplit_once('.').map(|(_, end)| end.to_ascii_lowercase()).unwrap_or_default()
}

/// The binary format that a name promises, under any packing.
pub(super) fn binary_name(name: &str) -> Option<BinaryFormat> {
    let name = name.to_ascii_lowercase();
    BinaryFormat::of_extension(name.rsplit('.').find(|part| !PACKED.contains(part))?)
        .filter(|_| name.contains('.'))
}

/// What to say of a sound file that may well hold games, but is packed in a way that is not read.
pub(super) fn packing(name: &str, head: &[u8]) -> Option<String> {
    let what = match head {
        [b'R', b'a', b'r', b'!', ..] => "a RAR archive",
        [0x04, 0x22, 0x4d, 0x18, ..] => "an LZ4 file",
        [0x1f, 0x9d, ..] => "packed with compress",
        [b'L', b'Z', b'I', b'P', 1, ..] => "an lzip file",
        _ if head.starts_with(store::MAGIC) => {
            return Some(format!("{name} is a game store, which is read only as games and as a plain file"));
        }
        _ => return None,
    };
    Some(format!(
        "{name} is {what}: unpack it first (gzip, zstd, bzip2, xz, zip, 7-Zip and tar are read directly)"
    ))
}

/// What to say of a file that holds chess, in a form that is not read.
pub(super) fn database(name: &str, head: &[u8]) -> Option<String> {
    if let Some(what) = table::other_kind(head) {
        return Some(format!("{name} is {what}"));
    }
    if binary::starts_stockfish_bin(head) {
        return Some(format!(
            "{name} is Stockfish's old training data of 40 bytes a position: make a .binpack of it with the \
             `convert` command of Stockfish's tools"
        ));
    }
    let program = match (head, extension(name).as_str()) {
        ([b'S', b'c', b'i', b'd', b'.', ..], _) => "Scid",
        _ if pgn::has_tags(head) => return None,
        (_, "si3" | "si4" | "sg4" | "sn4" | "si5" | "sg5" | "sn5") => "Scid",
        (_, "cbh" | "cbg" | "cba" | "cbp" | "cbt" | "cbv" | "cbz" | "cbf" | "cbone" | "2cbh" | "2cbg") => {
            "ChessBase"
        }
        ([0, 0, 0x2c | 0x24, 0, 0x2e, 1, ..], _) => "ChessBase",
        _ => return None,
    };
    Some(format!("{name} is a {program} database: export its games as PGN from the program that made it"))
}

/// [`database`] for a file in a folder or an archive. A database is a dozen, and one warning is enough.
pub(super) fn unread_database(name: &str, head: &[u8]) -> Option<String> {
    let is_companion =
        matches!(&*extension(name), "sg4" | "sn4" | "sg5" | "sn5" | "cbg" | "cba" | "cbp" | "cbt" | "2cbg");
    database(name, head).filter(|_| !is_companion)
}

/// What a file that holds no games seems to be.
pub(super) fn describe(name: &str, head: &[u8]) -> Option<String> {
    let text = String::from_utf8_lossy(&text::clean_head(head)).trim().to_ascii_lowercase();
    let what = if head.starts_with(b"%PDF") {
        "a PDF document, not PGN"
    } else if text.starts_with("{\\rtf") {
        "a rich-text document: save it as plain text"
    } else if text.starts_with('<') && ["html", "<head", "<body"].iter().any(|tag| text.contains(tag)) {
        "an HTML page, not PGN: download the file that the page links to"
    } else if text.starts_with("version https://git-lfs") {
        "a Git LFS pointer: fetch the file with git lfs pull"
    } else if text.starts_with("{\"") || text.starts_with("[{") {
        "JSON, not PGN: ask the site for PGN"
    } else if table::starts(head, &Filters::default()) {
        "a list of positions, of which none could be taken"
    } else if text.is_empty() {
        "empty"
    } else if text.chars().filter(|c| c.is_control() && !c.is_whitespace()).count() > 4 {
        "a binary file of no known format (--format names one)"
    } else {
        return None;
    };
    Some(format!("{name} is {what}"))
}
