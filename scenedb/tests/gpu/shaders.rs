//! Using the generated WGSL.

use scenedb::{GpuError, Instance, Material, SceneBindings, ShaderInterface};
use scenedb_test_support::{Gpu, harvest};

use crate::Boid;

#[test]
fn a_shader_error_has_the_users_file_and_line() {
    let bindings =
        SceneBindings::new(&Gpu::new().device, ShaderInterface::new().component::<Boid>()).unwrap();
    for mistake in ["boid_at(0u).tnit", "boid_at(0u).tint"] {
        let source = format!("// Mine.\nfn energy() -> u32 {{\n    return {mistake};\n}}");
        let Err(GpuError::Shader(error)) = bindings.create_shader("mine.wgsl", &source) else {
            panic!("{mistake} compiled")
        };
        assert!(
            error.line.is_some_and(|line| (2..=3).contains(&line))
                && error.to_string().contains("mine.wgsl:"),
            "{error}"
        );
    }
}

#[test]
fn the_wgsl_works_in_front_of_a_shader_and_in_any_group() {
    let interface = ShaderInterface::new().component::<Boid>().materials().drawn().group(2);
    let source = format!("{interface}\nfn energy() -> u32 {{ return boid_at(0u).energy; }}");
    scenedb::wgsl::validate("mine.wgsl", &source).unwrap();
    assert!(source.contains("@group(2)") && !source.contains("@group(0)"));
}

#[test]
fn a_checked_in_file_is_rewritten_once_it_is_stale() {
    let (path, interface) = (
        concat!(env!("CARGO_TARGET_TMPDIR"), "/scene.wgsl"),
        ShaderInterface::new().component::<Boid>(),
    );
    std::fs::write(path, ShaderInterface::new().to_string()).unwrap();
    assert!(std::panic::catch_unwind(|| interface.assert_file_is_current(path)).is_err());
    assert_eq!(std::fs::read_to_string(path).unwrap(), interface.to_string());
    std::fs::write(path, interface.to_string().replace('\n', "\r\n")).unwrap();
    interface.assert_file_is_current(path);
}

#[test]
fn a_removed_material_reads_as_the_default_even_once_its_slot_is_reused() {
    let gpu = Gpu::new();
    let body =
        "put(u32(10.0 * scene_material(instance_at(instance_row(0u)).material).base_color.r));";
    let (mut scene, mut red) =
        (gpu.scene(), gpu.probe(ShaderInterface::new().component::<Instance>().materials(), body));
    let material = scene.simulate().add_material(Material::colored([0.5; 3])).unwrap();
    scene.simulate().spawn(Instance { mesh: Default::default(), material });
    assert_eq!(red.run(&harvest(&mut scene)), [5]);
    scene.simulate().replace_material(material, Material::colored([0.25; 3])).unwrap();
    assert_eq!(red.run(&harvest(&mut scene)), [2]);
    scene.simulate().remove_material(material);
    for _ in 0..4 {
        assert_eq!(red.run(&harvest(&mut scene)), [8]);
        scene.simulate().add_material(Material::colored([0.0; 3])).unwrap();
    }
}

#[test]
fn packed_rows_are_what_the_gpu_holds() {
    let mut scene = Gpu::new().scene();
    let handles = scene.simulate().spawn_batch((0..40_000).map(crate::boid)).to_vec();
    scene.simulate().despawn(handles[0]);
    let (harvest, mut words) = (harvest(&mut scene), Vec::new());
    harvest.pack::<Boid>(&mut words);
    assert!(words.chunks(8).map(|row| row[3]).eq(1..40_000));
    assert_eq!(Some(words[8..16].to_vec()), harvest.read_back::<Boid>(handles[2]).unwrap());
}
