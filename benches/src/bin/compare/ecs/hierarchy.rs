//! Transform propagation, beside Bevy's, with its skipping of static trees on.

use bevy_ecs::hierarchy::ChildOf;
use bevy_ecs::schedule::{IntoScheduleConfigs, Schedule};
use bevy_transform::components::{GlobalTransform, Transform as BevyTransform};
use bevy_transform::systems::{
    StaticTransformOptimizations, mark_dirty_trees, propagate_parent_transforms,
};
use scenedb::glam::Vec3;
use scenedb::{LocalTransform, Transform};
use scenedb_benches::{parent_in_forest, sample, spawn_forest};

use crate::race::{Contender, OURS, Stopwatch};

pub fn contenders(size: usize) -> Vec<Contender<'static>> {
    let (mut world, mut rng) = (scenedb::World::new(), fastrand::Rng::with_seed(3));
    let nodes = spawn_forest(&mut world, size);
    let ours = move |watch: &mut Stopwatch| {
        for node in sample(&mut rng, size, size / 100) {
            world.get_mut::<LocalTransform>(nodes[node]).unwrap().translate(Vec3::X);
        }
        watch.time(|| world.propagate_transforms());
        world.query::<&Transform>().iter().map(|transform| transform.translation().x as u64).sum()
    };

    let (mut world, mut rng) = (bevy_ecs::world::World::new(), fastrand::Rng::with_seed(3));
    bevy_tasks::ComputeTaskPool::get_or_init(bevy_tasks::TaskPool::default);
    world.insert_resource(StaticTransformOptimizations::Enabled);
    let nodes: Vec<_> =
        (0..size).map(|_| world.spawn(BevyTransform::from_xyz(1.0, 0.0, 0.0)).id()).collect();
    for (child, parent) in (0..size).filter_map(|node| Some((node, parent_in_forest(node)?))) {
        world.entity_mut(nodes[child]).insert(ChildOf(nodes[parent]));
    }
    let mut schedule = Schedule::default();
    schedule.add_systems((mark_dirty_trees, propagate_parent_transforms).chain());
    schedule.run(&mut world);
    let bevy = move |watch: &mut Stopwatch| {
        for node in sample(&mut rng, size, size / 100) {
            world.get_mut::<BevyTransform>(nodes[node]).unwrap().translation.x += 1.0;
        }
        watch.time(|| schedule.run(&mut world));
        world
            .query::<&GlobalTransform>()
            .iter(&world)
            .map(|transform| transform.translation().x as u64)
            .sum()
    };
    vec![(OURS, Box::new(ours)), ("bevy_transform", Box::new(bevy))]
}
