//! Iteration on rayon's threads.
#![allow(unsafe_code)]

use std::ops::Range;

use fearless_simd::{Level, dispatch};
use rayon::prelude::*;

use super::terms::QueryData;
use super::view::Query;
use crate::storage::PAGE_ROWS;

/// Rows are shared out in multiples of this, so that no two threads write one cache line.
const MIN_SHARE: usize = 64;

impl<Q: QueryData> Query<'_, Q> {
    /// Like [`Self::for_each`], on all of rayon's threads.
    pub fn par_for_each<'q>(&'q mut self, visit: impl Fn(Q::Item<'q>) + Sync) {
        self.par_runs(
            #[inline(always)]
            |fetch, rows| {
                for row in rows {
                    // SAFETY: the row is alive and comes up once, and the item borrows the query.
                    visit(unsafe { Q::item(&fetch, row) });
                }
            },
        );
    }

    /// Like [`Self::for_each_slice`], on all of rayon's threads.
    pub fn par_for_each_slice<'q>(&'q mut self, visit: impl Fn(Q::Slice<'q>) + Sync) {
        // SAFETY: the rows are alive and come up once, and the slices borrow the query.
        self.par_runs(
            #[inline(always)]
            |fetch, rows| visit(unsafe { Q::slice(&fetch, rows) }),
        );
    }

    /// Visits every live row once, flagged.
    fn par_runs(&mut self, visit: impl Fn(Q::Fetch, Range<usize>) + Sync) {
        let share = (self.len() / (8 * rayon::current_num_threads())).clamp(1, 16 * PAGE_ROWS);
        let share = share.next_multiple_of(MIN_SHARE);
        let (tables, fetches, level) = (self.tables.tables, self.fetches, Level::new());
        self.matched.par_iter().for_each(|&index| {
            let table = &tables[index as usize];
            let Some(fetch) = fetches[index as usize].filter(|_| table.live() > 0) else { return };
            // SAFETY: the range is the whole table, and only this task has the table so far.
            unsafe { Q::flag(&fetch, 0..table.len()) };
            (0..table.len().div_ceil(share)).into_par_iter().for_each(|part| {
                for run in table.runs(part * share..(part + 1) * share) {
                    dispatch!(level, _ => visit(fetch, run));
                }
            });
        });
    }
}
