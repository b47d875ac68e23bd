//! The device buffers that a scene owns.

use std::ops::{Index, IndexMut};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use wgpu::BufferUsages as Usage;

use super::device::Gpu;
use super::error::GpuError;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct BufferId(usize);

impl BufferId {
    pub(crate) const DIRECTORY: Self = Self(0);
    pub(crate) const MESHES: Self = Self(1);
    pub(crate) const MATERIALS: Self = Self(2);
    pub(crate) const VERTICES: Self = Self(3);
    pub(crate) const INDICES: Self = Self(4);

    /// The names of the buffers above.
    const FIXED: [&str; 5] = ["directory", "meshes", "materials", "vertices", "indices"];

    pub(super) fn fixed_name(self) -> &'static str {
        Self::FIXED[self.0]
    }
}

pub(super) struct SceneBuffer {
    pub(super) name: &'static str,
    /// `None` until something is stored.
    pub(super) buffer: Option<wgpu::Buffer>,
    /// Where scattered writes wait for their dispatch, bound together with `buffer`.
    pub(super) inbox: Option<(wgpu::Buffer, wgpu::BindGroup)>,
}

impl SceneBuffer {
    pub(super) fn size(&self) -> u64 {
        self.buffer.as_ref().map_or(0, wgpu::Buffer::size)
    }
}

pub(super) struct Buffers {
    list: Vec<SceneBuffer>,
    /// Changes whenever a buffer is replaced. No two stores ever share a value.
    pub(super) version: u64,
}

impl Buffers {
    pub(super) fn new() -> Self {
        let mut buffers = Self { list: Vec::new(), version: next_version() };
        BufferId::FIXED.into_iter().for_each(|name| _ = buffers.add(name));
        buffers
    }

    pub(super) fn add(&mut self, name: &'static str) -> BufferId {
        self.list.push(SceneBuffer { name, buffer: None, inbox: None });
        BufferId(self.list.len() - 1)
    }

    /// Makes a buffer at least `needed` bytes long, keeping its contents.
    pub(super) fn grow(
        &mut self,
        gpu: &Gpu,
        queue: &wgpu::Queue,
        id: BufferId,
        needed: u64,
    ) -> Result<(), GpuError> {
        let entry = &mut self[id];
        if needed <= entry.size() {
            return Ok(());
        }
        let mut usage = Usage::STORAGE | Usage::COPY_DST | Usage::COPY_SRC;
        usage.set(Usage::INDEX, id == BufferId::INDICES);
        let new = gpu.buffer(entry.name, gpu.grown(entry.size(), needed), usage)?;
        if let Some(old) = &entry.buffer {
            let mut encoder = gpu.device.create_command_encoder(&Default::default());
            encoder.copy_buffer_to_buffer(old, 0, &new, 0, old.size());
            queue.submit([encoder.finish()]);
        }
        (entry.buffer, entry.inbox) = (Some(new), None);
        self.version = next_version();
        Ok(())
    }

    pub(super) fn inbox_bytes(&self) -> u64 {
        self.list
            .iter()
            .filter_map(|entry| entry.inbox.as_ref())
            .map(|(inbox, _)| inbox.size())
            .sum()
    }
}

impl Index<BufferId> for Buffers {
    type Output = SceneBuffer;

    fn index(&self, id: BufferId) -> &SceneBuffer {
        &self.list[id.0]
    }
}

impl IndexMut<BufferId> for Buffers {
    fn index_mut(&mut self, id: BufferId) -> &mut SceneBuffer {
        &mut self.list[id.0]
    }
}

fn next_version() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(0);
    NEXT.fetch_add(1, Relaxed)
}
