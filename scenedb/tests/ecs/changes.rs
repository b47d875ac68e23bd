use scenedb::{ChangeReader, Handle, Scene, Store, World};

use crate::{Boid, Num, boid, sorted};

#[test]
fn every_route_to_a_write_is_seen_and_reading_is_not() {
    let routes: [fn(&mut Store, Handle); 7] = [
        |store, bird| *store.get_mut::<Boid>(bird).unwrap().speed = 2.0,
        |store, bird| *store.query_mut::<&mut Boid>().get_mut(bird).unwrap().tint.into_mut() = 2.0,
        |store, _| {
            store.query_mut::<&mut Boid>().into_iter().for_each(|mut boid| boid.name.clear())
        },
        |store, _| store.query_mut::<&mut Boid>().par_for_each(|mut boid| *boid.speed = 2.0),
        |store, _| store.query_mut::<&mut Boid>().for_each_slice(|mut run| run.speed[0] = 2.0),
        |store, bird| store.set_field(bird, "Boid", "speed", 2.0f32).unwrap(),
        |store, bird| store.insert(bird, boid(2)).unwrap(),
    ];
    let (mut world, mut reader) = (World::new(), ChangeReader::<Boid>::new());
    let bird = world.spawn(boid(1));
    assert_eq!(world.changes(&mut reader).added(), [bird]);
    for write in routes {
        world
            .query_mut::<&mut Boid>()
            .for_each(|mut boid| assert!(!boid.speed.set_if_changed(*boid.speed)));
        world.query_mut::<&mut Boid>().for_each_slice(|run| assert_eq!(run.speed.len(), 1));
        world.insert(bird, Num::<0>(0)).unwrap();
        world.remove::<Num<0>>(bird);
        assert_eq!(world.changes(&mut reader).changed(), []);

        write(&mut world, bird);
        let changes = world.changes(&mut reader);
        assert_eq!((changes.changed(), changes.added()), (&[bird][..], &[][..]));
    }
}

#[test]
fn each_of_many_readers_sees_a_change_once_in_any_phase() {
    let mut scene = Scene::new();
    let handles = scene.simulate().spawn_batch((0..3000).map(Num::<0>)).to_vec();
    let mut readers: Vec<_> = (0..12).map(|_| ChangeReader::<Num<0>>::new()).collect();
    readers.iter_mut().for_each(|reader| assert_eq!(scene.changes(reader).added().len(), 3000));

    let mut sim = scene.simulate();
    sim.get_mut::<Num<0>>(handles[2999]).unwrap().0 = 0;
    sim.despawn(handles[5]);
    sim.remove::<Num<0>>(handles[6]);
    let fleeting = sim.spawn(Num::<0>(0));
    sim.despawn(fleeting);
    let expect = |store: &Store, reader: &mut ChangeReader<Num<0>>| {
        let changes = store.changes(reader);
        let lists = [changes.added(), changes.changed(), changes.despawned(), changes.removed()];
        assert_eq!(lists, [&[][..], &[handles[2999]], &[handles[5]], &[handles[6]]]);
        assert_eq!(sorted(store.changes(reader).changed()).len(), 0);
    };
    let (early, late) = readers.split_at_mut(6);
    let harvest = sim.end().end().unwrap();
    std::thread::scope(|scope| {
        early.iter_mut().for_each(|reader| _ = scope.spawn(|| expect(&harvest, reader)))
    });
    harvest.end().run();
    late.iter_mut().for_each(|reader| expect(&scene, reader));
}
