//! Prepares games, trains nets, plays matches and reports on them.

fn main() -> std::process::ExitCode {
    tercet::tercet_main(std::env::args_os().collect()).into()
}
