//! One node of the index.

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, u32x16};
use glam::Vec3;

use crate::assets::{Aabb, MeshClass};
use crate::storage::Handle;

pub(crate) const LANES: usize = 16;
/// No cell, or no place.
pub(super) const NONE: u32 = u32::MAX;

/// What a lane holds: an entity in a leaf, and elsewhere a cell with everything below it.
#[derive(Clone, Copy)]
pub(super) struct Entry {
    pub(super) bounds: Aabb,
    /// For a cell, its index is that of the cell.
    pub(super) id: Handle,
    pub(super) layers: u32,
    pub(super) class: Option<MeshClass>,
}

/// Up to 16 boxes in six columns. The lanes from `len` on hold empty boxes.
#[derive(Clone)]
#[repr(C, align(64))]
pub struct SpatialCell {
    min: [[f32; LANES]; 3],
    max: [[f32; LANES]; 3],
    layers: [u32; LANES],
    pub(crate) ids: [Handle; LANES],
    pub(crate) classes: [Option<MeshClass>; LANES],
    pub(super) len: usize,
    /// The cell above times `LANES`, plus the lane there; `NONE` for a root.
    pub(super) place: u32,
    /// The girth of a leaf when it was last as tight as it could be.
    pub(super) rest: f32,
    pub(super) is_leaf: bool,
    /// Whether its box in the cell above is waiting to be recomputed.
    pub(super) is_loose: bool,
}

impl SpatialCell {
    pub(super) fn new(is_leaf: bool) -> Self {
        Self {
            min: [[f32::INFINITY; LANES]; 3],
            max: [[f32::NEG_INFINITY; LANES]; 3],
            layers: [0; LANES],
            ids: [Handle::INVALID; LANES],
            classes: [None; LANES],
            len: 0,
            place: NONE,
            rest: 0.0,
            is_leaf,
            is_loose: false,
        }
    }

    #[inline(always)]
    pub(super) fn bounds(&self, lane: usize) -> Aabb {
        let corner = |[x, y, z]: &[[f32; LANES]; 3]| Vec3::new(x[lane], y[lane], z[lane]);
        Aabb { min: corner(&self.min), max: corner(&self.max) }
    }

    #[inline(always)]
    pub(super) fn get(&self, lane: usize) -> Entry {
        Entry {
            bounds: self.bounds(lane),
            id: self.ids[lane],
            layers: self.layers[lane],
            class: self.classes[lane],
        }
    }

    #[inline(always)]
    pub(super) fn set_bounds(&mut self, lane: usize, bounds: &Aabb, layers: u32) {
        for axis in 0..3 {
            (self.min[axis][lane], self.max[axis][lane]) = (bounds.min[axis], bounds.max[axis]);
        }
        self.layers[lane] = layers;
    }

    #[inline(always)]
    pub(super) fn set(&mut self, lane: usize, entry: &Entry) {
        self.set_bounds(lane, &entry.bounds, entry.layers);
        (self.ids[lane], self.classes[lane]) = (entry.id, entry.class);
    }

    /// The entry that stands for this cell, whose index is `index`, in the cell above.
    #[inline(always)]
    pub(super) fn summary<S: Simd>(&self, simd: S, index: usize) -> Entry {
        let (min, max) = (self.mins(simd), self.maxs(simd));
        let bounds = Aabb {
            min: Vec3::new(min[0].reduce_min(), min[1].reduce_min(), min[2].reduce_min()),
            max: Vec3::new(max[0].reduce_max(), max[1].reduce_max(), max[2].reduce_max()),
        };
        Entry {
            bounds,
            id: Handle::new(index as u32, 0),
            layers: self.layers.iter().fold(0, |all, layers| all | layers),
            class: None,
        }
    }

    #[inline(always)]
    pub(super) fn mins<S: Simd>(&self, simd: S) -> [f32x16<S>; 3] {
        load(simd, &self.min)
    }

    #[inline(always)]
    pub(super) fn maxs<S: Simd>(&self, simd: S) -> [f32x16<S>; 3] {
        load(simd, &self.max)
    }

    /// The lanes in use that are on any of `layers`, as bits.
    #[inline(always)]
    pub(super) fn lanes_on<S: Simd>(&self, simd: S, layers: u32) -> u64 {
        if layers == u32::MAX {
            return (1 << self.len) - 1;
        }
        (!(u32x16::load_array_ref(simd, &self.layers) & layers).simd_eq(0)).to_bitmask()
    }
}

#[inline(always)]
fn load<S: Simd>(simd: S, [x, y, z]: &[[f32; LANES]; 3]) -> [f32x16<S>; 3] {
    [
        f32x16::load_array_ref(simd, x),
        f32x16::load_array_ref(simd, y),
        f32x16::load_array_ref(simd, z),
    ]
}

/// The sum of a box's edges. Unlike volume, it tells flat boxes apart.
#[inline(always)]
pub(super) fn girth(bounds: &Aabb) -> f32 {
    bounds.size().element_sum()
}

/// Appends the first `count` lanes. Copying all takes a few instructions; copying some, a call.
#[inline(always)]
pub(crate) fn append_first<T: Copy>(out: &mut Vec<T>, lanes: &[T; LANES], count: u32) {
    out.extend_from_slice(lanes);
    out.truncate(out.len() - LANES + count as usize);
}
