//! The four ways to borrow a component.
#![allow(unsafe_code)]

use std::ops::Range;
use std::slice;

use super::column::RawColumn;
use super::guard::{Mut, SliceMut};

mod sealed {
    pub trait Sealed {}
}

/// How the fields of a component are borrowed: [`ByRef`], [`ByMut`], [`BySlice`] or [`BySliceMut`].
pub trait Access: sealed::Sealed + 'static {
    /// An ordinary field.
    type Field<'a, T: 'a>;
    /// A `#[gpu(Once)]` field, which no view can write.
    type ReadOnly<'a, T: 'a>;

    /// # Safety
    /// The column holds `T`, and `rows` are alive and can be borrowed in this way for `'a`.
    #[doc(hidden)]
    unsafe fn field<'a, T>(column: RawColumn, rows: Range<usize>) -> Self::Field<'a, T>;

    /// # Safety
    /// As for `field`.
    #[doc(hidden)]
    unsafe fn read_only<'a, T>(column: RawColumn, rows: Range<usize>) -> Self::ReadOnly<'a, T>;
}

/// One row, each field as `&T`.
pub enum ByRef {}
/// One row, each field as [`Mut<T>`].
pub enum ByMut {}
/// A run of rows, each field as `&[T]`.
pub enum BySlice {}
/// A run of rows, each field as [`SliceMut<T>`].
pub enum BySliceMut {}

macro_rules! access {
    ($name:ty, $field:ty = $borrow_field:ident, $read_only:ty = $borrow_read_only:ident) => {
        impl sealed::Sealed for $name {}

        impl Access for $name {
            type Field<'a, T: 'a> = $field;
            type ReadOnly<'a, T: 'a> = $read_only;

            #[inline(always)]
            unsafe fn field<'a, T>(column: RawColumn, rows: Range<usize>) -> Self::Field<'a, T> {
                // SAFETY: the caller's promise.
                unsafe { $borrow_field(column, rows) }
            }

            #[inline(always)]
            unsafe fn read_only<'a, T>(
                column: RawColumn,
                rows: Range<usize>,
            ) -> Self::ReadOnly<'a, T> {
                // SAFETY: the caller's promise.
                unsafe { $borrow_read_only(column, rows) }
            }
        }
    };
}

access!(ByRef, &'a T = one, &'a T = one);
access!(ByMut, Mut<'a, T> = one_mut, &'a T = one);
access!(BySlice, &'a [T] = run, &'a [T] = run);
access!(BySliceMut, SliceMut<'a, T> = run_mut, &'a [T] = run);

#[inline(always)]
unsafe fn one<'a, T>(column: RawColumn, rows: Range<usize>) -> &'a T {
    // SAFETY: the contract of `Access::field`.
    unsafe { &*column.value(rows.start) }
}

#[inline(always)]
unsafe fn one_mut<'a, T>(column: RawColumn, rows: Range<usize>) -> Mut<'a, T> {
    // SAFETY: the contract of `Access::field`; a mark is borrowed along with its value.
    unsafe {
        let mark = column.marks.add(rows.start);
        std::hint::assert_unchecked(!mark.is_null());
        Mut { value: &mut *column.value(rows.start), mark: &mut *mark }
    }
}

#[inline(always)]
unsafe fn run<'a, T>(column: RawColumn, rows: Range<usize>) -> &'a [T] {
    // SAFETY: the contract of `Access::field`.
    unsafe { column.values(rows) }
}

#[inline(always)]
unsafe fn run_mut<'a, T>(column: RawColumn, rows: Range<usize>) -> SliceMut<'a, T> {
    let len = rows.end - rows.start;
    // SAFETY: the contract of `Access::field`; marks are borrowed along with their values.
    unsafe {
        SliceMut {
            values: slice::from_raw_parts_mut(column.value(rows.start), len),
            marks: Some(slice::from_raw_parts_mut(column.marks.add(rows.start), len)),
        }
    }
}
