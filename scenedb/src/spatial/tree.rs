//! The index, and editing it in place.
//!
//! An entry that stays near its leaf is overwritten. One that strays is taken out and put where
//! it now belongs, as in an R-tree, so the work of an update is bounded by the entries that changed.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x16};

use super::build::Key;
use super::cell::{Entry, LANES, NONE, SpatialCell, girth};
use crate::assets::Aabb;
use crate::storage::{Handle, prefetch};

/// Each size class has a tree of its own, since one huge box spoils every cell above it.
pub(super) const SIZE_CLASSES: usize = 6;
/// A leaf may stretch this far beyond its rest before entries leave it.
const STRETCH: f32 = 1.25;
/// A leaf that shrinks to fewer entries hands them to its neighbours.
const MIN_FILL: usize = 4;

pub(crate) struct Tree {
    pub(super) cells: Vec<SpatialCell>,
    pub(super) free_cells: Vec<u32>,
    pub(super) roots: [u32; SIZE_CLASSES],
    /// By slot: the entity's cell times `LANES` plus its lane, or `NONE`.
    pub(super) places: Vec<u32>,
    /// The entities in cells.
    pub(super) len: usize,
    /// The longest edge in the first size class. Each further class is 8 times as large.
    pub(super) small: f32,
    /// What `settle` has yet to do.
    pub(super) strays: Vec<Entry>,
    pub(super) loose: Vec<u32>,
    pub(super) depleted: Vec<u32>,
    /// Scratch for `rebuild`.
    pub(super) keys: [Vec<Key>; SIZE_CLASSES],
}

impl Default for Tree {
    fn default() -> Self {
        Self {
            cells: Vec::new(),
            free_cells: Vec::new(),
            roots: [NONE; SIZE_CLASSES],
            places: Vec::new(),
            len: 0,
            small: f32::INFINITY,
            strays: Vec::new(),
            loose: Vec::new(),
            depleted: Vec::new(),
            keys: Default::default(),
        }
    }
}

/// The cell and the lane of a place.
#[inline(always)]
fn split_place(place: u32) -> Option<(usize, usize)> {
    (place != NONE).then_some((place as usize / LANES, place as usize % LANES))
}

impl Tree {
    /// Adds or moves entities, each at most once before the next [`Self::settle`].
    pub(super) fn update_all(&mut self, entries: &[Entry]) {
        // An update follows three links, each a likely cache miss. They are fetched in stages.
        const AHEAD: usize = 6;
        dispatch!(Level::new(), _ => {
            for (index, &entry) in entries.iter().enumerate() {
                let later = |stage: usize| entries.get(index + stage * AHEAD).map(|entry| entry.id);
                later(8).into_iter().for_each(|id| prefetch(&self.places, id.index() as usize));
                later(2).and_then(|id| self.place_of(id)).into_iter().for_each(|(leaf, _)| prefetch(&self.cells, leaf));
                if let Some((leaf, _)) = later(1).and_then(|id| self.place_of(id)) {
                    prefetch(&self.cells, self.cells[leaf].place as usize / LANES);
                }
                self.update(entry);
            }
        });
    }

    #[inline(always)]
    fn update(&mut self, entry: Entry) {
        if let Some((leaf, lane)) = self.place_of(entry.id) {
            let Some((parent, above)) = split_place(self.cells[leaf].place) else {
                return self.cells[leaf].set(lane, &entry);
            };
            let outer = self.cells[parent].get(above);
            let grown = outer.bounds.union(&entry.bounds);
            let fits = grown == outer.bounds && entry.layers & !outer.layers == 0;
            if fits || girth(&grown) <= STRETCH * self.cells[leaf].rest {
                self.cells[leaf].set(lane, &entry);
                if !fits {
                    self.loosen(leaf);
                }
                return;
            }
            self.remove(entry.id);
        }
        self.strays.push(entry);
    }

    /// Takes out whichever entity has the slot of `handle`, if any.
    pub(super) fn remove(&mut self, handle: Handle) {
        let Some((leaf, lane)) = self.place_of(handle) else { return };
        self.places[handle.index() as usize] = NONE;
        self.len -= 1;
        self.clear_lane(leaf, lane);
        if self.cells[leaf].len < MIN_FILL {
            self.depleted.push(leaf as u32);
        }
    }

