//! The store, and the changes to its structure.

use std::any::TypeId;
use std::ops::{Deref, DerefMut};

use super::changes::Subscriptions;
use super::commands::CommandQueue;
use super::propagate::Propagation;
use super::query::QueryCache;
use super::resources::Resources;
use crate::storage::{
    Bundle, CapacityError, Component, Handle, LeasePolicy, NoSuchEntity, Row, Tables,
};

/// Entities, their components, resources and assets.
///
/// A [`World`] or a [`Scene`](crate::Scene) owns the store and dereferences to it, so a function
/// that takes `&mut Store` works with both. The type is unsized so that such a function cannot
/// swap the store away from its GPU mirror; the parameter serves only that.
pub struct Store<Tail: ?Sized = [()]> {
    pub(crate) tables: Tables,
    pub(super) queries: QueryCache,
    pub(super) resources: Resources,
    pub(super) commands: CommandQueue,
    pub(super) subscriptions: Subscriptions,
    pub(super) propagation: Propagation,
    /// The entities despawned since the spatial index last looked, if it is listening.
    pub(crate) despawned: Option<Vec<Handle>>,
    _tail: Tail,
}

/// A [`Store`] on its own, with no frames and no GPU.
///
/// ```
/// use scenedb::{Component, World};
///
/// #[derive(Component)]
/// struct Health(u32);
///
/// let mut world = World::new();
/// let knight = world.spawn(Health(10));
/// for mut health in world.query_mut::<&mut Health>() {
///     health.0 -= 1;
/// }
/// assert_eq!(world.get::<Health>(knight).unwrap().0, 9);
/// ```
pub struct World(Store<[(); 0]>);

impl World {
    /// An empty world.
    pub fn new() -> Self {
        Self(Store {
            tables: Tables::default(),
            queries: QueryCache::default(),
            resources: Resources::default(),
            commands: CommandQueue::default(),
            subscriptions: Subscriptions::default(),
            propagation: Propagation::default(),
            despawned: None,
            _tail: [],
        })
    }
}

impl Default for World {
    fn default() -> Self {
        Self::new()
    }
}

impl Deref for World {
    type Target = Store;

    #[inline(always)]
    fn deref(&self) -> &Store {
        &self.0
    }
}

impl DerefMut for World {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Store {
        &mut self.0
    }
}

impl Store {
    /// Creates an entity with the components of `bundle`.
    ///
    /// # Panics
    /// If the bundle has one type twice, or if there is no room; [`Self::reserve`] reports that
    /// as an error instead. Nothing is stored in either case.
    #[inline]
    pub fn spawn(&mut self, bundle: impl Bundle) -> Handle {
        self.spawn_as(None, bundle)
    }

    #[inline(always)]
    pub(super) fn spawn_as(&mut self, reserved: Option<Handle>, bundle: impl Bundle) -> Handle {
        let handle = self.tables.spawn(reserved, bundle);
        if self.subscriptions.any() {
            self.subscriptions.spawned(&self.tables, handle);
        }
        handle
    }

    /// Creates an entity for each bundle, and returns their handles in order.
    ///
    /// # Panics
    /// Like [`Self::spawn`].
    pub fn spawn_batch<B: Bundle>(&mut self, bundles: impl IntoIterator<Item = B>) -> &[Handle] {
        let start = if self.subscriptions.any() {
            // The caller's iterator may panic, so it runs before there is anything to report.
            let bundles: Vec<B> = bundles.into_iter().collect();
            let start = self.tables.spawn_batch(bundles.into_iter());
            for &handle in &self.tables.all()[start.table as usize].handles()[start.row as usize..]
            {
                self.subscriptions.spawned(&self.tables, handle);
            }
            start
        } else {
            self.tables.spawn_batch(bundles.into_iter())
        };
        &self.tables.all()[start.table as usize].handles()[start.row as usize..]
    }

    /// Makes room to spawn `additional` entities with the bundle `B` without allocating.
    pub fn reserve<B: Bundle>(&mut self, additional: usize) -> Result<(), CapacityError> {
        self.tables.reserve::<B>(additional).map(drop)
    }

