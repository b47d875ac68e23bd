//! The phases of a frame. Each holds the scene's one mutable borrow, so misuse does not compile.

use std::ops::{Deref, DerefMut};
use std::time::Duration;

use super::scene::{Progress, Scene};
use crate::ecs::{Schedule, Stage, Store};
use crate::storage::CapacityError;

/// Why a frame could not go on. The scene is whole, and its changes stay pending.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum FrameError {
    /// The host has no room.
    #[error(transparent)]
    Capacity(#[from] CapacityError),
    /// The GPU could not take the changes.
    #[cfg(feature = "gpu")]
    #[error(transparent)]
    Gpu(#[from] crate::gpu::GpuError),
}

/// The first phase of a frame, for gameplay. It dereferences to a writable [`Store`].
pub struct SimulateA<'s>(pub(super) &'s mut Scene);

/// The second phase, for what reacts to gameplay. It dereferences to a writable [`Store`].
pub struct SimulateB<'s>(pub(super) &'s mut Scene);

/// The phase for reading and drawing: the GPU holds exactly what the [`Store`] does. Any number
/// of threads can share it.
#[must_use = "this is the phase to draw in; `end` it to finish the frame"]
pub struct HarvestPhase<'s>(pub(super) &'s mut Scene);

/// The last phase, which tidies up.
#[must_use = "call `run` to finish the frame"]
pub struct BoundaryPhase<'s>(pub(super) &'s mut Scene);

/// Whichever phase a frame is in. See [`Scene::resume`].
#[allow(missing_docs)]
pub enum Phase<'s> {
    SimulateA(SimulateA<'s>),
    SimulateB(SimulateB<'s>),
    Harvest(HarvestPhase<'s>),
    Boundary(BoundaryPhase<'s>),
}

mod sealed {
    pub trait Sealed {}
}

/// A phase that may write: [`SimulateA`] or [`SimulateB`].
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot write to the scene",
    note = "only `SimulateA` and `SimulateB` can; `Scene::simulate` starts the next frame"
)]
pub trait SimulateWitness: sealed::Sealed + DerefMut<Target = Store> {}

impl<'s> SimulateA<'s> {
    /// Propagates transforms, and goes on to the second phase.
    pub fn end(mut self) -> SimulateB<'s> {
        self.propagate_transforms();
        self.0.progress = Progress::SimulateB;
        SimulateB(self.0)
    }

    /// Advances the [`Time`](crate::Time) by `delta`, and runs each stage of `schedule` in its phase.
    pub fn run_schedule(mut self, schedule: &mut Schedule, delta: Duration) -> SimulateB<'s> {
        schedule.advance(&mut self, delta);
        schedule.run_stage(&mut self, Stage::SimulateA);
        let mut second = self.end();
        schedule.run_stage(&mut second, Stage::SimulateB);
        second
    }
}

impl<'s> SimulateB<'s> {
    /// Propagates transforms, and uploads what changed.
    ///
    /// After an error the frame is still being simulated: mend the cause, such as by despawning,
    /// and end it again.
    pub fn end(mut self) -> Result<HarvestPhase<'s>, FrameError> {
        self.propagate_transforms();
        #[cfg(feature = "gpu")]
        if let Some(gpu) = &mut self.0.gpu {
            gpu.sync(&mut self.0.world)?;
        }
        self.refresh_index();
        self.0.progress = Progress::Harvest;
        Ok(HarvestPhase(self.0))
    }
}

impl<'s> HarvestPhase<'s> {
    /// The number of frames before this one.
    pub fn frame(&self) -> u64 {
        self.0.frame
    }

    /// Goes on to the boundary. Submit the commands that read this frame before the next
    /// frame's Simulate ends.
    pub fn end(self) -> BoundaryPhase<'s> {
        self.0.progress = Progress::Boundary;
        BoundaryPhase(self.0)
    }
}

impl BoundaryPhase<'_> {
    /// Compacts the tables and completes the frame. The rows that move ride the next upload.
    pub fn run(self) {
        self.0.world.watch_despawns();
        self.0.world.compact();
        self.0.progress = Progress::SimulateA;
        self.0.frame += 1;
    }
}

macro_rules! readable {
    ($($phase:ident)*) => {$(
        impl Deref for $phase<'_> {
            type Target = Store;

            #[inline(always)]
            fn deref(&self) -> &Store {
                &self.0.world
            }
        }
    )*};
}

macro_rules! writable {
    ($($phase:ident)*) => {$(
        impl DerefMut for $phase<'_> {
            #[inline(always)]
            fn deref_mut(&mut self) -> &mut Store {
                &mut self.0.world
            }
        }

        impl sealed::Sealed for $phase<'_> {}
        impl SimulateWitness for $phase<'_> {}
    )*};
}

readable!(SimulateA SimulateB HarvestPhase);
writable!(SimulateA SimulateB);
