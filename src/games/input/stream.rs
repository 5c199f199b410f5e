//! Takes the layers of compression off a stream, each recognised by its first bytes.

use std::io::{self, BufReader, Cursor, Read, Seek};
use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::{archive, foreign};

/// Compressed files in archives in compressed files: more than people make, and an end to quines.
const MAX_LAYERS: usize = 6;
const HEAD_BYTES: u64 = 512;
const BUFFER_BYTES: usize = 1 << 17;
/// Allows `zstd --long=30`, with its window of 1 GiB.
const ZSTD_WINDOW_LOG: u32 = 30;

/// Bytes that any thread may read.
pub(in crate::games) type Stream<'a> = &'a mut (dyn Read + Send);

/// Reads a named stream of text, and returns whether it could read a game.
pub(in crate::games) type ReadText<'a> = &'a mut dyn FnMut(&str, Stream) -> Result<bool>;

#[derive(Clone, Copy)]
enum Compression {
    Gzip,
    Zstd,
    Bzip2,
}

fn compression(head: &[u8]) -> Option<Compression> {
    match head {
        [0x1f, 0x8b, ..] => Some(Compression::Gzip),
        // The second is a skippable frame, with which pzstd and Lichess begin.
        [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => Some(Compression::Zstd),
        [b'B', b'Z', b'h', b'1'..=b'9', ..] => Some(Compression::Bzip2),
        _ => None,
    }
}

pub(super) fn is_compressed(head: &[u8]) -> bool {
    compression(head).is_some()
}

/// The first bytes of a stream, and the whole stream again.
pub(super) fn peek<R: Read>(mut reader: R) -> io::Result<(Vec<u8>, impl Read + use<R>)> {
    let mut head = Vec::new();
    reader.by_ref().take(HEAD_BYTES).read_to_end(&mut head)?;
    Ok((head.clone(), Cursor::new(head).chain(reader)))
}

/// Ends a stream where its decoder gives up, so that the games before that place are kept.
struct Salvage<R> {
    decoder: R,
    fault: Option<io::Error>,
}

impl<R: Read> Read for Salvage<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.fault.is_some() {
            return Ok(0);
        }
        match self.decoder.read(buffer) {
            // A failing disk is no fault of the file's.
            Err(error) if error.raw_os_error().is_none() => {
                self.fault = Some(error);
                Ok(0)
            }
            other => other,
        }
    }
}

/// Finds the streams of text in one input.
pub(super) struct Unpacker<'a> {
    pub(super) read: ReadText<'a>,
    /// Where an archive that arrives through a pipe can be put.
    pub(super) scratch: &'a Path,
    pub(super) warnings: Vec<String>,
}

impl Unpacker<'_> {
    pub(super) fn unpack(&mut self, name: &str, stream: Stream, layers: usize) -> Result<()> {
        ensure!(layers <= MAX_LAYERS, "{name} is packed more than {MAX_LAYERS} layers deep");
        let unreadable = || format!("cannot read {name}");
        let (head, mut whole) = peek(stream).with_context(unreadable)?;
        if let Some(compression) = compression(&head) {
            let buffered = BufReader::with_capacity(BUFFER_BYTES, whole);
            let decoder: Box<dyn Read + Send> = match compression {
                Compression::Gzip => Box::new(flate2::bufread::MultiGzDecoder::new(buffered)),
                Compression::Bzip2 => Box::new(bzip2::bufread::MultiBzDecoder::new(buffered)),
                Compression::Zstd => {
                    let mut decoder = zstd::Decoder::with_buffer(buffered).with_context(unreadable)?;
                    decoder.window_log_max(ZSTD_WINDOW_LOG).with_context(unreadable)?;
                    Box::new(decoder)
                }
            };
            self.unpack_decoded(name, decoder, layers)
        } else if head.starts_with(archive::ZIP_MAGIC) {
            let copy = tempfile::tempfile_in(self.scratch).and_then(|mut file| {
                io::copy(&mut whole, &mut file).and_then(|_| file.rewind()).map(|()| file)
            });
            let file = copy.with_context(|| format!("cannot copy {name} to {}", self.scratch.display()))?;
            archive::read_zip(self, name, file, layers)
        } else if archive::is_tar(&head) {
            archive::read_tar(self, name, &mut whole, layers)
        } else if let Some(warning) = foreign::binary(name, &head) {
            self.warnings.push(warning);
            Ok(())
        } else {
            if !(self.read)(name, &mut whole)? {
                let plain = || format!("{name} holds no game that can be read");
                self.warnings.push(foreign::describe(name, &head).unwrap_or_else(plain));
            }
            Ok(())
        }
    }

    /// Unpacks what a decoder gives, as far as it gets.
    pub(super) fn unpack_decoded(
        &mut self,
        name: &str,
        decoder: impl Read + Send,
        layers: usize,
    ) -> Result<()> {
        let mut salvage = Salvage { decoder, fault: None };
        let before = self.warnings.len();
        self.unpack(name, &mut salvage, layers + 1)?;
        if let Some(fault) = salvage.fault {
            if self.warnings[before..] == [format!("{name} is empty")] {
                self.warnings.pop();
            }
            self.warnings.push(match fault.kind() {
                io::ErrorKind::UnexpectedEof => {
                    format!("{name} is cut short; any games before the cut were read")
                }
                _ => format!("{name} is damaged ({fault}); any games before the damage were read"),
            });
        }
        Ok(())
    }
}
