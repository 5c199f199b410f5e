//! A memory-mapped store, which is named if it is cut short meanwhile, as `cp` does to its target.
//!
//! Reading past the new end raises SIGBUS, from which there is no sound way back. The handler only
//! says which store it was, and exits. Windows refuses to cut a mapped file.

use std::fs::File;
use std::io;
use std::ops::Deref;

use memmap2::Mmap;

pub(super) struct Mapping {
    /// Declared first, so that it is dropped while the addresses are still this mapping's.
    #[cfg(unix)]
    _watch: sigbus::Watch,
    map: Mmap,
}

impl Mapping {
    #[cfg_attr(not(unix), expect(unused_variables))]
    pub(super) fn new(file: &File, name: &str) -> io::Result<Self> {
        // SAFETY: a store must not change while it is mapped. We never change one in place, but
        // rename a new file over the old one; other programs cannot be held to that.
        let map = unsafe { Mmap::map(file) }?;
        Ok(Self {
            #[cfg(unix)]
            _watch: sigbus::Watch::new(&map, name),
            map,
        })
    }
}

impl Deref for Mapping {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.map
    }
}

#[cfg(unix)]
mod sigbus {
    use std::ffi::{c_int, c_void};
    use std::ops::Range;
    use std::sync::OnceLock;
    use std::sync::atomic::AtomicBool;
    use std::sync::atomic::Ordering::SeqCst;
    use std::{iter, mem, ptr};

    /// One mapping, in a list that a signal handler can walk: it needs no lock, and is never freed.
    struct Entry {
        addresses: Range<usize>,
        message: String,
        is_mapped: AtomicBool,
        next: OnceLock<&'static Entry>,
    }

    static FIRST: OnceLock<&'static Entry> = OnceLock::new();
    static EARLIER_HANDLER: OnceLock<libc::sigaction> = OnceLock::new();
    static IS_EXITING: AtomicBool = AtomicBool::new(false);

    pub(super) struct Watch(&'static Entry);

    impl Watch {
        pub(super) fn new(bytes: &[u8], name: &str) -> Self {
            EARLIER_HANDLER.get_or_init(install);
            let entry: &Entry = Box::leak(Box::new(Entry {
                addresses: bytes.as_ptr().addr()..bytes.as_ptr().addr() + bytes.len(),
                message: format!("error: {name} was cut short while in use, or its disk failed\n"),
                is_mapped: AtomicBool::new(true),
                next: OnceLock::new(),
            }));
            let mut last = *FIRST.get_or_init(|| entry);
            while !ptr::eq(last, entry) {
                last = last.next.get_or_init(|| entry);
            }
            Self(entry)
        }
    }

    impl Drop for Watch {
        fn drop(&mut self) {
            self.0.is_mapped.store(false, SeqCst);
        }
    }

    fn install() -> libc::sigaction {
        // SAFETY: zeros are a valid `sigaction`, and `on_fault` has the signature of SA_SIGINFO.
        unsafe {
            let (mut ours, mut earlier): (libc::sigaction, libc::sigaction) = mem::zeroed();
            ours.sa_sigaction = on_fault as *const () as usize;
            ours.sa_flags = libc::SA_SIGINFO | libc::SA_ONSTACK;
            libc::sigaction(libc::SIGBUS, &ours, &mut earlier);
            earlier
        }
    }

    /// The instruction that failed runs again if this returns.
    extern "C" fn on_fault(_: c_int, info: *mut libc::siginfo_t, _: *mut c_void) {
        // SAFETY: the kernel passes a valid `siginfo_t`.
        let address = unsafe { (*info).si_addr() }.addr();
        let mut entries = iter::successors(FIRST.get(), |entry| entry.next.get());
        match entries.find(|entry| entry.is_mapped.load(SeqCst) && entry.addresses.contains(&address)) {
            // Another thread is about to exit, and one message is enough.
            Some(_) if IS_EXITING.swap(true, SeqCst) => {}
            // SAFETY: both calls are async-signal-safe, and the message is never freed.
            Some(entry) => unsafe {
                libc::write(libc::STDERR_FILENO, entry.message.as_ptr().cast(), entry.message.len());
                libc::_exit(1);
            },
            None => {
                if let Some(earlier) = EARLIER_HANDLER.get() {
                    // SAFETY: it was installed before. The fault is not ours, and is now left to it.
                    unsafe { libc::sigaction(libc::SIGBUS, earlier, ptr::null_mut()) };
                }
            }
        }
    }
}
