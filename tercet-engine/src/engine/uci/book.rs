//! The opening books that OpenBench gives to `genfens`: a position on each line, or PGN.

use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::ops::ControlFlow;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use pgn_reader::{RawTag, Reader, SanPlus, Visitor};
use rand::{Rng, RngExt};
use shakmaty::{Chess, Position};

use crate::chess::text::{self, excerpt};
use crate::chess::{parse_epd_line, parse_fen};
use crate::support::files;

/// How much of a book shows what kind it is.
const HEAD_BYTES: usize = 4096;

/// The positions in which up to `count` of a book's openings end, drawn evenly.
pub(super) fn sample_openings(path: &Path, count: usize, rng: &mut impl Rng) -> Result<Vec<Chess>> {
    let mut reservoir = Reservoir { drawn: Vec::new(), size: count, seen: 0, rng };
    read_book(path, &mut reservoir).with_context(|| format!("cannot read the book {}", path.display()))?;
    ensure!(
        !reservoir.drawn.is_empty(),
        "{} holds no openings: it must be PGN, or a FEN or EPD on each line",
        path.display()
    );
    Ok(reservoir.drawn)
}

/// An even sample of a stream, in bounded memory.
struct Reservoir<'a, R> {
    drawn: Vec<Chess>,
    size: usize,
    seen: usize,
    rng: &'a mut R,
}

impl<R: Rng> Reservoir<'_, R> {
    /// `parse` is called only if the opening is drawn, since a book may have millions.
    fn offer(&mut self, parse: impl FnOnce() -> Result<Chess>) -> Result<()> {
        self.seen += 1;
        if self.seen <= self.size {
            self.drawn.push(parse()?);
        } else if let Some(place) = self.drawn.get_mut(self.rng.random_range(0..self.seen)) {
            *place = parse()?;
        }
        Ok(())
    }
}

fn read_book(path: &Path, reservoir: &mut Reservoir<impl Rng>) -> Result<()> {
    let (head, book) = files::peek(files::transcode_utf16(File::open(path)?), HEAD_BYTES)?;
    if head.iter().any(|byte| byte.is_ascii_control() && !b"\t\n\r\x1a".contains(byte)) {
        bail!("it is not plain text: if it is packed, unpack it");
    }
    let head = String::from_utf8_lossy(&text::clean_head(&head)).into_owned();
    let has_tags = head.lines().any(|line| line.starts_with('['));
    let has_boards = head.split_whitespace().any(|word| word.matches('/').count() >= 7);
    if has_boards && !has_tags { read_positions(book, reservoir) } else { read_games(book, reservoir) }
}

fn read_positions(book: impl Read, reservoir: &mut Reservoir<impl Rng>) -> Result<()> {
    let mut number = 0;
    for bytes in BufReader::new(book).split(b'\n') {
        // Cleaning turns other line ends into this one.
        for line in String::from_utf8_lossy(&text::clean(&bytes?)).lines().map(str::trim) {
            number += 1;
            if !line.is_empty() && !line.starts_with(['#', ';', '%', '/', '\x1a']) {
                let bad = || format!("line {number}: bad position \"{}\"", excerpt(line));
                reservoir.offer(|| Ok(parse_epd_line(line, number).with_context(bad)?.position))?;
            }
        }
    }
    Ok(())
}

fn read_games(book: impl Read, reservoir: &mut Reservoir<impl Rng>) -> Result<()> {
    for (game, number) in Reader::new(book).read_games(&mut LastPosition).zip(1..) {
        let position = game?.with_context(|| format!("game {number}"))?;
        // Tags alone, as at the head of an ECO file, are no opening.
        if position != Chess::default() {
            reservoir.offer(|| Ok(position))?;
        }
    }
    Ok(())
}

/// Plays a game's main line.
struct LastPosition;

impl Visitor for LastPosition {
    type Tags = Chess;
    type Movetext = Chess;
    type Output = Result<Chess>;

    fn begin_tags(&mut self) -> ControlFlow<Self::Output, Chess> {
        ControlFlow::Continue(Chess::default())
    }

    fn tag(&mut self, start: &mut Chess, name: &[u8], value: RawTag) -> ControlFlow<Self::Output> {
        if name == b"FEN" {
            match parse_fen(&value.decode_utf8_lossy()) {
                Ok(position) => *start = position,
                Err(error) => return ControlFlow::Break(Err(error)),
            }
        }
        ControlFlow::Continue(())
    }

    fn begin_movetext(&mut self, start: Chess) -> ControlFlow<Self::Output, Chess> {
        ControlFlow::Continue(start)
    }

    fn san(&mut self, position: &mut Chess, written: SanPlus) -> ControlFlow<Self::Output> {
        match written.san.to_move(position).with_context(|| format!("{written} cannot be played")) {
            Ok(played) => position.play_unchecked(played),
            Err(error) => return ControlFlow::Break(Err(error)),
        }
        ControlFlow::Continue(())
    }

    fn end_game(&mut self, position: Chess) -> Self::Output {
        Ok(position)
    }
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;
    use rand_xoshiro::Xoshiro256PlusPlus;

    use super::*;
    use crate::chess::fen;

    fn sample(book: impl AsRef<[u8]>, count: usize) -> Result<Vec<String>> {
        let file = tempfile::NamedTempFile::new()?;
        std::fs::write(&file, book)?;
        Ok(sample_openings(file.path(), count, &mut Xoshiro256PlusPlus::seed_from_u64(1))?
            .iter()
            .map(fen)
            .collect())
    }

    #[test]
    fn games_and_positions_give_the_same_openings() {
        let open = "rnbqkbnr/pppp1ppp/8/4p3/4P3/8/PPPP1PPP/RNBQKBNR w KQkq - 0 2";
        let ending = "3k4/8/8/8/8/8/4P3/4K3 w - - 1 2";
        let games = "[Event \"ECO\"]\n\n*\n\n[Event \"?\"]\n\n1. e4 {best} e5 (1... c5) *\n\n\
                     [FEN \"4k3/8/8/8/8/8/4P3/4K3 b - - 0 1\"]\n\n1... Kd8 *\n";
        for book in [games.to_owned(), format!("\u{feff}# two\r\n{open}\r\n\r\n{ending}; id \"b\";\r\n")] {
            assert_eq!(sample(&book, 5).unwrap(), [open, ending], "{book}");
            assert_eq!(sample(&book, 1).unwrap().len(), 1);
        }
    }

    #[test]
    fn a_book_is_sampled_evenly_and_its_other_lines_are_not_parsed() {
        let line = |number| format!("4k3/8/8/8/8/8/4P3/4K3 w - - 0 {}\n", 1 + number / 10_000);
        let drawn = sample((0..40_000).map(line).collect::<String>() + "no position\n", 200).unwrap();
        for quarter in ["1", "2", "3", "4"] {
            let count = drawn.iter().filter(|fen| fen.ends_with(quarter)).count();
            assert!((30..70).contains(&count), "{count} of 200");
        }
    }

    #[test]
    fn a_bad_book_is_refused_with_the_place() {
        let refusal = |book: &[u8]| format!("{:#}", sample(book, 5).unwrap_err());
        assert!(refusal(b"[Event \"?\"]\n\n1. e4 e4 *\n").contains("game 1: e4 cannot be played"));
        assert!(refusal(b"4k3/8/8/8/8/8/8/4K3 w\n8/8/8/8/8/8/8/8 w\n").contains("line 2: bad position"));
        assert!(refusal(b"\x1f\x8b\x08\x00").contains("unpack it"));
        assert!(refusal(b"").contains("holds no openings"));
    }
}
