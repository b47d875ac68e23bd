//! SceneDB

// The derives name this crate by its absolute path, here too.
extern crate self as scenedb;

mod assets;
#[cfg(feature = "gpu")]
mod cull;
mod ecs;
mod frame;
#[cfg(feature = "gpu")]
mod gpu;
#[cfg(feature = "gltf")]
mod import;
mod spatial;
mod storage;

pub use glam;
pub use scenedb_derive::{Component, GpuValue, SceneStore};
pub use scenedb_wgsl_gen as wgsl;
#[cfg(feature = "gpu")]
pub use wgpu;

pub use assets::{
    Aabb, AssetError, DrawClass, Instance, Material, MaterialHandle, Mesh, MeshData, MeshError,
    MeshHandle, Vertex,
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
#[cfg(feature = "gltf")]
pub use import::{ImportError, ImportErrorKind, Model};
pub use spatial::Frustum;
pub use storage::{
    Access, Bundle, ByMut, ByRef, BySlice, BySliceMut, CapacityError, Component, Entity, FieldInfo,
    FieldMarker, GpuMode, GpuValue, Handle, Mut, NoSuchEntity, Plain, SliceMut, TypeToken,
};

/// What derived code needs. None of it is for direct use.
#[doc(hidden)]
pub mod __private {
    pub use crate::storage::{
        ColumnSet, DebugProbe, FieldReader, FieldViews, FieldWriter, NoDebug, check_enum,
        member_words,
    };
}
