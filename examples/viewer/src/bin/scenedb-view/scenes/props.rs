//! The meshes and materials of the town.

use scenedb::glam::Vec3;
use scenedb::{AssetError, Instance, Material, MeshData, Store};

const WHITE: [f32; 4] = [1.0; 4];
const DARK: [f32; 4] = [0.04, 0.045, 0.05, 1.0];
const BARK: [f32; 4] = [0.9, 0.25, 0.4, 1.0];
/// An alpha of 0 makes a part shine; see `Paint::lamps`.
const WARM_LAMP: [f32; 4] = [1.0, 0.8, 0.5, 0.0];
const RED_LAMP: [f32; 4] = [1.0, 0.03, 0.02, 0.0];

/// Each stands on the origin. The buildings, slabs and stripes are one unit in each direction.
pub struct Props {
    pub asphalt: Instance,
    pub pavement: Instance,
    pub lawn: Instance,
    pub stripe: Instance,
    pub building: Instance,
    pub tower: Instance,
    pub roof: Instance,
    pub tank: Instance,
    pub trees: [Instance; 2],
    pub lamp: Instance,
    pub vehicles: [Instance; 2],
}

impl Props {
    pub fn new(store: &mut Store) -> Result<Self, AssetError> {
        let block =
            store.add_mesh(assemble([(MeshData::cuboid(Vec3::ONE), [0.0, 0.5, 0.0], WHITE)]))?;
        let mut material = |color, metallic, roughness| {
            store.add_material(Material { metallic, roughness, ..Material::colored(color) })
        };
        let (masonry, steel) = (material([0.8; 3], 0.0, 0.85)?, material([0.75; 3], 0.6, 0.4)?);
        let (foliage, lacquer) =
            (material([0.12, 0.28, 0.06], 0.0, 0.9)?, material([1.0; 3], 0.2, 0.35)?);
        let mut slab = |color| {
            Ok::<_, AssetError>(Instance { mesh: block, material: material(color, 0.0, 0.95)? })
        };
        let (asphalt, pavement) = (slab([0.045, 0.047, 0.055])?, slab([0.3, 0.29, 0.28])?);
        let (lawn, stripe) = (slab([0.1, 0.24, 0.06])?, slab([0.75, 0.72, 0.6])?);

        let cuboid = |size: [f32; 3]| MeshData::cuboid(size);
        let trunk = || (MeshData::cylinder(0.3, 0.2, 3.0, 5), [0.0, 1.5, 0.0], BARK);
        let vehicle = |[width, height, length]: [f32; 3], cabin: f32| {
            assemble([
                (cuboid([width, height, length]), [0.0, 0.3 + height / 2.0, 0.0], WHITE),
                (cuboid([width - 0.2, 0.55, cabin]), [0.0, 0.575 + height, 0.2], DARK),
                (cuboid([width - 0.1, 0.1, cabin - 0.2]), [0.0, 0.9 + height, 0.2], WHITE),
                (cuboid([width - 0.2, 0.3, 0.2]), [0.0, 0.7, -length / 2.0], WARM_LAMP),
                (cuboid([width - 0.2, 0.3, 0.2]), [0.0, 0.7, length / 2.0], RED_LAMP),
            ])
        };
        let mut prop = |mesh, material| {
            Ok::<_, AssetError>(Instance { mesh: store.add_mesh(mesh)?, material })
        };
        Ok(Self {
            asphalt,
            pavement,
            lawn,
            stripe,
            building: Instance { mesh: block, material: masonry },
            tower: Instance { mesh: block, material: steel },
            roof: prop(pyramid(), masonry)?,
            tank: prop(
                assemble([
                    (MeshData::cylinder(1.4, 1.4, 2.6, 8), [0.0, 1.3, 0.0], WHITE),
                    (MeshData::cylinder(1.6, 0.0, 1.0, 8), [0.0, 3.1, 0.0], WHITE),
                ]),
                steel,
            )?,
            trees: [
                prop(
                    assemble([trunk(), (MeshData::sphere(2.3, 8), [0.0, 4.4, 0.0], WHITE)]),
                    foliage,
                )?,
                prop(
                    assemble([
                        trunk(),
                        (
                            MeshData::cylinder(2.0, 0.0, 6.5, 7),
                            [0.0, 5.0, 0.0],
                            [0.5, 0.7, 0.9, 1.0],
                        ),
                    ]),
                    foliage,
                )?,
            ],
            lamp: prop(
                assemble([
                    (cuboid([0.2, 6.0, 0.2]), [0.0, 3.0, 0.0], DARK),
                    (cuboid([0.7; 3]), [0.0, 6.2, 0.0], WARM_LAMP),
                ]),
                steel,
            )?,
            vehicles: [
                prop(vehicle([1.9, 0.75, 4.4], 2.3), lacquer)?,
                prop(vehicle([2.4, 1.7, 9.0], 8.2), lacquer)?,
            ],
        })
    }
}

/// Joins shapes, each moved and coloured, into one mesh.
fn assemble<const N: usize>(parts: [(MeshData, [f32; 3], [f32; 4]); N]) -> MeshData {
    let mut whole = MeshData::default();
    for (part, offset, color) in parts {
        let first = whole.positions.len() as u32;
        whole
            .indices
            .get_or_insert_default()
            .extend(part.indices.iter().flatten().map(|index| first + index));
        whole.positions.extend(
            part.positions
                .iter()
                .map(|&position| (Vec3::from(position) + Vec3::from(offset)).to_array()),
        );
        whole.normals.extend(part.normals);
        whole.colors.resize(whole.positions.len(), color);
    }
    whole
}

fn pyramid() -> MeshData {
    MeshData {
        positions: vec![
            [0.0, 1.0, 0.0],
            [-0.5, 0.0, 0.5],
            [0.5, 0.0, 0.5],
            [0.5, 0.0, -0.5],
            [-0.5, 0.0, -0.5],
        ],
        indices: Some(vec![0, 1, 2, 0, 2, 3, 0, 3, 4, 0, 4, 1]),
        ..MeshData::default()
    }
}
