#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| match env!("CARGO_BIN_NAME") {
    "checkpoint" => tercet_engine::fuzz::checkpoint(bytes),
    "uci" => tercet_engine::fuzz::uci(bytes),
    name => tercet::fuzz::parse(name, bytes),
});
