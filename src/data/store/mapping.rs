//! A file in memory that may be cut short meanwhile, as `cp` does to the file that it replaces.
//!
//! Reading past the new end would end the process with a bare SIGBUS. Here the whole mapping turns
//! to zeros instead, which are no store, so the reader fails with the file's name. Windows refuses
//! to cut a mapped file.

use std::fs::File;
use std::io;
use std::ops::Deref;

use memmap2::Mmap;

pub(super) struct Mapping {
    /// Declared first, so that it is dropped while the addresses are still this mapping's.
    #[cfg(unix)]
    _watch: bus::Watch,
    map: Mmap,
}

impl Mapping {
    pub(super) fn new(file: &File) -> io::Result<Self> {
        // SAFETY: we never change a store in place, but rename a new file over the old one. Should
        // another program do so, every offset and move that is read from it is still checked.
        let map = unsafe { Mmap::map(file) }?;
        Ok(Self {
            #[cfg(unix)]
            _watch: bus::Watch::new(&map),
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
mod bus {
    use std::ffi::{c_int, c_void};
    use std::sync::atomic::AtomicUsize;
    use std::sync::atomic::Ordering::SeqCst;
    use std::sync::{Mutex, OnceLock};
    use std::{iter, mem, ptr};

    /// The addresses of one mapping, in a list that a signal handler can walk: it takes no lock,
    /// and is never freed. A slot of no length is free.
    struct Slot {
        start: AtomicUsize,
        length: AtomicUsize,
        next: OnceLock<&'static Slot>,
    }

    impl Slot {
        const fn free() -> Self {
            Self { start: AtomicUsize::new(0), length: AtomicUsize::new(0), next: OnceLock::new() }
        }
    }

    static FIRST: Slot = Slot::free();
    static EARLIER_HANDLER: OnceLock<libc::sigaction> = OnceLock::new();

    pub(super) struct Watch(Option<&'static Slot>);

    impl Watch {
        pub(super) fn new(bytes: &[u8]) -> Self {
            static CLAIMING: Mutex<()> = Mutex::new(());
            let _alone = CLAIMING.lock();
            EARLIER_HANDLER.get_or_init(install);
            let grow =
                |slot: &&'static Slot| Some(*slot.next.get_or_init(|| Box::leak(Box::new(Slot::free()))));
            let is_free = |slot: &&Slot| slot.length.load(SeqCst) == 0;
            let slot =
                (!bytes.is_empty()).then(|| iter::successors(Some(&FIRST), grow).find(is_free)).flatten();
            if let Some(slot) = slot {
                slot.start.store(bytes.as_ptr() as usize, SeqCst);
                slot.length.store(bytes.len(), SeqCst);
            }
            Self(slot)
        }
    }

    impl Drop for Watch {
        fn drop(&mut self) {
            self.0.iter().for_each(|slot| slot.length.store(0, SeqCst));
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

    /// The instruction that failed runs again when this returns.
    extern "C" fn on_fault(_: c_int, info: *mut libc::siginfo_t, _: *mut c_void) {
        // SAFETY: the kernel passes a valid `siginfo_t`.
        let address = unsafe { (*info).si_addr() } as usize;
        let slots = iter::successors(Some(&FIRST), |slot| slot.next.get().copied());
        let mut spans = slots.map(|slot| (slot.length.load(SeqCst), slot.start.load(SeqCst)));
        if let Some((length, start)) = spans.find(|&(length, start)| address.wrapping_sub(start) < length) {
            let flags = libc::MAP_FIXED | libc::MAP_PRIVATE | libc::MAP_ANON;
            // SAFETY: these addresses are a mapping that the failed read still borrows, so nothing
            // else is replaced, and its owner unmaps them as before.
            if unsafe { libc::mmap(start as _, length, libc::PROT_READ, flags, -1, 0) } != libc::MAP_FAILED {
                return;
            }
        }
        if let Some(earlier) = EARLIER_HANDLER.get() {
            // SAFETY: it was installed before. The fault is not ours, and is now left to it.
            unsafe { libc::sigaction(libc::SIGBUS, earlier, ptr::null_mut()) };
        }
    }
}
