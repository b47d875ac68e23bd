//! One field of every row of a table, with its marks.
#![allow(unsafe_code)]

use std::alloc::Layout;
use std::ops::Range;
use std::{ptr, slice};

use fearless_simd::Level;

use super::block::{Block, CapacityError};
use super::marks::{self, Consumer, MARKED};
use super::page::{GROUP_ROWS, PAGE_GROUPS, PAGE_ROWS, PageMask};

/// Untyped values. The table knows which rows are initialised, and drops them.
///
/// The marks of rows past the table's length stay set, and so do the flags of groups that are
/// not full. A new row is therefore marked without a store.
pub(super) struct Column {
    size: usize,
    data: Block,
    marks: Block,
    flags: Block,
}

/// The addresses of a column, valid until its table is resized.
#[derive(Clone, Copy)]
pub struct RawColumn {
    pub(super) data: *mut u8,
    pub(super) marks: *mut u8,
    flags: *mut u8,
}

// SAFETY: these are only addresses. Each use is unsafe, and every stored type is `Send + Sync`.
unsafe impl Send for RawColumn {}
// SAFETY: as above.
unsafe impl Sync for RawColumn {}

impl RawColumn {
    /// Flags the groups of `rows` as worth scanning. Guards mark only their rows, so this must
    /// come before any guard is made.
    ///
    /// # Safety
    /// `rows` is within the table and not empty, and no other thread flags this column.
    #[inline(always)]
    pub(crate) unsafe fn flag(self, rows: Range<usize>) {
        for group in rows.start / GROUP_ROWS..(rows.end - 1) / GROUP_ROWS + 1 {
            // SAFETY: there is a flag for every group of the table.
            unsafe { self.flags.add(group).write(MARKED) };
        }
    }

    /// The address of the value of `row`.
    ///
    /// # Safety
    /// The column holds `T`, and `row` is within capacity.
    #[inline(always)]
    pub(super) unsafe fn value<T>(self, row: usize) -> *mut T {
        // SAFETY: the caller's promise. Knowing that the address is not null spares a loop the
        // test that its iterator's `Option` would make of it.
        unsafe {
            let value = self.data.cast::<T>().add(row);
            std::hint::assert_unchecked(!value.is_null());
            value
        }
    }

    /// The values of `rows`.
    ///
    /// # Safety
    /// The column holds `T`, and `rows` are initialised and not written during `'a`.
    #[inline(always)]
    pub(crate) unsafe fn values<'a, T>(self, rows: Range<usize>) -> &'a [T] {
        // SAFETY: the caller's promise.
        unsafe {
            slice::from_raw_parts(self.data.cast::<T>().add(rows.start), rows.end - rows.start)
        }
    }
}

impl Column {
    pub(super) fn new(layout: Layout) -> Self {
        let (marks, flags) = (Block::new(1), Block::new(1));
        Self { size: layout.size(), data: Block::new(layout.align()), marks, flags }
    }

    #[inline(always)]
    pub(super) fn raw(&self) -> RawColumn {
        RawColumn { data: self.data.ptr(), marks: self.marks.ptr(), flags: self.flags.ptr() }
    }

    /// The address of `row`, which is only usable if the row is within capacity.
    #[inline(always)]
    pub(super) fn at(&self, row: usize) -> *mut u8 {
        self.data.ptr().wrapping_add(row * self.size)
    }

    /// On error the column still holds the smaller of the old and the new capacity.
    pub(super) fn resize(&mut self, capacity: usize) -> Result<(), CapacityError> {
        self.data.resize(capacity.saturating_mul(self.size))?;
        for (block, len) in [
            (&mut self.marks, capacity),
            (&mut self.flags, capacity.div_ceil(PAGE_ROWS) * PAGE_GROUPS),
        ] {
            let old = block.len();
            block.resize(len)?;
            if len > old {
                // SAFETY: the block now holds `len` bytes.
                unsafe { block.ptr().add(old).write_bytes(MARKED, len - old) };
            }
        }
        Ok(())
    }

