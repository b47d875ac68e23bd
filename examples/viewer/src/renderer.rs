//! The pipelines and the passes.

use scenedb::glam::{Mat3, Vec3};
use scenedb::{
    Camera, DrawClass, GpuError, GpuValue, HarvestPhase, HarvestStaging, Instance, ShaderInterface,
    View, wgpu,
};

use crate::lighting::{Lighting, Paint};

const DEPTH: wgpu::TextureFormat = wgpu::TextureFormat::Depth32Float;

#[derive(Clone, Copy, PartialEq, GpuValue)]
struct Frame {
    lighting: Lighting,
    /// From a point of the screen, with a third coordinate of 1, to its direction in the world.
    rays: Mat3,
    /// The height of a pixel one metre away.
    pixel_angle: f32,
}

/// Draws a scene into a texture. Cameras must have reversed depth.
pub struct Renderer {
    /// The light of the next frame.
    pub lighting: Lighting,
    /// The cull, with its settings and counters.
    pub view: View,
    /// If set, the CPU finds the instances in view, and the GPU culls only those.
    pub harvested: Option<HarvestStaging>,
    /// One for each of `DrawClass::ALL`, for scenes without and with `Paint`.
    surfaces: [Vec<wgpu::RenderPipeline>; 2],
    backdrop: wgpu::RenderPipeline,
    frame: wgpu::Buffer,
    frame_group: wgpu::BindGroup,
    depth: Option<wgpu::TextureView>,
}

