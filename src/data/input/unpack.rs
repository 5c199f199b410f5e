//! Takes the layers of packing off a stream, down to the texts in it.

use std::io::{self, Read, Seek};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};

use super::archive::{self, Indexed, Member, OnMember};
use super::compression::Compression;
use super::sniff::{self, FileFilter, HEAD_BYTES, is_hidden};
use crate::chess::text::excerpt;
use crate::data::binary::BinaryFormat;
use crate::data::store::UnfinishedStore;
use crate::data::summary::{SALVAGED, Warnings};
use crate::support::files::{self, peek};

/// Compressed files in archives in compressed files: more than people make, and an end to quines.
const MAX_LAYERS: usize = 6;

/// Reads a named text, which is no longer UTF-16, and returns whether it held what is wanted.
pub(in crate::data) type ReadText<'a> = &'a mut dyn FnMut(&str, &mut dyn Read) -> Result<bool>;

/// Reads a named stream of a binary format.
type ReadBinary<'a> = &'a dyn Fn(&str, BinaryFormat, &mut dyn Read) -> Result<()>;

/// What to do with the binary formats.
#[derive(Clone, Copy)]
pub(in crate::data) struct BinaryInput<'a> {
    /// The format that the user has said every file is in.
    pub(in crate::data) asked: Option<BinaryFormat>,
    pub(in crate::data) read: ReadBinary<'a>,
}

/// Ends a stream where its decoder gives up, so that the games before that place are kept.
struct Salvage<R> {
    decoder: R,
    fault: Option<io::Error>,
}

/// A failing disk, or a feature that the decoder lacks, is no fault of the file's.
fn is_damage(error: &io::Error) -> bool {
    use io::ErrorKind::{OutOfMemory, Unsupported};
    error.raw_os_error().is_none() && !matches!(error.kind(), Unsupported | OutOfMemory)
}

impl<R: Read> Read for Salvage<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.fault.is_some() {
            return Ok(0);
        }
        match self.decoder.read(buffer) {
            Err(error) if is_damage(&error) => {
                self.fault = Some(error);
                Ok(0)
            }
            other => other,
        }
    }
}

/// Notices text that would pass for prose between games, such as UTF-16 appended to UTF-8.
struct WideTextCheck<R> {
    text: R,
    found: bool,
}

impl<R: Read> Read for WideTextCheck<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.text.read(buffer).inspect(|&length| self.found |= files::has_wide_text(&buffer[..length]))
    }
}

/// Finds the texts in one input.
pub(super) struct Unpacker<'a> {
    pub(super) filter: FileFilter,
    pub(super) read: ReadText<'a>,
    pub(super) binary: Option<BinaryInput<'a>>,
    /// Where an archive that arrives through a pipe can be put.
    pub(super) scratch: &'a Path,
    pub(super) warnings: Warnings,
}

