//! Change detection for any number of readers.
//!
//! Writes are found in the marks, which all readers share a bit of: whoever reads first takes
//! them and passes them on to the others. Gains and losses are reported as they happen.

use std::any::TypeId;
use std::marker::PhantomData;
use std::sync::{Arc, Mutex, PoisonError, Weak};

use rustc_hash::FxHashMap;

use super::store::Store;
use crate::storage::{CellStorage, Component, Consumer, Handle, Tables, lock};

/// Remembers how far one reader has seen the changes to `C`. See [`Store::changes`].
pub struct ChangeReader<C> {
    /// Identifies the reader to stores, and lets them notice when it is dropped.
    token: Arc<()>,
    lists: Lists,
    component: PhantomData<fn() -> C>,
}

#[derive(Default)]
struct Lists {
    added: Vec<Handle>,
    changed: Vec<Handle>,
    removed: Vec<Handle>,
    despawned: Vec<Handle>,
}

/// What happened to the component `C` since a reader last looked. It is also a system parameter.
///
/// No list has an entity twice. A component that came and went between two looks is in none.
pub struct Changes<'a, C> {
    lists: &'a Lists,
    component: PhantomData<fn() -> C>,
}

impl<C> ChangeReader<C> {
    /// A reader to which every existing `C` is newly added.
    pub fn new() -> Self {
        Self { token: Arc::new(()), lists: Lists::default(), component: PhantomData }
    }

    pub(super) fn latest(&self) -> Changes<'_, C> {
        Changes { lists: &self.lists, component: PhantomData }
    }
}

impl<C> Default for ChangeReader<C> {
    fn default() -> Self {
        Self::new()
    }
}

impl<'a, C> Changes<'a, C> {
    /// The entities that gained it.
    pub fn added(&self) -> &'a [Handle] {
        &self.lists.added
    }

    /// The entities on which it was written or added.
    pub fn changed(&self) -> &'a [Handle] {
        &self.lists.changed
    }

    /// The entities that it was removed from. One that then gained it again is also in `added`.
    pub fn removed(&self) -> &'a [Handle] {
        &self.lists.removed
    }

    /// The entities that were despawned while they had it.
    pub fn despawned(&self) -> &'a [Handle] {
        &self.lists.despawned
    }
}

/// What one reader has yet to hear of one entity.
#[derive(Clone, Copy, Default)]
struct Pending {
    added: bool,
    changed: bool,
    lost: Option<Loss>,
}

#[derive(Clone, Copy)]
enum Loss {
    Removed,
    Despawned,
}

struct Subscription {
    reader: Weak<()>,
    component: TypeId,
    pending: FxHashMap<Handle, Pending>,
}

impl Subscription {
    fn lose(&mut self, handle: Handle, loss: Loss) {
        let earlier = self.pending.remove(&handle).unwrap_or_default();
        if !earlier.added || earlier.lost.is_some() {
            self.pending.insert(handle, Pending { lost: Some(loss), ..Pending::default() });
        }
    }

    /// Adds what is pending to `lists`, whose `changed` holds the fresh marks.
    fn deliver(&mut self, lists: &mut Lists) {
        let count = self.pending.len();
        if count == 0 {
            return;
        }
        // An entity with a fresh mark still has the component, so what is pending for it is an
        // addition or a change, and lists it below.
        lists.changed.retain(|handle| !self.pending.contains_key(handle));
        for (handle, Pending { added, changed, lost }) in self.pending.drain() {
            lists.added.extend(added.then_some(handle));
            lists.changed.extend((added || changed).then_some(handle));
            match lost {
                Some(Loss::Removed) => lists.removed.push(handle),
                Some(Loss::Despawned) => lists.despawned.push(handle),
                None => {}
            }
        }
        // Draining takes time in proportion to capacity, which one burst must not fix for good.
        if self.pending.capacity() > 64 * count.max(64) {
            self.pending.shrink_to(2 * count);
        }
    }
}

