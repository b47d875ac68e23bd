//! What can be searched for. Each test is written twice: for one box, and for a cell's 16.
//!
//! The two give the same bits, because they do the same operations in the same order and none is
//! fused. Every operation is monotonic, so a box passes whenever a box inside it does.

use fearless_simd::f32x16;
use fearless_simd::prelude::*;
use glam::Vec3;

use super::cell::SpatialCell;
use super::frustum::Frustum;
use crate::assets::Aabb;

/// A solid ball.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sphere {
    /// Its middle.
    pub center: Vec3,
    /// If negative, the sphere holds nothing.
    pub radius: f32,
}

/// The points `origin + direction * t`, for `t` from 0 to `reach`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ray {
    /// Where it starts.
    pub origin: Vec3,
    /// Distances along the ray are in multiples of this.
    pub direction: Vec3,
    /// Where it ends.
    pub reach: f32,
}

/// An [`Aabb`], a [`Sphere`], a [`Frustum`] or a [`Ray`].
pub trait Shape: Kernel {}

impl<K: Kernel> Shape for K {}

/// The workings of [`Shape`], which cannot be named outside the crate. Lanes are given as bits,
/// and those that are not in use may be anything.
pub trait Kernel {
    /// A shape that is not valid finds nothing.
    fn is_valid(&self) -> bool;

    /// The lanes whose boxes the shape touches.
    fn touches<S: Simd>(&self, simd: S, cell: &SpatialCell) -> u64;

    /// Some of the lanes whose boxes lie wholly inside the shape.
    #[inline(always)]
    fn encloses<S: Simd>(&self, _simd: S, _cell: &SpatialCell) -> u64 {
        0
    }
}

impl Kernel for Aabb {
    fn is_valid(&self) -> bool {
        !self.is_empty()
    }

    #[inline(always)]
    fn touches<S: Simd>(&self, simd: S, cell: &SpatialCell) -> u64 {
        between(self, cell.maxs(simd), cell.mins(simd))
    }

    #[inline(always)]
    fn encloses<S: Simd>(&self, simd: S, cell: &SpatialCell) -> u64 {
        between(self, cell.mins(simd), cell.maxs(simd))
    }
}

/// The lanes where `above` is at least the box's minimum and `below` at most its maximum.
#[inline(always)]
fn between<S: Simd>(Aabb { min, max }: &Aabb, above: [f32x16<S>; 3], below: [f32x16<S>; 3]) -> u64 {
    let low = above[0].simd_ge(min.x) & above[1].simd_ge(min.y) & above[2].simd_ge(min.z);
    (low & below[0].simd_le(max.x) & below[1].simd_le(max.y) & below[2].simd_le(max.z)).to_bitmask()
}

impl Kernel for Frustum {
    fn is_valid(&self) -> bool {
        self.planes.iter().all(|plane| plane.is_finite())
    }

    #[inline(always)]
    fn touches<S: Simd>(&self, simd: S, cell: &SpatialCell) -> u64 {
        inside_planes(self, cell.maxs(simd), cell.mins(simd))
    }

    #[inline(always)]
    fn encloses<S: Simd>(&self, simd: S, cell: &SpatialCell) -> u64 {
        inside_planes(self, cell.mins(simd), cell.maxs(simd))
    }
}

/// The lanes whose corner is inside every plane. It takes from `along` on the axes where the
/// plane's normal is not negative.
#[inline(always)]
fn inside_planes<S: Simd>(
    frustum: &Frustum,
    along: [f32x16<S>; 3],
    against: [f32x16<S>; 3],
) -> u64 {
    let mut lanes = u64::MAX;
    for plane in &frustum.planes {
        let x = if plane.x >= 0.0 { along[0] } else { against[0] };
        let y = if plane.y >= 0.0 { along[1] } else { against[1] };
        let z = if plane.z >= 0.0 { along[2] } else { against[2] };
        lanes &= (x * plane.x + y * plane.y + z * plane.z + plane.w).simd_ge(0.0).to_bitmask();
    }
    lanes
}

impl Sphere {
    /// The ball of `radius` around `center`.
    pub fn new(center: impl Into<Vec3>, radius: f32) -> Self {
        Self { center: center.into(), radius }
    }

