//! A game as the page keeps it: a tree of moves with their comments and marks, and its movetext.

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use shakmaty::Chess;

use super::game::{Ply, parse_start};
use crate::chess;

const MAX_NODES: usize = 10_000;
/// The marks that are written onto a move. Any other is a numeric annotation glyph, such as `$14`.
pub(super) const SUFFIXES: [&str; 6] = ["!", "?", "!!", "??", "!?", "?!"];

/// Flat, since JSON cannot be nested as deep as a game is long.
#[derive(Serialize, Deserialize)]
pub(super) struct GameTree {
    /// The start, if it is not the usual one.
    pub(super) fen: Option<String>,
    #[serde(default)]
    pub(super) tags: Vec<(String, String)>,
    /// The first is the root, and has no move. A node's first child continues its line, and the others
    /// begin variations.
    pub(super) nodes: Vec<Node>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Node {
    /// The index of an earlier node.
    pub(super) parent: usize,
    pub(super) r#move: String,
    /// The move with its number.
    label: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(super) marks: Vec<String>,
    /// Those before the first move of a variation.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(super) starting_comments: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(super) comments: Vec<String>,
}

/// What is still to be written.
enum Pending {
    Move(usize),
    /// All that follows a node.
    Children(usize),
    Open,
    Close,
}

impl GameTree {
    pub(super) fn new(start: &Chess) -> Self {
        Self { fen: Some(chess::fen(start)), tags: Vec::new(), nodes: vec![Node::default()] }
    }

    /// Returns the new node's index.
    pub(super) fn add(&mut self, parent: usize, ply: &Ply) -> Result<usize> {
        ensure!(
            self.nodes.len() <= MAX_NODES,
            "the game has more than the limit of {MAX_NODES} plies in all"
        );
        self.nodes.push(Node { parent, r#move: ply.uci(), label: ply.label(), ..Node::default() });
        Ok(self.nodes.len() - 1)
    }

    pub(super) fn main_line(&self) -> Vec<String> {
        let mut last = 0;
        let mut moves = Vec::new();
        for (index, node) in self.nodes.iter().enumerate().skip(1) {
            if node.parent == last {
                last = index;
                moves.push(node.r#move.clone());
            }
        }
        moves
    }

    /// The pieces of the movetext, between which a line may break.
    pub(super) fn movetext(&self) -> Result<Vec<String>> {
        let root = self.nodes.first().context("the game has no root")?;
        let start = parse_start(self.fen.as_deref())?;
        let mut children = vec![Vec::new(); self.nodes.len()];
        // The ply of node n is at n - 1.
        let mut plies: Vec<Ply> = Vec::new();
        for (index, node) in self.nodes.iter().enumerate().skip(1) {
            ensure!(node.parent < index, "a move comes before the one that it follows");
            let before = node.parent.checked_sub(1).map_or(&start, |parent| &plies[parent].after);
            plies.push(Ply::parse(before, &node.r#move)?);
            children[node.parent].push(index);
        }

        let mut words: Vec<String> = root.comments.iter().map(|comment| braced(comment)).collect();
        let mut pending = vec![Pending::Children(0)];
        let mut opens = false;
        let mut needs_number = true;
        while let Some(next) = pending.pop() {
            match next {
                Pending::Children(parent) => {
                    let Some((&main, others)) = children[parent].split_first() else { continue };
                    pending.push(Pending::Children(main));
                    for &other in others.iter().rev() {
                        pending.extend([Pending::Close, Pending::Children(other)]);
                        pending.extend([Pending::Move(other), Pending::Open]);
                    }
                    pending.push(Pending::Move(main));
                }
                Pending::Move(index) => {
                    let node = &self.nodes[index];
                    let first = words.len();
                    words.extend(node.words(&plies[index - 1], needs_number)?);
                    if opens {
                        words[first].insert(0, '(');
                    }
                    (opens, needs_number) = (false, !node.comments.is_empty());
                }
                Pending::Open => (opens, needs_number) = (true, true),
                Pending::Close => {
                    words.last_mut().context("a variation has no move")?.push(')');
                    needs_number = true;
                }
            }
        }
        Ok(words)
    }
}

impl Node {
    fn words(&self, ply: &Ply, needs_number: bool) -> Result<Vec<String>> {
        let mut words: Vec<String> = self.starting_comments.iter().map(|comment| braced(comment)).collect();
        let has_number = needs_number || ply.is_white() || !words.is_empty();
        let mut word = if has_number { format!("{} {}", ply.number, ply.san) } else { ply.san.clone() };
        for (index, mark) in self.marks.iter().enumerate() {
            let is_suffix = SUFFIXES.contains(&mark.as_str());
            ensure!(is_suffix || is_glyph(mark), "{mark:.16} is no mark of a move");
            word += if is_suffix && index == 0 { "" } else { " " };
            word += mark;
        }
        words.push(word);
        words.extend(self.comments.iter().map(|comment| braced(comment)));
        Ok(words)
    }
}

pub(super) fn is_glyph(mark: &str) -> bool {
    mark.strip_prefix('$').is_some_and(|code| !code.is_empty() && code.bytes().all(|b| b.is_ascii_digit()))
}

/// PGN has no escape for a brace, which would end the comment and make moves of the rest.
fn braced(comment: &str) -> String {
    match comment.contains('}') {
        true => format!("{{{}}}", comment.replace('{', "(").replace('}', ")")),
        false => format!("{{{comment}}}"),
    }
}
