use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use scenedb::{CapacityError, Component, Field, Handle, Or, Plain, SceneStore, World};

use crate::{Boid, BoidFields, Num, panic_of};

#[test]
fn a_query_that_would_alias_panics_even_in_an_empty_world() {
    let mut world = World::new();
    let messages = [
        panic_of(|| world.query_mut::<(&Num<0>, &mut Num<0>)>().len()),
        panic_of(|| world.query_mut::<(&mut Num<0>, Option<&mut Num<0>>)>().len()),
        panic_of(|| world.query_mut::<Or<(&mut Num<0>, (Handle, &Num<0>))>>().len()),
        panic_of(|| world.query_mut::<(&Boid, Field<&mut BoidFields::speed>)>().len()),
    ];
    assert!(messages.iter().all(|message| message.contains("mutably and again")), "{messages:?}");
    assert_eq!(world.query::<(&Num<0>, &Num<0>)>().len(), 0);
}

#[test]
fn columns_are_aligned_through_growth_and_migration() {
    #[derive(Component)]
    #[repr(align(64))]
    struct Marker;
    #[derive(Component)]
    #[repr(align(256))]
    struct Wide(u8);

    let mut world = World::new();
    for index in 0..600 {
        let entity = world.spawn((Marker, Wide(index as u8), Plain(0u8)));
        if index % 2 == 0 {
            world.insert(entity, Num::<0>(0)).unwrap();
        }
        assert_eq!(world.get::<Wide>(entity).unwrap().0, index as u8);
    }
    for (handle, marker, wide) in world.query::<(Handle, &Marker, &Wide)>() {
        assert_eq!(
            (std::ptr::from_ref(marker).addr() % 64, std::ptr::from_ref(wide).addr() % 256),
            (0, 0)
        );
        assert_eq!(wide.0, handle.index() as u8);
    }
    world.compact();
    world.query::<&Plain<u8>>().for_each_slice(|bytes| assert_eq!(bytes.as_ptr().addr() % 64, 0));
}

struct Bomb {
    armed: bool,
    drops: Arc<AtomicU32>,
}

impl Drop for Bomb {
    fn drop(&mut self) {
        self.drops.fetch_add(1, Relaxed);
        assert!(!self.armed, "boom");
    }
}

#[derive(SceneStore)]
struct Bombs(Bomb, Bomb);

#[test]
fn a_panicking_destructor_drops_each_value_once_and_spares_the_rest() {
    let ways: [fn(&mut World, Handle, Bombs); 4] = [
        |world, victim, spare| world.insert(victim, spare).unwrap(),
        |world, victim, _spare| _ = world.despawn(victim),
        |world, _, _spare| world.clear(),
        |world, _, _spare| drop(std::mem::take(world)),
    ];
    for (index, way) in ways.into_iter().enumerate() {
        let (mut world, drops) = (World::new(), Arc::new(AtomicU32::new(0)));
        let bombs = |armed| {
            Bombs(Bomb { armed, drops: drops.clone() }, Bomb { armed: false, drops: drops.clone() })
        };
        let [victim, bystander] =
            [true, false].map(|armed| world.spawn((bombs(armed), Num::<0>(7))));
        assert_eq!(panic_of(|| way(&mut world, victim, bombs(false))), "boom");
        assert_eq!(world.get::<Num<0>>(bystander).is_some(), index != 3);
        world.spawn(bombs(false));
        world.compact();
        drop(world);
        assert_eq!(drops.load(Relaxed), 8, "way {index}");
    }
}

#[test]
fn a_panicking_iterator_keeps_what_it_yielded() {
    let mut world = World::new();
    panic_of(|| {
        world.spawn_batch((0..10).map(|n| if n < 4 { crate::boid(n) } else { panic!("dry") })).len()
    });
    assert_eq!(
        world.query::<&Boid>().iter().map(|boid| boid.name.as_str()).collect::<String>(),
        "0123"
    );
}

#[test]
fn a_bundle_with_one_type_twice_is_refused_before_anything_is_stored() {
    let mut world = World::new();
    let entity = world.spawn(Num::<1>(1));
    assert!(panic_of(|| world.spawn((Num::<0>(1), (Num::<0>(2),)))).contains("twice"));
    assert!(panic_of(|| world.insert(entity, (Num::<1>(2), Num::<1>(3)))).contains("twice"));
    assert!(panic_of(|| world.remove::<(Num<1>, Num<1>)>(entity)).contains("twice"));
    assert_eq!((world.len(), world.get::<Num<1>>(entity)), (1, Some(&Num(1))));
}

#[test]
fn forged_and_foreign_handles_touch_nothing() {
    let mut world = World::new();
    let [freed, kept] = [0, 1].map(|n| world.spawn(Num::<0>(n)));
    world.despawn(freed);
    let foreign = World::new().spawn_batch((0..9).map(Num::<0>))[8];
    for handle in [
        freed,
        Handle::INVALID,
        Handle::from_bits(freed.bits() + (1 << 32)),
        Handle::from_bits(u64::MAX),
        foreign,
    ] {
        assert!(
            !world.contains(handle)
                && !world.despawn(handle)
                && world.query::<&Num<0>>().get(handle).is_none()
        );
    }
    assert_eq!((world.len(), world.get::<Num<0>>(kept)), (1, Some(&Num(1))));
}

#[test]
fn reserving_too_much_is_an_error() {
    let mut world = World::new();
    let entity = world.spawn(Num::<0>(1));
    assert_eq!(world.reserve::<Num<0>>(usize::MAX), Err(CapacityError::Entities));
    assert!(matches!(
        world.reserve::<Plain<[u8; 1 << 30]>>(1 << 24),
        Err(CapacityError::Memory { .. })
    ));
    assert_eq!(world.get::<Num<0>>(entity), Some(&Num(1)));
}
