//! Named systems that run in order.

use std::borrow::Cow;
use std::time::Duration;

use super::store::Store;
use super::system::System;
use super::time::Time;

/// The two halves of a frame's simulation. Transforms are propagated after each.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    /// Gameplay.
    SimulateA,
    /// What reacts to gameplay and needs its world transforms, such as physics and cameras.
    SimulateB,
}

/// Systems that run once a frame, in the order that they were added.
///
/// ```
/// use std::time::Duration;
/// use scenedb::{Query, Schedule, Stage, Time, Transform, World};
///
/// fn fall(mut transforms: Query<&mut Transform>, time: Time) {
///     transforms.for_each(|mut transform| transform.translate([0.0, -time.dt(), 0.0]));
/// }
///
/// let mut schedule = Schedule::new();
/// schedule.add(Stage::SimulateA, "fall", fall);
///
/// let mut world = World::new();
/// let stone = world.spawn(Transform::IDENTITY);
/// schedule.run(&mut world, Duration::from_secs(2));
/// assert_eq!(world.get::<Transform>(stone).unwrap().translation().y, -2.0);
/// ```
#[derive(Default)]
pub struct Schedule {
    systems: Vec<Entry>,
    latest: Option<Time>,
}

struct Entry {
    stage: Stage,
    name: Cow<'static, str>,
    run: Box<dyn FnMut(&mut Store) + Send>,
}

impl Schedule {
    /// A schedule with no systems.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a system at the end of its stage.
    pub fn add<Marker, S>(
        &mut self,
        stage: Stage,
        name: impl Into<Cow<'static, str>>,
        mut system: S,
    ) -> &mut Self
    where
        S: System<Marker, Output = ()> + Send + 'static,
    {
        let mut state = S::State::default();
        let run = Box::new(move |store: &mut Store| system.run(&mut state, store));
        self.systems.push(Entry { stage, name: name.into(), run });
        self
    }

    /// Removes the systems called `name`, and returns whether there were any.
    pub fn remove(&mut self, name: &str) -> bool {
        self.systems.extract_if(.., |entry| entry.name == name).count() > 0
    }

    /// The names of a stage's systems, in order.
    pub fn names(&self, stage: Stage) -> impl Iterator<Item = &str> {
        self.systems.iter().filter(move |entry| entry.stage == stage).map(|entry| &*entry.name)
    }

    /// Advances the [`Time`] by `delta` and runs both stages.
    ///
    /// For a scene, [`SimulateA::run_schedule`](crate::SimulateA::run_schedule) does this in step
    /// with the phases.
    pub fn run(&mut self, store: &mut Store, delta: Duration) {
        self.advance(store, delta);
        for stage in [Stage::SimulateA, Stage::SimulateB] {
            self.run_stage(store, stage);
            store.propagate_transforms();
        }
    }

    pub(crate) fn advance(&mut self, store: &mut Store, delta: Duration) {
        let (elapsed, frame) =
            self.latest.map_or((delta, 0), |time| (time.elapsed + delta, time.frame + 1));
        store.insert_resource(*self.latest.insert(Time { delta, elapsed, frame }));
    }

    pub(crate) fn run_stage(&mut self, store: &mut Store, stage: Stage) {
        self.systems
            .iter_mut()
            .filter(|entry| entry.stage == stage)
            .for_each(|entry| (entry.run)(store));
    }
}
