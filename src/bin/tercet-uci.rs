//! The engine alone, speaking UCI.

fn main() -> std::process::ExitCode {
    tercet::uci_main()
}
