use std::collections::BTreeMap;

use scenedb::glam::{Quat, Vec3};
use scenedb::{
    ChangeReader, Children, Handle, HierarchyError, LocalTransform, Parent, Transform, World,
};

use crate::sorted;

fn node(world: &mut World, x: f32) -> Handle {
    world.spawn((Transform::IDENTITY, LocalTransform([x, 0.0, 0.0].into())))
}

fn x(world: &World, handle: Handle) -> f32 {
    world.get::<Transform>(handle).unwrap().translation().x
}

#[test]
fn random_edits_keep_links_and_transforms_right() {
    let (mut rng, mut world) = (fastrand::Rng::with_seed(9), World::new());
    let mut parents = BTreeMap::<Handle, Option<Handle>>::new();
    for step in 0..3000 {
        while parents.len() < 60 {
            parents.insert(node(&mut world, 1.0), None);
        }
        let [a, b] = [0; 2].map(|_| *rng.choice(parents.keys()).unwrap());
        let above = |parents: &BTreeMap<_, Option<Handle>>, from| {
            std::iter::successors(Some(from), |h| parents[h]).collect::<Vec<_>>()
        };
        match rng.u8(..12) {
            0..=4 if above(&parents, b).contains(&a) => assert_eq!(
                world.set_parent(a, b),
                Err(HierarchyError::Cycle { child: a, parent: b })
            ),
            0..=4 => {
                world.set_parent(a, b).unwrap();
                parents.insert(a, Some(b));
            }
            5 => assert_eq!(world.remove_parent(a), parents.insert(a, None).unwrap()),
            6 => {
                world.despawn(a);
                parents.remove(&a);
                parents.values_mut().for_each(|parent| _ = parent.take_if(|parent| *parent == a));
            }
            7 if step % 4 == 0 => {
                let below: Vec<_> =
                    parents.keys().copied().filter(|&h| above(&parents, h).contains(&a)).collect();
                assert_eq!(sorted(world.descendants(a).chain([a])), below);
                world.despawn_recursive(a);
                parents.retain(|handle, _| !below.contains(handle));
            }
            8 => {
                world.get_mut::<Transform>(a).unwrap().set_translation(Vec3::X * rng.i8(..) as f32)
            }
            _ => world
                .get_mut::<LocalTransform>(a)
                .unwrap()
                .set_translation(Vec3::X * rng.i8(..) as f32),
        }
        if rng.u8(..4) == 0 {
            world.propagate_transforms();
            assert_eq!(world.len(), parents.len());
            for (&handle, &parent) in &parents {
                let local = world.get::<LocalTransform>(handle).unwrap().translation().x;
                assert_eq!(
                    x(&world, handle),
                    parent.map_or(0.0, |parent| x(&world, parent)) + local,
                    "step {step}"
                );
                assert_eq!(world.get::<Parent>(handle).map(Parent::get), parent);
                let children: Vec<_> = parents
                    .keys()
                    .copied()
                    .filter(|child| parents[child] == Some(handle))
                    .collect();
                assert_eq!(
                    (world.has::<Children>(handle), sorted(world.children(handle))),
                    (!children.is_empty(), children)
                );
            }
        }
    }
}

#[test]
fn a_child_can_be_written_in_either_space() {
    let mut world = World::new();
    let parent = world.spawn(Transform::new([10.0, 0.0, 0.0], Quat::IDENTITY, [2.0; 3]));
    let child = world.spawn(Transform::from([14.0, 0.0, 0.0]));
    world.set_parent(child, parent).unwrap();
    world.get_mut::<Transform>(parent).unwrap().translate(Vec3::X);
    world.propagate_transforms();
    assert_eq!(x(&world, child), 15.0, "it stayed in place, and then followed");

    world.get_mut::<Transform>(child).unwrap().set_translation(Vec3::X * 21.0);
    world.propagate_transforms();
    assert_eq!(
        (x(&world, child), world.get::<LocalTransform>(child).unwrap().translation().x),
        (21.0, 5.0)
    );

    world.get_mut::<LocalTransform>(child).unwrap().set_translation(Vec3::X);
    world.despawn(parent);
    world.propagate_transforms();
    assert_eq!((x(&world, child), world.parent(child)), (13.0, None));
}

#[test]
fn only_changed_subtrees_are_written() {
    let (mut world, mut reader) = (World::new(), ChangeReader::<Transform>::new());
    let [root, left, leaf, right] = [1.0; 4].map(|x| node(&mut world, x));
    [(left, root), (leaf, left), (right, root)]
        .into_iter()
        .for_each(|(child, parent)| world.set_parent(child, parent).unwrap());
    world.propagate_transforms();
    world.changes(&mut reader);

    world.get_mut::<LocalTransform>(left).unwrap().translate(Vec3::X);
    world.propagate_transforms();
    assert_eq!(sorted(world.changes(&mut reader).changed()), [&left, &leaf]);
    world.propagate_transforms();
    assert_eq!(world.changes(&mut reader).changed(), []);
}

#[test]
fn a_chain_of_100_000_works_built_from_either_end() {
    for from_the_top in [true, false] {
        let mut world = World::new();
        let chain: Vec<_> = (0..100_000).map(|_| node(&mut world, 1.0)).collect();
        for link in
            (1..chain.len()).map(|link| if from_the_top { link } else { chain.len() - link })
        {
            world.set_parent(chain[link], chain[link - 1]).unwrap();
        }
        world.propagate_transforms();
        assert_eq!(x(&world, chain[99_999]), 100_000.0);
        assert!(matches!(
            world.set_parent(chain[0], chain[99_999]),
            Err(HierarchyError::Cycle { .. })
        ));
        assert!(world.despawn_recursive(chain[0]) && world.is_empty());
    }
}
