//! Generated structs: naga agrees with every offset, and a shader reads back every scalar.

use half::f16;
use scenedb::{Bundle, GpuValue, Handle, SceneStore, ShaderInterface, glam};
use scenedb_test_support::{Gpu, harvest};

#[derive(GpuValue)]
enum Mood {
    Calm = 3,
    Cross = -7,
}

include!(concat!(env!("OUT_DIR"), "/shapes.rs"));

/// Reads the third row, so that a wrong stride shows: first as spawned, and then after each of
/// its fields was scattered on its own. Making the probe has naga verify the layouts.
fn check<B: Bundle>(
    gpu: &Gpu,
    interface: ShaderInterface,
    bundle: fn() -> B,
    reads: &str,
    expected: &[u32],
) {
    let mut scene = gpu.scene();
    let last = scene.simulate().spawn_batch([bundle(), bundle(), bundle()])[2];
    let mut probe =
        gpu.probe(interface.clone(), &format!("let row = scene_resolve(Handle(2u, 1u)); {reads}"));
    for _ in 0..2 {
        assert_eq!(probe.run(&harvest(&mut scene)), expected, "{interface}");
        scene.simulate().insert(last, bundle()).unwrap();
    }
}

#[test]
fn a_shader_reads_every_field_of_210_generated_structs() {
    let gpu = Gpu::new();
    assert_eq!(BATCHES.len(), 35);
    BATCHES.iter().for_each(|batch| batch(&gpu));
}
