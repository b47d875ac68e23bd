//! Axis-aligned boxes.

use glam::{Mat4, Vec3};

/// An axis-aligned box. Its faces belong to it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Aabb {
    /// The corner with the least coordinates.
    pub min: Vec3,
    /// The corner with the greatest coordinates.
    pub max: Vec3,
}

impl Aabb {
    /// Contains nothing, and adds nothing to a [`Self::union`].
    pub const EMPTY: Self = Self { min: Vec3::INFINITY, max: Vec3::NEG_INFINITY };

    /// The box between two corners.
    #[inline]
    pub fn new(min: impl Into<Vec3>, max: impl Into<Vec3>) -> Self {
        Self { min: min.into(), max: max.into() }
    }

    /// The box that reaches `half_size` from `center` along each axis.
    #[inline]
    pub fn around(center: impl Into<Vec3>, half_size: impl Into<Vec3>) -> Self {
        let (center, half_size) = (center.into(), half_size.into());
        Self { min: center - half_size, max: center + half_size }
    }

    /// The smallest box that holds all of `points`.
    pub fn from_points(points: impl IntoIterator<Item = Vec3>) -> Self {
        points.into_iter().fold(Self::EMPTY, |bounds, point| bounds.union(&Self::new(point, point)))
    }

    /// Whether it holds no point: it is inverted on some axis, or has a NaN.
    #[inline]
    pub fn is_empty(&self) -> bool {
        !self.min.cmple(self.max).all()
    }

    /// The middle.
    #[inline]
    pub fn center(&self) -> Vec3 {
        self.min * 0.5 + self.max * 0.5
    }

    /// The length along each axis.
    #[inline]
    pub fn size(&self) -> Vec3 {
        self.max - self.min
    }

    /// The smallest box that holds both.
    #[inline]
    pub fn union(&self, other: &Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// Whether the two share a point.
    #[inline]
    pub fn intersects(&self, other: &Self) -> bool {
        !self.is_empty()
            && !other.is_empty()
            && self.min.cmple(other.max).all()
            && other.min.cmple(self.max).all()
    }

    /// The squared distance from `point` to the nearest point of the box.
    #[inline]
    pub fn distance_squared(&self, point: Vec3) -> f32 {
        let Vec3 { x, y, z } = (self.min - point).max(point - self.max).max(Vec3::ZERO);
        x * x + y * y + z * z
    }

    /// The smallest box that holds this one after an affine transform.
    #[inline]
    pub fn transformed(&self, matrix: &Mat4) -> Self {
        if self.is_empty() {
            return Self::EMPTY;
        }
        let (center, half) = (self.center(), self.max * 0.5 - self.min * 0.5);
        let Mat4 { x_axis: x, y_axis: y, z_axis: z, w_axis: w } = *matrix;
        let center = x * center.x + y * center.y + z * center.z + w;
        let half = x.abs() * half.x + y.abs() * half.y + z.abs() * half.z;
        Self { min: (center - half).truncate(), max: (center + half).truncate() }
    }
}
