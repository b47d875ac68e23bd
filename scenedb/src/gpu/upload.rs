//! Carries out a plan: packs it into staging memory and has the GPU put it in place.

use std::cell::Cell;
use std::ops::Range;

use wgpu::{BufferUsages as Usage, WriteOnly};

use super::buffer::{Buffers, SceneBuffer};
use super::device::Gpu;
use super::error::GpuError;
use super::plan::{FEW_RANGES, Job, Method, Plan, Source};
use super::staging::Staging;
use crate::storage::Rows;

/// A large upload goes in batches of this many words, so the GPU works while the next is packed.
const BATCH_WORDS: usize = 4 << 20;

/// Packing less than this does not repay waking other threads.
pub(super) const PARALLEL_WORDS: usize = 256 << 10;

/// What one frame's upload did.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct SyncStats {
    /// Everything that was sent, addresses included.
    pub bytes: u64,
    /// The contiguous ranges that were copied into place.
    pub ranges: u32,
    /// The values that were scattered.
    pub scattered: u64,
    /// The dispatches that scattered them: one for each buffer in each submission.
    pub dispatches: u32,
    /// The submissions made; one for every 16 MiB.
    pub submissions: u32,
}

/// Packs items of a source into words.
pub(super) trait Fill: Fn(Source, Rows<'_>, &mut [u32]) + Sync {}

impl<F: Fn(Source, Rows<'_>, &mut [u32]) + Sync> Fill for F {}

/// A stretch of a staging buffer: one job, or the index of the packets that follow.
struct Piece {
    jobs: Range<usize>,
    is_index: bool,
    words: Range<usize>,
}

pub(super) struct Uploader {
    scatter: wgpu::ComputePipeline,
    pieces: Vec<Piece>,
    pub(super) staging: Staging,
}

impl Uploader {
    pub(super) fn new(gpu: &Gpu) -> Self {
        let scatter =
            gpu.kernel(&gpu.shader("scatter", include_str!("scatter.wgsl")), None, "scatter");
        Self { scatter, pieces: Vec::new(), staging: Staging::default() }
    }

    pub(super) fn run(
        &mut self,
        gpu: &Gpu,
        queue: &wgpu::Queue,
        buffers: &mut Buffers,
        plan: &Plan,
        fill: &impl Fill,
    ) -> Result<SyncStats, GpuError> {
        let ranges = plan.jobs.chunk_by(goes_with);
        let only_copies = plan.jobs.iter().all(|job| matches!(job.method, Method::Copy { .. }));
        if only_copies
            && ranges.count() <= FEW_RANGES
            && batch_len(&plan.jobs, PARALLEL_WORDS) == plan.jobs.len()
        {
            return self.write_on_queue(gpu, queue, buffers, plan, fill);
        }
        let (mut stats, mut next) = (SyncStats::default(), 0);
        let most = BATCH_WORDS.min(gpu.largest_buffer() as usize / 4);
        while next < plan.jobs.len() {
            let batch = next..next + batch_len(&plan.jobs[next..], most);
            let bytes = 4 * self.lay_out(plan, batch.clone()) as u64;
            let staging = self.staging.acquire(gpu, bytes)?;
            {
                let mut view = staging
                    .buffer
                    .get_mapped_range_mut(..bytes)
                    .map_err(|_| GpuError::DeviceLost)?;
                pack(plan, &self.pieces, words_of(view.slice(..)), fill);
            }
            let mut encoder = gpu.device.create_command_encoder(&wgpu::CommandEncoderDescriptor {
                label: Some("scenedb upload"),
            });
            self.record(gpu, buffers, plan, &staging.buffer, &mut encoder, &mut stats)?;
            self.staging.submit(queue, encoder, staging);
            stats.bytes += bytes;
            stats.submissions += 1;
            next = batch.end;
        }
        Ok(stats)
    }

    /// Sends a few small ranges through the queue's own staging, which spares an encoder.
    fn write_on_queue(
        &mut self,
        gpu: &Gpu,
        queue: &wgpu::Queue,
        buffers: &Buffers,
        plan: &Plan,
        fill: &impl Fill,
    ) -> Result<SyncStats, GpuError> {
        let bytes = 4 * self.lay_out(plan, 0..plan.jobs.len()) as u64;
        let (mut ranges, job) = (0, |piece: &Piece| &plan.jobs[piece.jobs.start]);
        for group in self.pieces.chunk_by(|a, b| goes_with(job(a), job(b))) {
            let first = job(&group[0]);
            let size = wgpu::BufferSize::new(
                4 * group.iter().map(|piece| piece.words.len() as u64).sum::<u64>(),
            );
            if let (Method::Copy { to }, Some(target), Some(size)) =
                (first.method, &buffers[first.stream.target].buffer, size)
            {
                let mut view = queue
                    .write_buffer_with(target, 4 * to as u64, size)
                    .ok_or(GpuError::DeviceLost)?;
                pack_serially(plan, group, words_of(view.slice(..)), fill);
                ranges += 1;
            }
        }
        self.staging.submit_queued(gpu, queue)?;
        Ok(SyncStats { bytes, ranges, submissions: 1, ..SyncStats::default() })
    }

    /// Gives each job of `batch` its place in staging memory, and returns their total size.
    fn lay_out(&mut self, plan: &Plan, batch: Range<usize>) -> usize {
        self.pieces.clear();
        let (mut first, mut end) = (batch.start, 0);
        let mut add = |jobs, is_index, words| {
            self.pieces.push(Piece { jobs, is_index, words: end..end + words });
            end += words;
        };
        for group in plan.jobs[batch].chunk_by(goes_with) {
            if matches!(group[0].method, Method::Scatter { .. }) {
                add(first..first + group.len(), true, 1 + group.len());
            }
            (first..).zip(group).for_each(|(index, job)| add(index..index + 1, false, job.words()));
            first += group.len();
        }
        end
    }

    fn record(
        &self,
        gpu: &Gpu,
        buffers: &mut Buffers,
        plan: &Plan,
        staging: &wgpu::Buffer,
        encoder: &mut wgpu::CommandEncoder,
        stats: &mut SyncStats,
    ) -> Result<(), GpuError> {
        let job = |piece: &Piece| &plan.jobs[piece.jobs.start];
        for group in self.pieces.chunk_by(|a, b| goes_with(job(a), job(b))) {
            let (first, last) = (&group[0], &group[group.len() - 1]);
            let (from, bytes) =
                (4 * first.words.start as u64, 4 * (last.words.end - first.words.start) as u64);
            let target = &mut buffers[job(first).stream.target];
            let (destination, to) = match job(first).method {
                Method::Copy { to } => {
                    (target.buffer.as_ref().expect("buffers grow before they are written"), to)
                }
                Method::Scatter { .. } => (self.inbox(gpu, target, bytes)?, 0),
            };
            encoder.copy_buffer_to_buffer(staging, from, destination, 4 * to as u64, bytes);
            stats.ranges += u32::from(!first.is_index);
        }

        let mut indices = self.pieces.iter().filter(|piece| piece.is_index).peekable();
        if indices.peek().is_some() {
            let mut pass = encoder.begin_compute_pass(&Default::default());
            pass.set_pipeline(&self.scatter);
            for index in indices {
                pass.set_bind_group(
                    0,
                    buffers[job(index).stream.target].inbox.as_ref().map(|(_, group)| group),
                    &[],
                );
                pass.dispatch_workgroups(gpu.workgroups(index.jobs.len() as u32), 1, 1);
                stats.dispatches += 1;
                stats.scattered +=
                    plan.jobs[index.jobs.clone()].iter().map(|job| job.count as u64).sum::<u64>();
            }
        }
        Ok(())
    }

    /// The target's inbox, with room for `bytes`.
    fn inbox<'t>(
        &self,
        gpu: &Gpu,
        target: &'t mut SceneBuffer,
        bytes: u64,
    ) -> Result<&'t wgpu::Buffer, GpuError> {
        let inbox = match target.inbox.take().filter(|(inbox, _)| inbox.size() >= bytes) {
            Some(inbox) => inbox,
            None => {
                let size = bytes.next_power_of_two().min(gpu.largest_buffer());
                let inbox = gpu.buffer("inbox", size, Usage::STORAGE | Usage::COPY_DST)?;
                let both =
                    [&inbox].into_iter().chain(&target.buffer).map(wgpu::Buffer::as_entire_binding);
                let group = gpu.bind(&self.scatter.get_bind_group_layout(0), both);
                (inbox, group)
            }
        };
        Ok(&target.inbox.insert(inbox).0)
    }
}

