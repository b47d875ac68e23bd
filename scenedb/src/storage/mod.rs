//! Handles, columns and tables.
//!
//! Everything that this module offers is safe to call, except the raw accessors that queries are
//! built on. It records what changed in marks, which the layers above drain.

mod access;
mod block;
mod bundle;
mod column;
mod component;
mod edge;
mod fields;
mod free_list;
mod guard;
mod handle;
mod lease;
mod liveness;
mod marks;
#[cfg(feature = "gpu")]
mod pack;
mod page;
mod registry;
mod table;
mod tables;
mod token;
mod value;

pub use access::{Access, ByMut, ByRef, BySlice, BySliceMut};
pub use block::CapacityError;
pub use bundle::Bundle;
pub use component::{Component, FieldMarker, Plain};
pub use fields::{ColumnSet, FieldReader, FieldViews, FieldWriter};
pub use guard::{Mut, SliceMut};
pub use handle::{Entity, Handle, NoSuchEntity};
pub use lease::{Lease, LeasePolicy, NoFreeLease, Row};
pub use token::{DebugProbe, FieldInfo, GpuMode, NoDebug, TypeToken};
pub use value::{GpuValue, check_enum, member_words};

pub(crate) use block::{prefer_huge_pages, prefetch};
pub(crate) use column::RawColumn;
pub(crate) use fields::{Columns, view_fields};
pub(crate) use free_list::FreeList;
pub(crate) use marks::Consumer;
#[cfg(feature = "gpu")]
pub(crate) use pack::Rows;
#[cfg(any(feature = "gpu", feature = "rayon"))]
pub(crate) use page::PAGE_ROWS;
pub(crate) use page::{PageMask, for_each_bit};
pub(crate) use registry::{Location, SlotAllocator};
pub(crate) use table::{CellStorage, Whole};
#[cfg(feature = "gpu")]
pub(crate) use tables::MarkReader;
pub(crate) use tables::{Tables, TablesRef};
pub(crate) use token::Writability;

/// Calls `$implement!` for tuples of 1 to 12 type parameters, each with its index.
macro_rules! for_each_tuple {
    ($implement:ident) => {
        $crate::storage::for_each_tuple!(
            $implement [] A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7 I 8 J 9 K 10 L 11
        );
    };
    ($implement:ident [$($done:tt)*] $name:ident $index:tt $($rest:tt)*) => {
        $implement!($($done)* $name $index);
        $crate::storage::for_each_tuple!($implement [$($done)* $name $index] $($rest)*);
    };
    ($implement:ident [$($done:tt)*]) => {};
}
pub(crate) use for_each_tuple;

/// Locks `mutex` whether or not a holder panicked. Nothing here is left half-updated by a panic.
pub(crate) fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
