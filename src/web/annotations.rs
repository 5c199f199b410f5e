//! Plays through a parsed game, and hangs its comments, marks and variations on the page's tree.

use std::ops::Range;

use anyhow::{Result, ensure};
use shakmaty::{Chess, KnownOutcome, Move, Position};

use super::game::Ply;
use super::tree::{GameTree, SUFFIXES, is_glyph};
use crate::chess::notation::{self, Dialect, MoveError};
use crate::chess::text::excerpt;
use crate::data::pgn::{Item, Line, Pasted, WrittenGame, WrittenTag, parse_pgn};

const MAX_DEPTH: usize = 100;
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
    /// The beginning of each text around the game that is no part of it.
    pub(super) left_out: Vec<String>,
}

/// `text` has `\n` for its line ends.
pub(super) fn read(text: &str) -> Result<AnnotatedGame> {
    let Pasted { first: WrittenGame { game, tags, movetext, marker }, goes_on, left_out } = parse_pgn(text)?;
    let mut builder = Builder {
        text,
        lines: &movetext.lines,
        game: AnnotatedGame { tree: GameTree::new(&game.start), marker, unplayable: None, goes_on, left_out },
        positions: vec![game.start],
        dialects: [Dialect::ENGLISH, Dialect::Caseless].into_iter().chain(Dialect::FOREIGN).collect(),
    };
    for tag in tags {
        builder.add_tag(tag);
    }
    builder.add_main_line(movetext.main_line(), &game.moves)?;
    Ok(builder.game)
}

struct Builder<'a> {
    text: &'a str,
    lines: &'a [Line],
    game: AnnotatedGame,
    /// One for each node.
    positions: Vec<Chess>,
    /// Those that fit the main line so far.
    dialects: Vec<Dialect>,
}

impl Builder<'_> {
    fn add_tag(&mut self, WrittenTag { name, value, place }: WrittenTag) {
        let value = if NOTATION_TAGS.contains(&name.as_str()) { value } else { self.text_at(&place) };
        self.game.tree.tags.push((name, value.replace("\\\"", "\"").replace("\\\\", "\\")));
    }

    fn add_main_line(&mut self, items: &[Item], moves: &[Move]) -> Result<()> {
        for (parent, &played) in moves.iter().enumerate() {
            self.add(parent, Ply::new(&self.positions[parent], Some(played))?)?;
        }
        // The main line's nodes come first, so `last` also counts its moves.
        let mut last = 0;
        for item in items {
            match item {
                Item::Move { word, .. } => {
                    let position = &self.positions[last];
                    let fits =
                        |&dialect: &Dialect| notation::resolve(position, word, dialect) == Ok(moves[last]);
                    if self.dialects.iter().any(fits) {
                        self.dialects.retain(fits);
                    }
                    last += 1;
                }
                Item::Mark { .. } if last == 0 => {}
                Item::Mark { signs, is_glued, .. } => self.add_mark(last, signs, *is_glued),
                Item::Comment { words, .. } => self.add_comment(last, words),
                Item::Variation(index) => self.add_variation(&self.lines[*index], last, 1)?,
            }
        }
        Ok(())
    }

    /// Adds an alternative to `sibling`. What of it cannot be played becomes a comment.
    fn add_variation(&mut self, line: &Line, sibling: usize, depth: usize) -> Result<()> {
        ensure!(depth <= MAX_DEPTH, "variations are nested deeper than the limit of {MAX_DEPTH}");
        let mut last = None;
        let mut starting_comments = Vec::new();
        let mut unread = line.place.clone();
        let mut is_playable = true;
        for item in &line.items {
            match item {
                Item::Move { word, end } => {
                    let parent = last.unwrap_or(self.game.tree.nodes[sibling].parent);
                    let Some(ply) = self.resolve(parent, word).filter(|_| sibling > 0) else {
                        if notation::looks_like_move(word) {
                            self.game.unplayable.get_or_insert(excerpt(word));
                        }
                        is_playable = false;
                        break;
                    };
                    let node = self.add(parent, ply)?;
                    self.game.tree.nodes[node].starting_comments = std::mem::take(&mut starting_comments);
                    last = Some(node);
                    unread.start = *end;
                }
                Item::Mark { signs, is_glued, end } => {
                    let Some(node) = last else { continue };
                    self.add_mark(node, signs, *is_glued);
                    unread.start = *end;
                }
                Item::Comment { words, end } => {
                    match last {
                        Some(node) => self.add_comment(node, words),
                        None => starting_comments.push(self.text_at(words)),
                    }
                    unread.start = *end;
                }
                Item::Variation(index) => {
                    let inner = &self.lines[*index];
                    self.add_variation(inner, last.unwrap_or(sibling), depth + 1)?;
                    unread.start = inner.place.end + 1;
                }
            }
        }
        let unread = self.text_at(&unread).trim().to_owned();
        let comments = &mut self.game.tree.nodes[last.unwrap_or(sibling)].comments;
        comments.append(&mut starting_comments);
        if (!is_playable || last.is_none()) && !unread.is_empty() {
            comments.push(unread);
        }
        Ok(())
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

    fn add_comment(&mut self, node: usize, words: &Range<usize>) {
        let comment = self.text_at(words);
        self.game.tree.nodes[node].comments.push(comment);
    }

    /// Keeps what a mark says of a move or a position. The rest is punctuation.
    fn add_mark(&mut self, node: usize, signs: &str, is_glued: bool) {
        let is_check = is_glued && self.positions[node].is_check();
        let signs = signs.strip_prefix(['+', '#']).filter(|_| is_check).unwrap_or(signs);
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

    fn text_at(&self, place: &Range<usize>) -> String {
        String::from_utf8_lossy(self.text.as_bytes().get(place.clone()).unwrap_or_default()).into_owned()
    }
}
