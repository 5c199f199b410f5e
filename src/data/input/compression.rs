//! The kinds of compression, each recognised by its first bytes.

use std::io::{self, BufRead, BufReader, Read};

use bzip2::bufread::BzDecoder;
use flate2::bufread::GzDecoder;
use lzma_rust2::{LzmaReader, XzReader};

const BUFFER_BYTES: usize = 1 << 17;
/// The largest window that zstd has, 2 GiB. The other decoders may take a little more than that.
const ZSTD_WINDOW_LOG: u32 = if usize::BITS > 32 { 31 } else { 30 };
pub(super) const MEMORY_LIMIT_KB: u32 = 2_200_000;

#[derive(Clone, Copy)]
pub(super) enum Compression {
    Gzip,
    Zstd,
    Bzip2,
    Xz,
    Lzma,
}

impl Compression {
    pub(super) fn of(head: &[u8]) -> Option<Self> {
        match head {
            [0x1f, 0x8b, ..] => Some(Self::Gzip),
            // The second is a skippable frame, with which pzstd and Lichess begin.
            [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => Some(Self::Zstd),
            [b'B', b'Z', b'h', b'1'..=b'9', ..] => Some(Self::Bzip2),
            [0xfd, b'7', b'z', b'X', b'Z', ..] => Some(Self::Xz),
            [0x5d, 0, 0, _, _, _, _, _, _, _, _, _, _, 0, ..] => Some(Self::Lzma),
            _ => None,
        }
    }

    pub(super) fn decoder<'a>(self, packed: impl Read + 'a) -> io::Result<Box<dyn Read + 'a>> {
        let packed = BufReader::with_capacity(BUFFER_BYTES, packed);
        Ok(match self {
            Self::Gzip => Box::new(Parts::new(packed, GzDecoder::new, GzDecoder::into_inner)),
            Self::Bzip2 => Box::new(Parts::new(packed, BzDecoder::new, BzDecoder::into_inner)),
            Self::Zstd => {
                let mut decoder = zstd::Decoder::with_buffer(packed)?;
                decoder.window_log_max(ZSTD_WINDOW_LOG)?;
                Box::new(decoder)
            }
            Self::Xz => Box::new(XzReader::new_mem_limit(packed, true, MEMORY_LIMIT_KB)),
            Self::Lzma => Box::new(LzmaReader::new_mem_limit(packed, MEMORY_LIMIT_KB, None)?),
        })
    }
}

/// Decodes one compressed part after another. Unlike the crates' own, it takes the zeros with which
/// `tar` and tapes pad a sound file for no damage.
struct Parts<R, D> {
    decoder: Option<D>,
    open: fn(R) -> D,
    close: fn(D) -> R,
}

impl<R, D> Parts<R, D> {
    fn new(packed: R, open: fn(R) -> D, close: fn(D) -> R) -> Self {
        Self { decoder: Some(open(packed)), open, close }
    }
}

impl<R: BufRead, D: Read> Read for Parts<R, D> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while let Some(decoder) = &mut self.decoder {
            let length = decoder.read(buffer)?;
            if length > 0 || buffer.is_empty() {
                return Ok(length);
            }
            let Some(mut rest) = self.decoder.take().map(self.close) else { break };
            while rest.fill_buf()?.first() == Some(&0) {
                rest.consume(1);
            }
            self.decoder = (!rest.fill_buf()?.is_empty()).then(|| (self.open)(rest));
        }
        Ok(0)
    }
}
