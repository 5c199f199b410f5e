//! The members of zip, 7-Zip and tar archives.

use std::io::{self, BufRead, BufReader, Read, Seek};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use sevenz_rust2::{ArchiveReader, Password};
use zip::ZipArchive;
use zip::result::ZipError;

use super::compression::MEMORY_LIMIT_KB;

const ZIP_MEMBER: &[u8] = b"PK\x03\x04";
const TAR_BLOCK: u64 = 512;

/// A file in an archive.
pub(super) enum Member<'a> {
    Open(&'a mut dyn Read),
    /// It is sound, but cannot be read for this reason.
    Unsupported(String),
    Damaged(String),
}

/// Takes a member and its name.
pub(super) type OnMember<'a> = &'a mut dyn FnMut(&str, Member) -> Result<()>;

/// An archive that is read from its end.
#[derive(Clone, Copy)]
pub(super) enum Indexed {
    Zip,
    SevenZip,
}

impl Indexed {
    pub(super) fn of(head: &[u8]) -> Option<Self> {
        match head {
            // A member, the end of an empty archive, or the marks of one that might have been split.
            [b'P', b'K', 3, 4, ..] | [b'P', b'K', 5, 6, ..] | [b'P', b'K', 7, 8, ..] => Some(Self::Zip),
            [b'P', b'K', b'0', b'0', b'P', b'K', ..] => Some(Self::Zip),
            [b'7', b'z', 0xbc, 0xaf, ..] => Some(Self::SevenZip),
            _ => None,
        }
    }

    /// Visits each member, and returns whether the archive is whole.
    pub(super) fn read(self, name: &str, file: impl Read + Seek, visit: OnMember) -> Result<bool> {
        match self {
            Self::Zip => read_zip(name, BufReader::new(file), visit),
            Self::SevenZip => read_seven_zip(name, BufReader::new(file), visit),
        }
    }
}

fn read_zip(name: &str, mut file: impl BufRead + Seek, visit: OnMember) -> Result<bool> {
    let mut archive = match ZipArchive::new(&mut file) {
        Ok(archive) => archive,
        Err(ZipError::UnsupportedArchive(why)) => bail!("cannot read {name} ({why}): unpack it first"),
        Err(_) => {
            file.rewind().with_context(|| format!("cannot read {name}"))?;
            while read_local_member(&mut file, visit)? {}
            return Ok(false);
        }
    };
    // The crate would show only the last of them.
    ensure!(!archive.has_duplicate_names(), "{name} holds several files of one name: unpack it first");
    for index in 0..archive.len() {
        let member = archive.name_for_index(index).and_then(Result::ok).unwrap_or_default().into_owned();
        match archive.by_index(index) {
            Ok(mut reader) => visit(&member, Member::Open(&mut reader))?,
            Err(error @ (ZipError::Io(_) | ZipError::InvalidArchive(_))) => {
                visit(&member, Member::Damaged(error.to_string()))?
            }
            Err(error) => visit(&member, Member::Unsupported(error.to_string()))?,
        }
    }
    Ok(true)
}

/// A partial download has no directory, but each member has a header of its own, and deflated data
/// marks its own end. Returns whether another member may follow.
fn read_local_member(file: &mut impl BufRead, visit: OnMember) -> Result<bool> {
    let mut header = [0; 30];
    if file.read_exact(&mut header).is_err() || !header.starts_with(ZIP_MEMBER) {
        return Ok(false);
    }
    let field = |at: usize| usize::from(u16::from_le_bytes([header[at], header[at + 1]]));
    let flags = field(6);
    let method = field(8);
    let size = field(18) | field(20) << 16;
    let name_length = field(26);
    let mut names = vec![0; name_length + field(28)];
    if file.read_exact(&mut names).is_err() {
        return Ok(false);
    }
    let mut data: Box<dyn Read> = match method {
        0 => Box::new(file.by_ref().take(size as u64)),
        8 => Box::new(flate2::bufread::DeflateDecoder::new(file.by_ref())),
        _ => return Ok(false),
    };
    visit(&String::from_utf8_lossy(&names[..name_length]), Member::Open(&mut data))?;
    let drained = io::copy(&mut data, &mut io::sink()).is_ok();
    drop(data);
    // Bit 3: the sizes follow the data.
    Ok(drained && (flags & 8 == 0 || file.read_exact(&mut [0; 16]).is_ok()))
}

