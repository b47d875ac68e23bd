//! The owner of a scene's device buffers.

use std::collections::VecDeque;

use super::asset_mirror::{AssetMirror, pack_records};
use super::buffer::{BufferId, Buffers};
use super::device::Gpu;
use super::directory::Context;
use super::error::GpuError;
use super::mirror::Mirror;
use super::plan::{Plan, Source};
use super::ranges::Serial;
use super::upload::{SyncStats, Uploader};
use crate::assets::DrawClass;
use crate::ecs::{MemoryReport, Store};
use crate::storage::{Component, Handle, PAGE_ROWS, Rows, TypeToken};

/// A scene's mirror on one device. The [`Scene`](crate::Scene) keeps it current.
pub struct SceneGpuStore {
    pub(super) gpu: Gpu,
    pub(super) queue: wgpu::Queue,
    pub(super) buffers: Buffers,
    pub(super) mirror: Mirror,
    assets: AssetMirror,
    plan: Plan,
    uploader: Uploader,
    /// How many freed entity, mesh and material slots wait for each serial. Oldest first.
    retiring: VecDeque<(Serial, [usize; 3])>,
    stats: SyncStats,
}

impl SceneGpuStore {
    /// Holds `store`'s freed slots back from now on. The first sync uploads everything.
    pub(crate) fn attach(
        store: &mut Store,
        device: &wgpu::Device,
        queue: &wgpu::Queue,
    ) -> Result<Self, GpuError> {
        let gpu = Gpu::new(device)?;
        Self::hold_slots(store, true);
        Ok(Self {
            queue: queue.clone(),
            buffers: Buffers::new(),
            mirror: Mirror::new(),
            assets: AssetMirror::default(),
            plan: Plan::default(),
            uploader: Uploader::new(&gpu),
            retiring: VecDeque::new(),
            stats: SyncStats::default(),
            gpu,
        })
    }

    /// Releases all slots that are held, and sets whether later ones are.
    pub(crate) fn hold_slots(store: &mut Store, holding: bool) {
        store.tables.split().1.free.set_holding(holding);
        store.assets_mut().meshes.free.set_holding(holding);
        store.assets_mut().materials.free.set_holding(holding);
    }

    /// The device that the buffers are on.
    pub fn device(&self) -> &wgpu::Device {
        &self.gpu.device
    }

    /// The queue that uploads are submitted to.
    pub fn queue(&self) -> &wgpu::Queue {
        &self.queue
    }

    /// What the latest upload did.
    pub fn stats(&self) -> SyncStats {
        self.stats
    }

    /// How many invocations a shader needs to walk over every `C`: the `_span()` of its WGSL.
    pub fn span<C: Component>(&self) -> u32 {
        self.mirror.component(TypeToken::of::<C>()).map_or(0, |component| component.span() as u32)
    }

    /// The buffer of `C`'s rows, once an entity has had one. Growth replaces it.
    pub fn buffer<C: Component>(&self) -> Option<&wgpu::Buffer> {
        self.buffer_by_id(self.mirror.component(TypeToken::of::<C>())?.buffer)
    }

    /// Changes whenever a buffer is replaced, so that bind groups of your own can follow.
    pub fn buffer_version(&self) -> u64 {
        self.buffers.version
    }

    pub(crate) fn buffer_by_id(&self, id: BufferId) -> Option<&wgpu::Buffer> {
        self.buffers[id].buffer.as_ref()
    }

    pub(crate) fn mesh_slots(&self) -> u32 {
        self.assets.mesh_slots() as u32
    }

    pub(crate) fn has_class(&self, class: DrawClass) -> bool {
        self.assets.classes >> class.index() & 1 == 1
    }

    /// The row that shaders know an entity by, if the store has not changed since the last sync.
    pub(crate) fn row_of(&self, store: &Store, handle: Handle) -> Option<u32> {
        let at = store.tables.locate(handle)?;
        self.mirror.gpu_row(at.table as usize, at.row as usize)
    }

