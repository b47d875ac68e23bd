//! What can go wrong on the way to the GPU.

use scenedb_wgsl_gen::{LayoutError, ShaderError};

/// Why the GPU could not do what was asked. The scene is whole, and its changes stay pending.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum GpuError {
    /// A buffer would outgrow the device.
    #[error(
        "`{buffer}` needs {needed} bytes, but the device's `{limit}` is {allowed}; despawn \
         something, or request the device with `scenedb::device_descriptor`"
    )]
    Capacity {
        /// The component or table that does not fit.
        buffer: &'static str,
        /// The size that it would have.
        needed: u64,
        /// The field of `wgpu::Limits` that forbids it.
        limit: &'static str,
        /// That field's value.
        allowed: u64,
    },
    /// The driver refused an allocation.
    #[error("the GPU has no memory for {bytes} bytes of `{buffer}`")]
    OutOfMemory {
        /// What was being allocated.
        buffer: &'static str,
        /// Its size.
        bytes: u64,
    },
    /// A shader would bind more storage buffers than the device allows.
    #[error(
        "{needed} storage buffers are needed, but the device's \
         `max_storage_buffers_per_shader_stage` is {allowed}; bind fewer components, or request \
         the device with `scenedb::device_descriptor`"
    )]
    TooManyBindings {
        /// How many it would bind.
        needed: u32,
        /// The limit.
        allowed: u32,
    },
    /// The device has no compute shaders, as under WebGL.
    #[error("the device cannot run compute shaders of 128 invocations")]
    NoCompute,
    /// The device is gone.
    #[error("the device was lost; call `attach_gpu` with a new one")]
    DeviceLost,
    /// The scene has no GPU, or has another device than this object was made for.
    #[error("the scene is not attached to this device; see `Scene::attach_gpu`")]
    NotAttached,
    /// A shader does not compile.
    #[error(transparent)]
    Shader(#[from] ShaderError),
    /// naga disagrees with a hand-written [`GpuValue::TYPE`](crate::GpuValue::TYPE).
    #[error(transparent)]
    Layout(#[from] LayoutError),
}
