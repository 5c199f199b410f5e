//! Reads what the reader of training games passes over: comments, marks and variations.
//!
//! That reader decides the tags and the main line, so a game loads here just when it trains. This one
//! walks the same text, and hangs the rest on those moves. It reads notation from the cleaned text, and
//! takes people's words from the text as it was written.

use std::ops::Range;

use anyhow::{Result, ensure};
use shakmaty::{Chess, KnownOutcome, Move, Position};

use super::game::Ply;
use super::tree::{GameTree, SUFFIXES, is_glyph};
use crate::chess::notation::{self, Dialect, MoveError};
use crate::chess::text::{clean, excerpt, offset_mapper};
use crate::chess::tokens::{Token, blanks, run, token};
use crate::data::parse_pgn;

const MAX_DEPTH: usize = 100;
/// How far to look for the outer brace of `{a {b} c}`.
const NESTING_LOOKAHEAD_BYTES: usize = 4096;
/// Tags that programs read, and that so stay in their cleaned form.
const NOTATION_TAGS: [&str; 4] = ["Result", "FEN", "SetUp", "Variant"];
/// The numeric annotation glyphs of the symbols that books use.
const SYMBOLS: [(&[&str], &str); 10] = [
    (&["□"], "$7"),
    (&["="], "$10"),
    (&["∞", "~"], "$13"),
    (&["⩲", "+=", "+/="], "$14"),
    (&["⩱", "=+", "=/+"], "$15"),
    (&["±", "+/-"], "$16"),
    (&["∓", "-/+"], "$17"),
    (&["+-"], "$18"),
    (&["-+"], "$19"),
    (&["N", "TN"], "$146"),
];

/// The first game of a text.
pub(super) struct AnnotatedGame {
    pub(super) tree: GameTree,
    pub(super) marker: Option<KnownOutcome>,
    /// The first move of a variation that could not be played.
    pub(super) unplayable: Option<String>,
    /// Whether another game follows.
    pub(super) goes_on: bool,
}

/// `written` has `\n` for its line ends.
pub(super) fn read(written: &str) -> Result<AnnotatedGame> {
    let parsed = parse_pgn(written)?;
    let text = clean(written.as_bytes());
    let tree = GameTree::new(&parsed.game.start);
    let mut reader = Reader {
        text: &text,
        at: 0,
        written: written.as_bytes(),
        written_offset: Box::new(offset_mapper(written.as_bytes())),
        game: AnnotatedGame { tree, marker: None, unplayable: None, goes_on: false },
        positions: vec![parsed.game.start],
        dialects: [Dialect::ENGLISH, Dialect::Caseless].into_iter().chain(Dialect::FOREIGN).collect(),
    };
    for (name, value) in parsed.tags {
        reader.read_tag(name, value.trim());
    }
    for (parent, &played) in parsed.game.moves.iter().enumerate() {
        reader.add(parent, Ply::new(&reader.positions[parent], Some(played))?)?;
    }
    reader.read_main_line(&parsed.game.moves)?;
    Ok(reader.game)
}

enum Item {
    Comment(Range<usize>),
    Annotation(Range<usize>),
    Word(Vec<u8>),
    /// A move number, or a line that `%` escapes.
    Filler,
    Marker(Option<KnownOutcome>),
    Open,
    Close,
    Tag,
}

struct Reader<'a> {
    text: &'a [u8],
    at: usize,
    written: &'a [u8],
    /// Takes rising offsets in `text`.
    written_offset: Box<dyn FnMut(usize) -> usize + 'a>,
    game: AnnotatedGame,
    /// One for each node.
    positions: Vec<Chess>,
    /// Those that fit the main line so far.
    dialects: Vec<Dialect>,
}

