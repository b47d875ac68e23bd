//! Packs stored rows into the words that shaders read.
#![allow(unsafe_code)]

use std::any::TypeId;
use std::ops::Range;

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
    /// Pairs each row with its `width` words of `out`.
    #[inline(always)]
    pub(crate) fn zip(
        self,
        out: &mut [u32],
        width: usize,
        mut visit: impl FnMut(usize, &mut [u32]),
    ) {
        let out = out.chunks_exact_mut(width);
        match self {
            Self::Run(rows) => rows.zip(out).for_each(|(row, words)| visit(row, words)),
            Self::List(rows) => {
                rows.iter().zip(out).for_each(|(&row, words)| visit(row as usize, words))
            }
        }
    }
}

pub(super) type RowPacker = fn(&CellStorage, Rows<'_>, &mut [u32]);

#[derive(Clone, Copy)]
pub(super) struct FieldPacker(fn(&CellStorage, usize, &[u32], &mut [u32]));

impl FieldPacker {
    pub(super) const fn of<T: GpuValue>() -> Self {
        Self(pack_field::<T>)
    }
}

impl CellStorage {
    /// Packs one stride of `out` for each of `rows`. Padding and dead rows become zero.
    pub(crate) fn pack_rows(&self, component: TypeToken, rows: Rows<'_>, out: &mut [u32]) {
        component.0.pack_rows.expect("the component has `#[gpu]` fields")(self, rows, out);
    }

    /// Packs the value of one `#[gpu]` column for each of `rows`, with no gaps between them.
    pub(crate) fn pack_field(&self, column: usize, rows: &[u32], out: &mut [u32]) {
        self.field(column).packer.expect("the field is `#[gpu]`").0(self, column, rows, out);
    }

    fn assert_live(&self, rows: &[u32]) {
        let last = rows.iter().fold(0, |last, &row| last.max(row));
        assert!(rows.is_empty() || (last as usize) < self.len());
        assert!(self.live() == self.len() || rows.iter().all(|&row| self.is_live(row as usize)));
    }
}

pub(super) fn pack_rows<C: Component>(table: &CellStorage, rows: Rows<'_>, out: &mut [u32]) {
    let columns = table.columns_of::<C>().expect("the table has the component");
    let stride = const { if let Some(ty) = C::GPU_TYPE { ty.stride() / 4 } else { 1 } };
    let pack = |rows: Rows<'_>, out: &mut [u32]| {
        rows.zip(out, stride, |row, words| {
            words.fill(0);
            // SAFETY: only live rows get here, and `table` is borrowed, so nothing writes them.
            let mut fields =
                unsafe { view_fields::<C, ByRef>(columns.as_slice(), 0, row..row + 1) };
            C::pack(C::view(&mut fields), words);
        });
    };
    match rows {
        Rows::List(list) => {
            table.assert_live(list);
            pack(rows, out);
        }
        Rows::Run(rows) => {
            if table.live() < table.len() {
                out.fill(0);
            }
            for run in table.runs(rows.clone()) {
                let start = (run.start - rows.start) * stride;
                pack(Rows::Run(run), &mut out[start..]);
            }
        }
    }
}

fn pack_field<T: GpuValue>(table: &CellStorage, column: usize, rows: &[u32], out: &mut [u32]) {
    assert!(table.field(column).type_id == TypeId::of::<T>());
    table.assert_live(rows);
    let column = table.raw(column);
    Rows::List(rows).zip(out, const { T::TYPE.size() / 4 }, |row, words| {
        words.fill(0);
        // SAFETY: the type and the row were checked above, and `table` is borrowed.
        let value = unsafe { &column.values::<T>(row..row + 1)[0] };
        value.pack(words);
    });
}
