//! The check of the fast `scanner` against the plain `movetext`, for tests and for fuzzing.

use super::chunks::Chunk;
use super::movetext::{Item, Movetext};
use super::raw_game::RawGame;
use super::reader::{Accept, GameReader, ParsedGame};

/// Panics unless the scanner and the tree find the same main line and comments in each game of `chunk`.
/// Returns how many games it compared.
pub(in crate::data) fn assert_scanner_agrees(chunk: &Chunk) -> usize {
    let text = &chunk.text;
    let shown = String::from_utf8_lossy(text);
    let mut games = 0;
    let mut reader = GameReader::new(chunk, Accept::ANY);
    while let Some(game) = reader.next() {
        let Ok(ParsedGame { raw, .. }) = game else { continue };
        let movetext = Movetext::parse(text, raw.movetext.clone(), raw.movetext.clone(), &mut |at| at);
        let mut from_tree = RawGame::default();
        for item in movetext.main_line() {
            match item {
                Item::Move { word, .. } => from_tree.push_word(word, 0),
                // The scanner passes over comments after a semicolon.
                Item::Comment { words, .. } if text[words.start - 1] == b'{' => {
                    from_tree.push_comment(&text[words.clone()]);
                }
                _ => {}
            }
        }
        assert!(from_tree.words().eq(raw.words()), "{shown}");
        assert_eq!(from_tree.comments, raw.comments, "{shown}");
        games += 1;
    }
    games
}
