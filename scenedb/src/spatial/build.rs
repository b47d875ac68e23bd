//! Builds the index from scratch.
//!
//! Entries are sorted along a Morton curve and cut where their keys first differ, so that sibling
//! cells divide space between them (Lauterbach and others, "Fast BVH construction on GPUs", 2009).

use std::ops::Range;

use fearless_simd::{Level, dispatch};
use glam::Vec3;

use super::cell::{Entry, LANES, NONE, girth};
use super::tree::{SIZE_CLASSES, Tree};
use crate::assets::Aabb;
use crate::storage::{prefer_huge_pages, prefetch};

/// A Morton code above the index of its entry.
pub(super) type Key = u64;

/// The entries that a cell has on average when its parts are cut to fit.
const TYPICAL_FILL: usize = 11;

impl Tree {
    /// Builds anew from the entries in cells and the strays.
    pub(super) fn rebuild(&mut self) {
        let mut entries = std::mem::take(&mut self.strays);
        for cell in self.cells.iter().filter(|cell| cell.is_leaf) {
            entries.extend((0..cell.len).map(|lane| cell.get(lane)));
        }
        self.cells.clear();
        self.cells.reserve(entries.len() / 8);
        prefer_huge_pages(&self.cells);
        self.places.clear();
        self.places.resize(
            entries.iter().map(|entry| entry.id.index() as usize + 1).max().unwrap_or(0),
            NONE,
        );
        [&mut self.free_cells, &mut self.loose, &mut self.depleted]
            .into_iter()
            .for_each(Vec::clear);
        (self.roots, self.len, self.small) =
            ([NONE; SIZE_CLASSES], entries.len(), small_edge(&entries));

        let mut classes = std::mem::take(&mut self.keys);
        classes[0].reserve(entries.len());
        prefer_huge_pages(&classes[0]);
        for (index, entry) in entries.iter().enumerate() {
            classes[self.size_class(&entry.bounds)].push(index as Key);
        }
        for (class, keys) in classes.iter_mut().enumerate().filter(|(_, keys)| !keys.is_empty()) {
            self.roots[class] = self.build(&entries, keys).id.index();
            keys.clear();
        }
        entries.clear();
        (self.strays, self.keys) = (entries, classes);
    }

    /// Frees a large build's scratch, which is kept only while every frame needs one.
    pub(super) fn release_scratch(&mut self) {
        if self.keys[0].capacity() > 4096 {
            (self.strays, self.keys) = Default::default();
        }
    }

    /// Makes a cell of the entries of `keys`, which are sorted.
    fn build(&mut self, entries: &[Entry], keys: &mut [Key]) -> Entry {
        let index = self.allocate(keys.len() <= LANES);
        if keys.len() <= LANES {
            keys.iter().for_each(|&key| self.push(index, &entries[key as u32 as usize]));
        } else {
            if keys.len() <= LANES * LANES {
                keys.iter().for_each(|&key| prefetch(entries, key as u32 as usize));
            }
            let mut parts: [Range<usize>; LANES] = Default::default();
            let count = divide(entries, keys, &mut parts);
            for part in &parts[..count] {
                let below = self.build(entries, &mut keys[part.clone()]);
                self.push(index, &below);
            }
        }
        let summary = dispatch!(Level::new(), simd => self.cells[index].summary(simd, index));
        self.cells[index].rest = girth(&summary.bounds);
        summary
    }
}

/// Cuts `keys` into at least two parts, and returns how many.
fn divide(entries: &[Entry], keys: &mut [Key], parts: &mut [Range<usize>; LANES]) -> usize {
    // Cutting only down to what a subtree holds leaves full cells at the bottom, where most are.
    let mut most = LANES;
    while keys.len() > most * LANES {
        most *= TYPICAL_FILL;
    }
    parts[0] = 0..keys.len();
    for count in 1..LANES {
        let largest = (0..count).max_by_key(|&part| parts[part].len()).unwrap_or(0);
        let Range { start, end } = parts[largest];
        if end - start <= most {
            return count;
        }
        let middle = start + cut(entries, &mut keys[start..end]);
        parts[largest..=count].rotate_right(1);
        (parts[largest], parts[largest + 1]) = (start..middle, middle..end);
    }
    LANES
}

/// Where the highest bit that differs among the codes changes.
fn cut(entries: &[Entry], keys: &mut [Key]) -> usize {
    let difference = |keys: &[Key]| (keys[0] ^ keys[keys.len() - 1]) >> 32 << 32;
    if difference(keys) == 0 {
        sort_along_curve(entries, keys);
    }
    match difference(keys).checked_ilog2() {
        Some(bit) => keys.partition_point(|key| key >> bit & 1 == 0),
        None => keys.len() / 2,
    }
}

/// Gives the keys codes on a grid that just covers their entries, and sorts them. A dense cluster
/// that fell into one square of a coarser grid is told apart in this way.
fn sort_along_curve(entries: &[Entry], keys: &mut [Key]) {
    let center = |key: Key| entries[key as u32 as usize].bounds.center();
    let all = Aabb::from_points(keys.iter().map(|&key| center(key)));
    let scale = 1023.0 / all.size().max_element();
    let spread = |coordinate: f32| {
        let bits = (coordinate as u32).min(1023);
        let bits = (bits | bits << 16) & 0x0300_00FF;
        let bits = (bits | bits << 8) & 0x0300_F00F;
        let bits = (bits | bits << 4) & 0x030C_30C3;
        Key::from((bits | bits << 2) & 0x0924_9249)
    };
    for key in keys.iter_mut() {
        let Vec3 { x, y, z } = (center(*key) - all.min) * scale;
        *key = (spread(x) << 2 | spread(z) << 1 | spread(y)) << 32 | *key & 0xFFFF_FFFF;
    }
    #[cfg(feature = "rayon")]
    rayon::slice::ParallelSliceMut::par_sort_unstable(keys);
    #[cfg(not(feature = "rayon"))]
    keys.sort_unstable();
}

/// An edge that is long beside both a typical entry and the distance between neighbours.
fn small_edge(entries: &[Entry]) -> f32 {
    if entries.len() <= 4 * LANES {
        return f32::INFINITY;
    }
    let quartiles = |measure: &dyn Fn(&Aabb) -> f32| {
        let mut sample: [f32; 64] =
            std::array::from_fn(|index| measure(&entries[index * entries.len() / 64].bounds));
        sample.sort_unstable_by(f32::total_cmp);
        [sample[16], sample[32], sample[48]]
    };
    let spread = (0..3)
        .map(|axis| quartiles(&|bounds| bounds.center()[axis]))
        .fold(0.0, |widest, [low, _, high]| (high - low).max(widest));
    4.0 * quartiles(&|bounds| bounds.size().max_element())[1]
        .max(spread / (entries.len() as f32).cbrt())
}
