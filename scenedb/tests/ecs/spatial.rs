use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use scenedb::glam::camera::rh::proj::directx;
use scenedb::glam::{Mat4, Vec3};
use scenedb::{
    Aabb, Frustum, Handle, HarvestStaging, Instance, Layers, LeasePolicy, LocalBounds, MeshClass,
    MeshData, NoFreeLease, Query, Scene, Shape, Spatial, Sphere, Store, Transform, World,
};

use crate::{Num, sorted};

const EVERYWHERE: Aabb = Aabb { min: Vec3::NEG_INFINITY, max: Vec3::INFINITY };

fn cube(store: &mut Store, at: impl Into<Transform>) -> Handle {
    store.spawn((at.into(), LocalBounds(Aabb::around(Vec3::ZERO, Vec3::splat(0.5)))))
}

fn found(spatial: Spatial<'_>, shape: &impl Shape) -> Vec<Handle> {
    let mut hits = Vec::new();
    spatial.for_each(shape, |handle| hits.push(handle));
    sorted(hits)
}

#[test]
fn frusta_come_from_every_kind_of_projection() {
    let mut world = World::new();
    let [near, far, _behind] = [-10.0, -1e7, 10.0].map(|z| cube(&mut world, [0.0, 0.0, z]));
    let lenses = [
        directx::perspective(1.0, 1.0, 0.1, 1e8),
        directx::perspective(1.0, 1.0, 1e8, 0.1),
        directx::perspective_infinite(1.0, 1.0, 0.1),
        directx::perspective_infinite_reverse(1.0, 1.0, 0.1),
        directx::orthographic(-1.0, 1.0, -1.0, 1.0, 0.0, 1e8),
    ];
    for lens in lenses {
        assert_eq!(found(world.spatial(), &Frustum::new(lens)), [near, far], "{lens}");
    }
    for scale in [1.0, 100.0] {
        let frustum = Frustum::new(lenses[4] * scale);
        assert_eq!(
            [1.9, 2.1].map(|x| frustum.intersects_sphere(Vec3::new(x, 0.0, -5.0), 1.0)),
            [true, false]
        );
    }
    assert_eq!(found(world.spatial(), &Frustum::new(Mat4::NAN)), []);
}

#[test]
fn a_bad_box_is_never_found_and_hides_nothing() {
    for bad in [Aabb::new([f32::NAN; 3], [1.0; 3]), EVERYWHERE, Aabb::new([1.0; 3], [0.0; 3])] {
        let mut world = World::new();
        let good: Vec<_> = (0..9).map(|x| cube(&mut world, [x as f32, 0.0, 0.0])).collect();
        world.spawn((Transform::IDENTITY, LocalBounds(bad)));
        cube(&mut world, [f32::NAN; 3]);
        assert_eq!(found(world.spatial(), &EVERYWHERE), good);
        assert_eq!(found(world.spatial(), &Sphere::new(Vec3::ZERO, f32::INFINITY)), good);
    }
}

#[test]
fn pairs_are_the_same_on_threads() {
    let (mut world, mut rng) = (World::new(), fastrand::Rng::with_seed(2));
    (0..6000).for_each(|_| _ = cube(&mut world, Vec3::new(rng.f32(), rng.f32(), rng.f32()) * 30.0));
    let (mut one_by_one, mut all) = (Vec::new(), Vec::new());
    world.spatial().for_each_pair(|a, b| one_by_one.push((a, b)));
    world.spatial().pairs(&mut all);
    assert!(all.len() > 1000 && sorted(all) == sorted(one_by_one));
}

#[test]
fn a_system_can_query_neighbours_while_it_moves_them() {
    let mut world = World::new();
    let cubes = [0.0, 0.9, 9.0].map(|x| cube(&mut world, [x, 0.0, 0.0]));
    world.run(|mut all: Query<(Handle, &mut Transform)>, spatial: Spatial| {
        all.par_for_each(|(handle, mut transform)| {
            if found(spatial, &Sphere::new(transform.translation(), 1.0)) != [handle] {
                transform.translate(Vec3::Y * 50.0);
            }
        });
    });
    assert_eq!(found(world.spatial(), &Sphere::new(Vec3::Y * 50.0, 5.0)), cubes[..2]);
}

