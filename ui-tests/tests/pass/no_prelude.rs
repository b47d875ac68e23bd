#![no_implicit_prelude]
#![forbid(unsafe_code)]
#![deny(warnings)]

mod engine {
    pub use ::scenedb as db;
}

#[allow(non_camel_case_types, dead_code)]
struct usize;

#[derive(engine::db::GpuValue)]
#[scenedb(crate = crate::engine::db)]
enum Mode {
    On,
}

#[derive(engine::db::SceneStore)]
#[scenedb(crate = "crate::engine::db")]
struct Lamp<T> {
    #[gpu]
    mode: Mode,
    #[gpu(Once)]
    seed: T,
}

#[derive(::scenedb::Component, ::scenedb::GpuValue)]
#[gpu(Once)]
struct Whole(f32);

fn main() {
    let mut world = engine::db::World::new();
    let lamp = world.spawn((Lamp { mode: Mode::On, seed: 3u8 }, Whole(1.0)));
    ::core::assert_eq!(*world.get::<Lamp<u8>>(lamp).unwrap().seed, 3);
}
