//! The reading of a host's lines, up to where a search would start. It may not panic.

use shakmaty::{CastlingMode, Chess};

use super::go::Go;
use super::position;
use super::settings::Setup;
use super::words::{first_word, from_command};

pub(crate) fn lines(bytes: &[u8]) {
    let (mut setup, mut board) = (Setup::default(), Chess::default());
    for line in String::from_utf8_lossy(bytes).lines() {
        match first_word(from_command(line)) {
            ("go", words) => drop(Go::parse(words).limits(&board)),
            // An option that names files would read them.
            ("setoption", text) if !text.contains(['/', '.']) => drop(setup.set(text)),
            ("position", text) => {
                for mode in [CastlingMode::Chess960, CastlingMode::Standard] {
                    board = position::parse(text, mode).map_or(board, |game| game.position());
                }
            }
            _ => {}
        }
    }
}
