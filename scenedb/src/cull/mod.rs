//! Turns a scene into indirect draws on the GPU.

mod camera;
mod counters;
mod draws;
mod shaders;
mod view;

pub use camera::Camera;
pub use counters::CullCounters;
pub use draws::DrawList;
pub use view::{Culling, View};
