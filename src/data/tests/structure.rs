//! Where games begin and end, whatever the layout, and what a bad game costs.

use super::{Folder, Reason, clean_pgn, message, outline, read, read_in_blocks};
use crate::data::Filters;
use crate::support::files::WIDE_TEXT;

const ALL: [Result<usize, Reason>; 3] = [Ok(31), Ok(34), Ok(26)];

fn without_tags() -> String {
    clean_pgn().lines().filter(|line| !line.starts_with('[')).map(|line| format!("{line}\n")).collect()
}

fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(bytes).collect()
}

#[test]
fn other_wide_text_is_named() {
    let text = format!("\u{feff}{}", clean_pgn());
    let utf32: Vec<u8> = text.chars().flat_map(|c| u32::from(c).to_le_bytes()).collect();
    for form in [utf16(&text[3..], u16::to_le_bytes), utf16(&text[3..], u16::to_be_bytes), utf32] {
        assert!(
            message(Folder::new().open("a.pgn", &form)).contains("a.pgn holds UTF-32, or UTF-16 without")
        );
    }
    let folder = Folder::new();
    folder.write("in/a.pgn", [clean_pgn().into_bytes(), utf16(&text, u16::to_le_bytes)].concat());
    folder.write("in/b.txt", utf16(&text[3..], u16::to_le_bytes));
    let games = folder.open_all(&[folder.path().join("in")], &Filters::default()).unwrap();
    let warnings = games.summary().warnings.lines();
    assert!(warnings.len() == 2 && warnings.iter().all(|text| text.ends_with(WIDE_TEXT)), "{warnings:?}");
    assert_eq!((games.len(), games.summary().duplicates), (3, 0));
}

#[test]
fn latin1_is_read_however_late_it_begins_and_a_name_filter_says_so() {
    let last = encoding_rs::WINDOWS_1252.encode("[White \"Réti\"]\n1. Nf3 ½-½\n").0;
    let folder = Folder::new();
    let path = folder.write("a.pgn", [clean_pgn().repeat(2000).as_bytes(), &last].concat());
    let games = folder.open_all(&[path], &Filters { player: "Réti".into(), ..Filters::default() }).unwrap();
    assert_eq!(games.get(0).unwrap().outcome(), Some(shakmaty::KnownOutcome::Draw));
    let summary = games.summary().to_string();
    assert!(summary.contains("1 by Réti") && summary.contains("a.pgn is not UTF-8"), "{summary}");
}

#[test]
fn any_encoding() {
    let text = clean_pgn().replace("Nowhere", "Göteborg").replace("1/2-1/2", "½–½").replace('\n', "\r\n");
    let marked = format!("\u{feff}{text}");
    let latin1 = encoding_rs::WINDOWS_1252.encode(&text).0.into_owned();
    assert_eq!(outline([marked.as_bytes(), &latin1].concat()), [ALL, ALL].concat());
    for form in [utf16(&marked, u16::to_le_bytes), utf16(&marked, u16::to_be_bytes), latin1] {
        assert!(read(&form) == read(clean_pgn()), "{:?}", &form[..2]);
    }
    for encoding in [encoding_rs::WINDOWS_1251, encoding_rs::GBK, encoding_rs::SHIFT_JIS] {
        let text = clean_pgn().replace("Nowhere", "Москва").replace(" Nbd7", " {Ход конём} Nbd7");
        assert_eq!(outline(encoding.encode(&text).0), ALL, "{}", encoding.name());
    }
}

#[test]
fn any_layout() {
    for text in [clean_pgn(), without_tags()] {
        for line_end in
            ["\r", "\r\n", "\r\r\n", "\n\n", " ", "\n    ", "\n\t", "\n> ", " \n", "\u{2028}", "\n\x0c"]
        {
            assert_eq!(outline(text.replace('\n', line_end)), ALL, "{line_end:?}");
        }
        assert_eq!(outline(text.replace("\n\n", "\n")), ALL);
        assert_eq!(outline(text.replace(' ', "\n")).iter().filter(|game| game.is_ok()).count(), 3);
        assert_eq!(outline(format!("```pgn\n{text}```\n\0\0\0\x1a")), ALL);
        assert_eq!(outline(format!("<html><pre>{text}</pre></html>")), ALL);
    }
    assert_eq!(outline(clean_pgn().replace("\n\n[", "[")), ALL);
}

