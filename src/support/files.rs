//! Writing files so that a crash loses nothing. Reading comes from the engine, which needs it too.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use tempfile::NamedTempFile;

pub(crate) use tercet_engine::internal::support::files::*;

/// A file that is still being written is named by this and some random letters and digits.
const PARTIAL_PREFIX: &str = ".partial-tercet-";
const PARTIAL_LETTERS: usize = 6;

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

/// Opens or creates a file, and keeps what it holds. It is not opened for appending, because Windows
/// could then not shorten it.
pub(crate) fn open_to_extend(path: &Path) -> Result<File> {
    let folder = path.parent().map_or(Ok(()), fs::create_dir_all);
    let file =
        folder.and_then(|()| File::options().read(true).write(true).create(true).truncate(false).open(path));
    file.with_context(|| format!("cannot write {}", path.display()))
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
}
