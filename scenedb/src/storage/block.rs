//! Aligned, growable, untyped memory.
#![allow(unsafe_code)]

use std::alloc::{self, Layout};
use std::ptr;

/// There is no room for more entities. Nothing was changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum CapacityError {
    /// All slots would be in use.
    #[error("a store holds at most {} entities", u32::MAX)]
    Entities,
    /// The allocator refused.
    #[error("out of memory: could not allocate {bytes} bytes")]
    Memory {
        /// The size of the allocation that failed.
        bytes: usize,
    },
}

impl CapacityError {
    /// For calls that, like `Vec::push`, have no error to return.
    #[cold]
    pub(crate) fn raise(self) -> ! {
        panic!("{self}")
    }
}

/// The capacity to grow to. Large arrays grow by a third, which bounds their unused share.
pub(super) fn grown(capacity: usize, needed: usize) -> usize {
    let step = if capacity < 1 << 16 { capacity } else { capacity / 3 };
    capacity.saturating_add(step).max(needed).max(4)
}

/// Memory aligned to a cache line, or more if asked.
///
/// The alignment comes from slack in an unaligned allocation. An aligned one cannot be
/// reallocated in place, so each growth would copy it and fault its pages in again.
pub(super) struct Block {
    data: *mut u8,
    /// How far `data` is into the allocation.
    offset: usize,
    /// The size of the allocation; 0 if there is none.
    allocated: usize,
    align: usize,
}

// SAFETY: a block owns its memory and gives out only raw pointers to it.
unsafe impl Send for Block {}
// SAFETY: as above.
unsafe impl Sync for Block {}

impl Block {
    pub(super) fn new(align: usize) -> Self {
        let align = align.max(64);
        Self { data: ptr::without_provenance_mut(align), offset: 0, allocated: 0, align }
    }

    #[inline(always)]
    pub(super) fn ptr(&self) -> *mut u8 {
        self.data
    }

    /// The usable size.
    pub(super) fn len(&self) -> usize {
        self.allocated.saturating_sub(self.align)
    }

    pub(super) fn allocated(&self) -> usize {
        self.allocated
    }

    /// Changes the usable size to `len`, keeping the bytes that fit. On error nothing changes.
    pub(super) fn resize(&mut self, len: usize) -> Result<(), CapacityError> {
        if len == 0 {
            *self = Self::new(self.align);
            return Ok(());
        }
        let error = CapacityError::Memory { bytes: len };
        let layout = Layout::array::<u8>(len.saturating_add(self.align)).map_err(|_| error)?;
        // SAFETY: `layout` is valid and not empty, and `allocation` is what the allocator gave.
        let base = unsafe {
            match self.allocation() {
                Some((base, old)) => alloc::realloc(base, old, layout.size()),
                None => alloc::alloc(layout),
            }
        };
        if base.is_null() {
            return Err(error);
        }
        advise_huge_pages(base, layout.size());
        let offset = base.addr().wrapping_neg() % self.align;
        let data = base.wrapping_add(offset);
        if offset != self.offset {
            // SAFETY: both offsets are below `align`, so both ranges lie within the allocation.
            unsafe { ptr::copy(base.add(self.offset), data, self.len().min(len)) };
        }
        (self.data, self.offset, self.allocated) = (data, offset, layout.size());
        Ok(())
    }

    fn allocation(&self) -> Option<(*mut u8, Layout)> {
        let layout = Layout::array::<u8>(self.allocated).ok().filter(|layout| layout.size() > 0)?;
        Some((self.data.wrapping_sub(self.offset), layout))
    }
}

impl Drop for Block {
    fn drop(&mut self) {
        if let Some((base, layout)) = self.allocation() {
            // SAFETY: this is the pointer and layout of a live allocation that the block owns.
            unsafe { alloc::dealloc(base, layout) };
        }
    }
}

/// Asks the system to back a large allocation with huge pages. Filling it then takes far fewer
/// page faults, and random access far fewer TLB misses.
pub(crate) fn prefer_huge_pages<T>(items: &Vec<T>) {
    advise_huge_pages(items.as_ptr().cast_mut().cast(), items.capacity() * size_of::<T>());
}

fn advise_huge_pages(start: *mut u8, len: usize) {
    #[cfg(all(target_os = "linux", not(miri)))]
    if len >= 4 << 20 {
        // SAFETY: this advice changes no contents and no protection, and failure is harmless. It
        // covers whole pages because advice on part of a mapping splits it, which stops `realloc`
        // from moving it without a copy.
        unsafe {
            let before = start.addr() % libc::sysconf(libc::_SC_PAGESIZE) as usize;
            libc::madvise(start.wrapping_sub(before).cast(), before + len, libc::MADV_HUGEPAGE);
        }
    }
    let _ = (start, len);
}

/// Starts to load an item into the cache. The index may be out of range.
#[inline(always)]
pub(crate) fn prefetch<T>(items: &[T], index: usize) {
    let item = items.as_ptr().wrapping_add(index).cast::<i8>();
    for _line in (0..size_of::<T>().div_ceil(64)).map(|line| item.wrapping_add(64 * line)) {
        #[cfg(target_arch = "x86_64")]
        // SAFETY: every x86-64 has the instruction, and it accepts any address.
        unsafe {
            std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(_line);
        }
    }
}
