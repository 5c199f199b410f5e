//! EPD files, and plain lists of FENs: a position a line, with any operations after it.

use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use shakmaty::Chess;

use super::game::split_fen;
use super::input::Input;
use super::text::{self, excerpt};

/// The largest published opening books take under a third of this.
const MAX_FILE_BYTES: u64 = 512 << 20;

/// One line of an EPD file.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct EpdRecord {
    pub(crate) position: Chess,
    /// Counted from 1.
    pub(crate) line: usize,
    /// Each opcode, in lower case, with its operands, which have lost their quotes.
    pub(crate) operations: Vec<(String, Vec<String>)>,
}

impl EpdRecord {
    /// The operands of an operation such as `bm` or `id`; none if the line lacks it.
    pub(crate) fn operands(&self, opcode: &str) -> &[String] {
        self.operations.iter().find(|(name, _)| name == opcode).map_or(&[], |(_, operands)| operands)
    }
}

/// Reads every position of a file, which may be compressed. One bad line refuses the file.
pub(crate) fn read_epd(path: &Path) -> Result<Vec<EpdRecord>> {
    let mut records = Vec::new();
    read_texts(&Input::file(path, 0)?, |name, text| parse_lines(name, &text, |record| records.push(record)))?;
    ensure!(!records.is_empty(), "{} holds no positions", path.display());
    Ok(records)
}

/// Hands each whole, cleaned text of an input to `visit`. Damage is an error: a suite or a book that
/// silently lost its end would give other results.
pub(super) fn read_texts(input: &Input, mut visit: impl FnMut(&str, Vec<u8>) -> Result<()>) -> Result<()> {
    let warnings =
        input.unpack(&std::env::temp_dir(), &indicatif::ProgressBar::hidden(), &mut |name, stream| {
            let mut bytes = Vec::new();
            stream
                .take(MAX_FILE_BYTES + 1)
                .read_to_end(&mut bytes)
                .with_context(|| format!("cannot read {name}"))?;
            ensure!(
                bytes.len() as u64 <= MAX_FILE_BYTES,
                "{name} is over the limit of {} MB",
                MAX_FILE_BYTES >> 20
            );
            visit(name, text::clean(&std::mem::take(&mut bytes))).map(|()| true)
        })?;
    ensure!(warnings.is_empty(), warnings.join("; "));
    Ok(())
}

/// The lines that should each hold a position, with their numbers.
fn position_lines(text: &[u8]) -> impl Iterator<Item = (usize, std::borrow::Cow<'_, str>)> {
    let lines =
        text.split(|&b| b == b'\n').map(|line| line.strip_suffix(b"\x1a").unwrap_or(line).trim_ascii());
    (1..)
        .zip(lines)
        .filter(|(_, line)| !matches!(line, [] | [b'#' | b';' | b'%', ..] | [b'/', b'/', ..]))
        .map(|(number, line)| (number, String::from_utf8_lossy(line)))
}

/// Whether a line near the start of the text begins with a board.
pub(super) fn is_epd(text: &[u8]) -> bool {
    let is_board = |word: &str| word.matches('/').count() >= 7;
    !super::pgn::has_tags(&text[..text.len().min(4096)])
        && position_lines(text).take(5).any(|(_, line)| line.split_whitespace().next().is_some_and(is_board))
}

pub(super) fn parse_lines(name: &str, text: &[u8], mut visit: impl FnMut(EpdRecord)) -> Result<()> {
    for (line, content) in position_lines(text) {
        let record = parse_line(&content, line);
        visit(
            record
                .with_context(|| format!("{name}, line {line}: bad position \"{}\"", excerpt(&*content)))?,
        );
    }
    Ok(())
}

fn parse_line(content: &str, line: usize) -> Result<EpdRecord> {
    // A spreadsheet quotes the whole line, and doubles the quotes in it.
    let unquoted =
        content.strip_prefix('"').map(|rest| rest.strip_suffix('"').unwrap_or(rest).replace("\"\"", "\""));
    let (position, rest) = split_fen(unquoted.as_deref().unwrap_or(content))?;
    let mut record = EpdRecord { position, line, operations: operations(rest) };
    let counter = |opcode| record.operands(opcode).first().filter(|value| value.parse::<u32>().is_ok());
    if let (clock, number) = (counter("hmvc"), counter("fmvn"))
        && clock.or(number).is_some()
    {
        let epd = shakmaty::fen::Epd::from_position(&record.position, shakmaty::EnPassantMode::Legal);
        let fen =
            format!("{epd} {} {}", clock.map_or("0", String::as_str), number.map_or("1", String::as_str));
        record.position = split_fen(&fen)?.0;
    }
    Ok(record)
}

fn operations(mut rest: &str) -> Vec<(String, Vec<String>)> {
    let mut operations: Vec<(String, Vec<String>)> = Vec::new();
    let mut is_open = false;
    loop {
        rest = rest.trim_start_matches(|c: char| c.is_whitespace() || c == ',');
        let (word, after) = match rest.chars().next() {
            None => return operations,
            Some(';') => {
                (is_open, rest) = (false, &rest[1..]);
                continue;
            }
            Some('"') => rest[1..].split_once('"').unwrap_or((&rest[1..], "")),
            Some(_) => rest
                .split_at(rest.find(|c: char| c.is_whitespace() || ",;\"".contains(c)).unwrap_or(rest.len())),
        };
        let is_bare = !rest.starts_with('"');
        match operations.last_mut().filter(|_| is_open) {
            // A forgotten semicolon after the moves.
            Some((opcode, _))
                if is_bare
                    && matches!(&**opcode, "bm" | "am")
                    && matches!(word, "id" | "am" | "bm" | "c0") =>
            {
                operations.push((word.to_owned(), Vec::new()));
            }
            // Some suites write a check or a judgement apart from its move.
            Some((_, operands))
                if is_bare && word.chars().all(|c| "+#!?".contains(c)) && !operands.is_empty() =>
            {
                operands.last_mut().into_iter().for_each(|last| last.push_str(word));
            }
            Some((_, operands)) => operands.push(word.to_owned()),
            None => operations.push((word.to_ascii_lowercase(), Vec::new())),
        }
        (is_open, rest) = (true, after);
    }
}
