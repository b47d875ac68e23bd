//! The terms that a query is written in.
#![allow(unsafe_code)]

use std::any::TypeId;
use std::marker::PhantomData;
use std::ops::Range;

use super::borrows::Borrows;
use crate::storage::{
    ByMut, ByRef, BySlice, BySliceMut, CellStorage, Columns, Component, FieldMarker, Handle,
    RawColumn, for_each_tuple, view_fields,
};

mod sealed {
    pub trait Sealed {}
}

/// What a query asks of each entity.
///
/// | Term | Matches entities | Yields |
/// |---|---|---|
/// | `&C`, `&mut C` | that have `C` | its view |
/// | [`Field<&F>`](Field), `Field<&mut F>` | that have the field's component | that field |
/// | [`Handle`] | all | the handle |
/// | `Option<Q>` | all | `Q`'s item, if it matches |
/// | [`With<C>`], [`Without<C>`] | that have, or lack, `C` | `()` |
/// | [`Or<(A, B)>`](Or) | that match any term | an `Option` for each |
/// | a tuple of up to 12 | that match every term | a tuple |
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a query term",
    note = "a term is `&C` or `&mut C` for a component `C`, `Handle`, `Option`, `With`, `Without`, \
            `Or`, `Field`, or a tuple of these"
)]
pub trait QueryData: sealed::Sealed {
    /// What one entity yields.
    type Item<'a>;
    /// What a run of entities yields.
    type Slice<'a>;

    /// The addresses that the term needs in one table.
    #[doc(hidden)]
    type Fetch: Copy + Send + Sync + 'static;

    #[doc(hidden)]
    const WRITES: bool;

    #[doc(hidden)]
    fn describe(borrows: &mut Borrows);

    /// `None` if the table does not match.
    #[doc(hidden)]
    fn fetch(table: &CellStorage) -> Option<Self::Fetch>;

    /// Flags `rows` in each column that the term can write.
    ///
    /// # Safety
    /// As for [`RawColumn::flag`], and `fetch` is current.
    #[doc(hidden)]
    #[inline(always)]
    unsafe fn flag(_fetch: &Self::Fetch, _rows: Range<usize>) {}

    /// # Safety
    /// `fetch` is current, the row is alive, and what `describe` lists can be borrowed for `'a`.
    #[doc(hidden)]
    unsafe fn item<'a>(fetch: &Self::Fetch, row: usize) -> Self::Item<'a>;

    /// # Safety
    /// As for `item`, for each of `rows`.
    #[doc(hidden)]
    unsafe fn slice<'a>(fetch: &Self::Fetch, rows: Range<usize>) -> Self::Slice<'a>;
}

/// A query that writes nothing.
#[diagnostic::on_unimplemented(
    message = "the query term `{Self}` writes",
    note = "a query with `&mut` terms needs `query_mut`, `get_mut` or `iter_mut`"
)]
pub trait ReadOnly: QueryData {}

/// Matches entities that have `C`, without borrowing it.
pub struct With<C>(PhantomData<C>);

/// Matches entities that lack `C`.
pub struct Without<C>(PhantomData<C>);

/// Matches entities that match at least one term of a tuple.
pub struct Or<T>(PhantomData<T>);

/// Borrows one field of a component, as in `Field<&mut BoidFields::velocity>`.
///
/// Other terms and other queries remain free to borrow the component's other fields.
pub struct Field<R>(PhantomData<R>);

