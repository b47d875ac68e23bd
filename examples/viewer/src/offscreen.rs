//! A target to draw into without a window.

use std::path::Path;

use anyhow::Context;
use scenedb::wgpu;

/// A texture whose pixels can be read back.
pub struct Offscreen {
    /// What to draw into.
    pub target: wgpu::TextureView,
    device: wgpu::Device,
    queue: wgpu::Queue,
}

impl Offscreen {
    /// The format of the target.
    pub const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8UnormSrgb;

    /// A target of `width` by `height` pixels.
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue, [width, height]: [u32; 2]) -> Self {
        let texture = crate::renderer::attachment(
            device,
            wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
            Self::FORMAT,
        );
        Self {
            target: texture.create_view(&Default::default()),
            device: device.clone(),
            queue: queue.clone(),
        }
    }

    /// Waits for the GPU, and returns the RGBA pixels from the top row down.
    pub fn pixels(&self) -> anyhow::Result<Vec<u8>> {
        let texture = self.target.texture();
        let row = 4 * texture.width();
        let padded = row.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let buffer = self.device.create_buffer(&wgpu::BufferDescriptor {
            label: Some("pixels"),
            size: u64::from(padded) * u64::from(texture.height()),
            usage: wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST,
            mapped_at_creation: false,
        });
        let mut encoder = self.device.create_command_encoder(&Default::default());
        let layout = wgpu::TexelCopyBufferLayout {
            offset: 0,
            bytes_per_row: Some(padded),
            rows_per_image: None,
        };
        encoder.copy_texture_to_buffer(
            texture.as_image_copy(),
            wgpu::TexelCopyBufferInfo { buffer: &buffer, layout },
            texture.size(),
        );
        encoder.map_buffer_on_submit(&buffer, wgpu::MapMode::Read, .., drop);
        self.queue.submit([encoder.finish()]);
        self.device.poll(wgpu::PollType::wait_indefinitely())?;
        let mapped = buffer.get_mapped_range(..)?;
        Ok(mapped
            .chunks(padded as usize)
            .map(|line| &line[..row as usize])
            .collect::<Vec<_>>()
            .concat())
    }

    /// Waits for the GPU, and saves the picture.
    pub fn save_png(&self, path: &Path) -> anyhow::Result<()> {
        let mut file = Vec::new();
        let mut encoder = png::Encoder::new(
            &mut file,
            self.target.texture().width(),
            self.target.texture().height(),
        );
        encoder.set_color(png::ColorType::Rgba);
        encoder.write_header()?.write_image_data(&self.pixels()?)?;
        std::fs::write(path, file).with_context(|| format!("cannot write {}", path.display()))
    }
}
