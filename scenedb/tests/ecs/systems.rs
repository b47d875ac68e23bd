use std::time::Duration;

use scenedb::{
    Changes, Commands, Handle, Phase, Plain, Query, Res, ResMut, Scene, Schedule, Stage, Store,
    Time, With, Without, World,
};

use crate::{Num, panic_of, sorted};

#[test]
fn commands_apply_in_order_and_their_handles_work_at_once() {
    let mut world = World::new();
    let [doomed, freed] = [1, 2].map(|n| world.spawn(Num::<0>(n)));
    world.despawn(freed);
    let spawned = world.run(|all: Query<Handle>, mut commands: Commands| {
        let spawned = [0, 1, 2].map(|n| commands.spawn(Num::<0>(n)));
        assert!(spawned.iter().all(|&handle| !all.contains(handle)));
        commands.insert(spawned[0], Plain(spawned[1]));
        commands.remove::<Num<0>>(spawned[1]);
        commands.queue(|store| _ = store.spawn(Num::<0>(9)));
        all.iter().for_each(|handle| commands.despawn(handle));
        commands.insert(doomed, Num::<1>(0));
        spawned
    });
    assert_eq!(world.get::<Plain<Handle>>(spawned[0]), Some(&Plain(spawned[1])));
    assert_eq!(
        (world.len(), sorted(world.query::<&Num<0>>().iter().map(|num| num.0))),
        (4, vec![0, 2, 9])
    );
}

#[test]
fn parameters_may_not_overlap_unless_a_filter_keeps_them_apart() {
    let mut world = World::new();
    world.insert_resource(1u32);
    let messages = [
        panic_of(|| world.run(|_: Query<&mut Num<0>>, _: Query<&Num<0>>| {})),
        panic_of(|| {
            world.run(
                |_: Query<(&mut Num<0>, Option<&Num<1>>)>, _: Query<(&Num<0>, Without<Num<1>>)>| {},
            )
        }),
        panic_of(|| world.run(|_: Res<u32>, _: Option<ResMut<u32>>| {})),
        panic_of(|| world.run(|_: Commands, _: Commands| {})),
    ];
    assert!(messages.iter().all(|message| message.contains("mutably and again")), "{messages:?}");
    assert!(panic_of(|| world.run(|_: Res<u8>| {})).contains("resource `u8`"));

    let [player, _] = [world.spawn((Num::<0>(1), Num::<1>(0))), world.spawn(Num::<0>(5))];
    world.run(
        |players: Query<(&mut Num<0>, With<Num<1>>)>,
         others: Query<(&Num<0>, Without<Num<1>>)>,
         mut total: ResMut<u32>| {
            *total += others.iter().map(|(num, ())| num.0).sum::<u32>();
            players.into_iter().for_each(|(mut num, ())| num.0 = *total);
        },
    );
    assert_eq!((world.get::<Num<0>>(player), world.resource::<u32>()), (Some(&Num(6)), Some(&6)));
    assert_eq!((world.remove_resource::<u32>(), world.resource::<u32>()), (Some(6), None));
}

#[test]
fn a_schedule_runs_its_stages_in_order_with_the_time() {
    fn count(changes: Changes<Num<0>>, mut log: ResMut<Vec<String>>, time: Time) {
        log.push(format!("{} new at {:?}", changes.added().len(), time.elapsed));
    }
    let mut schedule = Schedule::new();
    schedule.add(Stage::SimulateB, "count", count).add(
        Stage::SimulateA,
        "spawn",
        |store: &mut Store, time: Time| {
            store.spawn_batch((0..=time.frame as u32).map(Num::<0>));
        },
    );
    let mut scene = Scene::new();
    scene.simulate().insert_resource(Vec::<String>::new());
    for _ in 0..2 {
        scene
            .simulate()
            .run_schedule(&mut schedule, Duration::from_secs(2))
            .end()
            .unwrap()
            .end()
            .run();
    }
    assert_eq!(scene.resource::<Vec<String>>().unwrap(), &["1 new at 2s", "2 new at 4s"]);
    assert!(schedule.remove("spawn") && schedule.names(Stage::SimulateA).next().is_none());
}

#[test]
fn a_panic_in_a_system_loses_neither_the_world_nor_its_commands() {
    let mut world = World::new();
    let entity = world.spawn(Num::<0>(0));
    panic_of(|| {
        world.run(|nums: Query<&mut Num<0>>, mut commands: Commands| {
            nums.into_iter().for_each(|mut num| num.0 = 1);
            commands.spawn(Num::<0>(2));
            panic!("midway");
        })
    });
    let direct = world.spawn(Num::<0>(3));
    world.run(|_: Time| {});
    assert_eq!(sorted(world.query::<&Num<0>>().iter().map(|num| num.0)), [1, 2, 3]);
    assert!(world.contains(entity) && world.contains(direct));
}

#[test]
fn only_ending_a_phase_advances_a_frame() {
    let mut scene = Scene::new();
    scene.simulate().end();
    assert!(matches!(scene.resume(), Phase::SimulateB(_)));
    _ = scene.simulate().end().end().unwrap();
    assert!(matches!(scene.resume(), Phase::Harvest(_)));
    assert_eq!(scene.frame(), 0);
    scene.simulate();
    assert!(matches!(scene.resume(), Phase::SimulateA(_)));
    assert_eq!(scene.frame(), 1);
}
