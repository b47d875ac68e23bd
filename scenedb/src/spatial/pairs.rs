//! Finds overlapping pairs by walking the tree against itself.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};

use super::cell::LANES;
use super::search::Stack;
use super::shapes::Kernel;
use super::tree::Tree;
use crate::storage::{Handle, for_each_bit, prefetch};

/// Two cells whose entities may overlap, or one cell twice.
type Meeting = (u32, u32);

impl Tree {
    fn root_meetings(&self) -> impl Iterator<Item = Meeting> {
        self.roots()
            .enumerate()
            .flat_map(|(count, root)| self.roots().take(count + 1).map(move |other| (other, root)))
    }

    #[inline]
    pub(super) fn for_each_pair(
        &self,
        level: Level,
        layers: u32,
        visit: impl FnMut(Handle, Handle),
    ) {
        self.walk(level, layers, self.root_meetings(), visit);
    }

    pub(super) fn collect_pairs(
        &self,
        level: Level,
        layers: u32,
        pairs: &mut Vec<(Handle, Handle)>,
    ) {
        #[cfg(feature = "rayon")]
        if self.len >= 4096 {
            use rayon::prelude::*;
            let mut tasks: Vec<Meeting> = self.root_meetings().collect();
            while (1..128).contains(&tasks.len()) {
                for meeting in std::mem::take(&mut tasks) {
                    dispatch!(level, simd => self.meet(simd, layers, meeting, &mut tasks, &mut |a, b| pairs.push((a, b))));
                }
            }
            return pairs.par_extend(tasks.par_chunks(4).flat_map_iter(|meetings| {
                let mut found = Vec::new();
                self.walk(level, layers, meetings.iter().copied(), |a, b| found.push((a, b)));
                found
            }));
        }
        self.for_each_pair(level, layers, |a, b| pairs.push((a, b)));
    }

    #[inline]
    fn walk(
        &self,
        level: Level,
        layers: u32,
        meetings: impl Iterator<Item = Meeting>,
        mut visit: impl FnMut(Handle, Handle),
    ) {
        let stack = &mut Stack::borrow().0;
        stack.extend(meetings);
        dispatch!(level, simd => while let Some(meeting) = stack.pop() {
            self.meet(simd, layers, meeting, stack, &mut visit);
        });
    }

    /// Visits the pairs of two leaves, or adds the meetings of the cells below to `more`.
    #[inline(always)]
    fn meet<S: Simd>(
        &self,
        simd: S,
        layers: u32,
        (a, b): Meeting,
        more: &mut Vec<Meeting>,
        visit: &mut impl FnMut(Handle, Handle),
    ) {
        // If only one is a leaf, let it be the second.
        let (a, b) = if self.cells[a as usize].is_leaf { (b, a) } else { (a, b) };
        let (first, second) = (&self.cells[a as usize], &self.cells[b as usize]);
        let mut lanes = first.lanes_on(simd, layers);
        if a != b {
            lanes &= second.summary(simd, b as usize).bounds.touches(simd, first);
        }
        if first.is_leaf != second.is_leaf {
            return for_each_bit(lanes, |lane| more.push((first.ids[lane].index(), b)));
        }
        let candidates = second.lanes_on(simd, layers);
        while lanes != 0 {
            let lane = lanes.trailing_zeros() as usize % LANES;
            // Within one cell, a lane meets the later lanes, and a cell below meets itself too.
            let later =
                if a == b { u64::MAX << (lane + usize::from(first.is_leaf)) } else { u64::MAX };
            let others = candidates & later & first.bounds(lane).touches(simd, second);
            if first.is_leaf {
                for_each_bit(others, |other| visit(first.ids[lane], second.ids[other]));
            } else {
                prefetch(&self.cells, first.ids[lane].index() as usize);
                for_each_bit(others, |other| {
                    more.push((first.ids[lane].index(), second.ids[other].index()))
                });
            }
            lanes &= lanes - 1;
        }
    }
}
