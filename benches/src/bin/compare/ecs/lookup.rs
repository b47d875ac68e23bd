//! Reaching a few entities among many.

use bevy_ecs::query::Changed;
use scenedb::ChangeReader;
use scenedb_benches::sample;

use super::components::*;
use crate::race::{Contender, OURS, Stopwatch};

fn bits(position: &Position) -> u64 {
    position.0.x.to_bits().into()
}

pub fn random_get(size: usize) -> Vec<Contender<'static>> {
    fn pick<T: Copy>(handles: &[T]) -> Vec<T> {
        let order = sample(&mut fastrand::Rng::with_seed(1), handles.len(), handles.len());
        order.into_iter().map(|index| handles[index]).collect()
    }
    /// The first run warms the caches.
    fn twice(name: &'static str, mut work: impl FnMut() -> u64 + 'static) -> Contender<'static> {
        (
            name,
            Box::new(move |watch| {
                Stopwatch::default().time(&mut work) ^ watch.time(&mut work).rotate_left(1)
            }),
        )
    }
    let (Worlds { ours, mut hecs, mut bevy }, handles) = Worlds::of(size, moving);
    let handles = (pick(&handles.0), pick(&handles.1), pick(&handles.2));
    let mut query = bevy.query::<&Position>();
    let (second, list) = (Worlds::of(size, moving).0.ours, handles.0.clone());
    vec![
        twice(OURS, move || {
            let mut sum = 0;
            second.query::<&Position>().for_each_of(&list, |position| sum += bits(position));
            sum
        }),
        twice(OURS, move || {
            let view = ours.query::<&Position>();
            handles.0.iter().map(|&entity| bits(view.get(entity).unwrap())).sum()
        }),
        twice(HECS, move || {
            let view = hecs.view_mut::<&Position>();
            handles.1.iter().map(|&entity| bits(view.get(entity).unwrap())).sum()
        }),
        twice(BEVY, move || {
            let view = query.query(&bevy);
            handles.2.iter().map(|&entity| bits(view.get(entity).unwrap())).sum()
        }),
    ]
}

/// hecs has no marks; its change tracker compares copies.
pub fn visit_changed(size: usize) -> Vec<Contender<'static>> {
    let (Worlds { mut ours, mut hecs, mut bevy }, handles) = Worlds::of(size, moving);
    let changing = move || {
        let mut rng = fastrand::Rng::with_seed(2);
        move || sample(&mut rng, size, size / 100)
    };

    let (mut reader, mut next) = (ChangeReader::<Position>::new(), changing());
    ours.changes(&mut reader);
    let ours = move |watch: &mut Stopwatch| {
        next()
            .into_iter()
            .for_each(|index| ours.get_mut::<Position>(handles.0[index]).unwrap().0.x += 1.0);
        watch.time(|| {
            let (changed, mut sum) = (ours.changes(&mut reader).changed(), 0);
            ours.query::<&Position>().for_each_of(changed, |position| sum += bits(position));
            sum
        })
    };

    let (mut tracker, mut next) = (hecs::ChangeTracker::<Position>::new(), changing());
    tracker.track(&mut hecs);
    let hecs = move |watch: &mut Stopwatch| {
        next()
            .into_iter()
            .for_each(|index| hecs.get::<&mut Position>(handles.1[index]).unwrap().0.x += 1.0);
        watch.time(|| {
            tracker.track(&mut hecs).changed().map(|(_, _, position)| bits(position)).sum()
        })
    };

    let (mut query, mut next) = (bevy.query_filtered::<&Position, Changed<Position>>(), changing());
    let bevy = move |watch: &mut Stopwatch| {
        bevy.clear_trackers();
        next()
            .into_iter()
            .for_each(|index| bevy.get_mut::<Position>(handles.2[index]).unwrap().0.x += 1.0);
        watch.time(|| query.iter(&bevy).map(bits).sum())
    };
    vec![(OURS, Box::new(ours)), (HECS, Box::new(hecs)), (BEVY, Box::new(bevy))]
}
