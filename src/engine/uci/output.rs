//! What the engine tells its host.

use std::fmt::Display;
use std::io::Write;

use shakmaty::{CastlingMode, Chess, Move, Position};

use crate::engine::eval::{Score, is_drawn_by_material};
use crate::engine::search::Info;

/// The lead, in centipawns, that wins half of the shipped net's games; `docs/engine.md` has the method.
const WDL_MIDPOINT: f64 = 82.0;
/// Centipawns that multiply the odds of a win by e.
const WDL_SCALE: f64 = 56.0;

/// Writes one line. A host that has gone also closes the input, which ends the program.
pub(super) fn send(line: impl Display) {
    let mut out = std::io::stdout().lock();
    let _ = out.write_all(format!("{line}\n").as_bytes()).and_then(|()| out.flush());
}

/// Tells the user something, on one line.
pub(super) fn info_string(text: impl Display) {
    send(format_args!("info string {}", format!("{text:#}").replace(char::is_control, " ")));
}

/// Thousandths of wins, draws and losses: a forecast from the score, unless material draws the game.
fn wdl(score: Score, is_drawn: bool) -> [u32; 3] {
    if is_drawn && f64::from(score.0.abs()) < WDL_MIDPOINT {
        return [0, 1000, 0];
    }
    let wins =
        |lead: i32| (1000.0 / (1.0 + ((WDL_MIDPOINT - f64::from(lead)) / WDL_SCALE).exp())).round() as u32;
    let (won, lost) = (wins(score.0), wins(-score.0));
    [won, 1000 - won - lost, lost]
}

/// How moves and scores are written.
pub(super) struct OutputFormat {
    pub(super) castling: CastlingMode,
    /// The position that is searched, if wins, draws and losses are wanted.
    pub(super) wdl_root: Option<Chess>,
}

impl OutputFormat {
    pub(super) fn info(&self, info: &Info) {
        let &Info { depth, seldepth, multi_pv, score, nodes, time, hashfull, tb_hits, .. } = info;
        let mut line = format!("info depth {depth} seldepth {seldepth} multipv {multi_pv} score ");
        line +=
            &score.moves_to_mate().map_or_else(|| format!("cp {}", score.0), |moves| format!("mate {moves}"));
        if info.is_lower_bound {
            line += " lowerbound";
        }
        if let Some(mut position) = self.wdl_root.clone() {
            let is_drawn = is_drawn_by_material(&position)
                || info.pv.iter().any(|&played| {
                    position.play_unchecked(played);
                    is_drawn_by_material(&position)
                });
            let [won, drawn, lost] = wdl(score, is_drawn);
            line += &format!(" wdl {won} {drawn} {lost}");
        }
        let (nps, time) = (u128::from(nodes) * 1_000_000 / time.as_micros().max(1), time.as_millis());
        line += &format!(" nodes {nodes} nps {nps} hashfull {hashfull} tbhits {tb_hits} time {time}");
        for (index, played) in info.pv.iter().enumerate() {
            line += &format!("{} {}", if index == 0 { " pv" } else { "" }, played.to_uci(self.castling));
        }
        send(line);
    }

    /// The answer to `go`: a line's first move and the reply expected, or the null move.
    pub(super) fn best_move(&self, pv: &[Move]) -> String {
        let written = |played: &Move| played.to_uci(self.castling);
        match pv {
            [] => NO_MOVE.into(),
            [best] => format!("bestmove {}", written(best)),
            [best, reply, ..] => format!("bestmove {} ponder {}", written(best), written(reply)),
        }
    }
}

/// The answer to a `go` that has no move to give.
pub(super) const NO_MOVE: &str = "bestmove 0000";

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wdl_is_symmetric_and_certain_of_a_mate() {
        for lead in -3_000..3_000 {
            let [won, drawn, lost] = wdl(Score(lead), false);
            assert_eq!(wdl(Score(-lead), false), [lost, drawn, won]);
        }
        assert_eq!(wdl(Score::mated_in(4), false), [0, 0, 1000]);
    }
}
