//! Finds the entity under the cursor, and describes it.

use std::fmt::Write;

use scenedb::glam::Vec3;
use scenedb::{Handle, HarvestPhase, Instance, Ray, Store, Transform};

/// The entity whose triangles the ray meets first.
pub fn pick(harvest: &HarvestPhase<'_>, ray: &Ray) -> Option<Handle> {
    let exact = |hit: scenedb::Hit| {
        let mesh = harvest.mesh(harvest.get::<Instance>(hit.handle)?.mesh)?;
        let to_local = harvest.get::<Transform>(hit.handle)?.matrix.inverse();
        let local = Ray::new(
            to_local.transform_point3(ray.origin),
            to_local.transform_vector3(ray.direction),
        );
        let triangles = mesh
            .indices()
            .as_chunks()
            .0
            .iter()
            .map(|corners| corners.map(|index| mesh.vertices()[index as usize].position));
        triangles.filter_map(|corners| distance_to(&local, corners)).min_by(f32::total_cmp)
    };
    harvest.spatial().cast_ray_with(ray, exact).map(|hit| hit.handle)
}

/// Möller and Trumbore's test.
fn distance_to(ray: &Ray, [a, b, c]: [Vec3; 3]) -> Option<f32> {
    let (across, offset) = (ray.direction.cross(c - a), ray.origin - a);
    let along = offset.cross(b - a);
    let [u, v, t] = (Vec3::new(offset.dot(across), ray.direction.dot(along), (c - a).dot(along))
        / (b - a).dot(across))
    .into();
    (u >= 0.0 && v >= 0.0 && u + v <= 1.0 && t >= 0.0).then_some(t)
}

/// A line for each field of each of the entity's components.
pub fn describe(store: &Store, handle: Handle) -> String {
    store.fields(handle).fold(format!("entity {handle:?}"), |mut text, field| {
        _ = write!(text, "\n  {}.{} = {field:.2?}", field.component.name(), field.info.name());
        text
    })
}
