//! Files as they are downloaded: compressed, archived, cut short, or not PGN at all.

use std::io::{Cursor, Write};

use super::{Folder, clean_pgn, data, message, replayed};
use crate::chess::Game;
use crate::games::{Filters, Games};

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

fn zip(members: &[(&str, &[u8])]) -> Vec<u8> {
    let mut writer = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in members {
        writer.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        writer.write_all(bytes).unwrap();
    }
    writer.finish().unwrap().into_inner()
}

fn tar(members: &[(&str, &[u8])]) -> Vec<u8> {
    let mut out = Vec::new();
    for (name, bytes) in members {
        out.extend(
            format!("{name:\0<124}{:011o}{:\0<21}0{:\0<100}{:\0<255}", bytes.len(), "", "", "ustar").bytes(),
        );
        out.extend(*bytes);
        out.resize(out.len().next_multiple_of(512), 0);
    }
    [out, vec![0; 1024]].concat()
}

#[test]
fn every_example_form_gives_its_counts_and_the_clean_moves() {
    let folder = Folder::new();
    let clean = replayed(&folder.open("clean.pgn", clean_pgn()).unwrap());
    let table = std::fs::read_to_string(data("pgn-forms/expected.tsv")).unwrap();
    assert_eq!(table.lines().count(), 38);
    for row in table.lines().skip(1) {
        let [name, kept, skipped, plies, _] = row.split('\t').collect::<Vec<_>>()[..] else {
            panic!("{row}")
        };
        let opened = Games::open(
            &[data("pgn-forms").join(name)],
            &Filters::default(),
            folder.path(),
            &crate::monitor::Monitor::default(),
        );
        if kept == "0" {
            assert!(message(opened).starts_with("no games"));
            continue;
        }
        let games = opened.unwrap();
        let counts = [games.len() as u64, games.summary().skipped.values().sum(), games.plies()];
        assert_eq!(counts.map(|count| count.to_string()), [kept, skipped, plies], "{name}");
        assert_eq!(games.summary().warnings.is_empty(), !name.starts_with("truncated"), "{name}");
        let is_clean = |game: &Game| clean.iter().any(|whole| whole.moves.ends_with(&game.moves));
        assert!(replayed(&games).iter().all(is_clean), "{name}");
    }
}

#[test]
fn packing_is_recognised_by_content_and_may_nest() {
    let (folder, text) = (Folder::new(), clean_pgn().into_bytes());
    let members: [(&str, &[u8]); 3] =
        [("readme", b"1. e4 e5 *"), ("._a.pgn", b"1. d4 *"), ("games.txt", &text)];
    let forms = [
        gzip(&gzip(&text)),
        zstd::encode_all(&text[..], 1).unwrap(),
        [gzip(&text), vec![0; 100]].concat(),
        zip(&members),
        zip(&[("a.pgn.gz", &gzip(&text))]),
        zip(&[("inner.zip", &zip(&members))]),
        gzip(&zip(&members)),
        gzip(&tar(&members)),
    ];
    for (index, form) in forms.iter().enumerate() {
        let games = folder.open("download.pgn", form).unwrap();
        assert_eq!((games.len(), games.plies(), games.summary().duplicates), (3, 91, 0), "form {index}");
    }
    assert_eq!(folder.open("plain.pgn.gz", &text).unwrap().len(), 3);
    let deep = (0..10).fold(text, |bytes, _| gzip(&bytes));
    assert!(message(folder.open("deep.gz", deep)).contains("layers deep"));
}

#[test]
fn a_partial_download_gives_its_whole_games_and_a_warning() {
    let folder = Folder::new();
    let numbered = (0..4000).map(|round| clean_pgn().replace("Nowhere", &round.to_string()));
    let text = numbered.collect::<String>().into_bytes();
    let mut bzip2 = bzip2::write::BzEncoder::new(Vec::new(), bzip2::Compression::fast());
    bzip2.write_all(&text[..1 << 19]).unwrap();
    let members: [(&str, &[u8]); 2] = [("notes", b"none"), ("a.pgn", &text)];
    for form in [
        gzip(&text),
        zstd::encode_all(&text[..], 1).unwrap(),
        bzip2.finish().unwrap(),
        zip(&members),
        tar(&members),
    ] {
        let games = folder.open("part", &form[..form.len() / 2]).unwrap();
        let summary = games.summary();
        assert!(games.plies() == 91 && summary.duplicates > 300, "{summary}");
        assert!(
            summary.skipped.values().sum::<u64>() <= 1 && summary.to_string().contains("cut short"),
            "{summary}"
        );
    }
}

#[test]
fn what_is_not_pgn_is_named() {
    let folder = Folder::new();
    let cases: [(&str, &[u8], &str); 9] = [
        ("a.pgn", b"<!DOCTYPE html>\n<html><body>Not found</body></html>", "HTML page"),
        ("a.cbh", b"\0\0\x2c\0\x2e\x01\0", "ChessBase"),
        ("a.si4", b"Scid.si\0\x01\x90", "Scid"),
        ("a.pgn", b"\xfd7zXZ\0", "xz"),
        ("a.pgn", b"{\"games\": []}", "JSON"),
        ("a.pgn", b"8/8/8/8/8/k7/8/K6R w - -", "positions"),
        ("a.pgn", b" \n", "empty"),
        ("a.zip", &zip(&[("base.cbv", b"\x08\0")]), "ChessBase"),
        ("a.zip", &zip(&[("readme.txt", b"Hello")]), "no PGN"),
    ];
    for (name, bytes, what) in cases {
        let message = message(folder.open(name, bytes));
        assert!(
            message.starts_with("no games") && message.contains(name) && message.contains(what),
            "{message}"
        );
    }
}

#[test]
fn a_folder_is_its_game_files_in_order_of_name() {
    let folder = Folder::new();
    folder.write("in/b/c.PGN", "1. e4 e5 2. Nf3 *");
    folder.write("in/a.txt", "[Event \"?\"]\n1. e4 e5 *");
    folder.write("in/d.pgn.gz", gzip(b"1. e4 *"));
    folder.write("in/.hidden.pgn", "1. d4 *");
    folder.write("in/readme.md", "Try\n1. d4 d5 *");
    folder.write("in/more.7z", b"7z\xbc\xaf");
    #[cfg(unix)]
    std::os::unix::fs::symlink("..", folder.path().join("in/b/up")).unwrap();
    let games = Games::open(
        &[folder.path().join("in")],
        &Filters::default(),
        folder.path(),
        &crate::monitor::Monitor::default(),
    )
    .unwrap();
    assert_eq!(replayed(&games).iter().map(|game| game.moves.len()).collect::<Vec<_>>(), [2, 3, 1]);
    assert!(matches!(&games.summary().warnings[..], [only] if only.contains("more.7z")));
    assert_eq!((games.summary().duplicates, &*games.sources()[0].name), (0, "in"));
}
