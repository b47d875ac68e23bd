//! View volumes.

use glam::{Mat4, Vec3, Vec4};

use crate::assets::Aabb;

/// The volume that a camera sees, as six planes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Frustum {
    /// A point `p` is inside plane `n` if `n.xyz · p + n.w >= 0`. Each normal is of unit length,
    /// or zero for a plane that excludes nothing.
    pub planes: [Vec4; 6],
}

impl Frustum {
    /// The volume that `clip_from_world` maps into wgpu's clip space, where depth is from 0 to 1.
    ///
    /// The projection may be perspective or orthographic, reversed or not, finite or infinite.
    pub fn new(clip_from_world: Mat4) -> Self {
        let [x, y, z, w] = [0, 1, 2, 3].map(|row| clip_from_world.row(row));
        let unit = |plane: Vec4| {
            // A far plane at infinity has no normal. The scaling in f64 cannot overflow.
            let length = plane
                .truncate()
                .to_array()
                .map(f64::from)
                .iter()
                .map(|c| c * c)
                .sum::<f64>()
                .sqrt();
            let scaled = Vec4::from(plane.to_array().map(|c| (f64::from(c) / length) as f32));
            if scaled.is_finite() || !plane.is_finite() { scaled } else { Vec4::W }
        };
        Self { planes: [w + x, w - x, w + y, w - y, z, w - z].map(unit) }
    }

    /// Whether the box is at least partly inside every plane. A box just off a corner of the
    /// frustum may pass; an empty box never does.
    pub fn intersects(&self, bounds: &Aabb) -> bool {
        let inside = |plane: &Vec4| {
            let farthest = Vec3::select(plane.truncate().cmpge(Vec3::ZERO), bounds.max, bounds.min);
            distance(plane, farthest) >= 0.0
        };
        !bounds.is_empty() && self.planes.iter().all(inside)
    }

    /// Whether the sphere is at least partly inside every plane.
    pub fn intersects_sphere(&self, center: Vec3, radius: f32) -> bool {
        self.planes.iter().all(|plane| distance(plane, center) >= -radius)
    }
}

/// The order of operations is fixed, so that SIMD code can give the same bits.
fn distance(plane: &Vec4, point: Vec3) -> f32 {
    plane.x * point.x + plane.y * point.y + plane.z * point.z + plane.w
}
