//! Hints that make scattered reads of large tables cheaper. Neither changes any value.

use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};

use memmap2::MmapMut;

const HUGE_PAGE: usize = 2 << 20;

/// Starts to bring `place` into the processor's cache.
#[inline(always)]
pub fn prefetch<T>(place: *const T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 processor has SSE, and a prefetch of any address neither reads nor writes.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(place.cast());
    }
    let _ = place;
}

/// A slice on huge pages, where the system has them.
pub struct HugeSlice<T> {
    memory: MmapMut,
    /// In bytes.
    start: usize,
    length: usize,
    values: PhantomData<T>,
}

impl<T: Copy> From<Vec<T>> for HugeSlice<T> {
    fn from(values: Vec<T>) -> Self {
        let size = size_of_val(&values[..]);
        let mut memory = MmapMut::map_anon(size + 2 * HUGE_PAGE).expect("out of memory");
        let start = memory.as_ptr().addr().wrapping_neg() % HUGE_PAGE;
        // A small table would only waste its page.
        #[cfg(target_os = "linux")]
        let _ = (size > HUGE_PAGE / 4).then(|| memory.advise(memmap2::Advice::HugePage));
        // SAFETY: the new map has room for `size` bytes after `start`, which is aligned for any type.
        unsafe {
            memory.as_mut_ptr().add(start).cast::<T>().copy_from_nonoverlapping(values.as_ptr(), values.len())
        };
        Self { memory, start, length: values.len(), values: PhantomData }
    }
}

impl<T> Deref for HugeSlice<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        // SAFETY: `from` wrote `length` values there, and the map lives as long as `self`.
        unsafe { std::slice::from_raw_parts(self.memory.as_ptr().add(self.start).cast(), self.length) }
    }
}

impl<T> DerefMut for HugeSlice<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        // SAFETY: as in `deref`, and the borrow is exclusive.
        unsafe {
            std::slice::from_raw_parts_mut(self.memory.as_mut_ptr().add(self.start).cast(), self.length)
        }
    }
}
