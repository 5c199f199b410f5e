//! The text of UCI, from the host's side: what is sent to engines, and how their lines are read.

use anyhow::{Result, ensure};
use shakmaty::uci::UciMove;
use shakmaty::{CastlingMode, Chess, Color, Move, Position};

use super::answer::SearchResult;
use super::limit::MoveLimits;
use crate::chess::{Game, fen};
use crate::engine::eval::Score;

/// An option that an engine declares.
pub(super) struct DeclaredOption {
    pub(super) name: String,
    kind: String,
    pub(super) default: Option<String>,
    range: Option<(i64, i64)>,
}

impl DeclaredOption {
    /// Reads an `option` line, however much of it is missing.
    pub(super) fn parse(line: &str) -> Option<Self> {
        let words: Vec<_> = line.split_whitespace().collect();
        let words = words.strip_prefix(&["option", "name"])?;
        let (name, rest) =
            words.split_at(words.iter().position(|&word| word == "type").unwrap_or(words.len()));
        let after = |key| rest.windows(2).find(|two| two[0] == key).map(|two| two[1].to_owned());
        let number = |key| after(key)?.parse().ok();
        let kind = after("type").unwrap_or_default();
        let range = number("min").zip(number("max"));
        Some(Self { name: name.join(" "), kind, default: after("default"), range })
    }

    pub(super) fn is_text(&self) -> bool {
        !["check", "spin", "button"].contains(&self.kind.as_str())
    }

    /// The command that sets the option. Engines pass over a bad value in silence, so it is refused here.
    pub(super) fn command(&self, value: &str) -> Result<String> {
        let name = &self.name;
        let value = if self.kind == "check" { value.to_lowercase() } else { value.into() };
        match (self.kind.as_str(), self.range) {
            ("button", _) => return Ok(format!("setoption name {name}")),
            ("check", _) => ensure!(value == "true" || value == "false", "option `{name}` is true or false"),
            ("spin", Some((least, most))) => ensure!(
                value.parse().is_ok_and(|number: i64| (least..=most).contains(&number)),
                "option `{name}` is a whole number from {least} to {most}"
            ),
            _ => {}
        }
        Ok(format!("setoption name {name} value {value}"))
    }
}

/// In Chess960 the king castles by taking its rook.
pub(super) fn position(game: &Game, mode: CastlingMode) -> String {
    let mut line = match fen(&game.start) {
        start if start == fen(&Chess::default()) => "position startpos".to_owned(),
        start => format!("position fen {start}"),
    };
    if !game.moves.is_empty() {
        line += " moves";
        line.extend(game.moves.iter().map(|played| format!(" {}", played.to_uci(mode))));
    }
    line
}

pub(super) fn go(limits: &MoveLimits, mover: Color) -> String {
    let mut words = Vec::new();
    if let Some(own) = limits.clocks[mover] {
        // Engines expect both clocks, also when the opponent plays without one.
        let [white, black] = [Color::White, Color::Black].map(|side| limits.clocks[side].unwrap_or(own));
        words.push(format!(
            "wtime {} btime {}",
            white.left.as_millis().max(1),
            black.left.as_millis().max(1)
        ));
        words.push(format!("winc {} binc {}", white.increment().as_millis(), black.increment().as_millis()));
        words.extend(own.moves_to_go.map(|moves| format!("movestogo {moves}")));
    }
    words.extend(limits.limit.movetime.map(|time| format!("movetime {}", time.as_millis())));
    words.extend(limits.limit.depth.map(|depth| format!("depth {depth}")));
    words.extend(limits.limit.nodes.map(|nodes| format!("nodes {nodes}")));
    if words.is_empty() { "go infinite".into() } else { format!("go {}", words.join(" ")) }
}

/// A legal move, also when written `f7-f5` or `b2b1Q`. A promotion without its piece is to a queen.
pub(super) fn read_move(position: &Chess, text: &str) -> Option<Move> {
    let text = text.to_lowercase().replace(['-', '='], "");
    let read = |text: &str| text.parse::<UciMove>().ok()?.to_move(position).ok();
    read(&text).or_else(|| read(&format!("{text}q")))
}

