//! One camera's cull, and the scratch that it needs.

use glam::{UVec2, Vec4};
use wgpu::BufferUsages as Usage;
use wgpu::util::StagingBelt;

use super::camera::Camera;
use super::counters::{COUNTER_WORDS, CounterReader, CullCounters};
use super::draws::{
    DRAW_WORDS, DrawList, Draws, FIRST_DRAW, FIRST_THINNED_DRAW, LISTS, UNIFORM_STRIDE,
};
use super::shaders::{CullParameters, SceneView, cull_interface, thin_interface};
use crate::assets::{DrawClass, Instance, MeshClass};
use crate::frame::HarvestPhase;
use crate::gpu::{BufferId, Gpu, GpuError, SceneBindings, SceneGpuStore, ShaderInterface};
use crate::harvest::HarvestStaging;
use crate::storage::GpuValue;

/// The cull's parameters, and then a `SceneView` for each list of draws and for single triangles.
const UNIFORM_BYTES: u64 = ((2 + LISTS) * UNIFORM_STRIDE) as u64;

/// Which instances a view leaves out. The picture is the same with each.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Culling {
    /// None.
    None,
    /// Those whose bounds are outside the camera's frustum.
    Frustum,
    /// Also, with [`View::thinning`], the triangles of small meshes that other small meshes hide.
    /// This needs a pipeline that discards and blends nothing.
    #[default]
    Occlusion,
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
    /// The target's size in pixels, to also cull meshes of up to 32 triangles one triangle at a
    /// time. Back faces and triangles that cover no pixel centre then never reach the rasteriser,
    /// which is what limits scenes of many small objects.
    ///
    /// The picture stays the same if the pipeline has one sample to a pixel, culls back faces
    /// unless the class is double-sided, and outputs the `clip_position` of `scene_vertex`.
    pub thinning: Option<[u32; 2]>,
    cull_bindings: SceneBindings,
    thin_bindings: SceneBindings,
    draw_bindings: SceneBindings,
    /// `classify`, `arrange` and `place`.
    cull_kernels: [wgpu::ComputePipeline; 3],
    /// `occlude`, `sift` and `emit`.
    thin_kernels: [wgpu::ComputePipeline; 3],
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
        let thin_bindings = SceneBindings::new(device, thin_interface())?;
        let thin_source = concat!(include_str!("thin.wgsl"), include_str!("footprint.wgsl"));
        let gpu = &cull_bindings.gpu;
        Ok(Self {
            culling: Culling::default(),
            thinning: None,
            draw_bindings: SceneBindings::new(device, interface.drawn())?,
            cull_kernels: kernels(
                &cull_bindings,
                include_str!("cull.wgsl"),
                ["classify", "arrange", "place"],
            ),
            thin_kernels: kernels(&thin_bindings, thin_source, ["occlude", "sift", "emit"]),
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
            commands: gpu.buffer(
                "draws",
                4,
                Usage::STORAGE | Usage::COPY_DST | Usage::INDIRECT | Usage::INDEX,
            )?,
            counters: CounterReader::default(),
            counted_draws: device.features().contains(wgpu::Features::MULTI_DRAW_INDIRECT_COUNT),
            draws: DrawList::default(),
            cull_bindings,
            thin_bindings,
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
        self.record(harvest, None, camera, encoder)
    }

    /// Like [`Self::cull`], for only the instances that `staging` lists. Its tokens are uploaded,
    /// and the GPU drops those whose entities have died since they were harvested.
    pub fn cull_harvested(
        &mut self,
        harvest: &HarvestPhase<'_>,
        staging: &HarvestStaging,
        camera: &Camera,
        encoder: &mut wgpu::CommandEncoder,
    ) -> Result<(), GpuError> {
        self.record(harvest, Some(staging), camera, encoder)
    }

    fn record(
        &mut self,
        harvest: &HarvestPhase<'_>,
        staging: Option<&HarvestStaging>,
        camera: &Camera,
        encoder: &mut wgpu::CommandEncoder,
    ) -> Result<(), GpuError> {
        self.draws = DrawList::default();
        let store = harvest.gpu()?;
        let parameters = self.parameters(store, staging, camera);
        let indices = 3 * u64::from(parameters.room) * u64::from(parameters.classes.count_ones());
        self.make_room(
            4 * (u64::from(parameters.rows) + u64::from(parameters.span)),
            4 * (u64::from(parameters.first_index) + indices),
        )?;
        let draw_group = self.draw_bindings.group(store, &[&self.uniforms, &self.work])?.clone();
        encoder.clear_buffer(&self.work, 0, Some(4 * u64::from(parameters.tickets)));
        self.write_inputs(encoder, &parameters, staging, camera)?;
        encoder.clear_buffer(&self.commands, 0, Some(4 * u64::from(parameters.first_index)));
        self.dispatch(store, &parameters, encoder)?;
        self.counters.request(&self.cull_bindings.gpu, encoder, &self.work, harvest.frame())?;

        self.draws = DrawList(store.buffer_by_id(BufferId::INDICES).map(|indices| Draws {
            group_index: self.draw_bindings.interface().group,
            group: draw_group,
            indices: indices.clone(),
            commands: self.commands.clone(),
            mesh_slots: parameters.mesh_slots,
            classes: parameters.classes,
            counted: self.counted_draws,
            thinned: parameters.room > 0,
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

    fn dispatch(
        &mut self,
        store: &SceneGpuStore,
        parameters: &CullParameters,
        encoder: &mut wgpu::CommandEncoder,
    ) -> Result<(), GpuError> {
        let walk = self.cull_bindings.gpu.workgroups(parameters.span / Gpu::WORKGROUP);
        // Only the GPU knows how many small instances are in view. This many workgroups fill it.
        let small = self.cull_bindings.gpu.workgroups((parameters.span / 16).min(8192));
        let own = [&self.uniforms, &self.work, &self.commands];
        let (culling, thinning) =
            (self.cull_bindings.group(store, &own)?, self.thin_bindings.group(store, &own)?);
        let ([classify, arrange, place], [occlude, sift, emit]) =
            (&self.cull_kernels, &self.thin_kernels);
        let steps = [
            (true, classify, culling, walk),
            (parameters.room > 0 && parameters.depths > 0, occlude, thinning, small),
            (parameters.room > 0, sift, thinning, small),
            (parameters.room > 0, emit, thinning, walk.min(small)),
            (true, arrange, culling, 1),
            (true, place, culling, walk),
        ];
        let mut pass = encoder.begin_compute_pass(&wgpu::ComputePassDescriptor {
            label: Some("scenedb cull"),
            timestamp_writes: None,
        });
        for (_, kernel, group, workgroups) in steps.into_iter().filter(|&(needed, ..)| needed) {
            pass.set_pipeline(kernel);
            pass.set_bind_group(0, group, &[0]);
            pass.dispatch_workgroups(workgroups, 1, 1);
        }
        Ok(())
    }

    fn parameters(
        &self,
        store: &SceneGpuStore,
        staging: Option<&HarvestStaging>,
        camera: &Camera,
    ) -> CullParameters {
        let in_use = || DrawClass::ALL.iter().filter(|&&class| store.has_class(class));
        let (span, mesh_slots, classes) = (
            staging.map_or(store.span::<Instance>(), |staging| {
                (staging.len() as u32).next_multiple_of(Gpu::WORKGROUP)
            }),
            store.mesh_slots(),
            in_use().count() as u32,
        );
        let (buckets, lists) = (COUNTER_WORDS as u32, 2 * classes);
        let thinning = self.thinning.filter(|_| self.culling != Culling::None && mesh_slots > 0);
        let (size, words) = (
            UVec2::from(thinning.unwrap_or_default()),
            self.cull_bindings.gpu.largest_buffer() / 4,
        );
        // Everything before the tickets is cleared.
        let tokens = buckets + lists * mesh_slots;
        let depths = tokens + staging.map_or(0, |_| 2 * span);
        let fits =
            |pixels: &u32| u64::from(depths) + u64::from(*pixels) + 3 * u64::from(span) <= words;
        let pixels = size
            .x
            .checked_mul(size.y)
            .filter(fits)
            .filter(|_| self.culling == Culling::Occlusion)
            .unwrap_or(0);
        let tickets = depths + pixels;
        let first_index = FIRST_DRAW + lists * mesh_slots * DRAW_WORDS;
        // Room for two triangles an instance is plenty. What does not fit is drawn whole.
        let spare_words = words.saturating_sub(first_index.into()) as u32;
        let room = (2 * span + (1 << 15)).min(spare_words / 3 / classes.max(1));
        CullParameters {
            planes: match self.culling {
                Culling::None => [Vec4::W; 6],
                Culling::Frustum | Culling::Occlusion => camera.frustum().planes,
            },
            span,
            tokens: staging.map_or(0, |_| tokens),
            mesh_slots,
            classes: in_use().fold(0, |bits, class| bits | 1 << class.index()),
            buckets,
            tickets,
            rows: tickets + 2 * span,
            depths: if pixels > 0 { depths } else { 0 },
            first_thinned_draw: FIRST_THINNED_DRAW,
            first_draw: FIRST_DRAW,
            first_index,
            room: if thinning.is_some() { room } else { 0 },
            double_sided: in_use().zip(0..).fold(0, |bits, (class, position)| {
                bits | u32::from(class.double_sided) << position
            }),
            size: size.as_vec2(),
            clip_from_world: camera.clip_from_world(),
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
                self.thin_bindings.invalidate();
                self.draw_bindings.invalidate();
            }
        }
        Ok(())
    }

    /// The uniforms and tokens go through the encoder, so that a view can cull twice in one
    /// submission.
    fn write_inputs(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        parameters: &CullParameters,
        staging: Option<&HarvestStaging>,
        camera: &Camera,
    ) -> Result<(), GpuError> {
        let mut words = [0; UNIFORM_BYTES as usize / 4];
        let (first, views) = words.split_at_mut(UNIFORM_STRIDE as usize / 4);
        parameters.pack(first);
        let (clip_from_world, eye) = (camera.clip_from_world(), camera.eye());
        for (words, list) in views.chunks_mut(UNIFORM_STRIDE as usize / 4).zip(0..) {
            let thinned = list == LISTS;
            let starts = if thinned {
                parameters.tickets
            } else {
                parameters.buckets + list * parameters.mesh_slots
            };
            SceneView { clip_from_world, eye, starts, thinned }.pack(words);
        }
        stage(&mut self.belt, encoder, &self.uniforms, 0, &words)?;
        let mut next = parameters.tokens;
        for (staging, &class) in staging.into_iter().cycle().zip(MeshClass::ALL) {
            stage(&mut self.belt, encoder, &self.work, next, staging.tokens(class))?;
            stage(
                &mut self.belt,
                encoder,
                &self.work,
                next + parameters.span,
                staging.generations(class),
            )?;
            next += staging.tokens(class).len() as u32;
        }
        self.belt.finish_and_recall_on_submit(encoder);
        Ok(())
    }
}

fn kernels<const N: usize>(
    bindings: &SceneBindings,
    source: &str,
    entries: [&str; N],
) -> [wgpu::ComputePipeline; N] {
    let module = bindings.gpu.shader(entries[0], &bindings.interface().compose(source));
    let layout = bindings.pipeline_layout(&[]);
    entries.map(|entry| bindings.gpu.kernel(&module, Some(&layout), entry))
}

/// Records a copy of `words` to the word `to` of `target`.
fn stage(
    belt: &mut StagingBelt,
    encoder: &mut wgpu::CommandEncoder,
    target: &wgpu::Buffer,
    to: u32,
    words: &[u32],
) -> Result<(), GpuError> {
    let bytes = size_of_val(words) as u64;
    // A belt keeps every chunk that it makes, so they come in few sizes.
    let Some(size) = wgpu::BufferSize::new(bytes.next_power_of_two()).filter(|_| bytes > 0) else {
        return Ok(());
    };
    let staged = belt.allocate(size, wgpu::BufferSize::MIN);
    let mut view = staged.get_mapped_range_mut().map_err(|_| GpuError::DeviceLost)?;
    view.slice(..bytes as usize).copy_from_slice(bytemuck::cast_slice(words));
    encoder.copy_buffer_to_buffer(
        staged.buffer(),
        staged.offset(),
        target,
        4 * u64::from(to),
        bytes,
    );
    Ok(())
}
