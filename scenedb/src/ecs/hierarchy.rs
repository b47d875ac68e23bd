//! Parents and children. Nothing here recurses, so depth is not limited.

use std::any::TypeId;
use std::iter::successors;

use super::store::Store;
use crate::storage::{
    Access, ColumnSet, Component, FieldInfo, FieldReader, FieldViews, FieldWriter, Handle,
    NoSuchEntity,
};

/// The component of an entity that has a parent. [`Store::set_parent`] adds it.
#[derive(Debug)]
pub struct Parent {
    parent: Handle,
    /// The siblings, or `Handle::INVALID` at either end.
    previous: Handle,
    pub(super) next: Handle,
}

/// The component of an entity that has at least one child. [`Store::children`] lists them.
#[derive(Debug)]
pub struct Children {
    pub(super) first: Handle,
    last: Handle,
}

impl Parent {
    /// The parent.
    #[inline]
    pub fn get(&self) -> Handle {
        self.parent
    }
}

/// Queries can read these components, but only the store writes or removes them.
macro_rules! managed_component {
    ($name:ty) => {
        impl Component for $name {
            type View<'a, M: Access> = M::ReadOnly<'a, Self>;
            type Columns = ColumnSet<1>;
            const FIELDS: &'static [FieldInfo] =
                &[FieldInfo::new::<Self>("value", "", crate::__debug_fn!(Self)).managed()];

            #[inline(always)]
            fn view<'a, M: Access>(fields: &mut FieldViews<'a, '_, Self, M>) -> Self::View<'a, M> {
                fields.read_only()
            }

            fn write(self, fields: &mut FieldWriter<'_, Self>) {
                fields.put(self);
            }

            fn read(fields: &mut FieldReader<'_, Self>) -> Self {
                fields.take()
            }
        }
    };
}

managed_component!(Parent);
managed_component!(Children);

/// Why a parent could not be set. Nothing was changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum HierarchyError {
    /// The child or the parent is dead.
    #[error(transparent)]
    NoSuchEntity(#[from] NoSuchEntity),
    /// The entity would become its own ancestor.
    #[error("making {parent:?} the parent of {child:?} would form a cycle")]
    Cycle {
        /// The would-be child.
        child: Handle,
        /// The would-be parent, which is the child or lies below it.
        parent: Handle,
    },
}

impl Store {
    /// Makes `child` the last child of `parent`.
    ///
    /// A child with a [`LocalTransform`](crate::LocalTransform) is placed by it. One with only a
    /// [`Transform`](crate::Transform) stays where it is, and gains the local transform that
    /// keeps it there.
    ///
    /// ```
    /// use scenedb::{LocalTransform, Transform, World};
    ///
    /// let mut world = World::new();
    /// let ship = world.spawn(Transform::IDENTITY);
    /// let mast = world.spawn(LocalTransform([0.0, 5.0, 0.0].into()));
    /// world.set_parent(mast, ship)?;
    ///
    /// world.get_mut::<Transform>(ship).unwrap().translate([1.0, 0.0, 0.0]);
    /// world.propagate_transforms();
    /// assert_eq!(world.get::<Transform>(mast), Some(&[1.0, 5.0, 0.0].into()));
    /// # Ok::<(), scenedb::HierarchyError>(())
    /// ```
    pub fn set_parent(&mut self, child: Handle, parent: Handle) -> Result<(), HierarchyError> {
        if let Some(dead) = [child, parent].into_iter().find(|&handle| !self.contains(handle)) {
            return Err(NoSuchEntity(dead).into());
        }
        if self.is_within(parent, child) {
            return Err(HierarchyError::Cycle { child, parent });
        }
        self.propagation.has_links = true;
        self.leave_siblings(child);
        let previous =
            self.get::<Children>(parent).map_or(Handle::INVALID, |children| children.last);
        self.insert(child, Parent { parent, previous, next: Handle::INVALID })?;
        if let Some(sibling) = self.link_mut::<Parent>(previous) {
            sibling.next = child;
        }
        let first = self.get::<Children>(parent).map_or(child, |children| children.first);
        self.insert(parent, Children { first, last: child })?;
        self.place_under(child, parent);
        Ok(())
    }

