//! The one rule for a file that a user names as output, and the writing of it.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::{env, fmt};

use anyhow::{Context, Result, ensure};
use same_file::Handle;
use tempfile::NamedTempFile;

use super::files;

/// Extensions that promise a format. Any other, or none, promises nothing.
const KNOWN_EXTENSIONS: &str = "7z arrow bf bin binpack bmp br bullet bulletformat bz2 bzip2 cbh cbv ckpt \
    csv data db doc docx engine epd eps feather fen gguf gif gz gzip h5 hdf5 htm html ipynb jpeg jpg js json \
    jsonl keras lz lz4 lzma marlin marlinformat mat md mlmodel msgpack ndjson nnue npy npz ods onnx parquet \
    pb pdf pgn pickle pkl plain png ps psv pt pth py rar rtf safetensors sfen si4 si5 sqlite store svg tar \
    tbz tbz2 tex tflite tgz tif tiff toml tsv txt txz tzst vf viri viriformat webp xls xlsx xml xz yaml yml \
    z zip zipx zst zstd";
const STANDARD_OUTPUT: [&str; 3] = ["-", "/dev/stdout", "/dev/fd/1"];
/// As many as Linux follows.
const MOST_LINKS: usize = 40;

/// What a command writes.
#[derive(Clone, Copy)]
pub(crate) struct Format {
    /// The extensions that may name it.
    pub(crate) extensions: &'static [&'static str],
    /// Whether `--resume` can go on from such a file.
    pub(crate) is_resumable: bool,
}

#[derive(Debug, Clone, PartialEq)]
enum Target {
    StandardOutput,
    /// A pipe or a device.
    Stream,
    /// Where the name leads, after any symbolic links.
    File(PathBuf),
}

/// An output that may be written.
#[derive(Debug, Clone)]
pub(crate) struct Destination {
    name: PathBuf,
    target: Target,
    may_exist: bool,
}

impl Destination {
    /// Refuses a folder, one of the `inputs`, a name that promises another format and, unless it
    /// `may_exist`, a file that holds something.
    pub(crate) fn new(name: &Path, format: Format, may_exist: bool, inputs: &[PathBuf]) -> Result<Self> {
        let shown = name.display();
        let is_folder = name.is_dir() || name.to_string_lossy().ends_with(std::path::is_separator);
        ensure!(!is_folder, "{shown} is a folder: give a file's name");
        let destination = Self { may_exist, ..Self::unchecked(name) };
        if let Some(file) = destination.file() {
            ensure_no_input(name, inputs)?;
            ensure!(!file.is_symlink(), "{shown} is a loop of links");
        }
        let extension = destination.extension();
        ensure!(
            format.extensions.contains(&&*extension) || KNOWN_EXTENSIONS.split(' ').all(|it| it != extension),
            "{shown} would not be a .{extension} file: this command writes .{}",
            format.extensions.join(" or .")
        );
        let resume = if format.is_resumable { "--resume to go on or " } else { "" };
        ensure!(
            !destination.is_in_the_way(),
            "{shown} exists: add {resume}--overwrite to replace it, or name another file"
        );
        Ok(destination)
    }

    /// For a file that is the program's own to rewrite.
    pub(crate) fn unchecked(name: &Path) -> Self {
        let target = if STANDARD_OUTPUT.iter().any(|it| name == Path::new(it)) {
            Target::StandardOutput
        } else if name.metadata().is_ok_and(|found| !found.is_file()) {
            Target::Stream
        } else {
            let follow =
                |path: PathBuf, _| path.read_link().map(|to| files::parent(&path).join(to)).unwrap_or(path);
            Target::File((0..MOST_LINKS).fold(name.to_owned(), follow))
        };
        Self { name: name.into(), target, may_exist: true }
    }

    /// As the user wrote it.
    pub(crate) fn name(&self) -> &Path {
        &self.name
    }

    /// In lower case; empty if there is none.
    pub(crate) fn extension(&self) -> String {
        self.name.extension().unwrap_or_default().to_string_lossy().to_lowercase()
    }

    pub(crate) fn is_standard_output(&self) -> bool {
        self.target == Target::StandardOutput
    }

    /// The regular file that it is or will be.
    pub(crate) fn file(&self) -> Option<&Path> {
        if let Target::File(path) = &self.target { Some(path) } else { None }
    }

    /// [`file`](Self::file), for a job that reads its output back.
    pub(crate) fn regular_file(&self) -> Result<&Path> {
        self.file().with_context(|| format!("a job is resumed from a regular file, and {self} is not one"))
    }

