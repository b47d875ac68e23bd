//! One camera's cull, and the scratch that it needs.

use glam::Vec4;
use wgpu::BufferUsages as Usage;
use wgpu::util::StagingBelt;

use super::camera::Camera;
use super::counters::{CounterReader, CullCounters};
use super::draws::{DRAW_WORDS, DrawList, Draws, FIRST_DRAW, UNIFORM_STRIDE};
use super::shaders::{CullParameters, SceneView, cull_interface};
use crate::assets::{DrawClass, Instance};
use crate::frame::HarvestPhase;
use crate::gpu::{BufferId, Gpu, GpuError, SceneBindings, SceneGpuStore, ShaderInterface};
use crate::storage::GpuValue;

/// The cull's parameters, and then a `SceneView` for each list of draws.
const UNIFORM_BYTES: u64 = ((1 + FIRST_DRAW) * UNIFORM_STRIDE) as u64;
/// The counters at the start of the work buffer.
const COUNTER_WORDS: u32 = 4;

/// Which instances a view leaves out. The picture is the same with each.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Culling {
    /// None.
    None,
    /// Those whose bounds are outside the camera's frustum.
    #[default]
    Frustum,
}

/// Culls a scene on the GPU into instanced indirect draws, for a pipeline of your own.
///
/// It draws each entity that has a [`Transform`](crate::Transform) and an [`Instance`], at no cost
/// to the CPU for each. It owns only scratch: drop it and nothing of the scene is lost, or make
/// several and they share the scene. Your vertex shader calls `scene_vertex`, and needs no vertex
/// buffers.
pub struct View {
    /// What the next cull leaves out.
    pub culling: Culling,
    cull_bindings: SceneBindings,
    draw_bindings: SceneBindings,
    /// `classify`, `arrange` and `place`.
    kernels: [wgpu::ComputePipeline; 3],
    belt: StagingBelt,
    uniforms: wgpu::Buffer,
    work: wgpu::Buffer,
    commands: wgpu::Buffer,
    counters: CounterReader,
    counted_draws: bool,
    draws: DrawList,
}

impl View {
    /// A view whose shaders read `interface`, and what [`ShaderInterface::drawn`] adds to it.
    pub fn new(device: &wgpu::Device, interface: ShaderInterface) -> Result<Self, GpuError> {
        let cull_bindings = SceneBindings::new(device, cull_interface())?;
        let gpu = &cull_bindings.gpu;
        let module =
            gpu.shader("cull", &cull_bindings.interface().compose(include_str!("cull.wgsl")));
        let layout = cull_bindings.pipeline_layout(&[]);
        Ok(Self {
            culling: Culling::default(),
            draw_bindings: SceneBindings::new(device, interface.drawn())?,
            kernels: ["classify", "arrange", "place"]
                .map(|entry| gpu.kernel(&module, Some(&layout), entry)),
            belt: StagingBelt::new(device.clone(), UNIFORM_BYTES),
            uniforms: gpu.buffer(
                "view uniforms",
                UNIFORM_BYTES,
                Usage::UNIFORM | Usage::COPY_DST,
            )?,
            work: gpu.buffer(
                "visible instances",
                4,
                Usage::STORAGE | Usage::COPY_DST | Usage::COPY_SRC,
            )?,
            commands: gpu.buffer("draws", 4, Usage::STORAGE | Usage::COPY_DST | Usage::INDIRECT)?,
            counters: CounterReader::default(),
            counted_draws: device.features().contains(wgpu::Features::MULTI_DRAW_INDIRECT_COUNT),
            draws: DrawList::default(),
            cull_bindings,
        })
    }

    /// Compiles shaders for this view, and gives the layout for their pipelines. Views of equal
    /// interfaces can share pipelines.
    pub fn bindings(&self) -> &SceneBindings {
        &self.draw_bindings
    }