    /// Adds the components of `bundle` to an entity, replacing those that it has.
    ///
    /// # Panics
    /// Like [`Self::spawn`].
    #[inline]
    pub fn insert(&mut self, handle: Handle, bundle: impl Bundle) -> Result<(), NoSuchEntity> {
        let ([from, to], _replaced) =
            self.tables.insert(handle, bundle).ok_or(NoSuchEntity(handle))?;
        self.migrated(handle, from, to);
        Ok(())
    }

    /// Takes the components of `B` from an entity. If it lacks any of them, none is taken.
    #[inline]
    pub fn remove<B: Bundle>(&mut self, handle: Handle) -> Option<B> {
        const { assert!(!B::MANAGED, "`Parent` and `Children` are removed by `remove_parent`") };
        self.remove_any(handle)
    }

    #[inline(always)]
    pub(super) fn remove_any<B: Bundle>(&mut self, handle: Handle) -> Option<B> {
        let ([from, to], bundle) = self.tables.remove(handle)?;
        self.migrated(handle, from, to);
        Some(bundle)
    }

    #[inline(always)]
    fn migrated(&mut self, handle: Handle, from: u32, to: u32) {
        if self.subscriptions.any() {
            let tables = self.tables.all();
            self.subscriptions.moved(
                handle,
                Some(&tables[from as usize]),
                Some(&tables[to as usize]),
            );
        }
    }

    /// Destroys an entity, and returns whether it was alive. Its children become roots and stay
    /// where they are; [`Self::despawn_recursive`] takes them along.
    #[inline]
    pub fn despawn(&mut self, handle: Handle) -> bool {
        if self.propagation.has_links || self.subscriptions.any() || self.despawned.is_some() {
            self.before_despawn(handle);
        }
        self.tables.despawn(handle)
    }

    fn before_despawn(&mut self, handle: Handle) {
        self.unlink(handle);
        if let Some((table, _)) = self.tables.row_of(handle) {
            self.subscriptions.moved(handle, Some(table), None);
            // Past this many, building the index again is cheaper than keeping the list.
            self.despawned.take_if(|despawned| despawned.len() > self.tables.slots());
            self.despawned.iter_mut().for_each(|despawned| despawned.push(handle));
        }
    }

    /// Despawns every entity. Resources and assets stay.
    pub fn clear(&mut self) {
        let handles: Vec<Handle> =
            self.tables.all().iter().flat_map(|table| table.live_handles()).collect();
        handles.into_iter().for_each(|handle| _ = self.despawn_recursive(handle));
        self.compact();
    }

    /// Whether `handle` names a live entity.
    #[inline]
    pub fn contains(&self, handle: Handle) -> bool {
        self.tables.locate(handle).is_some()
    }

    /// Whether the entity is alive and has a `C`.
    #[inline]
    pub fn has<C: Component>(&self, handle: Handle) -> bool {
        self.tables.row_of(handle).is_some_and(|(table, _)| table.has(TypeId::of::<C>()))
    }

    /// The row that an entity is in now.
    pub fn row(&self, handle: Handle) -> Option<Row> {
        self.tables.locate(handle).map(|at| Row { table: at.table, index: at.row })
    }

    /// The entity that is in a row now.
    pub fn handle_at(&self, Row { table, index }: Row) -> Option<Handle> {
        let table = self.tables.all().get(table as usize)?;
        table.is_live(index as usize).then(|| table.handles()[index as usize])
    }

    /// Sets how long a [`Lease`](crate::Lease) may defer compaction, and by which clock.
    pub fn set_lease_policy(&mut self, policy: LeasePolicy) {
        self.tables.set_lease_policy(policy);
    }

    /// The number of live entities.
    pub fn len(&self) -> usize {
        self.tables.all().iter().map(|table| table.live()).sum()
    }

    /// Whether there is no live entity.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Closes the holes that despawning, inserting and removing leave in the tables.
    ///
    /// This happens by itself at a frame's boundary, before a table would grow, and before a
    /// mutable query that holes would slow down. A [`Lease`](crate::Lease) defers it. Handles are
    /// not affected.
    pub fn compact(&mut self) {
        (0..self.tables.all().len() as u32).for_each(|table| self.tables.compact(table));
    }

    /// Compacts, and gives spare capacity back to the allocator.
    pub fn shrink(&mut self) {
        self.compact();
        self.tables.shrink();
    }
}
