#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| tercet::fuzz::parse(env!("CARGO_BIN_NAME"), bytes));
