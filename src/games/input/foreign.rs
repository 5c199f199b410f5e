//! Names the things that people mistake for PGN.

const EXPORT: &str = "export its games as PGN from the program that made it";
const UNPACK: &str = "unpack it first (gzip, zstd, bzip2, zip and tar are read directly)";

fn extension(name: &str) -> String {
    name.rsplit_once('.').map(|(_, end)| end.to_ascii_lowercase()).unwrap_or_default()
}

/// A format that may well hold games, but that is not read.
fn container(name: &str, head: &[u8]) -> Option<String> {
    let (what, advice) = match (head, extension(name).as_str()) {
        ([0xfd, b'7', b'z', b'X', b'Z', ..], _) => ("an xz file", UNPACK),
        ([b'7', b'z', 0xbc, 0xaf, ..], _) => ("a 7-Zip archive", UNPACK),
        ([b'R', b'a', b'r', b'!', ..], _) => ("a RAR archive", UNPACK),
        ([0x04, 0x22, 0x4d, 0x18, ..], _) => ("an LZ4 file", UNPACK),
        ([b'S', b'c', b'i', b'd', b'.', ..], _) => ("a Scid database", EXPORT),
        _ if super::super::pgn::has_tags(head) => return None,
        (_, "si3" | "si4" | "sg4" | "sn4" | "si5" | "sg5" | "sn5") => ("a Scid database", EXPORT),
        (_, "cbh" | "cbg" | "cba" | "cbp" | "cbt" | "cbv" | "cbz" | "cbf" | "cbone" | "2cbh" | "2cbg") => {
            ("a ChessBase database", EXPORT)
        }
        ([0, 0, 0x2c, 0, 0x2e, 1, ..] | [0, 0, 0x24, 0, 0x2e, 1, ..], _) => ("a ChessBase database", EXPORT),
        _ => return None,
    };
    Some(format!("{name} is {what}: {advice}"))
}

/// A warning about a file in a folder or an archive, if its games are being passed over.
pub(super) fn of_games(name: &str, head: &[u8]) -> Option<String> {
    // A database is a dozen files, and one warning is enough.
    let is_companion =
        matches!(&*extension(name), "sg4" | "sn4" | "sg5" | "sn5" | "cbg" | "cba" | "cbp" | "cbt" | "2cbg");
    container(name, head).filter(|_| !is_companion)
}

/// What a file is, by its name and its start, if that is surely not text.
pub(super) fn binary(name: &str, head: &[u8]) -> Option<String> {
    let is_store = head.starts_with(crate::games::store::MAGIC);
    let store = || format!("{name} is a game store, which must be given as a plain file of its own");
    container(name, head).or_else(|| is_store.then(store))
}

/// What a file that holds no games seems to be.
pub(super) fn describe(name: &str, head: &[u8]) -> Option<String> {
    let text = String::from_utf8_lossy(&crate::chess::text::clean(head)).trim().to_ascii_lowercase();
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
        "a list of positions (FEN or EPD), not of games"
    } else if text.is_empty() {
        "empty"
    } else if text.chars().filter(|c| c.is_control() && !c.is_whitespace()).count() > 4 {
        "a binary file, not PGN"
    } else {
        return None;
    };
    Some(format!("{name} is {what}"))
}
