//! Assets by generation-checked id.

use super::mesh::MeshError;
use crate::storage::FreeList;

/// An id is a slot in its low bits and a generation above them. `scene.wgsl` knows this too.
const SLOT_BITS: u32 = 20;
const SLOT_MASK: u32 = (1 << SLOT_BITS) - 1;

/// Why an asset could not be stored. Nothing was changed.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum AssetError {
    /// The mesh's arrays do not fit together.
    #[error(transparent)]
    Mesh(#[from] MeshError),
    /// The asset to replace was removed, or is of another store.
    #[error("the handle names no asset")]
    NotFound,
    /// Every slot is in use.
    #[error("a store holds at most {SLOT_MASK} meshes, and as many materials")]
    Full,
}

pub(crate) struct Slot<T> {
    pub(crate) id: u32,
    pub(crate) asset: Option<T>,
    /// The registry's revision when this slot last changed.
    #[cfg_attr(not(feature = "gpu"), expect(dead_code))]
    pub(crate) revision: u64,
}

pub(crate) struct Registry<T> {
    pub(crate) slots: Vec<Slot<T>>,
    /// The next id of each freed slot.
    pub(crate) free: FreeList<u32>,
    /// Advances with every change.
    pub(crate) revision: u64,
    /// The latest revision that replaced or removed an asset.
    pub(crate) replaced: u64,
}

impl<T> Registry<T> {
    /// A registry where id 0 is `default`.
    pub(super) fn new(default: Option<T>) -> Self {
        let slots =
            Vec::from_iter(default.map(|asset| Slot { id: 0, asset: Some(asset), revision: 1 }));
        Self { slots, free: FreeList::default(), revision: 1, replaced: 0 }
    }

    /// How many more assets fit.
    pub(crate) fn room(&self) -> usize {
        SLOT_MASK as usize - self.slots.len() + self.free.ready()
    }

    pub(super) fn add(&mut self, asset: T) -> Result<u32, AssetError> {
        if self.room() == 0 {
            return Err(AssetError::Full);
        }
        self.revision += 1;
        let id = self.free.pop().unwrap_or(1 << SLOT_BITS | self.slots.len() as u32);
        let slot = Slot { id, asset: Some(asset), revision: self.revision };
        match self.slots.get_mut((id & SLOT_MASK) as usize) {
            Some(freed) => *freed = slot,
            None => self.slots.push(slot),
        }
        Ok(id)
    }

    #[inline]
    pub(crate) fn get(&self, id: u32) -> Option<&T> {
        self.slots.get((id & SLOT_MASK) as usize).filter(|slot| slot.id == id)?.asset.as_ref()
    }

    /// Puts `asset` in place of an existing one, and returns that.
    pub(super) fn replace(&mut self, id: u32, asset: Option<T>) -> Option<T> {
        self.get(id)?;
        self.revision += 1;
        self.replaced = self.revision;
        let slot = Slot { id, asset, revision: self.revision };
        std::mem::replace(&mut self.slots[(id & SLOT_MASK) as usize], slot).asset
    }

    /// A slot that has used its last generation is retired for good.
    pub(super) fn remove(&mut self, id: u32) -> Option<T> {
        let asset = self.replace(id, None)?;
        if let Some(next) = id.checked_add(1 << SLOT_BITS) {
            self.free.push(next);
        }
        Some(asset)
    }

    pub(crate) fn assets(&self) -> impl Iterator<Item = &T> {
        self.slots.iter().filter_map(|slot| slot.asset.as_ref())
    }

    pub(super) fn bytes(&self) -> usize {
        self.slots.capacity() * size_of::<Slot<T>>() + self.free.bytes()
    }
}
