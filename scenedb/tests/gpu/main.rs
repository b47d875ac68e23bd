//! The GPU mirror, as shaders see it. These tests fail if there is no adapter.

mod lifetime;
mod limits;
mod mirror;
mod shaders;

use scenedb::glam::Vec3;
use scenedb::{Scene, SceneStore, SyncStats};
use scenedb_test_support::harvest;

#[derive(Clone, SceneStore)]
struct Boid {
    #[gpu]
    tint: Vec3,
    name: String,
    #[gpu(Once)]
    seed: u32,
    #[gpu(DirtyTracked)]
    energy: u16,
}

fn boid(n: u32) -> Boid {
    Boid { tint: Vec3::splat(n as f32), name: n.to_string(), seed: n, energy: n as u16 }
}

/// Uploads, checks that the GPU then equals the CPU, and completes the frame.
#[track_caller]
fn sync(scene: &mut Scene) -> SyncStats {
    let harvest = harvest(scene);
    harvest.audit().unwrap();
    let stats = harvest.gpu().unwrap().stats();
    harvest.end().run();
    stats
}
