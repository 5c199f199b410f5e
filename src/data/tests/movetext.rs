//! The tree of a game's movetext, and the scanner's agreement with it.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

use super::{data, seeded};
use crate::data::pgn::agreement::assert_scanner_agrees;
use crate::data::pgn::{Chunks, Item, Line, parse_pgn};
use crate::support::files::transcode_utf16;

const MOVES: [&str; 10] = ["1. e4", "e5", "2.Nf3", "Nc6", "3. B-b5", "a6", "4) Bxc6", "dxc6", "5. 0-0", "f6"];
/// What may stand between two moves without spoiling the game.
const FILLINGS: [&str; 16] = [
    "\n",
    "!?",
    "$14",
    "±",
    "<b>",
    "{+0.31/12}",
    "{[%eval -1.5] ( ;}",
    "{a {b.} c}",
    "{1-0\n[White \"x\"]}",
    "; e4 { (\n",
    "\n% d4 ) }\n",
    "(1. d4 {-) [} d5 (1... f5 2. c4) 1-0)",
    "[1. c4; )\n]",
    "(see 1)",
    "(<a)(b> e8(Q))",
    "()",
];

fn compared_games(bytes: &[u8]) -> usize {
    Chunks::with_block(transcode_utf16(bytes), 1 << 20)
        .map(|chunk| assert_scanner_agrees(&chunk.unwrap()))
        .sum()
}

fn outline(text: &str, lines: &[Line], index: usize) -> String {
    let show = |item: &Item| match item {
        Item::Move { word, .. } => String::from_utf8_lossy(word).into_owned(),
        Item::Mark { signs, .. } => signs.clone(),
        Item::Comment { words, .. } => format!("{{{}}}", &text[words.clone()]),
        Item::Variation(inner) => format!("({})", outline(text, lines, *inner)),
    };
    lines[index].items.iter().map(show).collect::<Vec<_>>().join(" ")
}

#[test]
fn notation_is_cleaned_and_words_stay_as_written() {
    let text = "{“a”} 1. ♘f3⁉ [1. e4 ;b…\n(1. d4)] d5 ½–½ {c} {d}\n{e}";
    let lines = parse_pgn(text).unwrap().first.movetext.lines;
    assert_eq!(outline(text, &lines, 0), "{“a”} Nf3 !? (e4 {b…} (d4)) d5 {c} {d} {e}");
    assert_eq!(&text[lines[1].place.clone()], "1. e4 ;b…\n(1. d4)");
}

#[test]
fn variations_may_be_nested_to_any_depth() {
    let text = format!("1. e4 {}{} e5 *", "(d4 ".repeat(100_000), ")".repeat(100_000));
    let movetext = parse_pgn(&text).unwrap().first.movetext;
    assert_eq!(movetext.lines.len(), 100_001);
    assert_eq!(movetext.move_ends().collect::<Vec<_>>(), [5, text.len() - 2]);
}

#[test]
fn the_scanner_agrees_with_the_tree_on_the_fixtures() {
    for folder in ["pgn-forms", "reading", "scores"] {
        let mut games = 0;
        for entry in std::fs::read_dir(data(folder)).unwrap() {
            let path = entry.unwrap().path();
            if path.extension().is_some_and(|extension| extension == "pgn") {
                games += compared_games(&std::fs::read(path).unwrap());
            }
        }
        assert!(games > 0, "{folder}");
    }
}

proptest! {
    #![proptest_config(seeded(2000))]

    #[test]
    fn the_scanner_agrees_with_the_tree_whatever_stands_between_the_moves(
        fillings in vec(vec(select(&FILLINGS[..]), 0..4), MOVES.len()),
        marker in select(&["1-0", "*", "½-½ {0.00}", "0-0", ""][..]),
    ) {
        let mut text = "[Result \"0-0\"]\n".to_owned();
        for (word, filling) in MOVES.iter().zip(fillings) {
            text += &format!("{word} {} ", filling.join(" "));
        }
        text += &format!("{marker}\n\n[Event \"next\"]\n1. d4 *\n");
        prop_assert_eq!(compared_games(text.as_bytes()), 2, "{}", text);
    }
}
