//! Meshes and materials. The CPU keeps every one, so a GPU can be attached at any time.

mod aabb;
mod handles;
mod library;
mod material;
mod mesh;
mod registry;
mod shapes;

pub use aabb::Aabb;
pub use handles::{Instance, MaterialHandle, MeshHandle};
pub use material::{DrawClass, Material};
pub use mesh::{Mesh, MeshClass, MeshData, MeshError, Vertex};
pub use registry::AssetError;

#[cfg(feature = "gpu")]
pub(crate) use library::Assets;
pub(crate) use registry::Registry;
