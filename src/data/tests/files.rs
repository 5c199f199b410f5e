//! Files as they are downloaded: compressed, archived, cut short, or not PGN at all.

use std::io::{Cursor, Write};

use super::{Folder, clean_pgn, data, message, replayed};
use crate::chess::Game;
use crate::data::pgn::Segment;
use crate::data::{Filters, read_epd, read_lines, read_openings, read_segments};
use crate::support::progress::Monitor;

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
    let mut builder = tar::Builder::new(Vec::new());
    for (name, bytes) in members {
        let mut header = tar::Header::new_gnu();
        header.set_size(bytes.len() as u64);
        builder.append_data(&mut header, name, *bytes).unwrap();
    }
    builder.into_inner().unwrap()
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
        let opened = folder.open_all(&[data("pgn-forms").join(name)], &Filters::default());
        if kept == "0" {
            assert!(message(opened).starts_with("no games"));
            continue;
        }
        let games = opened.unwrap();
        let counts = [games.len() as u64, games.summary().skipped.values().sum(), games.plies()];
        assert_eq!(counts.map(|count| count.to_string()), [kept, skipped, plies], "{name}");
        assert_eq!(games.summary().warnings.lines().is_empty(), !name.starts_with("truncated"), "{name}");
        let is_clean = |game: &Game| clean.iter().any(|whole| whole.moves.ends_with(&game.moves));
        assert!(replayed(&games).iter().all(is_clean), "{name}");
    }
}

