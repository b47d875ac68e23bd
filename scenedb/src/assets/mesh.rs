//! Triangle meshes.

use glam::Vec3;

use super::aabb::Aabb;

/// The arrays that a mesh is made from. Only `positions` is required.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct MeshData {
    /// One for each vertex.
    pub positions: Vec<[f32; 3]>,
    /// One for each vertex. If empty, the mesh is shaded flat.
    pub normals: Vec<[f32; 3]>,
    /// One for each vertex. If empty, all are zero.
    pub uvs: Vec<[f32; 2]>,
    /// Linear RGBA, one for each vertex. If empty, all are white.
    pub colors: Vec<[f32; 4]>,
    /// Three for each triangle, counter-clockwise from the front. If `None`, the vertices form
    /// triangles in order.
    pub indices: Option<Vec<u32>>,
    /// Which list of a harvest its instances go to.
    pub class: MeshClass,
}

/// The kinds of mesh that a [harvest](crate::HarvestStaging) keeps apart, for a renderer that draws
/// them in different ways. A `View` draws them all alike.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum MeshClass {
    /// An ordinary mesh.
    #[default]
    Traditional,
    /// A mesh to be drawn cluster by cluster.
    VirtualGeometry,
    /// A mesh that stands in for many distant ones.
    HlodProxy,
}

impl MeshClass {
    /// Every class.
    pub const ALL: &[Self] = &[Self::Traditional, Self::VirtualGeometry, Self::HlodProxy];
}

/// What is wrong with a [`MeshData`].
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum MeshError {
    /// An attribute is neither empty nor as long as the positions.
    #[error("the mesh has {len} {attribute} for {vertices} positions")]
    AttributeLength { attribute: &'static str, len: usize, vertices: usize },
    /// The corners do not form whole triangles.
    #[error("the mesh has {0} corners, which is not a multiple of 3")]
    PartialTriangle(usize),
    /// An index names no vertex.
    #[error("index {index} is out of range for {vertices} vertices")]
    IndexOutOfRange { index: u32, vertices: usize },
    /// A position is NaN or infinite.
    #[error("position {0} is not finite")]
    NotFinite(usize),
    /// The mesh is larger than any buffer.
    #[error("a mesh has at most {MAX_CORNERS} vertices and as many indices")]
    TooLarge,
}

const MAX_CORNERS: usize = 1 << 28;

/// One vertex of a stored [`Mesh`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Vertex {
    /// In the mesh's own space.
    pub position: Vec3,
    /// Of unit length.
    pub normal: Vec3,
    /// Texture coordinates.
    pub uv: [f32; 2],
    /// Linear RGBA.
    pub color: [u8; 4],
}

/// A checked mesh.
#[derive(Clone, Debug, PartialEq)]
pub struct Mesh {
    vertices: Vec<Vertex>,
    indices: Vec<u32>,
    bounds: Aabb,
    class: MeshClass,
}

impl Mesh {
    /// Checks `data`, and fills in what it leaves out.
    pub fn new(data: MeshData) -> Result<Self, MeshError> {
        data.check()?;
        let vertex = |index: usize| Vertex {
            position: data.positions[index].into(),
            normal: data
                .normals
                .get(index)
                .map_or(Vec3::Y, |&normal| Vec3::from(normal).normalize_or(Vec3::Y)),
            uv: data.uvs.get(index).copied().unwrap_or_default(),
            color: data
                .colors
                .get(index)
                .map_or([255; 4], |color| color.map(|c| (c * 255.0).round() as u8)),
        };
        let mut vertices: Vec<Vertex> = (0..data.positions.len()).map(vertex).collect();
        let mut indices = data.indices.unwrap_or_else(|| (0..vertices.len() as u32).collect());
        if data.normals.is_empty() {
            vertices = indices
                .as_chunks()
                .0
                .iter()
                .flat_map(|face| flat_shaded(face.map(|i| vertices[i as usize])))
                .collect();
            indices = (0..vertices.len() as u32).collect();
        }
        let bounds =
            Aabb::from_points(indices.iter().map(|&index| vertices[index as usize].position));
        Ok(Self { vertices, indices, bounds, class: data.class })
    }

    /// The vertices.
    pub fn vertices(&self) -> &[Vertex] {
        &self.vertices
    }

    /// Three for each triangle.
    pub fn indices(&self) -> &[u32] {
        &self.indices
    }

    /// The tight box of the triangles; empty if there are none.
    #[inline]
    pub fn bounds(&self) -> Aabb {
        self.bounds
    }

    /// Which list of a harvest its instances go to.
    #[inline]
    pub fn class(&self) -> MeshClass {
        self.class
    }

    pub(super) fn bytes(&self) -> usize {
        self.vertices.capacity() * size_of::<Vertex>() + self.indices.capacity() * 4
    }
}

impl MeshData {
    fn check(&self) -> Result<(), MeshError> {
        let vertices = self.positions.len();
        let corners = self.indices.as_ref().map_or(vertices, Vec::len);
        if vertices.max(corners) > MAX_CORNERS {
            return Err(MeshError::TooLarge);
        }
        for (attribute, len) in [
            ("normals", self.normals.len()),
            ("uvs", self.uvs.len()),
            ("colors", self.colors.len()),
        ] {
            if len != 0 && len != vertices {
                return Err(MeshError::AttributeLength { attribute, len, vertices });
            }
        }
        if !corners.is_multiple_of(3) {
            return Err(MeshError::PartialTriangle(corners));
        }
        if let Some(&index) =
            self.indices.iter().flatten().find(|&&index| index as usize >= vertices)
        {
            return Err(MeshError::IndexOutOfRange { index, vertices });
        }
        match self.positions.iter().position(|&position| !Vec3::from(position).is_finite()) {
            Some(index) => Err(MeshError::NotFinite(index)),
            None => Ok(()),
        }
    }
}

fn flat_shaded(face: [Vertex; 3]) -> [Vertex; 3] {
    let [a, b, c] = face.map(|vertex| vertex.position);
    let normal = (b - a).cross(c - a).normalize_or(Vec3::Y);
    face.map(|vertex| Vertex { normal, ..vertex })
}
