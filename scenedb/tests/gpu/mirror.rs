//! What is uploaded, and when.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use scenedb::glam::Vec3;
use scenedb::{
    AuditError, GpuValue, Handle, Plain, Scene, SceneStore, ShaderInterface, Store, Transform,
    TypeToken, World, wgsl,
};
use scenedb_test_support::{Gpu, harvest};

use crate::{Boid, boid, sync};

#[derive(SceneStore)]
struct Link {
    #[gpu]
    target: Handle,
}

const WALK: &str = "
    put(boid_count());
    for (var index = 0u; index < boid_span(); index++) {
        let row = boid_row(index);
        if row != SCENE_NULL_ROW {
            let boid = boid_at(row);
            put(scene_handle(row).index);
            put(scene_handle(row).generation);
            put(u32(boid.tint.z));
            put(boid.seed);
            put(boid.energy);
            put(select(0u, 1u + u32(transform_at(row).matrix[3].x), transform_exists(row)));
            put(select(0u, 1u + boid_at(scene_resolve(link_at(row).target_)).seed, link_exists(row)));
        }
    }";

/// What `WALK` should report of each boid.
fn expected_walk(store: &Store) -> Vec<[u32; 7]> {
    let rows = store.query::<(Handle, &Boid, Option<&Transform>, Option<&Link>)>().into_iter().map(
        |(handle, boid, transform, link)| {
            let x = transform.map_or(0, |transform| 1 + transform.translation().x as u32);
            let linked = link
                .map_or(0, |link| 1 + store.get::<Boid>(*link.target).map_or(0, |boid| *boid.seed));
            [
                handle.index(),
                handle.generation(),
                boid.tint.z as u32,
                *boid.seed,
                (*boid.energy).into(),
                x,
                linked,
            ]
        },
    );
    rows.collect()
}

#[test]
fn shaders_read_what_the_cpu_holds_after_random_changes() {
    let gpu = Gpu::new();
    let mut walk = gpu.probe(
        ShaderInterface::new().component::<Boid>().component::<Transform>().component::<Link>(),
        WALK,
    );
    for seed in 0..3 {
        let (mut rng, mut scene, mut issued) =
            (fastrand::Rng::with_seed(seed), gpu.scene(), vec![Handle::INVALID]);
        for frame in 0..60 {
            let mut sim = scene.simulate();
            for _ in 0..[0, 3, 40, 900][rng.usize(..4)] {
                let (handle, n) = (issued[rng.usize(..issued.len())], rng.u32(..60_000));
                match rng.u8(..if frame % 20 < 12 { 10 } else { 30 }) {
                    0 => issued.push(sim.spawn(boid(n))),
                    1 => issued.push(sim.spawn((boid(n), Transform::from(Vec3::X * n as f32)))),
                    2 => {
                        _ = sim.insert(
                            handle,
                            (boid(n), Link { target: issued[rng.usize(..issued.len())] }),
                        )
                    }
                    3 => _ = sim.insert(handle, Plain(n)),
                    4 => _ = sim.remove::<Transform>(handle),
                    5 => _ = sim.remove::<Boid>(handle),
                    6 => sim
                        .get_mut::<Boid>(handle)
                        .into_iter()
                        .for_each(|mut boid| *boid.energy = n as u16),
                    7 => sim
                        .get_mut::<Transform>(handle)
                        .into_iter()
                        .for_each(|mut transform| transform.translate(Vec3::X)),
                    8 if n % 100 == 0 => {
                        sim.query_mut::<&mut Boid>().par_for_each(|mut boid| boid.tint.z += 1.0)
                    }
                    9 if n % 200 == 0 => issued.extend(sim.spawn_batch((0..n % 1500).map(boid))),
                    8 | 9 => {}
                    _ => _ = sim.despawn(handle),
                }
            }
            if frame == 45 {
                sim.clear();
            }
            let harvest = sim.end().end().unwrap();
            let (words, mut expected) = (walk.run(&harvest), expected_walk(&harvest));
            let mut seen = words[1..].as_chunks::<7>().0.to_vec();
            seen.sort();
            expected.sort();
            assert!(
                words[0] as usize == expected.len() && seen == expected,
                "seed {seed}, frame {frame}"
            );
            harvest.audit().unwrap();
        }
    }
}

#[test]
fn every_route_to_a_write_reaches_the_gpu_and_nothing_else_does() {
    let routes: [fn(&mut Store, Handle); 7] = [
        |store, bird| *store.get_mut::<Boid>(bird).unwrap().energy += 1,
        |store, bird| *store.get_mut::<Boid>(bird).unwrap().energy.into_mut() += 1,
        |store, _| {
            store.query_mut::<&mut Boid>().into_iter().for_each(|mut boid| *boid.energy += 1)
        },
        |store, _| store.query_mut::<&mut Boid>().par_for_each(|mut boid| *boid.energy += 1),
        |store, _| store.query_mut::<&mut Boid>().for_each_slice(|mut run| run.energy[0] += 1),
        |store, bird| store.set_field(bird, "Boid", "energy", 6u16).unwrap(),
        |store, bird| store.insert(bird, boid(7)).unwrap(),
    ];
    let mut scene = Gpu::new().scene();
    let bird = scene.simulate().spawn(boid(0));
    sync(&mut scene);
    for (write, energy) in routes.into_iter().zip(1..) {
        let mut sim = scene.simulate();
        sim.get_mut::<Boid>(bird).unwrap().name.push('!');
        sim.query_mut::<&mut Boid>().for_each(|boid| assert!(*boid.energy < energy));
        assert_eq!(sync(&mut scene), Default::default());

        write(&mut scene.simulate(), bird);
        let words = harvest(&mut scene).read_back::<Boid>(bird).unwrap().unwrap();
        assert_eq!(words[3..], [if energy == 7 { 7 } else { 0 }, energy.into(), 0, 0, 0]);
    }
}