    /// Marks `rows` and flags their groups.
    ///
    /// # Safety
    /// `rows` is within capacity and not empty.
    #[inline(always)]
    pub(super) unsafe fn mark(&mut self, rows: Range<usize>) {
        // SAFETY: the caller's promise; `&mut self` excludes other threads.
        unsafe {
            self.marks.ptr().add(rows.start).write_bytes(MARKED, rows.end - rows.start);
            self.raw().flag(rows);
        }
    }

    /// Like [`Self::mark`], for one row.
    #[inline(always)]
    pub(super) unsafe fn mark_row(&mut self, row: usize) {
        // SAFETY: as in `mark`.
        unsafe {
            let RawColumn { marks, flags, .. } = self.raw();
            marks.add(row).write(MARKED);
            flags.add(row / GROUP_ROWS).write(MARKED);
        }
    }

    /// Copies a value and its mark from `source`, which may be this column, without flagging.
    ///
    /// # Safety
    /// The columns hold one type, the rows are distinct and within capacity, and nothing else
    /// uses either column.
    #[inline(always)]
    pub(super) unsafe fn copy_row(&self, to: usize, source: &Self, from: usize) {
        let (value, place) = (source.at(from), self.at(to));
        // SAFETY: the caller's promise. Each arm copies exactly `size` bytes, and those of a known
        // size are several times faster than a call to `memcpy`.
        unsafe {
            match self.size {
                4 => ptr::copy_nonoverlapping(value, place, 4),
                8 => ptr::copy_nonoverlapping(value, place, 8),
                12 => ptr::copy_nonoverlapping(value, place, 12),
                16 => ptr::copy_nonoverlapping(value, place, 16),
                64 => ptr::copy_nonoverlapping(value, place, 64),
                size => ptr::copy_nonoverlapping(value, place, size),
            }
            self.marks.ptr().add(to).write(source.marks.ptr().add(from).read());
        }
    }

    /// A bit for each of `pages`, set if it may have marks for `consumer`.
    ///
    /// # Safety
    /// There are at most 64 pages, they are within capacity, and nothing else uses the marks.
    #[cfg(feature = "gpu")]
    #[inline(always)]
    pub(super) unsafe fn flagged(&self, pages: Range<usize>, consumer: Consumer) -> u64 {
        // SAFETY: the caller's promise.
        let flags = unsafe {
            slice::from_raw_parts(self.flags.ptr().cast::<u128>().add(pages.start), pages.len())
        };
        let bits = u128::from_ne_bytes([consumer as u8; PAGE_GROUPS]);
        flags.iter().rev().fold(0, |pages, flags| pages << 1 | u64::from(flags & bits != 0))
    }

    /// Takes `consumer`'s marks from one page of a table of `len` rows.
    ///
    /// # Safety
    /// `len` is within capacity, the page starts below it, and nothing else uses the marks.
    #[inline(always)]
    pub(super) unsafe fn take_marks(
        &self,
        level: Level,
        page: usize,
        len: usize,
        consumer: Consumer,
    ) -> Option<PageMask> {
        let (bit, start) = (consumer as u8, page * PAGE_ROWS);
        // SAFETY: the caller's promise; marks and flags are initialised up to capacity.
        let (flags, marks) = unsafe {
            let flags = &mut *self.flags.ptr().cast::<[u8; PAGE_GROUPS]>().add(page);
            (
                flags,
                slice::from_raw_parts_mut(self.marks.ptr().add(start), PAGE_ROWS.min(len - start)),
            )
        };
        let flagged = u128::from_ne_bytes(*flags) & u128::from_ne_bytes([bit; PAGE_GROUPS]) != 0;
        flagged.then(|| marks::take(level, flags, marks, bit))
    }

    pub(super) fn bytes(&self) -> usize {
        self.data.allocated() + self.marks.allocated() + self.flags.allocated()
    }
}
