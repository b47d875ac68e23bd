//! A glTF file, or a square grid of copies of it.

use std::path::Path;

use scenedb::glam::Vec3;
use scenedb::{Aabb, Store};
use scenedb_viewer::Lighting;

use super::nudge::nudge;
use super::{Show, VERTICAL_FOV, Viewpoint};
use crate::census;

pub fn build(store: &mut Store, file: &Path, copies: usize, moving: f64) -> anyhow::Result<Show> {
    let model = store.load_gltf(file)?;
    if !model.left_out.is_empty() {
        eprintln!("{}: left out {}", file.display(), model.left_out.join(", "));
    }
    let mut roots = Vec::from_iter((copies > 0).then(|| model.spawn(store, Vec3::ZERO)));
    let one = Some(census::bounds(store)).filter(|one| one.size().max_element() > 0.0);
    let one = one.unwrap_or(Aabb::around(Vec3::ZERO, Vec3::ONE));
    let (side, pitch) = ((copies as f64).sqrt().ceil() as usize, 1.25 * one.size().max_element());
    let mut all = one;
    for copy in 1..copies {
        let at = Vec3::new((copy % side) as f32, 0.0, -((copy / side) as f32)) * pitch;
        roots.push(model.spawn(store, at));
        all = all.union(&Aabb::new(one.min + at, one.max + at));
    }

    let direction =
        if copies > 1 { Vec3::new(0.3, 0.55, 1.0) } else { Vec3::new(0.45, 0.35, 1.0) }.normalize();
    Ok(Show {
        mesh_instances: model.mesh_instances * copies,
        lighting: Lighting::STUDIO,
        step: Box::new(nudge(roots, moving, pitch / 50.0)),
        viewpoint: Box::new(move |_, aspect| {
            let narrowest = ((VERTICAL_FOV / 2.0).tan() * aspect.min(1.0)).atan();
            Viewpoint::facing(
                all.center(),
                direction * all.size().length() / 2.0 / narrowest.sin(),
                aspect,
            )
        }),
    })
}
