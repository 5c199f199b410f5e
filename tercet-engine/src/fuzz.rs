//! The engine's parsers, for `make fuzz`. It is no part of a normal build.

pub use crate::engine::uci::fuzz::lines as uci;
pub use crate::net::fuzz::checkpoint;

#[test]
fn every_parser_survives_its_seeds_cut_at_any_byte() {
    for (name, parse) in [("checkpoint", checkpoint as fn(&[u8])), ("uci", uci)] {
        let seed =
            std::fs::read(format!("{}/../tests/fuzz/seeds/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap();
        assert!(!seed.is_empty(), "{name}");
        (0..=seed.len()).for_each(|length| parse(&seed[..length]));
    }
}
