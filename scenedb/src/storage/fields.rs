//! Cursors that walk a component's columns in order.
//!
//! They let derived code be safe: each step checks the type that is asked for against the
//! component's descriptor and then moves on, so no column is reached twice or as another type.
//! The descriptors are constants, and the checks vanish when optimised.
#![allow(unsafe_code)]

use std::any::TypeId;
use std::marker::PhantomData;
use std::ops::Range;

use super::access::Access;
use super::column::{Column, RawColumn};
use super::component::Component;
use super::token::{FieldInfo, Writability};

/// The addresses of a component's `N` columns in one table.
#[derive(Clone, Copy)]
pub struct ColumnSet<const N: usize>([RawColumn; N]);

/// Only [`ColumnSet`] implements this, as it cannot be named outside the crate.
pub trait Columns: Copy + Send + Sync + 'static {
    fn gather(column: impl FnMut(usize) -> RawColumn) -> Self;
    fn as_slice(&self) -> &[RawColumn];
}

impl<const N: usize> Columns for ColumnSet<N> {
    #[inline(always)]
    fn gather(column: impl FnMut(usize) -> RawColumn) -> Self {
        Self(std::array::from_fn(column))
    }

    #[inline(always)]
    fn as_slice(&self) -> &[RawColumn] {
        &self.0
    }
}

/// Borrows a component's fields one after another.
pub struct FieldViews<'a, 'c, C, M> {
    columns: &'c [RawColumn],
    fields: &'static [FieldInfo],
    rows: Range<usize>,
    borrow: PhantomData<*mut (&'a C, M)>,
}

/// A cursor over the fields of `C` from the one at `first` on.
///
/// # Safety
/// `columns` hold those fields, and `rows` are alive and can be borrowed as `M` for `'a`.
#[inline(always)]
pub(crate) unsafe fn view_fields<'a, C: Component, M: Access>(
    columns: &[RawColumn],
    first: usize,
    rows: Range<usize>,
) -> FieldViews<'a, '_, C, M> {
    FieldViews { columns, fields: C::FIELDS.split_at(first).1, rows, borrow: PhantomData }
}

impl<'a, C, M: Access> FieldViews<'a, '_, C, M> {
    /// The next field.
    #[inline(always)]
    pub fn field<T: 'static>(&mut self) -> M::Field<'a, T> {
        let (column, field) = next::<T, _>(&mut self.columns, &mut self.fields);
        assert!(
            matches!(field.writability, Writability::Open | Writability::Private),
            "{MISMATCH}"
        );
        // SAFETY: the contract of `view_fields`, and `next` checked the type and moved on.
        unsafe { M::field(*column, self.rows.start..self.rows.end) }
    }

    /// The next field, for reading only.
    #[inline(always)]
    pub fn read_only<T: 'static>(&mut self) -> M::ReadOnly<'a, T> {
        let (column, _) = next::<T, _>(&mut self.columns, &mut self.fields);
        // SAFETY: as in `field`.
        unsafe { M::read_only(*column, self.rows.start..self.rows.end) }
    }
}

/// One row of a component's columns, which must be walked to the end.
///
/// A row that is partly moved in or out could be neither used nor dropped. Derived code never
/// leaves one; if a hand-written impl returns or panics early, the process aborts.
struct Transfer<'c, C> {
    columns: &'c [Column],
    fields: &'static [FieldInfo],
    row: usize,
    component: PhantomData<*mut C>,
}

impl<'c, C: Component> Transfer<'c, C> {
    #[inline(always)]
    fn new(columns: &'c [Column], row: usize) -> Self {
        Self { columns, fields: C::FIELDS, row, component: PhantomData }
    }
}

impl<C> Transfer<'_, C> {
    #[inline(always)]
    fn next<T: 'static>(&mut self) -> *mut T {
        let (column, _) = next::<T, _>(&mut self.columns, &mut self.fields);
        column.raw().data.cast::<T>().wrapping_add(self.row)
    }
}

impl<C> Drop for Transfer<'_, C> {
    #[inline(always)]
    fn drop(&mut self) {
        if !self.fields.is_empty() {
            abort_on_mismatch();
        }
    }
}

/// Moves a component's fields into a row.
pub struct FieldWriter<'c, C>(Transfer<'c, C>);

/// Moves a component's fields out of a row.
pub struct FieldReader<'c, C>(Transfer<'c, C>);

impl<C: Component> FieldWriter<'_, C> {
    /// # Safety
    /// `columns` start with those of `C`, and `row` is within capacity, vacant and not borrowed.
    #[inline(always)]
    pub(super) unsafe fn write(value: C, columns: &[Column], row: usize) {
        let must_return = AbortOnUnwind;
        value.write(&mut FieldWriter(Transfer::new(columns, row)));
        std::mem::forget(must_return);
    }

    /// Stores the next field.
    #[inline(always)]
    pub fn put<T: 'static>(&mut self, value: T) {
        // SAFETY: the contract of `write`, and `next` checked the type and moved on.
        unsafe { self.0.next::<T>().write(value) }
    }
}

impl<C: Component> FieldReader<'_, C> {
    /// # Safety
    /// `columns` start with those of `C`, and `row` is initialised and is treated as vacant after.
    #[inline(always)]
    pub(super) unsafe fn read(columns: &[Column], row: usize) -> C {
        let must_return = AbortOnUnwind;
        let value = C::read(&mut FieldReader(Transfer::new(columns, row)));
        std::mem::forget(must_return);
        value
    }

    /// Takes the next field.
    #[inline(always)]
    pub fn take<T: 'static>(&mut self) -> T {
        // SAFETY: the contract of `read`, and `next` checked the type and moved on.
        unsafe { self.0.next::<T>().read() }
    }
}

/// A bundle is moved as a whole, so even a panic after a component's last field would tear it.
struct AbortOnUnwind;

impl Drop for AbortOnUnwind {
    fn drop(&mut self) {
        abort_on_mismatch();
    }
}

const MISMATCH: &str = "a `Component` impl does not match its `FIELDS`";

#[cold]
fn abort_on_mismatch() -> ! {
    eprintln!("scenedb: {MISMATCH}, or panicked while being moved");
    std::process::abort()
}

#[inline(always)]
fn next<'c, T: 'static, Col>(
    columns: &mut &'c [Col],
    fields: &mut &'static [FieldInfo],
) -> (&'c Col, &'static FieldInfo) {
    let ([column, other_columns @ ..], [field, other_fields @ ..]) = (*columns, *fields) else {
        panic!("{MISMATCH}");
    };
    assert!(field.type_id == TypeId::of::<T>(), "{MISMATCH}");
    (*columns, *fields) = (other_columns, other_fields);
    (column, field)
}
