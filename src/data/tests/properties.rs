//! Seeded property tests: random games survive every notation and the store, and no input panics.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use shakmaty::san::SanPlus;
use shakmaty::{Chess, Position};

use super::{Folder, clean_pgn, data, read, read_in_blocks, replayed, seeded};
use crate::chess::{Game, parse_fen, parse_move, text};
use crate::data::pgn::parse_pgn;
use crate::data::{Filters, books, fuzz};

/// The usual start, and others that are rich in castling, en passant, promotion and pins.
const STARTS: [&str; 6] = [
    "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1",
    "r3k2r/1P4P1/8/2pPp3/8/8/1p4p1/R3K2R w KQkq c6 0 20",
    "8/2p1p1p1/8/K2P1P1r/1R2p2k/8/3P1P2/8 b - - 3 300",
    "1q2k1q1/8/n1n3b1/8/8/N1N3B1/8/1Q2K1Q1 w - - 0 1",
    "1r4kr/pp4pp/8/8/8/8/PP4PP/1R4KR w HBhb - 0 1",
    "rrk2r2/pppppp2/8/8/8/8/PPPPPP2/RRK2R2 b FBfb - 0 1",
];
const ARCHIVES: [&str; 7] = [
    "pgn-forms/several_files.zip",
    "pgn-forms/multi_frame.pgn.zst",
    "pgn-forms/multi_stream.pgn.bz2",
    "pgn-forms/clean.pgn.gz",
    "reading/games.7z",
    "reading/games.pgn.xz",
    "reading/games_deflate64.zip",
];
const SCORED: [&str; 5] =
    ["store-v2.pgn", "scores/arena.pgn", "scores/chessbase.pgn", "scores/lichess.pgn", "scores/tcec.pgn"];
const SCRAPS: [&str; 24] = [
    "{",
    "}",
    "(",
    ")",
    "[",
    "]",
    "\"",
    ";",
    "%",
    "\n",
    "\r",
    " ",
    "1.",
    "1-0",
    "1/2",
    "*",
    "[Event \"",
    "[FEN \"",
    "O-O",
    "e8=",
    "-",
    "\0",
    "½",
    "\\",
];

fn random_game() -> impl Strategy<Value = (&'static str, Game)> {
    (select(&STARTS[..]), vec(any::<Index>(), 1..120)).prop_map(|(fen, choices)| {
        let mut game = Game { start: parse_fen(fen).unwrap(), moves: Vec::new() };
        let mut position = game.start.clone();
        for choice in choices {
            let moves = position.legal_moves();
            if !moves.is_empty() {
                game.moves.push(*choice.get(&moves));
                position.play_unchecked(*choice.get(&moves));
            }
        }
        (fen, game)
    })
}

fn mangled(base: Vec<u8>) -> impl Strategy<Value = Vec<u8>> {
    let scrap =
        prop_oneof![select(&SCRAPS[..]).prop_map(|scrap| scrap.as_bytes().to_vec()), vec(any::<u8>(), 0..3)];
    (vec((any::<Index>(), 0..4_usize, scrap), 1..12), any::<Index>()).prop_map(move |(edits, end)| {
        let mut bytes = base.clone();
        for (place, length, scrap) in edits {
            let at = place.index(bytes.len() + 1);
            bytes.splice(at..bytes.len().min(at + length), scrap);
        }
        bytes.truncate(end.index(2 * bytes.len() + 1));
        bytes
    })
}

