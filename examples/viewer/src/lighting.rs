//! What the shaders read besides the scene's own records.

use scenedb::glam::Vec3;
use scenedb::{GpuValue, SceneStore};

/// Varies one entity's look without a material of its own.
#[derive(Clone, Copy, Debug, SceneStore)]
pub struct Paint {
    /// Multiplies the base colour.
    #[gpu]
    pub color: Vec3,
    /// How brightly the parts with a vertex alpha of 0 shine.
    #[gpu]
    pub lamps: f32,
    /// If not 0, the walls get windows, and this decides which are lit.
    #[gpu(Once)]
    pub windows: u32,
}

/// The sun, the sky and the air. Colours are linear.
#[derive(Clone, Copy, Debug, PartialEq, GpuValue)]
pub struct Lighting {
    /// The direction towards the sun, of unit length.
    pub to_sun: Vec3,
    /// One over the distance at which the haze hides most of a surface. With none, the
    /// background is plain.
    pub haze: f32,
    /// The sun's light.
    pub sun: Vec3,
    /// The light from straight above.
    pub sky: Vec3,
    /// The colour of the horizon, and of the haze.
    pub horizon: Vec3,
}

impl Lighting {
    /// Even, white light and clear air.
    pub const STUDIO: Self = Self {
        to_sun: Vec3::new(0.36, 0.8, 0.48),
        haze: 0.0,
        sun: Vec3::splat(2.6),
        sky: Vec3::new(0.5, 0.55, 0.65),
        horizon: Vec3::new(0.16, 0.18, 0.22),
    };

    /// A low, warm sun and some haze.
    pub const EVENING: Self = Self {
        to_sun: Vec3::new(-0.8, 0.36, 0.48),
        haze: 0.00045,
        sun: Vec3::new(3.4, 2.2, 1.25),
        sky: Vec3::new(0.16, 0.26, 0.5),
        horizon: Vec3::new(0.72, 0.5, 0.42),
    };
}