    /// Whether the ball and the box share a point.
    pub fn intersects(&self, bounds: &Aabb) -> bool {
        self.is_valid()
            && !bounds.is_empty()
            && bounds.distance_squared(self.center) <= self.radius * self.radius
    }
}

impl Kernel for Sphere {
    fn is_valid(&self) -> bool {
        self.center.is_finite() && self.radius >= 0.0
    }

    #[inline(always)]
    fn touches<S: Simd>(&self, simd: S, cell: &SpatialCell) -> u64 {
        gaps_squared(self.center, cell.mins(simd), cell.maxs(simd))
            .simd_le(self.radius * self.radius)
            .to_bitmask()
    }

    #[inline(always)]
    fn encloses<S: Simd>(&self, simd: S, cell: &SpatialCell) -> u64 {
        gaps_squared(self.center, cell.maxs(simd), cell.mins(simd))
            .simd_le(self.radius * self.radius)
            .to_bitmask()
    }
}

/// The squared distance from `point` to each box, or with the corners swapped, to its far corner.
#[inline(always)]
pub(super) fn gaps_squared<S: Simd>(
    point: Vec3,
    min: [f32x16<S>; 3],
    max: [f32x16<S>; 3],
) -> f32x16<S> {
    let x = (min[0] - point.x).max(-max[0] + point.x).max(0.0);
    let y = (min[1] - point.y).max(-max[1] + point.y).max(0.0);
    let z = (min[2] - point.z).max(-max[2] + point.z).max(0.0);
    x * x + y * y + z * z
}

impl Ray {
    /// A ray that has no end.
    pub fn new(origin: impl Into<Vec3>, direction: impl Into<Vec3>) -> Self {
        Self { origin: origin.into(), direction: direction.into(), reach: f32::INFINITY }
    }

    /// Where the ray enters the box; 0 if it starts inside.
    pub fn hit(&self, bounds: &Aabb) -> Option<f32> {
        let (mut enter, mut exit) = (0.0f32, self.reach);
        for axis in 0..3 {
            let (origin, scale) = (self.origin[axis], self.direction[axis].recip());
            if scale.is_finite() {
                let (a, b) =
                    ((bounds.min[axis] - origin) * scale, (bounds.max[axis] - origin) * scale);
                (enter, exit) = (enter.max(a.min(b)), exit.min(a.max(b)));
            } else if origin < bounds.min[axis] || origin > bounds.max[axis] {
                return None;
            }
        }
        (self.is_valid() && !bounds.is_empty() && enter <= exit).then_some(enter)
    }

    pub(super) fn prepare(&self) -> PreparedRay {
        PreparedRay {
            origin: self.origin.into(),
            scale: self.direction.recip().into(),
            reach: self.reach,
        }
    }
}

/// A ray with its divisions done.
pub(super) struct PreparedRay {
    origin: [f32; 3],
    scale: [f32; 3],
    reach: f32,
}

impl PreparedRay {
    /// Where it enters each box, and the lanes that it hits.
    #[inline(always)]
    pub(super) fn hits<S: Simd>(&self, simd: S, cell: &SpatialCell) -> (f32x16<S>, u64) {
        let (min, max) = (cell.mins(simd), cell.maxs(simd));
        let (mut enter, mut exit, mut lanes) =
            (f32x16::splat(simd, 0.0), f32x16::splat(simd, self.reach), u64::MAX);
        for axis in 0..3 {
            let (origin, scale) = (self.origin[axis], self.scale[axis]);
            if scale.is_finite() {
                let (a, b) = ((min[axis] - origin) * scale, (max[axis] - origin) * scale);
                (enter, exit) = (enter.max(a.min(b)), exit.min(a.max(b)));
            } else {
                lanes &= (min[axis].simd_le(origin) & max[axis].simd_ge(origin)).to_bitmask();
            }
        }
        (enter, lanes & enter.simd_le(exit).to_bitmask())
    }
}

impl Kernel for Ray {
    fn is_valid(&self) -> bool {
        self.origin.is_finite() && self.direction.is_finite() && self.reach >= 0.0
    }

    #[inline(always)]
    fn touches<S: Simd>(&self, simd: S, cell: &SpatialCell) -> u64 {
        self.prepare().hits(simd, cell).1
    }
}