/// How many of `jobs` fit in `most` words. At least one always goes.
fn batch_len(jobs: &[Job], most: usize) -> usize {
    let mut words = 0;
    let fits = |job: &&Job| {
        words += job.words() + if matches!(job.method, Method::Scatter { .. }) { 2 } else { 0 };
        words <= most
    };
    jobs.iter().take_while(fits).count().max(1)
}

/// Whether one copy command can carry `b` along with `a`, which is before it.
fn goes_with(a: &Job, b: &Job) -> bool {
    a.stream.target == b.stream.target
        && match (a.method, b.method) {
            (Method::Copy { to }, Method::Copy { to: next }) => to + a.words() == next,
            (Method::Scatter { .. }, Method::Scatter { .. }) => true,
            _ => false,
        }
}

/// Mapped memory as words. Packers only store to their output, once and in order, so this spares
/// them a copy and is still fast on write-combining memory.
#[allow(unsafe_code)]
fn words_of(mut mapped: WriteOnly<'_, [u8]>) -> &mut [u32] {
    let (start, len) = (mapped.as_raw_element_ptr().cast::<u32>(), mapped.len() / 4);
    assert!(start.is_aligned());
    // SAFETY: the memory is borrowed exclusively and is plain bytes that a driver has mapped. wgpu
    // hides it because reads and atomics may misbehave there; this crate makes neither, and never
    // shows it to a user's `pack`.
    unsafe { std::slice::from_raw_parts_mut(start.as_ptr(), len) }
}

