//! Packs stored rows into the words that shaders read.
#![allow(unsafe_code)]

use std::any::TypeId;
use std::cell::Cell;
use std::ops::Range;

use fearless_simd::{Level, dispatch};

use super::access::ByRef;
use super::component::Component;
use super::fields::{Columns, view_fields};
use super::table::CellStorage;
use super::token::TypeToken;
use super::value::GpuValue;

/// Some rows of one table.
#[derive(Clone)]
pub(crate) enum Rows<'a> {
    /// May include dead rows.
    Run(Range<usize>),
    /// Live rows only.
    List(&'a [u32]),
}

impl Rows<'_> {
    /// Has `pack` fill `width` zeroed words of `out` for each row.
    #[inline(always)]
    pub(crate) fn pack(self, out: &mut [u32], width: usize, pack: impl Fn(usize, &mut [u32])) {
        match self {
            Self::Run(rows) => {
                for (row, words) in rows.zip(out.chunks_exact_mut(width)) {
                    pack_one(
                        words,
                        #[inline(always)]
                        |words| pack(row, words),
                    );
                }
            }
            Self::List(rows) => {
                for (&row, words) in rows.iter().zip(out.chunks_exact_mut(width)) {
                    pack_one(
                        words,
                        #[inline(always)]
                        |words| pack(row as usize, words),
                    );
                }
            }
        }
    }
}

/// `words` may be mapped memory, so `pack` works on a copy.
#[inline(always)]
fn pack_one(words: &mut [u32], pack: impl FnOnce(&mut [u32])) {
    /// Up to this width a row is put together in registers.
    const SMALL: usize = 64;
    if words.len() <= SMALL {
        let local = &mut [0; SMALL][..words.len()];
        pack(local);
        words.copy_from_slice(local);
    } else {
        thread_local!(static WIDE: Cell<Vec<u32>> = const { Cell::new(Vec::new()) });
        let mut local = WIDE.take();
        local.clear();
        local.resize(words.len(), 0);
        pack(&mut local);
        words.copy_from_slice(&local);
        WIDE.set(local);
    }
}

pub(super) type RowPacker = fn(&CellStorage, Rows<'_>, &mut [u32]);

impl CellStorage {
    /// Packs one stride of `out` for each of `rows`. Padding and dead rows become zero.
    pub(crate) fn pack_rows(&self, component: TypeToken, rows: Rows<'_>, out: &mut [u32]) {
        component.0.pack_rows.expect("the component has `#[gpu]` fields")(self, rows, out);
    }

    /// Packs the value of one `#[gpu]` column for each of `rows`, with no gaps between them.
    pub(crate) fn pack_field(&self, column: usize, rows: &[u32], out: &mut [u32]) {
        let (_, packer) = self.field(column).gpu.expect("the field is `#[gpu]`");
        (packer.pack)(self, column, rows, out);
    }

    fn assert_live(&self, rows: &[u32]) {
        let last = rows.iter().fold(0, |last, &row| last.max(row));
        assert!(rows.is_empty() || (last as usize) < self.len());
        assert!(self.live() == self.len() || rows.iter().all(|&row| self.is_live(row as usize)));
    }
}

pub(super) fn pack_rows<C: Component>(table: &CellStorage, rows: Rows<'_>, out: &mut [u32]) {
    let columns = table.columns_of::<C>().expect("the table has the component");
    match rows {
        Rows::List(list) => {
            table.assert_live(list);
            // SAFETY: the rows are alive, and `table` is borrowed.
            dispatch!(Level::new(), _ => unsafe { pack_live::<C>(columns, rows, out) });
        }
        Rows::Run(rows) => {
            if table.live() < table.len() {
                out.fill(0);
            }
            for run in table.runs(rows.clone()) {
                let out = &mut out[(run.start - rows.start) * stride::<C>()..];
                // SAFETY: as above.
                dispatch!(Level::new(), _ => unsafe { pack_live::<C>(columns, Rows::Run(run), out) });
            }
        }
    }
}

#[inline(always)]
fn stride<C: Component>() -> usize {
    const { if let Some(ty) = C::GPU_TYPE { ty.stride() / 4 } else { 1 } }
}

/// # Safety
/// `rows` are alive in the table of `columns`, and nothing writes them.
#[inline(always)]
unsafe fn pack_live<C: Component>(columns: C::Columns, rows: Rows<'_>, out: &mut [u32]) {
    rows.pack(
        out,
        stride::<C>(),
        #[inline(always)]
        move |row, words| {
            // SAFETY: the caller's promise.
            let mut fields =
                unsafe { view_fields::<C, ByRef>(columns.as_slice(), 0, row..row + 1) };
            C::pack(C::view(&mut fields), words);
        },
    );
}

pub(super) fn pack_field<T: GpuValue>(
    table: &CellStorage,
    column: usize,
    rows: &[u32],
    out: &mut [u32],
) {
    assert!(table.field(column).type_id == TypeId::of::<T>());
    table.assert_live(rows);
    let column = table.raw(column);
    Rows::List(rows).pack(out, const { T::TYPE.size() / 4 }, |row, words| {
        // SAFETY: the type and the rows were checked above, and `table` is borrowed.
        unsafe { &*column.value::<T>(row) }.pack(words);
    });
}
