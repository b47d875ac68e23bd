//! The names of assets, and the component that refers to them.

use scenedb_derive::{Component, GpuValue};

/// Names a mesh until it is removed. The default handle names none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, GpuValue)]
pub struct MeshHandle {
    pub(crate) bits: u32,
}

/// Names a material until it is removed. The default handle names the default material.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, GpuValue)]
pub struct MaterialHandle {
    pub(crate) bits: u32,
}

/// Draws a mesh at the entity's `Transform`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Component, GpuValue)]
#[gpu]
#[doc(alias = "InstanceInfo")]
pub struct Instance {
    /// If it was removed, nothing is drawn.
    pub mesh: MeshHandle,
    /// If it was removed, the default material is used.
    pub material: MaterialHandle,
}

impl Instance {
    /// `mesh` in the default material.
    pub fn new(mesh: MeshHandle) -> Self {
        Self { mesh, material: MaterialHandle::default() }
    }

    /// The same mesh in `material`.
    pub fn with_material(self, material: MaterialHandle) -> Self {
        Self { material, ..self }
    }
}