impl Reader<'_> {
    /// Finds a tag, to pass it and to have its value as it was written.
    fn read_tag(&mut self, name: String, value: &str) {
        let text = self.text;
        let mut names = memchr::memchr_iter(b'[', &text[self.at..]).map(|at| blanks(text, self.at + at + 1));
        let after_name = names.find(|&at| text[at..].starts_with(name.as_bytes())).map(|at| at + name.len());
        self.at = after_name.unwrap_or(self.at);
        let spellings = [value.to_owned(), value.replace('\\', "\\\\").replace('"', "\\\"")];
        let places = spellings.iter().filter_map(|spelling| {
            let start = self.at + memchr::memmem::find(&text[self.at..], spelling.as_bytes())?;
            Some(start..start + spelling.len())
        });
        let mut value = value.to_owned();
        if let Some(place) = places.min_by_key(|place| (place.start, usize::MAX - place.end)) {
            self.at = place.end;
            if !NOTATION_TAGS.contains(&name.as_str()) {
                value = self.as_written(place).replace("\\\"", "\"").replace("\\\\", "\\");
            }
        }
        self.at = run(text, self.at, |b| !b"]\n".contains(&b));
        self.game.tree.tags.push((name, value));
    }

    fn read_main_line(&mut self, moves: &[Move]) -> Result<()> {
        // The main line's nodes come first, so `last` also counts its moves.
        let mut last = 0;
        let mut ended_at = None;
        while let Some(item) = self.next() {
            let is_apart = ended_at.is_some_and(|end| self.text[end..self.at].contains(&b'\n'));
            match item {
                Item::Comment(place) if !is_apart => self.comment(last, place),
                Item::Annotation(place) if ended_at.is_none() => self.mark(last, place),
                Item::Open if ended_at.is_none() => self.read_variation(last, 1)?,
                Item::Word(word) if last < moves.len() => {
                    let fits = |&dialect: &Dialect| {
                        notation::resolve(&self.positions[last], &word, dialect) == Ok(moves[last])
                    };
                    // Prose may come before a game without tags.
                    if self.dialects.iter().any(fits) {
                        self.dialects = self.dialects.iter().copied().filter(fits).collect();
                        last += 1;
                    }
                }
                Item::Marker(outcome) if last == moves.len() && ended_at.is_none() => {
                    (self.game.marker, ended_at) = (outcome, Some(self.at));
                }
                Item::Word(word) if !notation::looks_like_move(&word) => {}
                Item::Word(_) | Item::Tag if last == moves.len() => {
                    self.game.goes_on = true;
                    break;
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// Reads an alternative to `sibling`. What of it cannot be played becomes a comment.
    fn read_variation(&mut self, sibling: usize, depth: usize) -> Result<()> {
        ensure!(depth <= MAX_DEPTH, "variations are nested deeper than the limit of {MAX_DEPTH}");
        let mut last = None;
        let mut starting_comments = Vec::new();
        let mut read_to = self.at;
        let mut is_playable = true;
        while let Some(item) = self.next() {
            match (item, last) {
                (Item::Close, _) => break,
                (Item::Open, _) => self.read_variation(last.unwrap_or(sibling), depth + 1)?,
                (Item::Comment(place), Some(node)) => self.comment(node, place),
                (Item::Comment(place), None) => starting_comments.push(self.as_written(place)),
                (Item::Annotation(place), Some(node)) => self.mark(node, place),
                (Item::Word(word), _) => {
                    let parent = last.unwrap_or(self.game.tree.nodes[sibling].parent);
                    let Some(ply) = self.resolve(parent, &word).filter(|_| sibling > 0) else {
                        if notation::looks_like_move(&word) {
                            self.game.unplayable.get_or_insert(excerpt(&word));
                        }
                        self.skip_variation();
                        is_playable = false;
                        break;
                    };
                    let node = self.add(parent, ply)?;
                    self.game.tree.nodes[node].starting_comments = std::mem::take(&mut starting_comments);
                    last = Some(node);
                }
                _ => continue,
            }
            read_to = self.at;
        }
        let is_left = !is_playable || last.is_none();
        let left = if is_left { self.as_written(read_to..read_to.max(self.at - 1)) } else { String::new() };
        let comments = &mut self.game.tree.nodes[last.unwrap_or(sibling)].comments;
        comments.append(&mut starting_comments);
        comments.extend(Some(left.trim().to_owned()).filter(|left| !left.is_empty()));
        Ok(())
    }

    fn skip_variation(&mut self) {
        let mut depth = 1;
        while depth > 0
            && let Some(item) = self.next()
        {
            depth += i32::from(matches!(item, Item::Open)) - i32::from(matches!(item, Item::Close));
        }
    }

    /// The move after `parent` that `word` stands for, in the first dialect that has such a word.
    fn resolve(&self, parent: usize, word: &[u8]) -> Option<Ply> {
        let position = &self.positions[parent];
        let mut readings = self.dialects.iter().map(|&dialect| notation::resolve(position, word, dialect));
        match readings.find(|reading| *reading != Err(MoveError::Unreadable))? {
            Err(MoveError::Null) => Ply::new(position, None).ok(),
            reading => Ply::new(position, Some(reading.ok()?)).ok(),
        }
    }

    fn add(&mut self, parent: usize, ply: Ply) -> Result<usize> {
        let node = self.game.tree.add(parent, &ply)?;
        self.positions.push(ply.after);
        Ok(node)
    }

    fn comment(&mut self, node: usize, place: Range<usize>) {
        let comment = self.as_written(place);
        self.game.tree.nodes[node].comments.push(comment);
    }

    /// Keeps what an annotation says of a move or a position. The rest is punctuation.
    fn mark(&mut self, node: usize, place: Range<usize>) {
        if node == 0 {
            return;
        }
        let is_check = self.positions[node].is_check() && self.text[place.start - 1].is_ascii_alphanumeric();
        let text = String::from_utf8_lossy(&self.text[place]);
        let signs = text.strip_prefix(['+', '#']).filter(|_| is_check).unwrap_or(&text);
        let suffix: String = signs.matches(['!', '?']).take(2).collect();
        let symbol = signs.replace(['!', '?'], "");
        let node = &mut self.game.tree.nodes[node];
        node.marks.extend(SUFFIXES.contains(&suffix.as_str()).then_some(suffix));
        match SYMBOLS.iter().find(|(spellings, _)| spellings.contains(&symbol.as_str())) {
            Some((_, glyph)) => node.marks.push((*glyph).to_owned()),
            None if is_glyph(&symbol) => node.marks.push(symbol),
            None if !symbol.is_ascii() => node.comments.push(symbol),
            None => {}
        }
    }

    fn as_written(&mut self, place: Range<usize>) -> String {
        let start = (self.written_offset)(place.start);
        // Cleaning drops the selector that ends an emoji, so a comment's end is found from its brace.
        let brace = usize::from(self.text.get(place.end) == Some(&b'}'));
        let end = (self.written_offset)(place.end + brace) - brace;
        String::from_utf8_lossy(&self.written[start..end.max(start)]).into_owned()
    }

    fn next(&mut self) -> Option<Item> {
        let start = run(self.text, self.at, |b| b <= b' ');
        let rest = &self.text[start..];
        let line = || run(rest, 0, |b| b != b'\n');
        let (item, length) = match rest.first()? {
            b'{' => {
                let end = closing_brace(rest);
                (Item::Comment(start + 1..start + end), rest.len().min(end + 1))
            }
            b';' => (Item::Comment(start + 1..start + line()), line()),
            b'%' if start == 0 || self.text[start - 1] == b'\n' => (Item::Filler, line()),
            b'[' if is_tag(rest) => (Item::Tag, 1),
            b'(' | b'[' => (Item::Open, 1),
            b')' | b']' => (Item::Close, 1),
            _ => match token(rest) {
                (Token::Word(word), length) => {
                    (Item::Word(word.iter().copied().filter(|&b| b > b' ').collect()), length)
                }
                (Token::Number(..), length) => (Item::Filler, length - usize::from(rest[length - 1] == b')')),
                (Token::Marker(outcome), length) => (Item::Marker(outcome), length),
                (Token::Annotation, length) => (Item::Annotation(start..start + length), length),
            },
        };
        self.at = start + length;
        Some(item)
    }
}

fn is_tag(text: &[u8]) -> bool {
    let name_end = run(text, blanks(text, 1), |b| b.is_ascii_alphanumeric() || b == b'_');
    matches!(text.get(blanks(text, name_end)), Some(b'"' | b'\''))
}

/// The brace that balances the one at the start if it is near, or else the first closing one.
fn closing_brace(text: &[u8]) -> usize {
    let near = &text[..text.len().min(NESTING_LOOKAHEAD_BYTES)];
    let mut depth = 0;
    let balancing = memchr::memchr2_iter(b'{', b'}', near).find(|&at| {
        depth += if text[at] == b'{' { 1 } else { -1 };
        depth == 0
    });
    balancing.or_else(|| memchr::memchr(b'}', text)).unwrap_or(text.len())
}