    /// Makes the tree fit to be searched after updates and removals.
    pub(super) fn settle(&mut self) {
        // Inserting an entry costs about as much as building with eight.
        if self.strays.len() > self.len / 8 {
            return self.rebuild();
        }
        while let Some(leaf) = self.depleted.pop() {
            self.dissolve(leaf as usize);
        }
        dispatch!(Level::new(), simd => self.refit_and_insert(simd));
        self.release_scratch();
    }

    #[inline(always)]
    fn refit_and_insert<S: Simd>(&mut self, simd: S) {
        // The list grows at its end as parents come loose, so it goes roughly level by level.
        let mut next = 0;
        while let Some(&index) = self.loose.get(next) {
            next += 1;
            self.loose
                .get(next + 4)
                .into_iter()
                .for_each(|&later| prefetch(&self.cells, later as usize));
            let cell = &mut self.cells[index as usize];
            let (true, Some((parent, lane))) =
                (std::mem::take(&mut cell.is_loose), split_place(cell.place))
            else {
                continue;
            };
            let summary = cell.summary(simd, index as usize);
            cell.rest = cell.rest.min(girth(&summary.bounds));
            let known = self.cells[parent].get(lane);
            if (known.bounds, known.layers) != (summary.bounds, summary.layers) {
                self.cells[parent].set_bounds(lane, &summary.bounds, summary.layers);
                self.loosen(parent);
            }
        }
        self.loose.clear();
        while let Some(entry) = self.strays.pop() {
            self.insert(simd, entry);
        }
    }

    #[inline(always)]
    fn insert<S: Simd>(&mut self, simd: S, mut entry: Entry) {
        let class = self.size_class(&entry.bounds);
        if self.roots[class] == NONE {
            self.roots[class] = self.allocate(true) as u32;
        }
        let (mut index, mut outer) = (self.roots[class] as usize, entry.bounds);
        while !self.cells[index].is_leaf {
            let cell = &mut self.cells[index];
            let lane = best_lane(simd, cell, &entry.bounds);
            let below = cell.get(lane);
            outer = below.bounds.union(&entry.bounds);
            cell.set_bounds(lane, &outer, below.layers | entry.layers);
            index = below.id.index() as usize;
        }
        if girth(&outer) > STRETCH * self.cells[index].rest {
            self.cells[index].rest = girth(&outer);
        }
        self.len += 1;
        while self.cells[index].len == LANES {
            let sibling = self.split(index, entry);
            let kept = self.cells[index].summary(simd, index);
            entry = self.cells[sibling].summary(simd, sibling);
            (self.cells[index].rest, self.cells[sibling].rest) =
                (girth(&kept.bounds), girth(&entry.bounds));
            if let Some((parent, lane)) = split_place(self.cells[index].place) {
                self.cells[parent].set(lane, &kept);
                index = parent;
            } else {
                index = self.allocate(false);
                self.roots[class] = index as u32;
                self.push(index, &kept);
            }
        }
        self.push(index, &entry);
    }

    /// Shares a full cell's entries and `extra` with a new cell, which it returns.
    fn split(&mut self, index: usize, extra: Entry) -> usize {
        const CUTS: std::ops::RangeInclusive<usize> = 6..=LANES - 5;
        let cell = &self.cells[index];
        let entries: [Entry; LANES + 1] =
            std::array::from_fn(|lane| if lane < LANES { cell.get(lane) } else { extra });
        let mut best = (f32::INFINITY, std::array::from_fn(|lane| lane), LANES / 2);
        for axis in 0..3 {
            let mut order: [usize; LANES + 1] = std::array::from_fn(|lane| lane);
            let centers = entries.map(|entry| entry.bounds.center()[axis]);
            order.sort_unstable_by(|&a, &b| centers[a].total_cmp(&centers[b]));
            // The girths of the first so many entries, and of the last so many.
            let mut girths = [[0.0; LANES + 2]; 2];
            let mut ends = [Aabb::EMPTY; 2];
            for count in 1..=*CUTS.end() {
                ends = [
                    ends[0].union(&entries[order[count - 1]].bounds),
                    ends[1].union(&entries[order[LANES + 1 - count]].bounds),
                ];
                (girths[0][count], girths[1][count]) = (girth(&ends[0]), girth(&ends[1]));
            }
            for cut in CUTS {
                let cost = girths[0][cut] + girths[1][LANES + 1 - cut];
                if cost < best.0 {
                    best = (cost, order, cut);
                }
            }
        }
        let (is_leaf, place, (_, order, cut)) = (cell.is_leaf, cell.place, best);
        let sibling = self.allocate(is_leaf);
        self.cells[index] = SpatialCell::new(is_leaf);
        self.cells[index].place = place;
        for (rank, lane) in order.into_iter().enumerate() {
            self.push(if rank < cut { index } else { sibling }, &entries[lane]);
        }
        sibling
    }

