//! Where things are.

mod frustum;

pub use frustum::Frustum;
