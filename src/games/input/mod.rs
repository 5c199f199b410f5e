//! From the paths that a user names to streams of bytes: folders, archives, compression, pipes.

mod archive;
mod foreign;
mod stream;

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use indicatif::ProgressBar;

use super::store;
use stream::{ReadText, Unpacker};

const PGN_EXTENSIONS: [&str; 9] = ["pgn", "gz", "gzip", "bz2", "zst", "zstd", "zip", "tgz", "tar"];

/// One file to read.
pub(super) struct Input {
    pub(super) name: String,
    pub(super) origin: Origin,
    /// Which of the user's paths it came from.
    pub(super) argument: usize,
    /// Its size, or zero for a pipe.
    pub(super) bytes: u64,
}

/// Where an input's bytes are.
pub(super) enum Origin {
    Store(PathBuf),
    File(PathBuf),
    StandardInput,
    Embedded(&'static [u8]),
}

impl Input {
    pub(super) fn embedded(name: &str, bytes: &'static [u8]) -> Self {
        Self {
            name: name.to_owned(),
            origin: Origin::Embedded(bytes),
            argument: 0,
            bytes: bytes.len() as u64,
        }
    }

    pub(super) fn file(path: &Path, argument: usize) -> Result<Self> {
        let name = path.display().to_string();
        if name == "-" {
            return Ok(Self {
                name: "standard input".to_owned(),
                origin: Origin::StandardInput,
                argument,
                bytes: 0,
            });
        }
        let metadata = fs::metadata(path).with_context(|| format!("cannot read {name}"))?;
        // A pipe cannot be looked into and then read again.
        let origin = if metadata.is_file() && is_store(path)? { Origin::Store } else { Origin::File };
        Ok(Self { name, origin: origin(path.to_owned()), argument, bytes: metadata.len() })
    }

    /// Hands each stream of text in the input to `read`, and returns the warnings.
    pub(super) fn unpack(
        &self,
        scratch: &Path,
        progress: &ProgressBar,
        read: ReadText,
    ) -> Result<Vec<String>> {
        let mut unpacker =
            Unpacker { read: &mut |name, stream| read(name, stream), scratch, warnings: Vec::new() };
        self.feed(&mut unpacker, progress)?;
        Ok(unpacker.warnings)
    }

    fn feed(&self, unpacker: &mut Unpacker, progress: &ProgressBar) -> Result<()> {
        match &self.origin {
            Origin::File(path) | Origin::Store(path) => {
                let file = File::open(path).with_context(|| format!("cannot read {}", self.name))?;
                if self.bytes > 0 && head(path)?.starts_with(archive::ZIP_MAGIC) {
                    return archive::read_zip(unpacker, &self.name, progress.wrap_read(file), 0);
                }
                unpacker.unpack(&self.name, &mut progress.wrap_read(file), 0)
            }
            Origin::StandardInput => unpacker.unpack(&self.name, &mut io::stdin(), 0),
            Origin::Embedded(bytes) => unpacker.unpack(&self.name, &mut progress.wrap_read(*bytes), 0),
        }
    }
}

fn head(path: &Path) -> Result<Vec<u8>> {
    let mut head = Vec::new();
    let read = File::open(path).and_then(|file| file.take(512).read_to_end(&mut head));
    read.with_context(|| format!("cannot read {}", path.display()))?;
    Ok(head)
}

/// Whether a file starts as a store does, however soon it ends.
pub(super) fn is_store(path: &Path) -> Result<bool> {
    let head = head(path)?;
    Ok(head.starts_with(store::MAGIC) || head.len() > 1 && store::MAGIC.starts_with(&head))
}

/// Whether a file in a folder or an archive is meant to be read: by its name, or else by its start.
fn holds_games(name: &str, head: &[u8]) -> bool {
    let extension = name.rsplit_once('.').map(|(_, end)| end.to_ascii_lowercase()).unwrap_or_default();
    PGN_EXTENSIONS.contains(&extension.as_str())
        || stream::is_compressed(head)
        || foreign::describe(name, head).is_none() && super::pgn::has_tags(head)
}

/// Hidden files, and the resource forks that macOS adds to archives.
fn is_hidden(name: &str) -> bool {
    name.split(['/', '\\'])
        .any(|part| part == "__MACOSX" || part.starts_with('.') && !matches!(part, "." | ".."))
}

/// The inputs that paths stand for, and warnings about what their folders hold besides.
#[derive(Default)]
pub(super) struct Inputs {
    pub(super) files: Vec<Input>,
    pub(super) warnings: Vec<String>,
}

impl Inputs {
    /// A folder stands for the PGN files and stores in and below it, in order of name.
    pub(super) fn find(paths: &[PathBuf]) -> Result<Self> {
        ensure!(!paths.is_empty(), "no games: name a PGN file, a folder or a store");
        let pipes = paths.iter().filter(|path| *path == Path::new("-")).count();
        ensure!(pipes <= 1, "standard input (-) can be read only once");
        let mut inputs = Self::default();
        for (argument, path) in paths.iter().enumerate() {
            if path.is_dir() && path != Path::new("-") {
                let before = inputs.files.len();
                inputs.walk(path, argument, &mut HashSet::new())?;
                if inputs.files.len() == before {
                    inputs
                        .warnings
                        .push(format!("the folder {} holds no PGN files or stores", path.display()));
                }
            } else {
                inputs.files.push(Input::file(path, argument)?);
            }
        }
        Ok(inputs)
    }

    fn walk(&mut self, folder: &Path, argument: usize, visited: &mut HashSet<PathBuf>) -> Result<()> {
        let unreadable = || format!("cannot read {}", folder.display());
        // Links can lead in a circle.
        if !visited.insert(folder.canonicalize().with_context(unreadable)?) {
            return Ok(());
        }
        let entries =
            fs::read_dir(folder).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
        let mut paths: Vec<PathBuf> = entries.with_context(unreadable)?;
        paths.sort();
        for path in paths {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            if is_hidden(&name) {
                continue;
            } else if path.is_dir() {
                self.walk(&path, argument, visited)?;
                continue;
            }
            match if path.is_file() {
                head(&path)
            } else {
                Err(anyhow::anyhow!("{} is not a file", path.display()))
            } {
                Ok(head) if head.starts_with(store::MAGIC) || holds_games(&name, &head) => {
                    self.files.push(Input::file(&path, argument)?);
                }
                Ok(head) => self.warnings.extend(foreign::of_games(&path.display().to_string(), &head)),
                Err(error) => self.warnings.push(format!("{error:#}")),
            }
        }
        Ok(())
    }
}
