//! Brings a view's counters back from the GPU without waiting for it.

use std::sync::{Arc, Mutex};

use wgpu::BufferUsages as Usage;

use crate::gpu::{Gpu, GpuError};
use crate::storage::lock;

/// While this many read-backs are under way, further culls go uncounted.
const MAX_IN_FLIGHT: usize = 8;
/// The counters at the start of a view's work buffer; `work.wgsl` names them.
pub(super) const COUNTER_WORDS: usize = 7;
const BYTES: u64 = 4 * COUNTER_WORDS as u64;

/// What one cull let through.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct CullCounters {
    /// The scene's frame that was culled.
    pub frame: u64,
    /// The instances drawn.
    pub instances: u32,
    /// Their triangles.
    pub triangles: u64,
    /// Those of the triangles that [`View::thinning`](crate::View::thinning) left out.
    pub thinned_out: u64,
    /// The indirect draws that they make up.
    pub draws: u32,
}

#[derive(Default)]
struct Shared {
    free: Vec<wgpu::Buffer>,
    latest: Option<CullCounters>,
}

/// Each read-back under way holds a clone.
#[derive(Default)]
pub(super) struct CounterReader(Arc<Mutex<Shared>>);

impl CounterReader {
    pub(super) fn latest(&self) -> Option<CullCounters> {
        lock(&self.0).latest
    }

    /// Reads the counters at the start of `work` once `encoder` has run.
    pub(super) fn request(
        &self,
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        work: &wgpu::Buffer,
        frame: u64,
    ) -> Result<(), GpuError> {
        if Arc::strong_count(&self.0) > MAX_IN_FLIGHT {
            return Ok(());
        }
        let free = lock(&self.0).free.pop();
        let buffer = free
            .map_or_else(|| gpu.buffer("counters", BYTES, Usage::MAP_READ | Usage::COPY_DST), Ok)?;
        encoder.copy_buffer_to_buffer(work, 0, &buffer, 0, BYTES);
        let (shared, mapped) = (self.0.clone(), buffer.clone());
        encoder.map_buffer_on_submit(&buffer, wgpu::MapMode::Read, .., move |_| {
            let Ok(words) =
                mapped.get_mapped_range(..).map(|view| bytemuck::pod_read_unaligned(&view))
            else {
                return;
            };
            let [instances, draws, ..]: [u32; COUNTER_WORDS] = words;
            let wide = |at: usize| u64::from(words[at + 1]) << 32 | u64::from(words[at]);
            mapped.unmap();
            let mut shared = lock(&shared);
            shared.free.push(mapped);
            if shared.latest.is_none_or(|latest| latest.frame <= frame) {
                let (triangles, thinned_out) = (wide(2), wide(4));
                shared.latest =
                    Some(CullCounters { frame, instances, triangles, thinned_out, draws });
            }
        });
        Ok(())
    }
}