/// Adds what an `info` line says about the best line to `result`; true if it gave an exact score.
pub(super) fn read_info(line: &str, position: &Chess, result: &mut SearchResult) -> bool {
    let words: Vec<_> = line.split_whitespace().take_while(|&word| word != "string").collect();
    let after = |key| words.iter().position(|&word| word == key).map(|at| &words[at + 1..]);
    let number = |key| after(key)?.first()?.parse::<i64>().ok();
    if words.first() != Some(&"info") || number("multipv").is_some_and(|rank| rank > 1) {
        return false;
    }
    result.nodes = number("nodes").map_or(result.nodes, i64::unsigned_abs);
    if words.iter().any(|&word| word == "lowerbound" || word == "upperbound") {
        return false;
    }
    let most = i64::from(Score::MAX_EVAL.0);
    result.score = Some(match (number("cp"), number("mate").map(|moves| moves.clamp(-400, 400) as i32)) {
        (Some(centipawns), _) => Score(centipawns.clamp(-most, most) as i32),
        (_, Some(moves @ 1..)) => -Score::mated_in(2 * moves - 1),
        (_, Some(moves)) => Score::mated_in(-2 * moves),
        (None, None) => return false,
    });
    result.depth = number("depth").and_then(|depth| depth.try_into().ok()).unwrap_or(result.depth);
    if let Some(line) = after("pv") {
        let mut position = position.clone();
        let play =
            |text: &&str| read_move(&position, text).inspect(|&played| position.play_unchecked(played));
        result.pv = line.iter().map_while(play).collect();
    }
    true
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::chess::parse_fen;

    #[test]
    fn moves_are_read_as_engines_write_them() {
        let position = parse_fen("4k3/5p2/8/8/8/8/1p6/4K3 b - - 0 1").unwrap();
        let read =
            |text| read_move(&position, text).map(|found| found.to_uci(CastlingMode::Standard).to_string());
        for (text, meant) in [("b2b1N", "b2b1n"), ("b2b1", "b2b1q"), ("f7-f5", "f7f5")] {
            assert_eq!(read(text).as_deref(), Some(meant));
        }
        for text in ["a1a1", "(none)", "0000", "", "e1e2", "f7f4", "é"] {
            assert_eq!(read(text), None, "{text}");
        }
    }

    #[test]
    fn only_the_best_line_gives_the_score() {
        let position = Chess::default();
        let mut result = SearchResult::default();
        let mut read = |line| (read_info(line, &position, &mut result), result.score.map(|s| s.to_string()));
        assert_eq!(read("info string score cp 5"), (false, None));
        assert_eq!(read("info depth 3 score mate -2"), (true, Some("-M2".into())));
        assert_eq!(read("info depth 4 score mate 3 pv e2e4 e7e5 junk d2d4"), (true, Some("+M3".into())));
        assert_eq!(read("info multipv 2 score cp 10"), (false, Some("+M3".into())));
        assert_eq!(read("info depth 9 score cp 900 lowerbound pv d2d4"), (false, Some("+M3".into())));
        assert_eq!(read("info depth 9 score upperbound mate -1"), (false, Some("+M3".into())));
        assert_eq!(read("info score cp -99999999999"), (true, Some("-200.00".into())));
        assert_eq!((result.depth, result.pv.len()), (4, 2));
    }

    #[test]
    fn chess960_is_sent_with_rook_files_and_the_king_taking_its_rook() {
        let start = parse_fen("1r2k1r1/1p2p3/8/8/8/8/8/RK2R2R w EAq - 0 1").unwrap();
        let game = Game { moves: vec![read_move(&start, "b1a1").unwrap()], start };
        assert!(game.moves[0].is_castle());
        let expected = "position fen 1r2k1r1/1p2p3/8/8/8/8/8/RK2R2R w EAb - 0 1 moves b1a1";
        assert_eq!(position(&game, CastlingMode::Chess960), expected);
    }

    #[test]
    fn option_values_are_checked() {
        let hash = DeclaredOption::parse("option name Big  Hash type spin default 16 min 1 max 64").unwrap();
        assert_eq!(hash.command("64").unwrap(), "setoption name Big Hash value 64");
        assert!(hash.command("65").unwrap_err().to_string().contains("from 1 to 64"));
        let book = DeclaredOption::parse("option name Book type check").unwrap();
        assert!(book.command("yes").unwrap_err().to_string().contains("true or false"));
        assert!(DeclaredOption::parse("option type spin").is_none());
    }
}
