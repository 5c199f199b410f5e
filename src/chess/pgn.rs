//! Writing a game as PGN, in the standard's export form.

use std::time::{SystemTime, UNIX_EPOCH};

use shakmaty::fen::Fen;
use shakmaty::san::SanPlus;
use shakmaty::{Chess, EnPassantMode, Position};

use super::Game;

const LINE_WIDTH: usize = 79;

/// A game with its `tags`, which begin with the standard seven, a comment for each move that has
/// one, and a `closing` comment. `SetUp` and `FEN` are added where they are needed.
pub(crate) fn write_pgn(
    tags: &[(&str, String)],
    game: &Game,
    comments: &[String],
    closing: Option<&str>,
) -> String {
    let fen = |position| Fen::from_position(position, EnPassantMode::Legal).to_string();
    let set_up = [("SetUp", "1".to_owned()), ("FEN", fen(&game.start))];
    let set_up = if set_up[1].1 == fen(&Chess::default()) { &[][..] } else { &set_up };
    let mut text = String::new();
    for (name, value) in tags.iter().chain(set_up) {
        let value = value.replace('\\', "\\\\").replace('"', "\\\"").replace(char::is_control, " ");
        text += &format!("[{name} \"{value}\"]\n");
    }

    let mut words = Vec::new();
    let (mut position, mut needs_number) = (game.start.clone(), true);
    for (ply, &played) in game.moves.iter().enumerate() {
        let number = match position.turn().is_white() {
            true => format!("{}. ", position.fullmoves()),
            false if needs_number => format!("{}... ", position.fullmoves()),
            false => String::new(),
        };
        words.push(format!("{number}{}", SanPlus::from_move_and_play_unchecked(&mut position, played)));
        let comment = comments.get(ply).filter(|comment| !comment.is_empty());
        words.extend(comment.map(|comment| braced(comment)));
        needs_number = comment.is_some();
    }
    words.extend(closing.map(braced).iter().flat_map(|comment| comment.split(' ')).map(String::from));
    words.push(
        tags.iter().find(|(name, _)| *name == "Result").map_or("*".into(), |(_, result)| result.clone()),
    );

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
fn braced(comment: &str) -> String {
    format!("{{{}}}", comment.replace(|c: char| c.is_control() || "{}[%".contains(c), " "))
}

/// Today in UTC, for the `Date` tag.
pub(crate) fn today() -> String {
    date(SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |time| time.as_secs() / 86_400))
}

fn date(days_since_1970: u64) -> String {
    let (mut year, mut month, mut day) = (1970_u64, 1, days_since_1970);
    loop {
        let is_leap = year.is_multiple_of(4) && (!year.is_multiple_of(100) || year.is_multiple_of(400));
        let length = match month {
            2 => 28 + u64::from(is_leap),
            4 | 6 | 9 | 11 => 30,
            _ => 31,
        };
        if day < length {
            return format!("{year}.{month:02}.{:02}", day + 1);
        }
        (year, month, day) = (year + month / 12, month % 12 + 1, day - length);
    }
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
    fn dates_know_leap_years() {
        assert_eq!([0, 11_016, 19_722].map(date), ["1970.01.01", "2000.02.29", "2023.12.31"]);
    }
}
