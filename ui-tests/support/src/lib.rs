//! A device and a shader runner for SceneDB's tests.

use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};

use scenedb::wgpu::{self, BufferUsages as Usage};
use scenedb::{HarvestPhase, Scene, SceneBindings, ShaderInterface};

static ADAPTER: LazyLock<wgpu::Adapter> = LazyLock::new(|| {
    let instance =
        wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
    let adapter = pollster::block_on(instance.request_adapter(&Default::default()));
    adapter.expect("GPU tests need an adapter; `./dev setup` installs a software one")
});

static GPU: Mutex<()> = Mutex::new(());

thread_local! {
    /// A test that uses the GPU has it to itself until its thread ends. NVIDIA's driver can stall
    /// when many threads create and destroy devices at once.
    static TURN: MutexGuard<'static, ()> = GPU.lock().unwrap_or_else(PoisonError::into_inner);
}

/// A device of a test's own.
#[allow(missing_docs)]
pub struct Gpu {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
}

impl Gpu {
    /// With no optional features, and WebGPU's default limits.
    #[expect(clippy::new_without_default)]
    pub fn new() -> Self {
        Self::with_limits(wgpu::Limits::default())
    }

    /// With no optional features.
    pub fn with_limits(required_limits: wgpu::Limits) -> Self {
        Self::open(&wgpu::DeviceDescriptor { required_limits, ..Default::default() })
    }

    /// With everything that SceneDB can use.
    pub fn best() -> Self {
        Self::open(&scenedb::device_descriptor(&ADAPTER))
    }

    fn open(descriptor: &wgpu::DeviceDescriptor<'_>) -> Self {
        TURN.with(|_| {});
        let (device, queue) = pollster::block_on(ADAPTER.request_device(descriptor)).unwrap();
        Self { device, queue }
    }

    /// An empty scene on this device.
    pub fn scene(&self) -> Scene {
        Scene::with_gpu(&self.device, &self.queue).unwrap()
    }

    /// Waits for all submitted work.
    pub fn wait(&self) {
        self.device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
    }

    /// Compiles a compute shader whose body can call `put(word)`.
    pub fn probe(&self, interface: ShaderInterface, body: &str) -> Probe<'_> {
        let bindings = SceneBindings::new(&self.device, interface).unwrap();
        let source = format!(
            "@group(1) @binding(0) var<storage, read_write> out: array<u32>;
             fn put(word: u32) {{ out[0] += 1u; out[out[0]] = word; }}
             @compute @workgroup_size(1) fn main() {{ {body} }}"
        );
        let ty = wgpu::BindingType::Buffer {
            ty: wgpu::BufferBindingType::Storage { read_only: false },
            has_dynamic_offset: false,
            min_binding_size: None,
        };
        let entries = [wgpu::BindGroupLayoutEntry {
            binding: 0,
            visibility: wgpu::ShaderStages::COMPUTE,
            ty,
            count: None,
        }];
        let layout = self.device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
            label: None,
            entries: &entries,
        });
        let pipeline = self.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: None,
            layout: Some(&bindings.pipeline_layout(&[&layout])),
            module: &bindings.create_shader("probe.wgsl", &source).unwrap(),
            entry_point: None,
            compilation_options: Default::default(),
            cache: None,
        });
        Probe { gpu: self, bindings, pipeline, layout }
    }

    fn buffer(&self, usage: Usage) -> wgpu::Buffer {
        let size = self.device.limits().max_storage_buffer_binding_size.min(1 << 20);
        self.device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size,
            usage,
            mapped_at_creation: false,
        })
    }
}

/// A shader that reports what it sees of a scene.
pub struct Probe<'a> {
    gpu: &'a Gpu,
    bindings: SceneBindings,
    pipeline: wgpu::ComputePipeline,
    layout: wgpu::BindGroupLayout,
}

impl Probe<'_> {
    /// Runs it once, and returns the words that it `put`.
    pub fn run(&mut self, harvest: &HarvestPhase<'_>) -> Vec<u32> {
        let (out, copy) = (
            self.gpu.buffer(Usage::STORAGE | Usage::COPY_SRC),
            self.gpu.buffer(Usage::MAP_READ | Usage::COPY_DST),
        );
        let entries = [wgpu::BindGroupEntry { binding: 0, resource: out.as_entire_binding() }];
        let group = self.gpu.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &self.layout,
            entries: &entries,
        });
        let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, harvest.bind(&mut self.bindings).unwrap(), &[]);
        pass.set_bind_group(1, &group, &[]);
        pass.dispatch_workgroups(1, 1, 1);
        drop(pass);
        encoder.copy_buffer_to_buffer(&out, 0, &copy, 0, None);
        encoder.map_buffer_on_submit(&copy, wgpu::MapMode::Read, .., Result::unwrap);
        self.gpu.queue.submit([encoder.finish()]);
        self.gpu.wait();
        let view = copy.get_mapped_range(..).unwrap();
        let words: &[u32] = bytemuck::cast_slice(&view);
        words[1..][..words[0] as usize].to_vec()
    }
}

/// Ends the Simulate phases of the current frame.
pub fn harvest(scene: &mut Scene) -> HarvestPhase<'_> {
    scene.simulate().end().end().unwrap()
}
