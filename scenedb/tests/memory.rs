//! Counts allocations and bytes.
#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::time::Duration;

use scenedb::glam::{Mat4, Vec3};
use scenedb::{
    ChangeReader, Changes, Commands, Component, Frustum, Handle, HarvestStaging, Instance,
    LocalTransform, MeshData, Query, Ray, Scene, Schedule, Spatial, Stage, Transform, World,
};

thread_local! {
    /// This thread's number of allocations, and the bytes that it holds.
    static USE: Cell<(usize, isize)> = const { Cell::new((0, 0)) };
}

struct Counting;

// SAFETY: every call is passed on to the system allocator as it is.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        USE.set((USE.get().0 + 1, USE.get().1 + layout.size() as isize));
        // SAFETY: the caller's promise.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, address: *mut u8, layout: Layout) {
        USE.set((USE.get().0, USE.get().1 - layout.size() as isize));
        // SAFETY: the caller's promise.
        unsafe { System.dealloc(address, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

/// The allocations that `work` makes, and the bytes that it leaves allocated.
fn cost(work: impl FnOnce()) -> (usize, isize) {
    let before = USE.get();
    work();
    (USE.get().0 - before.0, USE.get().1 - before.1)
}

#[derive(Component)]
struct Age(u32);

#[derive(Component)]
struct Tag<const N: usize>(#[expect(dead_code)] u32);

#[test]
fn a_steady_frame_allocates_nothing() {
    let mut scene = Scene::new();
    let mut sim = scene.simulate();
    let root = sim.spawn(Transform::IDENTITY);
    let cube = Instance::new(sim.add_mesh(MeshData::cuboid(Vec3::ONE)).unwrap());
    for _ in 0..50 {
        let child = sim.spawn((LocalTransform::default(), cube));
        sim.set_parent(child, root).unwrap();
    }
    let mut schedule = Schedule::new();
    schedule
        .add(Stage::SimulateA, "move", move |mut all: Query<&mut Transform>| {
            all.get_mut(root).unwrap().translate(Vec3::X)
        })
        .add(Stage::SimulateA, "age", |ages: Query<(Handle, &mut Age)>, mut commands: Commands| {
            (0..20).for_each(|_| _ = commands.spawn(Age(0)));
            for (handle, mut age) in ages {
                age.0 += 1;
                match age.0 {
                    3 => commands.insert(handle, Tag::<0>(0)),
                    6 => commands.remove::<Tag<0>>(handle),
                    9 => commands.despawn(handle),
                    _ => {}
                }
            }
        })
        .add(Stage::SimulateB, "watch", |changes: Changes<Age>| {
            assert_eq!(changes.added().len(), 20)
        });
    schedule.add(Stage::SimulateB, "look", |spatial: Spatial| {
        assert!(spatial.cast_ray(&Ray::new(Vec3::NEG_X, Vec3::X)).is_some())
    });
    let (frustum, mut staging) =
        (Frustum::new(Mat4::from_scale(Vec3::splat(1e-6))), HarvestStaging::default());
    let mut frames = |count| {
        for _ in 0..count {
            let harvest =
                scene.simulate().run_schedule(&mut schedule, Duration::ZERO).end().unwrap();
            harvest.harvest_view(&frustum, &mut staging);
            assert_eq!(staging.len(), 50);
        }
    };
    frames(50);
    assert_eq!(cost(|| frames(50)), (0, 0));
}

#[test]
fn an_idle_frame_on_a_gpu_allocates_nothing() {
    let gpu = scenedb_test_support::Gpu::new();
    let mut scene = gpu.scene();
    scene.simulate().spawn_batch(std::iter::repeat_n(Transform::IDENTITY, 10_000));
    for _ in 0..2 {
        scene.simulate().end().end().unwrap().end().run();
        gpu.wait();
    }
    assert_eq!(cost(|| scene.simulate().end().end().unwrap().end().run()).0, 0);
    assert_eq!(scene.gpu().unwrap().stats(), Default::default());
}

#[test]
fn a_drawable_entity_costs_at_most_140_bytes() {
    let mut world = World::new();
    let cube = Instance::new(world.add_mesh(MeshData::cuboid(Vec3::ONE)).unwrap());
    let mut bytes = 0;
    for count in 1..=400_000 {
        bytes += cost(|| _ = world.spawn((Transform::IDENTITY, cube))).1;
        assert!(count < 70_000 || bytes <= 140 * count, "{bytes} bytes for {count}");
    }
    let reported = world.host_memory().total().host as isize;
    assert!((reported - bytes).abs() < bytes / 100, "{reported} reported, {bytes} allocated");
}

#[test]
fn a_thousand_archetypes_take_under_10_mb() {
    let mut world = World::new();
    let (_, bytes) = cost(|| {
        for bits in 0..1000 {
            let entity = world.spawn(Transform::IDENTITY);
            macro_rules! tags {
                ($($n:literal)*) => { $(if bits >> $n & 1 == 1 { world.insert(entity, Tag::<$n>(0)).unwrap() })* };
            }
            tags!(0 1 2 3 4 5 6 7 8 9);
        }
    });
    assert!(bytes < 10_000_000, "{bytes}");
}

#[test]
fn endless_churn_holds_memory_level_even_with_a_reader_that_never_reads() {
    let (mut world, mut reader, mut rng) =
        (World::new(), ChangeReader::<Age>::new(), fastrand::Rng::with_seed(1));
    let mut alive = world.spawn_batch((0..1000).map(Age)).to_vec();
    world.changes(&mut reader);
    let mut churn = |count| {
        for _ in 0..count {
            let new = world.spawn(Age(0));
            world.insert(new, Tag::<0>(0)).unwrap();
            world.despawn(std::mem::replace(&mut alive[rng.usize(..1000)], new));
        }
    };
    churn(50_000);
    assert!(cost(|| churn(200_000)).1 < 200_000, "not even a byte for each entity stays");
}
