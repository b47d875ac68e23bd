//! Every query against brute force, after random edits, at every SIMD level that the CPU has.

use fastrand::Rng;
use fearless_simd::Level;
use glam::camera::rh::proj::directx;
use glam::{Mat4, Quat, Vec3};

use crate::*;

fn levels() -> Vec<Level> {
    let best = Level::new();
    let mut levels = vec![Level::baseline(), best];
    #[cfg(target_arch = "x86_64")]
    levels.extend(
        [best.as_sse4_2().map(Level::Sse4_2), best.as_avx2().map(Level::Avx2)]
            .into_iter()
            .flatten(),
    );
    levels.dedup_by_key(|level| std::mem::discriminant(level));
    levels
}

/// On a coarse grid half of the time, so that faces touch and distances tie.
fn point(rng: &mut Rng) -> Vec3 {
    let point = Vec3::new(rng.f32(), rng.f32(), rng.f32()) * 60.0 - 30.0;
    if rng.bool() { (point / 4.0).round() * 4.0 } else { point }
}

fn local_bounds(rng: &mut Rng) -> LocalBounds {
    LocalBounds(match rng.u8(..60) {
        0 => Aabb::around(Vec3::ZERO, Vec3::splat(10f32.powi(rng.i32(-3..4)))),
        1 => Aabb::new([f32::NAN, 0.0, 0.0], Vec3::ONE),
        2 => Aabb::new(Vec3::NEG_INFINITY, Vec3::INFINITY),
        3 => Aabb::new(Vec3::ONE, Vec3::ZERO),
        _ => Aabb::around(Vec3::ZERO, Vec3::splat(rng.u8(..3).into())),
    })
}

fn edit(
    rng: &mut Rng,
    world: &mut World,
    handles: &mut Vec<Handle>,
    meshes: &[MeshHandle],
    growing: bool,
) {
    let (handle, at) = (handles[rng.usize(..handles.len())], point(rng));
    match rng.u8(if growing { 0..12 } else { 3..20 }) {
        0 | 1 => handles.push(world.spawn((Transform::from(at), local_bounds(rng)))),
        2 => handles.push(world.spawn((
            Transform::new(at, Quat::from_scaled_axis(at), Vec3::ONE),
            Instance::new(meshes[rng.usize(..2)]),
        ))),
        3 => _ = world.insert(handle, Layers(rng.u32(..8))),
        4 => _ = world.insert(handle, local_bounds(rng)),
        5 => _ = world.remove::<LocalBounds>(handle),
        6 if rng.u8(..9) == 0 => _ = world.remove::<Transform>(handle),
        6 => _ = world.set_parent(handle, handles[rng.usize(..handles.len())]),
        7 => _ = world.insert(handle, Transform::from(at)),
        8..12 => world
            .get_mut::<Transform>(handle)
            .into_iter()
            .for_each(|mut transform| transform.translate(at / 20.0)),
        _ => _ = world.despawn(handle),
    }
}

