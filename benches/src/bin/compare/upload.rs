//! Uploading the changed rows of a 64-byte column.
//!
//! A time is the median CPU time from the end of the writes to the return of `submit`. SceneDB's
//! includes finding the changes; the others are handed a sorted list of them.

use std::time::{Duration, Instant};

use scenedb::glam::Vec3;
use scenedb::wgpu::{self, BufferUsages as Usage, util::StagingBelt};
use scenedb::{Handle, Scene, Transform};
use scenedb_benches::open_gpu;

use crate::race::{OURS, Report, Stopwatch};

const METHODS: [&str; 3] = [OURS, "everything", "per range"];
const BUDGET: Duration = Duration::from_millis(250);

pub fn run(report: &mut Report) {
    let (device, queue) = open_gpu();
    let timer = GpuTimer::new(&device);
    for size in [1_000, 10_000, 100_000, 1_000_000] {
        let mut bench = Bench::new(&device, &queue, size);
        for percent in [0.0, 0.1, 1.0, 10.0, 50.0, 100.0] {
            for scattered in [true, false]
                .into_iter()
                .filter(|&scattered| scattered || (percent > 0.0 && percent < 100.0))
            {
                let case =
                    format!("{percent}% changed{}", if scattered { "" } else { ", contiguous" });
                if report.wants(&case) {
                    let count = (size as f64 * percent / 100.0) as usize;
                    let times = METHODS
                        .map(|method| bench.measure(method, count, scattered, timer.as_ref()));
                    let cpu = [0, 1, 2].map(|index| (METHODS[index], times[index].0));
                    let gpu = times
                        .map(|(_, gpu)| gpu.map_or("-".into(), |gpu| format!("{gpu:.0}")))
                        .join(" / ");
                    let bytes = bench.scene.gpu().map_or(0, |gpu| gpu.stats().bytes);
                    report.row(
                        &case,
                        size,
                        "us",
                        &cpu,
                        &format!("  GPU us {gpu}  our bytes {bytes}"),
                    );
                }
            }
        }
        bench.scene.simulate().end().end().unwrap().audit().unwrap();
    }
}

struct Bench<'a> {
    device: &'a wgpu::Device,
    queue: &'a wgpu::Queue,
    rng: fastrand::Rng,
    scene: Scene,
    handles: Vec<Handle>,
    /// Every row, with the latest random sample in front.
    shuffled: Vec<usize>,
    /// What the other methods upload from, through and to.
    rows: Vec<[f32; 16]>,
    belt: StagingBelt,
    column: wgpu::Buffer,
}

impl<'a> Bench<'a> {
    fn new(device: &'a wgpu::Device, queue: &'a wgpu::Queue, size: usize) -> Self {
        let mut rng = fastrand::Rng::with_seed(1);
        let rows: Vec<[f32; 16]> = (0..size).map(|_| std::array::from_fn(|_| rng.f32())).collect();
        let mut scene = Scene::with_gpu(device, queue).unwrap();
        let handles =
            scene.simulate().spawn_batch(rows.iter().map(|&row| Transform::from(row))).to_vec();
        scene.simulate().end().end().unwrap().end().run();
        let column = buffer(device, 64 * size as u64, Usage::STORAGE | Usage::COPY_DST);
        Self {
            device,
            queue,
            rng,
            scene,
            handles,
            shuffled: (0..size).collect(),
            rows,
            belt: StagingBelt::new(device.clone(), column.size()),
            column,
        }
    }

    /// Microseconds on the CPU, and on the GPU if it has timestamps.
    fn measure(
        &mut self,
        method: &str,
        count: usize,
        scattered: bool,
        timer: Option<&GpuTimer>,
    ) -> (f64, Option<f64>) {
        let (start, mut cpu, mut gpu) = (Instant::now(), Vec::new(), Vec::new());
        while cpu.len() < 5 || (cpu.len() < 200 && start.elapsed() < BUDGET) {
            let changed = self.change(method, count, scattered);
            cpu.push(self.upload(method, &changed));
            self.device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
        }
        for timer in timer.into_iter().cycle().take(3) {
            let changed = self.change(method, count, scattered);
            gpu.push(timer.time(self.device, self.queue, || _ = self.upload(method, &changed)));
        }
        (median(cpu).unwrap_or_default(), median(gpu))
    }