#[test]
fn harvest_is_current_in_every_frame_and_on_every_thread() {
    let mut scene = Scene::new();
    let mut cubes: Vec<_> =
        (0..500).map(|x| cube(&mut scene.simulate(), [x as f32, 0.0, 0.0])).collect();
    let bookkeeping = |store: &Store| store.host_memory().bookkeeping.host;
    let unqueried = bookkeeping(&scene.simulate().end().end().unwrap());
    while !cubes.is_empty() {
        let mut sim = scene.simulate();
        cubes.drain(..100).for_each(|handle| assert!(sim.despawn(handle)));
        let harvest = sim.end().end().unwrap();
        std::thread::scope(|scope| {
            (0..3).for_each(|_| {
                _ = scope.spawn(|| assert_eq!(found(harvest.spatial(), &EVERYWHERE), cubes))
            })
        });
        assert!(bookkeeping(&harvest) > unqueried + 10_000, "only a query makes an index");
    }
}

#[test]
fn tokens_are_routed_by_class_with_their_generations() {
    let (mut scene, mut rng) = (Scene::new(), fastrand::Rng::with_seed(1));
    let mut sim = scene.simulate();
    let meshes: Vec<_> = MeshClass::ALL
        .iter()
        .map(|&class| sim.add_mesh(MeshData { class, ..MeshData::cuboid(Vec3::ONE) }).unwrap())
        .collect();
    for n in 0..3000 {
        let at = Vec3::new(rng.f32(), rng.f32(), rng.f32()) * 100.0 - 50.0;
        let meshless = cube(&mut sim, at);
        if n % 2 == 0 {
            sim.despawn(meshless);
        }
        let mesh = meshes[if at.x < 0.0 { 0 } else { n % 3 }];
        sim.spawn((Transform::from(at), Instance::new(mesh), Layers(1 << (n % 2))));
    }
    let lens = directx::perspective(1.5, 1.0, 0.1, 100.0);
    let mut views: Vec<_> = (0..4)
        .map(|n| (Frustum::new(lens * Mat4::from_rotation_y(n as f32)), HarvestStaging::default()))
        .collect();
    views[3].1.layers = 2;
    let harvest = sim.end().end().unwrap();
    harvest.harvest_views(&mut views);
    for (frustum, staging) in &views {
        let seen = found(harvest.spatial().layers(staging.layers), frustum);
        for (&class, &mesh) in MeshClass::ALL.iter().zip(&meshes) {
            let of_class = seen.iter().copied().filter(|&handle| {
                harvest.get::<Instance>(handle).is_some_and(|instance| instance.mesh == mesh)
            });
            assert_eq!(sorted(staging.handles(class)), Vec::from_iter(of_class));
        }
        assert!(staging.len() > 50 && staging.frame() == Some(0));
    }

    let staging = &mut views[0].1;
    let (before, doomed) = (staging.len(), staging.handles(MeshClass::Traditional).next().unwrap());
    scene.simulate().despawn(doomed);
    assert_eq!(scene.simulate().spawn(()).index(), doomed.index());
    assert_eq!(staging.revalidate(&scene), before - 1);
    assert!(staging.handles(MeshClass::Traditional).all(|handle| scene.contains(handle)));
}

#[test]
fn a_lease_defers_compaction_until_it_is_dropped_or_revoked() {
    let (mut scene, micros) = (Scene::new(), Arc::new(AtomicU64::new(0)));
    let clock = micros.clone();
    scene.simulate().set_lease_policy(LeasePolicy {
        clock: Arc::new(move || Duration::from_micros(clock.load(Relaxed))),
        ..LeasePolicy::default()
    });
    let handles = scene.simulate().spawn_batch((0..4).map(Num::<0>)).to_vec();
    let row_after_a_frame = |scene: &mut Scene| {
        scene.simulate().query_mut::<&mut Num<0>>();
        scene.simulate().end().end().unwrap().end().run();
        scene.row(handles[3]).unwrap().index
    };
    scene.simulate().despawn(handles[0]);
    let lease = scene.simulate().end().end().unwrap().lease().unwrap();
    scene.simulate().despawn(handles[1]);
    micros.store(2000, Relaxed);
    assert_eq!((row_after_a_frame(&mut scene), lease.is_revoked()), (3, false));
    assert_eq!(
        Vec::from_iter(lease.rows().map(|row| scene.handle_at(row))),
        [None, Some(handles[2]), Some(handles[3])]
    );
    micros.store(2001, Relaxed);
    assert_eq!((row_after_a_frame(&mut scene), lease.is_revoked()), (1, true));

    let harvest = scene.simulate().end().end().unwrap();
    let held: Vec<_> = (0..64).map(|_| harvest.lease().unwrap()).collect();
    drop(lease);
    assert_eq!(harvest.lease().err(), Some(NoFreeLease), "a late drop frees nobody's slot");
    scene.simulate().despawn(handles[2]);
    assert_eq!(row_after_a_frame(&mut scene), 1);
    drop(held);
    assert_eq!(row_after_a_frame(&mut scene), 0);
}
