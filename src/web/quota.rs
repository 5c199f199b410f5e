//! A bound on how many of something go on at once.

use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::time::Duration;

/// Long enough for a search that the page has just given up to notice.
const LONGEST_WAIT: Duration = Duration::from_secs(3);

pub(super) struct Quota {
    free: Mutex<usize>,
    returned: Condvar,
}

/// Goes back when it is dropped.
pub(super) struct Permit(Arc<Quota>);

impl Quota {
    pub(super) fn new(count: usize) -> Arc<Self> {
        Arc::new(Self { free: Mutex::new(count), returned: Condvar::new() })
    }

    /// Waits a while for a permit.
    pub(super) fn take(self: &Arc<Self>) -> Option<Permit> {
        let free = self.free.lock().unwrap_or_else(PoisonError::into_inner);
        let waited = self.returned.wait_timeout_while(free, LONGEST_WAIT, |free| *free == 0);
        let (mut free, _) = waited.unwrap_or_else(PoisonError::into_inner);
        *free = free.checked_sub(1)?;
        Some(Permit(Arc::clone(self)))
    }
}

impl Drop for Permit {
    fn drop(&mut self) {
        *self.0.free.lock().unwrap_or_else(PoisonError::into_inner) += 1;
        self.0.returned.notify_one();
    }
}
