//! A metallic-roughness renderer on SceneDB's public API.
//!
//! It owns pipelines, a depth buffer and a [`View`](scenedb::View), and no scene state: drop a
//! [`Renderer`] and make another, and nothing is uploaded again.

mod lighting;
mod offscreen;
mod renderer;

pub use lighting::{Lighting, Paint};
pub use offscreen::Offscreen;
pub use renderer::Renderer;