    /// Records the cull into `encoder`. The scratch grows to hold every instance, so nothing
    /// visible is ever dropped.
    pub fn cull(
        &mut self,
        harvest: &HarvestPhase<'_>,
        camera: &Camera,
        encoder: &mut wgpu::CommandEncoder,
    ) -> Result<(), GpuError> {
        self.draws = DrawList::default();
        let store = harvest.gpu()?;
        let parameters = self.parameters(store, camera);
        let lists = 2 * parameters.classes.count_ones();
        let command_bytes =
            4 * (u64::from(FIRST_DRAW) + u64::from(lists * parameters.mesh_slots * DRAW_WORDS));
        self.make_room(
            4 * (u64::from(parameters.rows) + u64::from(parameters.span)),
            command_bytes,
        )?;
        let draw_group = self.draw_bindings.group(store, &[&self.uniforms, &self.work])?.clone();
        self.write_uniforms(encoder, &parameters, camera)?;

        encoder.clear_buffer(&self.work, 0, Some(4 * u64::from(parameters.tickets)));
        encoder.clear_buffer(&self.commands, 0, Some(command_bytes));
        let walk = self.cull_bindings.gpu.workgroups(parameters.span / Gpu::WORKGROUP);
        let mut pass = encoder.begin_compute_pass(&wgpu::ComputePassDescriptor {
            label: Some("scenedb cull"),
            timestamp_writes: None,
        });
        pass.set_bind_group(
            0,
            self.cull_bindings.group(store, &[&self.uniforms, &self.work, &self.commands])?,
            &[0],
        );
        for (kernel, workgroups) in self.kernels.iter().zip([walk, 1, walk]) {
            pass.set_pipeline(kernel);
            pass.dispatch_workgroups(workgroups, 1, 1);
        }
        drop(pass);
        self.counters.request(&self.cull_bindings.gpu, encoder, &self.work, harvest.frame())?;

        self.draws = DrawList(store.buffer_by_id(BufferId::INDICES).map(|indices| Draws {
            group_index: self.draw_bindings.interface().group,
            group: draw_group,
            indices: indices.clone(),
            commands: self.commands.clone(),
            mesh_slots: parameters.mesh_slots,
            classes: parameters.classes,
            counted: self.counted_draws,
        }));
        Ok(())
    }

    /// Draws what the latest cull let through; see [`DrawList::draw`].
    pub fn draw(&self, pass: &mut wgpu::RenderPass<'_>) {
        self.draws.draw(pass);
    }

    /// The output of the latest cull, to draw class by class or on another thread.
    pub fn draws(&self) -> &DrawList {
        &self.draws
    }

    /// The counters of the latest cull that the GPU is known to have finished. It never waits.
    pub fn counters(&self) -> Option<CullCounters> {
        self.counters.latest()
    }

    fn parameters(&self, store: &SceneGpuStore, camera: &Camera) -> CullParameters {
        let in_use = DrawClass::ALL.iter().filter(|&&class| store.has_class(class));
        let classes = in_use.fold(0u32, |classes, class| classes | 1 << class.index());
        let (span, mesh_slots) = (store.span::<Instance>(), store.mesh_slots());
        let tickets = COUNTER_WORDS + 2 * classes.count_ones() * mesh_slots;
        let planes = match self.culling {
            Culling::None => [Vec4::W; 6],
            Culling::Frustum => camera.frustum().planes,
        };
        let rows = tickets + 2 * span;
        CullParameters {
            planes,
            span,
            mesh_slots,
            classes,
            buckets: COUNTER_WORDS,
            tickets,
            rows,
            first_draw: FIRST_DRAW,
        }
    }

    fn make_room(&mut self, work_bytes: u64, command_bytes: u64) -> Result<(), GpuError> {
        for (buffer, name, bytes) in [
            (&mut self.work, "visible instances", work_bytes),
            (&mut self.commands, "draws", command_bytes),
        ] {
            if buffer.size() < bytes {
                let gpu = &self.cull_bindings.gpu;
                *buffer = gpu.buffer(name, gpu.grown(buffer.size(), bytes), buffer.usage())?;
                self.cull_bindings.invalidate();
                self.draw_bindings.invalidate();
            }
        }
        Ok(())
    }

    /// The uniforms go through the encoder, so that a view can cull twice in one submission.
    fn write_uniforms(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        parameters: &CullParameters,
        camera: &Camera,
    ) -> Result<(), GpuError> {
        let mut words = [0; UNIFORM_BYTES as usize / 4];
        let (first, views) = words.split_at_mut(UNIFORM_STRIDE as usize / 4);
        parameters.pack(first);
        let (clip_from_world, eye) = (camera.clip_from_world(), camera.eye());
        for (words, list) in views.chunks_mut(UNIFORM_STRIDE as usize / 4).zip(0..) {
            SceneView {
                clip_from_world,
                eye,
                starts: parameters.buckets + list * parameters.mesh_slots,
            }
            .pack(words);
        }
        let size = const { wgpu::BufferSize::new(UNIFORM_BYTES).unwrap() };
        let staged = self.belt.allocate(size, wgpu::BufferSize::MIN);
        staged
            .get_mapped_range_mut()
            .map_err(|_| GpuError::DeviceLost)?
            .copy_from_slice(bytemuck::cast_slice(&words));
        encoder.copy_buffer_to_buffer(
            staged.buffer(),
            staged.offset(),
            &self.uniforms,
            0,
            UNIFORM_BYTES,
        );
        self.belt.finish_and_recall_on_submit(encoder);
        Ok(())
    }
}
