//! What an export's name decides, and what bulletformat takes.

use std::fs;
use std::io::Write;

use anyhow::Result;
use serde_json::{Value, json};

use super::{Folder, message};
use crate::data::export::shuffle::Shuffler;
use crate::data::{BinaryFormat, Filters, export};
use crate::support::destination::Destination;
use crate::support::progress::Monitor;

/// The file and the summary that these games give.
fn exported(pgn: &str, name: &str) -> Result<(Vec<u8>, Value)> {
    let folder = Folder::new();
    let (store, _) = folder.prepare(&[folder.write("in.pgn", pgn)], &Filters::default(), "store")?;
    let out = folder.path().join(name);
    let summary = export(&store, &Destination::unchecked(&out), &Monitor::default())?;
    Ok((fs::read(out)?, serde_json::to_value(summary)?))
}

/// A game as Tercet exports it, so that its scores are taken as they stand.
fn game(fen: &str, moves: &str, result: &str) -> String {
    let event = crate::data::pgn::EXPORT_EVENT;
    let lone =
        if moves.ends_with('}') && moves.matches('{').count() == 1 { "[LonePosition \"1\"]\n" } else { "" };
    format!("[Event \"{event}\"]\n[Result \"{result}\"]\n[FEN \"{fen}\"]\n{lone}\n{moves} {result}\n\n")
}

/// White's pawn can take a knight.
const HANGING: &str = "4k3/p7/8/3n4/4P3/8/8/4K3 w - - 0 30";
/// White's pawn can only be traded.
const TRADE: &str = "4k3/8/2p5/3p4/4P3/8/8/4K3 w - - 0 30";
const PROMOTING: &str = "4k3/1P5p/8/8/8/8/8/4K3 w - - 0 30";

#[test]
fn bulletformat_takes_quiet_and_undecided_positions() {
    let quiet = game("4k3/p7/8/8/8/8/P7/4K3 w - - 0 30", "{[%eval 0.10]}", "1-0");
    for (fen, moves, result, reason) in [
        (HANGING, "{[%eval 1.00]} Ke2", "1-0", None),
        (HANGING, "{[%eval 1.00]} exd5", "1-0", Some("capture")),
        (HANGING, "{[%eval 1.00]}", "1-0", Some("capture")),
        (HANGING, "{[%eval 1.00]} Ke2 {[%given]}", "1-0", Some("capture")),
        (TRADE, "{[%eval -1.00]}", "0-1", None),
        (TRADE, "{[%eval -1.00]} exd5", "0-1", Some("capture")),
        (TRADE, "{[%eval -1.00]}", "*", Some("no_result")),
        (TRADE, "{[%eval #-20]}", "0-1", Some("decided")),
        (TRADE, "{[%eval -152.65]}", "0-1", Some("decided")),
        (PROMOTING, "{[%eval 8.00]} b8=Q+", "1-0", Some("capture")),
        (PROMOTING, "{[%eval 8.00]}", "1-0", Some("capture")),
        ("4k3/4r3/8/8/8/8/P7/4K3 w - - 0 30", "{[%eval -5.00]} Kd2", "0-1", Some("in_check")),
        ("4k3/8/8/8/8/8/P7/4K3 w - - 0 30", "{[%eval 3.00]}", "1-0", Some("bare_king")),
    ] {
        let (bytes, summary) = exported(&(quiet.clone() + &game(fen, moves, result)), "a.bullet").unwrap();
        let (records, left_out) = reason.map_or((2, json!({})), |reason| (1, json!({reason: 1})));
        assert_eq!(summary["left_out_for"], left_out, "{fen} {moves}");
        assert_eq!((bytes.len(), &summary["positions"]), (32 * records, &json!(records)), "{fen} {moves}");
    }
    let refusal = message(exported(&game(HANGING, "{[%eval 1.00]}", "1-0"), "a.bullet"));
    assert!(refusal.contains("1 left out for a capture"), "{refusal}");
}

#[test]
fn bulletformat_is_shuffled_into_the_same_order_every_time() {
    let moves = ["Kd1", "Kd8", "Kc1", "Kc8", "Kb1", "Kb8", "Ka1", "Ka8", "a3", "a6", "a4", "a5"];
    let moves: String =
        moves.iter().zip(10..).map(|(san, cp)| format!("{{[%eval 0.{cp}]}} {san} ")).collect();
    let pgn = game("4k3/p7/8/8/8/8/P7/4K3 w - - 0 30", &moves, "1-0");
    let (bytes, _) = exported(&pgn, "a.bullet").unwrap();
    let mut scores: Vec<_> = bytes.chunks(32).map(|it| i16::from_le_bytes([it[24], it[25]]).abs()).collect();
    assert!(!scores.is_sorted());
    scores.sort();
    assert!(scores.into_iter().eq(10..22));
    assert_eq!(exported(&pgn, "b.bullet").unwrap().0, bytes);
}

#[test]
fn more_records_than_memory_holds_are_shuffled_as_a_whole() {
    const RECORDS: u16 = 20_000;
    let folder = Folder::new();
    let shuffled = || {
        let mut file = tempfile::tempfile_in(folder.path()).unwrap();
        let bytes: Vec<u8> = (0..RECORDS).flat_map(|number| number.to_le_bytes().repeat(16)).collect();
        file.write_all(&bytes).unwrap();
        let mut out = Vec::new();
        // Room for 100 records, so that the first piles are dealt again.
        Shuffler::new(3200, folder.path().into(), &Monitor::default()).shuffle(file, &mut out).unwrap();
        assert!(out.chunks(32).all(|record| record == record[..2].repeat(16)));
        out.chunks(32).map(|record| u16::from_le_bytes([record[0], record[1]])).collect::<Vec<_>>()
    };
    let mut numbers = shuffled();
    assert_eq!(numbers, shuffled());
    let rises = numbers.windows(2).filter(|pair| pair[0] < pair[1]).count();
    let early = numbers[..2000].iter().filter(|&&number| number < RECORDS / 2).count();
    assert!((9_800..10_200).contains(&rises) && (900..1_100).contains(&early), "{rises} {early}");
    numbers.sort();
    assert!(numbers.into_iter().eq(0..RECORDS));
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 0);
}

#[test]
fn a_name_of_a_binary_format_gets_that_format_or_is_refused() {
    let pgn = game(TRADE, "{[%eval -1.00]} Ke2", "0-1");
    for (extension, format) in BinaryFormat::EXTENSIONS {
        for name in [format!("a.{extension}"), format!("A.{}", extension.to_uppercase())] {
            match exported(&pgn, &name) {
                Ok((bytes, _)) => assert_eq!(BinaryFormat::of_head(&bytes), Some(format), "{name}"),
                refused => assert!(format == BinaryFormat::Binpack && message(refused).contains("only read")),
            }
        }
    }
}
