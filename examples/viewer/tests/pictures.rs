//! What the cull and the renderer draw.

use scenedb::glam::camera::rh::proj::directx;
use scenedb::glam::{Mat4, Quat, Vec3};
use scenedb::{
    Camera, CullCounters, Culling, Handle, HarvestStaging, Instance, Material, MeshClass, MeshData,
    Scene, ShaderInterface, Transform, View, wgpu,
};
use scenedb_test_support::{Gpu, harvest};
use scenedb_viewer::{Offscreen, Paint, Renderer};

const SIZE: [u32; 2] = [161, 97];

struct Studio {
    renderer: Renderer,
    offscreen: Offscreen,
}

impl Studio {
    fn new(gpu: &Gpu) -> Self {
        Self {
            renderer: Renderer::new(&gpu.device, Offscreen::FORMAT).unwrap(),
            offscreen: Offscreen::new(&gpu.device, &gpu.queue, SIZE),
        }
    }

    fn shoot(
        &mut self,
        scene: &mut Scene,
        camera: &Camera,
        culling: Culling,
    ) -> (Vec<u8>, CullCounters) {
        self.renderer.view.culling = culling;
        self.renderer.render(&harvest(scene), camera, &self.offscreen.target).unwrap();
        (self.offscreen.pixels().unwrap(), self.renderer.view.counters().unwrap())
    }

    fn picture(&mut self, scene: &mut Scene) -> Vec<u8> {
        self.shoot(scene, &front(), Culling::default()).0
    }
}

fn front() -> Camera {
    Camera::perspective([3.0, 4.0, 9.0], Vec3::ZERO, 0.8, 1.66, 0.1)
}

/// Small and large meshes, some of them mirrored, sheared or double-sided.
fn clutter(gpu: &Gpu, count: usize) -> (Scene, Vec<Handle>) {
    let (mut scene, mut rng) = (gpu.scene(), fastrand::Rng::with_seed(8));
    let mut sim = scene.simulate();
    let sheet = MeshData {
        positions: vec![[0.0; 3], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]],
        ..MeshData::default()
    };
    let shapes = [
        MeshData::cuboid(Vec3::ONE),
        MeshData::sphere(0.5, 8),
        MeshData::cylinder(0.5, 0.0, 1.0, 5),
        sheet,
    ];
    let meshes = shapes.map(|shape| sim.add_mesh(shape).unwrap());
    let materials = [false, true].map(|double_sided| {
        sim.add_material(Material { double_sided, ..Material::default() }).unwrap()
    });
    let entities = (0..count).map(|index| {
        let mut vector = || Vec3::new(rng.f32(), rng.f32(), rng.f32()) * 2.0 - 1.0;
        let turned =
            Transform::new(vector() * 40.0, Quat::from_scaled_axis(vector() * 3.0), vector() * 2.0);
        let transform =
            turned * Transform::new(Vec3::ZERO, Quat::from_scaled_axis(vector()), Vec3::ONE);
        let paint = Paint { color: vector().abs(), lamps: 0.0, windows: 0 };
        (transform, Instance { mesh: meshes[index % 4], material: materials[index / 4 % 2] }, paint)
    });
    let handles = sim.spawn_batch(entities).to_vec();
    (scene, handles)
}

