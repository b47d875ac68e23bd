//! SceneDB on its own, for noticing regressions.
#![allow(missing_docs)]

use std::hint::black_box;
use std::time::Instant;

use criterion::{Criterion, criterion_group, criterion_main};
use scenedb::glam::Vec3;
use scenedb::glam::camera::rh::proj::directx;
use scenedb::{
    Frustum, HarvestStaging, Instance, Layers, LocalTransform, MeshData, Plain, Scene, Transform,
    World, wgpu,
};
use scenedb_benches::{open_gpu, sample, spawn_forest};

fn ecs(c: &mut Criterion) {
    let mut world = World::new();
    let bundles = || std::iter::repeat_n((Transform::IDENTITY, Plain(Vec3::X)), 10_000);
    c.bench_function("spawn and despawn 10k", |b| {
        b.iter(|| {
            world
                .spawn_batch(bundles())
                .to_vec()
                .into_iter()
                .filter(|&handle| world.despawn(handle))
                .count()
        });
    });

    let handles = world.spawn_batch(bundles()).to_vec();
    c.bench_function("insert and remove 10k", |b| {
        b.iter(|| {
            handles.iter().for_each(|&handle| world.insert(handle, Plain(0u32)).unwrap());
            handles.iter().filter_map(|&handle| world.remove::<Plain<u32>>(handle)).count()
        });
    });
    c.bench_function("translate 10k", |b| {
        b.iter(|| {
            world
                .query_mut::<(&mut Transform, &Plain<Vec3>)>()
                .for_each(|(mut transform, by)| transform.translate(by.0))
        });
    });
    c.bench_function("get 10k", |b| {
        b.iter(|| handles.iter().for_each(|&handle| _ = black_box(world.get::<Transform>(handle))))
    });
}

fn hierarchy(c: &mut Criterion) {
    let mut world = World::new();
    let nodes = spawn_forest(&mut world, 100_000);
    let moving = sample(&mut fastrand::Rng::with_seed(1), nodes.len(), 1_000);
    c.bench_function("move 1% of 100k nodes", |b| {
        b.iter(|| {
            moving.iter().for_each(|&node| {
                world.get_mut::<LocalTransform>(nodes[node]).unwrap().translate(Vec3::X)
            });
            world.propagate_transforms();
        });
    });
}

fn sync(c: &mut Criterion) {
    let (device, queue) = open_gpu();
    for (name, rows, dirty) in
        [("region sync, 1024 dirty rows", 1024, true), ("idle frame, 1M rows", 1_000_000, false)]
    {
        let mut scene = Scene::with_gpu(&device, &queue).unwrap();
        scene.simulate().spawn_batch(std::iter::repeat_n(Transform::IDENTITY, rows));
        let mut frame = || {
            let mut sim = scene.simulate();
            if dirty {
                sim.query_mut::<&mut Transform>()
                    .for_each(|mut transform| transform.translate(Vec3::X));
            }
            let start = Instant::now();
            sim.end().end().unwrap().end().run();
            let elapsed = start.elapsed();
            device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
            elapsed
        };
        frame();
        c.bench_function(name, |b| {
            b.iter_custom(|iterations| (0..iterations).map(|_| frame()).sum())
        });
    }
}

/// A line of 1,024 cubes, of which the view sees half, or every eighth of those.
fn harvest(c: &mut Criterion) {
    let mut scene = Scene::new();
    let mut sim = scene.simulate();
    let cube = Instance::new(sim.add_mesh(MeshData::cuboid(Vec3::splat(0.5))).unwrap());
    sim.spawn_batch((0..1024u16).map(|x| {
        (Transform::from([f32::from(x), 0.0, -1.0]), cube, Layers(if x % 8 == 0 { 3 } else { 1 }))
    }));
    let harvest = sim.end().end().unwrap();
    let frustum = Frustum::new(directx::orthographic(-0.5, 511.5, -1.0, 1.0, 0.0, 2.0));
    for (name, layers, tokens) in
        [("harvest 1024, dense", u32::MAX, 512), ("harvest 1024, sparse and compressed", 2, 64)]
    {
        let mut staging = HarvestStaging::default();
        staging.layers = layers;
        c.bench_function(name, |b| b.iter(|| harvest.harvest_view(&frustum, &mut staging)));
        assert!(staging.frame().is_none() || staging.len() == tokens);
    }
}

criterion_group!(benches, ecs, harvest, hierarchy, sync);
criterion_main!(benches);
