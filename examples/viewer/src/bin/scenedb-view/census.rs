//! Counts what a scene holds.

use scenedb::{Aabb, Instance, Mesh, Store, Transform};

pub fn triangles(store: &Store) -> u64 {
    placed_meshes(store).map(|(_, mesh)| mesh.indices().len() as u64 / 3).sum()
}

/// The tight box of all triangles.
pub fn bounds(store: &Store) -> Aabb {
    let loose =
        |(transform, mesh): (&Transform, &Mesh)| mesh.bounds().transformed(&transform.matrix);
    let tight = |(transform, mesh): (&Transform, &Mesh)| {
        let corners = mesh.indices().iter().map(|&index| mesh.vertices()[index as usize].position);
        Aabb::from_points(corners.map(|corner| transform.matrix.transform_point3(corner)))
    };
    // Starting from the outermost instances, few others reach far enough to need their vertices read.
    let mut outermost = [(f32::MIN, None); 6];
    for placed in placed_meshes(store) {
        let Aabb { min, max } = loose(placed);
        for (best, reach) in outermost.iter_mut().zip([-min.x, -min.y, -min.z, max.x, max.y, max.z])
        {
            if reach > best.0 {
                *best = (reach, Some(placed));
            }
        }
    }
    let candidates =
        outermost.into_iter().filter_map(|(_, placed)| placed).chain(placed_meshes(store));
    candidates.fold(Aabb::EMPTY, |all, placed| {
        if all.union(&loose(placed)) == all { all } else { all.union(&tight(placed)) }
    })
}

fn placed_meshes(store: &Store) -> impl Iterator<Item = (&Transform, &Mesh)> {
    let instances = store.query::<(&Transform, &Instance)>().into_iter();
    instances.filter_map(|(transform, instance)| Some((transform, store.mesh(instance.mesh)?)))
}
