//! Writing a game as PGN, in the standard's export form.

use shakmaty::san::SanPlus;
use shakmaty::{Chess, Position};

use super::chess960::is_chess960;
use super::fen::fen;
use super::game::Game;

const LINE_WIDTH: usize = 79;

/// A game with its `tags`, which begin with the standard seven, a comment for each move that has
/// one, and a `closing` comment. `Variant`, `SetUp` and `FEN` are added where they are needed.
pub fn write_pgn(tags: &[(&str, String)], game: &Game, comments: &[String], closing: Option<&str>) -> String {
    let comments: Vec<String> =
        [String::new()].into_iter().chain(comments.iter().map(|c| sanitise(c))).collect();
    write(tags, game, &comments, closing.map(sanitise))
}

/// [`write_pgn`] with commands such as `[%eval 0.31]` for each position, from the start on.
pub fn write_pgn_with_commands(tags: &[(&str, String)], game: &Game, commands: &[String]) -> String {
    write(tags, game, commands, None)
}

fn header(tags: &[(&str, String)], start: &Chess) -> String {
    let is_variant = is_chess960(start);
    let start_fen = fen(start);
    // Cute Chess refuses `Chess960`, and other readers know both names.
    let mut added = Vec::from_iter(is_variant.then(|| ("Variant", "fischerandom".to_owned())));
    if is_variant || start_fen != fen(&Chess::default()) {
        added.extend([("SetUp", "1".to_owned()), ("FEN", start_fen)]);
    }
    let given = tags.iter().filter(|(name, _)| added.iter().all(|(own, _)| !own.eq_ignore_ascii_case(name)));
    let mut text = String::new();
    for (name, value) in given.chain(&added) {
        let value = value.replace('\\', "\\\\").replace('"', "\\\"").replace(char::is_control, " ");
        text += &format!("[{name} \"{value}\"]\n");
    }
    text
}

/// The first of `comments` stands before the first move.
fn write(tags: &[(&str, String)], game: &Game, comments: &[String], closing: Option<String>) -> String {
    let braced = |comment: &String| format!("{{{comment}}}");
    let comment = |index: usize| comments.get(index).filter(|comment| !comment.is_empty()).map(braced);
    let mut words = Vec::from_iter(comment(0));
    let mut position = game.start.clone();
    let mut needs_number = true;
    for (ply, &played) in game.moves.iter().enumerate() {
        let number = match position.turn().is_white() {
            true => format!("{}. ", position.fullmoves()),
            false if needs_number => format!("{}... ", position.fullmoves()),
            false => String::new(),
        };
        words.push(format!("{number}{}", SanPlus::from_move_and_play_unchecked(&mut position, played)));
        let comment = comment(ply + 1);
        needs_number = comment.is_some();
        words.extend(comment);
    }
    words
        .extend(closing.as_ref().map(braced).iter().flat_map(|comment| comment.split(' ')).map(String::from));
    words.push(
        tags.iter().find(|(name, _)| *name == "Result").map_or("*".into(), |(_, result)| result.clone()),
    );

    let mut text = header(tags, &game.start);
    let mut width = LINE_WIDTH;
    for word in words {
        let fits = width + 1 + word.len() <= LINE_WIDTH;
        text.push(if fits { ' ' } else { '\n' });
        width = word.len() + if fits { width + 1 } else { 0 };
        text += &word;
    }
    text + "\n\n"
}

/// A comment may quote an engine, whose words must not end it or look like a tag or an escape.
fn sanitise(comment: &str) -> String {
    comment.replace(|c: char| c.is_control() || "{}[%".contains(c), " ")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::chess::{parse_fen, parse_move};

    #[test]
    fn a_game_from_a_position_is_written_in_export_form() {
        let fen = "r3k3/8/8/8/8/8/8/4K3 b q - 0 7";
        let mut game = Game { start: parse_fen(fen).unwrap(), moves: Vec::new() };
        for text in ["e8c8", "e1e2", "d8e8"] {
            game.moves.push(parse_move(&game.position(), text).unwrap());
        }
        let tags = [("White", r#"a "b" c:\d"#.to_owned()), ("Result", "0-1".to_owned())];
        let expected = format!(
            "[White \"a \\\"b\\\" c:\\\\d\"]\n[Result \"0-1\"]\n[SetUp \"1\"]\n[FEN \"{fen}\"]\n\n\
             7... O-O-O 8. Ke2 {{x y}} 8... Re8+ {{the end}} 0-1\n\n"
        );
        assert_eq!(write_pgn(&tags, &game, &[String::new(), "x}y".into()], Some("the end")), expected);
    }

    #[test]
    fn a_chess960_game_names_its_variant_and_start() {
        let mut game = Game { start: parse_fen("4k3/8/8/8/8/8/8/RK4R1 w GA").unwrap(), moves: Vec::new() };
        let read = |text| parse_move(&game.start, text).unwrap();
        assert!(!read("b1c1").is_castle() && read("b1a1") == read("O-O-O") && read("b1g1") == read("O-O"));
        game.moves.push(read("b1a1"));
        assert_eq!(
            write_pgn(&[("Variant", "From Position".to_owned())], &game, &[], None),
            "[Variant \"fischerandom\"]\n[SetUp \"1\"]\n[FEN \"4k3/8/8/8/8/8/8/RK4R1 w GA - 0 1\"]\n\n1. O-O-O *\n\n"
        );
    }
}
