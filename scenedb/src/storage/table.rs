//! The rows of all entities that have one set of components.
#![allow(unsafe_code)]

use std::alloc::Layout;
use std::any::{Any, TypeId};
use std::marker::PhantomData;
use std::ops::Range;

use super::block::{CapacityError, prefetch};
use super::column::{Column, RawColumn};
use super::component::Component;
use super::fields::Columns;
use super::handle::Handle;
use super::liveness::LivenessMask;
use super::page::{PAGE_ROWS, PageMask};
use super::token::{FieldInfo, TypeToken};

/// A table: a column for each field of each component, and one for the handles.
///
/// Rows below `len` are alive and initialised, or dead and vacant. A dead row keeps its handle.
/// The handle column is marked when a row gains or loses its tenant.
pub struct CellStorage {
    pub(super) columns: Box<[Column]>,
    pub(super) handles: Column,
    len: usize,
    capacity: usize,
    liveness: LivenessMask,
    /// Each component, with the index of its first column.
    components: Box<[(TypeId, usize, TypeToken)]>,
    fields: Box<[&'static FieldInfo]>,
    /// The columns whose values have destructors.
    droppers: Box<[(usize, unsafe fn(*mut u8))]>,
}

impl CellStorage {
    pub(super) fn new(tokens: &[TypeToken]) -> Self {
        let (mut components, mut fields) = (Vec::new(), Vec::<&FieldInfo>::new());
        for &token in tokens {
            components.push((token.id(), fields.len(), token));
            fields.extend(token.fields());
        }
        Self {
            columns: fields.iter().map(|field| Column::new(field.layout)).collect(),
            handles: Column::new(Layout::new::<Handle>()),
            len: 0,
            capacity: 0,
            liveness: LivenessMask::default(),
            components: components.into(),
            droppers: fields
                .iter()
                .enumerate()
                .filter_map(|(index, field)| Some((index, field.drop?)))
                .collect(),
            fields: fields.into(),
        }
    }

    /// The rows in use, dead ones included.
    #[inline(always)]
    pub(crate) fn len(&self) -> usize {
        self.len
    }

    #[inline(always)]
    pub(crate) fn live(&self) -> usize {
        self.len - self.liveness.holes()
    }

    pub(crate) fn pages(&self) -> usize {
        self.len.div_ceil(PAGE_ROWS)
    }

    /// The rows in use of one page.
    pub(crate) fn rows_in(&self, page: usize) -> usize {
        PAGE_ROWS.min(self.len - page * PAGE_ROWS)
    }

    pub(super) fn snapshot(&self) -> (usize, LivenessMask) {
        (self.len, self.liveness.clone())
    }

    /// How many rows can be pushed without resizing.
    #[inline(always)]
    pub(super) fn spare(&self) -> usize {
        self.capacity - self.len
    }

    #[inline(always)]
    pub(crate) fn is_live(&self, row: usize) -> bool {
        row < self.len && self.liveness.is_live(row)
    }

    #[inline]
    pub(crate) fn dead_in(&self, page: usize) -> PageMask {
        self.liveness.dead_in(page)
    }

    /// The first run of live rows within `rows`; empty if there is none.
    #[inline(always)]
    pub(crate) fn first_run(&self, rows: Range<usize>) -> Range<usize> {
        let end = rows.end.min(self.len);
        self.liveness.first_run(rows.start.min(end)..end)
    }

    /// The runs of live rows within `rows`.
    #[inline(always)]
    pub(crate) fn runs(&self, mut rows: Range<usize>) -> impl Iterator<Item = Range<usize>> {
        std::iter::from_fn(move || {
            let run = self.first_run(rows.clone());
            rows.start = run.end;
            (!run.is_empty()).then_some(run)
        })
    }

