//! A bounded pool of mapped buffers, and the record of which uploads the GPU has finished. A
//! buffer is mapped again only after the upload that read it, so that doubles as the signal.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::{AtomicU8, Ordering};

use wgpu::BufferUsages as Usage;

use super::device::Gpu;
use super::error::GpuError;
use super::ranges::Serial;

/// Past either bound, an upload waits for the GPU.
const MAX_BYTES: u64 = 192 << 20;
const MAX_IN_FLIGHT: usize = 64;
const SMALLEST: u64 = 16 << 10;
/// A buffer that goes unused for this many frames is freed.
const PATIENCE: u32 = 16;

const PENDING: u8 = 0;
const DONE: u8 = 1;
const FAILED: u8 = 2;

pub(super) struct StagingBuffer {
    pub(super) buffer: wgpu::Buffer,
    idle_frames: u32,
}

struct Submission {
    serial: Serial,
    index: wgpu::SubmissionIndex,
    state: Arc<AtomicU8>,
    staging: Option<StagingBuffer>,
}

#[derive(Default)]
pub(super) struct Staging {
    free: Vec<StagingBuffer>,
    in_flight: VecDeque<Submission>,
    submitted: Serial,
    completed: Serial,
}

impl Staging {
    /// The latest upload.
    pub(super) fn submitted(&self) -> Serial {
        self.submitted
    }

    /// The latest upload that is known to have finished.
    pub(super) fn completed(&self) -> Serial {
        self.completed
    }

    /// Notices finished uploads, and frees buffers that are no longer needed.
    pub(super) fn begin_frame(&mut self, gpu: &Gpu) -> Result<(), GpuError> {
        self.free.retain_mut(|staging| {
            staging.idle_frames += 1;
            staging.idle_frames <= PATIENCE
        });
        self.collect()?;
        if self.in_flight.is_empty() { Ok(()) } else { self.poll(gpu, wgpu::PollType::Poll) }
    }

    /// A mapped buffer of at least `size` bytes.
    pub(super) fn acquire(&mut self, gpu: &Gpu, size: u64) -> Result<StagingBuffer, GpuError> {
        let class = size.max(SMALLEST).next_power_of_two().min(gpu.largest_buffer()).max(size);
        loop {
            // A much larger buffer is left to expire.
            let fits =
                |staging: &StagingBuffer| (class..=4 * class).contains(&staging.buffer.size());
            if let Some(index) = self.free.iter().rposition(fits) {
                return Ok(self.free.remove(index));
            }
            let full = self.bytes() + class > MAX_BYTES || self.in_flight.len() >= MAX_IN_FLIGHT;
            if !full || (self.free.pop().is_none() && !self.wait_for_oldest(gpu)?) {
                break;
            }
        }
        let buffer = gpu.buffer("staging", class, Usage::MAP_WRITE | Usage::COPY_SRC)?;
        Ok(StagingBuffer { buffer, idle_frames: 0 })
    }

    /// Submits `encoder`, which reads `staging`.
    pub(super) fn submit(
        &mut self,
        queue: &wgpu::Queue,
        encoder: wgpu::CommandEncoder,
        mut staging: StagingBuffer,
    ) {
        staging.buffer.unmap();
        staging.idle_frames = 0;
        let state = Arc::new(AtomicU8::new(PENDING));
        let signal = state.clone();
        encoder.map_buffer_on_submit(&staging.buffer, wgpu::MapMode::Write, .., move |result| {
            signal.store(if result.is_ok() { DONE } else { FAILED }, Ordering::Release);
        });
        self.track(queue.submit([encoder.finish()]), state, Some(staging));
    }

    /// Submits the writes that were made on the queue itself.
    pub(super) fn submit_queued(&mut self, gpu: &Gpu, queue: &wgpu::Queue) -> Result<(), GpuError> {
        while self.in_flight.len() >= MAX_IN_FLIGHT && self.wait_for_oldest(gpu)? {}
        let (index, state) = (queue.submit([]), Arc::new(AtomicU8::new(PENDING)));
        let signal = state.clone();
        queue.on_submitted_work_done(move || signal.store(DONE, Ordering::Release));
        self.track(index, state, None);
        Ok(())
    }

    fn track(
        &mut self,
        index: wgpu::SubmissionIndex,
        state: Arc<AtomicU8>,
        staging: Option<StagingBuffer>,
    ) {
        self.submitted += 1;
        self.in_flight.push_back(Submission { serial: self.submitted, index, state, staging });
    }

    /// Waits for all work on the queue, under a serial of its own. A browser cannot wait.
    pub(super) fn drain(&mut self, gpu: &Gpu, queue: &wgpu::Queue) -> Result<(), GpuError> {
        self.submit_queued(gpu, queue)?;
        while self.wait_for_oldest(gpu)? {}
        Ok(())
    }

    /// Returns whether an upload finished.
    fn wait_for_oldest(&mut self, gpu: &Gpu) -> Result<bool, GpuError> {
        let Some(Submission { serial, index, .. }) = self.in_flight.front() else {
            return Ok(false);
        };
        let (serial, submission_index) = (*serial, Some(index.clone()));
        self.poll(gpu, wgpu::PollType::Wait { submission_index, timeout: None })?;
        // On native, another thread's poll may have taken the callback and not yet run it.
        while cfg!(not(target_family = "wasm")) && self.completed < serial {
            std::thread::yield_now();
            self.poll(gpu, wgpu::PollType::Poll)?;
        }
        Ok(self.completed >= serial)
    }

    fn poll(&mut self, gpu: &Gpu, how: wgpu::PollType) -> Result<(), GpuError> {
        gpu.device.poll(how).map_err(|_| GpuError::DeviceLost)?;
        self.collect()
    }

    fn collect(&mut self) -> Result<(), GpuError> {
        while let Some(oldest) = self.in_flight.front() {
            match oldest.state.load(Ordering::Acquire) {
                PENDING => break,
                DONE => self.completed = oldest.serial,
                _ => return Err(GpuError::DeviceLost),
            }
            self.free.extend(self.in_flight.pop_front().and_then(|done| done.staging));
        }
        Ok(())
    }

    pub(super) fn bytes(&self) -> u64 {
        let all = self
            .free
            .iter()
            .chain(self.in_flight.iter().flat_map(|submission| &submission.staging));
        all.map(|staging| staging.buffer.size()).sum()
    }
}

#[cfg(test)]
impl Staging {
    /// Withholds the completion of the latest upload until the result is called. A software driver
    /// cannot be made to lag, since it finishes one submission before it accepts the next.
    pub(super) fn hold_latest(&mut self) -> impl FnOnce() + use<> {
        let state = Arc::new(AtomicU8::new(PENDING));
        self.in_flight.back_mut().unwrap().state = state.clone();
        move || state.store(DONE, Ordering::Release)
    }
}
