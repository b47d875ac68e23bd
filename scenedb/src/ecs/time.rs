//! The clock of the simulation.

use std::time::Duration;

/// The time of the frame being simulated. Systems take it as a parameter.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Time {
    /// The length of this frame.
    pub delta: Duration,
    /// The sum of all frames so far, this one included.
    pub elapsed: Duration,
    /// How many frames came before this one.
    pub frame: u64,
}

impl Time {
    /// The length of this frame in seconds.
    pub fn dt(&self) -> f32 {
        self.delta.as_secs_f32()
    }
}
