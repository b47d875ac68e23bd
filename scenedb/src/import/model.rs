//! An imported file, ready to be spawned any number of times.

use std::collections::hash_map::{Entry, HashMap};
use std::path::Path;

use super::container::{Container, read_document};
use super::error::{ImportError, Result};
use super::nodes::{self, Decoded, Part};
use super::{primitive, schema};
use crate::assets::{AssetError, Instance};
use crate::ecs::{LocalTransform, Store, Transform};
use crate::storage::Handle;

/// The default scene of a glTF file, whose meshes and materials are in the store that loaded it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Model {
    /// The nodes of the scene.
    pub nodes: usize,
    /// The nodes that have a mesh, counting each of their GPU instances.
    pub mesh_instances: usize,
    /// What the file has that was not imported, in words.
    pub left_out: Vec<String>,
    /// The mesh and material of each triangle primitive.
    pub primitives: Vec<Instance>,
    parts: Vec<Part>,
}

impl Model {
    /// Spawns the scene's nodes, with their hierarchy and names, below a new entity at `at`.
    /// Returns that entity.
    pub fn spawn(&self, store: &mut Store, at: impl Into<Transform>) -> Handle {
        let root = store.spawn(at.into());
        let mut handles: Vec<Handle> = Vec::with_capacity(self.parts.len());
        for part in &self.parts {
            let placed = (Transform::IDENTITY, LocalTransform(part.local));
            let handle =
                match (part.name.clone(), part.primitive.map(|index| self.primitives[index])) {
                    (Some(name), Some(instance)) => store.spawn((placed, name, instance)),
                    (Some(name), None) => store.spawn((placed, name)),
                    (None, Some(instance)) => store.spawn((placed, instance)),
                    (None, None) => store.spawn(placed),
                };
            let parent = part.parent.map_or(root, |parent| handles[parent]);
            store.set_parent(handle, parent).expect("a new entity forms no cycle");
            handles.push(handle);
        }
        root
    }
}

impl Store {
    /// Reads a `.gltf` or `.glb` file, and adds its meshes and materials to the store.
    ///
    /// ```no_run
    /// let mut world = scenedb::World::new();
    /// let tree = world.load_gltf("tree.glb")?;
    /// for x in 0..100 {
    ///     tree.spawn(&mut world, [x as f32 * 5.0, 0.0, 0.0]);
    /// }
    /// # Ok::<(), scenedb::ImportError>(())
    /// ```
    pub fn load_gltf(&mut self, path: impl AsRef<Path>) -> std::result::Result<Model, ImportError> {
        let path = path.as_ref();
        let bytes =
            read_document(path).map_err(|kind| ImportError { path: path.to_owned(), kind })?;
        self.load_gltf_bytes(path, &bytes)
    }

    /// Like [`Self::load_gltf`], for a file that is in memory. `path` is for errors, and for
    /// finding external buffers.
    pub fn load_gltf_bytes(
        &mut self,
        path: impl AsRef<Path>,
        bytes: &[u8],
    ) -> std::result::Result<Model, ImportError> {
        let path = path.as_ref();
        let mut load = || {
            let container = Container::open(bytes, path.parent().unwrap_or(path))?;
            self.add_decoded(nodes::decode(&container)?, &container.document.materials)
        };
        load().map_err(|kind| ImportError { path: path.to_owned(), kind })
    }

    fn add_decoded(&mut self, decoded: Decoded, materials: &[schema::Material]) -> Result<Model> {
        let Decoded { parts, primitives, nodes, mesh_instances, left_out } = decoded;
        if self.assets().meshes.room() < primitives.len()
            || self.assets().materials.room() <= materials.len()
        {
            return Err(AssetError::Full.into());
        }
        let (mut instances, mut added) = (Vec::new(), HashMap::new());
        for (mesh, index) in primitives {
            let material = match added.entry(index) {
                Entry::Occupied(known) => *known.get(),
                Entry::Vacant(new) => {
                    let unspecified = schema::Material::default();
                    let material =
                        primitive::material(index.map_or(&unspecified, |index| &materials[index]));
                    *new.insert(self.add_material(material)?)
                }
            };
            instances.push(Instance { mesh: self.add_checked_mesh(mesh)?, material });
        }
        Ok(Model { nodes, mesh_instances, left_out, primitives: instances, parts })
    }
}
