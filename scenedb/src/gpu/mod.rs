//! The GPU mirror, and what shaders need to read it.
//!
//! An upload goes through four steps: `mirror` and `asset_mirror` find room for what changed and
//! list it in a `plan`; the buffers grow to fit; `upload` packs the plan into `staging` memory;
//! and the GPU copies or scatters it into place.

mod asset_mirror;
mod audit;
mod bindings;
mod buffer;
mod device;
mod directory;
mod error;
mod export;
mod interface;
mod mirror;
mod plan;
mod ranges;
mod records;
mod staging;
mod store;
mod upload;

pub use audit::AuditError;
pub use bindings::SceneBindings;
pub use device::device_descriptor;
pub use error::GpuError;
pub use interface::ShaderInterface;
pub use store::SceneGpuStore;
pub use upload::SyncStats;

pub(crate) use buffer::BufferId;
pub(crate) use device::Gpu;
pub(crate) use interface::{MESHES, Section, Slot, SlotKind};
pub(crate) use records::VertexRow;