/// Implements a term that borrows the `$count` fields of `$component` from `$first` on.
macro_rules! borrowing_term {
    ($term:ty, $source:ident: $bound:ident, $component:ty, $first:expr, $count:expr) => {
        borrowing_term!(@ $term, $source: $bound, $component, $first, $count, false, ByRef, BySlice);
        impl<$source: $bound> ReadOnly for $term {}
    };
    (mut $term:ty, $source:ident: $bound:ident, $component:ty, $first:expr, $count:expr) => {
        borrowing_term!(@ $term, $source: $bound, $component, $first, $count, true, ByMut, BySliceMut);
    };
    (@ $term:ty, $source:ident: $bound:ident, $component:ty, $first:expr, $count:expr,
        $writes:literal, $one:ty, $run:ty) => {
        impl<$source: $bound> sealed::Sealed for $term {}

        impl<$source: $bound> QueryData for $term {
            type Item<'a> = $source::View<'a, $one>;
            type Slice<'a> = $source::View<'a, $run>;
            type Fetch = <$component as Component>::Columns;
            const WRITES: bool = $writes;

            fn describe(borrows: &mut Borrows) {
                borrows.component::<$component>($first..$first + $count, $writes);
            }

            #[inline(always)]
            fn fetch(table: &CellStorage) -> Option<Self::Fetch> {
                table.columns_of::<$component>()
            }

            #[inline(always)]
            unsafe fn flag(fetch: &Self::Fetch, rows: Range<usize>) {
                if $writes {
                    for column in &fetch.as_slice()[$first..$first + $count] {
                        // SAFETY: the caller's promise.
                        unsafe { column.flag(rows.clone()) };
                    }
                }
            }

            #[inline(always)]
            unsafe fn item<'a>(fetch: &Self::Fetch, row: usize) -> Self::Item<'a> {
                let columns = &fetch.as_slice()[$first..$first + $count];
                // SAFETY: the caller's promise covers exactly these columns.
                $source::view(&mut unsafe { view_fields::<_, $one>(columns, $first, row..row + 1) })
            }

            #[inline(always)]
            unsafe fn slice<'a>(fetch: &Self::Fetch, rows: Range<usize>) -> Self::Slice<'a> {
                let columns = &fetch.as_slice()[$first..$first + $count];
                // SAFETY: as in `item`.
                $source::view(&mut unsafe { view_fields::<_, $run>(columns, $first, rows) })
            }
        }
    };
}

borrowing_term!(&C, C: Component, C, 0, C::FIELDS.len());
borrowing_term!(mut &mut C, C: Component, C, 0, C::FIELDS.len());
borrowing_term!(Field<&F>, F: FieldMarker, F::Component, F::INDEX, 1);
borrowing_term!(mut Field<&mut F>, F: FieldMarker, F::Component, F::INDEX, 1);

macro_rules! filter_term {
    ($term:ident, $list:ident, $present:literal) => {
        impl<C: Component> sealed::Sealed for $term<C> {}
        impl<C: Component> ReadOnly for $term<C> {}

        impl<C: Component> QueryData for $term<C> {
            type Item<'a> = ();
            type Slice<'a> = ();
            type Fetch = ();
            const WRITES: bool = false;

            fn describe(borrows: &mut Borrows) {
                borrows.$list.push(TypeId::of::<C>());
            }

            fn fetch(table: &CellStorage) -> Option<()> {
                (table.has(TypeId::of::<C>()) == $present).then_some(())
            }

            #[inline(always)]
            unsafe fn item<'a>(_: &(), _: usize) -> Self::Item<'a> {}

            #[inline(always)]
            unsafe fn slice<'a>(_: &(), _: Range<usize>) -> Self::Slice<'a> {}
        }
    };
}

filter_term!(With, required, true);
filter_term!(Without, excluded, false);

impl sealed::Sealed for Handle {}
impl ReadOnly for Handle {}

impl QueryData for Handle {
    type Item<'a> = Handle;
    type Slice<'a> = &'a [Handle];
    type Fetch = RawColumn;
    const WRITES: bool = false;

    fn describe(_: &mut Borrows) {}

    fn fetch(table: &CellStorage) -> Option<RawColumn> {
        Some(table.raw_handles())
    }

    #[inline(always)]
    unsafe fn item<'a>(fetch: &RawColumn, row: usize) -> Self::Item<'a> {
        // SAFETY: the caller's promise.
        unsafe { Self::slice(fetch, row..row + 1)[0] }
    }