    /// Uploads what changed.
    pub(crate) fn sync(&mut self, store: &mut Store) -> Result<(), GpuError> {
        self.uploader.staging.begin_frame(&self.gpu)?;
        self.stats = match self.upload(store) {
            // Holes and pinned regions take up room that compacting and waiting give back.
            Err(GpuError::Capacity { .. }) => {
                store.compact();
                self.upload(store).or_else(|_| {
                    self.uploader.staging.drain(&self.gpu, &self.queue)?;
                    self.upload(store)
                })
            }
            other => other,
        }?;
        let mut unassigned = held_slots(store);
        for (_, waiting) in &self.retiring {
            unassigned.iter_mut().zip(waiting).for_each(|(held, waiting)| *held -= waiting);
        }
        if unassigned != [0; 3] {
            self.retiring.push_back((self.uploader.staging.submitted(), unassigned));
        }
        self.retire(store);
        Ok(())
    }

    /// Frees the slots that no work on the GPU can still refer to.
    pub(crate) fn retire(&mut self, store: &mut Store) {
        let completed = self.uploader.staging.completed();
        while let Some((_, [entities, meshes, materials])) =
            self.retiring.pop_front_if(|(serial, _)| *serial <= completed)
        {
            store.tables.split().1.free.release(entities);
            store.assets_mut().meshes.free.release(meshes);
            store.assets_mut().materials.free.release(materials);
        }
    }

    fn upload(&mut self, store: &Store) -> Result<SyncStats, GpuError> {
        // A panic in a user's `pack` leaves a plan behind, which counts as a failed upload.
        if !self.plan.jobs.is_empty() {
            self.finish(store, false);
        }
        let result = self.plan_and_send(store);
        self.finish(store, result.is_ok());
        result
    }

    fn finish(&mut self, store: &Store, succeeded: bool) {
        self.plan.clear();
        self.mirror.finish(succeeded);
        if succeeded {
            self.assets.uploaded(store.assets());
        }
    }

    fn plan_and_send(&mut self, store: &Store) -> Result<SyncStats, GpuError> {
        let Self { gpu, queue, buffers, mirror, assets, plan, uploader, .. } = self;
        let cx = Context { gpu, serial: uploader.staging.submitted() + 1 };
        mirror.reclaim(uploader.staging.completed());
        assets.reclaim(uploader.staging.completed());
        mirror.plan(cx, &store.tables, buffers, plan)?;
        assets.plan(cx, store.assets(), plan)?;
        plan.finish();
        if plan.jobs.is_empty() {
            return Ok(SyncStats::default());
        }

        let components = mirror
            .components
            .iter()
            .map(|component| (component.buffer, component.bytes_for(component.pages())));
        let directory = (BufferId::DIRECTORY, 4 * mirror.directory.regions.end());
        for (id, bytes) in components.chain([directory]).chain(assets.sizes(store.assets())) {
            buffers.grow(gpu, queue, id, bytes)?;
        }
        uploader.run(gpu, queue, buffers, plan, &|source, rows, out| {
            fill(store, assets, source, rows, out)
        })
    }

    /// Grows the buffers of the components of `table` to take `additional` more rows.
    pub(crate) fn reserve(
        &mut self,
        store: &Store,
        table: u32,
        additional: usize,
    ) -> Result<(), GpuError> {
        let cx = Context { gpu: &self.gpu, serial: self.uploader.staging.submitted() + 1 };
        self.mirror.add_tables(cx, &store.tables, &mut self.buffers)?;
        let tables = store.tables.all();
        let storage = &tables[table as usize];
        let more = (storage.len() + additional).div_ceil(PAGE_ROWS) - storage.pages();
        for component in storage.tokens().filter_map(|token| self.mirror.component(token)) {
            let holders = tables.iter().filter(|table| table.has(component.token.id()));
            let pages = holders.map(|table| table.pages()).sum::<usize>() + more;
            self.buffers.grow(
                &self.gpu,
                &self.queue,
                component.buffer,
                component.bytes_for(pages as u64),
            )?;
        }
        Ok(())
    }

