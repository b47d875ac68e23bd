//! The benchmark scene: unit cubes scattered in a slab, around a turning camera.

use scenedb::glam::camera::rh::proj::directx;
use scenedb::glam::{Quat, Vec3};
use scenedb::{Instance, Material, MeshData, Store, Transform};
use scenedb_viewer::Lighting;

use super::nudge::nudge;
use super::{Show, VERTICAL_FOV, Viewpoint};

const SLAB: Vec3 = Vec3::new(2000.0, 100.0, 2000.0);
const DEGREES_PER_SECOND: f32 = 12.0;

pub fn build(store: &mut Store, count: usize, moving: f64) -> anyhow::Result<Show> {
    let material = store.add_material(Material::colored([0.6, 0.45, 0.32]))?;
    let cube = Instance::new(store.add_mesh(MeshData::cuboid(Vec3::ONE))?).with_material(material);
    let mut rng = fastrand::Rng::with_seed(42);
    let mut place = || Transform::from((Vec3::new(rng.f32(), rng.f32(), rng.f32()) - 0.5) * SLAB);
    let handles = store.spawn_batch((0..count).map(|_| (place(), cube))).to_vec();
    Ok(Show {
        mesh_instances: count,
        lighting: Lighting::STUDIO,
        step: Box::new(nudge(handles, moving, 0.05)),
        viewpoint: Box::new(|seconds, aspect| Viewpoint {
            eye: Vec3::ZERO,
            rotation: Quat::from_rotation_y((seconds * DEGREES_PER_SECOND).to_radians()),
            // Near and far are swapped, which reverses depth.
            projection: directx::perspective(VERTICAL_FOV, aspect, 2000.0, 0.1),
            speed: 50.0,
        }),
    })
}
