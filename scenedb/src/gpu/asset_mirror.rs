//! The geometry arena, and the mesh and material tables.

use std::ops::Range;

use super::buffer::BufferId;
use super::directory::Context;
use super::error::GpuError;
use super::plan::{Plan, Source, Stream};
use super::ranges::{RegionPool, Serial};
use super::records::{MaterialRow, MeshMetadata, VertexRow};
use crate::assets::{Assets, Material, MaterialHandle, Mesh, MeshHandle, Registry};
use crate::storage::{GpuValue, Rows};

const MESH_WORDS: usize = MeshMetadata::TYPE.stride() / 4;
const MATERIAL_WORDS: usize = MaterialRow::TYPE.stride() / 4;
const VERTEX_WORDS: usize = VertexRow::TYPE.stride() / 4;

/// Where one mesh slot's geometry is.
#[derive(Clone, Default)]
struct Placement {
    vertices: Range<u32>,
    indices: Range<u32>,
}

#[derive(Default)]
pub(super) struct AssetMirror {
    vertices: RegionPool,
    indices: RegionPool,
    placements: Vec<Placement>,
    /// The registries' revisions at the last upload that succeeded.
    mesh_revision: u64,
    material_revision: u64,
    /// A bit for each `DrawClass` that some material has.
    pub(super) classes: u32,
}

impl AssetMirror {
    pub(super) fn mesh_slots(&self) -> usize {
        self.placements.len()
    }

    pub(super) fn reclaim(&mut self, completed: Serial) {
        self.vertices.reclaim(completed);
        self.indices.reclaim(completed);
    }

    /// The size that each buffer must have.
    pub(super) fn sizes(&self, assets: &Assets) -> [(BufferId, u64); 4] {
        [
            (BufferId::MESHES, (4 * MESH_WORDS * assets.meshes.slots.len()) as u64),
            (BufferId::MATERIALS, (4 * MATERIAL_WORDS * assets.materials.slots.len()) as u64),
            (BufferId::VERTICES, 4 * VERTEX_WORDS as u64 * self.vertices.end()),
            (BufferId::INDICES, 4 * self.indices.end()),
        ]
    }

    pub(super) fn plan(
        &mut self,
        cx: Context<'_>,
        assets: &Assets,
        plan: &mut Plan,
    ) -> Result<(), GpuError> {
        if assets.meshes.revision != self.mesh_revision {
            self.plan_meshes(cx, &assets.meshes, plan)?;
        }
        if assets.materials.revision != self.material_revision {
            let lane = plan.lane(
                Stream {
                    source: Source::Materials,
                    target: BufferId::MATERIALS,
                    width: MATERIAL_WORDS,
                },
                MATERIAL_WORDS,
            );
            changed(&assets.materials, self.material_revision)
                .for_each(|slot| plan.lanes[lane].push(slot, slot * MATERIAL_WORDS));
            self.classes = assets
                .materials
                .assets()
                .fold(0, |classes, material| classes | 1 << material.class().index());
        }
        Ok(())
    }

    pub(super) fn uploaded(&mut self, assets: &Assets) {
        (self.mesh_revision, self.material_revision) =
            (assets.meshes.revision, assets.materials.revision);
    }

