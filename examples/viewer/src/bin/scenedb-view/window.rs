//! Runs in a window, with the live figures in its title.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, bail};
use scenedb::wgpu::{self, CurrentSurfaceTexture as Acquired};
use winit::application::ApplicationHandler;
use winit::dpi::PhysicalSize;
use winit::event::{KeyEvent, WindowEvent};
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::keyboard::{Key, NamedKey};
use winit::window::{Window, WindowId};

use crate::app::{App, Gpu};
use crate::fly::Fly;
use crate::options::Options;

pub fn run(events: EventLoop<()>, options: Options) -> anyhow::Result<()> {
    let mut handler = Handler { options, open: None, result: Ok(()) };
    events.run_app(&mut handler)?;
    handler.result
}

struct Handler {
    options: Options,
    open: Option<Open>,
    result: anyhow::Result<()>,
}

impl ApplicationHandler for Handler {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        match Open::new(events, &self.options) {
            Ok(open) => self.open = Some(open),
            Err(error) => {
                self.result = Err(error);
                events.exit();
            }
        }
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(open) = self.open.as_mut().filter(|_| !events.exiting()) else { return };
        match event {
            WindowEvent::CloseRequested
            | WindowEvent::KeyboardInput {
                event: KeyEvent { logical_key: Key::Named(NamedKey::Escape), .. },
                ..
            } => events.exit(),
            WindowEvent::Resized(size) => open.resize(size),
            WindowEvent::RedrawRequested => {
                self.result = open.redraw();
                if self.result.is_err()
                    || self.options.frames.is_some_and(|last| open.app.scene.frame() >= last.into())
                {
                    events.exit();
                }
            }
            other => {
                if let Some(click) = open.fly.handle(&other) {
                    let (width, height) = (open.config.width as f32, open.config.height as f32);
                    open.app.picking =
                        Some([2.0 * click.x / width - 1.0, 1.0 - 2.0 * click.y / height]);
                }
            }
        }
    }

    // The surface has to go while the connection to the display is still there.
    fn exiting(&mut self, _: &ActiveEventLoop) {
        self.open = None;
    }
}

struct Open {
    window: Arc<Window>,
    surface: wgpu::Surface<'static>,
    config: wgpu::SurfaceConfiguration,
    gpu: Gpu,
    app: App,
    fly: Fly,
    started: Instant,
    last_frame: Instant,
    /// When the title was last set, and the frame then.
    last_title: (Instant, u64),
}

impl Open {
    fn new(events: &ActiveEventLoop, options: &Options) -> anyhow::Result<Self> {
        let [width, height] = options.size.unwrap_or([1280, 720]);
        let attributes = Window::default_attributes()
            .with_title("SceneDB")
            .with_inner_size(PhysicalSize::new(width, height));
        let window = Arc::new(events.create_window(attributes)?);
        let instance = Gpu::instance();
        let surface = instance.create_surface(window.clone())?;
        let gpu = Gpu::open(&instance, Some(&surface), options.portable)?;
        let mut config = surface
            .get_default_config(&gpu.adapter, width, height)
            .context("the adapter cannot draw to this window")?;
        config.view_formats = vec![config.format.add_srgb_suffix()];
        config.present_mode = wgpu::PresentMode::AutoVsync;
        let app = App::new(&gpu, options, config.view_formats[0])?;

        let now = Instant::now();
        let mut open = Self {
            window,
            surface,
            config,
            gpu,
            app,
            fly: Fly::default(),
            started: now,
            last_frame: now,
            last_title: (now, 0),
        };
        open.resize(open.window.inner_size());
        Ok(open)
    }

    fn resize(&mut self, size: PhysicalSize<u32>) {
        let largest = self.gpu.device.limits().max_texture_dimension_2d;
        (self.config.width, self.config.height) =
            (size.width.clamp(1, largest), size.height.clamp(1, largest));
        self.surface.configure(&self.gpu.device, &self.config);
        self.window.request_redraw();
    }

    fn redraw(&mut self) -> anyhow::Result<()> {
        self.window.request_redraw();
        let output = match self.surface.get_current_texture() {
            Acquired::Success(output) | Acquired::Suboptimal(output) => output,
            Acquired::Timeout | Acquired::Occluded => return Ok(()),
            Acquired::Outdated => {
                self.resize(self.window.inner_size());
                return Ok(());
            }
            Acquired::Lost | Acquired::Validation => bail!("the window's surface was lost"),
        };
        let dt = std::mem::replace(&mut self.last_frame, Instant::now())
            .elapsed()
            .as_secs_f32()
            .min(0.25);
        let aspect = self.config.width as f32 / self.config.height as f32;
        let scripted = (self.app.show.viewpoint)(self.started.elapsed().as_secs_f32(), aspect);
        let format = Some(self.config.view_formats[0]);
        let target = output
            .texture
            .create_view(&wgpu::TextureViewDescriptor { format, ..Default::default() });
        self.app.frame(dt, &self.fly.advance(scripted, dt).camera(), &target)?;
        self.gpu.queue.present(output);
        self.show_figures();
        Ok(())
    }

    fn show_figures(&mut self) {
        let (elapsed, frames) =
            (self.last_title.0.elapsed(), self.app.scene.frame() - self.last_title.1);
        if elapsed >= Duration::from_millis(500) {
            let drawn = self.app.renderer.view.counters().unwrap_or_default();
            let picked = self.app.picked.map_or(String::new(), |handle| {
                format!(
                    ", picked {handle:?} {:?}",
                    Vec::from_iter(self.app.scene.components(handle).map(|token| token.name()))
                )
            });
            self.window.set_title(&format!(
                "SceneDB: {:.1} ms, {} entities, {} drawn, {} triangles, {} kB uploaded{picked}",
                elapsed.as_secs_f64() * 1e3 / frames as f64,
                self.app.scene.len(),
                drawn.instances,
                drawn.triangles,
                self.app.upload_bytes() / 1000,
            ));
            self.last_title = (Instant::now(), self.app.scene.frame());
        }
    }
}
