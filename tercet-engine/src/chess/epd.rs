//! A line of EPD: a position, with any operations after it.

use anyhow::Result;
use shakmaty::{Chess, Position};

use super::fen::{fen, split_fen};

/// One line of an EPD file.
#[derive(Debug, Clone, PartialEq)]
pub struct EpdRecord {
    pub position: Chess,
    /// Counted from 1.
    pub line: usize,
    /// Each opcode, in lower case, with its operands, which have lost their quotes.
    pub operations: Vec<(String, Vec<String>)>,
}

impl EpdRecord {
    /// The operands of an operation such as `bm` or `id`; none if the line lacks it.
    pub fn operands(&self, opcode: &str) -> &[String] {
        self.operations.iter().find(|(name, _)| name == opcode).map_or(&[], |(_, operands)| operands)
    }
}

pub fn parse_epd_line(content: &str, line: usize) -> Result<EpdRecord> {
    // A spreadsheet quotes the whole line, and doubles the quotes in it.
    let unquoted =
        content.strip_prefix('"').map(|rest| rest.strip_suffix('"').unwrap_or(rest).replace("\"\"", "\""));
    let (position, rest) = split_fen(unquoted.as_deref().unwrap_or(content), None)?;
    let mut record = EpdRecord { position, line, operations: operations(rest) };
    let counter = |opcode| record.operands(opcode).first().filter(|value| value.parse::<u32>().is_ok());
    let clock = counter("hmvc");
    let number = counter("fmvn");
    if clock.or(number).is_some() {
        let mut fields: Vec<String> = fen(&record.position).split(' ').take(4).map(String::from).collect();
        fields.extend(
            [clock.map_or("0", String::as_str), number.map_or("1", String::as_str)].map(String::from),
        );
        record.position = split_fen(&fields.join(" "), Some(record.position.castles().mode()))?.0;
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