    /// Writes some rows of `method`'s copy, and returns them in order.
    fn change(&mut self, method: &str, count: usize, scattered: bool) -> Vec<usize> {
        let first = self.rng.usize(..=self.rows.len() - count);
        let mut changed = if scattered {
            (0..count).for_each(|index| {
                self.shuffled.swap(index, self.rng.usize(index..self.rows.len()))
            });
            self.shuffled[..count].to_vec()
        } else {
            (first..first + count).collect()
        };
        if method == OURS {
            let mut sim = self.scene.simulate();
            changed.iter().for_each(|&row| {
                sim.get_mut::<Transform>(self.handles[row]).unwrap().translate(Vec3::Y)
            });
        } else {
            changed.iter().for_each(|&row| self.rows[row][13] += 1.0);
            changed.sort_unstable();
        }
        changed
    }

    fn upload(&mut self, method: &str, changed: &[usize]) -> f64 {
        let mut watch = Stopwatch::default();
        watch.time(|| match method {
            OURS => self.scene.simulate().end().end().unwrap().end().run(),
            "everything" => {
                let mut encoder = self.device.create_command_encoder(&Default::default());
                let size = self.column.size().try_into().unwrap();
                self.belt
                    .write_buffer(&mut encoder, &self.column, 0, size)
                    .copy_from_slice(bytemuck::cast_slice(&self.rows));
                self.belt.finish_and_recall_on_submit(&encoder);
                self.queue.submit([encoder.finish()]);
            }
            _ => {
                for run in changed.chunk_by(|a, b| a + 1 == *b) {
                    self.queue.write_buffer(
                        &self.column,
                        64 * run[0] as u64,
                        bytemuck::cast_slice(&self.rows[run[0]..][..run.len()]),
                    );
                }
                self.queue.submit([]);
            }
        });
        watch.elapsed().as_secs_f64() * 1e6
    }
}

/// Puts a timestamp in a submission before some work and in one after it, since queued writes run
/// ahead of a submission's own commands. The interval includes the time that the GPU waits for
/// the CPU to submit the work.
struct GpuTimer {
    queries: wgpu::QuerySet,
    resolved: wgpu::Buffer,
    readable: wgpu::Buffer,
}

impl GpuTimer {
    fn new(device: &wgpu::Device) -> Option<Self> {
        device.features().contains(wgpu::Features::TIMESTAMP_QUERY).then(|| Self {
            queries: device.create_query_set(&wgpu::QuerySetDescriptor {
                label: None,
                ty: wgpu::QueryType::Timestamp,
                count: 2,
            }),
            resolved: buffer(device, 16, Usage::QUERY_RESOLVE | Usage::COPY_SRC),
            readable: buffer(device, 16, Usage::MAP_READ | Usage::COPY_DST),
        })
    }

    fn time(&self, device: &wgpu::Device, queue: &wgpu::Queue, work: impl FnOnce()) -> f64 {
        let stamp = |index| {
            let mut encoder = device.create_command_encoder(&Default::default());
            let writes = wgpu::ComputePassTimestampWrites {
                query_set: &self.queries,
                beginning_of_pass_write_index: None,
                end_of_pass_write_index: Some(index),
            };
            encoder.begin_compute_pass(&wgpu::ComputePassDescriptor {
                label: None,
                timestamp_writes: Some(writes),
            });
            encoder
        };
        let (before, mut after) = (stamp(0).finish(), stamp(1));
        after.resolve_query_set(&self.queries, 0..2, &self.resolved, 0);
        after.copy_buffer_to_buffer(&self.resolved, 0, &self.readable, 0, 16);
        after.map_buffer_on_submit(&self.readable, wgpu::MapMode::Read, .., Result::unwrap);
        let after = after.finish();
        queue.submit([before]);
        work();
        queue.submit([after]);
        device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
        let [start, end]: [u64; 2] =
            bytemuck::pod_read_unaligned(&self.readable.get_mapped_range(..).unwrap());
        self.readable.unmap();
        end.saturating_sub(start) as f64 * f64::from(queue.get_timestamp_period()) / 1e3
    }
}

fn buffer(device: &wgpu::Device, size: u64, usage: Usage) -> wgpu::Buffer {
    device.create_buffer(&wgpu::BufferDescriptor {
        label: None,
        size,
        usage,
        mapped_at_creation: false,
    })
}

fn median(mut samples: Vec<f64>) -> Option<f64> {
    samples.sort_by(f64::total_cmp);
    samples.get(samples.len() / 2).copied()
}
