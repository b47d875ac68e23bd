//! Turns what a view sees into tokens for the GPU.

mod staging;

pub use staging::HarvestStaging;
