//! Which rows of a table are holes.

use std::ops::Range;

use super::page::{PAGE_ROWS, PageMask};

/// One bit for each dead row. Rows past the stored words are alive, so that spawning never
/// touches the mask and a table without holes has none.
#[derive(Clone, Default)]
pub(super) struct LivenessMask {
    dead: Vec<u64>,
    holes: usize,
}

impl LivenessMask {
    #[inline(always)]
    pub(super) fn holes(&self) -> usize {
        self.holes
    }

    #[inline(always)]
    pub(super) fn is_live(&self, row: usize) -> bool {
        self.dead.get(row / 64).is_none_or(|word| word >> (row % 64) & 1 == 0)
    }

    /// `row` must be alive.
    #[inline(always)]
    pub(super) fn kill(&mut self, row: usize) {
        if row / 64 >= self.dead.len() {
            self.cover(row);
        }
        self.dead[row / 64] |= 1 << (row % 64);
        self.holes += 1;
    }

    #[cold]
    fn cover(&mut self, row: usize) {
        self.dead.resize((row / PAGE_ROWS + 1) * (PAGE_ROWS / 64), 0);
    }

    pub(super) fn clear(&mut self) {
        self.dead.clear();
        self.holes = 0;
    }

    /// The first run of live rows within `rows`; empty if there is none.
    #[inline(always)]
    pub(super) fn first_run(&self, rows: Range<usize>) -> Range<usize> {
        if self.holes == 0 { rows } else { self.search_run(rows) }
    }

    fn search_run(&self, rows: Range<usize>) -> Range<usize> {
        let start = self.find(rows.clone(), u64::MAX);
        start..self.first_hole(start..rows.end)
    }

    /// The first dead row within `rows`, or their end.
    pub(super) fn first_hole(&self, rows: Range<usize>) -> usize {
        self.find(rows, 0)
    }

    /// The first row whose bit is set after an exclusive or with `flip`, or the end of `rows`.
    #[inline]
    fn find(&self, rows: Range<usize>, flip: u64) -> usize {
        let mut row = rows.start;
        while row < rows.end {
            let Some(word) = self.dead.get(row / 64) else {
                return if flip == 0 { rows.end } else { row };
            };
            let bits = (word ^ flip) >> (row % 64);
            if bits != 0 {
                return rows.end.min(row + bits.trailing_zeros() as usize);
            }
            row = (row / 64 + 1) * 64;
        }
        rows.end
    }

    #[inline]
    pub(super) fn dead_in(&self, page: usize) -> PageMask {
        self.dead.as_chunks().0.get(page).copied().map(PageMask).unwrap_or_default()
    }

    pub(super) fn bytes(&self) -> usize {
        self.dead.capacity() * 8
    }
}
