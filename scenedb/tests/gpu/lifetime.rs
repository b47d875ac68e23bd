//! Retirement, churn and device loss.

use scenedb::{FrameError, GpuError, Material, MeshData, Scene, ShaderInterface, Transform};
use scenedb_test_support::{Gpu, harvest};

use crate::{Boid, boid, sync};

#[test]
fn a_stale_handle_does_not_resolve_to_its_slots_next_tenant() {
    let gpu = Gpu::new();
    let mut scene = gpu.scene();
    let old = scene.simulate().spawn(boid(1));
    sync(&mut scene);
    scene.simulate().despawn(old);
    (0..3).for_each(|_| _ = sync(&mut scene));
    let new = scene.simulate().spawn(boid(2));
    assert_eq!((new.index(), new.generation()), (old.index(), 2));

    let body = "for (var generation = 0u; generation < 4u; generation++) { put(scene_resolve(Handle(0u, generation))); }";
    let harvest = harvest(&mut scene);
    assert_eq!(
        gpu.probe(ShaderInterface::new(), body).run(&harvest),
        [u32::MAX, u32::MAX, harvest.gpu_row(new).unwrap(), u32::MAX]
    );
}

#[test]
fn churn_without_polling_holds_memory_level() {
    let (mut scene, mut rng) = (Gpu::new().scene(), fastrand::Rng::with_seed(4));
    let mut alive =
        scene.simulate().spawn_batch((0..1020).map(|n| (boid(n), Transform::IDENTITY))).to_vec();
    let mut assets = None;
    let mut frames = |scene: &mut Scene, count| {
        for _ in 0..count {
            let mut sim = scene.simulate();
            for _ in 0..8 {
                let new = sim.spawn((boid(1), Transform::IDENTITY));
                sim.despawn(std::mem::replace(&mut alive[rng.usize(..1020)], new));
            }
            let new = (
                sim.add_mesh(MeshData::sphere(1.0, rng.u16(4..8))).unwrap(),
                sim.add_material(Material::default()).unwrap(),
            );
            if let Some((mesh, material)) = assets.replace(new) {
                assert!(sim.remove_mesh(mesh).is_some() && sim.remove_material(material).is_some());
            }
            sim.end().end().unwrap().end().run();
        }
        scene.memory().total()
    };
    // How far the GPU lags varies, but it is bounded, and so is what waits for it.
    for _ in 0..10 {
        let total = frames(&mut scene, 1000);
        assert!(total.host < 4 << 20 && total.gpu < 16 << 20, "{}", scene.memory());
    }
    assert!(alive.iter().all(|handle| handle.index() < 1020 + 8 * 70));
    sync(&mut scene);
}

#[test]
fn a_destroyed_device_is_an_error_and_a_new_one_gets_everything() {
    let lost = Gpu::new();
    let mut scene = lost.scene();
    let handles = scene.simulate().spawn_batch((0..3000).map(boid)).to_vec();
    sync(&mut scene);
    scene.simulate().despawn(handles[0]);
    _ = harvest(&mut scene);
    lost.device.destroy();

    let failure = (1..5).find_map(|energy| {
        let mut sim = scene.simulate();
        *sim.get_mut::<Boid>(handles[1]).unwrap().energy = energy;
        sim.spawn_batch((0..2000).map(boid));
        sim.end().end().err()
    });
    assert!(matches!(failure, Some(FrameError::Gpu(GpuError::DeviceLost))), "{failure:?}");

    let gpu = Gpu::new();
    scene.attach_gpu(&gpu.device, &gpu.queue).unwrap();
    sync(&mut scene);
    assert_eq!(harvest(&mut scene).read_back::<Boid>(handles[2999]).unwrap().unwrap()[3], 2999);
}
