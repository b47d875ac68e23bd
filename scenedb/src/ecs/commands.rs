//! Structural changes that wait until the queries are done.

use std::any::{Any, TypeId};
use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use super::store::Store;
use crate::storage::{Bundle, Handle, SlotAllocator};

/// A system parameter that queues changes. They are applied in order when the system returns.
///
/// A command for an entity that has died by then does nothing. If the system panics, what it had
/// queued is applied after the next system.
pub struct Commands<'a> {
    pub(super) allocator: &'a mut SlotAllocator,
    pub(super) queue: &'a mut CommandQueue,
}

impl Commands<'_> {
    /// Queues [`Store::spawn`]. The handle can be stored and used in later commands at once.
    pub fn spawn(&mut self, bundle: impl Bundle) -> Handle {
        let handle = self.allocator.reserve();
        self.queue(move |store| _ = store.spawn_as(Some(handle), bundle));
        handle
    }

    /// Queues [`Store::insert`].
    pub fn insert(&mut self, handle: Handle, bundle: impl Bundle) {
        self.queue(move |store| _ = store.insert(handle, bundle));
    }

    /// Queues [`Store::remove`].
    pub fn remove<B: Bundle>(&mut self, handle: Handle) {
        self.queue(move |store| _ = store.remove::<B>(handle));
    }

    /// Queues [`Store::despawn`].
    pub fn despawn(&mut self, handle: Handle) {
        self.queue(move |store| _ = store.despawn(handle));
    }

    /// Queues [`Store::despawn_recursive`].
    pub fn despawn_recursive(&mut self, handle: Handle) {
        self.queue(move |store| _ = store.despawn_recursive(handle));
    }

    /// Queues any change.
    pub fn queue<F: FnOnce(&mut Store) + Send + Sync + 'static>(&mut self, command: F) {
        self.queue.lane::<F>().push_back(command);
        self.queue.order.push_back(|store| {
            let command = store.commands.lane::<F>().pop_front();
            command.expect("each step has its command")(store);
        });
    }
}

/// Commands of one type wait unboxed in one lane, so a steady frame allocates nothing.
#[derive(Default)]
pub(super) struct CommandQueue {
    lanes: FxHashMap<TypeId, Box<dyn Any + Send + Sync>>,
    /// Each step runs the oldest command of one lane.
    order: VecDeque<fn(&mut Store)>,
}

impl CommandQueue {
    fn lane<F: Send + Sync + 'static>(&mut self) -> &mut VecDeque<F> {
        let lane =
            self.lanes.entry(TypeId::of::<F>()).or_insert_with(|| Box::new(VecDeque::<F>::new()));
        lane.downcast_mut().expect("a lane holds the type that names it")
    }
}

impl Store {
    pub(super) fn apply_commands(&mut self) {
        while let Some(step) = self.commands.order.pop_front() {
            step(self);
        }
    }
}