fn check(rng: &mut Rng, spatial: Spatial<'_>, boxes: &[(Handle, Aabb)]) {
    fn overlap(
        spatial: Spatial<'_>,
        boxes: &[(Handle, Aabb)],
        shape: &impl Shape,
        touches: impl Fn(&Aabb) -> bool,
    ) {
        let mut hits = vec![Handle::INVALID];
        spatial.query(shape, &mut hits);
        hits.sort();
        assert_eq!(
            hits,
            Vec::from_iter(
                boxes.iter().filter(|(_, bounds)| touches(bounds)).map(|&(handle, _)| handle)
            )
        );
    }
    let ranked = |distance: &dyn Fn(&Aabb) -> Option<f32>| {
        let mut hits: Vec<_> = boxes
            .iter()
            .filter_map(|&(handle, bounds)| {
                Some(Hit { handle, distance: distance(&bounds)?.abs() })
            })
            .collect();
        hits.sort_by_key(|hit| (hit.distance.to_bits(), hit.handle));
        hits
    };
    let (at, size) = (point(rng), point(rng).abs());
    let (area, sphere) = (Aabb::around(at, size), Sphere::new(at, size.x));
    let frustum = Frustum::new(
        directx::perspective(1.0, 1.5, 0.1, 60.0)
            * Mat4::from_rotation_translation(Quat::from_scaled_axis(size), at),
    );
    let ray = Ray {
        reach: size.y * 4.0,
        ..Ray::new(at, if rng.bool() { Vec3::AXES[rng.usize(..3)] } else { point(rng) / 30.0 })
    };
    overlap(spatial, boxes, &area, |bounds| area.intersects(bounds));
    overlap(spatial, boxes, &sphere, |bounds| sphere.intersects(bounds));
    overlap(spatial, boxes, &frustum, |bounds| frustum.intersects(bounds));
    overlap(spatial, boxes, &ray, |bounds| ray.hit(bounds).is_some());

    let (mut hits, along) = (Vec::new(), ranked(&|bounds| ray.hit(bounds)));
    spatial.cast_ray_all(&ray, &mut hits);
    assert_eq!((&hits, spatial.cast_ray(&ray)), (&along, along.first().copied()));
    let by_distance = ranked(&|bounds| Some(bounds.distance_squared(at)));
    for count in [1, 7, 100] {
        spatial.nearest(at, count, &mut hits);
        assert_eq!(
            hits,
            Vec::from_iter(
                by_distance
                    .iter()
                    .take(count)
                    .map(|hit| Hit { distance: hit.distance.sqrt(), ..*hit })
            )
        );
    }
}

fn check_pairs(spatial: Spatial<'_>, boxes: &[(Handle, Aabb)]) {
    let (mut found, mut expected) = (Vec::new(), Vec::new());
    spatial.for_each_pair(|a, b| found.push((a.min(b), a.max(b))));
    found.sort();
    for (index, (a, first)) in boxes.iter().enumerate() {
        expected.extend(
            boxes[index + 1..]
                .iter()
                .filter(|(_, second)| first.intersects(second))
                .map(|&(b, _)| (*a, b)),
        );
    }
    assert!(found == expected);
}

#[test]
fn every_query_equals_brute_force() {
    for seed in 0..2 {
        let (mut rng, mut world, mut handles) =
            (Rng::with_seed(seed), World::new(), vec![Handle::INVALID]);
        let meshes = [1.0, 3.0].map(|size| world.add_mesh(MeshData::cuboid([size; 3])).unwrap());
        for round in 0..120 {
            for _ in 0..if round == 30 { 1500 } else { [1, 30, 120][round % 3] }
                * if round > 70 { 6 } else { 1 }
            {
                edit(&mut rng, &mut world, &mut handles, &meshes, round <= 70);
            }
            match round {
                40 => _ = world.replace_mesh(meshes[0], MeshData::cuboid([9.0, 1.0, 1.0])).unwrap(),
                60 => _ = world.remove_mesh(meshes[1]).unwrap(),
                _ if round % 2 == 0 => world.compact(),
                _ => {}
            }
            world.propagate_transforms();
            let mask = [u32::MAX, 1, 6][rng.usize(..3)];
            let on_mask = world
                .query::<(Handle, Option<&Layers>)>()
                .into_iter()
                .filter(|(_, layers)| layers.map_or(1, |l| l.0) & mask != 0);
            let mut boxes: Vec<_> =
                on_mask.filter_map(|(handle, _)| Some((handle, world.bounds(handle)?))).collect();
            boxes.sort_by_key(|&(handle, _)| handle);
            for level in levels() {
                let mut spatial = world.spatial().layers(mask);
                spatial.level = level;
                check(&mut rng, spatial, &boxes);
                if round % 13 == 0 {
                    check_pairs(spatial, &boxes);
                }
            }
        }
    }
}