#[test]
fn a_game_without_a_marker_is_whole_if_another_follows_on_a_fresh_line() {
    for text in [clean_pgn(), without_tags()] {
        let text = text.replace(" 1-0\n", "\n").replace(" 0-1\n", "\n");
        assert_eq!(outline(&text), ALL);
        assert_eq!(outline(text.replace(" 1/2-1/2\n", "\n")), [Ok(31), Ok(34), Err(Reason::CutOff)]);
    }
}

#[test]
fn text_between_games_counts_as_nothing() {
    for prose in [
        "Round 2 (continued",
        "1. Introduction\n2. Games",
        "Both began 1. e4 e5.",
        "1. e4 is best by test",
        "17. Qh5 was better; it's {sic} 1-0",
        "[Diagram]",
        "{ not closed",
        "=====\n1-0\n***",
        "; [Event \"not a game\"]",
    ] {
        assert_eq!(outline(clean_pgn().replace("[Event", &format!("{prose}\n\n[Event"))), ALL, "{prose}");
        assert_eq!(outline(format!("{}{prose}\n", clean_pgn())), ALL, "{prose}");
    }
}

#[test]
fn a_bad_game_costs_no_neighbour() {
    let faults = [
        ("{ Nbd7", Reason::UnclosedComment),
        ("( Nbd7", Reason::UnclosedVariation),
        ("({ Nbd7", Reason::UnclosedComment),
        ("[ Nbd7", Reason::UnclosedVariation),
        ("} Nbd7", Reason::UnreadableMove),
        ("Nbd6", Reason::IllegalMove),
    ];
    for text in
        [clean_pgn(), without_tags(), clean_pgn().replace("\n\n", "\n"), clean_pgn().replace('\n', " ")]
    {
        for (fault, reason) in faults {
            for third in ["Rac1", "{good} Rac1"] {
                let broken = text.replace("Nbd7", fault).replace("Rac1", third);
                assert_eq!(outline(&broken), [Ok(31), Err(reason), Ok(26)], "{broken}");
            }
        }
    }
}

#[test]
fn a_file_cut_anywhere_keeps_its_whole_games_and_spares_the_next_file() {
    let text = clean_pgn().replace(" Nbd7", " {a} Nbd7 (5... c6)");
    let whole = read(&text);
    let ends = [" 1-0\n", " 0-1\n", " 1/2-1/2\n"].map(|marker| text.find(marker).unwrap() + marker.len() - 1);
    for cut in 0..text.len() {
        let games = read_in_blocks(&text.as_bytes()[..cut], 1 << 12);
        let kept = games.iter().filter(|game| game.is_ok()).count();
        let is_half_draw = text[..cut].ends_with(" 1/2");
        assert_eq!(kept, ends.iter().filter(|&&end| end <= cut).count() + usize::from(is_half_draw), "{cut}");
        assert!(games[..kept] == whole[..kept] && games.len() <= kept + 1, "{cut}");
        let joined = read_in_blocks(format!("{}{text}", &text[..cut]).as_bytes(), 1 << 12);
        assert!(joined.ends_with(&whole), "{}", &text[..cut]);
    }
}

#[test]
fn tags_alone_lend_nothing_to_the_next_game() {
    for gap in ["\n", "\n\n"] {
        let lone =
            format!("[Event \"a\"]\n[FEN \"8/8/8/8/8/k7/8/K6R w - - 0 1\"]\n[Variant \"Atomic\"]{gap}");
        assert_eq!(read(format!("{lone}{}", clean_pgn()))[1..], read(clean_pgn()));
    }
    let text = format!("[FEN \"8/8/8/8/8/k7/8/K6R w - - 0 1\"]\n\n{}", clean_pgn());
    assert_eq!(outline(text), [Err(Reason::NoMoves), Ok(31), Ok(34), Ok(26)]);
}