#[test]
fn packing_is_recognised_by_content_and_may_nest() {
    let folder = Folder::new();
    let text = clean_pgn().into_bytes();
    let members: [(&str, &[u8]); 3] =
        [("readme", b"1. e4 e5 *"), ("._a.pgn", b"1. d4 *"), ("games.txt", &text)];
    let forms = [
        gzip(&gzip(&text)),
        zstd::encode_all(&text[..], 1).unwrap(),
        [gzip(&text), vec![0; 100]].concat(),
        [tar(&members[..1]), tar(&members)].concat(),
        zip(&members),
        zip(&[("a.pgn.gz", &gzip(&text))]),
        zip(&[("inner.zip", &zip(&members))]),
        gzip(&zip(&members)),
        gzip(&tar(&members)),
    ];
    for (index, form) in forms.iter().enumerate() {
        let games = folder.open("download.pgn", form).unwrap();
        assert_eq!((games.len(), games.plies(), games.summary().duplicates), (3, 91, 0), "form {index}");
        assert!(games.summary().warnings.lines().is_empty(), "form {index}: {}", games.summary());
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
        ("a.pgn", b"\xfd7zXZ\0", "cut short"),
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
    folder.write("in/more.rar", b"Rar!");
    #[cfg(unix)]
    std::os::unix::fs::symlink("..", folder.path().join("in/b/up")).unwrap();
    let games = folder.open_all(&[folder.path().join("in")], &Filters::default()).unwrap();
    assert_eq!(replayed(&games).iter().map(|game| game.moves.len()).collect::<Vec<_>>(), [2, 3, 1]);
    let warnings = games.summary().warnings.lines();
    assert!(
        matches!(&warnings[..], [rar, rest] if rar.contains("more.rar") && rest.ends_with(": readme.md"))
    );
    assert_eq!((games.summary().duplicates, &*games.sources()[0].name), (0, "in"));
}

#[test]
fn unfinished_self_play_is_named_wherever_it_lies() {
    let folder = Folder::new();
    let unfinished = std::fs::read(data("jobs-v1").join("own.store.resume")).unwrap();
    folder.write("in/a.pgn", "1. e4 *");
    folder.write("in/own.store.resume", &unfinished);
    folder.write("all.tar", tar(&[("a.pgn", b"1. e4 *"), ("own.store.resume", &unfinished)]));
    for names in [&["in"][..], &["all.tar"], &["in/a.pgn", "in/own.store.resume"]] {
        let paths: Vec<_> = names.iter().map(|name| folder.path().join(name)).collect();
        let warnings = folder.open_all(&paths, &Filters::default()).unwrap().summary().warnings.lines();
        assert!(
            matches!(&warnings[..], [only] if only.contains("own.store.resume holds unfinished self-play")),
            "{warnings:?}"
        );
    }
}

#[test]
fn every_packing_gives_the_same_games_and_no_warning() {
    let folder = Folder::new();
    let names = "games.pgn.xz games.pgn.lzma games.7z games_deflate64.zip games_bzip2.zip games_lzma.zip games_long31.pgn.zst";
    for name in names.split(' ') {
        let bytes = std::fs::read(data("reading").join(name)).unwrap();
        for form in [tar(&[(name, &bytes)]), bytes.clone()] {
            assert_eq!(
                folder.open("download", form).unwrap().summary().to_string(),
                "2 games, 16 plies",
                "{name}"
            );
        }
        let cut = folder.open("cut", &bytes[..bytes.len() / 2]).map(|games| games.summary().to_string());
        assert!(cut.unwrap_or_else(|error| error.to_string()).contains("cut short"), "{name}");
    }
}

/// The size of a member of 8 GiB stands in such a header.
#[test]
fn a_tar_member_may_have_its_size_in_an_extended_header() {
    let text = clean_pgn();
    let mut builder = tar::Builder::new(Vec::new());
    builder.append_pax_extensions([("size", text.len().to_string().as_bytes())]).unwrap();
    let mut header = tar::Header::new_ustar();
    header.set_size(0);
    builder.append_data(&mut header, "a.pgn", text.as_bytes()).unwrap();
    let whole = builder.into_inner().unwrap();
    let said = |bytes: &[u8]| Folder::new().open("a.tar", bytes).unwrap().summary().to_string();
    assert_eq!(said(&whole), "3 games, 91 plies");
    assert!(said(&whole[..whole.len() - 1024]).contains("cut short"));
}

#[test]
fn a_sound_file_that_cannot_be_read_whole_is_refused_and_not_called_damaged() {
    let folder = Folder::new();
    let good = folder.write("good.pgn", clean_pgn());
    let locked = std::fs::read(data("reading/locked.zip")).unwrap();
    let mut twice = zip(&[("a.pgn", b"1. e4 *"), ("b.pgn", b"1. d4 *")]);
    memchr::memmem::find_iter(&twice.clone(), b"b.pgn").for_each(|at| twice[at] = b'a');
    folder.write("split.z01", "PK\x07\x08");
    assert!(message(folder.open("split.zip", "the last part")).contains("volume of a split archive"));
    let with_rar = zip(&[("a.pgn", clean_pgn().as_bytes()), ("more.rar", b"Rar!")]);
    for (bytes, cause) in [
        (&locked[..], "Password"),
        (b"Rar!", "RAR"),
        (&twice, "of one name"),
        (&with_rar, "more.rar is a RAR"),
    ] {
        let message =
            message(folder.open_all(&[good.clone(), folder.write("other", bytes)], &Filters::default()));
        assert!(
            message.contains(cause) && message.contains("unpack it first") && !message.contains("damaged"),
            "{message}"
        );
    }
}

#[test]
fn books_and_suites_may_be_packed() {
    let folder = Folder::new();
    let book = read_openings(&data("reading/book.epd.gz")).unwrap();
    for packing in ["zip", "gz", "zst", "bz2"] {
        assert_eq!(read_openings(&data(&format!("reading/book.epd.{packing}"))).unwrap(), book);
        assert_eq!(read_epd(&data(&format!("reading/suite.epd.{packing}"))).unwrap().len(), 2);
    }
    let line = b"4k3/8/8/8/8/8/4P3/4K3 w - - bm e4;";
    let members: [(&str, &[u8]); 4] =
        [("README", b"Hello"), ("a.pgn", b"1. e4 *"), ("b.EPD", line), ("c.txt", line)];
    for form in [zip(&members), gzip(&tar(&members))] {
        let path = folder.write("mixed", form);
        assert_eq!((read_openings(&path).unwrap().len(), read_epd(&path).unwrap().len()), (3, 2));
    }
    assert!(
        message(read_epd(&folder.write("a.zip", zip(&members[..2])))).contains("a.zip holds no EPD files")
    );
}

#[test]
fn a_folders_other_files_are_named_but_for_the_journals_of_its_stores() {
    let folder = Folder::new();
    folder.write("in/a.pgn", clean_pgn());
    folder.write("in/notes.md", "What is here");
    folder.write("in/own.store.journal", "{}");
    let games = folder.open_all(&[folder.path().join("in")], &Filters::default()).unwrap();
    let warnings = games.summary().warnings.lines();
    assert!(warnings.len() == 1 && warnings[0].ends_with("labelled positions: notes.md"), "{warnings:?}");
}

#[test]
fn many_other_files_give_few_warnings_and_hide_no_damage() {
    let folder = Folder::new();
    (0..300).for_each(|number| drop(folder.write(&format!("in/{number}.gz"), gzip(b"A manual page"))));
    folder.write("in/z.pgn", clean_pgn() + "[Event \"?\"] 1. e4");
    folder.write("in/suite.epd", "4k3/8/8/8/8/8/4P3/4K3 w - - bm e4;");
    folder.write("in/scored.txt", "4k3/8/8/8/8/8/4P3/4K3 w | 5 | 1.0");
    let games = folder.open_all(&[folder.path().join("in")], &Filters::default()).unwrap();
    let warnings = games.summary().warnings.lines();
    assert_eq!((games.len(), warnings.len(), &*warnings[6]), (4, 7, "and 296 more files were passed over"));
    assert!(warnings[0].ends_with("z.pgn ends in the middle of a game"));
}

#[test]
fn time_controls_terminations_and_odd_layouts_give_their_counts() {
    let folder = Folder::new();
    let filters = Filters { min_base_seconds: 180, ..Filters::default() };
    for (name, expected) in [
        ("time_control_minutes", "1 game, 8 plies\n  1 filtered out by min_base_seconds"),
        ("time_control_per_side", "1 game, 8 plies\n  1 filtered out by min_base_seconds"),
        ("tagless_annotated", "3 games, 18 plies"),
        ("tagless_no_numbers", "3 games, 18 plies"),
        ("html_line_breaks", "2 games, 16 plies"),
        ("termination", "5 games, 40 plies (4 with no outcome to learn from)"),
    ] {
        let games = folder.open_all(&[data(&format!("reading/{name}.pgn"))], &filters).unwrap();
        assert_eq!(games.summary().to_string(), expected, "{name}");
    }
}

fn segments(bytes: impl AsRef<[u8]>) -> Vec<Segment> {
    let mut segments = Vec::new();
    let keep = |segment| {
        segments.push(segment);
        Ok(())
    };
    read_segments(&Folder::new().write("a.pgn", bytes), &Monitor::default(), keep).unwrap();
    segments
}

fn move_ends(segment: &Segment) -> Vec<usize> {
    match &segment.game {
        Some(Ok(written)) => written.movetext.move_ends().collect(),
        _ => Vec::new(),
    }
}

#[test]
fn a_pgn_keeps_its_text_and_gives_the_place_after_each_move() {
    let marked = "Notes…\n[White \"Réti\"]<br>\n1. ♘f3!?| {“best” ½} d5 $1| (1... c5) 2.c4|\nd×c4 ±| ½–½\n\n\
                  [Event \"bad\"] 1. e5 *\n1.e4| e5| 2. Qh5| Nc6| 3. Qxf7+| {oops} 0-1 the end\n";
    let text = marked.replace('|', "");
    let wide: Vec<u8> =
        format!("\u{feff}{text}").replace('\n', "\r\n").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let read = segments(wide);
    let mark = |segment: &Segment| {
        let mut text = String::from_utf8(segment.text.clone()).unwrap();
        move_ends(segment).iter().rev().for_each(|&at| text.insert(at, '|'));
        text
    };
    assert_eq!(read.iter().map(mark).collect::<String>(), marked);
    let games: Vec<_> = read.iter().filter_map(|segment| segment.game.as_ref()).collect();
    let tag = &games[0].as_ref().unwrap().tags[0];
    assert_eq!(tag.name, "White");
    assert_eq!(&read[0].text[tag.place.clone()], "Réti".as_bytes());
    assert!(games[1].as_ref().err().unwrap().in_full().ends_with("a.pgn, line 6: 1. e5") && games.len() == 3);
}

#[test]
fn a_long_pgn_comes_back_whole() {
    let text = clean_pgn().replace("Nowhere", "São Paulo…").repeat(600);
    let read = segments(&text);
    assert_eq!(read.iter().map(|segment| move_ends(segment).len()).sum::<usize>(), 600 * 91);
    assert!(read.into_iter().flat_map(|segment| segment.text).eq(text.bytes()));
}

#[test]
fn lines_keep_their_numbers_however_they_are_packed() {
    let folder = Folder::new();
    let read = |path: &std::path::Path| {
        let mut lines = Vec::new();
        read_lines(path, |_, number, line| {
            lines.push((number, line.to_owned()));
            Ok(())
        })
        .map(|()| lines)
    };
    let lines =
        read(&folder.write("a", format!("\u{feff} a\r\n\r\n{}b", "filler\n".repeat(100_000)))).unwrap();
    assert_eq!(
        [&lines[0], &lines[1], &lines[100_002]],
        [&(1, "a".into()), &(2, "".into()), &(100_003, "b".into())]
    );
    let book = read(&data("reading/book.epd.gz")).unwrap();
    assert!(book[0].1.contains(" w KQkq "), "{book:?}");
    assert_eq!(read(&data("reading/book.epd.zip")).unwrap(), book);
    let cut = std::fs::read(data("reading/book.epd.gz")).unwrap();
    assert!(message(read(&folder.write("cut", &cut[..cut.len() - 5]))).contains("cut is cut short"));
}