    fn plan_meshes(
        &mut self,
        cx: Context<'_>,
        meshes: &Registry<Mesh>,
        plan: &mut Plan,
    ) -> Result<(), GpuError> {
        self.placements.resize(meshes.slots.len(), Placement::default());
        for slot in changed(meshes, self.mesh_revision) {
            let old = std::mem::take(&mut self.placements[slot]);
            self.vertices.retire(old.vertices, cx.serial);
            self.indices.retire(old.indices, cx.serial);
        }
        let lane = plan.lane(
            Stream { source: Source::Meshes, target: BufferId::MESHES, width: MESH_WORDS },
            MESH_WORDS,
        );
        for slot in changed(meshes, self.mesh_revision) {
            plan.lanes[lane].push(slot, slot * MESH_WORDS);
            let Some(mesh) = &meshes.slots[slot].asset else { continue };
            let mut place = |pool: &mut RegionPool, stream: Stream, len: usize| {
                let fits = |end| {
                    cx.gpu.check_size(stream.target.fixed_name(), 4 * stream.width as u64 * end)
                };
                let region = pool.allocate(len as u64, fits)?;
                plan.copy(stream, 0..len, region.start as usize * stream.width);
                Ok::<_, GpuError>(region)
            };
            let vertices = Stream {
                source: Source::Vertices { mesh: slot },
                target: BufferId::VERTICES,
                width: VERTEX_WORDS,
            };
            let indices = Stream {
                source: Source::Indices { mesh: slot },
                target: BufferId::INDICES,
                width: 1,
            };
            self.placements[slot].vertices =
                place(&mut self.vertices, vertices, mesh.vertices().len())?;
            self.placements[slot].indices =
                place(&mut self.indices, indices, 2 * mesh.indices().len())?;
        }
        Ok(())
    }

    pub(super) fn pack_meshes(&self, assets: &Assets, slots: Rows<'_>, out: &mut [u32]) {
        pack_records(slots, out, |slot| {
            let Some(mesh) = &assets.meshes.slots[slot].asset else {
                return MeshMetadata::default();
            };
            let ([min_x, min_y, min_z], [max_x, max_y, max_z]) =
                (mesh.bounds().min.into(), mesh.bounds().max.into());
            MeshMetadata {
                min_x,
                min_y,
                min_z,
                max_x,
                max_y,
                max_z,
                handle: MeshHandle { bits: assets.meshes.slots[slot].id },
                first_vertex: self.placements[slot].vertices.start,
                vertex_count: mesh.vertices().len() as u32,
                first_index: self.placements[slot].indices.start,
                index_count: mesh.indices().len() as u32,
                reserved: [0; 7],
            }
        });
    }

    pub(super) fn pack_materials(assets: &Assets, slots: Rows<'_>, out: &mut [u32]) {
        pack_records(slots, out, |slot| match &assets.materials.slots[slot] {
            // Only the default material's own slot matches handle 0.
            slot if slot.asset.is_none() => {
                MaterialRow::new(MaterialHandle::default(), &Material::default())
            }
            slot => {
                MaterialRow::new(MaterialHandle { bits: slot.id }, &slot.asset.unwrap_or_default())
            }
        });
    }

    pub(super) fn pack_vertices(assets: &Assets, mesh: usize, vertices: Rows<'_>, out: &mut [u32]) {
        let source = assets.meshes.slots[mesh].asset.as_ref().map_or(&[][..], Mesh::vertices);
        pack_records(vertices, out, |vertex| VertexRow::new(mesh, &source[vertex]));
    }

    pub(super) fn pack_indices(
        &self,
        assets: &Assets,
        mesh: usize,
        indices: Rows<'_>,
        out: &mut [u32],
    ) {
        let source = assets.meshes.slots[mesh].asset.as_ref().map_or(&[][..], Mesh::indices);
        let first_vertex = self.placements[mesh].vertices.start;
        pack_records(indices, out, |index| {
            // The second copy swaps the last two corners of each triangle.
            let corner = index
                .checked_sub(source.len())
                .map_or(index, |index| index - index % 3 + [0, 2, 1][index % 3]);
            first_vertex + source[corner]
        });
    }
}

fn changed<T>(registry: &Registry<T>, since: u64) -> impl Iterator<Item = usize> {
    (0..registry.slots.len()).filter(move |&slot| registry.slots[slot].revision > since)
}

/// Packs the record of each of `items`.
#[inline]
pub(super) fn pack_records<T: GpuValue>(
    items: Rows<'_>,
    out: &mut [u32],
    record: impl Fn(usize) -> T,
) {
    items.pack(out, const { T::TYPE.stride() / 4 }, |item, words| record(item).pack(words));
}
