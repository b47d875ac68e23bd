use scenedb::{Field, Handle, Or, Plain, With, Without, World};

use crate::{Boid, BoidFields, Num, boid, sorted};

#[test]
fn terms_select_what_they_say() {
    let mut world = World::new();
    let [a, ab, b, none] = [
        world.spawn(Num::<0>(1)),
        world.spawn((Num::<0>(2), Num::<1>(3))),
        world.spawn(Num::<1>(4)),
        world.spawn(()),
    ];
    assert_eq!(sorted(world.query::<Handle>()), [a, ab, b, none]);
    assert_eq!(sorted(world.query::<(Handle, With<Num<0>>, Without<Num<1>>)>()), [(a, (), ())]);
    let either = world
        .query::<Or<(&Num<0>, &Num<1>)>>()
        .into_iter()
        .map(|(x, y)| (x.map(|x| x.0), y.map(|y| y.0)));
    assert_eq!(sorted(either), [(None, Some(4)), (Some(1), None), (Some(2), Some(3))]);
    assert_eq!(world.query::<Option<(&Num<0>, &Num<1>)>>().iter().flatten().count(), 1);
}

#[test]
fn twelve_terms_and_many_component_types_work() {
    let mut world = World::new();
    let entity = world.spawn(());
    macro_rules! insert {
        ($($tens:literal)*; $ones:tt) => { $(insert!(@ $tens $ones);)* };
        (@ $tens:literal [$($one:literal)*]) => { world.insert(entity, ($(Num::<{ 10 * $tens + $one }>(10 * $tens + $one),)*)).unwrap() };
    }
    insert!(0 1 2 3 4 5 6; [0 1 2 3 4 5 6 7 8 9]);
    type Last<'a> = (&'a Num<66>, &'a Num<67>, &'a Num<68>, &'a mut Num<69>);
    let mut query = world.query_mut::<(
        &Num<0>,
        &Num<1>,
        &Num<2>,
        &Num<3>,
        &Num<4>,
        &Num<5>,
        &Num<6>,
        &Num<7>,
        &Num<8>,
        &Num<9>,
        &Num<65>,
        Last,
    )>();
    let item = query.get_mut(entity).unwrap();
    assert_eq!((item.9.0, item.10.0, item.11.3.0), (9, 65, 69));
}

#[test]
fn a_cached_query_follows_new_tables_and_growth() {
    let mut world = World::new();
    for count in 1..200 {
        if count % 2 == 0 {
            world.spawn(Num::<0>(count))
        } else {
            world.spawn((Num::<0>(count), Plain(count)))
        };
        assert_eq!(
            world.query::<&Num<0>>().fold(0, |sum, num| sum + num.0),
            count * (count + 1) / 2
        );
    }
}

#[test]
fn fields_of_one_component_can_be_borrowed_apart() {
    let mut world = World::new();
    let bird = world.spawn(boid(2));
    for (mut tint, speed) in
        world.query_mut::<(Field<&mut BoidFields::tint>, Field<&BoidFields::speed>)>()
    {
        *tint += *speed;
    }
    assert_eq!(world.get::<Boid>(bird).unwrap().get(), Boid { tint: 3.0, ..boid(2) });
    world.get_mut::<Boid>(bird).unwrap().set(boid(7));
    assert_eq!(world.remove(bird), Some(boid(7)));
}

#[test]
fn several_entities_can_be_written_at_once_but_not_one_twice() {
    let mut world = World::new();
    let [a, b, other] =
        [world.spawn(Num::<0>(1)), world.spawn((Num::<0>(2), Num::<1>(0))), world.spawn(())];
    let mut query = world.query_mut::<&mut Num<0>>();
    assert!(query.get_many_mut([a, a]).is_none() && query.get_many_mut([a, other]).is_none());
    let [mut first, mut second] = query.get_many_mut([a, b]).unwrap();
    std::mem::swap(&mut *first, &mut *second);
    let mut seen = Vec::new();
    query.for_each_of(&[b, other, Handle::INVALID, a], |num| seen.push(num.0));
    assert_eq!(seen, [1, 2]);
}

#[test]
fn every_way_to_iterate_visits_each_live_row_once() {
    let mut world = World::new();
    let handles = world.spawn_batch((0..5000).map(|_| boid(0))).to_vec();
    // Too few holes for a mutable query to close them.
    for dead in [0, 63, 64, 65, 1023, 1024, 2500, 4999] {
        world.despawn(handles[dead]);
    }
    let mut query = world.query_mut::<&mut Boid>();
    query.iter_mut().for_each(|mut boid| *boid.tint += 1.0);
    query.for_each(|mut boid| *boid.tint += 1.0);
    query.par_for_each(|mut boid| *boid.tint += 1.0);
    query.for_each_slice(|mut run| run.tint.iter_mut().for_each(|tint| *tint += 1.0));
    query.par_for_each_slice(|mut run| run.tint.iter_mut().for_each(|tint| *tint += 1.0));
    let mut items = query.into_iter();
    for left in (0..4992).rev() {
        assert_eq!((*items.next().unwrap().tint, items.len()), (5.0, left));
    }
    assert!(items.next().is_none());
}
