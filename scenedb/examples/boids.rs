//! A struct with `#[gpu]` fields is changed by a query, and read by a shader through generated
//! WGSL. Flies a flock for five seconds, and writes `boids.png`.

use std::error::Error;

use scenedb::glam::Vec3;
use scenedb::{
    Camera, Handle, Instance, MeshData, Query, Scene, SceneStore, ShaderInterface, Spatial,
    Transform, View, wgpu,
};

#[derive(SceneStore)]
struct Boid {
    /// Uploaded whenever it is written.
    #[gpu]
    tint: Vec3,
    /// Uploaded when the boid is spawned.
    #[gpu(Once)]
    seed: u32,
    /// Stays on the CPU.
    velocity: Vec3,
}

// `Boid`, `boid_at` and `scene_vertex` are generated.
const SHADER: &str = "
struct Out { @builtin(position) clip: vec4f, @location(0) color: vec3f }

@vertex fn vertex(@builtin(vertex_index) index: u32, @builtin(instance_index) instance: u32) -> Out {
    let vertex = scene_vertex(index, instance);
    let boid = boid_at(vertex.row);
    let light = 0.55 + 0.3 * vertex.normal.y + 0.15 * f32(boid.seed % 3u);
    return Out(vertex.clip_position, boid.tint * light);
}

@fragment fn fragment(in: Out) -> @location(0) vec4f { return vec4(in.color, 1.0); }";

const SIZE: wgpu::Extent3d = wgpu::Extent3d { width: 1280, height: 720, depth_or_array_layers: 1 };
const COLOR: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8UnormSrgb;
const DEPTH: wgpu::TextureFormat = wgpu::TextureFormat::Depth32Float;

/// Each boid matches the heading of its nearest neighbours, and is drawn to the middle.
fn fly(movers: Query<(Handle, &mut Transform)>, mut boids: Query<&mut Boid>, spatial: Spatial) {
    let (dt, mut near) = (1.0 / 30.0, Vec::new());
    for (handle, mut transform) in movers {
        spatial.nearest(transform.translation(), 7, &mut near);
        let flock: Vec3 =
            near.iter().filter_map(|hit| Some(*boids.get_mut(hit.handle)?.velocity)).sum();
        let Some(mut boid) = boids.get_mut(handle) else { continue };
        *boid.velocity = (*boid.velocity + (0.1 * flock - 0.4 * transform.translation()) * dt)
            .normalize()
            * 12.0;
        *boid.tint = (*boid.velocity / 24.0 + 0.5).powf(2.0);
        transform.translate(*boid.velocity * dt);
        transform.look_to(*boid.velocity, Vec3::Y);
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let instance = wgpu::Instance::default();
    let adapter = pollster::block_on(instance.request_adapter(&Default::default()))?;
    let (device, queue) =
        pollster::block_on(adapter.request_device(&scenedb::device_descriptor(&adapter)))?;

    let mut scene = Scene::with_gpu(&device, &queue)?;
    let mut sim = scene.simulate();
    let dart = sim.add_mesh(MeshData::cuboid([0.3, 0.1, 0.9]))?;
    let mut rng = fastrand::Rng::with_seed(1);
    let mut random = || Vec3::new(rng.f32(), rng.f32(), rng.f32()) * 2.0 - 1.0;
    for seed in 0..2000 {
        sim.spawn((
            Transform::from(random() * 25.0),
            Instance::new(dart),
            Boid { tint: Vec3::ONE, seed, velocity: random() },
        ));
    }

    let mut view = View::new(&device, ShaderInterface::new().component::<Boid>())?;
    let pipeline = pipeline(&device, &view)?;
    let [color, depth] = [COLOR, DEPTH].map(|format| target(&device, format));
    let camera = Camera::perspective([0.0, 25.0, 60.0], Vec3::ZERO, 0.8, 16.0 / 9.0, 0.1);

    for _ in 0..150 {
        let mut sim = scene.simulate();
        sim.run(fly);
        let harvest = sim.end().end()?; // What changed is uploaded here.

        let mut encoder = device.create_command_encoder(&Default::default());
        view.cull(&harvest, &camera, &mut encoder)?;
        let mut pass = begin_pass(&mut encoder, &color, &depth);
        pass.set_pipeline(&pipeline);
        view.draw(&mut pass);
        drop(pass);
        queue.submit([encoder.finish()]);
        harvest.end().run();
    }
    save(&device, &queue, color.texture(), "boids.png")
}

// The rest is ordinary wgpu.

fn pipeline(device: &wgpu::Device, view: &View) -> Result<wgpu::RenderPipeline, Box<dyn Error>> {
    let module = &view.bindings().create_shader("boids.wgsl", SHADER)?;
    Ok(device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: None,
        layout: Some(&view.bindings().pipeline_layout(&[])),
        vertex: wgpu::VertexState {
            module,
            entry_point: None,
            compilation_options: Default::default(),
            buffers: &[],
        },
        fragment: Some(wgpu::FragmentState {
            module,
            entry_point: None,
            compilation_options: Default::default(),
            targets: &[Some(COLOR.into())],
        }),
        primitive: wgpu::PrimitiveState { cull_mode: Some(wgpu::Face::Back), ..Default::default() },
        depth_stencil: Some(wgpu::DepthStencilState {
            format: DEPTH,
            depth_write_enabled: Some(true),
            depth_compare: Some(wgpu::CompareFunction::Greater),
            stencil: Default::default(),
            bias: Default::default(),
        }),
        multisample: Default::default(),
        multiview_mask: None,
        cache: None,
    }))
}

