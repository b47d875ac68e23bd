//! Turns primitives into meshes, and glTF materials into ours.

use super::accessor::Reader;
use super::error::{Result, invalid};
use super::schema;
use crate::assets::{Material, Mesh, MeshData};

const TRIANGLES: u32 = 4;
const STRIP: u32 = 5;
const FAN: u32 = 6;

/// `None` for points, lines and primitives without positions. `owner` is the glTF mesh.
pub(super) fn mesh(
    reader: &mut Reader<'_>,
    owner: usize,
    primitive: &schema::Primitive,
) -> Result<Option<Mesh>> {
    let attribute = |name: &str| primitive.attributes.get(name).copied();
    let mode = primitive.mode.unwrap_or(TRIANGLES);
    if mode > FAN {
        return Err(invalid!("mesh {owner} has a primitive of unknown mode {mode}"));
    }
    let Some(positions) = attribute("POSITION").filter(|_| mode >= TRIANGLES) else {
        return Ok(None);
    };
    let positions = reader.vectors(positions)?;
    let corners = match primitive.indices {
        Some(indices) => reader.indices(indices)?,
        None => (0..positions.len() as u32).collect(),
    };
    let windows = corners.windows(3);
    let indices = match mode {
        STRIP => {
            windows.enumerate().flat_map(|(n, w)| [w[0], w[1 + n % 2], w[2 - n % 2]]).collect()
        }
        FAN => windows.flat_map(|w| [corners[0], w[1], w[2]]).collect(),
        _ => corners,
    };
    let data = MeshData {
        positions,
        normals: optional(reader, attribute("NORMAL"))?,
        uvs: optional(reader, attribute("TEXCOORD_0"))?,
        colors: optional(reader, attribute("COLOR_0"))?,
        indices: Some(indices),
        ..MeshData::default()
    };
    Mesh::new(data).map(Some).map_err(|error| invalid!("mesh {owner}: {error}"))
}

pub(super) fn optional<const N: usize>(
    reader: &mut Reader<'_>,
    accessor: Option<usize>,
) -> Result<Vec<[f32; N]>> {
    accessor.map_or(Ok(Vec::new()), |accessor| reader.vectors(accessor))
}

pub(super) fn material(material: &schema::Material) -> Material {
    let pbr = &material.pbr_metallic_roughness;
    Material {
        base_color: pbr.base_color_factor.unwrap_or([1.0; 4]),
        metallic: pbr.metallic_factor.unwrap_or(1.0),
        roughness: pbr.roughness_factor.unwrap_or(1.0),
        // The factor scales a texture that is mostly black; alone it would light the whole surface.
        emissive: if material.emissive_texture.is_some() {
            [0.0; 3]
        } else {
            material.emissive_factor
        },
        double_sided: material.double_sided,
    }
}
