//! Sets of components that move in and out of a row together.
#![allow(unsafe_code)]

use std::slice;

use super::column::Column;
use super::component::Component;
use super::edge::Place;
use super::fields::{FieldReader, FieldWriter};
use super::for_each_tuple;
use super::token::{TypeToken, Writability};

/// A component, or a tuple of up to 12 bundles.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a component or a tuple of components",
    note = "add `#[derive(SceneStore)]` or `#[derive(Component)]` to it, or wrap it in `Plain`"
)]
pub trait Bundle: Transferable {}

impl<B: Transferable> Bundle for B {}

/// One row, and the places in it of the components that a bundle has yet to move.
pub struct RowCursor<'a> {
    pub(super) columns: &'a mut [Column],
    pub(super) places: slice::Iter<'a, Place>,
    pub(super) row: usize,
}

impl RowCursor<'_> {
    /// The next component's columns, and whether the entity had that component already.
    ///
    /// # Safety
    /// The next place is that of `C`.
    #[inline(always)]
    unsafe fn next<C: Component>(&mut self) -> (&mut [Column], bool) {
        // SAFETY: the caller's promise; the edge found the place in these columns.
        unsafe {
            let place = self.places.next().unwrap_unchecked();
            (
                self.columns.get_unchecked_mut(place.first..place.first + C::FIELDS.len()),
                place.present,
            )
        }
    }
}

/// The workings of [`Bundle`], which cannot be named outside the crate.
///
/// The unsafe methods need a cursor whose places are those of `tokens`, in order.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a component or a tuple of components",
    note = "add `#[derive(SceneStore)]` or `#[derive(Component)]` to it, or wrap it in `Plain`"
)]
pub trait Transferable: Send + Sync + Sized + 'static {
    /// Whether it holds a component that only the store may remove.
    const MANAGED: bool;

    /// The values that `put` displaced.
    type Replaced;

    fn tokens(out: &mut Vec<TypeToken>);

    /// # Safety
    /// The row is within capacity. With `REPLACE` it is initialised where a place is `present`;
    /// everywhere else it is vacant.
    unsafe fn put<const REPLACE: bool>(self, cursor: &mut RowCursor<'_>) -> Self::Replaced;

    /// # Safety
    /// The row is initialised, and is treated as vacant afterwards.
    unsafe fn take(cursor: &mut RowCursor<'_>) -> Self;
}

#[diagnostic::do_not_recommend]
impl<C: Component> Transferable for C {
    const MANAGED: bool =
        matches!(C::FIELDS, [field] if matches!(field.writability, Writability::Managed));
    type Replaced = Option<C>;

    fn tokens(out: &mut Vec<TypeToken>) {
        out.push(TypeToken::of::<C>());
    }

    #[inline(always)]
    unsafe fn put<const REPLACE: bool>(self, cursor: &mut RowCursor<'_>) -> Option<C> {
        let row = cursor.row;
        // SAFETY: the caller's promise. A value that is read out is overwritten at once.
        unsafe {
            let (columns, present) = cursor.next::<C>();
            let replaced = (REPLACE && present).then(|| {
                columns.iter_mut().for_each(|column| column.mark_row(row));
                FieldReader::read(columns, row)
            });
            FieldWriter::write(self, columns, row);
            replaced
        }
    }

    #[inline(always)]
    unsafe fn take(cursor: &mut RowCursor<'_>) -> C {
        let row = cursor.row;
        // SAFETY: the caller's promise.
        unsafe { FieldReader::read(cursor.next::<C>().0, row) }
    }
}

macro_rules! tuple_bundle {
    ($($name:ident $index:tt)*) => {
        #[allow(unused_variables, unused_unsafe, clippy::unused_unit)]
        impl<$($name: Transferable),*> Transferable for ($($name,)*) {
            const MANAGED: bool = false $(|| $name::MANAGED)*;
            type Replaced = ($($name::Replaced,)*);

            fn tokens(out: &mut Vec<TypeToken>) {
                $($name::tokens(out);)*
            }

            #[inline(always)]
            unsafe fn put<const REPLACE: bool>(self, cursor: &mut RowCursor<'_>) -> Self::Replaced {
                // SAFETY: the caller's promise; the parts go in the order of `tokens`.
                unsafe { ($(self.$index.put::<REPLACE>(cursor),)*) }
            }

            #[inline(always)]
            unsafe fn take(cursor: &mut RowCursor<'_>) -> Self {
                // SAFETY: as in `put`.
                unsafe { ($($name::take(cursor),)*) }
            }
        }
    };
}

tuple_bundle!();
for_each_tuple!(tuple_bundle);
