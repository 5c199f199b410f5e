//! Ctrl-C as a request to stop, for commands that have something to save first.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock, Once};

/// The shell's exit status for a process ended by Ctrl-C.
pub(super) const EXIT_STATUS: u8 = 130;

pub(super) static REQUESTED: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);

/// From now on the first Ctrl-C, SIGTERM or hang-up only sets [`REQUESTED`]; a second ends the
/// process. Under `nohup` a hang-up is still ignored.
pub(super) fn watch() {
    static INSTALL: Once = Once::new();
    INSTALL.call_once(|| {
        // SAFETY: ignoring a signal runs no code. It is the way to learn what `nohup` asked for.
        #[cfg(unix)]
        let outlives_terminal = unsafe { libc::signal(libc::SIGHUP, libc::SIG_IGN) } == libc::SIG_IGN;
        // Without a handler the signal ends the process, which every writer here survives.
        let _ = ctrlc::set_handler(|| {
            if REQUESTED.swap(true, Ordering::Relaxed) {
                std::process::exit(EXIT_STATUS.into());
            }
        });
        #[cfg(unix)]
        if outlives_terminal {
            // SAFETY: as above.
            unsafe { libc::signal(libc::SIGHUP, libc::SIG_IGN) };
        }
    });
}
