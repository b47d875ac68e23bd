//! Hands out ranges of a buffer, and takes them back once the GPU is done with them.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::ops::Range;

/// Numbers uploads. When one has completed, so has all work that was submitted before it.
pub(super) type Serial = u64;

/// Best fit, with neighbouring free ranges merged. The unit is the caller's.
#[derive(Default)]
pub(super) struct RegionPool {
    /// Everything from here on is free.
    end: u64,
    free_by_start: BTreeMap<u64, u64>,
    /// (length, start)
    free_by_length: BTreeSet<(u64, u64)>,
    /// Freed, but pinned until their serial completes. Oldest first.
    pinned: VecDeque<(Serial, Range<u64>)>,
}

impl RegionPool {
    /// The size that the buffer must have.
    pub(super) fn end(&self) -> u64 {
        self.end
    }

    /// Takes `len` units. If the pool has to grow, `fits` judges its new end first.
    pub(super) fn allocate<E>(
        &mut self,
        len: u64,
        fits: impl FnOnce(u64) -> Result<(), E>,
    ) -> Result<Range<u32>, E> {
        let start = match self.free_by_length.range((len, 0)..).next() {
            _ if len == 0 => 0,
            Some(&(found, start)) => {
                self.forget(start, found);
                self.remember(start + len, found - len);
                start
            }
            None => {
                fits(self.end + len)?;
                self.end += len;
                self.end - len
            }
        };
        Ok(start as u32..(start + len) as u32)
    }

    /// Gives `range` back, to be reused once `serial` has completed.
    pub(super) fn retire(&mut self, range: Range<u32>, serial: Serial) {
        if !range.is_empty() {
            self.pinned.push_back((serial, range.start.into()..range.end.into()));
        }
    }

    pub(super) fn reclaim(&mut self, completed: Serial) {
        while let Some((_, Range { mut start, mut end })) =
            self.pinned.pop_front_if(|(serial, _)| *serial <= completed)
        {
            if let Some((&before, &len)) = self.free_by_start.range(..start).next_back()
                && before + len == start
            {
                self.forget(before, len);
                start = before;
            }
            if let Some(&len) = self.free_by_start.get(&end) {
                self.forget(end, len);
                end += len;
            }
            if end == self.end { self.end = start } else { self.remember(start, end - start) }
        }
    }

    fn remember(&mut self, start: u64, len: u64) {
        if len > 0 {
            self.free_by_start.insert(start, len);
            self.free_by_length.insert((len, start));
        }
    }

    fn forget(&mut self, start: u64, len: u64) {
        self.free_by_start.remove(&start);
        self.free_by_length.remove(&(len, start));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_range_is_never_handed_out_while_in_use_or_pinned() {
        const LAG: Serial = 7;
        let (mut rng, mut pool) = (fastrand::Rng::with_seed(3), RegionPool::default());
        // Each range, and the serial that it is busy until.
        let mut busy: Vec<(Range<u32>, Serial)> = Vec::new();
        for serial in LAG..3000 {
            pool.reclaim(serial - LAG);
            busy.retain(|&(_, until)| until > serial - LAG);
            let new = pool.allocate(rng.u64(1..50), |_| Ok::<_, ()>(())).unwrap();
            assert!(busy.iter().all(|(old, _)| old.end <= new.start || new.end <= old.start));
            busy.push((new, Serial::MAX));
            for (range, until) in
                busy.iter_mut().filter(|(_, until)| *until == Serial::MAX && rng.u8(..20) == 0)
            {
                pool.retire(range.clone(), serial);
                *until = serial;
            }
        }
        assert!(pool.end() < 3000, "space is reused");

        busy.into_iter()
            .filter(|&(_, until)| until == Serial::MAX)
            .for_each(|(range, _)| pool.retire(range, 3000));
        pool.reclaim(3000);
        assert_eq!(pool.end(), 0);
    }
}
