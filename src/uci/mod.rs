//! The UCI engine.

pub(crate) fn main() -> std::process::ExitCode {
    std::process::ExitCode::FAILURE
}
