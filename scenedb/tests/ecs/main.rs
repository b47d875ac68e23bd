//! The store, through its public API and without a GPU.

mod changes;
mod hierarchy;
mod model;
mod queries;
mod reflection;
mod soundness;
mod spatial;
mod systems;

use std::panic::{AssertUnwindSafe, catch_unwind};

use scenedb::{Component, SceneStore};

#[derive(Clone, Copy, Debug, PartialEq, Component)]
struct Num<const N: usize>(u32);

#[derive(Clone, Debug, PartialEq, SceneStore)]
struct Boid {
    /// Its colour.
    #[gpu]
    tint: f32,
    speed: f32,
    name: String,
}

fn boid(n: u32) -> Boid {
    Boid { tint: n as f32, speed: 1.0, name: n.to_string() }
}

/// The message that `work` panics with.
#[track_caller]
fn panic_of<T>(work: impl FnOnce() -> T) -> String {
    let payload = catch_unwind(AssertUnwindSafe(work)).err().expect("a panic");
    payload
        .downcast_ref::<String>()
        .cloned()
        .or(payload.downcast_ref::<&str>().map(|text| text.to_string()))
        .unwrap()
}

fn sorted<T: Ord>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut items: Vec<T> = items.into_iter().collect();
    items.sort();
    items
}
