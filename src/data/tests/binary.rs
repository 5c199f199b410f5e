//! bulletformat, viriformat and binpack, against their crates and their descriptions.

use std::fs;

use bulletformat::{BulletFormat, ChessBoard};
use sfbinpack::chess::{color, coords, r#move, piece, position};
use sfbinpack::{CompressedTrainingDataEntryWriter, TrainingDataEntry};
use shakmaty::{CastlingMode, Color, KnownOutcome, Move, Position};
use viriformat::chess::board::{Board, GameOutcome, WinType};

use super::{Folder, choices, clean_pgn, data, message, replayed, scores};
use crate::chess::{Game, fen};
use crate::data::pgn::parse_pgn;
use crate::data::{BinaryFormat, Filters, Games, ScoreUnit, export, fuzz};
use crate::support::destination::Destination;
use crate::support::progress::Monitor;

const WHITE_WON: Option<KnownOutcome> = Some(KnownOutcome::Decisive { winner: Color::White });
const BLACK_WON: Option<KnownOutcome> = Some(KnownOutcome::Decisive { winner: Color::Black });

/// Black starts and wins, with en passant, both castlings and a promotion.
fn game() -> Game {
    let pgn = "[FEN \"r3k3/8/8/8/1p6/8/P7/4K2R b Kq - 3 20\"] O-O-O a4 bxa3 O-O a2 Kg2 a1=N";
    parse_pgn(pgn).unwrap().first.game
}

/// Each move with the position before it and White's score.
fn plies() -> Vec<(shakmaty::Chess, Move, i16)> {
    let mut position = game().start;
    let ply = |(played, score)| {
        let before = position.clone();
        position.play_unchecked(played);
        (before, played, score)
    };
    game().moves.into_iter().zip([-10, -20, 30, -400, 0, -600, -700]).map(ply).collect()
}

fn viri() -> Vec<u8> {
    let mut board = Board::new();
    board.set_from_fen(&fen(&game().start), false).unwrap();
    let mut written = viriformat::dataformat::Game::new(&board);
    let mut bytes = Vec::new();
    written.set_outcome(GameOutcome::BlackWin(WinType::Mate));
    for (_, played, score) in plies() {
        let played = board.parse_uci(&played.to_uci(CastlingMode::Standard).to_string()).unwrap();
        written.add_move(played, score);
        board.make_move_simple(played);
    }
    written.serialise_into(&mut bytes).unwrap();
    bytes
}

fn bullet() -> Vec<u8> {
    let record = |(position, _, score)| format!("{} | {score} | 0.0", fen(&position)).parse().unwrap();
    ChessBoard::as_bytes_slice(&plies().into_iter().map(record).collect::<Vec<ChessBoard>>()).to_vec()
}

fn binpack() -> Vec<u8> {
    binpack_of(plies())
}

fn binpack_of(plies: Vec<(shakmaty::Chess, Move, i16)>) -> Vec<u8> {
    let mut writer = CompressedTrainingDataEntryWriter::new_in_memory().unwrap();
    for (ply, (before, played, score)) in (39..).zip(plies) {
        let [from, to] =
            [played.from().unwrap(), played.to()].map(|square| coords::Square::new(square.into()));
        let knight = piece::Piece::new(sfbinpack::chess::piecetype::PieceType::Knight, color::Color::Black);
        let mv = match played {
            Move::Castle { .. } => r#move::Move::castle(from, to),
            Move::EnPassant { .. } => r#move::Move::en_passant(from, to),
            _ if played.is_promotion() => r#move::Move::promotion(from, to, knight),
            _ => r#move::Move::normal(from, to),
        };
        let pos = position::Position::from_fen(&fen(&before)).unwrap();
        let sign = before.turn().fold_wb(1, -1);
        writer.write_entry(&TrainingDataEntry { pos, mv, score: sign * score, ply, result: -sign }).unwrap();
    }
    writer.into_bytes().unwrap()
}

fn hex(text: &str) -> Vec<u8> {
    let digits = text.replace(' ', "");
    (0..digits.len()).step_by(2).map(|at| u8::from_str_radix(&digits[at..at + 2], 16).unwrap()).collect()
}

fn open(bytes: &[u8]) -> Games {
    Folder::new().open("data.bin", bytes).unwrap()
}

#[test]
fn what_the_crates_write_is_read_by_its_first_bytes_even_when_packed() {
    let centipawns: Vec<_> = plies().iter().map(|ply| Some(ply.2)).chain([None]).collect();
    let converted = vec![Some(-5), Some(-10), Some(14), Some(-192), Some(0), Some(-288), Some(-337), None];
    let packed = zstd::encode_all(&binpack()[..], 1).unwrap();
    for (bytes, expected) in [(viri(), centipawns), (binpack(), converted.clone()), (packed, converted)] {
        let games = open(&bytes);
        assert_eq!((replayed(&games), scores(&games, 0)), (vec![game()], expected));
        assert_eq!(games.get(0).unwrap().outcome(), BLACK_WON);
    }
    let games = open(&bullet());
    let labels = |index| (games.get(index).unwrap().score(0), games.get(index).unwrap().outcome());
    assert_eq!((games.len(), labels(0), labels(1)), (7, (Some(10), WHITE_WON), (Some(-20), BLACK_WON)));
    assert_eq!(fen(&games.get(0).unwrap().start()), "4k2r/p7/8/1P6/8/8/8/R3K3 w - - 0 1");
}

#[test]
fn a_minimised_binpack_has_no_scores_at_captures_and_no_choices_in_its_bridges() {
    let mut plies = plies();
    // White's a4 only bridges a gap, and Black's capture has the placeholder.
    plies[1].2 = 32_002;
    plies[2].2 = 0;
    let folder = Folder::new();
    let as_written = Filters { score_unit: Some(ScoreUnit::Centipawns), ..Filters::default() };
    let games = folder.open_all(&[folder.write("a.binpack", binpack_of(plies))], &as_written).unwrap();
    assert_eq!(scores(&games, 0), [Some(-10), None, None, Some(-400), Some(0), Some(-600), Some(-700), None]);
    assert_eq!(choices(&games, 0), [true, false, true, true, true, true, true]);
}

#[test]
fn a_record_spelled_out_from_each_description() {
    // Kings on e1 and e8, and a white pawn on e2. The move is Kd8, the score +300 and the result 1-0.
    let rest = "00".repeat(14);
    let viri = format!("1010000000000010 050d{rest} c0 07 0900 0000 02 00  fc0e 2c01  00000000");
    let binpack = format!("42494e50 22000000  1000000000001010 0a0f{rest} 3cec 0257 4011 0007 0000");
    for (bytes, score) in [(viri, 300), (binpack, 144)] {
        let games = open(&hex(&bytes));
        assert_eq!(fen(&replayed(&games)[0].position()), "3k4/8/8/8/8/8/4P3/4K3 w - - 8 10");
        assert_eq!(
            (scores(&games, 0), games.get(0).unwrap().outcome()),
            (vec![Some(score), None], WHITE_WON)
        );
    }
    let games = open(&hex(&format!("1010000000000010 050d{rest} 2c01 02 04 04 000000")));
    let game = games.get(0).unwrap();
    assert_eq!(
        (&*fen(&game.start()), game.score(0), game.outcome()),
        ("4k3/8/8/8/8/8/4P3/4K3 w - - 0 1", Some(300), WHITE_WON)
    );
}

#[test]
fn an_export_is_what_the_crates_write_and_leaves_out_what_they_cannot_hold() {
    let folder = Folder::new();
    let exported = |store: &std::path::Path, name: &str| {
        let out = folder.path().join(name);
        let said = export(store, &Destination::unchecked(&out), &Monitor::default()).unwrap().to_string();
        (fs::read(out).unwrap(), said)
    };
    let (store, _) = folder.prepare(&[folder.write("in", viri())], &Filters::default(), "store").unwrap();
    assert_eq!(exported(&store, "a.vf").0, viri());
    // The third move captures, and the last promotes.
    let all = bullet();
    let mut quiet = [0, 1, 3, 4, 5].map(|ply| all.as_chunks::<32>().0[ply]);
    let mut written = exported(&store, "a.bullet").0.as_chunks::<32>().0.to_vec();
    quiet.sort();
    written.sort();
    assert_eq!(written, quiet);

    let (bytes, said) = exported(&data("store-v2.store"), "b.vf");
    assert!(said.contains("2 left out for lack of a result\n  2 left out for lack of a move"), "{said}");
    let games = open(&bytes);
    assert_eq!(
        [scores(&games, 0), scores(&games, 1)],
        [vec![Some(20), Some(-65), None], vec![Some(-31_999), None]]
    );
}

#[test]
fn a_cut_or_foreign_file_is_named() {
    let folder = Folder::new();
    for (name, bytes, kept) in [("a.vf", viri(), 1), ("a.binpack", binpack(), 1), ("a.bullet", bullet(), 7)] {
        let games = folder.open(name, [&bytes, &bytes[..20]].concat()).unwrap();
        assert!(games.len() == kept && games.summary().to_string().contains(&format!("{name} is cut short")));
        assert!(message(folder.open(name, &bytes[..20])).contains("is cut short"));
    }
    for (name, cause) in [
        ("a.vf", "is not viriformat"),
        ("a.binpack", "is not a binpack"),
        ("a.bullet", "do not fit what it was taken for (bulletformat)"),
    ] {
        assert!(message(folder.open(name, clean_pgn())).contains(cause), "{name}");
    }
    let asked = Filters { format: Some(BinaryFormat::Bullet), ..Filters::default() };
    assert!(message(folder.open_all(&[folder.write("a", viri())], &asked)).contains("in record 1"));
    let mut damaged = binpack();
    damaged[40] = 0x7f;
    assert!(message(folder.open("a", damaged)).contains("chunk 1 of the binpack is damaged"));
}

#[test]
fn no_changed_byte_gives_a_panic() {
    for bytes in [viri(), binpack(), bullet()] {
        for (at, change) in
            (0..bytes.len()).flat_map(|at| [1, 2, 7, 0x10, 0x80, 0xff].map(|change| (at, change)))
        {
            let mut changed = bytes.clone();
            changed[at] ^= change;
            fuzz::binary(&changed);
        }
    }
}