    #[inline(always)]
    unsafe fn slice<'a>(fetch: &RawColumn, rows: Range<usize>) -> Self::Slice<'a> {
        // SAFETY: the rows are alive, and no term writes handles.
        unsafe { fetch.values(rows) }
    }
}

impl<Q: QueryData> sealed::Sealed for Option<Q> {}
impl<Q: ReadOnly> ReadOnly for Option<Q> {}

impl<Q: QueryData> QueryData for Option<Q> {
    type Item<'a> = Option<Q::Item<'a>>;
    type Slice<'a> = Option<Q::Slice<'a>>;
    type Fetch = Option<Q::Fetch>;
    const WRITES: bool = Q::WRITES;

    fn describe(borrows: &mut Borrows) {
        borrows.optional(Q::describe);
    }

    fn fetch(table: &CellStorage) -> Option<Self::Fetch> {
        Some(Q::fetch(table))
    }

    #[inline(always)]
    unsafe fn flag(fetch: &Self::Fetch, rows: Range<usize>) {
        if let Some(fetch) = fetch {
            // SAFETY: the caller's promise.
            unsafe { Q::flag(fetch, rows) };
        }
    }

    #[inline(always)]
    unsafe fn item<'a>(fetch: &Self::Fetch, row: usize) -> Self::Item<'a> {
        // SAFETY: the caller's promise.
        Some(unsafe { Q::item(fetch.as_ref()?, row) })
    }

    #[inline(always)]
    unsafe fn slice<'a>(fetch: &Self::Fetch, rows: Range<usize>) -> Self::Slice<'a> {
        // SAFETY: the caller's promise.
        Some(unsafe { Q::slice(fetch.as_ref()?, rows) })
    }
}

/// Implements a term that passes each call on to `$part`s, and matches if `$matches` says so.
macro_rules! compound_term {
    ($term:ty, [$($name:ident $index:tt $part:ty),*], $matches:expr) => {
        impl<$($name: QueryData),*> sealed::Sealed for $term {}
        impl<$($name: ReadOnly),*> ReadOnly for $term {}

        #[allow(unused_variables, unused_unsafe, clippy::unused_unit)]
        impl<$($name: QueryData),*> QueryData for $term {
            type Item<'a> = ($(<$part as QueryData>::Item<'a>,)*);
            type Slice<'a> = ($(<$part as QueryData>::Slice<'a>,)*);
            type Fetch = ($(<$part as QueryData>::Fetch,)*);
            const WRITES: bool = false $(|| $name::WRITES)*;

            fn describe(borrows: &mut Borrows) {
                $(<$part>::describe(borrows);)*
            }

            #[inline]
            fn fetch(table: &CellStorage) -> Option<Self::Fetch> {
                Some(($(<$part>::fetch(table)?,)*)).filter($matches)
            }

            #[inline(always)]
            unsafe fn flag(fetch: &Self::Fetch, rows: Range<usize>) {
                // SAFETY: the caller's promise.
                unsafe { $(<$part>::flag(&fetch.$index, rows.clone());)* }
            }

            #[inline(always)]
            unsafe fn item<'a>(fetch: &Self::Fetch, row: usize) -> Self::Item<'a> {
                // SAFETY: the caller's promise covers every part.
                unsafe { ($(<$part>::item(&fetch.$index, row),)*) }
            }

            #[inline(always)]
            unsafe fn slice<'a>(fetch: &Self::Fetch, rows: Range<usize>) -> Self::Slice<'a> {
                // SAFETY: as in `item`.
                unsafe { ($(<$part>::slice(&fetch.$index, rows.clone()),)*) }
            }
        }
    };
}

macro_rules! tuple_terms {
    ($($name:ident $index:tt)*) => {
        compound_term!(($($name,)*), [$($name $index $name),*], |_| true);
        compound_term!(Or<($($name,)*)>, [$($name $index Option<$name>),*], |fetch| $(fetch.$index.is_some())||*);
    };
}

compound_term!((), [], |_| true);
for_each_tuple!(tuple_terms);
