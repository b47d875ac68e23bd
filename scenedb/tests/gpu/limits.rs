//! Growth, and the device's limits.

use scenedb::glam::Vec3;
use scenedb::wgpu::Limits;
use scenedb::{
    FrameError, GpuError, Instance, MeshData, SceneBindings, SceneStore, ShaderInterface,
    Transform, TypeToken, View,
};
use scenedb_test_support::{Gpu, harvest};

use crate::{Boid, boid, sync};

#[test]
fn bind_groups_follow_growth() {
    let gpu = Gpu::new();
    let body =
        "put(boid_count()); put(boid_at(boid_row(0u)).energy); put(boid_at(boid_row(1024u)).seed);";
    let (mut scene, mut probe) =
        (gpu.scene(), gpu.probe(ShaderInterface::new().component::<Boid>(), body));
    assert_eq!(probe.run(&harvest(&mut scene)), [0, 0, 0]);
    let first = scene.simulate().spawn_batch((0..1024).map(boid))[0];
    assert_eq!(probe.run(&harvest(&mut scene)), [1024, 0, 0]);

    let version = scene.gpu().unwrap().buffer_version();
    let mut sim = scene.simulate();
    *sim.get_mut::<Boid>(first).unwrap().energy = 9;
    sim.spawn(boid(77));
    assert_eq!(probe.run(&harvest(&mut scene)), [1025, 9, 77]);
    assert_ne!(scene.gpu().unwrap().buffer_version(), version);

    scene.simulate().clear();
    assert_eq!(probe.run(&harvest(&mut scene)), [0, 0, 0]);
}

#[test]
fn growth_stops_at_the_limit_with_an_error_and_despawning_mends_it() {
    let mut scene = Gpu::with_limits(Limits {
        max_storage_buffer_binding_size: 192 << 10,
        ..Limits::default()
    })
    .scene();
    let mut handles = Vec::new();
    for _ in 0..3 {
        handles
            .extend(scene.simulate().spawn_batch(std::iter::repeat_n(Transform::IDENTITY, 1024)));
        sync(&mut scene);
    }
    let mut sim = scene.simulate();
    sim.get_mut::<Transform>(handles[0]).unwrap().translate(Vec3::X);
    sim.spawn((Transform::IDENTITY, boid(1)));
    for _ in 0..2 {
        let error = scene.simulate().end().end().err().unwrap();
        assert!(matches!(
            error,
            FrameError::Gpu(GpuError::Capacity { needed: 262_144, allowed: 196_608, .. })
        ));
        assert!(
            error.to_string().contains("Transform")
                && error.to_string().contains("max_storage_buffer_binding_size")
        );
    }
    handles.drain(2048..).for_each(|handle| assert!(scene.simulate().despawn(handle)));
    sync(&mut scene);

    // At the limit, the holes of what is replaced within a frame do not count.
    for handle in &mut handles[1..500] {
        scene.simulate().despawn(*handle);
        *handle = scene.simulate().spawn(Transform::IDENTITY);
    }
    sync(&mut scene);
    assert!(scene.reserve::<Transform>(5000).is_err());
}

#[test]
fn a_mesh_that_does_not_fit_can_be_removed_again() {
    let mut scene =
        Gpu::with_limits(Limits { max_storage_buffer_binding_size: 64 << 10, ..Limits::default() })
            .scene();
    let huge = scene.simulate().add_mesh(MeshData::sphere(1.0, 200)).unwrap();
    assert!(matches!(
        scene.simulate().end().end().err(),
        Some(FrameError::Gpu(GpuError::Capacity { buffer: "vertices", .. }))
    ));
    scene.simulate().remove_mesh(huge);
    let cube = scene.simulate().add_mesh(MeshData::cuboid(Vec3::ONE)).unwrap();
    scene.simulate().spawn((Transform::IDENTITY, Instance::new(cube)));
    sync(&mut scene);
}

#[test]
fn a_scatter_of_more_packets_than_workgroups_places_them_all() {
    let mut scene =
        Gpu::with_limits(Limits { max_compute_workgroups_per_dimension: 2, ..Limits::default() })
            .scene();
    let handles =
        scene.simulate().spawn_batch(std::iter::repeat_n(Transform::IDENTITY, 9000)).to_vec();
    sync(&mut scene);
    handles.iter().step_by(3).for_each(|&handle| {
        scene.simulate().get_mut::<Transform>(handle).unwrap().translate(Vec3::X)
    });
    assert_eq!(sync(&mut scene).scattered, 3000);
}

#[test]
fn fields_share_one_binding_and_too_many_bindings_fail_at_set_up() {
    macro_rules! twelve {
        ($($field:ident)*) => {
            #[derive(Default, SceneStore)]
            struct Twelve { $(#[gpu] $field: u32),* }
        };
    }
    twelve!(a b c d e f g h i j k l);
    let gpu =
        Gpu::with_limits(Limits { max_storage_buffers_per_shader_stage: 4, ..Limits::default() });
    let (mut scene, interface) = (gpu.scene(), ShaderInterface::new().component::<Twelve>());
    scene.simulate().spawn(Twelve { l: 12, ..Twelve::default() });
    assert_eq!(
        gpu.probe(interface.clone(), "put(twelve_at(twelve_row(0u)).l);").run(&harvest(&mut scene)),
        [12]
    );

    let crowded = SceneBindings::new(
        &gpu.device,
        interface.clone().component::<Boid>().component::<Transform>().materials(),
    );
    assert!(matches!(crowded.err(), Some(GpuError::TooManyBindings { needed: 5, allowed: 4 })));
    assert!(matches!(
        View::new(&gpu.device, interface).err(),
        Some(GpuError::TooManyBindings { .. })
    ));
}

#[test]
fn reserving_prevents_growth_and_shrinking_gives_memory_back() {
    let mut scene = Gpu::new().scene();
    let used = |scene: &scenedb::Scene| scene.memory().component(TypeToken::of::<Boid>());
    scene.reserve::<Boid>(20_000).unwrap();
    let reserved = used(&scene);
    let handles = scene.simulate().spawn_batch((0..20_000).map(boid)).to_vec();
    sync(&mut scene);
    assert_eq!(used(&scene), reserved);

    handles[10..].iter().for_each(|&handle| assert!(scene.simulate().despawn(handle)));
    scene.shrink();
    sync(&mut scene);
    assert!(used(&scene).gpu == 32 << 10 && used(&scene).host < 4 << 10, "{}", scene.memory());
}
