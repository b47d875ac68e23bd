//! The device, and its limits.

use std::pin::pin;
use std::task::{Context, Poll, Waker};

use super::error::GpuError;

/// The features and limits worth requesting from `adapter`.
///
/// None is required: SceneDB also runs on `DeviceDescriptor::default()`, with room for about two
/// million transforms.
pub fn device_descriptor(adapter: &wgpu::Adapter) -> wgpu::DeviceDescriptor<'static> {
    wgpu::DeviceDescriptor {
        label: Some("scenedb"),
        required_features: adapter.features() & wgpu::Features::MULTI_DRAW_INDIRECT_COUNT,
        required_limits: adapter.limits(),
        ..Default::default()
    }
}

#[derive(Clone)]
pub(crate) struct Gpu {
    pub(crate) device: wgpu::Device,
    /// The size of the largest buffer that can be bound whole, and the limit that sets it.
    largest: (u64, &'static str),
    max_workgroups: u32,
}

impl Gpu {
    /// The size of every kernel's workgroups, which WebGPU's compatibility mode allows too.
    pub(crate) const WORKGROUP: u32 = 128;

    pub(crate) fn new(device: &wgpu::Device) -> Result<Self, GpuError> {
        let limits = device.limits();
        if limits.max_compute_invocations_per_workgroup < Self::WORKGROUP {
            return Err(GpuError::NoCompute);
        }
        // Shaders count in 32 bits, and some back ends count bytes.
        let binding = (
            limits.max_storage_buffer_binding_size.min(u32::MAX.into()),
            "max_storage_buffer_binding_size",
        );
        let largest = binding.min((limits.max_buffer_size, "max_buffer_size"));
        let largest = if largest.0 == binding.0 { binding } else { largest };
        Ok(Self {
            device: device.clone(),
            largest,
            max_workgroups: limits.max_compute_workgroups_per_dimension,
        })
    }

    pub(crate) fn largest_buffer(&self) -> u64 {
        self.largest.0 / 4 * 4
    }

    /// Fails unless a buffer of `needed` bytes can be bound.
    pub(crate) fn check_size(&self, buffer: &'static str, needed: u64) -> Result<(), GpuError> {
        let (allowed, limit) = self.largest;
        if needed > allowed {
            Err(GpuError::Capacity { buffer, needed, limit, allowed })
        } else {
            Ok(())
        }
    }

    /// The size to give a growing buffer: twice what it had, but within the limit.
    pub(crate) fn grown(&self, size: u64, needed: u64) -> u64 {
        (2 * size).min(self.largest_buffer()).max(needed)
    }

    /// How many workgroups to dispatch for `wanted`. Kernels loop over the rest.
    pub(crate) fn workgroups(&self, wanted: u32) -> u32 {
        wanted.min(self.max_workgroups)
    }

    /// A buffer that can be written through mapping starts out mapped.
    pub(crate) fn buffer(
        &self,
        name: &'static str,
        size: u64,
        usage: wgpu::BufferUsages,
    ) -> Result<wgpu::Buffer, GpuError> {
        self.check_size(name, size)?;
        let scope = self.device.push_error_scope(wgpu::ErrorFilter::OutOfMemory);
        let mapped_at_creation = usage.contains(wgpu::BufferUsages::MAP_WRITE);
        let buffer = self.device.create_buffer(&wgpu::BufferDescriptor {
            label: Some(name),
            size,
            usage,
            mapped_at_creation,
        });
        // Native back ends answer at once. A browser answers later, by losing the device.
        match pin!(scope.pop()).poll(&mut Context::from_waker(Waker::noop())) {
            Poll::Ready(Some(_)) => Err(GpuError::OutOfMemory { buffer: name, bytes: size }),
            _ => Ok(buffer),
        }
    }

    pub(crate) fn shader(&self, label: &str, source: &str) -> wgpu::ShaderModule {
        let source = wgpu::ShaderSource::Wgsl(source.into());
        self.device
            .create_shader_module(wgpu::ShaderModuleDescriptor { label: Some(label), source })
    }

    pub(crate) fn kernel(
        &self,
        module: &wgpu::ShaderModule,
        layout: Option<&wgpu::PipelineLayout>,
        entry: &str,
    ) -> wgpu::ComputePipeline {
        self.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: Some(entry),
            layout,
            module,
            entry_point: Some(entry),
            compilation_options: Default::default(),
            cache: None,
        })
    }

    /// Binds `resources` to consecutive bindings from 0.
    pub(crate) fn bind<'a>(
        &self,
        layout: &wgpu::BindGroupLayout,
        resources: impl IntoIterator<Item = wgpu::BindingResource<'a>>,
    ) -> wgpu::BindGroup {
        let entry = |(resource, binding)| wgpu::BindGroupEntry { binding, resource };
        let entries: Vec<_> = resources.into_iter().zip(0..).map(entry).collect();
        self.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: Some("scenedb"),
            layout,
            entries: &entries,
        })
    }
}
