//! Patience with outside engines.

use std::time::Duration;

/// How long an outside engine may take where no clock limits it, if the user has said.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Timeout(pub(crate) Option<Duration>);

impl Timeout {
    pub(super) fn to_get_ready(self) -> Duration {
        self.0.unwrap_or(Duration::from_secs(20))
    }

    pub(super) fn to_move(self) -> Duration {
        self.0.unwrap_or(Duration::from_secs(60))
    }
}