impl Renderer {
    /// A renderer for targets of `format`, which should be sRGB.
    pub fn new(device: &wgpu::Device, format: wgpu::TextureFormat) -> Result<Self, GpuError> {
        let interface = ShaderInterface::new()
            .group(1)
            .component::<Instance>()
            .component::<Paint>()
            .materials()
            .declare::<Frame>();
        let view = View::new(device, interface)?;
        let module = view.bindings().create_shader("shading.wgsl", include_str!("shading.wgsl"))?;
        let (frame, frame_layout, frame_group) = frame_uniform(device);

        let pipeline =
            |layout: &wgpu::PipelineLayout, vertex, fragment, cull_mode, painted: bool| {
                let constants = &[("PAINTED", f64::from(painted))];
                let options = wgpu::PipelineCompilationOptions { constants, ..Default::default() };
                device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
                    label: Some(vertex),
                    layout: Some(layout),
                    vertex: wgpu::VertexState {
                        module: &module,
                        entry_point: Some(vertex),
                        compilation_options: options.clone(),
                        buffers: &[],
                    },
                    fragment: Some(wgpu::FragmentState {
                        module: &module,
                        entry_point: Some(fragment),
                        compilation_options: options,
                        targets: &[Some(format.into())],
                    }),
                    primitive: wgpu::PrimitiveState { cull_mode, ..Default::default() },
                    depth_stencil: Some(wgpu::DepthStencilState {
                        format: DEPTH,
                        depth_write_enabled: Some(true),
                        depth_compare: Some(wgpu::CompareFunction::GreaterEqual),
                        stencil: Default::default(),
                        bias: Default::default(),
                    }),
                    multisample: Default::default(),
                    multiview_mask: None,
                    cache: None,
                })
            };
        let with_scene = view.bindings().pipeline_layout(&[&frame_layout]);
        let without_scene = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            bind_group_layouts: &[Some(&frame_layout)],
            ..Default::default()
        });
        let surfaces = |painted| {
            let faces = DrawClass::ALL
                .iter()
                .map(|class| (!class.double_sided).then_some(wgpu::Face::Back));
            faces.map(|culled| pipeline(&with_scene, "surface", "shade", culled, painted)).collect()
        };
        Ok(Self {
            lighting: Lighting::STUDIO,
            surfaces: [false, true].map(surfaces),
            backdrop: pipeline(&without_scene, "backdrop", "shade_backdrop", None, false),
            view,
            frame,
            frame_group,
            depth: None,
            harvested: None,
        })
    }

    /// Culls, draws and submits one frame.
    pub fn render(
        &mut self,
        harvest: &HarvestPhase<'_>,
        camera: &Camera,
        target: &wgpu::TextureView,
    ) -> Result<wgpu::SubmissionIndex, GpuError> {
        let (device, queue) = (harvest.gpu()?.device(), harvest.gpu()?.queue());
        let size = target.texture().size();
        self.write_frame(queue, camera, size.height);
        self.view.thinning = Some([size.width, size.height]);
        let depth = self.depth.take().filter(|depth| depth.texture().size() == size);
        let depth =
            self.depth.insert(depth.unwrap_or_else(|| {
                attachment(device, size, DEPTH).create_view(&Default::default())
            }));

        let mut encoder = device.create_command_encoder(&Default::default());
        if let Some(staging) = &mut self.harvested {
            harvest.harvest_view(&camera.frustum(), staging);
            self.view.cull_harvested(harvest, staging, camera, &mut encoder)?;
        } else {
            self.view.cull(harvest, camera, &mut encoder)?;
        }
        let [r, g, b] = self.lighting.horizon.to_array().map(f64::from);
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view: target,
                depth_slice: None,
                resolve_target: None,
                ops: wgpu::Operations {
                    load: wgpu::LoadOp::Clear(wgpu::Color { r, g, b, a: 1.0 }),
                    store: wgpu::StoreOp::Store,
                },
            })],
            depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
                view: depth,
                depth_ops: Some(wgpu::Operations {
                    load: wgpu::LoadOp::Clear(0.0),
                    store: wgpu::StoreOp::Discard,
                }),
                stencil_ops: None,
            }),
            ..Default::default()
        });
        pass.set_bind_group(0, &self.frame_group, &[]);
        let surfaces = &self.surfaces[usize::from(!harvest.query::<&Paint>().is_empty())];
        for class in self.view.draws().classes() {
            pass.set_pipeline(&surfaces[class.index()]);
            self.view.draws().draw_class(&mut pass, class);
        }
        if self.lighting.haze > 0.0 {
            pass.set_pipeline(&self.backdrop);
            pass.draw(0..3, 0..1);
        }
        drop(pass);
        Ok(queue.submit([encoder.finish()]))
    }

    fn write_frame(&self, queue: &wgpu::Queue, camera: &Camera, height: u32) {
        let lens = Vec3::new(camera.projection.x_axis.x, camera.projection.y_axis.y, -1.0).recip();
        let rays = Mat3::from_mat4(camera.view).transpose() * Mat3::from_diagonal(lens);
        let mut words = [0; Frame::TYPE.stride() / 4];
        Frame { lighting: self.lighting, rays, pixel_angle: 2.0 * lens.y / height as f32 }
            .pack(&mut words);
        queue.write_buffer(&self.frame, 0, bytemuck::cast_slice(&words));
    }
}

fn frame_uniform(device: &wgpu::Device) -> (wgpu::Buffer, wgpu::BindGroupLayout, wgpu::BindGroup) {
    let buffer = device.create_buffer(&wgpu::BufferDescriptor {
        label: Some("frame"),
        size: Frame::TYPE.stride() as u64,
        usage: wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST,
        mapped_at_creation: false,
    });
    let ty = wgpu::BindingType::Buffer {
        ty: wgpu::BufferBindingType::Uniform,
        has_dynamic_offset: false,
        min_binding_size: None,
    };
    let entries = [wgpu::BindGroupLayoutEntry {
        binding: 0,
        visibility: wgpu::ShaderStages::VERTEX_FRAGMENT,
        ty,
        count: None,
    }];
    let layout = device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
        label: None,
        entries: &entries,
    });
    let entries = [wgpu::BindGroupEntry { binding: 0, resource: buffer.as_entire_binding() }];
    let group = device.create_bind_group(&wgpu::BindGroupDescriptor {
        label: None,
        layout: &layout,
        entries: &entries,
    });
    (buffer, layout, group)
}

pub(crate) fn attachment(
    device: &wgpu::Device,
    size: wgpu::Extent3d,
    format: wgpu::TextureFormat,
) -> wgpu::Texture {
    device.create_texture(&wgpu::TextureDescriptor {
        label: None,
        size,
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::COPY_SRC,
        view_formats: &[],
    })
}
