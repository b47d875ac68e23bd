//! The scenes that the viewer can show.

mod city;
mod cubes;
mod model;
mod nudge;
mod props;
mod traffic;

use scenedb::glam::camera::rh::proj::directx;
use scenedb::glam::{Mat4, Quat, Vec3};
use scenedb::wgpu::DeviceType;
use scenedb::{Camera, Instance, Scene, Store, Transform};
use scenedb_viewer::Lighting;

use crate::options::{Generated, Options};

const VERTICAL_FOV: f32 = std::f32::consts::FRAC_PI_4;

/// What goes with a scene's entities.
pub struct Show {
    pub mesh_instances: usize,
    pub lighting: Lighting,
    /// Advances the scene by so many seconds.
    pub step: Box<dyn FnMut(&mut Store, f32)>,
    /// The camera after so many seconds, for an aspect ratio.
    pub viewpoint: Box<dyn Fn(f32, f32) -> Viewpoint>,
}

#[derive(Clone, Copy)]
pub struct Viewpoint {
    pub eye: Vec3,
    pub rotation: Quat,
    pub projection: Mat4,
    /// A pace that suits the scene, per second.
    pub speed: f32,
}

impl Viewpoint {
    /// Looks at `target` from `offset` away.
    fn facing(target: Vec3, offset: Vec3, aspect: f32) -> Self {
        let mut pose = Transform::IDENTITY;
        pose.look_to(-offset, Vec3::Y);
        let projection =
            directx::perspective_infinite_reverse(VERTICAL_FOV, aspect, offset.length() / 1000.0);
        Self {
            eye: target + offset,
            rotation: pose.rotation(),
            projection,
            speed: offset.length() / 3.0,
        }
    }

    pub fn camera(&self) -> Camera {
        Camera {
            view: Mat4::from_rotation_translation(self.rotation, self.eye).inverse(),
            projection: self.projection,
        }
    }
}

pub fn build(scene: &mut Scene, options: &Options, adapter: DeviceType) -> anyhow::Result<Show> {
    let count = |default| options.instances.unwrap_or(default) as usize;
    let moving = |default| options.moving.unwrap_or(default) / 100.0;
    let (town, cubes) = match adapter {
        DeviceType::DiscreteGpu => (200_000, 1_000_000),
        DeviceType::Cpu => (12_000, 50_000),
        _ => (50_000, 200_000),
    };
    match (&options.file, options.scene) {
        (Some(file), _) => model::build(&mut scene.simulate(), file, count(1), moving(0.0)),
        (None, Generated::City) => city::build(&mut scene.simulate(), count(town), moving(100.0)),
        (None, Generated::Cubes) => {
            scene.reserve::<(Transform, Instance)>(count(cubes))?;
            cubes::build(&mut scene.simulate(), count(cubes), moving(1.0))
        }
    }
}