    /// Drops every buffer. The next sync uploads the scene into buffers that just fit it.
    pub(crate) fn forget_buffers(&mut self) {
        (self.buffers, self.mirror) = (Buffers::new(), Mirror::new());
        (self.assets, self.plan) = (AssetMirror::default(), Plan::default());
    }

    pub(crate) fn add_memory(&self, store: &Store, report: &mut MemoryReport) {
        for component in &self.mirror.components {
            report.component_mut(component.token).gpu = self.buffers[component.buffer].size();
        }
        report.bookkeeping.gpu = self.buffers[BufferId::DIRECTORY].size();
        report.assets.gpu =
            self.assets.sizes(store.assets()).iter().map(|&(id, _)| self.buffers[id].size()).sum();
        report.staging.host = self.uploader.staging.bytes() + self.plan.bytes() as u64;
        report.staging.gpu = self.buffers.inbox_bytes();
    }
}

fn held_slots(store: &mut Store) -> [usize; 3] {
    [
        store.tables.split().1.free.held(),
        store.assets().meshes.free.held(),
        store.assets().materials.free.held(),
    ]
}

fn fill(store: &Store, assets: &AssetMirror, source: Source, rows: Rows<'_>, out: &mut [u32]) {
    let tables = store.tables.all();
    match (source, rows) {
        (Source::Component { table, token }, rows) => tables[table].pack_rows(token, rows, out),
        (Source::Field { table, column }, Rows::List(rows)) => {
            tables[table].pack_field(column, rows, out)
        }
        (Source::Field { .. }, Rows::Run(_)) => unreachable!("single fields are only scattered"),
        (Source::Handles { table }, rows) => {
            let table = &tables[table];
            pack_records(rows, out, |row| {
                if table.is_live(row) { table.handles()[row] } else { Handle::INVALID }
            });
        }
        (Source::Literal, values) => pack_records(values, out, |value| value as u32),
        (Source::Meshes, slots) => assets.pack_meshes(store.assets(), slots, out),
        (Source::Materials, slots) => AssetMirror::pack_materials(store.assets(), slots, out),
        (Source::Vertices { mesh }, vertices) => {
            AssetMirror::pack_vertices(store.assets(), mesh, vertices, out)
        }
        (Source::Indices { mesh }, indices) => {
            assets.pack_indices(store.assets(), mesh, indices, out)
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;
    use crate::{Material, MeshData, Transform, World};

    #[test]
    fn nothing_is_reused_while_the_gpu_is_many_frames_behind() {
        let (gpu, mut world) = (scenedb_test_support::Gpu::new(), World::new());
        let mut mirror = SceneGpuStore::attach(&mut world, &gpu.device, &gpu.queue).unwrap();
        mirror.sync(&mut world).unwrap();
        let release = mirror.uploader.staging.hold_latest();

        // Over two frames, makes and destroys one of everything. Returns the places that it had.
        let mut cycle = || {
            let entity = world.spawn(Transform::IDENTITY);
            let mesh = world.add_mesh(MeshData::cuboid([1.0; 3])).unwrap();
            let material = world.add_material(Material::default()).unwrap();
            mirror.sync(&mut world).unwrap();
            let (page, region) =
                (mirror.row_of(&world, entity).unwrap(), mirror.span::<Transform>());
            let geometry = mirror.assets.sizes(world.assets())[2].1 as u32;
            world.clear();
            world.remove_mesh(mesh).zip(world.remove_material(material)).unwrap();
            mirror.sync(&mut world).unwrap();
            gpu.wait();
            [entity.index(), mesh.bits << 12, material.bits << 12, page, region, geometry]
        };
        let mut seen = HashSet::new();
        for _ in 0..25 {
            assert!(cycle().into_iter().enumerate().all(|place| seen.insert(place)));
        }
        release();
        cycle();
        assert!(cycle().into_iter().enumerate().all(|place| seen.contains(&place)));
    }
}
