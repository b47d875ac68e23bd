//! Which slots are alive, and where their rows are.

use super::block::{CapacityError, prefer_huge_pages};
use super::free_list::FreeList;
use super::handle::Handle;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Location {
    pub(crate) table: u32,
    pub(crate) row: u32,
}

#[derive(Clone, Copy)]
pub(crate) struct Slot {
    generation: u32,
    location: Location,
}

impl Slot {
    /// No table has this index, so even a handle of generation 0 finds nothing here.
    const VACANT: Self = Self { generation: 0, location: Location { table: u32::MAX, row: 0 } };

    /// Where `handle` lives. The table is out of range if the slot is vacant.
    #[inline(always)]
    pub(crate) fn find(slots: &[Self], handle: Handle) -> Option<Location> {
        let slot = slots.get(handle.index() as usize)?;
        (slot.generation == handle.generation()).then_some(slot.location)
    }
}

/// Hands out handles. It is apart from the slots so that it can do so while a query reads them.
#[derive(Default)]
pub(crate) struct SlotAllocator {
    /// The next handle of each freed slot.
    pub(crate) free: FreeList<Handle>,
    /// The first slot that was never used.
    next: u32,
}

impl SlotAllocator {
    /// A handle that is not alive until [`HandleRegistry::place`] is called for it.
    #[inline]
    pub(crate) fn reserve(&mut self) -> Handle {
        self.free.pop().unwrap_or_else(|| {
            let index = self.next;
            self.next = index.checked_add(1).unwrap_or_else(|| CapacityError::Entities.raise());
            Handle::new(index, 1)
        })
    }
}

#[derive(Default)]
pub(crate) struct HandleRegistry {
    pub(super) slots: Vec<Slot>,
    pub(super) allocator: SlotAllocator,
}

impl HandleRegistry {
    #[inline(always)]
    pub(super) fn locate(&self, handle: Handle) -> Option<Location> {
        Slot::find(&self.slots, handle).filter(|_| handle.generation() != 0)
    }

    /// Records where a reserved or live handle's row is.
    #[inline(always)]
    pub(super) fn place(&mut self, handle: Handle, location: Location) {
        let (index, slot) =
            (handle.index() as usize, Slot { generation: handle.generation(), location });
        if let Some(existing) = self.slots.get_mut(index) {
            *existing = slot;
        } else {
            if index != self.slots.len() || index == self.slots.capacity() {
                self.make_room_for(index);
            }
            self.slots.push(slot);
        }
    }

    #[cold]
    fn make_room_for(&mut self, index: usize) {
        self.grow_to(index + 1).unwrap_or_else(|error| error.raise());
        self.slots.resize(index, Slot::VACANT);
    }

    /// Kills a live handle. A slot that has used its last generation is retired for good.
    #[inline]
    pub(super) fn free(&mut self, handle: Handle) {
        self.slots[handle.index() as usize] = Slot::VACANT;
        if let Some(generation) = handle.generation().checked_add(1) {
            self.allocator.free.push(Handle::new(handle.index(), generation));
        }
    }

    pub(super) fn reserve(&mut self, additional: usize) -> Result<(), CapacityError> {
        let fresh = u32::try_from(additional.saturating_sub(self.allocator.free.ready())).ok();
        let total = fresh.and_then(|fresh| self.allocator.next.checked_add(fresh));
        self.grow_to(total.ok_or(CapacityError::Entities)? as usize)
    }

    fn grow_to(&mut self, len: usize) -> Result<(), CapacityError> {
        if len > self.slots.capacity() {
            let capacity = super::block::grown(self.slots.capacity(), len);
            (self.slots.try_reserve_exact(capacity - self.slots.len())).map_err(|_| {
                CapacityError::Memory { bytes: capacity.saturating_mul(size_of::<Slot>()) }
            })?;
            prefer_huge_pages(&self.slots);
        }
        Ok(())
    }

    pub(super) fn bytes(&self) -> usize {
        self.slots.capacity() * size_of::<Slot>() + self.allocator.free.bytes()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slot_at_its_last_generation_is_never_reused() {
        let mut registry = HandleRegistry::default();
        let first = registry.allocator.reserve();
        let last = Handle::new(first.index(), u32::MAX);
        registry.place(last, Location { table: 0, row: 0 });
        registry.free(last);

        let next = registry.allocator.reserve();
        registry.place(next, Location { table: 0, row: 0 });
        assert_ne!(next.index(), last.index());
        assert_eq!([first, last, Handle::INVALID].map(|handle| registry.locate(handle)), [None; 3]);
    }
}
