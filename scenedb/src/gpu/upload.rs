//! Carries out a plan: packs it into staging memory and has the GPU put it in place.

use std::cell::Cell;
use std::ops::Range;

use wgpu::{BufferUsages as Usage, WriteOnly};

use super::buffer::{Buffers, SceneBuffer};
use super::device::Gpu;
use super::error::GpuError;
use super::plan::{Job, Method, Plan, Source};
use super::staging::Staging;
use crate::storage::Rows;

/// A large upload goes in batches of this many words, so the GPU works while the next is packed.
const BATCH_WORDS: usize = 4 << 20;

/// Packing less than this does not repay waking other threads.
#[cfg(feature = "rayon")]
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
                pack(plan, &self.pieces, Mapped(view.slice(..)), fill);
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

struct Mapped<'a>(WriteOnly<'a, [u8]>);

// SAFETY: this is an exclusive borrow of plain bytes. wgpu declares it `Send` for sized types,
// and leaves out slices only by an implicit bound.
#[allow(unsafe_code)]
unsafe impl Send for Mapped<'_> {}

/// Packs `pieces` into `out`, on several threads if there is much.
fn pack(plan: &Plan, pieces: &[Piece], out: Mapped<'_>, fill: &impl Fill) {
    #[cfg(feature = "rayon")]
    if out.0.len() >= 4 * PARALLEL_WORDS {
        return pack_in_parallel(plan, pieces, out, fill);
    }
    pack_serially(plan, pieces, out, fill);
}

#[cfg(feature = "rayon")]
fn pack_in_parallel(plan: &Plan, pieces: &[Piece], out: Mapped<'_>, fill: &impl Fill) {
    if pieces.len() <= 4 {
        return pack_serially(plan, pieces, out, fill);
    }
    let (left, right) = pieces.split_at(pieces.len() / 2);
    let (before, after) = out.0.split_at(4 * (right[0].words.start - left[0].words.start));
    let (before, after) = (Mapped(before), Mapped(after));
    rayon::join(
        || pack_in_parallel(plan, left, before, fill),
        || pack_in_parallel(plan, right, after, fill),
    );
}

fn pack_serially(plan: &Plan, pieces: &[Piece], Mapped(mut out): Mapped<'_>, fill: &impl Fill) {
    // Mapped memory may be write-combining, which is fast only when written once and in order.
    thread_local!(static SCRATCH: Cell<Vec<u32>> = const { Cell::new(Vec::new()) });
    let mut scratch = SCRATCH.take();
    for piece in pieces {
        // A packet's list of items is shorter than the packet.
        scratch.resize(scratch.len().max(2 * piece.words.len()), 0);
        let (words, spare) = scratch.split_at_mut(piece.words.len());
        pack_piece(plan, piece, words, spare, fill);
        let start = 4 * (piece.words.start - pieces[0].words.start);
        out.slice(start..start + 4 * words.len()).copy_from_slice(bytemuck::cast_slice(words));
    }
    SCRATCH.set(scratch);
}

fn pack_piece(plan: &Plan, piece: &Piece, words: &mut [u32], spare: &mut [u32], fill: &impl Fill) {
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
            let ((head, values), items) = (words.split_at_mut(2 + count), &mut spare[..count]);
            head[..2].copy_from_slice(&[count as u32, stream.width as u32]);
            plan.lanes[lane].expand(range.clone(), items, &mut head[2..]);
            fill(stream.source, Rows::List(items), values);
        }
    }
}
