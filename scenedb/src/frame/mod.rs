//! A store with frames, and the phases that a frame goes through.

#[cfg(feature = "gpu")]
mod device;
mod phases;
mod reading;
mod scene;

pub use phases::{
    BoundaryPhase, FrameError, HarvestPhase, Phase, SimulateA, SimulateB, SimulateWitness,
};
pub use scene::Scene;
