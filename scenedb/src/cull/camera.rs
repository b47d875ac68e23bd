//! Where a view looks from.

use glam::camera::rh::{proj::directx, view};
use glam::{Mat4, Vec3};

use crate::spatial::{Frustum, Ray};

/// A viewpoint and a lens. Any projection into wgpu's clip space will do.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    /// From the world to the camera's space.
    pub view: Mat4,
    /// From the camera's space to clip space.
    pub projection: Mat4,
}

impl Camera {
    /// Looks from `eye` at `target` with +Y up, through a lens that has no far plane.
    ///
    /// Depth is reversed, for precision: clear it to 0 and compare with `Greater`.
    pub fn perspective(
        eye: impl Into<Vec3>,
        target: impl Into<Vec3>,
        vertical_fov: f32,
        aspect: f32,
        near: f32,
    ) -> Self {
        let (eye, target) = (eye.into(), target.into());
        let up = if (target - eye).cross(Vec3::Y) == Vec3::ZERO { Vec3::NEG_Z } else { Vec3::Y };
        Self {
            view: view::look_at_mat4(eye, target, up),
            projection: directx::perspective_infinite_reverse(vertical_fov, aspect, near),
        }
    }

    /// From the world to clip space.
    pub fn clip_from_world(&self) -> Mat4 {
        self.projection * self.view
    }

    /// The camera's position.
    pub fn eye(&self) -> Vec3 {
        self.view.inverse().w_axis.truncate()
    }

    /// The ray from the camera through a point of the picture, where each coordinate goes from -1
    /// to 1 and y is up. Its direction is of unit length.
    pub fn ray(&self, [x, y]: [f32; 2]) -> Ray {
        let lens = self.projection.inverse();
        let [a, b] = [0.25, 0.75].map(|depth| lens.project_point3(Vec3::new(x, y, depth)));
        let direction = if a.z.abs() < b.z.abs() { b - a } else { a - b };
        let world = self.view.inverse();
        Ray::new(
            world.transform_point3(a - direction * (a.z / direction.z)),
            world.transform_vector3(direction).normalize(),
        )
    }

    /// What the camera sees.
    pub fn frustum(&self) -> Frustum {
        Frustum::new(self.clip_from_world())
    }
}
