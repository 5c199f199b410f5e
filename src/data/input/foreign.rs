//! Names the things that people mistake for PGN.

use crate::chess::text;
use crate::data::{pgn, store};

pub(super) fn extension(name: &str) -> String {
    name.rsplit_once('.').map(|(_, end)| end.to_ascii_lowercase()).unwrap_or_default()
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

/// What to say of a chess program's own database.
pub(super) fn database(name: &str, head: &[u8]) -> Option<String> {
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
    } else if text.split_whitespace().next().is_some_and(|word| word.matches('/').count() == 7) {
        "a list of positions, of which none could be taken"
    } else if text.is_empty() {
        "empty"
    } else if text.chars().filter(|c| c.is_control() && !c.is_whitespace()).count() > 4 {
        "a binary file, not PGN"
    } else {
        return None;
    };
    Some(format!("{name} is {what}"))
}