    /// Makes `child` a root that stays where it is. Returns the parent that it had.
    pub fn remove_parent(&mut self, child: Handle) -> Option<Handle> {
        let parent = self.parent(child)?;
        self.place_as_root(child, parent);
        self.leave_siblings(child);
        self.remove_any::<Parent>(child);
        Some(parent)
    }

    /// An entity's parent.
    #[inline]
    pub fn parent(&self, child: Handle) -> Option<Handle> {
        self.get::<Parent>(child).map(Parent::get)
    }

    /// An entity's parent, that one's parent, and so on.
    pub fn ancestors(&self, handle: Handle) -> impl Iterator<Item = Handle> {
        successors(self.parent(handle), |&handle| self.parent(handle))
    }

    /// An entity's children, in the order that they were added.
    pub fn children(&self, parent: Handle) -> impl Iterator<Item = Handle> {
        successors(self.first_child(parent), |&child| self.next_sibling(child))
    }

    /// Everything below an entity, depth first, each parent before its children.
    pub fn descendants(&self, root: Handle) -> impl Iterator<Item = Handle> {
        successors(self.first_child(root), move |&handle| {
            self.first_child(handle).or_else(|| {
                let upwards = std::iter::once(handle).chain(self.ancestors(handle));
                upwards
                    .take_while(|&ancestor| ancestor != root)
                    .find_map(|ancestor| self.next_sibling(ancestor))
            })
        })
    }

    /// Destroys an entity and everything below it. Returns whether it was alive.
    pub fn despawn_recursive(&mut self, root: Handle) -> bool {
        // Leaves go first, so that the tree is whole wherever a destructor may panic.
        let mut handle = root;
        loop {
            while let Some(child) = self.first_child(handle) {
                handle = child;
            }
            let Some(parent) = self.parent(handle).filter(|_| handle != root) else {
                return self.despawn(root);
            };
            self.despawn(handle);
            handle = parent;
        }
    }

    /// Takes an entity that is about to be despawned out of its tree.
    pub(super) fn unlink(&mut self, handle: Handle) {
        while let Some(child) = self.first_child(handle) {
            self.remove_parent(child);
        }
        self.leave_siblings(handle);
    }

    fn first_child(&self, parent: Handle) -> Option<Handle> {
        self.get::<Children>(parent).map(|children| children.first)
    }

    fn next_sibling(&self, child: Handle) -> Option<Handle> {
        self.get::<Parent>(child).map(|link| link.next).filter(|&next| next != Handle::INVALID)
    }

    /// Whether `handle` is `root` or lies below it.
    fn is_within(&self, handle: Handle, root: Handle) -> bool {
        // The way up to `root` is no longer than its tree is large. Stopping at whichever ends
        // first keeps a long chain linear to build, from either end.
        handle == root
            || self.ancestors(handle).zip(self.descendants(root)).any(|(above, _)| above == root)
    }

    /// Closes the gap that `child` leaves among its siblings. Its own link is left as it is.
    fn leave_siblings(&mut self, child: Handle) {
        let Some(&Parent { parent, previous, next }) = self.get::<Parent>(child) else { return };
        if (previous, next) == (Handle::INVALID, Handle::INVALID) {
            self.remove_any::<Children>(parent);
            return;
        }
        if let Some(sibling) = self.link_mut::<Parent>(previous) {
            sibling.next = next;
        }
        if let Some(sibling) = self.link_mut::<Parent>(next) {
            sibling.previous = previous;
        }
        if let Some(&Children { first, last }) = self.get::<Children>(parent) {
            let first = if first == child { next } else { first };
            let last = if last == child { previous } else { last };
            _ = self.insert(parent, Children { first, last });
        }
    }

    /// A link to mend, without reporting it as changed.
    fn link_mut<C: Component>(&mut self, handle: Handle) -> Option<&mut C> {
        let at = self.tables.locate(handle)?;
        let column = self.tables.all()[at.table as usize].columns(TypeId::of::<C>())?.start;
        self.tables.value_mut(at, column, false).downcast_mut()
    }
}
