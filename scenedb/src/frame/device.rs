//! The parts of a scene and its phases that know the GPU.

use super::phases::HarvestPhase;
use super::scene::Scene;
use crate::gpu::{AuditError, GpuError, SceneBindings, SceneGpuStore};
use crate::storage::{Component, Handle, TypeToken};

impl Scene {
    /// An empty scene that is mirrored on `device`.
    pub fn with_gpu(device: &wgpu::Device, queue: &wgpu::Queue) -> Result<Self, GpuError> {
        let mut scene = Self::new();
        scene.attach_gpu(device, queue)?;
        Ok(scene)
    }

    /// Mirrors the scene on `device`, in place of any device that it had. This is also how to
    /// recover from a lost device. The next frame uploads everything from the CPU's copy.
    ///
    /// A frame that is past Simulate is completed first.
    pub fn attach_gpu(
        &mut self,
        device: &wgpu::Device,
        queue: &wgpu::Queue,
    ) -> Result<(), GpuError> {
        self.gpu = Some(SceneGpuStore::attach(&mut self.simulate(), device, queue)?);
        Ok(())
    }

    /// Drops the mirror. Nothing is lost, as the CPU has it all.
    pub fn detach_gpu(&mut self) {
        self.gpu = None;
        SceneGpuStore::hold_slots(&mut self.world, false);
    }

    /// The mirror, if there is one.
    pub fn gpu(&self) -> Option<&SceneGpuStore> {
        self.gpu.as_ref()
    }
}

impl HarvestPhase<'_> {
    /// The mirror, which is current in this phase.
    pub fn gpu(&self) -> Result<&SceneGpuStore, GpuError> {
        self.0.gpu().ok_or(GpuError::NotAttached)
    }

    /// This frame's bind group. A clone of it can go to a render thread.
    ///
    /// # Panics
    /// If the interface is [`drawn`](crate::ShaderInterface::drawn), since a view binds those.
    pub fn bind<'b>(
        &self,
        bindings: &'b mut SceneBindings,
    ) -> Result<&'b wgpu::BindGroup, GpuError> {
        bindings.group(self.gpu()?, &[])
    }

    /// The row that shaders know an entity by in this frame, if it has a `#[gpu]` component.
    pub fn gpu_row(&self, handle: Handle) -> Option<u32> {
        self.0.gpu()?.row_of(self, handle)
    }

    /// Reads every component back from the GPU, and names the first entity and field that differ.
    /// It waits for the GPU, so it is for tests, and not for browsers.
    ///
    /// A difference means that a `#[gpu]` value was changed through a shared reference, or that
    /// something wrote to the scene's buffers.
    pub fn audit(&self) -> Result<(), AuditError> {
        self.gpu()?.audit(self)
    }

    /// The words that shaders see for one component of one entity. It waits like [`Self::audit`].
    pub fn read_back<C: Component>(&self, handle: Handle) -> Result<Option<Vec<u32>>, GpuError> {
        self.gpu()?.read_back(TypeToken::of::<C>(), handle)
    }
}
