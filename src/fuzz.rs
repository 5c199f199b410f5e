//! The parsers that are ours, for `make fuzz`. It is no part of a normal build.

use crate::data;
use crate::lab::player;

type Parser = fn(&[u8]);

/// Each by the name of its target in `tests/fuzz`. The engine has two more.
const PARSERS: [(&str, Parser); 4] = [
    ("pgn", data::fuzz::pgn),
    ("epd", data::fuzz::positions),
    ("store", data::fuzz::store),
    ("player", |bytes| drop(String::from_utf8_lossy(bytes).parse::<player::Spec>())),
];

/// Gives `bytes` to the parser of that name.
pub fn parse(name: &str, bytes: &[u8]) {
    let (_, parser) = PARSERS.iter().find(|parser| parser.0 == name).expect("a parser's name");
    parser(bytes);
}

#[test]
fn every_parser_survives_its_seeds_cut_at_any_byte() {
    for (name, _) in PARSERS {
        let seed = std::fs::read(format!("{}/tests/fuzz/seeds/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap();
        assert!(!seed.is_empty(), "{name}");
        (0..=seed.len()).for_each(|length| parse(name, &seed[..length]));
    }
}
