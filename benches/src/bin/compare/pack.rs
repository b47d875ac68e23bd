//! Packing rows into their WGSL layout. The bytes are checked to be the same.

use encase::{ShaderSize, ShaderType, StorageBuffer};
use scenedb::glam::{Mat3, Mat4, Vec2, Vec3, Vec4};
use scenedb::{Component, SceneStore, World};

use crate::race::{Contender, OURS, Report, Stopwatch};

#[derive(Clone, SceneStore, ShaderType)]
struct Particle {
    #[gpu]
    position: Vec3,
    #[gpu]
    age: f32,
    #[gpu]
    velocity: Vec3,
    #[gpu]
    seed: u32,
}

/// Its host bytes differ from its WGSL layout.
#[derive(Clone, SceneStore, ShaderType)]
struct Decal {
    #[gpu]
    basis: Mat3,
    #[gpu]
    corners: [Vec3; 2],
    #[gpu]
    uv: Vec2,
    #[gpu]
    tint: Vec4,
}

#[derive(Clone, SceneStore, ShaderType)]
struct Pose {
    #[gpu]
    matrix: Mat4,
}

pub fn run(report: &mut Report) {
    for size in [1_000, 10_000, 1_000_000] {
        let vector = |n: f32| Vec3::new(n, n + 1.0, n + 2.0);
        report.race("particle, 32 bytes", size, "ns/row", || {
            contenders(size, |n| Particle {
                position: vector(n),
                age: n,
                velocity: -vector(n),
                seed: n as u32,
            })
        });
        report.race("decal, 112 bytes with padding", size, "ns/row", || {
            contenders(size, |n| Decal {
                basis: Mat3::from_diagonal(vector(n)),
                corners: [vector(n), -vector(n)],
                uv: Vec2::splat(n),
                tint: vector(n).extend(1.0),
            })
        });
        report.race("matrix, 64 bytes", size, "ns/row", || {
            contenders(size, |n| Pose { matrix: Mat4::from_translation(vector(n)) })
        });
    }
}

fn contenders<C>(size: usize, row: impl Fn(f32) -> C) -> Vec<Contender<'static>>
where
    C: Component + Clone + ShaderSize + encase::internal::WriteInto,
{
    let rows: Vec<C> = (0..size).map(|index| row(index as f32)).collect();
    let len = size * C::SHADER_SIZE.get() as usize / 4;
    let digest = |words: &[u32]| {
        words.iter().fold(0u64, |hash, &word| hash.wrapping_mul(31).wrapping_add(word.into()))
    };

    let (mut world, mut words) = (World::new(), vec![0u32; len]);
    world.spawn_batch(rows.iter().cloned());
    let ours = move |watch: &mut Stopwatch| {
        watch.time(|| world.pack::<C>(&mut words));
        digest(&words)
    };
    let mut words = vec![0u32; len];
    let encase = move |watch: &mut Stopwatch| {
        watch.time(|| {
            StorageBuffer::new(bytemuck::cast_slice_mut::<_, u8>(&mut words))
                .write(rows.as_slice())
                .unwrap()
        });
        digest(&words)
    };
    vec![(OURS, Box::new(ours)), ("encase", Box::new(encase))]
}