#[test]
fn skips_name_their_line() {
    let text = clean_pgn().replace("Qxb3", "Qxb4").replace("Rac1", "{\n\n").replace('\n', "\r\n");
    assert_eq!(read(text)[1..], [Err((Reason::IllegalMove, 26)), Err((Reason::CutOff, 40))]);
}

#[test]
fn start_positions() {
    let game = |tags: &str| outline(format!("{tags}\n1... Kb3 2. Rh3+ *"));
    assert_eq!(game("[fen \" 8/8/8/8/8/k7/8/K6R  b KQkq e3\"]"), [Ok(2)]);
    assert_eq!(game("[FEN \"8/8/8/8/8/k7/8/7R b - - 0 1\"]"), [Err(Reason::BadFen)]);
    assert_eq!(game("[Variant \"Atomic\"] [FEN \"8/8/8/8/8/k7/8/K6R b\"]"), [Err(Reason::Variant)]);
}

/// Were any of these quadratic, the test would not end.
#[test]
fn long_runs_of_anything_take_linear_time() {
    for unit in [
        "{",
        "{ { }",
        "(",
        "[",
        "[Event \"",
        "\"]",
        "a-",
        "a%",
        "1.",
        "1 ",
        "1. e4 ",
        "<",
        " ",
        "\n{\n[A \"",
        "[a]\n",
    ] {
        for start in ["", "[Event \"?\"] 1. e4 "] {
            let text = format!("{start}{}", unit.repeat(200_000));
            let said = message(Folder::new().open("a", text));
            assert!(said.starts_with("no games"), "{unit}: {said}");
        }
    }
}

#[test]
fn limits_cost_one_game() {
    let game = |moves: String| format!("[Event \"?\"]\n\n1. e4 e5 {moves} *\n\n{}", clean_pgn());
    let first = |text: String| {
        let games = read_in_blocks(text.as_bytes(), 1 << 19);
        assert!(games[1..] == read(clean_pgn()));
        games[0].clone().map(|(game, _)| game.moves.len()).map_err(|(reason, _)| reason)
    };
    assert_eq!(first(game("Nf3 Nf6 Ng1 Ng8 ".repeat(4_999))), Ok(19_998));
    assert_eq!(first(game("Nf3 Nf6 Ng1 Ng8 ".repeat(5_000))), Err(Reason::TooLong));
    assert_eq!(first(game(format!("{{{}}}", "word ".repeat(6 << 20)))), Ok(2));
    assert_eq!(first(game(format!("{{{}}}", "word ".repeat(10 << 20)))), Err(Reason::TooLong));
}

#[test]
fn html_in_a_copy_from_a_web_page_changes_nothing() {
    for line_end in ["<br />\n", "<BR>", "<br/>\r\n", "</p>\n<p>"] {
        assert!(read(clean_pgn().replace('\n', line_end)) == read(clean_pgn()), "{line_end}");
    }
    assert!(read(clean_pgn().replace('"', "&quot;").replace(". ", ".&nbsp;")) == read(clean_pgn()));
}

#[test]
fn a_game_without_tags_may_annotate_its_first_move() {
    let long = format!("{{{}}}", "word ".repeat(200));
    for remark in ["!", "?! $6", " +=", " {a} {b}", " (d4 {)} (c4) d5)", " ; best\n", "! 1...", &long] {
        for number in ["", "1. "] {
            let text = format!("d4 d5 *\n\n{number}e4{remark} e5 Nf3 1-0\n\nc4 c5 0-1");
            assert_eq!(outline(&text), [Ok(2), Ok(3), Ok(2)], "{text}");
        }
    }
}
