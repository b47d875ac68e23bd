//! Loops over whole columns. Each library runs both over items and over slices.

use bevy_ecs::component::Component as BevyComponent;
use scenedb::SceneStore;
use scenedb::glam::{Mat4, Vec3};

use super::components::*;
use crate::race::{Contender, OURS, Stopwatch};

/// A contender that runs `work` on `world`, untimed once to warm the caches, and then timed.
fn warmed<W: 'static>(
    name: &'static str,
    mut world: W,
    mut work: impl FnMut(&mut W) -> u32 + 'static,
    digest: impl Fn(&mut W) -> u64 + 'static,
) -> Contender<'static> {
    let round = move |watch: &mut Stopwatch| {
        Stopwatch::default().time(|| work(&mut world));
        u64::from(watch.time(|| work(&mut world))) + digest(&mut world)
    };
    (name, Box::new(round))
}

/// A contender that writes positions.
macro_rules! moves {
    (ours, $worlds:expr, |$world:ident| $work:expr) => { moves!(@ OURS, $worlds.ours, $world, $work, |world| digest_ours(world)) };
    (hecs, $worlds:expr, |$world:ident| $work:expr) => { moves!(@ HECS, $worlds.hecs, $world, $work, digest_hecs) };
    (bevy, $worlds:expr, |$world:ident| $work:expr) => { moves!(@ BEVY, $worlds.bevy, $world, $work, digest_bevy) };
    (@ $name:expr, $value:expr, $world:ident, $work:expr, $digest:expr) => {
        warmed($name, $value, move |$world| { $work; 0 }, $digest)
    };
}

#[inline(always)]
fn add(positions: &mut [Position], velocities: &[Velocity]) {
    positions.iter_mut().zip(velocities).for_each(|(position, velocity)| position.0 += velocity.0);
}

fn integrating(worlds: impl Fn() -> Worlds) -> Vec<Contender<'static>> {
    let (mut items, mut slices) = (worlds(), worlds());
    let mut by_item = items.bevy.query::<(&mut Position, &Velocity)>();
    let mut by_slice = slices.bevy.query::<(&mut Position, &Velocity)>();
    vec![
        moves!(ours, items, |world| world
            .query_mut::<(&mut Position, &Velocity)>()
            .for_each(|(mut p, v)| p.0 += v.0)),
        moves!(ours, slices, |world| world
            .query_mut::<(&mut Position, &Velocity)>()
            .for_each_slice(|(mut p, v)| add(&mut p, v))),
        moves!(hecs, items, |world| world
            .query_mut::<(&mut Position, &Velocity)>()
            .into_iter()
            .for_each(|(p, v)| p.0 += v.0)),
        moves!(hecs, slices, |world| for archetype in world.archetypes() {
            if let (Some(mut p), Some(v)) =
                (archetype.get::<&mut Position>(), archetype.get::<&Velocity>())
            {
                add(&mut p, &v);
            }
        }),
        moves!(bevy, items, |world| by_item.iter_mut(world).for_each(|(mut p, v)| p.0 += v.0)),
        moves!(bevy, slices, |world| by_slice
            .contiguous_iter_mut(world)
            .unwrap()
            .for_each(|(mut p, v)| add(&mut p, v))),
    ]
}

pub fn integrate(size: usize) -> Vec<Contender<'static>> {
    integrating(|| Worlds::of(size, moving).0)
}

pub fn integrate_fragmented(size: usize) -> Vec<Contender<'static>> {
    integrating(|| {
        let mut worlds = Worlds::default();
        macro_rules! archetypes {
            ($($n:literal)*) => {$(
                worlds.spawn((size + 25 - $n).div_euclid(26), |index| (moving(index).0, moving(index).1, Number::<$n>(0)));
            )*};
        }
        archetypes!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25);
        worlds
    })
}

pub fn plain_loop(size: usize) -> Vec<Contender<'static>> {
    let mut worlds = Worlds::of(size, moving).0;
    let mut query = worlds.bevy.query::<(&mut Position, &Velocity)>();
    vec![
        moves!(ours, worlds, |world| for (mut p, v) in
            world.query_mut::<(&mut Position, &Velocity)>()
        {
            p.0 += v.0;
        }),
        moves!(
            hecs,
            worlds,
            |world| for (p, v) in world.query_mut::<(&mut Position, &Velocity)>() {
                p.0 += v.0;
            }
        ),
        moves!(bevy, worlds, |world| for (mut p, v) in query.iter_mut(world) {
            p.0 += v.0;
        }),
    ]
}

type Eight<'a> = (
    &'a Number<0>,
    &'a Number<1>,
    &'a Number<2>,
    &'a Number<3>,
    &'a Number<4>,
    &'a Number<5>,
    &'a Number<6>,
    &'a Number<7>,
);

#[inline(always)]
fn sum(total: u32, (a, b, c, d, e, f, g, h): Eight<'_>) -> u32 {
    total.wrapping_add(a.0 + b.0 + c.0 + d.0 + e.0 + f.0 + g.0 + h.0)
}

pub fn read_eight(size: usize) -> Vec<Contender<'static>> {
    let numbers = |index: usize| {
        let n = index as u32;
        (
            Number::<0>(n),
            Number::<1>(n),
            Number::<2>(n),
            Number::<3>(n),
            Number::<4>(n),
            Number::<5>(n),
            Number::<6>(n),
            Number::<7>(n),
        )
    };
    let Worlds { ours, hecs, mut bevy } = Worlds::of(size, numbers).0;
    let mut query = bevy.query::<Eight<'_>>();
    vec![
        warmed(OURS, ours, |world| world.query::<Eight<'_>>().fold(0, sum), |_| 0),
        warmed(HECS, hecs, |world| world.query_mut::<Eight<'_>>().into_iter().fold(0, sum), |_| 0),
        warmed(BEVY, bevy, move |world| query.iter(world).fold(0, sum), |_| 0),
    ]
}

#[derive(Clone, Default, SceneStore, BevyComponent)]
struct Body {
    position: Vec3,
    velocity: Vec3,
    inertia: Mat4,
    contacts: [Vec3; 4],
    mass: f32,
    friction: f32,
}

pub fn wide(size: usize) -> Vec<Contender<'static>> {
    let body = |index| (Body { velocity: moving(index).1.0, ..Body::default() },);
    let Worlds { ours, hecs, mut bevy } = Worlds::of(size, body).0;
    let mut query = bevy.query::<&mut Body>();
    let digest = |position: Vec3| position.element_sum() as u64;
    let step = |body: &mut Body| body.position += body.velocity;
    vec![
        moves!(@ OURS, ours, world, world.query_mut::<&mut Body>().for_each(|mut body| *body.position += *body.velocity), move |world| {
            world.query::<&Body>().iter().map(|body| digest(*body.position)).sum()
        }),
        moves!(@ HECS, hecs, world, world.query_mut::<&mut Body>().into_iter().for_each(step), move |world| {
            world.query_mut::<&Body>().into_iter().map(|body| digest(body.position)).sum()
        }),
        moves!(@ BEVY, bevy, world, query.iter_mut(world).for_each(|mut body| step(&mut body)), move |world| {
            world.query::<&Body>().iter(world).map(|body| digest(body.position)).sum()
        }),
    ]
}
