//! Surface parameters.

/// A metallic-roughness material, as in glTF. Colours are linear.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Material {
    /// Red, green, blue and alpha.
    pub base_color: [f32; 4],
    /// From 0 for a dielectric to 1 for a metal.
    pub metallic: f32,
    /// From 0 for a mirror to 1 for chalk.
    pub roughness: f32,
    /// The light that the surface gives off.
    pub emissive: [f32; 3],
    /// Whether back faces are drawn.
    pub double_sided: bool,
}

impl Default for Material {
    fn default() -> Self {
        Self {
            base_color: [0.8, 0.8, 0.8, 1.0],
            metallic: 0.0,
            roughness: 0.5,
            emissive: [0.0; 3],
            double_sided: false,
        }
    }
}

impl Material {
    /// The default material in another colour.
    pub fn colored([red, green, blue]: [f32; 3]) -> Self {
        Self { base_color: [red, green, blue, 1.0], ..Self::default() }
    }

    /// The kind of pipeline that draws it.
    pub fn class(&self) -> DrawClass {
        DrawClass { double_sided: self.double_sided }
    }
}

/// The materials that can share one pipeline.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct DrawClass {
    /// Whether the pipeline must leave back faces unculled.
    pub double_sided: bool,
}

impl DrawClass {
    /// Every class, in the order to draw them in.
    pub const ALL: &[Self] = &[Self { double_sided: false }, Self { double_sided: true }];

    /// The place of this class in [`Self::ALL`].
    pub fn index(self) -> usize {
        usize::from(self.double_sided)
    }
}