fn target(device: &wgpu::Device, format: wgpu::TextureFormat) -> wgpu::TextureView {
    let usage = wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::COPY_SRC;
    let (mip_level_count, sample_count, dimension) = (1, 1, wgpu::TextureDimension::D2);
    let descriptor = wgpu::TextureDescriptor {
        label: None,
        size: SIZE,
        mip_level_count,
        sample_count,
        dimension,
        format,
        usage,
        view_formats: &[],
    };
    device.create_texture(&descriptor).create_view(&Default::default())
}

fn begin_pass<'e>(
    encoder: &'e mut wgpu::CommandEncoder,
    color: &wgpu::TextureView,
    depth: &wgpu::TextureView,
) -> wgpu::RenderPass<'e> {
    let ops =
        wgpu::Operations { load: wgpu::LoadOp::Clear(wgpu::Color::BLACK), ..Default::default() };
    encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        color_attachments: &[Some(wgpu::RenderPassColorAttachment {
            view: color,
            depth_slice: None,
            resolve_target: None,
            ops,
        })],
        depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
            view: depth,
            depth_ops: Some(Default::default()),
            stencil_ops: None,
        }),
        ..Default::default()
    })
}

fn save(
    device: &wgpu::Device,
    queue: &wgpu::Queue,
    texture: &wgpu::Texture,
    path: &str,
) -> Result<(), Box<dyn Error>> {
    let (size, usage) = (
        u64::from(4 * SIZE.width * SIZE.height),
        wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST,
    );
    let buffer = &device.create_buffer(&wgpu::BufferDescriptor {
        label: None,
        size,
        usage,
        mapped_at_creation: false,
    });
    let layout =
        wgpu::TexelCopyBufferLayout { bytes_per_row: Some(4 * SIZE.width), ..Default::default() };
    let mut encoder = device.create_command_encoder(&Default::default());
    encoder.copy_texture_to_buffer(
        texture.as_image_copy(),
        wgpu::TexelCopyBufferInfo { buffer, layout },
        SIZE,
    );
    encoder.map_buffer_on_submit(buffer, wgpu::MapMode::Read, .., drop);
    queue.submit([encoder.finish()]);
    device.poll(wgpu::PollType::wait_indefinitely())?;

    let mut png = png::Encoder::new(std::fs::File::create(path)?, SIZE.width, SIZE.height);
    png.set_color(png::ColorType::Rgba);
    png.write_header()?.write_image_data(&buffer.get_mapped_range(..)?)?;
    println!("Wrote {path}");
    Ok(())
}
