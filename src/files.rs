//! Reading small text files as people save them, and writing files so that a crash loses nothing.

use std::fs::{self, File};
use std::io::{BufWriter, Read, Write};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use tempfile::NamedTempFile;

/// Files that are still being written start with this, so that what a crash left can be swept up.
pub(crate) const PARTIAL_PREFIX: &str = ".partial-";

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

/// Reads UTF-8, UTF-16 or Windows-1252 text, without its BOM and with every line end as `\n`.
pub(crate) fn read_text(path: &Path, limit: u64) -> Result<String> {
    Ok(decode_text(&read_bounded(path, limit)?))
}

/// The decoding step of [`read_text`].
pub(crate) fn decode_text(bytes: &[u8]) -> String {
    let guess = match bytes {
        [0, 1..=255, ..] => encoding_rs::UTF_16BE,
        [1..=255, 0, ..] => encoding_rs::UTF_16LE,
        _ if std::str::from_utf8(bytes).is_ok() => encoding_rs::UTF_8,
        _ => encoding_rs::WINDOWS_1252,
    };
    // A BOM overrules the guess.
    let (text, _, _) = guess.decode(bytes);
    text.replace(['\u{feff}', '\u{1a}'], "").replace("\r\n", "\n").replace('\r', "\n")
}

/// A file that takes its final name only once it is whole and on disk.
pub(crate) fn partial_beside(path: &Path) -> Result<NamedTempFile> {
    let mut builder = tempfile::Builder::new();
    builder.prefix(PARTIAL_PREFIX);
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
    fs::create_dir_all(parent(path))
        .and_then(|()| builder.tempfile_in(parent(path)))
        .with_context(|| format!("cannot write {}", path.display()))
}

/// Gives a file from [`partial_beside`] its final name.
pub(crate) fn commit(partial: NamedTempFile, path: &Path) -> Result<()> {
    let finish = || -> std::io::Result<()> {
        partial.as_file().sync_all()?;
        partial.persist(path)?;
        // Not every file system can sync a folder, and the file itself is already safe.
        let _ = File::open(parent(path)).and_then(|folder| folder.sync_all());
        Ok(())
    };
    finish().with_context(|| format!("cannot write {}", path.display()))
}

/// Replaces `path` with `bytes`, or leaves it as it was.
pub(crate) fn write_atomically(path: &Path, bytes: &[u8]) -> Result<()> {
    let partial = partial_beside(path)?;
    let mut writer = BufWriter::new(partial.as_file());
    writer
        .write_all(bytes)
        .and_then(|()| writer.flush())
        .with_context(|| format!("cannot write {}", path.display()))?;
    drop(writer);
    commit(partial, path)
}

fn parent(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_reads_alike_in_every_encoding() {
        let text = "a = \"é\"\r\nb\rc\n";
        let little: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
        let big: Vec<u8> = text.encode_utf16().flat_map(u16::to_be_bytes).collect();
        let forms = [
            text.as_bytes().to_vec(),
            [b"\xef\xbb\xbf", text.as_bytes()].concat(),
            [b"\xff\xfe", &little[..]].concat(),
            [b"\xfe\xff", &big[..]].concat(),
            little,
            big,
            b"a = \"\xe9\"\r\nb\rc\n".to_vec(),
        ];
        for form in forms {
            assert_eq!(decode_text(&form), "a = \"é\"\nb\nc\n");
        }
    }

    #[test]
    fn an_oversized_file_is_refused_by_name() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("big.txt");
        write_atomically(&path, &vec![b'x'; (1 << 20) + 1]).unwrap();
        let message = format!("{:#}", read_text(&path, 1 << 20).unwrap_err());
        assert!(message.contains("big.txt") && message.contains("1 MB"), "{message}");
    }
}
