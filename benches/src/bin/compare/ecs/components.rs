//! Components that all three libraries can store, and worlds filled with them.

use bevy_ecs::component::Component as BevyComponent;
use scenedb::Component;
use scenedb::glam::Vec3;

pub const HECS: &str = "hecs";
pub const BEVY: &str = "bevy_ecs";

#[derive(Clone, Copy, PartialEq, Component, BevyComponent)]
pub struct Position(pub Vec3);

#[derive(Clone, Copy, Component, BevyComponent)]
pub struct Velocity(pub Vec3);

#[derive(Clone, Copy, Component, BevyComponent)]
pub struct Number<const N: usize>(pub u32);

pub type Four = (Position, Velocity, Number<0>, Number<1>);

/// Small whole numbers, which stay exact however often they are added up.
pub fn moving(index: usize) -> (Position, Velocity) {
    (
        Position(Vec3::splat((index % 1000) as f32)),
        Velocity(Vec3::new(1.0, 2.0, (index % 3) as f32)),
    )
}

pub fn four(index: usize) -> Four {
    let (position, velocity) = moving(index);
    (position, velocity, Number(index as u32), Number(1))
}

/// One world of each library.
#[derive(Default)]
pub struct Worlds {
    pub ours: scenedb::World,
    pub hecs: hecs::World,
    pub bevy: bevy_ecs::world::World,
}

/// The handles of the same entities in each of [`Worlds`].
pub type Handles = (Vec<scenedb::Handle>, Vec<hecs::Entity>, Vec<bevy_ecs::entity::Entity>);

pub trait Shared:
    scenedb::Bundle + hecs::Bundle + bevy_ecs::bundle::Bundle<Effect: bevy_ecs::bundle::NoBundleEffect>
{
}

impl<
    B: scenedb::Bundle
        + hecs::Bundle
        + bevy_ecs::bundle::Bundle<Effect: bevy_ecs::bundle::NoBundleEffect>,
> Shared for B
{
}

impl Worlds {
    pub fn of<B: Shared>(count: usize, bundle: impl Fn(usize) -> B) -> (Self, Handles) {
        let mut worlds = Self::default();
        let handles = worlds.spawn(count, bundle);
        (worlds, handles)
    }

    pub fn spawn<B: Shared>(&mut self, count: usize, bundle: impl Fn(usize) -> B) -> Handles {
        (
            self.ours.spawn_batch((0..count).map(&bundle)).to_vec(),
            self.hecs.spawn_batch((0..count).map(&bundle)).collect(),
            self.bevy.spawn_batch((0..count).map(&bundle)).collect(),
        )
    }
}

pub fn digest<'a>(positions: impl IntoIterator<Item = &'a Position>) -> u64 {
    positions.into_iter().map(|position| 1 + position.0.element_sum() as u64).sum()
}

pub fn digest_ours(world: &scenedb::World) -> u64 {
    digest(world.query::<&Position>())
}

pub fn digest_hecs(world: &mut hecs::World) -> u64 {
    digest(world.query_mut::<&Position>())
}

pub fn digest_bevy(world: &mut bevy_ecs::world::World) -> u64 {
    digest(world.query::<&Position>().iter(world))
}
