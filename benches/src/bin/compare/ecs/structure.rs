//! Spawning, inserting, removing and despawning.

use super::components::*;
use crate::race::{Contender, OURS, Stopwatch};

/// Times spawning into a new world of each library. Room is reserved where a library can.
fn spawning(
    ours: impl Fn(&mut scenedb::World) + 'static,
    hecs: impl Fn(&mut hecs::World) + 'static,
    bevy: impl Fn(&mut bevy_ecs::world::World) + 'static,
) -> Vec<Contender<'static>> {
    let ours = move |watch: &mut Stopwatch| {
        let mut world = scenedb::World::new();
        watch.time(|| {
            ours(&mut world);
            world.compact();
        });
        world.len() as u64 + digest_ours(&world)
    };
    let hecs = move |watch: &mut Stopwatch| {
        let mut world = hecs::World::new();
        watch.time(|| hecs(&mut world));
        u64::from(world.len()) + digest_hecs(&mut world)
    };
    let bevy = move |watch: &mut Stopwatch| {
        let mut world = bevy_ecs::world::World::new();
        let own = world.entities().count_spawned();
        watch.time(|| bevy(&mut world));
        u64::from(world.entities().count_spawned() - own) + digest_bevy(&mut world)
    };
    vec![(OURS, Box::new(ours)), (HECS, Box::new(hecs)), (BEVY, Box::new(bevy))]
}

fn one_by_one<B: Shared>(
    size: usize,
    bundle: impl Fn(usize) -> B + Copy + 'static,
) -> Vec<Contender<'static>> {
    spawning(
        move |world| {
            world.reserve::<B>(size).unwrap();
            (0..size).for_each(|index| _ = world.spawn(bundle(index)));
        },
        move |world| {
            world.reserve::<B>(size as u32);
            (0..size).for_each(|index| _ = world.spawn(bundle(index)));
        },
        move |world| match size_of::<B>() {
            0 => (0..size).for_each(|_| _ = world.spawn_empty()),
            _ => (0..size).for_each(|index| _ = world.spawn(bundle(index))),
        },
    )
}

pub fn spawn_empty(size: usize) -> Vec<Contender<'static>> {
    one_by_one(size, |_| ())
}

pub fn spawn_tuple(size: usize) -> Vec<Contender<'static>> {
    one_by_one(size, four)
}

pub fn spawn_batch(size: usize) -> Vec<Contender<'static>> {
    spawning(
        move |world| _ = world.spawn_batch((0..size).map(four)),
        move |world| _ = world.spawn_batch((0..size).map(four)),
        move |world| _ = world.spawn_batch((0..size).map(four)),
    )
}

pub fn spawn_and_insert(size: usize) -> Vec<Contender<'static>> {
    spawning(
        move |world| {
            world.reserve::<Four>(size).unwrap();
            for (a, b, c, d) in (0..size).map(four) {
                let entity = world.spawn(());
                world
                    .insert(entity, a)
                    .and(world.insert(entity, b))
                    .and(world.insert(entity, c))
                    .and(world.insert(entity, d))
                    .unwrap();
            }
        },
        move |world| {
            world.reserve::<Four>(size as u32);
            for (a, b, c, d) in (0..size).map(four) {
                let entity = world.spawn(());
                let first = world.insert_one(entity, a).and(world.insert_one(entity, b));
                first.and(world.insert_one(entity, c)).and(world.insert_one(entity, d)).unwrap();
            }
        },
        move |world| {
            (0..size).map(four).for_each(|(a, b, c, d)| {
                _ = world.spawn_empty().insert(a).insert(b).insert(c).insert(d)
            })
        },
    )
}

pub fn add_and_remove(size: usize) -> Vec<Contender<'static>> {
    let (Worlds { mut ours, mut hecs, mut bevy }, handles) = Worlds::of(size, moving);
    let ours = move |watch: &mut Stopwatch| {
        let taken: u64 = watch.time(|| {
            handles.0.iter().for_each(|&entity| ours.insert(entity, Number::<0>(1)).unwrap());
            let taken = handles
                .0
                .iter()
                .map(|&entity| u64::from(ours.remove::<Number<0>>(entity).unwrap().0))
                .sum();
            ours.compact();
            taken
        });
        taken + digest_ours(&ours)
    };
    let hecs = move |watch: &mut Stopwatch| {
        let taken: u64 = watch.time(|| {
            handles.1.iter().for_each(|&entity| hecs.insert_one(entity, Number::<0>(1)).unwrap());
            handles
                .1
                .iter()
                .map(|&entity| u64::from(hecs.remove_one::<Number<0>>(entity).unwrap().0))
                .sum()
        });
        taken + digest_hecs(&mut hecs)
    };
    let bevy = move |watch: &mut Stopwatch| {
        let taken: u64 = watch.time(|| {
            handles.2.iter().for_each(|&entity| _ = bevy.entity_mut(entity).insert(Number::<0>(1)));
            handles
                .2
                .iter()
                .map(|&entity| u64::from(bevy.entity_mut(entity).take::<Number<0>>().unwrap().0))
                .sum()
        });
        bevy.clear_trackers();
        taken + digest_bevy(&mut bevy)
    };
    vec![(OURS, Box::new(ours)), (HECS, Box::new(hecs)), (BEVY, Box::new(bevy))]
}

pub fn despawn(size: usize) -> Vec<Contender<'static>> {
    let Worlds { mut ours, mut hecs, mut bevy } = Worlds::default();
    let ours = move |watch: &mut Stopwatch| {
        let handles = ours.spawn_batch((0..size).map(four)).to_vec();
        watch.time(|| {
            let despawned = handles.iter().filter(|&&entity| ours.despawn(entity)).count();
            ours.compact();
            despawned as u64
        })
    };
    let hecs = move |watch: &mut Stopwatch| {
        let handles: Vec<_> = hecs.spawn_batch((0..size).map(four)).collect();
        watch.time(|| handles.iter().filter(|&&entity| hecs.despawn(entity).is_ok()).count() as u64)
    };
    let bevy = move |watch: &mut Stopwatch| {
        let handles: Vec<_> = bevy.spawn_batch((0..size).map(four)).collect();
        bevy.clear_trackers();
        watch.time(|| handles.iter().filter(|&&entity| bevy.despawn(entity)).count() as u64)
    };
    vec![(OURS, Box::new(ours)), (HECS, Box::new(hecs)), (BEVY, Box::new(bevy))]
}