impl Unpacker<'_> {
    pub(super) fn unpack(&mut self, name: &str, stream: &mut dyn Read, layers: usize) -> Result<()> {
        ensure!(layers <= MAX_LAYERS, "{name} is packed more than {MAX_LAYERS} layers deep");
        let unreadable = || format!("cannot read {name}");
        let (head, mut whole) = peek(stream, HEAD_BYTES).with_context(unreadable)?;
        // Before the marks of packing, since a board may start with any bytes.
        if let Some((binary, shown)) = self.binary.zip(BinaryFormat::of_head(&head)) {
            (binary.read)(name, binary.asked.unwrap_or(shown), &mut whole)?;
        } else if let Some(compression) = Compression::of(&head) {
            self.unpack_decoded(name, compression.decoder(whole).with_context(unreadable)?, layers, |_| {
                true
            })?;
        } else if let Some(kind) = Indexed::of(&head) {
            let copy = tempfile::tempfile_in(self.scratch).and_then(|mut file| {
                io::copy(&mut whole, &mut file).and_then(|_| file.rewind()).map(|()| file)
            });
            let file = copy.with_context(|| format!("cannot copy {name} to {}", self.scratch.display()))?;
            self.unpack_archive(name, layers, |visit| kind.read(name, file, visit))?;
        } else if archive::is_tar(&head) {
            self.unpack_archive(name, layers, |visit| archive::read_tar(name, whole, visit))?;
        } else if let Some(refusal) = sniff::packing(name, &head) {
            bail!(refusal);
        } else if let Some(binary) = self.binary
            && let Some(format) = binary.asked.or(sniff::binary_name(name))
        {
            (binary.read)(name, format, &mut whole)?;
        } else if let Some(warning) =
            UnfinishedStore::describe(name, &head).or_else(|| sniff::database(name, &head))
        {
            self.warnings.pass_over(warning);
        } else {
            self.read_text(name, &head, whole)?;
        }
        Ok(())
    }

    fn read_text(&mut self, name: &str, head: &[u8], stream: impl Read) -> Result<()> {
        let mut text = WideTextCheck { text: files::transcode_utf16(stream), found: false };
        let read = (self.read)(name, &mut text);
        if text.found {
            let message = format!("{name} {}", files::WIDE_TEXT);
            read.context(message.clone())?;
            self.warnings.damage(message);
        } else if !read? {
            let plain = || format!("{name} holds no game that can be read");
            self.warnings.pass_over(sniff::describe(name, head).unwrap_or_else(plain));
        }
        Ok(())
    }

    /// Unpacks what a decoder gives, as far as it gets, if its start `is_wanted`; and returns that.
    fn unpack_decoded(
        &mut self,
        name: &str,
        decoder: impl Read,
        layers: usize,
        is_wanted: impl FnOnce(&[u8]) -> bool,
    ) -> Result<bool> {
        let mut salvage = Salvage { decoder, fault: None };
        let (head, _) = peek(&mut salvage, HEAD_BYTES).with_context(|| format!("cannot read {name}"))?;
        if !is_wanted(&head) {
            return Ok(false);
        } else if !head.is_empty() || salvage.fault.is_none() {
            self.unpack(name, &mut head.chain(&mut salvage), layers + 1)?;
        }
        if let Some(fault) = salvage.fault {
            self.warnings.damage(match fault.kind() {
                io::ErrorKind::UnexpectedEof => {
                    format!("{name} is cut short{SALVAGED}")
                }
                _ => format!("{name} is damaged ({fault}){SALVAGED}"),
            });
        }
        Ok(true)
    }

    /// `read` visits each member, and returns whether the archive is whole.
    pub(super) fn unpack_archive(
        &mut self,
        name: &str,
        layers: usize,
        read: impl FnOnce(OnMember) -> Result<bool>,
    ) -> Result<()> {
        let mut found = false;
        let is_whole = read(&mut |inner, member| {
            if !is_hidden(inner) && !inner.ends_with('/') {
                found |= self.unpack_member(&format!("{name}: {}", excerpt(inner)), inner, member, layers)?;
            }
            Ok(())
        })?;
        if !is_whole {
            self.warnings.damage(format!("{name} is cut short or damaged{SALVAGED}"));
        } else if !found {
            self.warnings.pass_over(format!("the archive {name} holds no {}", self.filter.files()));
        }
        Ok(())
    }

    /// Reads the member that the archive calls `inner` if it passes the filter, and returns whether it was.
    fn unpack_member(&mut self, name: &str, inner: &str, member: Member, layers: usize) -> Result<bool> {
        let filter = self.filter;
        let mut warning = None;
        let is_named = filter.is_in_name(inner);
        let is_read = match member {
            Member::Open(reader) => self.unpack_decoded(name, reader, layers, |head| {
                warning =
                    UnfinishedStore::describe(name, head).or_else(|| sniff::unread_database(name, head));
                is_named || filter.is_in_head(inner, head) || sniff::packing(name, head).is_some()
            })?,
            Member::Unsupported(why) if is_named => bail!("cannot read {name} ({why}): unpack it first"),
            Member::Unsupported(why) => {
                warning = Some(format!("cannot look into {name} ({why})"));
                false
            }
            Member::Damaged(why) => {
                self.warnings.damage(format!("{name} is damaged ({why})"));
                false
            }
        };
        warning.filter(|_| !is_read).into_iter().for_each(|text| self.warnings.pass_over(text));
        Ok(is_read)
    }
}