    /// The handle of every row, dead ones included.
    #[inline(always)]
    pub(crate) fn handles(&self) -> &[Handle] {
        // SAFETY: each row got its handle when it was pushed, and writing one takes `&mut self`.
        unsafe { self.handles.raw().values(0..self.len) }
    }

    pub(crate) fn live_handles(&self) -> impl Iterator<Item = Handle> {
        self.runs(0..self.len).flat_map(|run| &self.handles()[run]).copied()
    }

    pub(crate) fn tokens(&self) -> impl Iterator<Item = TypeToken> {
        self.components.iter().map(|&(_, _, token)| token)
    }

    #[inline]
    pub(crate) fn has(&self, component: TypeId) -> bool {
        self.components.iter().any(|&(id, ..)| id == component)
    }

    /// The indices of a component's columns.
    #[inline]
    pub(crate) fn columns(&self, component: TypeId) -> Option<Range<usize>> {
        let &(_, first, token) = self.components.iter().find(|&&(id, ..)| id == component)?;
        Some(first..first + token.fields().len())
    }

    #[inline(always)]
    pub(crate) fn columns_of<C: Component>(&self) -> Option<C::Columns> {
        let first = self.columns(TypeId::of::<C>())?.start;
        let columns = &self.columns[first..][..C::FIELDS.len()];
        Some(C::Columns::gather(|index| columns[index].raw()))
    }

    /// The column of a component that is stored whole.
    pub(crate) fn whole<C: Component>(&self) -> Option<Whole<'_, C>> {
        let column = self.columns(TypeId::of::<C>())?.start;
        self.fields[column].is::<C>().then(|| Whole {
            table: self,
            column: self.raw(column),
            values: PhantomData,
        })
    }

    pub(crate) fn raw(&self, column: usize) -> RawColumn {
        self.columns[column].raw()
    }

    pub(crate) fn raw_handles(&self) -> RawColumn {
        self.handles.raw()
    }