    /// A folder for temporary files as large as the output.
    pub(crate) fn scratch(&self) -> PathBuf {
        self.file().map_or_else(env::temp_dir, |path| files::parent(path).into())
    }

    fn is_in_the_way(&self) -> bool {
        !self.may_exist && self.file().is_some_and(files::holds_something)
    }

    pub(crate) fn cannot_write(&self) -> String {
        format!("cannot write {self}")
    }

    /// Opens what is no regular file.
    pub(crate) fn open_stream(&self) -> Result<File> {
        let opened = match self.target {
            Target::StandardOutput => Handle::stdout().and_then(|handle| handle.as_file().try_clone()),
            _ => File::options().append(true).open(&self.name),
        };
        opened.with_context(|| self.cannot_write())
    }

    /// Starts to write. A regular file stays as it was until the new one is whole.
    pub(crate) fn create(&self) -> Result<PendingFile<'_>> {
        let sink = match self.file() {
            Some(path) => Sink::Partial(files::partial_beside(path)?, path),
            None => Sink::Stream(self.open_stream()?),
        };
        Ok(PendingFile { destination: self, sink })
    }

    pub(crate) fn write(&self, bytes: &[u8]) -> Result<()> {
        let pending = self.create()?;
        pending.file().write_all(bytes).with_context(|| self.cannot_write())?;
        pending.finish()
    }
}

impl fmt::Display for Destination {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_standard_output() { f.write_str("standard output") } else { self.name.display().fmt(f) }
    }
}

/// Fails if the file `output` is one of the `inputs`, under any name or as standard input.
pub(crate) fn ensure_no_input(output: &Path, inputs: &[PathBuf]) -> Result<()> {
    // Opening a pipe would wait for its writer.
    let handle = |path: &Path| path.is_file().then(|| Handle::from_path(path).ok()).flatten();
    let Some(own) = handle(output) else { return Ok(()) };
    let is_own = |input: &PathBuf| {
        let other = if input == Path::new("-") { Handle::stdin().ok() } else { handle(input) };
        other.is_some_and(|other| other == own)
    };
    ensure!(!inputs.iter().any(is_own), "{} is an input: name another output", output.display());
    Ok(())
}

enum Sink<'a> {
    Stream(File),
    /// With the name that it is to take.
    Partial(NamedTempFile, &'a Path),
}

/// An output that is being written. Dropped unfinished, it leaves no file.
pub(crate) struct PendingFile<'a> {
    destination: &'a Destination,
    sink: Sink<'a>,
}

impl PendingFile<'_> {
    pub(crate) fn file(&self) -> &File {
        match &self.sink {
            Sink::Stream(file) => file,
            Sink::Partial(partial, _) => partial.as_file(),
        }
    }

    pub(crate) fn finish(self) -> Result<()> {
        let Self { destination, sink: Sink::Partial(partial, path) } = self else { return Ok(()) };
        ensure!(
            !destination.is_in_the_way(),
            "something else wrote {destination} meanwhile, and that is kept"
        );
        if let Ok(old) = fs::metadata(path) {
            // Not every file system has permissions.
            let _ = partial.as_file().set_permissions(old.permissions());
        }
        files::commit(partial, path)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const TEXT: Format = Format { extensions: &["txt"], is_resumable: false };

    #[test]
    fn a_file_that_appears_during_the_work_is_kept() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a.txt");
        let destination = Destination::new(&path, TEXT, false, &[]).unwrap();
        let pending = destination.create().unwrap();
        fs::write(&path, "theirs").unwrap();
        assert!(pending.finish().unwrap_err().to_string().contains("meanwhile"));
        assert_eq!(fs::read_to_string(path).unwrap(), "theirs");
    }

    #[test]
    fn what_a_killed_writer_left_is_swept_up_and_a_live_ones_is_not() {
        let folder = tempfile::tempdir().unwrap();
        let [killed, live, next] =
            ["a", "b", "c"].map(|name| Destination::unchecked(&folder.path().join(name)));
        let Sink::Partial(partial, _) = killed.create().unwrap().sink else { panic!("no regular file") };
        let (file, left) = partial.keep().unwrap();
        file.unlock().unwrap();
        fs::write(folder.path().join(".partial-tercet-notes.txt"), "mine").unwrap();
        let pending = live.create().unwrap();
        next.write(b"c").unwrap();
        pending.finish().unwrap();
        assert_eq!((left.exists(), fs::read_dir(folder.path()).unwrap().count()), (false, 3));
    }
}
