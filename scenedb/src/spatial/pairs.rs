//! Finds overlapping pairs by walking the tree against itself.

use fearless_simd::prelude::*;

use super::search::Stack;
use super::shapes::Kernel;
use super::tree::Tree;
use crate::storage::{Handle, for_each_bit};

impl Tree {
    #[inline(always)]
    pub(super) fn pairs<S: Simd>(
        &self,
        simd: S,
        layers: u32,
        mut visit: impl FnMut(Handle, Handle),
    ) {
        let stack = &mut Stack::borrow().0;
        for (count, root) in self.roots().enumerate() {
            stack.extend(self.roots().take(count + 1).map(|other| (other, root)));
        }
        while let Some((a, b)) = stack.pop() {
            // If only one is a leaf, let it be the second.
            let (a, b) = if self.cells[a as usize].is_leaf { (b, a) } else { (a, b) };
            let (first, second) = (&self.cells[a as usize], &self.cells[b as usize]);
            let mut lanes = first.lanes_on(simd, layers);
            if a != b {
                lanes &= second.summary(simd, b as usize).bounds.touches(simd, first);
            }
            if first.is_leaf != second.is_leaf {
                for_each_bit(lanes, |lane| stack.push((first.ids[lane].index(), b)));
                continue;
            }
            let candidates = second.lanes_on(simd, layers);
            while lanes != 0 {
                let lane = lanes.trailing_zeros() as usize;
                // Within one cell, a lane meets the later lanes, and a cell below meets itself too.
                let later =
                    if a == b { u64::MAX << (lane + usize::from(first.is_leaf)) } else { u64::MAX };
                for_each_bit(
                    candidates & later & first.bounds(lane).touches(simd, second),
                    |other| match first.is_leaf {
                        true => visit(first.ids[lane], second.ids[other]),
                        false => stack.push((first.ids[lane].index(), second.ids[other].index())),
                    },
                );
                lanes &= lanes - 1;
            }
        }
    }
}