fn read_seven_zip(name: &str, file: impl Read + Seek, visit: OnMember) -> Result<bool> {
    use sevenz_rust2::Error;
    let mut visited = Ok(());
    let opened = ArchiveReader::new_with_memory_limit(file, Password::empty(), MEMORY_LIMIT_KB as usize);
    let read = opened.and_then(|mut archive| {
        // With more threads it holds whole blocks in memory.
        archive.set_thread_count(1);
        archive.for_each_entries(|entry, mut reader| {
            if visited.is_ok() && !entry.is_directory() {
                visited = visit(entry.name(), Member::Open(&mut reader));
            }
            // The members of a block are one stream, so the next starts where this one ends.
            Ok(visited.is_ok() && io::copy(reader, &mut io::sink()).map(|_| true)?)
        })
    });
    visited?;
    match read {
        Ok(()) => Ok(true),
        Err(Error::Io(error, _)) if error.raw_os_error().is_some() => {
            Err(error).context(format!("cannot read {name}"))
        }
        Err(Error::UnsupportedCompressionMethod(method)) if !method.contains("AES") => {
            bail!("{name} is packed with {method}, which is not read: unpack it first")
        }
        Err(Error::PasswordRequired | Error::UnsupportedCompressionMethod(_)) => {
            bail!("{name} needs a password: unpack it first")
        }
        Err(
            error @ (Error::Unsupported(_)
            | Error::UnsupportedVersion { .. }
            | Error::ExternalUnsupported
            | Error::MaxMemLimited { .. }),
        ) => bail!("cannot read {name} ({error}): unpack it first"),
        Err(_) => Ok(false),
    }
}

/// Whether a file is one volume of an archive: `a.zip` or `a.z01` of a split zip, or `a.7z.001`.
pub(super) fn is_volume(path: &Path) -> bool {
    let name = path.to_string_lossy().to_lowercase();
    let has_sibling = |extension| path.with_extension(extension).exists();
    (name.ends_with(".zip") || name.ends_with(".z01")) && has_sibling("z01")
        || (name.ends_with(".7z.001") || name.ends_with(".zip.001")) && has_sibling("002")
}

pub(super) fn is_tar(head: &[u8]) -> bool {
    matches!(head.get(257..263), Some(b"ustar\0" | b"ustar ")) && head.contains(&0)
}

/// Visits each member, also of archives that were joined, and returns whether the last one is whole.
pub(super) fn read_tar(name: &str, stream: impl Read, visit: OnMember) -> Result<bool> {
    let mut archive = tar::Archive::new(stream.take(u64::MAX));
    archive.set_ignore_zeros(true);
    let mut end_of_members = 0;
    for entry in archive.entries().with_context(|| format!("cannot read {name}"))? {
        let mut entry = match entry {
            Ok(entry) => entry,
            Err(error) if error.raw_os_error().is_none() => return Ok(false),
            Err(error) => return Err(error).context(format!("cannot read {name}")),
        };
        let kind = entry.header().entry_type();
        let stored = if kind.is_gnu_sparse() { 0 } else { entry.size() };
        end_of_members = entry.raw_file_position().saturating_add(stored);
        if kind.is_file() || kind.is_contiguous() || kind.is_gnu_sparse() {
            let member = String::from_utf8_lossy(&entry.path_bytes()).into_owned();
            visit(&member, Member::Open(&mut entry))?;
        }
    }
    // A block of zeros ends it.
    Ok((u64::MAX - archive.into_inner().limit()).saturating_sub(end_of_members) >= TAR_BLOCK)
}