/// Packs `pieces` into `out`, on several threads if there is much.
fn pack(plan: &Plan, pieces: &[Piece], out: &mut [u32], fill: &impl Fill) {
    #[cfg(feature = "rayon")]
    if out.len() >= PARALLEL_WORDS {
        return pack_in_parallel(plan, pieces, out, fill);
    }
    pack_serially(plan, pieces, out, fill);
}

#[cfg(feature = "rayon")]
fn pack_in_parallel(plan: &Plan, pieces: &[Piece], out: &mut [u32], fill: &impl Fill) {
    if pieces.len() <= 4 {
        return pack_serially(plan, pieces, out, fill);
    }
    let (left, right) = pieces.split_at(pieces.len() / 2);
    let (before, after) = out.split_at_mut(right[0].words.start - left[0].words.start);
    rayon::join(
        || pack_in_parallel(plan, left, before, fill),
        || pack_in_parallel(plan, right, after, fill),
    );
}

fn pack_serially(plan: &Plan, pieces: &[Piece], out: &mut [u32], fill: &impl Fill) {
    thread_local!(static ITEMS: Cell<Vec<u32>> = const { Cell::new(Vec::new()) });
    let mut items = ITEMS.take();
    for piece in pieces {
        let words = &mut out[piece.words.start - pieces[0].words.start..][..piece.words.len()];
        pack_piece(plan, piece, words, &mut items, fill);
    }
    ITEMS.set(items);
}

fn pack_piece(
    plan: &Plan,
    piece: &Piece,
    words: &mut [u32],
    items: &mut Vec<u32>,
    fill: &impl Fill,
) {
    let jobs = &plan.jobs[piece.jobs.clone()];
    if piece.is_index {
        let mut offset = words.len();
        words[0] = jobs.len() as u32;
        for (word, job) in words[1..].iter_mut().zip(jobs) {
            *word = offset as u32;
            offset += job.words();
        }
        return;
    }
    let Job { stream, method, ref range, count } = jobs[0];
    match method {
        Method::Copy { .. } => fill(stream.source, Rows::Run(range.clone()), words),
        Method::Scatter { lane } => {
            let (head, values) = words.split_at_mut(2 + count);
            items.resize(count, 0);
            head[..2].copy_from_slice(&[count as u32, stream.width as u32]);
            plan.lanes[lane].expand(range.clone(), items, &mut head[2..]);
            fill(stream.source, Rows::List(items), values);
        }
    }
}
