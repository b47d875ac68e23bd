//! Runs without a window, at a fixed time step so that the picture is repeatable.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use anyhow::ensure;
use scenedb::wgpu;
use scenedb_viewer::Offscreen;
use serde_json::json;

use crate::app::{App, Gpu};
use crate::census;
use crate::options::Options;

const STEP: f32 = 1.0 / 60.0;
const IN_FLIGHT: usize = 2;

/// Taken when the GPU has finished one more frame.
struct Sample {
    at: Instant,
    cpu: Option<Duration>,
}

pub fn run(options: &Options) -> anyhow::Result<()> {
    let started = Instant::now();
    let gpu = Gpu::open(&Gpu::instance(), None, options.portable)?;
    let ([width, height], limits) = (options.size.unwrap_or([1920, 1080]), gpu.device.limits());
    let fits = width.max(height) <= limits.max_texture_dimension_2d
        && 4 * u64::from(width.next_multiple_of(64)) * u64::from(height) <= limits.max_buffer_size;
    ensure!(fits, "a picture of {width}x{height} is too large for this device");
    let offscreen = Offscreen::new(&gpu.device, &gpu.queue, [width, height]);
    let mut app = App::new(&gpu, options, Offscreen::FORMAT)?;
    let draw = |app: &mut App, frame: u32, dt| {
        let camera =
            (app.show.viewpoint)(frame as f32 * STEP, width as f32 / height as f32).camera();
        app.frame(dt, &camera, &offscreen.target)
    };

    // The first frame uploads the scene, and is not one of those that are counted.
    draw(&mut app, 0, 0.0)?;
    gpu.device.poll(wgpu::PollType::wait_indefinitely())?;
    let first_frame = started.elapsed();

    let frames = options.frames.unwrap_or(if !options.json {
        1
    } else if gpu.is_software() {
        8
    } else {
        300
    });
    let (mut samples, mut in_flight) = (vec![Sample::now()], VecDeque::new());
    for frame in 1..=frames as usize + IN_FLIGHT {
        if frame <= frames as usize {
            in_flight.push_back(draw(&mut app, frame as u32, STEP)?);
        }
        if frame > IN_FLIGHT {
            gpu.device.poll(wgpu::PollType::Wait {
                submission_index: in_flight.pop_front(),
                timeout: None,
            })?;
            samples.push(Sample::now());
        }
    }

    if let Some(path) = &options.png {
        offscreen.save_png(path)?;
        eprintln!("Wrote {}", path.display());
    }
    if options.json {
        println!("{}", report(&gpu, &app, &samples, first_frame));
    }
    Ok(())
}

fn report(gpu: &Gpu, app: &App, samples: &[Sample], first_frame: Duration) -> serde_json::Value {
    let ms = |duration: Duration| (duration.as_secs_f64() * 1e6).round() / 1e3;
    // Where there are enough, leave out the warm-up and the end, when the queue is running dry.
    let steady = if samples.len() > 3 * IN_FLIGHT {
        &samples[samples.len() / 6..samples.len() - IN_FLIGHT]
    } else {
        samples
    };
    let mut intervals: Vec<Duration> =
        steady.windows(2).map(|pair| pair[1].at - pair[0].at).collect();
    intervals.sort();
    let quantile = |q: f64| ms(intervals[(intervals.len() as f64 * q).ceil() as usize - 1]);
    let cpu = steady[0]
        .cpu
        .zip(steady[intervals.len()].cpu)
        .map(|(start, end)| ms((end - start) / intervals.len() as u32));
    let bounds = census::bounds(&app.scene);
    let drawn = app.renderer.view.counters().unwrap_or_default();
    json!({
        "adapter": gpu.adapter.get_info().name,
        "entities": app.scene.len(),
        "mesh_instances": app.show.mesh_instances,
        "triangles": census::triangles(&app.scene),
        "aabb": (!bounds.is_empty()).then(|| json!({ "min": bounds.min.to_array(), "max": bounds.max.to_array() })),
        "drawn_instances": drawn.instances,
        "drawn_triangles": drawn.triangles,
        "rasterized_triangles": drawn.triangles - drawn.thinned_out,
        "upload_bytes": app.upload_bytes(),
        "frame_ms": quantile(0.5),
        "p99_ms": quantile(0.99),
        "cpu_ms": cpu,
        "first_frame_ms": ms(first_frame),
    })
}

impl Sample {
    fn now() -> Self {
        #[cfg(unix)]
        let cpu =
            rustix::time::clock_gettime(rustix::time::ClockId::ProcessCPUTime).try_into().ok();
        #[cfg(not(unix))]
        let cpu = None;
        Self { at: Instant::now(), cpu }
    }
}
