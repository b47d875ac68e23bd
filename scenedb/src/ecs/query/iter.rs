//! Iteration: over runs of live rows, and within a run by a plain counted loop.
#![allow(unsafe_code)]

use std::iter::FusedIterator;
use std::marker::PhantomData;
use std::mem::MaybeUninit;
use std::ops::Range;

use super::terms::QueryData;
use super::view::Query;
use crate::storage::CellStorage;

/// Yields each run of live rows once, flagged.
pub(super) struct Runs<'a, Q: QueryData> {
    tables: &'a [CellStorage],
    fetches: &'a [Option<Q::Fetch>],
    /// The matching tables that are not finished.
    remaining: &'a [u32],
    /// Where to go on in the first of them.
    row: usize,
    terms: PhantomData<fn(Q) -> Q>,
}

impl<'a, Q: QueryData> Runs<'a, Q> {
    /// # Safety
    /// If `Q` writes, `query` is not otherwise used during `'a`.
    #[inline(always)]
    pub(super) unsafe fn new(query: &Query<'a, Q>) -> Self {
        let Query { tables, fetches, matched, .. } = query;
        Self { tables: tables.tables, fetches, remaining: matched, row: 0, terms: PhantomData }
    }

    #[inline(always)]
    fn next(&mut self) -> Option<(Q::Fetch, Range<usize>)> {
        loop {
            let (&index, rest) = self.remaining.split_first()?;
            let table = &self.tables[index as usize];
            let run = table.first_run(self.row..table.len());
            (self.remaining, self.row) =
                if run.end == table.len() { (rest, 0) } else { (self.remaining, run.end) };
            if let (false, Some(fetch)) = (run.is_empty(), self.fetches[index as usize]) {
                // SAFETY: the run is in the table, and the promise of `new` keeps other threads out.
                unsafe { Q::flag(&fetch, run.clone()) };
                return Some((fetch, run));
            }
        }
    }

    #[inline(always)]
    pub(super) fn fold<T>(mut self, mut state: T, mut step: impl FnMut(T, Q::Item<'a>) -> T) -> T {
        while let Some((fetch, rows)) = self.next() {
            for row in rows {
                // SAFETY: the row is alive, and comes up once.
                state = step(state, unsafe { Q::item(&fetch, row) });
            }
        }
        state
    }

    #[inline(always)]
    pub(super) fn for_each_slice(mut self, mut visit: impl FnMut(Q::Slice<'a>)) {
        while let Some((fetch, rows)) = self.next() {
            // SAFETY: the rows are alive, and come up once.
            visit(unsafe { Q::slice(&fetch, rows) });
        }
    }
}

/// An iterator over the items of a [`Query`].
pub struct QueryIter<'a, Q: QueryData> {
    runs: Runs<'a, Q>,
    /// Initialised whenever `rows` is not empty.
    fetch: MaybeUninit<Q::Fetch>,
    /// What is left of the current run.
    rows: Range<usize>,
}

impl<'a, Q: QueryData> QueryIter<'a, Q> {
    #[inline(always)]
    pub(super) fn new(runs: Runs<'a, Q>) -> Self {
        Self { runs, fetch: MaybeUninit::uninit(), rows: 0..0 }
    }
}

impl<'a, Q: QueryData> Iterator for QueryIter<'a, Q> {
    type Item = Q::Item<'a>;

    #[inline(always)]
    fn next(&mut self) -> Option<Q::Item<'a>> {
        if self.rows.start == self.rows.end {
            let (fetch, rows) = self.runs.next()?;
            (self.fetch, self.rows) = (MaybeUninit::new(fetch), rows);
        }
        let row = self.rows.start;
        self.rows.start += 1;
        // SAFETY: runs are never empty, so `fetch` is set and the row is alive. It comes up once.
        Some(unsafe { Q::item(self.fetch.assume_init_ref(), row) })
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        let Runs { tables, remaining, row, .. } = self.runs;
        let mut tables = remaining.iter().map(|&table| &tables[table as usize]);
        let first = tables
            .next()
            .map_or(0, |table| table.runs(row..table.len()).map(|run| run.len()).sum());
        let len = self.rows.len() + first + tables.map(CellStorage::live).sum::<usize>();
        (len, Some(len))
    }

    fn count(self) -> usize {
        self.len()
    }

    #[inline(always)]
    fn fold<B, F: FnMut(B, Q::Item<'a>) -> B>(self, mut state: B, mut step: F) -> B {
        for row in self.rows {
            // SAFETY: as in `next`.
            state = step(state, unsafe { Q::item(self.fetch.assume_init_ref(), row) });
        }
        self.runs.fold(state, step)
    }
}

impl<Q: QueryData> ExactSizeIterator for QueryIter<'_, Q> {}
impl<Q: QueryData> FusedIterator for QueryIter<'_, Q> {}
