//! The bind group that matches an interface.

use wgpu::{BindingResource, BufferUsages as Usage, ShaderStages};

use super::device::Gpu;
use super::directory::EMPTY_RECORD;
use super::error::GpuError;
use super::interface::{ShaderInterface, Slot, SlotKind};
use super::store::SceneGpuStore;

/// The layout and the bind group for a [`ShaderInterface`].
///
/// [`HarvestPhase::bind`](crate::HarvestPhase::bind) gives the group for each frame, and makes it
/// anew when the scene's buffers have grown.
pub struct SceneBindings {
    pub(crate) gpu: Gpu,
    interface: ShaderInterface,
    layout: wgpu::BindGroupLayout,
    /// Stands in for a buffer that nothing is stored in yet.
    placeholder: wgpu::Buffer,
    /// The group, and the buffer version that it was made for.
    current: Option<(u64, wgpu::BindGroup)>,
}

impl SceneBindings {
    /// Has naga confirm the layout of every struct, and checks the device's limits.
    pub fn new(device: &wgpu::Device, interface: ShaderInterface) -> Result<Self, GpuError> {
        let gpu = Gpu::new(device)?;
        interface.declarations().verify()?;
        let is_storage = |slot: &Slot| !matches!(slot.kind, SlotKind::Records | SlotKind::Uniform);
        let needed = interface.slots().filter(is_storage).count() as u32;
        let allowed = device.limits().max_storage_buffers_per_shader_stage;
        if needed > allowed {
            return Err(GpuError::TooManyBindings { needed, allowed });
        }
        let entries: Vec<_> =
            interface.slots().zip(0..).map(|(slot, binding)| layout_entry(slot, binding)).collect();
        let layout = device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
            label: Some("scenedb"),
            entries: &entries,
        });
        let widest = interface.slots().map(|slot| slot.element.stride()).fold(256, usize::max);
        let placeholder = gpu.buffer("placeholder", widest as u64, Usage::STORAGE)?;
        Ok(Self { gpu, interface, layout, placeholder, current: None })
    }

    /// What is bound.
    pub fn interface(&self) -> &ShaderInterface {
        &self.interface
    }

    /// The layout of the scene's bind group.
    pub fn layout(&self) -> &wgpu::BindGroupLayout {
        &self.layout
    }

    /// A pipeline layout with the scene's group at its index, and `others` in order around it.
    pub fn pipeline_layout(&self, others: &[&wgpu::BindGroupLayout]) -> wgpu::PipelineLayout {
        let mut groups: Vec<_> = others.iter().copied().map(Some).collect();
        groups.resize(groups.len().max(self.interface.group as usize), None);
        groups.insert(self.interface.group as usize, Some(&self.layout));
        let descriptor = wgpu::PipelineLayoutDescriptor {
            label: Some("scenedb"),
            bind_group_layouts: &groups,
            immediate_size: 0,
        };
        self.gpu.device.create_pipeline_layout(&descriptor)
    }

    /// Compiles `source` together with the generated WGSL. An error names `path` and the line
    /// within `source`.
    pub fn create_shader(&self, path: &str, source: &str) -> Result<wgpu::ShaderModule, GpuError> {
        let source = self.interface.compose(source);
        scenedb_wgsl_gen::validate(path, &source)?;
        Ok(self.gpu.shader(path, &source))
    }

    /// Makes the next group anew, because one of the caller's buffers was replaced.
    pub(crate) fn invalidate(&mut self) {
        self.current = None;
    }

    /// The group for `store`. `own` are the buffers of the slots that the caller supplies.
    pub(crate) fn group(
        &mut self,
        store: &SceneGpuStore,
        own: &[&wgpu::Buffer],
    ) -> Result<&wgpu::BindGroup, GpuError> {
        let current =
            match self.current.take().filter(|(version, _)| *version == store.buffer_version()) {
                Some(current) => current,
                None => (store.buffer_version(), self.create_group(store, own)?),
            };
        Ok(&self.current.insert(current).1)
    }

    fn create_group(
        &self,
        store: &SceneGpuStore,
        own: &[&wgpu::Buffer],
    ) -> Result<wgpu::BindGroup, GpuError> {
        let callers = self
            .interface
            .slots()
            .filter(|slot| matches!(slot.kind, SlotKind::Storage { .. } | SlotKind::Uniform));
        assert!(
            callers.count() == own.len(),
            "an interface that is `drawn` is bound by its `View`"
        );
        if *store.device() != self.gpu.device {
            return Err(GpuError::NotAttached);
        }
        let record = |&token| {
            store.mirror.component(token).map_or(EMPTY_RECORD, |component| component.record)
        };
        let addresses: Vec<u32> = self.interface.components.iter().map(record).collect();
        let records = self.gpu.buffer(
            "records",
            16 * self.interface.record_vectors() as u64,
            Usage::UNIFORM | Usage::COPY_DST,
        )?;
        store.queue().write_buffer(&records, 0, bytemuck::cast_slice(&addresses));

        let scene = |id| store.buffer_by_id(id).unwrap_or(&self.placeholder).as_entire_binding();
        let mut own = own.iter();
        let resource = |slot: Slot| match slot.kind {
            SlotKind::Scene(id) => Some(scene(id)),
            SlotKind::Component(token) => Some(
                store
                    .mirror
                    .component(token)
                    .map_or(self.placeholder.as_entire_binding(), |component| {
                        scene(component.buffer)
                    }),
            ),
            SlotKind::Records => Some(records.as_entire_binding()),
            SlotKind::Storage { .. } => Some(own.next()?.as_entire_binding()),
            SlotKind::Uniform => {
                let size = wgpu::BufferSize::new(slot.element.stride() as u64);
                Some(BindingResource::Buffer(wgpu::BufferBinding {
                    buffer: own.next()?,
                    offset: 0,
                    size,
                }))
            }
        };
        Ok(self.gpu.bind(&self.layout, self.interface.slots().filter_map(resource)))
    }
}

fn layout_entry(slot: Slot, binding: u32) -> wgpu::BindGroupLayoutEntry {
    let writable = slot.kind == SlotKind::Storage { writable: true };
    let ty = match slot.kind {
        SlotKind::Records | SlotKind::Uniform => wgpu::BufferBindingType::Uniform,
        _ => wgpu::BufferBindingType::Storage { read_only: !writable },
    };
    wgpu::BindGroupLayoutEntry {
        binding,
        visibility: if writable {
            ShaderStages::COMPUTE
        } else {
            ShaderStages::VERTEX_FRAGMENT | ShaderStages::COMPUTE
        },
        ty: wgpu::BindingType::Buffer {
            ty,
            has_dynamic_offset: slot.kind == SlotKind::Uniform,
            min_binding_size: None,
        },
        count: None,
    }
}
