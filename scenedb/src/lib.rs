//! A scene database for wgpu: one derive gives column storage, a GPU mirror that uploads only what
//! changed, and matching WGSL.
//!
//! - [`SceneStore`] and [`Component`](derive@Component) make components.
//! - [`Store`] has the entities, [queries](Query), [systems](System) and assets. A [`World`] is a
//!   store on its own.
//! - A [`Scene`] takes a store through frames. With the `gpu` feature it keeps a mirror, which
//!   shaders read through a `ShaderInterface` and a `View` culls and draws.

// The derives name this crate by its absolute path, here too.
extern crate self as scenedb;

mod assets;
#[cfg(feature = "gpu")]
mod cull;
mod ecs;
mod frame;
#[cfg(feature = "gpu")]
mod gpu;
mod harvest;
#[cfg(feature = "gltf")]
mod import;
mod spatial;
mod storage;

pub use glam;
/// Queries yield plain references to it. With `#[gpu]` on a type that is also a [`GpuValue`](trait@GpuValue),
/// the whole value is mirrored.
pub use scenedb_derive::Component;
/// A struct becomes a WGSL struct, and an enum an integer with a constant for each variant.
pub use scenedb_derive::GpuValue;
/// `#[gpu]` uploads a field whenever it is written, and `#[gpu(Once)]` when it is inserted.
/// `#[scenedb(rename = "name")]` sets a name in WGSL, and `#[scenedb(crate = path)]` says where this
/// crate is.
///
/// For `Boid` it generates the views `BoidRef`, `BoidMut`, `BoidSlice` and `BoidSliceMut`, and the
/// module `BoidFields` for [`Field`].
///
/// ```
/// #[derive(scenedb::SceneStore)]
/// struct Boid {
///     #[gpu] tint: [f32; 3],
///     name: String,
/// }
///
/// fn fade(mut boid: BoidMut<'_>) {
///     *boid.tint = boid.tint.map(|channel| channel * 0.9);
/// }
/// scenedb::World::new().query_mut::<&mut Boid>().for_each(fade);
/// ```
///
pub use scenedb_derive::SceneStore;
pub use scenedb_wgsl_gen as wgsl;
#[cfg(feature = "gpu")]
pub use wgpu;

pub use assets::{
    Aabb, AssetError, DrawClass, Instance, Material, MaterialHandle, Mesh, MeshClass, MeshData,
    MeshError, MeshHandle, Vertex,
};
#[cfg(feature = "gpu")]
pub use cull::{Camera, CullCounters, Culling, DrawList, View};
pub use ecs::{
    ChangeReader, Changes, Children, Commands, Field, FieldRef, HierarchyError, LocalTransform,
    MemoryReport, MemoryUse, Name, Or, Parent, Query, QueryData, QueryIter, ReadOnly, ReflectError,
    Res, ResMut, Schedule, Stage, Store, System, SystemParam, Time, Transform, With, Without,
    World,
};
pub use frame::{
    BoundaryPhase, FrameError, HarvestPhase, Phase, Scene, SimulateA, SimulateB, SimulateWitness,
};
#[cfg(feature = "gpu")]
pub use gpu::{
    AuditError, GpuError, SceneBindings, SceneGpuStore, ShaderInterface, SyncStats,
    device_descriptor,
};
pub use harvest::HarvestStaging;
#[cfg(feature = "gltf")]
pub use import::{ImportError, ImportErrorKind, Model};
pub use spatial::{Frustum, Hit, Layers, LocalBounds, Ray, Shape, Spatial, Sphere};
pub use storage::{
    Access, Bundle, ByMut, ByRef, BySlice, BySliceMut, CapacityError, Component, Entity, FieldInfo,
    FieldMarker, GpuMode, GpuValue, Handle, Lease, LeasePolicy, Mut, NoFreeLease, NoSuchEntity,
    Plain, Row, SliceMut, TypeToken,
};

/// What derived code needs. None of it is for direct use.
#[doc(hidden)]
pub mod __private {
    pub use crate::storage::{
        ColumnSet, DebugProbe, FieldReader, FieldViews, FieldWriter, NoDebug, check_enum,
        member_words,
    };
}
