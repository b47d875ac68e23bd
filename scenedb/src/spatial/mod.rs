//! Where things are: one index over all tables.
//!
//! The index is a tree of 16-wide cells. `build` makes one from scratch, `tree` edits it in place,
//! `tracker` feeds it the store's changes, and `search` and `pairs` read it through the kernels of
//! `shapes`. Its shape affects speed, never results.

mod build;
mod cell;
mod frustum;
mod pairs;
mod queries;
mod search;
mod shapes;
#[cfg(test)]
mod tests;
mod tracker;
mod tree;

pub use frustum::Frustum;
pub use queries::{Hit, Spatial};
pub use shapes::{Ray, Shape, Sphere};
pub use tracker::{Layers, LocalBounds};

pub(crate) use cell::{LANES, SpatialCell, append_first};