#[derive(Default)]
pub(super) struct Subscriptions(Mutex<Vec<Subscription>>);

impl Subscriptions {
    #[inline(always)]
    fn list(&mut self) -> &mut Vec<Subscription> {
        self.0.get_mut().unwrap_or_else(PoisonError::into_inner)
    }

    #[inline(always)]
    pub(super) fn any(&mut self) -> bool {
        !self.list().is_empty()
    }

    pub(super) fn spawned(&mut self, tables: &Tables, handle: Handle) {
        self.moved(handle, None, tables.row_of(handle).map(|(table, _)| table));
    }

    /// Reports that an entity went between tables, where `None` is not being alive.
    pub(super) fn moved(
        &mut self,
        handle: Handle,
        from: Option<&CellStorage>,
        to: Option<&CellStorage>,
    ) {
        self.list().retain_mut(|subscription| {
            let has = |table: Option<&CellStorage>| {
                table.is_some_and(|table| table.has(subscription.component))
            };
            match (has(from), has(to)) {
                (false, true) => subscription.pending.entry(handle).or_default().added = true,
                (true, false) => {
                    subscription.lose(handle, to.map_or(Loss::Despawned, |_| Loss::Removed))
                }
                _ => {}
            }
            subscription.reader.strong_count() > 0
        });
    }
}

impl Store {
    /// What happened to `C` since `reader` last asked. Each reader sees each change once, in any
    /// phase. The cost follows the changes, not the size of the store.
    ///
    /// ```
    /// use scenedb::{ChangeReader, Plain, World};
    ///
    /// let mut world = World::new();
    /// let mut reader = ChangeReader::<Plain<u32>>::new();
    /// let (a, b) = (world.spawn(Plain(1u32)), world.spawn(Plain(2u32)));
    /// assert_eq!(world.changes(&mut reader).added(), [a, b]);
    ///
    /// world.get_mut::<Plain<u32>>(b).unwrap().0 = 3;
    /// world.despawn(a);
    /// let changes = world.changes(&mut reader);
    /// assert_eq!((changes.changed(), changes.despawned()), (&[b][..], &[a][..]));
    /// ```
    pub fn changes<'r, C: Component>(&self, reader: &'r mut ChangeReader<C>) -> Changes<'r, C> {
        self.read_changes(TypeId::of::<C>(), &reader.token, &mut reader.lists);
        reader.latest()
    }

    fn read_changes(&self, component: TypeId, token: &Arc<()>, lists: &mut Lists) {
        let Lists { added, changed, removed, despawned } = lists;
        [added, changed, removed, despawned].into_iter().for_each(Vec::clear);
        let mut subscriptions = lock(&self.subscriptions.0);
        subscriptions.retain(|subscription| subscription.reader.strong_count() > 0);

        let mut marks = self.tables.marks();
        for (index, table) in self.tables.all().iter().enumerate() {
            if let Some(columns) = table.columns(component) {
                let handles = table.handles();
                marks.drain(Consumer::Readers, index, columns, |row| {
                    lists.changed.push(handles[row])
                });
            }
        }

        let mut own = None;
        for subscription in subscriptions.iter_mut().filter(|other| other.component == component) {
            if subscription.reader.as_ptr() == Arc::as_ptr(token) {
                own = Some(subscription);
            } else {
                for &handle in &lists.changed {
                    subscription.pending.entry(handle).or_default().changed = true;
                }
            }
        }

        if let Some(subscription) = own {
            subscription.deliver(lists);
        } else {
            let tables = self.tables.all().iter().filter(|table| table.has(component));
            lists.added.extend(tables.flat_map(CellStorage::live_handles));
            lists.changed.clone_from(&lists.added);
            subscriptions.push(Subscription {
                reader: Arc::downgrade(token),
                component,
                pending: FxHashMap::default(),
            });
        }
    }
}
