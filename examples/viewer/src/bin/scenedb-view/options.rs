//! The command line.

use std::path::PathBuf;

use clap::{Parser, ValueEnum, value_parser};
use scenedb::Culling;

/// Shows a glTF file or a generated scene.
///
/// In the window: drag to look, W A S D to fly, Q and E for down and up, Shift to hurry, the wheel
/// to change speed, click an entity to print its fields, Escape to quit.
#[derive(Parser)]
#[command(name = "scenedb-view", version)]
pub struct Options {
    /// A .gltf or .glb file
    pub file: Option<PathBuf>,

    /// A generated scene
    #[arg(long, value_enum, default_value_t, conflicts_with = "file", ignore_case = true)]
    pub scene: Generated,

    /// How many instances to generate, or copies of the file to lay out [default: to suit the adapter, or one copy]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(..=100_000_000))]
    pub instances: Option<u32>,

    /// The share of the cubes, the copies or the city's cars that moves [default: 1, 0 or 100]
    #[arg(long, value_name = "PERCENT", value_parser = percentage)]
    pub moving: Option<f64>,

    /// Stop after this many frames
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    pub frames: Option<u32>,

    /// The size of the picture [default: 1920x1080, or 1280x720 in a window]
    #[arg(long, value_name = "WxH", value_parser = size)]
    pub size: Option<[u32; 2]>,

    /// What the GPU leaves out
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    pub cull: Cull,

    /// Request only WebGPU's default features and limits
    #[arg(long)]
    pub portable: bool,

    /// Run headless, and save the last frame
    #[arg(long, value_name = "FILE")]
    pub png: Option<PathBuf>,

    /// Run headless, and print the scene's counts and a steady frame's figures
    #[arg(long)]
    pub json: bool,
}

#[derive(Clone, Copy, Default, ValueEnum)]
pub enum Generated {
    /// A town with traffic
    #[default]
    City,
    /// Scattered unit cubes, for benchmarks
    Cubes,
}

#[derive(Clone, Copy, Default, ValueEnum)]
pub enum Cull {
    None,
    Frustum,
    #[default]
    Occlusion,
}

impl From<Cull> for Culling {
    fn from(cull: Cull) -> Self {
        match cull {
            Cull::None => Self::None,
            Cull::Frustum => Self::Frustum,
            Cull::Occlusion => Self::Occlusion,
        }
    }
}

fn percentage(text: &str) -> Result<f64, &'static str> {
    let number = text.trim_end_matches('%').parse().ok();
    number.filter(|number| (0.0..=100.0).contains(number)).ok_or("expected a number from 0 to 100")
}

fn size(text: &str) -> Result<[u32; 2], &'static str> {
    let side = |text: &str| text.parse().ok().filter(|&side| side > 0);
    let sides =
        text.split_once(['x', 'X']).and_then(|(width, height)| Some([side(width)?, side(height)?]));
    sides.ok_or("expected a width and a height, as in 1920x1080")
}
