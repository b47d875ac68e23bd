//! The store's meshes and materials.

use std::sync::LazyLock;

use super::handles::{MaterialHandle, MeshHandle};
use super::material::Material;
use super::mesh::{Mesh, MeshData};
use super::registry::{AssetError, Registry};
use crate::ecs::Store;

pub(crate) struct Assets {
    pub(crate) meshes: Registry<Mesh>,
    pub(crate) materials: Registry<Material>,
}

impl Default for Assets {
    fn default() -> Self {
        Self { meshes: Registry::new(None), materials: Registry::new(Some(Material::default())) }
    }
}

impl Store {
    pub(crate) fn assets(&self) -> &Assets {
        static NONE_ADDED: LazyLock<Assets> = LazyLock::new(Assets::default);
        self.resource::<Assets>().unwrap_or_else(|| &NONE_ADDED)
    }

    pub(crate) fn assets_mut(&mut self) -> &mut Assets {
        self.resource_or_default()
    }

    /// Checks and stores a mesh.
    pub fn add_mesh(&mut self, data: MeshData) -> Result<MeshHandle, AssetError> {
        self.add_checked_mesh(Mesh::new(data)?)
    }

    pub(crate) fn add_checked_mesh(&mut self, mesh: Mesh) -> Result<MeshHandle, AssetError> {
        Ok(MeshHandle { bits: self.assets_mut().meshes.add(mesh)? })
    }

    /// A mesh, unless it was removed.
    pub fn mesh(&self, handle: MeshHandle) -> Option<&Mesh> {
        self.assets().meshes.get(handle.bits)
    }

    /// Changes a mesh for all its instances, whose bounds follow. Returns the old one.
    pub fn replace_mesh(&mut self, handle: MeshHandle, data: MeshData) -> Result<Mesh, AssetError> {
        self.assets_mut()
            .meshes
            .replace(handle.bits, Some(Mesh::new(data)?))
            .ok_or(AssetError::NotFound)
    }

    /// Removes a mesh. Entities that still use it stay alive and are not drawn; the handle never
    /// comes to name another mesh.
    pub fn remove_mesh(&mut self, handle: MeshHandle) -> Option<Mesh> {
        self.assets_mut().meshes.remove(handle.bits)
    }

    /// Stores a material.
    pub fn add_material(&mut self, material: Material) -> Result<MaterialHandle, AssetError> {
        Ok(MaterialHandle { bits: self.assets_mut().materials.add(material)? })
    }

    /// A material, unless it was removed.
    pub fn material(&self, handle: MaterialHandle) -> Option<&Material> {
        self.assets().materials.get(handle.bits)
    }

    /// Changes a material, which may be the default one. Returns what it was.
    pub fn replace_material(
        &mut self,
        handle: MaterialHandle,
        material: Material,
    ) -> Result<Material, AssetError> {
        self.assets_mut().materials.replace(handle.bits, Some(material)).ok_or(AssetError::NotFound)
    }

    /// Removes a material. Entities that still use it get the default material, which cannot be
    /// removed.
    pub fn remove_material(&mut self, handle: MaterialHandle) -> Option<Material> {
        (handle != MaterialHandle::default())
            .then(|| self.assets_mut().materials.remove(handle.bits))?
    }

    pub(crate) fn asset_bytes(&self) -> usize {
        let Assets { meshes, materials } = self.assets();
        meshes.bytes() + materials.bytes() + meshes.assets().map(Mesh::bytes).sum::<usize>()
    }
}