#[test]
fn bytes_follow_the_edits_and_calls_do_not() {
    let (mut scene, mut rng) = (Gpu::new().scene(), fastrand::Rng::with_seed(1));
    let handles =
        scene.simulate().spawn_batch(std::iter::repeat_n(Transform::IDENTITY, 1_000_000)).to_vec();
    let mut edit = |chosen: &mut dyn Iterator<Item = Handle>| {
        let chosen: Vec<_> = chosen.collect();
        scene
            .simulate()
            .query_mut::<&mut Transform>()
            .for_each_of(&chosen, |mut transform| transform.translate(Vec3::X));
        harvest(&mut scene).gpu().unwrap().stats()
    };
    edit(&mut std::iter::empty());
    assert_eq!(edit(&mut std::iter::empty()).bytes, 0);

    let few = edit(&mut (0..10_000).map(|_| handles[rng.usize(..handles.len())]));
    assert!((600_000..1_000_000).contains(&few.bytes), "{few:?}");
    let tenth = edit(&mut handles[..100_000].iter().copied().step_by(10));
    assert_eq!(
        (tenth.scattered, tenth.ranges, tenth.dispatches, tenth.submissions),
        (10_000, 0, 1, 1)
    );
    let run = edit(&mut handles[1024..][..102_400].iter().copied());
    assert_eq!((run.bytes, run.ranges, run.dispatches), (64 * 102_400, 1, 0));
    sync(&mut scene);
}

#[test]
fn only_the_changed_field_is_sent() {
    let mut scene = Gpu::new().scene();
    scene.simulate().spawn_batch((0..4096).map(boid));
    sync(&mut scene);
    scene.simulate().query_mut::<&mut Boid>().for_each(|mut boid| *boid.energy += 1);
    assert!(
        (8 * 4096..8 * 4096 + 64).contains(&sync(&mut scene).bytes),
        "a word and its address for each"
    );
}

#[test]
fn a_rare_component_costs_kilobytes_wherever_its_entity_is() {
    let mut scene = Gpu::new().scene();
    let mut sim = scene.simulate();
    sim.spawn_batch(std::iter::repeat_n((), 1_000_000));
    sim.spawn(Transform::IDENTITY);
    sync(&mut scene);
    assert_eq!(scene.memory().component(TypeToken::of::<Transform>()).gpu, 64 << 10);
    assert!(scene.memory().total().gpu < 200 << 10, "{}", scene.memory());
}

#[test]
fn a_gpu_can_be_attached_late_and_detached() {
    let (gpu, mut world) = (Gpu::new(), World::new());
    let handles = world.spawn_batch((0..2000).map(boid)).to_vec();
    let mut scene = Scene::from(world);
    for &handle in &handles[..2] {
        scene.simulate().despawn(handle);
        scene.attach_gpu(&gpu.device, &gpu.queue).unwrap();
        assert!(sync(&mut scene).bytes > 32 * 1990);
        scene.detach_gpu();
        assert!(harvest(&mut scene).gpu().is_err());
    }
}

/// It changes behind a shared reference, and panics at 13.
struct Sly(AtomicU32);

impl GpuValue for Sly {
    const TYPE: wgsl::Type = u32::TYPE;

    fn pack(&self, words: &mut [u32]) {
        words[0] = self.0.load(Relaxed);
        assert_ne!(words[0], 13);
    }
}

#[derive(SceneStore)]
struct Sneak {
    #[gpu]
    fine: u32,
    #[gpu]
    sly: Sly,
}

#[test]
fn the_audit_names_the_entity_and_field_that_differ() {
    let mut scene = Gpu::new().scene();
    let handles = scene
        .simulate()
        .spawn_batch((0..9).map(|fine| Sneak { fine, sly: Sly(0.into()) }))
        .to_vec();
    let harvest = harvest(&mut scene);
    harvest.get::<Sneak>(handles[4]).unwrap().sly.0.store(1, Relaxed);
    assert!(
        matches!(harvest.audit(), Err(AuditError::Field { entity, field: "sly", .. }) if entity == handles[4])
    );
}

#[test]
fn a_panic_while_packing_loses_no_write() {
    let mut scene = Gpu::new().scene();
    let [a, b] = [0, 1].map(|fine| scene.simulate().spawn(Sneak { fine, sly: Sly(0.into()) }));
    sync(&mut scene);
    *scene.simulate().get_mut::<Sneak>(a).unwrap().fine = 5;
    *scene.simulate().get_mut::<Sneak>(b).unwrap().sly = Sly(13.into());
    assert!(std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| sync(&mut scene))).is_err());
    scene.simulate().despawn(b);
    sync(&mut scene);
}
