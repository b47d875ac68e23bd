//! Keeps world and local transforms in step, through the subtrees that changed.

use std::any::TypeId;

use super::hierarchy::{Children, Parent};
use super::query::Query;
use super::store::Store;
use super::transform::{LocalTransform, Transform};
use crate::storage::{Consumer, Handle};

/// The entity's `Transform` was written.
const WORLD: u8 = 1;
/// The entity's `LocalTransform` was written.
const LOCAL: u8 = 2;
/// The entity is in `Propagation::order`.
const ORDERED: u8 = 4;

/// Scratch space, kept so that a steady frame allocates nothing.
#[derive(Default)]
pub(super) struct Propagation {
    /// Whether any entity has ever had a parent.
    pub(super) has_links: bool,
    /// The entities whose subtrees need updating.
    changed: Vec<Handle>,
    /// The flags above, by slot.
    flags: Vec<u8>,
    /// Entities with their parents, in runs that each list one subtree from the top down.
    order: Vec<(Handle, Handle)>,
    run_starts: Vec<usize>,
}

impl Propagation {
    fn flags(&mut self, handle: Handle) -> &mut u8 {
        let slot = handle.index() as usize;
        if slot >= self.flags.len() {
            self.flags.resize(slot + 1, 0);
        }
        &mut self.flags[slot]
    }

    fn note(&mut self, handle: Handle, written: u8) {
        *self.flags(handle) |= written;
        self.changed.push(handle);
    }

    /// Appends `handle` to the order unless it is there already.
    fn enqueue(&mut self, handle: Handle, parent: Handle) {
        let flags = self.flags(handle);
        if *flags & ORDERED == 0 {
            *flags |= ORDERED;
            self.order.push((handle, parent));
        }
    }

    /// Lists each changed subtree, leaving out the parts that are listed already. A run can then
    /// hang only from an unchanged entity or from a later run, so no depths need to be known.
    fn order_subtrees(&mut self, parents: &Query<'_, &Parent>, children: &Query<'_, &Children>) {
        while let Some(top) = self.changed.pop() {
            let mut next = self.order.len();
            self.run_starts.push(next);
            self.enqueue(top, parents.get(top).map_or(Handle::INVALID, Parent::get));
            while let Some(&(parent, _)) = self.order.get(next) {
                let mut child =
                    children.get(parent).map_or(Handle::INVALID, |children| children.first);
                while let Some(link) = parents.get(child) {
                    self.enqueue(child, parent);
                    child = link.next;
                }
                next += 1;
            }
        }
    }

    fn update(&mut self, mut nodes: Query<'_, (&mut Transform, Option<&mut LocalTransform>)>) {
        while let Some(start) = self.run_starts.pop() {
            for (handle, parent) in self.order.drain(start..) {
                let flags = std::mem::take(&mut self.flags[handle.index() as usize]);
                let frame = nodes.get_mut(parent).map_or(Transform::IDENTITY, |(world, _)| *world);
                let Some((mut world, Some(mut local))) = nodes.get_mut(handle) else { continue };
                if flags & (WORLD | LOCAL) != WORLD {
                    world.set_as(Consumer::Hierarchy, frame * local.0);
                } else if let Some(relative) = relative(frame, *world) {
                    local.set_as(Consumer::Hierarchy, relative);
                }
            }
        }
    }
}

/// Where `world` is within `frame`; `None` if the frame is flat.
fn relative(frame: Transform, world: Transform) -> Option<LocalTransform> {
    let matrix = frame.matrix.inverse() * world.matrix;
    matrix.is_finite().then_some(LocalTransform(matrix.into()))
}

impl Store {
    /// Moves the descendants of everything that moved since the last call.
    ///
    /// A scene does this at the end of each Simulate phase, and a [`Schedule`](crate::Schedule)
    /// after each stage. The cost follows the size of the subtrees that moved.
    pub fn propagate_transforms(&mut self) {
        self.note_written_transforms();
        if self.propagation.changed.is_empty() {
            return;
        }
        let mut work = std::mem::take(&mut self.propagation);
        work.order_subtrees(&self.query(), &self.query());
        work.update(self.query_mut());
        self.propagation = work;
    }

    fn note_written_transforms(&mut self) {
        let mut marks = self.tables.marks();
        for index in marks.take_touched(Consumer::Hierarchy) {
            let table = &self.tables.all()[index];
            let local = table.columns(TypeId::of::<LocalTransform>());
            if local.is_none() && !table.has(TypeId::of::<Children>()) {
                continue;
            }
            let (world, parent) =
                (table.columns(TypeId::of::<Transform>()), table.columns(TypeId::of::<Parent>()));
            for (columns, written) in [(world, WORLD), (local, LOCAL), (parent, 0)] {
                let note = |row| self.propagation.note(table.handles()[row], written);
                marks.drain(Consumer::Hierarchy, index, columns.unwrap_or(0..0), note);
            }
        }
    }

    /// Gives a new child both transforms, in agreement with its parent's.
    pub(super) fn place_under(&mut self, child: Handle, parent: Handle) {
        if let (None, Some(local)) =
            (self.get::<Transform>(parent), self.get::<LocalTransform>(parent))
        {
            self.set_transforms(parent, local.0, *local);
        }
        let frame = self.get::<Transform>(parent).copied().unwrap_or_default();
        match (self.get::<LocalTransform>(child).copied(), self.get::<Transform>(child).copied()) {
            (Some(local), _) => self.set_transforms(child, frame * local.0, local),
            (None, Some(world)) => {
                self.set_transforms(child, world, relative(frame, world).unwrap_or_default())
            }
            (None, None) => {}
        }
        // A child follows its parent from now on; the mark on its `Parent` updates its subtree.
        if let Some(mut world) = self.get_mut::<Transform>(child) {
            let same = *world;
            world.set_as(Consumer::Hierarchy, same);
        }
    }

    /// Makes a child's local transform its world transform, keeping any write to either.
    pub(super) fn place_as_root(&mut self, child: Handle, parent: Handle) {
        let frame = self.get::<Transform>(parent).copied().unwrap_or_default();
        let Some(&stored) = self.get::<Transform>(child) else { return };
        let Some(local) = self.get_mut::<LocalTransform>(child) else { return };
        let world = if local.is_new_to(Consumer::Hierarchy) { frame * local.0 } else { stored };
        self.set_transforms(child, world, LocalTransform(world));
    }

    /// Stores transforms that agree. Only the world transform counts as written, so that the
    /// subtree follows it and a later write to either one is kept.
    fn set_transforms(&mut self, handle: Handle, world: Transform, local: LocalTransform) {
        _ = self.insert(handle, (world, local));
        if let Some(mut stored) = self.get_mut::<LocalTransform>(handle) {
            stored.set_as(Consumer::Hierarchy, local);
        }
    }
}