#[test]
fn culling_changes_no_pixel_and_keeps_what_the_cpu_would() {
    let few_workgroups =
        wgpu::Limits { max_compute_workgroups_per_dimension: 3, ..Default::default() };
    let mut pictures = Vec::new();
    for gpu in [Gpu::new(), Gpu::best(), Gpu::with_limits(few_workgroups)] {
        let (mut studio, (mut scene, handles)) = (Studio::new(&gpu), clutter(&gpu, 6000));
        let lenses = [
            front().projection,
            directx::perspective(1.5, 1.66, 30.0, 2.0),
            directx::orthographic(-20.0, 20.0, -9.0, 9.0, 35.0, 0.0),
        ];
        for (index, projection) in lenses.into_iter().enumerate() {
            scene.simulate().despawn(handles[index]);
            let camera =
                Camera { view: Mat4::from_rotation_y(index as f32) * front().view, projection };
            let [none, frustum, occlusion] = [Culling::None, Culling::Frustum, Culling::Occlusion]
                .map(|culling| studio.shoot(&mut scene, &camera, culling));
            assert!(none.0 == frustum.0 && none.0 == occlusion.0, "lens {index}");

            let meshes = scene
                .query::<(&Transform, &Instance)>()
                .into_iter()
                .map(|(at, instance)| (at, scene.mesh(instance.mesh).unwrap()));
            let in_view = meshes.filter(|(at, mesh)| {
                camera.frustum().intersects(&mesh.bounds().transformed(&at.matrix))
            });
            let expected = in_view.fold((0, 0), |(count, triangles), (_, mesh)| {
                (count + 1, triangles + mesh.indices().len() as u64 / 3)
            });
            assert_eq!(
                [frustum.1, occlusion.1].map(|drawn| (drawn.instances, drawn.triangles)),
                [expected; 2]
            );
            assert_eq!(none.1.instances as usize, scene.len());
            assert!(
                frustum.1.thinned_out > 0
                    && (index > 0 || occlusion.1.thinned_out > frustum.1.thinned_out)
            );
            studio.renderer.harvested = Some(HarvestStaging::default());
            let harvested = studio.shoot(&mut scene, &camera, Culling::Occlusion);
            assert!(harvested.0 == none.0 && harvested.1.instances == expected.0);
            studio.renderer.harvested = None;
            pictures.push(none.0);
        }
    }
    assert!(pictures[..3] == pictures[3..6] && pictures[..3] == pictures[6..], "devices agree");
}

#[test]
fn small_meshes_that_overflow_the_room_for_triangles_are_drawn_whole() {
    let gpu = Gpu::new();
    let (mut studio, mut scene) = (Studio::new(&gpu), gpu.scene());
    let mut sim = scene.simulate();
    let material =
        sim.add_material(Material { double_sided: true, ..Material::default() }).unwrap();
    let cube = Instance { mesh: sim.add_mesh(MeshData::cuboid([0.5; 3])).unwrap(), material };
    let place = |n: u32| {
        Vec3::new((n % 23) as f32 * 0.21, (n / 23 % 17) as f32 * 0.17, n as f32 * 0.0004) - 2.0
    };
    sim.spawn_batch(
        (0..5000)
            .map(|n| (Transform::new(place(n), Quat::from_scaled_axis(place(n)), Vec3::ONE), cube)),
    );
    let [none, frustum] = [Culling::None, Culling::Frustum]
        .map(|culling| studio.shoot(&mut scene, &front(), culling));
    assert!(none.0 == frustum.0 && frustum.1.draws == 2, "{:?}", frustum.1);
}

#[test]
fn mirrored_instances_show_their_front_faces() {
    let gpu = Gpu::new();
    let (mut studio, mut scene) = (Studio::new(&gpu), gpu.scene());
    let empty = studio.picture(&mut scene);
    let cube = Instance::new(scene.simulate().add_mesh(MeshData::cuboid([4.0; 3])).unwrap());
    let entity = scene.simulate().spawn((Transform::IDENTITY, cube));
    let plain = studio.picture(&mut scene);
    assert!(plain != empty);
    for scale in [[-1.0, 1.0, 1.0], [-1.0, -1.0, 1.0], [-1.0; 3]] {
        *scene.simulate().get_mut::<Transform>(entity).unwrap() =
            Transform::new(Vec3::ZERO, Quat::IDENTITY, scale);
        for culling in [Culling::None, Culling::Occlusion] {
            let mirrored = studio.shoot(&mut scene, &front(), culling).0;
            assert!(plain.iter().zip(mirrored).all(|(a, b)| a.abs_diff(b) <= 1), "{scale:?}");
        }
    }
}

