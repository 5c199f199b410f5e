//! The engine alone, speaking UCI.

fn main() -> std::process::ExitCode {
    tercet_engine::uci_main(std::env::args_os().collect()).into()
}