proptest! {
    #![proptest_config(seeded(150))]

    /// Standard notation takes the path through `pgn-reader`, and the others the tolerant one.
    #[test]
    fn random_games_survive_each_notation_and_the_store((fen, game) in random_game()) {
        let mut position = game.start.clone();
        let mut forms = [const { String::new() }; 4];
        for &played in &game.moves {
            let uci = played.to_uci(game.start.castles().mode()).to_string();
            let long = format!("{}{}-{}", played.role().upper_char(), &uci[..2], &uci[2..]);
            let san = SanPlus::from_move_and_play_unchecked(&mut position, played).to_string();
            let terse = san.replace(['x', '=', '+'], "");
            for (form, word) in forms.iter_mut().zip([san, uci, long, terse]) {
                *form += &format!("{word} ");
            }
        }
        let text = forms.map(|moves| format!("[FEN \"{fen}\"]\n{moves}*\n")).concat();
        let games = read(&text);
        prop_assert_eq!(games.len(), 4, "{}", text);
        for each in games {
            prop_assert_eq!(each.map(|(game, _)| game), Ok(game.clone()), "{}", text);
        }
        let folder = Folder::new();
        let filters = Filters { chess960: true, ..Filters::default() };
        let stored = replayed(&folder.open_all(&[folder.write("a.pgn", text)], &filters).unwrap());
        prop_assert_eq!(stored[0].start.to_setup(shakmaty::EnPassantMode::Legal), game.start.to_setup(shakmaty::EnPassantMode::Legal));
        prop_assert_eq!(stored, [game]);
    }

    #[test]
    fn no_archive_panics(bytes in select(&ARCHIVES[..])
        .prop_flat_map(|name| mangled(std::fs::read(data(name)).unwrap()))
    ) {
        prop_assert!(Folder::new().open("a", bytes).map_or(0, |games| games.len()) <= 3);
    }
}

proptest! {
    #![proptest_config(seeded(2000))]

    #[test]
    fn mangled_pgn_never_panics_or_costs_the_games_before_it(bytes in mangled(clean_pgn().into_bytes())) {
        fuzz::pgn(&bytes);
        let games = read_in_blocks(&[clean_pgn().as_bytes(), &bytes].concat(), 200);
        prop_assert!(games.starts_with(&read_in_blocks(clean_pgn().as_bytes(), 1 << 12)));
    }

    #[test]
    fn no_scraps_panic(scraps in vec(select(&SCRAPS[..]), 0..12), fen in mangled(STARTS[1].into())) {
        let text = scraps.concat();
        let fen = String::from_utf8_lossy(&fen).into_owned();
        prop_assert!(read_in_blocks(text.as_bytes(), 8).iter().all(Result::is_err));
        prop_assert!(parse_move(&Chess::default(), &text).is_none());
        prop_assert!(parse_pgn(&text).map_or(true, |pasted| pasted.first.game.moves.is_empty()));
        let mut positions = Vec::from_iter(parse_fen(&fen));
        positions.extend(books::parse_line("", 1, &format!("{fen} {text}")).map(|record| record.position));
        prop_assert!(positions.iter().all(|position| position.board().occupied().count() <= 32));
    }

    #[test]
    fn cleaning_gives_utf8_however_the_bytes_are_cut(bytes in vec(any::<u8>(), 4..40), cut in any::<Index>()) {
        let mut cleaner = text::Cleaner::default();
        let mut out = Vec::new();
        let (first, second) = bytes.split_at(cut.index(bytes.len()));
        cleaner.push(first, false, &mut out);
        cleaner.push(second, true, &mut out);
        prop_assert_eq!(&out, &text::clean(&bytes));
        prop_assert!(std::str::from_utf8(&out).is_ok() && !out.contains(&b'\r'));
    }

    #[test]
    fn a_forged_store_gives_an_error_or_legal_games(name in select(&["store-v1.store", "store-v2.store"][..]), edits in vec((any::<Index>(), any::<u8>()), 1..4)) {
        let mut bytes = std::fs::read(data(name)).unwrap();
        for (place, byte) in edits {
            *place.get_mut(&mut bytes[12..]) = byte;
        }
        fuzz::store(&bytes);
    }

    #[test]
    fn mangled_scores_never_panic(
        pgn in select(&SCORED[..]).prop_flat_map(|name| mangled(std::fs::read(data(name)).unwrap())),
        lines in mangled(format!("{0} | -31 | 0.5\n{0};ce 32700; c9 \"1-0\"\n{0},#-3,1", STARTS[4]).into()),
    ) {
        fuzz::pgn(&pgn);
        fuzz::positions(&lines);
    }
}
