//! Reads the GPU's copy back and compares it with the CPU's, for tests.

use wgpu::BufferUsages as Usage;

use super::buffer::BufferId;
use super::directory::{HANDLE_BLOCKS, NULL, PAGE_LENGTHS, SLOT_BLOCKS};
use super::error::GpuError;
use super::mirror::{ComponentMirror, gpu_fields};
use super::store::SceneGpuStore;
use crate::ecs::Store;
use crate::storage::{Handle, PAGE_ROWS, Rows, TypeToken};

/// The first difference between the CPU and the GPU.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum AuditError {
    /// The buffers could not be read.
    #[error(transparent)]
    Gpu(#[from] GpuError),
    /// A field has other words on the GPU than its value packs to.
    #[error(
        "`{field}` of `{component:?}` on entity {entity:?} is {cpu:#x?} on the CPU but {gpu:#x?} on the GPU"
    )]
    Field {
        entity: Handle,
        component: TypeToken,
        field: &'static str,
        cpu: Vec<u32>,
        gpu: Vec<u32>,
    },
    /// Shaders cannot find a component that an entity has.
    #[error("`{component:?}` of entity {entity:?} is missing on the GPU")]
    Missing { entity: Handle, component: TypeToken },
    /// Shaders see a component that no entity has.
    #[error("the GPU has a `{component:?}` for {entity:?}, which has none")]
    Extra { entity: Handle, component: TypeToken },
}

/// A copy of the directory, read as `scene.wgsl` reads it.
struct DirectoryCopy(Vec<u32>);

impl DirectoryCopy {
    fn lookup(&self, list: u32, index: usize) -> Option<usize> {
        let (start, len) = (self.0[list as usize] as usize, self.0[list as usize + 1] as usize);
        self.0[start..start + len]
            .get(index)
            .filter(|&&word| word != NULL)
            .map(|&word| word as usize)
    }

    fn translate(&self, list: u32, index: usize) -> Option<usize> {
        Some(self.lookup(list, index / PAGE_ROWS)? * PAGE_ROWS + index % PAGE_ROWS)
    }

    fn handle(&self, row: usize) -> Option<Handle> {
        self.lookup(PAGE_LENGTHS, row / PAGE_ROWS).filter(|&len| row % PAGE_ROWS < len)?;
        let at = self.lookup(HANDLE_BLOCKS, row / PAGE_ROWS)? + 2 * (row % PAGE_ROWS);
        Some(Handle::new(self.0[at], self.0[at + 1])).filter(|handle| handle.generation() != 0)
    }

    /// The index of an entity's row in a component's buffer.
    fn find(&self, component: &ComponentMirror, entity: Handle) -> Option<usize> {
        let slot = entity.index() as usize;
        let row = self.0[self.lookup(SLOT_BLOCKS, slot / PAGE_ROWS)? + slot % PAGE_ROWS] as usize;
        self.translate(component.record, row).filter(|_| self.handle(row) == Some(entity))
    }
}

impl SceneGpuStore {
    pub(crate) fn audit(&self, store: &Store) -> Result<(), AuditError> {
        let directory = DirectoryCopy(self.read(BufferId::DIRECTORY)?);
        self.mirror
            .components
            .iter()
            .try_for_each(|component| self.audit_component(store, &directory, component))
    }

    fn audit_component(
        &self,
        store: &Store,
        directory: &DirectoryCopy,
        mirror: &ComponentMirror,
    ) -> Result<(), AuditError> {
        let (component, words) = (mirror.token, self.read(mirror.buffer)?);
        let fields: Vec<_> = gpu_fields(component).collect();
        let mut cpu = vec![0; mirror.stride];
        for table in store.tables.all().iter().filter(|table| table.has(component.id())) {
            for row in table.runs(0..table.len()).flatten() {
                let entity = table.handles()[row];
                let index = directory
                    .find(mirror, entity)
                    .ok_or(AuditError::Missing { entity, component })?;
                let gpu = &words[index * mirror.stride..][..mirror.stride];
                table.pack_rows(component, Rows::Run(row..row + 1), &mut cpu);
                if let Some((field, at)) =
                    fields.iter().find(|(_, at)| cpu[at.clone()] != gpu[at.clone()])
                {
                    let (cpu, gpu) = (cpu[at.clone()].to_vec(), gpu[at.clone()].to_vec());
                    return Err(AuditError::Field {
                        entity,
                        component,
                        field: component.fields()[*field].name(),
                        cpu,
                        gpu,
                    });
                }
            }
        }
        for index in 0..mirror.span() {
            let Some(entity) =
                directory.translate(mirror.record + 2, index).and_then(|row| directory.handle(row))
            else {
                continue;
            };
            if !store.components(entity).any(|token| token == component)
                || directory.find(mirror, entity) != Some(index)
            {
                return Err(AuditError::Extra { entity, component });
            }
        }
        Ok(())
    }

    /// The words that the GPU holds for one component of one entity.
    pub(crate) fn read_back(
        &self,
        token: TypeToken,
        entity: Handle,
    ) -> Result<Option<Vec<u32>>, GpuError> {
        let Some(mirror) = self.mirror.component(token) else { return Ok(None) };
        let Some(index) = DirectoryCopy(self.read(BufferId::DIRECTORY)?).find(mirror, entity)
        else {
            return Ok(None);
        };
        Ok(Some(self.read(mirror.buffer)?[index * mirror.stride..][..mirror.stride].to_vec()))
    }

    fn read(&self, id: BufferId) -> Result<Vec<u32>, GpuError> {
        let Some(source) = self.buffer_by_id(id) else { return Ok(Vec::new()) };
        let copy =
            self.gpu.buffer("read-back", source.size(), Usage::MAP_READ | Usage::COPY_DST)?;
        let mut encoder = self.device().create_command_encoder(&Default::default());
        encoder.copy_buffer_to_buffer(source, 0, &copy, 0, source.size());
        encoder.map_buffer_on_submit(&copy, wgpu::MapMode::Read, .., drop);
        self.queue.submit([encoder.finish()]);
        self.device()
            .poll(wgpu::PollType::wait_indefinitely())
            .map_err(|_| GpuError::DeviceLost)?;
        let view = copy.get_mapped_range(..).map_err(|_| GpuError::DeviceLost)?;
        Ok(view.as_chunks().0.iter().map(|&word| u32::from_ne_bytes(word)).collect())
    }
}
