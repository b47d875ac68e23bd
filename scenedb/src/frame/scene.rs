//! The owner of a store and its mirror.

use std::ops::Deref;

use super::phases::{BoundaryPhase, FrameError, HarvestPhase, Phase, SimulateA, SimulateB};
use crate::ecs::{MemoryReport, Store, World};
#[cfg(feature = "gpu")]
use crate::gpu::SceneGpuStore;
use crate::storage::Bundle;

/// How far the current frame has come.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Progress {
    #[default]
    SimulateA,
    SimulateB,
    Harvest,
    Boundary,
}

/// A [`Store`] that advances in frames, and may be mirrored on a GPU.
///
/// A frame goes through [`SimulateA`], [`SimulateB`], [`HarvestPhase`] and [`BoundaryPhase`]. Each
/// borrows the scene, and only the first two can write. The scene itself can be read at any time.
///
/// ```
/// use scenedb::{Scene, Transform};
///
/// let mut scene = Scene::new();
/// let mut sim = scene.simulate();
/// let probe = sim.spawn(Transform::IDENTITY);
///
/// let harvest = sim.end().end()?; // With a GPU, what changed is uploaded here.
/// assert!(harvest.contains(probe));
/// harvest.end().run();
/// assert_eq!(scene.frame(), 1);
/// # Ok::<(), scenedb::FrameError>(())
/// ```
#[derive(Default)]
pub struct Scene {
    pub(super) world: World,
    pub(super) progress: Progress,
    pub(super) frame: u64,
    #[cfg(feature = "gpu")]
    pub(super) gpu: Option<SceneGpuStore>,
}

impl Scene {
    /// An empty scene with no GPU.
    pub fn new() -> Self {
        Self::default()
    }

    /// The number of frames that have been completed.
    pub fn frame(&self) -> u64 {
        self.frame
    }

    /// Starts a frame, or goes on with one that is still being simulated. A frame that was left
    /// in a later phase is completed first.
    pub fn simulate(&mut self) -> SimulateA<'_> {
        if matches!(self.progress, Progress::Harvest | Progress::Boundary) {
            BoundaryPhase(self).run();
        }
        self.progress = Progress::SimulateA;
        SimulateA(self)
    }

    /// The phase that the frame was left in. Dropping a phase does not end it.
    pub fn resume(&mut self) -> Phase<'_> {
        match self.progress {
            Progress::SimulateA => Phase::SimulateA(SimulateA(self)),
            Progress::SimulateB => Phase::SimulateB(SimulateB(self)),
            Progress::Harvest => Phase::Harvest(HarvestPhase(self)),
            Progress::Boundary => Phase::Boundary(BoundaryPhase(self)),
        }
    }

    /// Like [`Store::reserve`], and grows the components' GPU buffers too.
    pub fn reserve<B: Bundle>(&mut self, additional: usize) -> Result<(), FrameError> {
        let _table = self.simulate().tables.reserve::<B>(additional)?;
        #[cfg(feature = "gpu")]
        if let Some(gpu) = &mut self.gpu {
            gpu.reserve(&self.world, _table, additional)?;
        }
        Ok(())
    }

    /// Like [`Store::shrink`], and frees the GPU's buffers. The next frame uploads the scene into
    /// buffers that just fit it.
    pub fn shrink(&mut self) {
        self.simulate().shrink();
        #[cfg(feature = "gpu")]
        self.gpu.iter_mut().for_each(SceneGpuStore::forget_buffers);
    }

    /// Host and GPU memory, by component.
    pub fn memory(&self) -> MemoryReport {
        #[cfg_attr(not(feature = "gpu"), expect(unused_mut))]
        let mut report = self.host_memory();
        #[cfg(feature = "gpu")]
        self.gpu.iter().for_each(|gpu| gpu.add_memory(self, &mut report));
        report
    }
}

impl Store {
    /// The store's host memory. [`Scene::memory`] adds the GPU's.
    pub fn host_memory(&self) -> MemoryReport {
        let mut report = self.table_memory();
        report.assets.host = self.asset_bytes() as u64;
        report.bookkeeping.host += self.index_bytes().unwrap_or(0) as u64;
        report
    }
}

/// A scene of the world's entities, resources and assets.
impl From<World> for Scene {
    fn from(world: World) -> Self {
        Self { world, ..Self::default() }
    }
}

impl Deref for Scene {
    type Target = Store;

    #[inline]
    fn deref(&self) -> &Store {
        &self.world
    }
}
