//! Pages: the unit of dirty summaries and of GPU regions.

/// A page is this many consecutive rows of a table.
pub(crate) const PAGE_ROWS: usize = 1024;

/// A set of rows within one page.
#[derive(Clone, Copy, Default, PartialEq, Eq, Debug)]
pub(crate) struct PageMask(pub(super) [u64; PAGE_ROWS / 64]);

impl PageMask {
    /// The first `rows` rows.
    #[cfg(feature = "gpu")]
    pub(crate) fn first(rows: usize) -> Self {
        Self(std::array::from_fn(|word| match rows.saturating_sub(word * 64) {
            64.. => u64::MAX,
            bits => (1 << bits) - 1,
        }))
    }

    #[inline]
    pub(crate) fn or(self, other: &Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] | other.0[word]))
    }

    #[inline]
    pub(crate) fn without(self, other: &Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] & !other.0[word]))
    }

    #[cfg(feature = "gpu")]
    #[inline]
    pub(crate) fn count(&self) -> usize {
        self.0.iter().map(|word| word.count_ones() as usize).sum()
    }

    /// Visits each row in order, as a row of the table if this is the mask of `page`.
    #[inline]
    pub(crate) fn for_each(&self, page: usize, mut visit: impl FnMut(usize)) {
        // Testing each word in turn would mispredict on half of them when rows are scattered.
        let mut words =
            (0..self.0.len()).fold(0, |set, word| set | u32::from(self.0[word] != 0) << word);
        while words != 0 {
            let word = words.trailing_zeros() as usize;
            let mut bits = self.0[word];
            while bits != 0 {
                visit(page * PAGE_ROWS + word * 64 + bits.trailing_zeros() as usize);
                bits &= bits - 1;
            }
            words &= words - 1;
        }
    }
}
