//! Hints that make scattered reads of large tables cheaper. Neither changes any value.

use std::io;
use std::ops::{Deref, DerefMut};
use std::ptr::NonNull;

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

/// Like a `Box<[T]>`, but on huge pages where the system has them. Its values are never dropped.
pub struct HugeSlice<T> {
    /// They lie in `_memory`, and are reached through this pointer alone.
    values: NonNull<[T]>,
    _memory: MmapMut,
}

// SAFETY: it owns its values, as a `Box<[T]>` does.
unsafe impl<T: Send> Send for HugeSlice<T> {}
// SAFETY: a shared borrow of it gives only a shared borrow of its values.
unsafe impl<T: Sync> Sync for HugeSlice<T> {}

impl<T> HugeSlice<T> {
    /// Writes `value(index)` at each index, which also brings every page into memory.
    pub(crate) fn from_fn(length: usize, mut value: impl FnMut(usize) -> T) -> io::Result<Self> {
        const { assert!(!std::mem::needs_drop::<T>() && align_of::<T>() <= HUGE_PAGE) };
        let size = length.saturating_mul(size_of::<T>());
        // The values start where a huge page does, and their last page is whole. Room that is never written
        // costs no memory.
        let mut memory = MmapMut::map_anon(size.saturating_add(2 * HUGE_PAGE))?;
        // A small table would only waste its page.
        #[cfg(target_os = "linux")]
        if size > HUGE_PAGE / 4 {
            // It is only a hint, and small pages work too.
            let _ = memory.advise(memmap2::Advice::HugePage);
        }

        let address = memory.as_ptr().addr();
        let padding = address.next_multiple_of(HUGE_PAGE) - address;
        let first = NonNull::from(&mut memory[padding..]).cast::<T>();
        for index in 0..length {
            // SAFETY: `first` is aligned for `T`, and the map has room for `length` values from there.
            unsafe { first.add(index).write(value(index)) };
        }
        Ok(Self { values: NonNull::slice_from_raw_parts(first, length), _memory: memory })
    }
}

impl<T: Copy> From<Vec<T>> for HugeSlice<T> {
    fn from(values: Vec<T>) -> Self {
        Self::from_fn(values.len(), |index| values[index]).expect("out of memory")
    }
}

impl<T> Deref for HugeSlice<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        // SAFETY: `from_fn` wrote every value, and the map stays where it is for as long as `self` lives.
        unsafe { self.values.as_ref() }
    }
}

impl<T> DerefMut for HugeSlice<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        // SAFETY: as in `deref`, and the borrow is exclusive.
        unsafe { self.values.as_mut() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_huge_slice_holds_its_values_from_the_start_of_a_huge_page() {
        for length in [0, 1, HUGE_PAGE + 1] {
            let values: Vec<u32> = (0..length as u32).collect();
            let slice = HugeSlice::from(values.clone());
            assert!(*slice == values);
            assert_eq!(slice.as_ptr().addr() % HUGE_PAGE, 0);
        }
    }
}