#[test]
fn instances_follow_their_mesh_through_replacement_and_removal() {
    let gpu = Gpu::new();
    let (mut studio, mut scene) = (Studio::new(&gpu), gpu.scene());
    let empty = studio.picture(&mut scene);
    let mesh = scene.simulate().add_mesh(MeshData::default()).unwrap();
    scene.simulate().spawn((Transform::from([50.0, 0.0, 0.0]), Instance::new(mesh)));
    let mut drawn = |scene: &mut Scene| {
        let (picture, counters) = studio.shoot(scene, &front(), Culling::Frustum);
        (counters.instances, picture != empty)
    };
    assert_eq!(drawn(&mut scene), (0, false));
    scene.simulate().replace_mesh(mesh, MeshData::cuboid(Vec3::ONE)).unwrap();
    assert_eq!(drawn(&mut scene), (0, false));
    scene.simulate().replace_mesh(mesh, MeshData::cuboid([100.0, 1.0, 1.0])).unwrap();
    assert_eq!(drawn(&mut scene), (1, true));
    scene.simulate().remove_mesh(mesh).unwrap();
    for _ in 0..3 {
        assert_eq!(drawn(&mut scene), (0, false));
        scene.simulate().add_mesh(MeshData::cuboid([100.0, 1.0, 1.0])).unwrap();
    }
}

#[test]
fn renderers_share_a_scene_and_come_and_go_without_uploads() {
    let gpu = Gpu::new();
    let (mut first, (mut scene, _)) = (Studio::new(&gpu), clutter(&gpu, 500));
    let picture = first.picture(&mut scene);
    let mut second = Studio::new(&gpu);
    let behind = Camera { view: Mat4::from_rotation_y(3.0), ..front() };
    assert!(
        second.shoot(&mut scene, &behind, Culling::Frustum).0 != picture
            && first.picture(&mut scene) == picture
    );
    drop((first, second));
    assert!(Studio::new(&gpu).picture(&mut scene) == picture);
    assert_eq!(scene.gpu().unwrap().stats().bytes, 0);
}

#[test]
fn a_scene_draws_the_same_on_a_new_device_after_losing_one() {
    let lost = Gpu::new();
    let (mut studio, (mut scene, handles)) = (Studio::new(&lost), clutter(&lost, 3000));
    studio.picture(&mut scene);
    handles[..900].iter().for_each(|&handle| assert!(scene.simulate().despawn(handle)));
    let before = studio.picture(&mut scene);
    lost.device.destroy();

    let gpu = Gpu::new();
    scene.attach_gpu(&gpu.device, &gpu.queue).unwrap();
    assert!(Studio::new(&gpu).picture(&mut scene) == before);
}

#[test]
fn the_gpu_drops_stale_tokens_and_bad_boxes() {
    let gpu = Gpu::new();
    let (mut view, (mut scene, _)) =
        (View::new(&gpu.device, ShaderInterface::new()).unwrap(), clutter(&gpu, 2000));
    let mut staging = HarvestStaging::default();
    harvest(&mut scene).harvest_view(&front().frustum(), &mut staging);
    let seen: Vec<_> = staging.handles(MeshClass::Traditional).collect();
    let mut drawn = |scene: &mut Scene| {
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        view.cull_harvested(&harvest(scene), &staging, &front(), &mut encoder).unwrap();
        gpu.queue.submit([encoder.finish()]);
        gpu.wait();
        view.counters().unwrap().instances as usize
    };
    assert_eq!(drawn(&mut scene), seen.len());

    let twin =
        (*scene.get::<Transform>(seen[0]).unwrap(), *scene.get::<Instance>(seen[0]).unwrap());
    scene.simulate().despawn(seen[0]);
    (0..3).for_each(|_| assert_eq!(drawn(&mut scene), seen.len() - 1));
    assert_eq!(scene.simulate().spawn(twin).index(), seen[0].index());
    for (&handle, bad) in seen[1..].iter().zip([f32::NAN, f32::INFINITY]) {
        scene.simulate().get_mut::<Transform>(handle).unwrap().matrix.x_axis.x = bad;
    }
    assert_eq!(drawn(&mut scene), seen.len() - 3);
}

#[test]
fn a_cameras_ray_goes_through_its_point_of_the_picture() {
    for projection in [
        front().projection,
        directx::perspective(1.0, 2.0, 0.5, 50.0),
        directx::orthographic(-2.0, 2.0, -1.0, 1.0, 9.0, 0.0),
    ] {
        let camera = Camera { projection, ..front() };
        let ray = camera.ray([0.5, -0.25]);
        let seen = camera.clip_from_world().project_point3(ray.origin + ray.direction * 5.0);
        assert!(
            seen.truncate().distance([0.5, -0.25].into()) < 1e-4 && (0.0..1.0).contains(&seen.z)
        );
    }
}
