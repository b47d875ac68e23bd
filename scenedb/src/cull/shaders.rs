//! The bindings and uniforms of the cull, and of the shaders that draw its output.

use glam::{Mat4, Vec2, Vec3, Vec4};
use scenedb_derive::GpuValue;

use crate::assets::Instance;
use crate::ecs::Transform;
use crate::gpu::{BufferId, MESHES, Section, ShaderInterface, Slot, SlotKind, VertexRow};
use crate::storage::GpuValue;

/// The view being drawn.
#[derive(GpuValue)]
pub(super) struct SceneView {
    pub(super) clip_from_world: Mat4,
    /// The camera's position.
    pub(super) eye: Vec3,
    /// Where `scene_visible` says, for each mesh, where the current draws' rows start. For
    /// single triangles, where the tickets are.
    pub(super) starts: u32,
    /// Whether single triangles are being drawn.
    pub(super) thinned: bool,
}

/// The addresses are of words in `cull_work`.
#[derive(GpuValue)]
pub(super) struct CullParameters {
    pub(super) planes: [Vec4; 6],
    /// How many indices the walk over the instances has.
    pub(super) span: u32,
    /// The slots of a harvest to walk instead, and a span later their generations; or 0.
    pub(super) tokens: u32,
    pub(super) mesh_slots: u32,
    /// A bit for each draw class in use. Each has two lists of draws, one for each winding.
    pub(super) classes: u32,
    /// For each list and mesh: its number of instances, which `arrange` turns into their start.
    pub(super) buckets: u32,
    /// For each index of the walk: its bucket and its rank there.
    pub(super) tickets: u32,
    /// The visible rows, by bucket.
    pub(super) rows: u32,
    /// For each pixel, how near it is certainly covered; 0 turns occlusion off.
    pub(super) depths: u32,
    /// Where the draws start in `cull_draws`: first one of single triangles for each class, and
    /// then the lists of instanced ones. Before them is the count of each list.
    pub(super) first_thinned_draw: u32,
    pub(super) first_draw: u32,
    /// Where the indices of single triangles start in `cull_draws`.
    pub(super) first_index: u32,
    /// How many single triangles each class has room for; 0 turns thinning off.
    pub(super) room: u32,
    /// A bit for each class in use, by position, that has its back faces drawn.
    pub(super) double_sided: u32,
    /// The target's size in pixels.
    pub(super) size: Vec2,
    pub(super) clip_from_world: Mat4,
}

static CULL: Section = Section {
    types: &[],
    slots: &[
        Slot { name: "cull", element: CullParameters::TYPE, kind: SlotKind::Uniform },
        Slot { name: "cull_work", element: u32::TYPE, kind: SlotKind::Storage { writable: true } },
        Slot { name: "cull_draws", element: u32::TYPE, kind: SlotKind::Storage { writable: true } },
    ],
    code: include_str!("work.wgsl"),
};

static GEOMETRY: Section = Section {
    types: &[],
    slots: &[
        VERTICES,
        Slot {
            name: "scene_indices",
            element: u32::TYPE,
            kind: SlotKind::Scene(BufferId::INDICES),
        },
    ],
    code: "",
};

const VERTICES: Slot = Slot {
    name: "scene_vertices",
    element: VertexRow::TYPE,
    kind: SlotKind::Scene(BufferId::VERTICES),
};

static DRAWN: Section = Section {
    types: &[],
    slots: &[
        Slot { name: "scene_view", element: SceneView::TYPE, kind: SlotKind::Uniform },
        Slot {
            name: "scene_visible",
            element: u32::TYPE,
            kind: SlotKind::Storage { writable: false },
        },
        VERTICES,
    ],
    code: include_str!("draw.wgsl"),
};

/// What every kernel reads and writes.
fn shared_interface() -> ShaderInterface {
    ShaderInterface::new()
        .component::<Transform>()
        .component::<Instance>()
        .section(&MESHES)
        .section(&CULL)
}

pub(super) fn cull_interface() -> ShaderInterface {
    shared_interface().materials()
}

/// With the materials too, this would be one more storage buffer than every device has.
pub(super) fn thin_interface() -> ShaderInterface {
    shared_interface().section(&GEOMETRY)
}

impl ShaderInterface {
    /// Adds `scene_vertex`, `scene_view` and `Transform`, for a shader that draws a
    /// [`View`](crate::View). This takes three storage buffers. The view calls it itself; you
    /// need it only to print the same WGSL without one.
    pub fn drawn(self) -> Self {
        self.component::<Transform>().section(&DRAWN)
    }
}
