//! Reading small text files as people save them, and writing files so that a crash loses nothing.

use std::fs::{self, File};
use std::io::{self, Cursor, Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use encoding_rs::WINDOWS_1252;
use encoding_rs_io::DecodeReaderBytesBuilder;
use tempfile::NamedTempFile;

/// A file that is still being written is named by this and some random letters and digits.
const PARTIAL_PREFIX: &str = ".partial-tercet-";
const PARTIAL_LETTERS: usize = 6;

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
pub(crate) fn read_head(path: &Path, length: usize) -> Result<Vec<u8>> {
    let peeked = File::open(path).and_then(|file| peek(file, length));
    Ok(peeked.with_context(|| format!("cannot read {}", path.display()))?.0)
}

/// The first bytes of a stream, and the whole stream again.
pub(crate) fn peek<R: Read>(mut reader: R, length: usize) -> io::Result<(Vec<u8>, impl Read + use<R>)> {
    let mut head = Vec::with_capacity(length);
    reader.by_ref().take(length as u64).read_to_end(&mut head)?;
    Ok((head.clone(), Cursor::new(head).chain(reader)))
}

/// Drops a BOM, turns the UTF-16 that it announces into UTF-8, and lets any other bytes through.
pub(crate) fn transcode_utf16<R: Read>(reader: R) -> impl Read + use<R> {
    DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(reader)
}

/// Each character with its length in bytes. A byte that is not UTF-8 is Latin-1, as Windows extends
/// it: PGN prescribes that, joined files mix the two, and detectors take its `½-½` for Shift JIS.
pub(crate) fn chars(bytes: &[u8]) -> impl Iterator<Item = (char, usize)> {
    let latin1 = |byte| WINDOWS_1252.decode_without_bom_handling(byte).0.chars().next().map(|c| (c, 1));
    bytes.utf8_chunks().flat_map(move |part| {
        part.valid().chars().map(|c| (c, c.len_utf8())).chain(part.invalid().chunks(1).filter_map(latin1))
    })
}

/// What to say of a file in which [`has_wide_text`] holds.
pub(crate) const WIDE_TEXT: &str =
    "holds UTF-32, or UTF-16 without a BOM, which is not read: save it as UTF-8";

/// Whether some letters in a row each have a zero byte beside them.
pub(crate) fn has_wide_text(bytes: &[u8]) -> bool {
    let is_wide = |pairs: &[u8]| pairs.chunks(2).all(|pair| matches!(pair, [0, b' '..=b'~']));
    memchr::memchr_iter(0, bytes).any(|at| bytes.get(at..at + 10).is_some_and(is_wide))
}

/// Reads UTF-8, Latin-1 or UTF-16 text, without its BOM and with every line end as `\n`.
pub(crate) fn read_text(path: &Path, limit: u64) -> Result<String> {
    let mut bytes = Vec::new();
    transcode_utf16(&read_bounded(path, limit)?[..]).read_to_end(&mut bytes)?;
    ensure!(!has_wide_text(&bytes), "{} {WIDE_TEXT}", path.display());
    let text: String =
        chars(&bytes).map(|(c, _)| c).filter(|c| !matches!(c, '\u{feff}' | '\u{1a}')).collect();
    Ok(text.replace("\r\n", "\n").replace('\r', "\n"))
}

fn is_partial(name: &str) -> bool {
    name.strip_prefix(PARTIAL_PREFIX)
        .is_some_and(|rest| rest.len() == PARTIAL_LETTERS && rest.chars().all(|c| c.is_ascii_alphanumeric()))
}

/// A file that takes its final name only once it is whole and on disk. Its writer holds a lock on it,
/// so those in the folder without one are what killed processes left, and are deleted.
pub(super) fn partial_beside(path: &Path) -> Result<NamedTempFile> {
    for other in entries(parent(path)) {
        if is_partial(&name_of(&other))
            && let Ok(file) = File::options().write(true).open(&other)
            && file.try_lock().is_ok()
        {
            let _ = fs::remove_file(other);
        }
    }
    let mut builder = tempfile::Builder::new();
    builder.prefix(PARTIAL_PREFIX).rand_bytes(PARTIAL_LETTERS);
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
    loop {
        let partial = fs::create_dir_all(parent(path))
            .and_then(|()| builder.tempfile_in(parent(path)))
            .with_context(|| format!("cannot write {}", path.display()))?;
        // Another process may have swept it up before the lock was taken.
        if partial.as_file().lock().is_err() || partial.path().exists() {
            return Ok(partial);
        }
    }
}

/// Gives a file from [`partial_beside`] its final name.
pub(super) fn commit(partial: NamedTempFile, path: &Path) -> Result<()> {
    let finish = || -> io::Result<()> {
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
    partial.as_file().write_all(bytes).with_context(|| format!("cannot write {}", path.display()))?;
    commit(partial, path)
}

/// Whether there is a file at `path`, and it is not empty.
pub(crate) fn holds_something(path: &Path) -> bool {
    path.metadata().is_ok_and(|file| file.len() > 0)
}

/// Deletes a file, if it is there.
pub(crate) fn remove(path: &Path) -> Result<()> {
    match fs::remove_file(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        other => other.with_context(|| format!("cannot delete {}", path.display())),
    }
}

/// The folder that a file is in.
pub(crate) fn parent(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// The last part of a path.
pub(crate) fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

/// What a folder holds, which is nothing if it cannot be read.
pub(crate) fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}

/// Each path's last part, with as many of its parents as tell it from the others.
pub(crate) fn short_names(paths: &[impl AsRef<Path>]) -> Vec<String> {
    let whole = |path: &Path| path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let paths: Vec<_> = paths.iter().map(|path| whole(path.as_ref())).collect();
    let name = |path: &Path| {
        let parts: Vec<_> = path.components().collect();
        let tail = |length: usize| parts[parts.len() - length..].iter().collect::<PathBuf>();
        let unique = |tail: &PathBuf| paths.iter().all(|other| other == path || !other.ends_with(tail));
        (1..=parts.len()).map(tail).find(unique).unwrap_or_else(|| path.to_owned()).display().to_string()
    };
    paths.iter().map(|path| name(path)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn runs_of_one_name_are_told_apart_by_their_parents() {
        let names = short_names(&["runs/a/seed1", "runs/b/seed1", "runs/b/seed2"]);
        assert_eq!(
            names.iter().map(Path::new).collect::<Vec<_>>(),
            ["a/seed1", "b/seed1", "seed2"].map(Path::new)
        );
    }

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
        write_atomically(&path, &vec![b'x'; (1 << 20) + 1]).unwrap();
        let message = format!("{:#}", read_text(&path, 1 << 20).unwrap_err());
        assert!(message.contains("big.txt") && message.contains("1 MB"), "{message}");
    }
}
