//! The device, the scene and the frame loop's body, for both the window and headless runs.

use anyhow::Context;
use scenedb::{Camera, Handle, Scene, wgpu};
use scenedb_viewer::Renderer;

use crate::options::Options;
use crate::pick;
use crate::scenes::{self, Show};

pub struct Gpu {
    pub adapter: wgpu::Adapter,
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
}

impl Gpu {
    pub fn instance() -> wgpu::Instance {
        wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env())
    }

    pub fn open(
        instance: &wgpu::Instance,
        surface: Option<&wgpu::Surface<'_>>,
        portable: bool,
    ) -> anyhow::Result<Self> {
        let wanted = wgpu::RequestAdapterOptions {
            power_preference: wgpu::PowerPreference::HighPerformance,
            compatible_surface: surface,
            ..Default::default()
        };
        let adapter = pollster::block_on(instance.request_adapter(&wanted))
            .context("no GPU adapter; `./dev setup` installs a software Vulkan driver")?;
        let descriptor =
            if portable { Default::default() } else { scenedb::device_descriptor(&adapter) };
        let (device, queue) = pollster::block_on(adapter.request_device(&descriptor))?;
        Ok(Self { adapter, device, queue })
    }

    pub fn is_software(&self) -> bool {
        self.adapter.get_info().device_type == wgpu::DeviceType::Cpu
    }
}

pub struct App {
    pub scene: Scene,
    pub show: Show,
    pub renderer: Renderer,
    /// A point of the picture at which the next frame picks an entity.
    pub picking: Option<[f32; 2]>,
    pub picked: Option<Handle>,
}

impl App {
    pub fn new(gpu: &Gpu, options: &Options, format: wgpu::TextureFormat) -> anyhow::Result<Self> {
        let mut scene = Scene::with_gpu(&gpu.device, &gpu.queue)?;
        let show = scenes::build(&mut scene, options, gpu.adapter.get_info().device_type)?;
        let mut renderer = Renderer::new(&gpu.device, format)?;
        renderer.lighting = show.lighting;
        renderer.view.culling = options.cull.into();
        Ok(Self { scene, show, renderer, picking: None, picked: None })
    }

    /// Advances the scene by `dt` seconds and draws it.
    pub fn frame(
        &mut self,
        dt: f32,
        camera: &Camera,
        target: &wgpu::TextureView,
    ) -> anyhow::Result<wgpu::SubmissionIndex> {
        let mut sim = self.scene.simulate();
        (self.show.step)(&mut sim, dt);
        let harvest = sim.end().end()?;
        let submission = self.renderer.render(&harvest, camera, target)?;
        if let Some(point) = self.picking.take() {
            self.picked = pick::pick(&harvest, &camera.ray(point));
            self.picked
                .into_iter()
                .for_each(|picked| println!("{}", pick::describe(&harvest, picked)));
        }
        harvest.end().run();
        Ok(submission)
    }

    pub fn upload_bytes(&self) -> u64 {
        self.scene.gpu().map_or(0, |gpu| gpu.stats().bytes)
    }
}
