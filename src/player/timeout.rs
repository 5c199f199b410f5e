//! Patience with outside engines.

use std::time::Duration;

use super::limit;

/// How long an outside engine may take where no clock limits it.
#[derive(Debug, Clone, Copy, Default, clap::Args)]
pub(crate) struct Timeout {
    /// How long an outside engine may take to get ready, or for a move that has no time limit
    /// [default: 20 and 60]
    #[arg(long = "timeout", value_name = "SECONDS", value_parser = limit::parse_seconds)]
    seconds: Option<Duration>,
}

impl Timeout {
    pub(crate) fn to_get_ready(self) -> Duration {
        self.seconds.unwrap_or(Duration::from_secs(20))
    }

    pub(crate) fn to_move(self) -> Duration {
        self.seconds.unwrap_or(Duration::from_secs(60))
    }
}
