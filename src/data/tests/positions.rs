//! FEN arguments, EPD suites and opening files.

use std::collections::HashSet;

use shakmaty::{Chess, Color, Position};

use super::{Folder, clean_pgn, data, message};
use crate::chess::{fen, is_chess960};
use crate::data::pgn::parse_pgn;
use crate::data::{bundled_openings, read_epd, read_openings};

const BOARD: &str = "4k3/8/8/8/8/8/4P3/R3K3";

#[test]
fn epd_operations_in_any_style() {
    let lines = [
        "B w Q - bm Ra8+ e4; id \"a; b\";",
        "  B w Q - 0 1 ; BM Ra8 +, e4 ; id \"a; b\"",
        "B\tw\tQ\t-\tbm Ra8+ e4 id “a; b",
        "\"B w Q - bm Ra8+ e4; id \"\"a; b\"\";\"",
    ];
    let text = format!(
        "\u{feff}# suite\r\n\r\n{}\r\n\x1a",
        lines.join("\r\n").replace("B ", "@ ").replace("B\t", "@\t")
    );
    let records = read_epd(&Folder::new().write("a.epd", text.replace('@', BOARD))).unwrap();
    assert_eq!(records.iter().map(|record| record.line).collect::<Vec<_>>(), [3, 4, 5, 6]);
    for record in records {
        assert_eq!(fen(&record.position), format!("{BOARD} w Q - 0 1"));
        assert_eq!([record.operands("bm"), record.operands("id")].concat(), ["Ra8+", "e4", "a; b"]);
    }
}

#[test]
fn openings_from_pgn_or_epd() {
    let folder = Folder::new();
    let read = |text: &str| read_openings(&folder.write("book", text));
    let plies = |text: &str| read(text).unwrap().iter().map(|game| game.moves.len()).collect::<Vec<_>>();
    assert_eq!(plies(&clean_pgn()), [31, 34, 26]);
    assert_eq!(plies("1. e4 e5\n1. d4\n1. c4 c5 2. g3"), [2, 1, 3]);
    assert_eq!(plies("e2e4 e7e5\nd2d4 d7d5 c2c4\n\nc4\n"), [2, 3, 1]);
    assert_eq!(
        plies(&format!("[FEN \"{BOARD} w\"]\n\n*\n\n[FEN \"{BOARD} b\"]\n\n[FEN \"{BOARD} w\"]")),
        [0, 0, 0]
    );
    let from_epd = read(&format!("{BOARD} b - - hmvc 7; fmvn 30;")).unwrap();
    assert_eq!(fen(&from_epd[0].position()), format!("{BOARD} b - - 7 30"));
    assert!(message(read(&format!("{BOARD} w\n8/8 w"))).contains("book, line 2: bad position"));
    assert!(message(read("1. e4 e5 *\n1. e4 e4 *")).ends_with("book, line 2: 1... e4"));
    assert!(message(read("")).contains("book holds no openings"));
}

#[test]
fn the_bundled_openings_are_distinct_and_level() {
    let positions: Vec<Chess> = bundled_openings().unwrap().iter().map(|game| game.position()).collect();
    let is_level = |position: &Chess| {
        let [white, black] = Color::ALL.map(|side| {
            let men = position.board().material_side(side);
            men.pawn + 3 * (men.knight + men.bishop) + 5 * men.rook + 9 * men.queen
        });
        white == black
    };
    assert!(positions.iter().all(|position| is_level(position) && !position.is_check()));
    assert_eq!((positions.len(), positions.iter().collect::<HashSet<_>>().len()), (4000, 4000));
}

#[test]
fn books_and_pasted_games_keep_chess960_rights() {
    let folder = Folder::new();
    let start = "rk4r1/pppppppp/8/8/8/8/PPPPPPPP/RK4R1 w";
    let pgn = format!("[Variant \"Fischerandom\"]\n[FEN \"{start} KQkq\"]\n1. O-O O-O-O *");
    let book = |text: &str| read_openings(&folder.write("book", text)).unwrap().remove(0);
    assert_eq!(fen(&book(&format!("{start} KQkq - fmvn 3;")).start), format!("{start} GAga - 0 3"));
    for (name, rights) in [("xfen", "HEhe"), ("shredder", "HAha"), ("inner_rooks", "HEhe")] {
        let start = &read_openings(&data(&format!("reading/chess960_{name}.epd"))).unwrap()[0].start;
        assert_eq!(fen(start).split(' ').nth(2), Some(rights));
    }
    assert!(message(folder.open("a.pgn", &pgn)).contains("--chess960"));
    for game in [book(&pgn), parse_pgn(&pgn).unwrap().first.game] {
        assert!(is_chess960(&game.start));
        assert_eq!(fen(&game.position()), "2kr2r1/pppppppp/8/8/8/8/PPPPPPPP/R4RK1 w - - 2 2");
    }
}