    pub(crate) fn field(&self, column: usize) -> &'static FieldInfo {
        self.fields[column]
    }

    /// # Panics
    /// If the row is not alive.
    pub(crate) fn value(&self, column: usize, row: usize) -> &dyn Any {
        assert!(self.is_live(row));
        // SAFETY: the row is initialised, and `as_any` belongs to the column's type.
        unsafe { &*(self.fields[column].as_any)(self.columns[column].at(row)) }
    }

    /// Like [`Self::value`], for writing. It counts as a change only with `mark`.
    pub(super) fn value_mut(&mut self, column: usize, row: usize, mark: bool) -> &mut dyn Any {
        assert!(self.is_live(row));
        // SAFETY: as in `value`, and the table is borrowed mutably.
        unsafe {
            if mark {
                self.columns[column].mark_row(row);
            }
            &mut *(self.fields[column].as_any)(self.columns[column].at(row))
        }
    }

    /// Changes the capacity, though never to less than the rows in use.
    pub(super) fn resize(&mut self, capacity: usize) -> Result<(), CapacityError> {
        let capacity = capacity.max(self.len);
        self.capacity = self.capacity.min(capacity);
        self.all_columns().try_for_each(|column| column.resize(capacity))?;
        self.capacity = capacity;
        Ok(())
    }

    /// Makes the next row alive, and returns it.
    ///
    /// # Safety
    /// There is a spare row, and it is initialised before the table is next used.
    #[inline(always)]
    pub(super) unsafe fn push(&mut self, handle: Handle) -> usize {
        let row = self.len;
        // SAFETY: the row is within capacity.
        unsafe { self.handles.raw().data.cast::<Handle>().add(row).write(handle) };
        self.len = row + 1;
        row
    }

    /// Makes a row dead without dropping its values.
    ///
    /// # Safety
    /// The row is alive.
    #[inline(always)]
    pub(super) unsafe fn kill(&mut self, row: usize) {
        self.liveness.kill(row);
        // SAFETY: a live row is within capacity.
        unsafe { self.handles.mark_row(row) };
    }

    /// Drops the values of a row. If a destructor panics, the other values are still dropped.
    ///
    /// # Safety
    /// The row is initialised, and is not used again.
    #[inline(always)]
    pub(super) unsafe fn drop_row(&self, row: usize) {
        if !self.droppers.is_empty() {
            let mut columns = self.droppers.iter();
            // SAFETY: the caller's promise; each column comes up once.
            for_all(&mut columns, |&(column, drop)| unsafe { drop(self.columns[column].at(row)) });
        }
    }

    /// Fills the holes with rows from the end, and reports each row's new place.
    pub(super) fn compact(&mut self, mut moved: impl FnMut(Handle, usize)) {
        let (live, len) = (self.live(), self.len);
        if live == len {
            return;
        }
        let (mut hole, mut tail) = (0, live..live);
        loop {
            hole = self.liveness.first_hole(hole..live);
            if hole == live {
                break;
            }
            if tail.is_empty() {
                tail = self.liveness.first_run(tail.end..len);
            }
            let from =
                tail.next().expect("there are as many live rows past `live` as holes before it");
            moved(self.handles()[from], hole);
            // SAFETY: `hole < live <= from < len`, and `from` is forgotten below.
            unsafe {
                for column in self.all_columns() {
                    column.copy_row(hole, column, from);
                    column.raw().flag(hole..hole + 1);
                }
                self.handles.mark_row(hole);
            }
            hole += 1;
        }
        // SAFETY: the range is not empty and is within capacity.
        self.all_columns().for_each(|column| unsafe { column.mark(live..len) });
        self.len = live;
        self.liveness.clear();
    }

    #[inline(always)]
    fn all_columns(&mut self) -> impl Iterator<Item = &mut Column> {
        self.columns.iter_mut().chain([&mut self.handles])
    }

    /// The memory of one component's columns.
    pub(crate) fn component_bytes(&self, component: TypeId) -> usize {
        self.columns[self.columns(component).unwrap_or(0..0)].iter().map(Column::bytes).sum()
    }

    /// The memory that belongs to no component.
    pub(super) fn own_bytes(&self) -> usize {
        size_of::<Self>()
            + size_of_val(&*self.columns)
            + self.handles.bytes()
            + self.liveness.bytes()
    }
}

/// Reads a column of `C`.
pub(crate) struct Whole<'a, C> {
    table: &'a CellStorage,
    column: RawColumn,
    values: PhantomData<&'a C>,
}

impl<'a, C> Whole<'a, C> {
    #[inline(always)]
    pub(crate) fn prefetch(&self, row: usize) {
        // SAFETY: an empty slice needs no initialised rows.
        prefetch(unsafe { self.column.values::<C>(0..0) }, row);
    }

    /// # Panics
    /// If the row is not alive.
    #[inline(always)]
    pub(crate) fn get(&self, row: usize) -> &'a C {
        assert!(self.table.is_live(row));
        // SAFETY: the column holds `C`, the row is alive, and the table is borrowed.
        unsafe { &*self.column.value(row) }
    }
}

impl Drop for CellStorage {
    fn drop(&mut self) {
        if !self.droppers.is_empty() {
            // SAFETY: live rows are initialised, and each comes up once.
            for_all(&mut self.runs(0..self.len).flatten(), |row| unsafe { self.drop_row(row) });
        }
    }
}

/// Calls `action` on every item, going on with the rest even if one call panics.
fn for_all<I: Iterator>(items: &mut I, action: impl FnMut(I::Item)) {
    struct Rest<'a, I: Iterator, F: FnMut(I::Item)>(&'a mut I, F);

    impl<I: Iterator, F: FnMut(I::Item)> Drop for Rest<'_, I, F> {
        fn drop(&mut self) {
            self.0.for_each(&mut self.1);
        }
    }

    let mut rest = Rest(items, action);
    for item in &mut *rest.0 {
        rest.1(item);
    }
}
