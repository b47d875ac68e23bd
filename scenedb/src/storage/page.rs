//! Pages: the unit in which changes are gathered, and of GPU regions.

/// A page is this many consecutive rows of a table.
pub(crate) const PAGE_ROWS: usize = 1024;

/// A group is the rows that share a dirty flag, and a word of a mask.
pub(crate) const GROUP_ROWS: usize = 64;
pub(super) const PAGE_GROUPS: usize = PAGE_ROWS / GROUP_ROWS;

/// A set of rows within one page.
#[derive(Clone, Copy, Default, PartialEq, Eq, Debug)]
pub(crate) struct PageMask(pub(super) [u64; PAGE_GROUPS]);

impl PageMask {
    /// The first `rows` rows.
    pub(crate) fn first(rows: usize) -> Self {
        Self(std::array::from_fn(|word| match rows.saturating_sub(word * 64) {
            64.. => u64::MAX,
            bits => (1 << bits) - 1,
        }))
    }

    #[inline(always)]
    pub(crate) fn or(self, other: &Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] | other.0[word]))
    }

    #[inline(always)]
    pub(crate) fn without(self, other: &Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] & !other.0[word]))
    }

    /// Visits each group that has rows: its first row within the page, and its rows as bits.
    #[inline(always)]
    pub(crate) fn for_each_group(&self, mut visit: impl FnMut(usize, u64)) {
        // Testing each word in turn would mispredict on half of them when rows are scattered.
        let used =
            (0..PAGE_GROUPS).fold(0, |used, group| used | u64::from(self.0[group] != 0) << group);
        for_each_bit(used, |group| visit(group * GROUP_ROWS, self.0[group]));
    }

    /// Visits each row in order, as a row of the table if this is the mask of `page`.
    #[inline]
    pub(crate) fn for_each(&self, page: usize, mut visit: impl FnMut(usize)) {
        self.for_each_group(|first, bits| {
            for_each_bit(bits, |bit| visit(page * PAGE_ROWS + first + bit))
        });
    }
}

#[inline(always)]
pub(crate) fn for_each_bit(mut bits: u64, mut visit: impl FnMut(usize)) {
    while bits != 0 {
        visit(bits.trailing_zeros() as usize);
        bits &= bits - 1;
    }
}
