//! The fixed records that describe assets to shaders.

use glam::{Vec2, Vec3, Vec3Swizzles, Vec4};
use scenedb_derive::GpuValue;

use crate::assets::{Material, MaterialHandle, MeshHandle, Vertex};
use crate::storage::GpuValue;

/// Where a mesh is. It has only scalars, since a `vec3` would pad it to 80 bytes.
#[derive(Default, GpuValue)]
pub(super) struct MeshMetadata {
    pub(super) min_x: f32,
    pub(super) min_y: f32,
    pub(super) min_z: f32,
    pub(super) max_x: f32,
    pub(super) max_y: f32,
    pub(super) max_z: f32,
    /// The mesh in this slot.
    pub(super) handle: MeshHandle,
    pub(super) first_vertex: u32,
    pub(super) vertex_count: u32,
    /// Indices count from the start of the vertex buffer. The same triangles follow them, wound
    /// the other way.
    pub(super) first_index: u32,
    /// Zero if the slot is vacant.
    pub(super) index_count: u32,
    pub(super) reserved: [u32; 7],
}

/// A metallic-roughness material. Colours are linear.
#[derive(GpuValue)]
pub(super) struct MaterialRow {
    base_color: Vec4,
    emissive: Vec3,
    metallic: f32,
    roughness: f32,
    /// The index of its `DrawClass`.
    draw_class: u32,
    /// The material in this slot.
    handle: MaterialHandle,
    reserved: [u32; 5],
}

/// A vertex as it is stored; `scene_vertex` unpacks it.
#[derive(GpuValue)]
pub(crate) struct VertexRow {
    position: Vec3,
    /// Octahedral, as two signed 16-bit fractions.
    normal: u32,
    uv: Vec2,
    /// Four unsigned 8-bit fractions.
    color: u32,
    /// The slot of its mesh, which tells a vertex shader what draw it is in.
    mesh: u32,
}

const _: () = assert!(MeshMetadata::TYPE.stride() == 72 && MaterialRow::TYPE.stride() == 64);

impl MaterialRow {
    pub(super) fn new(handle: MaterialHandle, material: &Material) -> Self {
        Self {
            base_color: material.base_color.into(),
            emissive: material.emissive.into(),
            metallic: material.metallic,
            roughness: material.roughness,
            draw_class: material.class().index() as u32,
            handle,
            reserved: [0; 5],
        }
    }
}

impl VertexRow {
    pub(super) fn new(mesh: usize, vertex: &Vertex) -> Self {
        let on_octahedron = vertex.normal / vertex.normal.abs().element_sum();
        let folded = match on_octahedron.z >= 0.0 {
            true => on_octahedron.xy(),
            false => (1.0 - on_octahedron.yx().abs()).copysign(on_octahedron.xy()),
        };
        let [x, y] =
            folded.to_array().map(|c| u32::from(((c * 32767.0).round() as i16).cast_unsigned()));
        let color = u32::from_le_bytes(vertex.color);
        Self {
            position: vertex.position,
            normal: x | y << 16,
            uv: vertex.uv.into(),
            color,
            mesh: mesh as u32,
        }
    }
}
