//! Random operations, against a map of entities.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use scenedb::{ChangeReader, Component, Handle, World};

use crate::{Boid, Num, boid, sorted};

/// The count of its `Arc` is the number of these that have not been dropped.
#[derive(Component)]
struct Owned(u32, #[expect(dead_code)] Arc<()>);

#[derive(Clone, Debug, Default, PartialEq)]
struct Expected {
    num: Option<u32>,
    boid: Option<Boid>,
    owned: Option<u32>,
}

/// A copy of every `Num<0>` that is kept current by change reports alone.
#[derive(Default)]
struct Follower(ChangeReader<Num<0>>, BTreeMap<Handle, u32>);

impl Follower {
    fn check(&mut self, world: &World, model: &BTreeMap<Handle, Expected>) {
        let changes = world.changes(&mut self.0);
        for handle in changes.removed().iter().chain(changes.despawned()) {
            assert!(self.1.remove(handle).is_some(), "{handle:?} was lost twice");
        }
        assert!(changes.despawned().iter().all(|&handle| !world.contains(handle)));
        assert!(changes.added().iter().all(|&handle| self.1.insert(handle, 0).is_none()));
        assert_eq!(BTreeSet::from_iter(changes.changed()).len(), changes.changed().len());
        for &handle in changes.changed() {
            *self.1.get_mut(&handle).unwrap() = world.get::<Num<0>>(handle).unwrap().0;
        }
        assert!(
            self.1
                .iter()
                .map(|(&h, &n)| (h, n))
                .eq(model.iter().filter_map(|(&h, e)| Some((h, e.num?))))
        );
    }
}

#[test]
fn a_world_behaves_like_a_map_of_entities() {
    for seed in 0..6 {
        let (mut rng, mut world, token) =
            (fastrand::Rng::with_seed(seed), World::new(), Arc::new(()));
        let (mut model, mut issued) = (BTreeMap::<Handle, Expected>::new(), vec![Handle::INVALID]);
        let mut followers: [Follower; 3] = Default::default();
        for step in 0..6000u32 {
            let handle = issued[rng.usize(..issued.len())];
            let (entry, owned) = (model.get_mut(&handle), || Owned(step, token.clone()));
            match rng.u8(..if step % 2000 < 1200 { 11 } else { 20 }) {
                0 => {
                    issued.push(world.spawn((Num::<0>(step), boid(step), owned())));
                    let expected =
                        Expected { num: Some(step), boid: Some(boid(step)), owned: Some(step) };
                    assert!(model.insert(issued[issued.len() - 1], expected).is_none());
                }
                1 => {
                    for &new in world
                        .spawn_batch((0..rng.usize(..12)).filter(|_| true).map(|_| Num::<0>(step)))
                    {
                        issued.push(new);
                        model.insert(new, Expected { num: Some(step), ..Expected::default() });
                    }
                }
                2 | 3 => {
                    assert_eq!(
                        world.insert(handle, (owned(), boid(step))).is_ok(),
                        entry.is_some()
                    );
                    entry
                        .into_iter()
                        .for_each(|e| (e.owned, e.boid) = (Some(step), Some(boid(step))));
                }
                4 => {
                    assert_eq!(world.insert(handle, Num::<0>(step)).is_ok(), entry.is_some());
                    entry.into_iter().for_each(|e| e.num = Some(step));
                }
                5 => assert_eq!(world.remove::<Boid>(handle), entry.and_then(|e| e.boid.take())),
                6 => {
                    let expected = entry
                        .filter(|e| e.num.is_some() && e.owned.is_some())
                        .map(|e| (e.num.take(), e.owned.take()));
                    assert_eq!(
                        world
                            .remove::<(Num<0>, Owned)>(handle)
                            .map(|(n, o)| (Some(n.0), Some(o.0))),
                        expected
                    );
                }
                7 => {
                    world.get_mut::<Num<0>>(handle).into_iter().for_each(|mut num| num.0 = step);
                    entry.and_then(|e| e.num.as_mut()).into_iter().for_each(|num| *num = step);
                }
                8 if rng.u8(..20) == 0 => {
                    world.query_mut::<(&mut Num<0>, &Boid)>().for_each(|(mut num, _)| num.0 += 1);
                    model
                        .values_mut()
                        .filter(|e| e.boid.is_some())
                        .filter_map(|e| e.num.as_mut())
                        .for_each(|num| *num += 1);
                }
                8 if rng.u8(..50) == 0 => world.shrink(),
                9 if rng.u8(..10) == 0 => followers[rng.usize(..3)].check(&world, &model),
                8 | 9 => assert_eq!(world.contains(handle), entry.is_some()),
                _ => assert_eq!(world.despawn(handle), model.remove(&handle).is_some()),
            }
            if step % 250 == 0 {
                let all = world.query::<(Handle, Option<&Num<0>>, Option<&Boid>, Option<&Owned>)>();
                let seen = all.iter().map(|(handle, num, boid, owned)| {
                    (
                        handle,
                        Expected {
                            num: num.map(|n| n.0),
                            boid: boid.map(|b| b.get()),
                            owned: owned.map(|o| o.0),
                        },
                    )
                });
                assert_eq!((seen.len(), world.len()), (model.len(), model.len()));
                assert_eq!(seen.collect::<BTreeMap<_, _>>(), model);
                assert_eq!(
                    Arc::strong_count(&token) - 1,
                    model.values().filter(|e| e.owned.is_some()).count()
                );
            }
        }
        assert!(
            sorted(issued).windows(2).all(|pair| pair[0] != pair[1]),
            "a handle was issued twice"
        );
        drop(world);
        assert_eq!(Arc::strong_count(&token), 1);
    }
}
