//! Files read as text, for commands that keep it.

use super::{Folder, clean_pgn, data, message};
use crate::data::{Passage, read_lines, read_passages};
use crate::support::progress::Monitor;

fn passages(bytes: impl AsRef<[u8]>) -> Vec<Passage> {
    let mut passages = Vec::new();
    let keep = |passage| {
        passages.push(passage);
        Ok(())
    };
    read_passages(&Folder::new().write("a.pgn", bytes), &Monitor::default(), keep).unwrap();
    passages
}

#[test]
fn a_pgn_keeps_its_text_and_gives_the_place_after_each_move() {
    let marked = "Notes…\n[White \"Réti\"]<br>\n1. ♘f3!?| {“best” ½} d5 $1| (1... c5) 2.c4|\nd×c4 ±| ½–½\n\n\
                  [Event \"bad\"] 1. e5 *\n1.e4| e5| 2. Qh5| Nc6| 3. Qxf7+| {oops} 0-1 the end\n";
    let text = marked.replace('|', "");
    let wide: Vec<u8> =
        format!("\u{feff}{text}").replace('\n', "\r\n").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let read = passages(wide);
    let mark = |passage: &Passage| {
        let mut text = String::from_utf8(passage.text.clone()).unwrap();
        passage.move_ends.iter().rev().for_each(|&at| text.insert(at, '|'));
        text
    };
    assert_eq!(read.iter().map(mark).collect::<String>(), marked);
    let games: Vec<_> = read.iter().filter_map(|passage| passage.game.as_ref()).collect();
    assert_eq!(games[0].as_ref().unwrap().tags, [("White".into(), "Réti".into())]);
    assert!(games[1].as_ref().unwrap_err().ends_with("a.pgn, line 6: 1. e5") && games.len() == 3);
}

#[test]
fn a_long_pgn_comes_back_whole() {
    let text = clean_pgn().replace("Nowhere", "São Paulo…").repeat(600);
    let read = passages(&text);
    assert_eq!(read.iter().map(|passage| passage.move_ends.len()).sum::<usize>(), 600 * 91);
    assert!(read.into_iter().flat_map(|passage| passage.text).eq(text.bytes()));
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
    assert_eq!(read(&data("reading/book.epd.zip")).unwrap(), read(&data("reading/book.epd.gz")).unwrap());
    let cut = std::fs::read(data("reading/book.epd.gz")).unwrap();
    assert!(message(read(&folder.write("cut", &cut[..cut.len() - 5]))).contains("cut is cut short"));
}