    /// Makes strays of a leaf's entries and frees it, with any cell above that then has no purpose.
    fn dissolve(&mut self, leaf: usize) {
        // A leaf may be listed twice, and a freed cell is no leaf.
        let cell = &self.cells[leaf];
        let (true, Some((parent, lane))) = (cell.is_leaf, split_place(cell.place)) else { return };
        for entry in (0..cell.len).map(|lane| cell.get(lane)) {
            self.places[entry.id.index() as usize] = NONE;
            self.strays.push(entry);
        }
        self.len -= cell.len;
        self.free(leaf);
        self.clear_lane(parent, lane);
        if self.cells[parent].len == 1 {
            let only = self.cells[parent].get(0);
            if let Some((above, lane)) = split_place(self.cells[parent].place) {
                self.put(above, lane, &only);
                self.loosen(above);
            } else {
                self.roots
                    .iter_mut()
                    .filter(|root| **root as usize == parent)
                    .for_each(|root| *root = only.id.index());
                self.cells[only.id.index() as usize].place = NONE;
            }
            self.free(parent);
        }
    }

    pub(super) fn size_class(&self, bounds: &Aabb) -> usize {
        let (edge, mut limit, mut class) = (bounds.size().max_element(), self.small, 0);
        while edge > limit && class + 1 < SIZE_CLASSES {
            (limit, class) = (8.0 * limit, class + 1);
        }
        class
    }

    #[inline(always)]
    fn place_of(&self, handle: Handle) -> Option<(usize, usize)> {
        split_place(*self.places.get(handle.index() as usize)?)
    }

    #[inline(always)]
    pub(super) fn push(&mut self, index: usize, entry: &Entry) {
        self.cells[index].len += 1;
        self.put(index, self.cells[index].len - 1, entry);
    }

    /// Writes a lane, and tells its entity or cell where it is.
    #[inline(always)]
    fn put(&mut self, index: usize, lane: usize, entry: &Entry) {
        self.cells[index].set(lane, entry);
        let (place, id) = ((index * LANES + lane) as u32, entry.id.index() as usize);
        if self.cells[index].is_leaf {
            if id >= self.places.len() {
                self.places.resize(id + 1, NONE);
            }
            self.places[id] = place;
        } else {
            self.cells[id].place = place;
        }
    }

    fn clear_lane(&mut self, index: usize, lane: usize) {
        let last = self.cells[index].len - 1;
        if lane != last {
            self.put(index, lane, &self.cells[index].get(last));
        }
        self.cells[index].set_bounds(last, &Aabb::EMPTY, 0);
        self.cells[index].len = last;
        self.loosen(index);
    }

    #[inline(always)]
    fn loosen(&mut self, index: usize) {
        if !std::mem::replace(&mut self.cells[index].is_loose, true) {
            self.loose.push(index as u32);
        }
    }

    #[inline]
    pub(super) fn allocate(&mut self, is_leaf: bool) -> usize {
        if let Some(index) = self.free_cells.pop() {
            self.cells[index as usize].is_leaf = is_leaf;
            return index as usize;
        }
        self.cells.push(SpatialCell::new(is_leaf));
        self.cells.len() - 1
    }

    fn free(&mut self, index: usize) {
        self.cells[index] = SpatialCell::new(false);
        self.free_cells.push(index as u32);
    }

    pub(super) fn bytes(&self) -> usize {
        self.cells.capacity() * size_of::<SpatialCell>()
            + 4 * self.places.capacity()
            + self.strays.capacity() * size_of::<Entry>()
    }
}

/// The lane whose box grows least by taking `bounds`, and among equals the best centred on it.
#[inline(always)]
fn best_lane<S: Simd>(simd: S, cell: &SpatialCell, bounds: &Aabb) -> usize {
    let (min, max) = (cell.mins(simd), cell.maxs(simd));
    let mut cost = f32x16::splat(simd, 0.0);
    for axis in 0..3 {
        let (below, above) = (min[axis] - bounds.min[axis], -max[axis] + bounds.max[axis]);
        cost = cost + below.max(0.0) + above.max(0.0) + (below - above).abs() * 0.02;
    }
    let costs = cost.to_array();
    (1..cell.len).fold(0, |best, lane| if costs[lane] < costs[best] { lane } else { best })
}
