//! The members of zip and tar archives.

use std::io::{self, BufRead, BufReader, Read, Seek};

use anyhow::{Context, Result};
use zip::ZipArchive;

use super::stream::{Stream, Unpacker, peek};
use super::{foreign, holds_games, is_hidden};
use crate::chess::text::excerpt;

pub(super) const ZIP_MAGIC: &[u8] = b"PK\x03\x04";
const TAR_BLOCK: u64 = 512;

/// Reads a member if it is one with games, and returns whether it was.
fn read_member(
    unpacker: &mut Unpacker,
    (archive, member): (&str, &str),
    reader: impl Read + Send,
    layers: usize,
) -> Result<bool> {
    let name = format!("{archive}: {}", excerpt(member));
    if is_hidden(member) || member.ends_with('/') {
        return Ok(false);
    }
    if holds_games(member, &[]) {
        return unpacker.unpack_decoded(&name, reader, layers).map(|()| true);
    }
    let Ok((head, whole)) = peek(reader) else { return Ok(false) };
    if holds_games(member, &head) {
        return unpacker.unpack_decoded(&name, whole, layers).map(|()| true);
    }
    unpacker.warnings.extend(foreign::of_games(&name, &head));
    Ok(false)
}

fn warn_unless(found: bool, unpacker: &mut Unpacker, name: &str) {
    if !found {
        unpacker.warnings.push(format!("the archive {name} holds no PGN files"));
    }
}

pub(super) fn read_zip(
    unpacker: &mut Unpacker,
    name: &str,
    file: impl Read + Seek + Send,
    layers: usize,
) -> Result<()> {
    let mut file = BufReader::new(file);
    let Ok(mut archive) = ZipArchive::new(&mut file) else {
        unpacker.warnings.push(format!("{name} is cut short or damaged; any games before that were read"));
        file.rewind().with_context(|| format!("cannot read {name}"))?;
        while read_local_member(unpacker, name, &mut file, layers)? {}
        return Ok(());
    };
    let mut found = false;
    for index in 0..archive.len() {
        let member = archive.name_for_index(index).and_then(Result::ok).unwrap_or_default().into_owned();
        match archive.by_index(index) {
            Ok(reader) => found |= read_member(unpacker, (name, &member), reader, layers)?,
            Err(error) => unpacker.warnings.push(format!("cannot read {name}: {}: {error}", excerpt(member))),
        }
    }
    warn_unless(found, unpacker, name);
    Ok(())
}

/// A partial download has no directory, but each member has a header of its own, and deflated data
/// marks its own end. Returns whether another member may follow.
fn read_local_member(
    unpacker: &mut Unpacker,
    name: &str,
    file: &mut (impl BufRead + Send),
    layers: usize,
) -> Result<bool> {
    let mut header = [0; 30];
    if file.read_exact(&mut header).is_err() || !header.starts_with(ZIP_MAGIC) {
        return Ok(false);
    }
    let field = |at: usize| usize::from(u16::from_le_bytes([header[at], header[at + 1]]));
    let (flags, method, size, name_length) = (field(6), field(8), field(18) | field(20) << 16, field(26));
    let mut names = vec![0; name_length + field(28)];
    if file.read_exact(&mut names).is_err() {
        return Ok(false);
    }
    let mut data: Box<dyn Read + Send> = match method {
        0 => Box::new(file.by_ref().take(size as u64)),
        8 => Box::new(flate2::bufread::DeflateDecoder::new(file.by_ref())),
        _ => return Ok(false),
    };
    read_member(unpacker, (name, &String::from_utf8_lossy(&names[..name_length])), &mut data, layers)?;
    let drained = io::copy(&mut data, &mut io::sink()).is_ok();
    drop(data);
    // Bit 3: the sizes follow the data.
    Ok(drained && (flags & 8 == 0 || file.read_exact(&mut [0; 16]).is_ok()))
}

pub(super) fn is_tar(head: &[u8]) -> bool {
    matches!(head.get(257..263), Some(b"ustar\0" | b"ustar ")) && head.contains(&0)
}

pub(super) fn read_tar(unpacker: &mut Unpacker, name: &str, stream: Stream, layers: usize) -> Result<()> {
    let text =
        |field: &[u8]| String::from_utf8_lossy(field).split('\0').next().unwrap_or_default().to_owned();
    let (mut header, mut found) = ([0; TAR_BLOCK as usize], false);
    let is_whole = loop {
        if stream.read_exact(&mut header).is_err() {
            break false;
        }
        let size = match header[124] {
            // Members of 8 GiB and more state their size in binary.
            0x80 => Some(header[130..136].iter().fold(0, |size, &byte| size << 8 | u64::from(byte))),
            _ => u64::from_str_radix(text(&header[124..136]).trim(), 8).ok(),
        };
        let Some(size) = size.filter(|_| is_tar(&header)) else { break header == [0; TAR_BLOCK as usize] };
        let mut member = (&mut *stream).take(size);
        if matches!(header[156], 0 | b'0') {
            found |= read_member(unpacker, (name, &text(&header[..100])), &mut member, layers)?;
        }
        member.set_limit(member.limit() + size.next_multiple_of(TAR_BLOCK) - size);
        io::copy(&mut member, &mut io::sink()).with_context(|| format!("cannot read {name}"))?;
    };
    if !is_whole {
        unpacker.warnings.push(format!("{name} is cut short or damaged; any games before that were read"));
    }
    warn_unless(found, unpacker, name);
    Ok(())
}
