//! Reading small files, and text as people save it.

use std::fs::File;
use std::io::{self, Cursor, Read};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use encoding_rs::WINDOWS_1252;
use encoding_rs_io::DecodeReaderBytesBuilder;

/// Reads a whole file of at most `limit` bytes.
pub(crate) fn read_bounded(path: &Path, limit: u64) -> Result<Vec<u8>> {
    let read = || -> Result<Vec<u8>> {
        let file = File::open(path)?;
        let too_large = || format!("it is larger than the limit of {} MB", limit >> 20);
        ensure!(file.metadata()?.len() <= limit, too_large());
        let mut bytes = Vec::new();
        // Pipes and devices report no length.
        file.take(limit + 1).read_to_end(&mut bytes)?;
        ensure!(bytes.len() as u64 <= limit, too_large());
        Ok(bytes)
    };
    read().with_context(|| format!("cannot read {}", path.display()))
}

/// Reads the first bytes of a file.
pub fn read_head(path: &Path, length: usize) -> Result<Vec<u8>> {
    let peeked = File::open(path).and_then(|file| peek(file, length));
    Ok(peeked.with_context(|| format!("cannot read {}", path.display()))?.0)
}

/// The first bytes of a stream, and the whole stream again.
pub fn peek<R: Read>(mut reader: R, length: usize) -> io::Result<(Vec<u8>, impl Read + use<R>)> {
    let mut head = Vec::with_capacity(length);
    reader.by_ref().take(length as u64).read_to_end(&mut head)?;
    Ok((head.clone(), Cursor::new(head).chain(reader)))
}

/// Drops a BOM, turns the UTF-16 that it announces into UTF-8, and lets any other bytes through.
pub fn transcode_utf16<R: Read>(reader: R) -> impl Read + use<R> {
    DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(reader)
}

/// Each character with its length in bytes. A byte that is not UTF-8 is Latin-1, as Windows extends
/// it: PGN prescribes that, joined files mix the two, and detectors take its `½-½` for Shift JIS.
pub fn chars(bytes: &[u8]) -> impl Iterator<Item = (char, usize)> {
    let latin1 = |byte| WINDOWS_1252.decode_without_bom_handling(byte).0.chars().next().map(|c| (c, 1));
    bytes.utf8_chunks().flat_map(move |part| {
        part.valid().chars().map(|c| (c, c.len_utf8())).chain(part.invalid().chunks(1).filter_map(latin1))
    })
}

/// What to say of a file in which [`has_wide_text`] holds.
pub const WIDE_TEXT: &str = "holds UTF-32, or UTF-16 without a BOM, which is not read: save it as UTF-8";

/// Whether some letters in a row each have a zero byte beside them.
pub fn has_wide_text(bytes: &[u8]) -> bool {
    let is_wide = |pairs: &[u8]| pairs.chunks(2).all(|pair| matches!(pair, [0, b' '..=b'~']));
    memchr::memchr_iter(0, bytes).any(|at| bytes.get(at..at + 10).is_some_and(is_wide))
}

/// Reads UTF-8, Latin-1 or UTF-16 text, without its BOM and with every line end as `\n`.
pub fn read_text(path: &Path, limit: u64) -> Result<String> {
    let mut bytes = Vec::new();
    transcode_utf16(&read_bounded(path, limit)?[..]).read_to_end(&mut bytes)?;
    ensure!(!has_wide_text(&bytes), "{} {WIDE_TEXT}", path.display());
    let text: String =
        chars(&bytes).map(|(c, _)| c).filter(|c| !matches!(c, '\u{feff}' | '\u{1a}')).collect();
    Ok(text.replace("\r\n", "\n").replace('\r', "\n"))
}

#[cfg(test)]
mod tests {
    use std::fs;

    use tempfile::NamedTempFile;

    use super::*;

    #[test]
    fn text_reads_alike_in_every_encoding_or_is_refused() {
        let file = NamedTempFile::new().unwrap();
        let read = |bytes: &[u8]| {
            fs::write(&file, bytes).unwrap();
            read_text(file.path(), 100)
        };
        let text = "name = \"é\"\r\nb\rc\n";
        let little: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
        let big: Vec<u8> = text.encode_utf16().flat_map(u16::to_be_bytes).collect();
        let forms = [
            text.as_bytes().to_vec(),
            [b"\xef\xbb\xbf", text.as_bytes()].concat(),
            [b"\xff\xfe", &little[..]].concat(),
            [b"\xfe\xff", &big[..]].concat(),
            b"name = \"\xe9\"\r\nb\rc\n".to_vec(),
        ];
        for form in forms {
            assert_eq!(read(&form).unwrap(), "name = \"é\"\nb\nc\n");
        }
        for form in [little, big] {
            assert!(read(&form).unwrap_err().to_string().ends_with(WIDE_TEXT));
        }
    }

    #[test]
    fn an_oversized_file_is_refused_by_name() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("big.txt");
        fs::write(&path, vec![b'x'; (1 << 20) + 1]).unwrap();
        let message = format!("{:#}", read_text(&path, 1 << 20).unwrap_err());
        assert!(message.contains("big.txt") && message.contains("1 MB"), "{message}");
    }
}
