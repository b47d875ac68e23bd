//! Walks over the tree.

use std::cell::Cell;

use fearless_simd::f32x16;
use fearless_simd::prelude::*;

use super::cell::{NONE, SpatialCell};
use super::shapes::Kernel;
use super::tree::Tree;
use crate::storage::{Handle, for_each_bit, prefetch};

/// Lends the thread's stack, so that a search allocates nothing. A nested search gets a new one.
pub(super) struct Stack(pub(super) Vec<(u32, u32)>);

thread_local!(static STACK: Cell<Vec<(u32, u32)>> = const { Cell::new(Vec::new()) });

impl Stack {
    #[inline]
    pub(super) fn borrow() -> Self {
        Self(STACK.take())
    }
}

impl Drop for Stack {
    #[inline]
    fn drop(&mut self) {
        self.0.clear();
        STACK.set(std::mem::take(&mut self.0));
    }
}

impl Tree {
    pub(super) fn roots(&self) -> impl Iterator<Item = u32> + Clone {
        self.roots.into_iter().filter(|&root| root != NONE)
    }

    /// Visits each leaf with the lanes that `shape` touches. What lies wholly inside is not tested.
    #[inline(always)]
    pub(super) fn overlapping<S: Simd>(
        &self,
        simd: S,
        shape: &impl Kernel,
        layers: u32,
        mut visit: impl FnMut(&SpatialCell, u64),
    ) {
        if !shape.is_valid() {
            return;
        }
        let queue = &mut Stack::borrow().0;
        queue.extend(self.roots().map(|root| (root, 0)));
        // Going breadth first puts many cells in the queue before any is read, so that their cache
        // misses overlap.
        let mut next = 0;
        while let Some(&(index, enclosed)) = queue.get(next) {
            next += 1;
            let cell = &self.cells[index as usize];
            let mut lanes = cell.lanes_on(simd, layers);
            if enclosed == 0 {
                lanes &= shape.touches(simd, cell);
            }
            if lanes == 0 {
                continue;
            }
            if cell.is_leaf {
                visit(cell, lanes);
            } else {
                let inside = if enclosed == 0 { shape.encloses(simd, cell) } else { lanes };
                for_each_bit(lanes, |lane| {
                    let (below, enclosed) = (cell.ids[lane].index(), (inside >> lane & 1) as u32);
                    if enclosed == 0 {
                        prefetch(&self.cells, below as usize);
                    }
                    queue.push((below, enclosed));
                });
            }
        }
    }

    /// Visits entities roughly nearest first. `measure` gives the distances of a cell's lanes, which
    /// are not negative, and the lanes that count. `visit` returns the distance that still matters.
    #[inline(always)]
    pub(super) fn nearest_first<S: Simd>(
        &self,
        simd: S,
        layers: u32,
        measure: impl Fn(&SpatialCell) -> (f32x16<S>, u64),
        mut visit: impl FnMut(Handle, f32) -> f32,
    ) {
        let (stack, mut limit) = (&mut Stack::borrow().0, f32::INFINITY);
        stack.extend(self.roots().map(|root| (root, 0)));
        while let Some((index, distance)) = stack.pop() {
            if f32::from_bits(distance) > limit {
                continue;
            }
            let cell = &self.cells[index as usize];
            let (distances, lanes) = measure(cell);
            let lanes = lanes & cell.lanes_on(simd, layers) & distances.simd_le(limit).to_bitmask();
            let (distances, first) = (distances.abs().to_array(), stack.len());
            if cell.is_leaf {
                for_each_bit(lanes, |lane| {
                    if distances[lane] <= limit {
                        limit = visit(cell.ids[lane], distances[lane]);
                    }
                });
            } else if lanes != 0 {
                // Only the nearest goes on top; sorting the rest costs more than it saves.
                let mut nearest = (u32::MAX, first);
                for_each_bit(lanes, |lane| {
                    prefetch(&self.cells, cell.ids[lane].index() as usize);
                    nearest = nearest.min((distances[lane].to_bits(), stack.len()));
                    stack.push((cell.ids[lane].index(), distances[lane].to_bits()));
                });
                let top = stack.len() - 1;
                stack.swap(nearest.1, top);
            }
        }
    }
}
