//! Where an entity is.

use std::ops::{Deref, DerefMut, Mul};

use glam::{Mat3, Mat4, Quat, Vec3};
use scenedb_derive::{Component, GpuValue};

/// An entity's place in the world.
#[derive(Clone, Copy, Debug, Default, PartialEq, Component, GpuValue)]
#[gpu]
pub struct Transform {
    /// From the entity's own space to the world. It must be affine.
    pub matrix: Mat4,
}

/// An entity's place relative to its parent.
///
/// Write either this or the [`Transform`]: propagation brings the other in line, and moves the
/// descendants. If both were written since the last propagation, this one counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Component)]
pub struct LocalTransform(pub Transform);

impl Transform {
    /// At the origin, unrotated and unscaled.
    pub const IDENTITY: Self = Self { matrix: Mat4::IDENTITY };

    /// Scales, then rotates, then translates.
    #[inline]
    pub fn new(translation: impl Into<Vec3>, rotation: Quat, scale: impl Into<Vec3>) -> Self {
        Mat4::from_scale_rotation_translation(scale.into(), rotation, translation.into()).into()
    }

    /// The position.
    #[inline]
    pub fn translation(&self) -> Vec3 {
        self.matrix.w_axis.truncate()
    }

    /// The rotation. It is meaningful if the transform has no shear and no zero scale.
    pub fn rotation(&self) -> Quat {
        self.matrix.to_scale_rotation_translation().1
    }

    /// The scale along each of the entity's axes. A mirrored transform has a negative `x`.
    pub fn scale(&self) -> Vec3 {
        self.matrix.to_scale_rotation_translation().0
    }

    /// Moves to `position`.
    #[inline]
    pub fn set_translation(&mut self, position: impl Into<Vec3>) {
        self.matrix.w_axis = position.into().extend(1.0);
    }

    /// Moves by `offset`.
    #[inline]
    pub fn translate(&mut self, offset: impl Into<Vec3>) {
        self.matrix.w_axis += offset.into().extend(0.0);
    }

    /// Turns by `rotation` about the entity's own position.
    #[inline]
    pub fn rotate(&mut self, rotation: Quat) {
        let axes = Mat3::from_quat(rotation) * Mat3::from_mat4(self.matrix);
        self.matrix = Mat4::from_mat3_translation(axes, self.translation());
    }

    /// Turns so that the entity's -Z points along `direction` and its +Y as near to `up` as it
    /// can. Nothing happens if the two are parallel or either is zero.
    pub fn look_to(&mut self, direction: impl Into<Vec3>, up: impl Into<Vec3>) {
        let back = -direction.into().normalize_or_zero();
        if let Some(right) = up.into().cross(back).try_normalize() {
            let axes =
                Mat3::from_cols(right, back.cross(right), back) * Mat3::from_diagonal(self.scale());
            self.matrix = Mat4::from_mat3_translation(axes, self.translation());
        }
    }
}

impl From<Mat4> for Transform {
    #[inline]
    fn from(matrix: Mat4) -> Self {
        Self { matrix }
    }
}

/// A translation.
impl From<Vec3> for Transform {
    #[inline]
    fn from(position: Vec3) -> Self {
        Mat4::from_translation(position).into()
    }
}

/// A translation.
impl From<[f32; 3]> for Transform {
    #[inline]
    fn from(position: [f32; 3]) -> Self {
        Vec3::from(position).into()
    }
}

/// A matrix, column by column.
impl From<[f32; 16]> for Transform {
    #[inline]
    fn from(columns: [f32; 16]) -> Self {
        Mat4::from_cols_array(&columns).into()
    }
}

/// `parent * child` places `child` within `parent`.
impl Mul for Transform {
    type Output = Self;

    #[inline]
    fn mul(self, child: Self) -> Self {
        (self.matrix * child.matrix).into()
    }
}

impl Deref for LocalTransform {
    type Target = Transform;

    #[inline]
    fn deref(&self) -> &Transform {
        &self.0
    }
}

impl DerefMut for LocalTransform {
    #[inline]
    fn deref_mut(&mut self) -> &mut Transform {
        &mut self.0
    }
}
